"""Registering, logging in and out, and what ends a login."""

from twisted_games import commands, events
from twisted_games.lobby.logins import MOST_LOGINS
from twisted_games.server import passwords
from twisted_games.test.harness import (
    PASSWORD,
    PlainHasher,
    WorldCase,
    alternate,
    kinds,
)


class RegisteringTests(WorldCase):
    def test_a_registered_name_is_kept_when_its_owner_has_gone(self):
        world = self.world(path=(path := self.path()))
        world.registered("Ann").send("QUIT")
        world.crash()
        world = self.world(path=path, seed=1)
        for name in "Ann", "aNN", "Аnn":
            self.assertEqual(world.program().refusal(f"NAME {name}"), "name_taken")
        self.assertEqual(world.logged_in("ann").latest["account"]["name"], "Ann")

    def test_some_names_and_passwords_will_not_do(self):
        world = self.world()
        peer = world.program()
        self.assertEqual(peer.refusal(f"REGISTER {PASSWORD}"), "bad_name")
        for name in "Guest-99", "bot-7", "Operator", "оperator":
            peer.send(f"NAME {name}")
            self.assertEqual(peer.refusal(f"REGISTER {PASSWORD}"), "bad_name")
        peer.send("NAME Ann")
        for password in "1234567", world.registered("Bob").key:
            self.assertEqual(peer.refusal(f"REGISTER {password}"), "bad_password")
        self.assertEqual(kinds(peer.send_and_wait("REGISTER plum jam")), ["account"])
        self.assertEqual(peer.refusal("REGISTER plum jam"), "busy")
        self.assertEqual(peer.refusal("NAME Anne"), "busy")

    def test_a_password_is_the_same_however_it_is_typed(self):
        world = self.world()
        world.program("Ann Lee").send_and_wait("/register cafe\u0301: au lait ")
        self.assertTrue(world.logged_in(" ann  lee ", " caf\xe9: au lait").key)

    def test_a_guest_keeps_their_seat_and_their_history(self):
        world = self.world()
        ann, _ = peers = world.match()
        self.assertEqual(kinds(ann.send_and_wait(f"/REGISTER {PASSWORD}")), ["account"])
        alternate(peers, "A1 B1 A2 B2 A3")
        self.assertNotIn("ratings", ann.latest["end"])
        [history] = world.logged_in("Ann").send("HISTORY mine")
        self.assertEqual(len(history["matches"]), 1)

    def test_an_account_that_is_not_saved_does_not_exist(self):
        world = self.world()
        ann = world.program("Ann")
        world.store.broken = True
        self.assertEqual(ann.refusal(f"/REGISTER {PASSWORD}"), "not_saved")
        world.store.broken = False
        self.assertEqual(ann.refusal("/MINE"), "not_logged_in")
        self.assertEqual(ann.refusal(f"/LOGIN Ann:{PASSWORD}"), "bad_login")
        self.assertEqual(kinds(ann.send_and_wait(f"/REGISTER {PASSWORD}")), ["account"])

    def test_no_secret_is_stored_logged_or_shown_to_a_person(self):
        log, world = self.log(), self.world(path=self.path())
        ann, person = world.registered("Ann"), world.person()
        world.match(ann, "Bob")
        told = person.send_and_wait(f"login ann:{PASSWORD}")
        self.assertEqual(told[-1], "You are logged in as Ann.")
        stored = world.store.dump()
        values = commands.Login("Ann", ann.key), commands.Register(PASSWORD)
        shown = f"{stored} {log} {told} {values} {events.Account('Ann', ann.key)}"
        self.assertIn("$argon2id$", stored)
        for secret in PASSWORD, ann.key, ann.token:
            self.assertNotIn(secret, shown)

    def test_the_new_commands_take_no_word_from_a_game(self):
        world = self.world()
        person = world.person()
        person.send("BOT easy")
        self.assertNotIn("rated", person.send("top")[0])
        self.assertIn("rated", person.send("/top")[0])


