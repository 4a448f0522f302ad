"""The examples show a newcomer what is going on, on the page and at a terminal."""

import pytest

from tests.processes import EXAMPLES
from tests.test_examples import FILES, rules
from tests.test_real_rules import PAWN_AND_BISHOP, chess_from, village
from twisted_games.loading import load_file
from twisted_games.protocols.drawing import draw
from twisted_games.testing import ScriptedMatch


def part(match, seat, kind):
    [found] = [block[kind] for block in match.view(seat) if kind in block]
    return found


def items(match, seat):
    return part(match, seat, "picture")["items"]


def texts(match, seat):
    return [item["text"] for item in items(match, seat) if "text" in item]


def at_a_terminal(match, seat):
    return "\n".join(draw(match.view(seat)))


@pytest.mark.parametrize("name", FILES)
def test_every_player_has_a_seat(name):
    match = ScriptedMatch(rules(name))
    assert len(part(match, 0, "seats")) == len(match.rules.names)


@pytest.mark.parametrize(
    "name, words",
    [
        ("connect4", "You are: O"),
        ("checkers", "You are: w"),
        ("go", "player 2 is White (O)"),
        ("ludo", "You (yellow)"),
    ],
)
def test_a_terminal_tells_a_player_their_side(name, words):
    assert words in at_a_terminal(ScriptedMatch(rules(name)), 1)


def test_nim_shows_its_goal_and_a_button_for_each_move():
    match = ScriptedMatch(load_file(str(EXAMPLES / "nim.py"))[0])
    match.play("3")
    assert texts(match, 1) == ["Take the last stone to win", "Stones left: 18"]
    buttons = {piece["text"]: piece["move"] for piece in part(match, 1, "row")}
    assert buttons == {"Take 1": "1", "Take 2": "2", "Take 3": "3"}
    assert "Stones left: 18" in at_a_terminal(match, 1)


def test_connect_four_marks_the_last_disc_and_then_the_winning_line():
    def marked():
        cells = [piece for row in part(match, 0, "pieces") for piece in row]
        return [piece["text"] for piece in cells if piece.get("marked")]

    match = ScriptedMatch(rules("connect4"))
    match.play("1", "2")
    assert marked() == ["O"]
    match.play("1", "2", "1", "2", "1")
    assert marked() == ["X"] * 4


def test_checkers_says_when_a_jump_is_forced():
    match = ScriptedMatch(rules("checkers"))
    assert "must" not in at_a_terminal(match, 0)
    match.play("c3-d4", "f6-e5")
    assert part(match, 0, "prompt") == "You can jump, so you must."


def test_castling_is_told_as_castling_and_a_rooks_move_is_not():
    match = chess_from(PAWN_AND_BISHOP)
    match.play("O-O")
    assert match.notes(1) == ["player 1 castles kingside: e1g1."]
    match = chess_from("k7/8/8/8/8/8/7K/4R3 w - - 0 1")
    match.play("e1g1")
    assert match.notes(1) == []


def test_rock_paper_scissors_shows_the_goal_and_the_last_round():
    match = ScriptedMatch(rules("rps"))
    match.play("rock", "paper")
    shown = [item for item in items(match, 1) if "piece" in item and "move" not in item]
    shown.sort(key=lambda item: item["at"])
    assert [item["piece"]["text"] for item in shown] == ["paper", "rock"]
    assert "First to 2 wins" in texts(match, 1)
    assert at_a_terminal(match, 1).endswith(
        "First to 2 wins. player 1 has 0, and player 2 has 1.\n"
        "Last round: rock against paper."
    )


def test_liars_dice_offers_the_lowest_bid_on_each_face_and_the_call():
    def offered(seat):
        return [item["move"] for item in items(match, seat) if "move" in item]

    match = ScriptedMatch(rules("liarsdice"))
    match.play("2x4")
    assert offered(1) == ["liar", "3x1", "3x2", "3x3", "3x4", "2x5", "2x6"]
    assert match.notes(1) == ["player 1 bids 2x4: at least 2 fours."]
    assert "player 1's: at least 2 fours" in at_a_terminal(match, 1)
    match.play("6x5")
    assert offered(0) == ["liar", "6x6"]


def play_the_first_listed(match, count):
    for _ in range(count):
        seat = min(match.to_move)
        match.move(seat, match.moves(seat)[0])


def test_hearts_announces_the_pass_and_what_to_avoid():
    match = ScriptedMatch(rules("hearts"))
    assert match.notes(0) == ["Deal 1. Everyone passes three cards to the left."]
    assert "Avoid these" in texts(match, 0)


def test_a_finished_trick_slides_to_its_taker():
    def heights(seat):
        return {
            item["key"]: item["at"][1] for item in items(match, seat) if "key" in item
        }

    match = ScriptedMatch(rules("hearts"))
    play_the_first_listed(match, 4 + 3)
    played = heights(0).keys()
    play_the_first_listed(match, 1)
    [taker] = match.to_move
    middle = part(match, 0, "picture")["height"] / 2
    assert len(played) == 3 and played < heights(0).keys()
    assert min(heights(taker).values()) > middle
    assert max(heights((taker + 2) % 4).values()) < middle
    assert "Last trick: " in at_a_terminal(match, 0)


def test_werewolfs_night_and_day_look_different_and_a_villager_has_a_task():
    match, _, _, _, villager = village()
    sky = items(match, villager)[1]["fill"]
    assert "Night" in texts(match, villager)
    assert "You are a villager. Pick anyone" in part(match, villager, "prompt")
    match.time_out()
    assert "Day" in texts(match, villager)
    assert items(match, villager)[1]["fill"] != sky


def test_a_terminal_shows_werewolfs_known_roles_and_votes():
    match, wolf, other, seer, villager = village()
    names = match.rules.names
    match.move(wolf, names[villager])
    seen = at_a_terminal(match, other).splitlines()
    assert {f"{names[wolf]}: werewolf", f"{names[villager]}: ?, 1 vote"} <= {*seen}
    assert {f"{names[wolf]}: ?", f"{names[villager]}: ?"} <= {*draw(match.view(seer))}
