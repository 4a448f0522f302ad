"""The admin's commands, and who may send them."""

from twisted_games import commands
from twisted_games.events import Refused
from twisted_games.games.guess.protocol import GuessProtocol
from twisted_games.games.guess.rules import Guess
from twisted_games.lobby.bans import BAN_SECONDS
from twisted_games.protocols.grammar import ADMIN_COMMANDS
from twisted_games.server import answerers
from twisted_games.test.games import Nim, Race
from twisted_games.test.harness import PASSWORD, Peer, WorldCase, alternate, kinds

TROLLS = "203.0.113.9"


class AdminCase(WorldCase):
    def setUp(self):
        self.file = self.path()
        self.server = self.world(Nim, path=self.file)
        self.admin = self.server.admin()

    def restart(self, game=Nim, after=0):
        self.server.crash()
        seconds = self.server.reactor.seconds() + after
        self.server = self.world(game, path=self.file, seed=id(self.server))
        self.server.reactor.advance(seconds)
        self.admin = self.server.admin()

    def done(self, line):
        answer = self.admin.send_and_wait(line)[-1]
        self.assertEqual(answer["code"], "done", answer)
        return answer["message"]


class AccessTests(AdminCase):
    def test_no_other_session_may_send_them(self):
        ann = self.server.registered("Ann")
        session = self.server.service.session(lambda event: None)
        for word, row in ADMIN_COMMANDS.items():
            arguments = ["Ann"] * bool(row.arguments)
            self.assertEqual(
                ann.refusal(f"/{word} {''.join(arguments)}"), "unknown_command"
            )
            done = session.do(row.command(*arguments))
            self.server.turn()
            self.assertEqual(
                self.failureResultOf(done, Refused).value.code, "unknown_command"
            )
            self.assertNotIn(f"\n{word} ", ann.send("HELP")[0]["text"])
            self.assertIn(f"{word} ", self.admin.send("HELP")[0]["text"])

    def test_the_right_is_the_connections_and_does_not_go_with_a_token(self):
        ann, heard = self.server.program("Ann"), []
        self.admin.send(f"RESUME {ann.token}")
        self.assertEqual(kinds(self.admin.send("WHO")), ["who"])
        self.server.service.session(heard.append, token=ann.token).send(commands.Who())
        self.server.turn()
        self.assertEqual(heard[-1].code, "unknown_command")