class LoggingInTests(WorldCase):
    def setUp(self):
        self.server = self.world()
        self.ann = self.server.registered("Ann")

    def test_a_wrong_name_password_or_key_is_the_same_refusal(self):
        peer, bob = self.server.program(), self.server.registered("Bob")
        tries = f"Cy:{PASSWORD}", "Ann:wrong", f"Ann:{bob.key}", f"Cy:{bob.key}"
        [one, *others] = [peer.send_and_wait(f"LOGIN {words}") for words in tries]
        self.assertEqual((one[0]["code"], others), ("bad_login", [one] * 3))
        self.assertEqual(peer.refusal(f"LOGIN Ann {PASSWORD}"), "bad_arguments")

    def test_a_key_is_answered_with_itself_and_a_password_with_a_new_one(self):
        self.assertEqual(self.server.logged_in("Ann", self.ann.key).key, self.ann.key)
        self.assertNotEqual(self.server.logged_in("Ann").key, self.ann.key)
        self.assertHas(self.server.resume(self.ann).latest["hello"], account=True)

    def test_nobody_logs_in_from_a_match_or_a_queue(self):
        for line in "BOT easy", "PLAY":
            self.ann.send(line)
            for secret in PASSWORD, self.ann.key:
                self.assertEqual(self.ann.refusal(f"/LOGIN Ann:{secret}"), "busy")
            self.ann.send("LEAVE")

    def test_logging_out_works_in_a_match_whose_seat_is_kept_for_the_account(self):
        ann, bob = self.server.match(self.ann, "Bob")
        self.assertEqual(kinds(ann.send("/LOGOUT")), ["left", "named", "hello"])
        self.assertHas(bob.last("presence"), player="Ann", connected=False)
        self.assertEnded(ann)
        again = self.server.logged_in("Ann")
        again.send(f"JOIN {ann.code}")
        self.assertEqual(again.last("start")["seat"], 0)

    def test_logging_out_leaves_a_queue(self):
        self.ann.send("PLAY")
        self.assertEqual(kinds(self.ann.send("/LOGOUT")), ["left", "named", "hello"])
        self.assertEqual(kinds(self.server.program().send("PLAY")), ["waiting"])

    def assertEnded(self, peer):
        other = self.server.program()
        self.assertEqual(other.refusal(f"RESUME {peer.token}"), "unknown_token")
        self.assertEqual(other.refusal(f"LOGIN Ann:{peer.key}"), "bad_login")

    def test_logging_out_ends_that_key_and_its_tokens_and_no_other(self):
        same, away = (self.server.logged_in("Ann", self.ann.key) for _ in range(2))
        other = self.server.logged_in("Ann")
        self.server.match(away, "Bob")
        away.drop()
        named, hello = self.ann.send("/LOGOUT")
        self.assertRegex(named["name"], "guest-")
        self.assertHas(hello, name=named["name"], account=None)
        self.assertEqual(kinds(same.read()), ["notice", "named", "hello"])
        for peer in self.ann, same, away:
            self.assertEnded(peer)
        self.assertEqual(kinds(other.send(f"JOIN {away.code}"))[:2], ["start", "state"])

    def test_a_new_password_ends_every_other_login_and_keeps_its_seat(self):
        thief, bob = self.server.match(self.server.logged_in("Ann"), "Bob")
        *_, account = self.ann.send_and_wait("/PASSWORD battery staple")
        self.assertEqual(kinds(thief.read()), ["notice", "left", "named", "hello"])
        self.assertEqual(thief.refusal("MOVE A1"), "not_playing")
        self.assertHas(bob.last("presence"), connected=False)
        self.assertEnded(thief)
        self.assertEqual(thief.refusal(f"LOGIN Ann:{self.ann.key}"), "bad_login")
        self.assertEqual(thief.refusal(f"LOGIN Ann:{PASSWORD}"), "bad_login")
        self.server.logged_in("Ann", account["key"])
        self.server.logged_in("Ann", "battery staple").send(
            f"JOIN {bob.code}", "MOVE A1"
        )
        self.assertHas(bob.last("state"), step=1)

    def test_a_new_password_gives_its_own_connection_a_new_token(self):
        ann, _ = self.server.match(self.ann, "Bob")
        old = ann.token
        answer = ann.send_and_wait("/PASSWORD battery staple")
        self.assertEqual(
            kinds(answer), ["hello", "start", "state", "notice", "account"]
        )
        self.assertEqual(
            self.server.program().refusal(f"RESUME {old}"), "unknown_token"
        )
        back = self.server.program().send(f"RESUME {answer[0]['token']}")
        self.assertEqual(kinds(back), ["hello", "start", "state"])
        self.assertEqual(len(self.server.store.archive.rooms()[0].members), 2)

    def test_a_password_that_lacks_its_slash_in_a_match_is_not_quoted(self):
        person = self.server.person()
        person.send("BOT easy")
        [answer] = person.send("register hunter2hunter2")
        self.assertEqual(("slash" in answer, "hunter" in answer), (True, False))

    def test_an_accounts_slow_room_waits_as_long_as_its_clock(self):
        code = self.ann.send("CREATE clock=86400", "QUIT")[0]["room"]
        self.server.wait(86000)
        self.assertIn("room", kinds(self.server.program().send(f"JOIN {code}")))

    def test_only_who_has_just_given_the_password_may_change_it(self):
        by_key = self.server.logged_in("Ann", self.ann.key)
        by_token = self.server.resume(self.server.logged_in("Ann"))
        for peer in by_key, by_token:
            self.assertEqual(peer.refusal("/PASSWORD 12345678"), "password_needed")
        by_key.send("BOT easy")
        self.assertIn("LEAVE", by_key.send("/PASSWORD 12345678")[0]["message"])
        self.server.wait(301)
        self.assertEqual(self.ann.refusal("/PASSWORD 12345678"), "password_needed")

    def test_a_password_that_changes_while_it_is_checked_is_wrong(self):
        thief = self.server.program()
        self.ann.send("/PASSWORD battery staple")
        thief.send(f"/LOGIN Ann:{PASSWORD}")
        for _ in range(2):
            self.server.reactor.wait_for_thread()
        self.assertHas(thief.read()[-1], code="bad_login")

    def test_the_key_that_has_gone_longest_unused_is_the_one_to_end(self):
        self.patch(passwords, "_HASHER", PlainHasher())
        bob = self.server.registered("Bob")
        second = self.server.logged_in("Bob")
        self.server.logged_in("Bob", bob.key)
        for _ in range(MOST_LOGINS - 1):
            self.server.logged_in("Bob")
        self.assertEqual((bob.read(), second.read()[0]["code"]), ([], "logged_out"))
