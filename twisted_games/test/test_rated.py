"""Which matches are rated, and that players know it beforehand."""

from twisted_games.lobby import ratings
from twisted_games.lobby.ratings import MOST_FROM_ONE
from twisted_games.server import passwords
from twisted_games.test.games import Nim
from twisted_games.test.harness import (
    PASSWORD,
    PlainHasher,
    WorldCase,
    alternate,
    kinds,
)


class RatedCase(WorldCase):
    def setUp(self):
        self.patch(passwords, "_HASHER", PlainHasher())
        self.server = self.world(Nim)
        self.ann, self.bob = map(self.server.registered, ["Ann", "Bob"])


class BeforehandTests(RatedCase):
    def test_a_guest_who_registers_in_a_match_makes_the_next_one_rated(self):
        _, guest = peers = self.server.match(self.ann, "Cy", create="CREATE stones=5")
        guest.send_and_wait(f"/REGISTER {PASSWORD}")
        alternate(peers, "2 3")
        self.assertHas(self.ann.last("room"), rated=True)
        self.assertHas(self.server.resume(self.ann).latest["room"], rated=True)

    def test_a_room_and_a_start_say_whether_and_why_not(self):
        guest = self.server.program("Guest")
        for create, other, why in [
            ("CREATE", self.bob, None),
            ("CREATE clock=5", self.bob, None),
            ("CREATE unrated", self.bob, "by_choice"),
            ("CREATE clock=4.9", self.bob, "clock"),
            ("CREATE clock=0", self.bob, "clock"),
            ("CREATE", guest, "guest"),
        ]:
            peers = self.server.match(self.ann, other, create=create)
            for kind in "room", "start":
                self.assertHas(other.latest[kind], rated=why is None, unrated=why)
            alternate(peers, "1 1")
            other.send("LEAVE")
            self.assertEqual("ratings" in self.ann.last("end"), why is None)
            self.ann.send("LEAVE")

    def test_so_they_do_of_bots_and_of_a_server_with_no_clock(self):
        self.assertHas(self.ann.send("BOT easy")[0], rated=False, unrated="bot")
        world = self.world(move_time=0)
        self.assertHas(world.registered("Cy").send("CREATE")[0], unrated="clock")

    def test_a_person_who_is_logged_in_is_told_in_words(self):
        person = self.server.person()
        self.assertNotIn("rated", "".join(person.send("CREATE", "LEAVE")).lower())
        person.send_and_wait(f"/LOGIN Ann:{PASSWORD}")
        self.assertIn("Rated.", person.send("CREATE"))
        self.assertIn("Not rated: a bot plays.", person.send("BOT easy"))


class UnplayedTests(RatedCase):
    def test_leaving_or_running_out_of_time_before_ones_first_move(self):
        for moves, go in [
            ("", lambda: self.ann.send("RESIGN")),
            ("", lambda: self.server.wait(300)),
            ("1", lambda: self.bob.send("RESIGN")),
            ("1", lambda: [peer.send("/DRAW") for peer in (self.ann, self.bob)]),
            ("1", lambda: (self.bob.drop(), self.server.wait(60))),
        ]:
            alternate(self.server.match(self.ann, self.bob), moves)
            go()
            self.assertHas(self.ann.last("end"), ratings=None, unrated="unplayed")
        self.assertEqual(self.ann.send("/TOP")[0]["players"], [])

    def test_letting_the_games_timer_run_out_and_never_moving(self):
        class Timed(Nim):
            def setup(self):
                super().setup()
                self.set_timer(15)

            def on_timeout(self, seat):
                self.next_turn()

        self.server = self.world(Timed)
        ann, bob = map(self.server.registered, ["Ann", "Bob"])
        self.server.match(ann, bob, create="CREATE stones=5")
        ann.send("MOVE 2")
        self.server.wait(15)
        ann.send("MOVE 3")
        self.assertHas(ann.last("end"), winners=[0], unrated="unplayed")

        self.server.match(ann, bob, create="CREATE stones=5")
        self.server.wait(15)
        alternate([bob, ann], "2 3")
        self.assertIn("ratings", ann.last("end"))

    def test_after_ones_first_move_it_counts(self):
        self.server.match(self.ann, self.bob)
        self.assertIn("ratings", self.ann.send("MOVE 1", "RESIGN")[-1])