class ModerationTests(AdminCase):
    def test_who_is_here(self):
        ann, bob = self.server.room(self.server.registered("Ann", TROLLS), "Bob")
        ann.send("BOT")
        bob.drop()
        self.done("MUTE bob")
        self.assertEqual(
            [[*one.values()] for one in self.admin.send("WHO")[0]["players"]],
            [
                ["Ann", True, True, TROLLS, ann.code],
                ["Bob", False, False, "192.0.2.1", ann.code, True],
            ],
        )

    def test_an_announcement_reaches_all_whose_format_has_room_for_it(self):
        world = self.world(Guess)
        person, own = world.person(), Peer(world, world.service.factory(GuessProtocol))
        world.admin().send("ANNOUNCE Pizza \x1b[2Jat six")
        self.assertEqual(person.read()[-1], "From the server's host: Pizza at six")
        self.assertEqual(own.read(), [])

    def test_a_closed_room_has_no_winner_and_is_not_rated(self):
        ann, _ = self.server.match(*map(self.server.registered, ["Ann", "Bob"]))
        self.done(f"CLOSE {ann.code.lower()}")
        self.assertHas(ann.last("end"), winners=[], ratings=None)
        self.assertHas(ann.latest["left"], reason="closed")
        self.assertEqual(self.admin.refusal(f"CLOSE {ann.code}"), "unknown_room")

    def test_a_mute_is_stored_and_for_a_guest_lasts_a_day(self):
        peers = self.server.match(
            self.server.registered("Ann"), "Bob", create="CREATE clock=604800"
        )
        for name in "Ann", "Bob":
            self.done(f"MUTE {name}")
        self.restart()
        ann, bob = map(self.server.resume, peers)
        self.assertEqual([peer.refusal("SAY hi") for peer in (ann, bob)], ["muted"] * 2)
        self.restart(after=BAN_SECONDS)
        self.server.reactor.advance(0)
        self.assertEqual(
            [ban["name"] for ban in self.admin.send("BANS")[0]["bans"]], ["Ann"]
        )
        self.done("UNBAN ann")
        self.assertEqual(self.admin.refusal("UNBAN ann"), "unknown_player")
        ann = self.server.logged_in("Ann")
        self.assertEqual(kinds(ann.send("CREATE", "SAY hi"))[-1], "chat")

    def test_a_ban_ends_the_match_the_keys_and_the_tokens(self):
        troll, bob = self.server.match(
            self.server.registered("Troll", TROLLS), self.server.registered("Bob")
        )
        alternate([troll, bob], "1 1")
        self.assertIn(f"{TROLLS} are barred", self.done("BAN troll"))
        self.assertEqual((kinds(troll.read()), troll.closed), (["notice", "bye"], True))
        self.assertHas(bob.last("end"), winners=[1])
        self.assertEqual(
            [one["name"] for one in bob.ask_the_store("/TOP")["players"]], ["Bob"]
        )
        self.restart(after=BAN_SECONDS - 1)
        elsewhere, same = self.server.program(), self.server.program(host=TROLLS)
        self.assertEqual(elsewhere.refusal(f"RESUME {troll.token}"), "unknown_token")
        self.assertEqual(elsewhere.refusal(f"LOGIN Troll:{troll.key}"), "bad_login")
        self.assertEqual(elsewhere.refusal(f"LOGIN Troll:{PASSWORD}"), "banned")
        for line in "NAME Sneak", "PLAY", f"WATCH {bob.code}", f"REGISTER {PASSWORD}":
            self.assertEqual(same.refusal(line), "banned")
        self.server.wait(1)
        self.assertEqual(kinds(same.send("NAME Sneak")), ["named"])
        self.assertEqual(same.refusal(f"LOGIN Troll:{PASSWORD}"), "banned")
        self.done("UNBAN Troll")
        self.assertEqual(same.refusal(f"LOGIN Troll:{troll.key}"), "bad_login")
        self.assertTrue(self.server.logged_in("Troll").key)

    def test_those_who_were_already_at_that_address_keep_their_seats(self):
        ann, bob = self.server.match(self.server.program("Ann", TROLLS), "Bob")
        self.done(f"BAN {TROLLS}")
        ann.drop()
        self.server.program(host=TROLLS).send(f"RESUME {ann.token}", "MOVE 1")
        self.assertHas(bob.last("state"), step=1)
        self.done(f"UNBAN {TROLLS}")
        self.assertEqual(
            kinds(self.server.program(host=TROLLS).send("PLAY")), ["waiting"]
        )

    def test_a_bar_holds_after_the_account_is_forgotten(self):
        self.server.registered("Troll", TROLLS)
        self.done("BAN Troll")
        self.done("FORGET Troll")
        newcomer = self.server.program(host=TROLLS)
        self.assertEqual(newcomer.refusal("CREATE"), "banned")
        self.done(f"UNBAN {TROLLS}")
        self.assertEqual(kinds(newcomer.send("CREATE")), ["room"])

    def test_a_mute_follows_the_connection_and_ends_with_the_accounts(self):
        troll = self.server.registered("Troll")
        self.server.registered("Other")
        self.done("MUTE Troll")
        for line in f"/LOGIN Other:{PASSWORD}", "/LOGOUT":
            troll.send_and_wait(line)
            troll.send("CREATE")
            self.assertEqual(troll.refusal("SAY hi"), "muted")
            troll.send("LEAVE")
        self.assertEqual(troll.refusal("NAME you all stink"), "muted")
        self.done("UNBAN Troll")
        self.assertEqual(kinds(troll.send("NAME Sorry")), ["named"])

    def test_a_mute_outlasts_a_log_out_and_a_drop(self):
        troll = self.server.registered("Troll")
        self.done("MUTE Troll")
        troll.send("/LOGOUT", "CREATE")
        self.assertEqual(troll.last("notice")["code"], "muted")
        troll.token = troll.last("hello")["token"]
        troll.drop()
        self.assertEqual(self.server.resume(troll).refusal("SAY hi"), "muted")

    def test_a_mute_does_not_pass_to_the_next_person_who_logs_in(self):
        self.server.registered("Bob")
        computer = self.server.registered("Troll")
        self.done("MUTE Troll")
        computer.send("/LOGOUT")
        computer.send_and_wait(f"/LOGIN Bob:{PASSWORD}")
        self.assertEqual(kinds(computer.send("CREATE", "SAY hi")), ["room", "chat"])

    def test_a_mute_covers_a_players_name_and_a_rooms(self):
        heard = []
        troll = self.server.service.session(heard.append)
        troll.send(commands.Name("Troll"))
        self.server.turn()
        self.done("MUTE Troll")
        troll.send(commands.Create(name="you all stink"))
        renamed = troll.do(commands.Rename("you all stink"))
        self.server.turn()
        self.assertEqual(self.failureResultOf(renamed, Refused).value.code, "muted")
        self.assertNotIn("stink", repr(heard))

    def test_names_change_no_faster_than_chat(self):
        ann, bob = self.server.room("Ann", "Bob")
        self.server.wait(1)
        ann.send(*[f"/RENAME word {number}" for number in range(40)])
        self.assertHas(ann.latest["error"], code="too_fast")
        self.assertEqual(kinds(bob.read()), ["room"] * 10)
        self.server.wait(1)
        self.assertEqual(kinds(ann.send("/RENAME Ann")), ["named", "room"])

    def test_logging_in_escapes_no_kick_and_no_mute(self):
        self.server.registered("Bob")
        ann, guest = self.server.room("Ann", "Guest")
        self.done("MUTE Guest")
        ann.send("KICK Guest")
        guest.send_and_wait(f"/LOGIN Bob:{PASSWORD}")
        self.assertEqual(guest.refusal(f"JOIN {ann.code}"), "kicked")
        guest.send("CREATE")
        self.assertEqual(guest.refusal("SAY hi"), "muted")

    def test_a_proxys_address_is_never_barred(self):
        for host in "127.0.0.1", "::1", "":
            troll = self.server.program("Troll", host)
            self.assertIn("No address is barred", self.done("BAN Troll"))
            self.assertTrue(troll.closed)
            self.assertEqual(
                kinds(self.server.program(host=host).send("ROOMS")), ["rooms"]
            )

    def test_a_reset_gives_a_password_and_ends_every_login(self):
        ann = self.server.registered("Ann")
        [answer] = self.admin.send_and_wait("RESET ann")
        self.assertEqual(kinds(ann.read()), ["notice", "named", "hello"])
        self.assertEqual(ann.refusal(f"RESUME {ann.token}"), "unknown_token")
        for secret in ann.key, PASSWORD:
            self.assertEqual(ann.refusal(f"LOGIN Ann:{secret}"), "bad_login")
        self.assertTrue(self.server.logged_in("Ann", answer["password"]).key)
        self.assertEqual(self.admin.refusal("RESET Bob"), "unknown_player")


