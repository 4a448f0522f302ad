"""The chime and the notification that say "your move"."""

import pytest
from playwright.sync_api import expect

from tests.clients import Native
from tests.page.test_accounts import PASSWORD, sign_up
from tests.proxy import Proxy

#: A headless browser has no notifications to look at, and no tab in the background.
#: This stands in for both, counts the chimes, and shortens the background's polling.
WITNESS = """
const seen = { notes: 0, asked: 0, focused: 0, hidden: false, shown: [] };
window.seen = seen;
const start = OscillatorNode.prototype.start;
OscillatorNode.prototype.start = function (when) {
  seen.notes += 1;
  start.call(this, when);
};
window.Notification = class {
  static permission = "default";
  static async requestPermission() {
    seen.asked += 1;
    Notification.permission = "granted";
  }
  constructor(title, { body }) {
    if (window.isAndroid) throw new TypeError("Illegal constructor.");
    this.text = `${title}: ${body}`;
    if (Notification.permission === "granted") seen.shown.push(this);
  }
  close() {
    this.isClosed = true;
  }
};
const send = WebSocket.prototype.send;
WebSocket.prototype.send = function (line) {
  seen.send = send.bind(this);
  seen.send(line);
};
window.focus = () => (seen.focused += 1);
Object.defineProperty(document, "hidden", { get: () => seen.hidden });
const repeat = setInterval;
window.setInterval = (action, ms) => repeat(action, ms >= 30000 ? 200 : ms);
"""
NOTES_IN_A_CHIME = 2


@pytest.fixture
def server(serve):
    return serve("tictactoe", "--web", "0")


def witnessed(tab, script=""):
    """Load the tab again with the witness, and tap it, which allows sound."""
    tab.page.add_init_script(script + WITNESS)
    tab.page.reload()
    tab.is_online()
    tab.page.keyboard.press("Shift")
    return tab


def allow_and_hide(tab):
    tab.page.evaluate("Notification.permission = 'granted'; seen.hidden = true")


def chimes(tab):
    return tab.page.evaluate("seen.notes") / NOTES_IN_A_CHIME


def notifications(tab):
    """Each one's text, and whether it is still open."""
    return tab.page.evaluate("seen.shown.map(one => [one.text, !one.isClosed])")


def waiting_for_bob(server, visit, through=None, script=""):
    """Ann is in Bob's room, where he will move first."""
    bob = Native(server.port, "Bob")
    code = bob.do("CREATE", "room")["room"]
    ann = witnessed(visit(through or server, f"#{code}"), script)
    ann.sees("Waiting for Bob")
    return ann, bob, code


def start_and_move(ann, bob):
    bob.do("START", "state")
    ann.step_is(0)
    bob.do("MOVE B2", "state", step=1)
    ann.step_is(1)


def test_the_start_of_a_match_and_each_turn_chime(server, visit):
    ann, bob, _ = waiting_for_bob(server, visit)
    ann.page.evaluate("Notification.permission = 'granted'")
    start_and_move(ann, bob)
    assert chimes(ann) == 2
    ann.cell("A1").click()
    ann.step_is(2)
    assert chimes(ann) == 2
    bob.do("MOVE C3", "state", step=3)
    ann.step_is(3)
    assert (chimes(ann), notifications(ann)) == (3, [])


def test_a_tab_in_the_background_notifies_until_the_move_is_made(server, visit):
    ann, bob, code = waiting_for_bob(server, visit)
    allow_and_hide(ann)
    start_and_move(ann, bob)
    begun = [f"Your match has begun: Tic-tac-toe, in room {code}", False]
    your_move = f"Your move: Tic-tac-toe, in room {code}"
    assert notifications(ann) == [begun, [your_move, True]]
    ann.cell("A1").click()
    ann.step_is(2)
    assert notifications(ann) == [begun, [your_move, False]]


def test_a_match_from_the_queue_is_announced(server, visit):
    ann = witnessed(visit(server))
    ann.play_now()
    ann.sees("Waiting for an opponent")
    allow_and_hide(ann)
    code = Native(server.port, "Bob").do("PLAY", "start")["room"]
    ann.step_is(0)
    assert notifications(ann) == [[f"Your move: Tic-tac-toe, in room {code}", True]]