class FarmingTests(RatedCase):
    def beat(self, winner, loser, played_out):
        peers = self.server.match(winner, loser, create="CREATE stones=5")
        alternate(peers, "1 1 3" if played_out else "1 1")
        if not played_out:
            loser.send("RESIGN")
        return winner.last("end")["ratings"][0]["rating"]

    def test_sixty_thrown_matches_do_not_outrank_ten_wins_over_ten_people(self):
        champion = self.server.registered("Champion")
        for number in range(10):
            self.beat(champion, self.server.registered(f"Member {number}"), True)
        for number in range(60):
            farmed = self.beat(self.ann, self.bob, played_out=number % 2)
        self.assertEqual(farmed, 1000 + MOST_FROM_ONE)
        top = [one["name"] for one in self.ann.send("/TOP")[0]["players"]]
        self.assertEqual(top[:2], ["Champion", "Ann"])

    def test_the_limit_holds_for_one_who_has_beaten_many_others(self):
        for number in range(25):
            before = self.beat(self.ann, self.server.registered(f"Old {number}"), True)
        self.patch(ratings, "MOST_FROM_ONE", 30)
        for _ in range(30):
            after = self.beat(self.ann, self.bob, False)
        self.assertEqual(after - before, 30)

    def test_what_is_lost_to_that_opponent_can_be_won_back(self):
        for _ in range(10):
            self.beat(self.ann, self.bob, True)
        self.beat(self.bob, self.ann, True)
        fallen = self.ann.last("end")["ratings"][1]["rating"]
        self.assertLess(fallen, self.beat(self.ann, self.bob, True))

    def test_other_opponents_still_have_points_to_give(self):
        for _ in range(10):
            self.beat(self.ann, self.bob, True)
        rating = self.beat(self.ann, self.server.registered("Cy"), True)
        self.assertGreater(rating, 1000 + MOST_FROM_ONE)


class LoggingInFromARoomTests(RatedCase):
    def test_a_guest_keeps_their_seat_and_the_match_is_then_rated(self):
        ann, friend = self.server.room(self.ann, "Friend")
        told = friend.send_and_wait(f"/LOGIN Bob:{PASSWORD}")
        self.assertEqual(kinds(told), ["account", "room"])
        self.assertHas(ann.last("room"), players=["Ann", "Bob"], rated=True)
        self.assertHas(ann.send("START")[0], rated=True)

    def test_registering_there_does_the_same(self):
        ann, friend = self.server.room(self.ann, "Friend")
        friend.send_and_wait(f"/REGISTER {PASSWORD}")
        self.assertHas(ann.last("room"), rated=True)

    def test_a_seat_that_the_account_already_has_is_taken_up(self):
        ann, bob = self.server.match(self.ann, self.bob, create="CREATE clock=86400")
        bob.send("QUIT")
        (watcher := self.server.program()).send(f"WATCH {ann.code}")
        watcher.send(f"/LOGIN Bob:{bob.key}")
        self.assertHas(watcher.latest["start"], seat=1)
        self.assertHas(watcher.latest["presence"], player="Bob", connected=True)

    def test_no_account_gets_two_seats(self):
        ann, bob, guest = self.server.room(self.ann, self.bob, "Guest")
        bob.drop()
        guest.send(f"/LOGIN Bob:{bob.key}")
        self.assertHas(guest.latest["room"], players=["Ann", "Bob"])
        self.assertEqual(guest.refusal(f"/LOGIN Ann:{ann.key}"), "busy")

    def test_it_does_not_undo_a_kick(self):
        ann, bob = self.server.room(self.ann, self.bob)
        ann.send("KICK Bob")
        (guest := self.server.program()).send(f"JOIN {ann.code}")
        self.assertEqual(guest.refusal(f"/LOGIN Bob:{bob.key}"), "kicked")
