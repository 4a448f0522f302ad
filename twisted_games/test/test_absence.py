"""Being away costs nothing while nobody is waiting for you."""

from twisted_games import commands
from twisted_games.lobby.absences import ABANDONED_MATCH_SECONDS, WAITING_ROOM_SECONDS
from twisted_games.test.games import Auction, Nim
from twisted_games.test.harness import WorldCase, alternate, kinds

WEEK = 7 * 24 * 3600


class MatchTests(WorldCase):
    def test_the_grace_runs_only_on_ones_own_turn(self):
        world = self.world()
        ann, bob = world.match()
        bob.drop()
        self.assertHas(ann.last("presence"), connected=False, seconds_left=None)
        world.wait(200)
        self.assertEqual(kinds(ann.send("MOVE B2")), ["state", "presence"])
        self.assertHas(ann.latest["presence"], player="Bob", seconds_left=60)
        world.wait(59)
        self.assertEqual(ann.read(), [])
        world.wait(1)
        self.assertHas(ann.last("end"), winners=[0], reason="left")

    def test_it_runs_only_while_the_other_is_there_to_wait(self):
        world = self.world()
        ann, bob = world.match()
        ann.drop()
        world.wait(50)
        bob.drop()
        world.pass_time(3600)
        bob = world.resume(bob)
        self.assertHas(bob.latest["presence"], player="Ann", seconds_left=60)
        world.wait(59)
        self.assertHas(world.resume(ann).send("MOVE B2")[0], step=1)

    def test_one_who_has_yet_to_move_too_is_not_waiting(self):
        world = self.world(Auction, move_time=0)
        ann, bob = world.match()
        bob.drop()
        world.wait(600)
        ann.send("MOVE 5")
        self.assertHas(ann.latest["presence"], seconds_left=60)

    def test_a_match_against_bots_waits_a_day_and_then_nobody_has_won(self):
        results = []
        world = self.world(on_result=results.append)
        (ann := world.program("Ann")).send("BOT easy")
        ann.drop()
        world.pass_time(ABANDONED_MATCH_SECONDS - 1)
        self.assertHas((ann := world.resume(ann)).latest["state"], to_move=[0])
        ann.drop()
        world.pass_time(ABANDONED_MATCH_SECONDS + 120)
        self.assertEqual([(end.winners, end.reason) for end in results], [((), "left")])
        self.assertEqual(world.lobby.roster.by_key, {})

    def test_a_seat_that_is_not_kept_does_not_end_the_match_of_several_others(self):
        world = self.world(Nim)
        ann, bob = world.room("Ann", "Bob")
        passing = world.service.session(repr, transient=True)
        passing.send(commands.Join(ann.code))
        world.turn()
        ann.send("START")
        for peer in ann, bob:
            peer.drop()
        passing.close()
        world.wait(1)
        self.assertHas(world.resume(ann).latest["state"], out=[2], to_move=[0])

    def test_a_result_that_came_meanwhile_is_kept_for_the_grace(self):
        world = self.world()
        ann, bob = world.match()
        bob.drop()
        world.wait(200)
        ann.send("RESIGN")
        world.wait(59)
        self.assertHas(world.resume(bob).latest["end"], winners=[1])

    def test_an_abandoned_match_does_not_keep_a_name_from_its_owner(self):
        world = self.world()
        (ann := world.program("Ann")).send("BOT easy")
        ann.drop()
        again = world.program()
        self.assertEqual(again.refusal("NAME Ann"), "name_taken")
        world.wait(60)
        self.assertEqual(kinds(again.send("NAME Ann")), ["named"])
        self.assertHas(world.resume(ann).send("MOVE B2")[0], step=1)