class AddressTests(AdminCase):
    def is_barred(self, host=TROLLS):
        newcomer = self.server.program(host=host)
        return newcomer.send("ROOMS")[0].get("code") == "banned"

    def test_an_address_is_spared_if_anybody_else_has_used_it_that_day(self):
        visits = [
            lambda host: self.server.program(host=host),
            lambda host: self.server.program("Guest", host).send("QUIT"),
            lambda host: self.server.registered("Ann", host).send("QUIT"),
        ]
        for number, visit in enumerate(visits):
            visit(host := f"198.51.100.{number}")
            self.server.registered(f"Troll{number}", host)
            answer = self.done(f"BAN Troll{number}")
            self.assertIn(f"{host} is not barred, since another account", answer)
            self.assertFalse(self.is_barred(host))

    def test_guests_whom_a_restart_has_dropped_count_as_somebody_else(self):
        self.server.registered("Troll", TROLLS).send("QUIT")
        self.server.program("Pupil", TROLLS)
        self.server.wait(60)
        self.restart()
        self.assertIn(f"{TROLLS} is not barred", self.done("BAN Troll"))
        self.assertFalse(self.is_barred())

    def test_guests_who_stay_connected_and_are_banned_are_nobody_else(self):
        for name in "Troll", "Ogre":
            self.server.program(name, TROLLS)
        self.server.wait(60)
        self.done("BAN Troll")
        self.assertFalse(self.server.lobby.bans.barring(TROLLS))
        self.done("BAN Ogre")
        self.assertTrue(self.is_barred())

    def test_the_guest_that_a_muted_account_has_become_is_nobody_else(self):
        troll = self.server.registered("Troll", TROLLS)
        self.done("MUTE Troll")
        troll.send("/LOGOUT")
        troll.token = troll.last("hello")["token"]
        troll.drop()
        self.assertEqual(self.server.resume(troll, TROLLS).refusal("NAME Al"), "muted")
        self.done("BAN Troll")
        self.assertTrue(self.is_barred())

    def test_after_the_mute_has_ended_that_guest_is_somebody_else(self):
        computer = self.server.registered("Troll", TROLLS)
        self.done("MUTE Troll")
        computer.send("/LOGOUT")
        self.done("UNBAN Troll")
        self.assertIn(f"{TROLLS} is not barred", self.done("BAN Troll"))
        self.assertEqual(kinds(computer.send("NAME Cy")), ["named"])

    def test_an_account_that_logged_out_before_it_left_is_nobody_else(self):
        troll = self.server.registered("Troll", TROLLS)
        troll.send("/LOGOUT")
        troll.drop()
        self.done("BAN Troll")
        self.assertTrue(self.is_barred())
        [line] = Peer(self.server, self.server.service.admin_factory(), "").send(
            "BANS"
        )[-1:]
        self.assertRegex(
            line, f"Troll +account +banned +{TROLLS} barred for 24 hours more"
        )

    def test_a_ban_after_the_event_finds_the_address_also_after_a_restart(self):
        troll = self.server.registered("Troll")
        self.server.registered("Ann").send("QUIT")
        self.server.logged_in("Troll", troll.key, TROLLS).send("QUIT")
        self.server.wait(60)
        self.restart(after=3600)
        answer = self.done("BAN Troll")
        self.assertIn(f"from {TROLLS} are barred", answer)
        self.assertIn("192.0.2.1 is not barred", answer)
        self.assertTrue(self.is_barred())

    def test_an_address_is_remembered_for_a_day_and_no_longer(self):
        self.server.registered("Troll", TROLLS).send("QUIT")
        self.server.wait(60)
        self.assertIn(TROLLS, self.server.store.dump())
        self.restart(after=BAN_SECONDS)
        self.assertIn("No address is barred", self.done("BAN Troll"))
        self.assertNotIn(TROLLS, self.server.store.dump())

    def test_a_barred_address_stops_only_new_guests_and_sign_ups(self):
        account = self.server.registered("Ann", TROLLS)
        queued, idle = (self.server.program(name, TROLLS) for name in ("Bob", "Cy"))
        queued.send("PLAY")
        self.done(f"BAN {TROLLS}")
        self.assertTrue(self.is_barred())
        self.assertEqual(idle.refusal(f"REGISTER {PASSWORD}"), "banned")
        idle.send("PLAY")
        self.assertHas(queued.send("MOVE 1")[-1], step=1)
        for secret in account.key, PASSWORD:
            again = self.server.logged_in("Ann", secret, TROLLS)
            self.assertEqual(kinds(again.send("CREATE")), ["room"])

    def test_an_address_may_be_written_in_several_ways(self):
        for written, host in [
            (TROLLS, TROLLS),
            (f"ADDRESS {TROLLS}", TROLLS),
            (f"::ffff:{TROLLS}", TROLLS),
            ("2001:db8::1", "2001:db8::2"),
            ("2001:db8::/64", "2001:db8::3"),
        ]:
            self.done(f"BAN {written}")
            self.assertTrue(self.is_barred(host), written)
            self.done(f"UNBAN {written}")
            self.assertFalse(self.is_barred(host), written)
        self.assertEqual(self.admin.refusal("BAN 203.0.113.0/24"), "bad_arguments")

    def test_a_player_who_is_named_after_an_address_cannot_get_it_barred(self):
        troll = self.server.program("198.51.100.1", TROLLS)
        self.done("BAN 198.51.100.1")
        self.assertTrue(troll.closed)
        self.assertFalse(self.is_barred("198.51.100.1"))


