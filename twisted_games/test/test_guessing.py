"""Guesses at codes and passwords are slowed, and nobody else pays for them."""

from twisted.cred.checkers import ICredentialsChecker
from zope.interface.verify import verifyClass

from twisted_games.lobby.guesses import (
    FREE_TRIES,
    LONGEST_WAIT,
    MOST_A_MINUTE,
    MOST_COUNTS,
)
from twisted_games.server import passwords
from twisted_games.test.harness import (
    PASSWORD,
    PlainHasher,
    WorldCase,
    alternate,
    kinds,
)

SCHOOL, STRANGER = "192.0.2.1", "198.51.100.1"
UNKNOWN_KEY = "key-" + "x" * 43


class GuessingCase(WorldCase):
    def setUp(self):
        self.hasher = PlainHasher()
        self.patch(passwords, "_HASHER", self.hasher)
        self.file = self.path()
        self.server = self.world(path=self.file)

    def fail_often(self, line, code, host=SCHOOL):
        peer = self.server.program(host=host)
        for _ in range(MOST_A_MINUTE):
            self.assertEqual(peer.refusal(line), code)
        return peer

    def all_at_once(self, lines_and_hosts):
        """The answers, by their kind or their code."""
        peers = [self.server.program(host=host) for _, host in lines_and_hosts]
        for peer, (line, _) in zip(peers, lines_and_hosts, strict=True):
            peer.write(f"{line}\n".encode())
        self.server.turn()
        while any(peer.protocol.session.unsettled for peer in peers):
            self.server.reactor.wait_for_thread()
        answers = [peer.read()[-1] for peer in peers]
        return [answer.get("code", answer["event"]) for answer in answers]


class CodeTests(GuessingCase):
    def test_after_many_wrong_codes_a_private_room_looks_like_none(self):
        [host] = self.server.room("Ann", create="CREATE private")
        guesser = self.fail_often("JOIN AAAAA", "unknown_room")
        for code in host.code, "AAAAA":
            self.assertEqual(guesser.refusal(f"JOIN {code}"), "too_fast")
        elsewhere = self.server.program(host=STRANGER)
        self.assertEqual(kinds(elsewhere.send(f"WATCH {host.code}"))[0], "room")
        self.server.wait(60)
        self.assertEqual(kinds(guesser.send(f"JOIN {host.code}"))[0], "room")

    def test_wrong_codes_keep_nobody_from_a_listed_room_or_their_own_seat(self):
        [host] = self.server.room("Host")
        ann = self.server.registered("Ann")
        _, bob = self.server.match(ann, "Bob", create="CREATE private")
        self.fail_often("JOIN AAAAA", "unknown_room")
        self.assertEqual(
            kinds(self.server.program().send(f"JOIN {host.code}")), ["room"]
        )
        self.assertHas(self.server.resume(bob).latest["start"], seat=1)
        for secret in ann.key, PASSWORD:
            again = self.server.logged_in("Ann", secret)
            self.assertHas(again.send(f"JOIN {ann.code}")[0], seat=0)

    def test_an_unknown_token_or_key_is_no_guess(self):
        [host] = self.server.room("Host", create="CREATE private")
        self.server.registered("Ann")
        for _ in range(2):
            self.fail_often("RESUME x", "unknown_token")
            peer = self.fail_often(f"LOGIN Ann:{UNKNOWN_KEY}", "bad_login")
        self.assertEqual(
            kinds(peer.send_and_wait(f"LOGIN Ann:{PASSWORD}")), ["account"]
        )
        self.assertEqual(kinds(peer.send(f"JOIN {host.code}")), ["room"])