class LimitTests(WorldCase):
    def test_the_seat_longest_away_that_nobody_waits_for_makes_room(self):
        world = self.world(max_absent_per_address=3)
        waiting, awaited = world.match()
        awaited.drop()
        players = []
        for _ in range(4):
            players.append(peer := world.program())
            self.assertEqual(kinds(peer.send("BOT easy")), ["start", "state"])
            peer.drop()
            world.wait(1)
        has_a_seat = ["start" in world.resume(peer).latest for peer in players]
        self.assertEqual(has_a_seat, [False, False, True, True])
        self.assertIn("start", world.resume(awaited).latest)
        self.assertNotIn("end", waiting.latest)

    def test_a_match_between_people_is_the_last_to_go_and_not_within_the_grace(self):
        world = self.world(max_absent_per_address=3)
        for peer in (peers := world.match()):
            peer.drop()
        world.wait(600)
        for _ in range(5):
            (peer := world.program()).send("BOT easy")
            peer.drop()
        self.assertIn("start", world.resume(peers[0]).latest)

        world = self.world(max_absent_per_address=2)
        for peer in world.match():
            peer.drop()
        self.assertEqual(world.program().refusal("BOT easy"), "server_full")
        world.wait(60)
        self.assertEqual(kinds(world.program().send("BOT easy")), ["start", "state"])

    def test_seats_that_are_waited_for_do_not(self):
        world = self.world(max_absent_per_address=1)
        _, bob = world.match()
        bob.drop()
        self.assertEqual(world.program().refusal("BOT easy"), "server_full")


class WaitingRoomTests(WorldCase):
    def setUp(self):
        self.file = self.path()
        self.server = self.world(Nim, path=self.file)

    def host_goes_to_send_the_link(self):
        ann, bob = self.server.room("Ann", "Bob")
        ann.drop()
        self.assertHas(bob.last("presence"), seconds_left=WAITING_ROOM_SECONDS)
        self.server.wait(60)
        self.assertHas(bob.last("room"), host="Bob", players=["Ann", "Bob"])
        return ann, bob

    def test_the_next_person_hosts_meanwhile_and_hands_back(self):
        ann, bob = self.host_goes_to_send_the_link()
        self.assertEqual(bob.refusal("KICK Ann"), "not_host")
        self.server.wait(600)
        ann = self.server.resume(ann)
        self.assertEqual(
            [peer.last("room")["host"] for peer in (ann, bob)], ["Ann"] * 2
        )
        self.assertEqual(kinds(ann.send("START")), ["start", "state"])

    def test_the_real_host_is_the_host_after_a_restart(self):
        ann, _ = self.host_goes_to_send_the_link()
        self.server.crash()
        world = self.world(Nim, path=self.file, seed=1)
        self.assertHas(world.resume(ann).latest["room"], host="Ann")

    def test_the_room_stays_open_if_the_stand_in_leaves(self):
        ann, bob = self.host_goes_to_send_the_link()
        bob.send("LEAVE")
        self.assertHas(self.server.resume(ann).latest["room"], host="Ann")

    def test_the_seat_is_given_up_after_15_minutes(self):
        _, bob = self.host_goes_to_send_the_link()
        self.server.wait(WAITING_ROOM_SECONDS - 60)
        self.assertHas(bob.last("room"), host="Bob", players=["Bob"])
        watcher = self.server.program()
        watcher.send(f"WATCH {bob.code}")
        bob.send("LEAVE")
        self.assertHas(watcher.last("left"), reason="closed")

    def test_a_kick_holds_for_one_whose_token_has_run_out(self):
        ann, bob = self.server.room("Ann", "Bob")
        bob.drop()
        ann.send("KICK Bob")
        self.server.wait(120)
        again = self.server.resume(bob)
        self.assertHas(again.latest["error"], code="unknown_token")
        self.assertEqual(again.refusal(f"JOIN {ann.code}"), "kicked")


class SlowGameTests(WorldCase):
    def test_a_rematch_starts_when_the_last_one_asks(self):
        world = self.world()
        ann, bob = peers = [world.registered(name) for name in ("Ann", "Bob")]
        world.match(*peers, create=f"CREATE clock={WEEK}")
        alternate(peers, "A1 B1 A2 B2 A3")
        ann.send("REMATCH", "QUIT")
        bob.send("QUIT")
        world.pass_time(3 * 24 * 3600)
        bob = world.logged_in("Bob")
        bob.send(f"JOIN {ann.code}", "REMATCH")
        self.assertHas(bob.latest["start"], players=["Bob", "Ann"], seat=0)
        [room] = world.logged_in("Ann").send("/MINE")[0]["rooms"]
        self.assertHas(room, playing=True)

    def test_its_clock_is_on_time_after_a_restart(self):
        world = self.world(path=(path := self.path()))
        _, bob = world.match(create="CREATE clock=86400")
        world.pass_time(86400 - 30)
        world.crash()
        world = self.world(path=path, seed=1)
        bob = world.resume(bob)
        world.pass_time(bob.latest["state"]["seconds_left"])
        self.assertHas(bob.last("end"), reason="timeout")