class ForgettingTests(AdminCase):
    def assertForgotten(self, matches):
        cy = self.server.program()
        history = cy.ask_the_store("HISTORY")["matches"]
        self.assertEqual([match["players"][0] for match in history], [""] * matches)
        for match in history:
            replay = cy.ask_the_store(f"REPLAY {match['match']}")
            self.assertIn("account was deleted", replay["why"])
            self.assertEqual([state["view"] for state in replay["states"]], [[]])
        self.assertEqual(cy.refusal(f"LOGIN Annika:{PASSWORD}"), "bad_login")
        dump = self.server.store.dump().lower()
        self.assertNotIn("annika", dump)
        self.assertNotIn('into "steps"', dump)

    def test_its_name_and_its_matches_moves_go_and_others_ratings_stay(self):
        ann, bob = map(self.server.registered, ["Annika", "Bob"])
        alternate(self.server.match(ann, bob, create="CREATE stones=5"), "3 2")
        self.server.match(ann, "Cy", "Di")
        ann.send("LEAVE")
        self.done("MUTE Annika")
        self.done("FORGET annika")
        self.assertTrue(ann.closed)
        self.assertForgotten(2)
        self.restart()
        self.assertForgotten(2)
        top = self.server.program().ask_the_store("/TOP")
        self.assertEqual([one["name"] for one in top["players"]], ["Bob"])
        person = self.server.person()
        self.assertRegex(
            person.send_and_wait("HISTORY")[-1], r"\(deleted\), Bob +Bob won"
        )
        newcomer = self.server.registered("Annika")
        self.assertEqual(newcomer.ask_the_store("HISTORY mine")["matches"], [])

    def test_many_matches_are_erased_over_several_commits(self):
        self.patch(answerers, "ERASED_AT_ONCE", 2)
        ann = self.server.registered("Annika")
        for _ in range(6):
            ann.send("BOT easy", "LEAVE")
        before = self.server.store.commits
        self.assertEqual(self.done("FORGET Annika"), "Annika is forgotten.")
        self.assertEqual(self.server.store.commits - before, 3 + 1)
        self.assertForgotten(6)

    def test_it_covers_what_was_played_under_the_name_before_it_was_registered(self):
        guest, bob = self.server.match("annika", "Bob")
        guest.send("QUIT")
        self.server.registered("Annika")
        self.done("FORGET Annika")
        self.assertEqual(bob.last("left")["reason"], "closed")
        self.assertForgotten(1)

    def test_it_covers_the_name_in_other_capitals_beyond_ascii(self):
        bob, guest = self.server.match("Bob", "élodie")
        guest.send("QUIT")
        bob.send("LEAVE")
        bob, player = self.server.room("Bob2", "élodie")
        player.send("SAY my secret", "/RENAME Élodie")
        player.send_and_wait(f"/REGISTER {PASSWORD}")
        self.done("FORGET Élodie")
        self.assertNotIn("lodie", self.server.store.dump())
        self.assertNotIn("my secret", str(self.server.resume(bob).latest))

    def test_it_covers_a_spelling_that_capitals_make_longer(self):
        guest, _ = self.server.match("Strauß", "Bob")
        guest.send("QUIT")
        self.server.registered("STRAUSS")
        self.done("FORGET STRAUSS")
        self.assertNotIn("strau", self.server.store.dump().lower())

    def test_it_covers_a_running_match_that_a_guest_of_that_name_has_left(self):
        guest, *_ = self.server.match("Annika", "Bob", "Cy")
        guest.send("QUIT")
        self.server.registered("Annika")
        self.done("FORGET Annika")
        self.assertForgotten(1)

    def test_a_running_match_ends_with_no_winner_and_a_room_loses_its_title(self):
        _, bob = self.server.match(*map(self.server.registered, ["Annika", "Bob"]))
        self.server.service.session(repr).send(commands.Create(name="ANNIKA's game"))
        self.done("FORGET Annika")
        self.assertHas(bob.last("end"), winners=[], ratings=None)
        self.assertForgotten(1)

    def test_the_list_of_spectators_loses_the_name_at_once(self):
        [bob] = self.server.room("Bob")
        self.server.registered("Annika").send(f"WATCH {bob.code}")
        self.assertEqual(bob.last("watchers")["names"], ["Annika"])
        self.done("FORGET Annika")
        self.assertEqual(bob.last("watchers")["names"], [])

    def test_open_screens_are_told_and_the_chat_is_retold_without_it(self):
        bob, ann = self.server.room("Bob", self.server.registered("Annika"))
        idle, person = self.server.program(), self.server.person()
        person.send(f"WATCH {bob.code}")
        ann.send("SAY my secret")
        bob.send("SAY hello")
        ann.send("LEAVE")
        for peer in bob, person:
            peer.read()
        self.done("FORGET Annika")
        self.assertEqual(kinds(idle.read()), ["forgotten"])
        self.assertEqual(kinds(bob.read()), ["forgotten", "story"])
        self.assertEqual(person.read(), [])
        for peer in bob, self.server.resume(bob):
            self.assertEqual(
                [c["text"] for c in peer.latest["story"]["chat"]], ["hello"]
            )

    def test_the_log_names_no_player_of_a_private_match(self):
        log = self.log()
        ann, _ = self.server.match("Annika", "Bob", create="CREATE private")
        ann.send("RESIGN")
        [line] = log
        self.assertRegex(line, r"of nim \(private\) ended, resigned: player 2 won.$")

    def test_a_match_that_was_set_aside_is_ended(self):
        _, bob = self.server.match(self.server.registered("Annika"), "Bob")
        self.restart(Race)
        self.done("FORGET Annika")
        self.restart()
        self.assertForgotten(1)
        self.assertEqual(self.server.resume(bob).latest["room"]["room"], bob.code)

    def test_so_is_one_that_a_guest_of_that_name_had_left(self):
        guest, *_ = self.server.match("Annika", "Bob", "Cy")
        guest.send("QUIT")
        self.restart(Race)
        self.server.registered("Annika")
        self.done("FORGET Annika")
        self.restart()
        self.assertForgotten(1)

    def test_a_guest_does_not_come_back_under_a_name_that_is_now_registered(self):
        ann, _ = self.server.match()
        self.restart(Race)
        self.server.registered("Ann")
        self.restart()
        self.assertRegex(self.server.resume(ann).latest["hello"]["name"], "guest-")