class PasswordTests(GuessingCase):
    def test_a_common_password_or_ones_own_name_will_not_do(self):
        peer = self.server.program("Annabelle")
        weak = ["password", "PassWord1", "12345678", "annabelle", "Annabelle2024!"]
        weak += ["Password1!", "zzzzzzzzz"]
        for password in weak:
            self.assertEqual(peer.refusal(f"REGISTER {password}"), "bad_password")
        peer.send_and_wait("REGISTER annabelle likes plums")
        for password in weak:
            self.assertEqual(peer.refusal(f"PASSWORD {password}"), "bad_password")

    def test_a_weak_password_that_is_already_stored_still_works(self):
        patch = self.patch(passwords, "_require_hard_to_guess", lambda *_: None)
        self.server.program("Ann").send_and_wait("REGISTER password")
        patch.restore()
        self.assertTrue(self.server.logged_in("Ann", "password").key)

    def test_guesses_at_one_account_slow_down_from_whatever_address(self):
        ann = self.server.registered("Ann")
        guesses = [("LOGIN Ann:wrong", f"198.51.100.{n}") for n in range(150)]
        self.assertEqual(self.all_at_once(guesses).count("bad_login"), FREE_TRIES)
        guesser = self.server.program(host=STRANGER)
        for _ in range(10 * LONGEST_WAIT):
            self.server.wait(1)
            guesser.refusal("LOGIN Ann:wrong")
        self.assertEqual(self.hasher.checked, FREE_TRIES + 6 + 8)
        self.assertTrue(self.server.logged_in("Ann", ann.key, STRANGER).key)
        self.assertTrue(self.server.logged_in("Ann", PASSWORD, SCHOOL).key)

    def test_guesses_from_the_owners_address_slow_down_too(self):
        self.server.registered("Ann")
        answers = self.all_at_once([("LOGIN Ann:wrong", SCHOOL)] * 20)
        self.assertEqual(answers.count("bad_login"), FREE_TRIES)
        self.server.wait(1)
        self.assertTrue(self.server.logged_in("Ann").key)

    def test_guesses_cannot_keep_a_player_from_a_seat_that_is_at_stake(self):
        ann, bob = self.server.match(self.server.registered("Ann"), "Bob")
        guesser = self.server.program()
        for _ in range(70):
            guesser.refusal("LOGIN Ann:wrong")
            self.server.wait(1)
        ann.drop()
        self.assertEqual(guesser.refusal("LOGIN Ann:wrong"), "too_fast")
        self.server.logged_in("Ann").send(f"JOIN {ann.code}", "MOVE B2")
        self.assertHas(bob.last("state"), step=1)

    def test_a_stranger_is_slowed_down_while_a_seat_is_at_stake(self):
        ann, _ = self.server.match(self.server.registered("Ann"), "Bob")
        ann.drop()
        answers = self.all_at_once([("LOGIN Ann:wrong", STRANGER)] * 20)
        self.assertEqual(answers.count("bad_login"), FREE_TRIES)

    def test_so_are_many_addresses_while_a_slow_game_waits(self):
        ann = self.server.registered("Ann")
        self.server.match(ann, "Bob", create="CREATE clock=86400")
        ann.drop()
        guesses = [("LOGIN Ann:wrong", f"198.51.100.{n}") for n in range(150)]
        checked = self.all_at_once(guesses).count("bad_login")
        self.assertEqual(checked, MOST_COUNTS + FREE_TRIES)

    def test_guesses_cannot_keep_a_player_at_a_new_address_from_a_slow_game(self):
        ann = self.server.registered("Ann")
        _, bob = self.server.match(ann, "Bob", create="CREATE clock=3600")
        ann.drop()
        guesser = self.server.program(host=STRANGER)
        for _ in range(70):
            self.server.wait(1)
            refusal = guesser.refusal("LOGIN Ann:wrong")
        self.assertEqual(refusal, "too_fast")
        back = self.server.logged_in("Ann", PASSWORD, "198.51.100.77")
        back.send(f"JOIN {ann.code}", "MOVE B2")
        self.assertHas(bob.last("state"), step=1)

    def test_wrong_passwords_are_forgiven_after_an_hour(self):
        self.server.registered("Ann")
        for _ in range(2):
            answers = self.all_at_once([("LOGIN Ann:wrong", STRANGER)] * 20)
            self.assertEqual(answers.count("bad_login"), FREE_TRIES)
            self.server.wait(3700)

    def test_a_try_counts_once_although_its_batch_is_applied_again(self):
        self.server.registered("Ann")
        mover, _ = self.server.match("Bob", "Cy")
        peer = self.server.program()
        for _ in range(FREE_TRIES - 2):
            peer.refusal("LOGIN Ann:wrong")
        self.server.store.broken = True
        peer.write(b"LOGIN Ann:wrong\n")
        self.server.reactor.callLater(0, mover.write, b"MOVE B2\n")
        peer.send_and_wait("")
        self.server.store.broken = False
        self.assertHas(mover.last("error"), code="not_saved")
        self.assertTrue(self.server.logged_in("Ann").key)

    def test_failures_at_an_address_hold_up_only_accounts_that_are_new_to_it(self):
        self.server.registered("Pupil", SCHOOL)
        self.server.registered("Stranger", STRANGER)
        self.server.match(self.server.registered("Seated", STRANGER), "Bob")
        peer = self.fail_often("LOGIN Nobody:wrong", "bad_login")
        self.assertEqual(peer.refusal(f"LOGIN Stranger:{PASSWORD}"), "too_fast")
        for name in "Pupil", "Seated":
            self.assertTrue(self.server.logged_in(name).key)

    def test_a_class_can_all_log_in_at_once(self):
        names = [f"Pupil {number}" for number in range(MOST_A_MINUTE + 10)]
        for number, name in enumerate(names):
            self.server.registered(name, f"198.51.100.{number}")
        logins = [(f"LOGIN {name}:{PASSWORD}", SCHOOL) for name in names]
        self.assertEqual(self.all_at_once(logins), ["account"] * len(names))

    def test_no_move_waits_for_a_hash(self):
        self.server.registered("Ann")
        players = self.server.match("Bob", "Cy")
        waiting = self.server.program()
        waiting.write(f"LOGIN Ann:{PASSWORD}\n".encode())
        alternate(players, "A1 B1 A2 B2 A3")
        self.assertHas(players[0].latest["end"], winners=[0])
        self.assertEqual(waiting.read(), [])

    def test_many_addresses_fill_a_queue_and_no_more(self):
        peers = [self.server.program(f"P{n}", f"198.51.100.{n}") for n in range(200)]
        for peer in peers:
            peer.write(f"REGISTER {PASSWORD}\n".encode())
        at_once = [event["code"] for peer in peers for event in peer.read()]
        self.assertEqual(at_once, ["too_fast"] * (199 - passwords.MOST_WAITING))

    def test_passwords_are_behind_a_checker(self):
        self.assertTrue(verifyClass(ICredentialsChecker, passwords.Passwords))