@pytest.mark.slow
def test_a_turn_is_not_announced_again_after_a_drop_look_or_a_reload(server, visit):
    with Proxy(server.ports["web"]) as proxy:
        ann, bob, _ = waiting_for_bob(server, visit, through=proxy)
        allow_and_hide(ann)
        start_and_move(ann, bob)
        proxy.reset()
        bob.expect("presence", connected=True)
        bob.do("SAY welcome back", "chat")
        ann.sees("welcome back")
        ann.page.evaluate("seen.send('LOOK'); seen.send('SAY thanks')")
        ann.sees("thanks")
        assert (chimes(ann), len(notifications(ann))) == (2, 2)

        ann.page.add_init_script("Notification.permission='granted'; seen.hidden=true")
        ann.page.reload()
        ann.step_is(1)
        assert notifications(ann) == []
        ann.forget_failed_connections()
        ann.page.close()


@pytest.mark.slow
def test_a_turn_that_began_while_the_network_was_lost_is_announced(server, visit):
    with Proxy(server.ports["web"]) as proxy:
        ann, bob, _ = waiting_for_bob(server, visit, through=proxy)
        start_and_move(ann, bob)
        proxy.go_silent(answers_only=True)
        ann.cell("A1").click()
        bob.expect("state", step=2)
        bob.do("MOVE C3", "state", step=3)
        proxy.reset()
        ann.step_is(3)
        assert chimes(ann) == 3
        ann.forget_failed_connections()
        ann.page.close()


@pytest.mark.slow
def test_the_sound_can_be_switched_off_and_stays_off(server, visit):
    ann = sign_up(visit(server), "Ann")
    ann.click("Ann")
    ann.click("Sound is on")
    ann.click("Log out")
    witnessed(ann).play_now()
    ann.sees("Waiting for an opponent")
    Native(server.port, "Bob").do("PLAY", "start")
    ann.step_is(0)
    assert chimes(ann) == 0


@pytest.mark.slow
def test_permission_is_asked_only_at_a_tap(server, visit):
    ann = sign_up(witnessed(visit(server)), "Ann")
    ann.play_computer()
    ann.cell("B2").click()
    ann.click("Ann")
    assert ann.page.evaluate("seen.asked") == 0
    ann.click("Notify me of my move")
    expect(ann.button("Notifications are on")).to_be_visible()
    assert ann.page.evaluate("seen.asked") == 1


@pytest.mark.slow
def test_an_accounts_other_game_notifies_and_a_click_opens_it(server, visit):
    phone, bob = Native(server.port, "Ann"), Native(server.port, "Bob")
    phone.do(f"/REGISTER {PASSWORD}", "account")
    code = bob.do("CREATE clock=86400", "room")["room"]
    phone.do(f"JOIN {code}", "room")
    bob.do("START", "state")
    phone.close()
    ann = witnessed(visit(server, "#account"))
    ann.fill("Name", "Ann")
    ann.enter("Password", PASSWORD)
    expect(ann.page.locator("#own-other")).to_contain_text("Bob")
    allow_and_hide(ann)

    bob.do("MOVE B2", "state", step=1)
    ann.page.wait_for_function("() => seen.shown.length")
    ann.page.evaluate("seen.shown[0].onclick()")
    ann.status_is("Your move.")
    assert ann.page.evaluate("seen.focused") == 1
    assert notifications(ann) == [[f"Your move: Tic-tac-toe, in room {code}", False]]


@pytest.mark.slow
def test_a_log_out_closes_the_notification(server, visit):
    ann, bob, _ = waiting_for_bob(server, visit)
    sign_up(ann, "Ann")
    allow_and_hide(ann)
    start_and_move(ann, bob)
    visit(server, "#account", beside=ann).click("Log out")
    expect(ann.button("Log in")).to_be_visible()
    assert [is_open for _, is_open in notifications(ann)] == [False, False]


@pytest.mark.slow
def test_a_browser_that_cannot_make_notifications_offers_none(server, visit):
    ann = sign_up(witnessed(visit(server), "window.isAndroid = true;"), "Ann")
    ann.click("Ann")
    expect(ann.button("Sound is on")).to_be_visible()
    expect(ann.page.locator("#notify")).to_have_count(0)


def test_a_notification_that_throws_does_not_stop_the_match(server, visit):
    ann, bob, _ = waiting_for_bob(server, visit)
    ann.page.evaluate("window.isAndroid = true")
    allow_and_hide(ann)
    start_and_move(ann, bob)
    ann.cell("A1").click()
    ann.step_is(2)
    assert chimes(ann) == 2