class ClassTests(GuessingCase):
    def test_a_class_goes_through_a_restart_a_blip_and_a_ban(self):
        pupils = [self.server.registered(f"Pupil {number}") for number in range(20)]
        guests = [self.server.program(f"Guest {number}") for number in range(10)]
        idle = [self.server.program() for _ in range(70)]
        troll, *seated = everyone = [*pupils, *guests]
        for pair in zip(seated[1::2], seated[2::2], strict=True):
            self.server.match(*pair, create="CREATE private")
        seated = seated[1:]

        def come_back():
            # These were in no room, so they have been forgotten, and are new guests.
            idle[:] = [self.server.resume(page) for page in idle]
            return [self.server.resume(peer) for peer in seated]

        self.server.crash()
        self.server = self.world(path=self.file, seed=1)
        for peer in [*come_back(), *idle]:
            peer.drop()
        self.server.wait(10)
        back = come_back()
        troll = self.server.logged_in("Pupil 0", troll.key)
        self.server.admin().send("BAN Pupil 0")
        self.server.wait(120)

        self.assertTrue(troll.closed)
        self.assertEqual(len(back), len(everyone) - 2)
        for first, second in zip(back[::2], back[1::2], strict=True):
            first.send("MOVE B2")
            self.assertHas(second.last("state"), step=1)
        for number, pupil in enumerate(pupils[1:], 1):
            self.assertTrue(self.server.logged_in(f"Pupil {number}", pupil.key).key)
        for number, page in enumerate(idle):
            self.assertEqual(kinds(page.send(f"NAME Idle {number}")), ["named"])
        self.assertEqual(kinds(self.server.program().send("PLAY")), ["waiting"])
