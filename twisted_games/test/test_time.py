"""Nobody is charged for time that was not theirs, or wins by going last."""

from twisted.internet.task import Clock

from twisted_games import commands
from twisted_games.lobby.absences import ABANDONED_MATCH_SECONDS
from twisted_games.server import clock
from twisted_games.test.games import Auction, Nim
from twisted_games.test.harness import Reactor, WorldCase
from twisted_games.transports.keepalive import Keepalive


class Together(Nim):
    def setup(self):
        super().setup()
        self.to_move = {0, 1}


class FairnessTests(WorldCase):
    def result(self, world):
        [past] = world.store.archive.history(2)
        return list(past.end.winners), past.end.reason

    def test_those_who_run_out_together_all_lose(self):
        for names, winners in ("AB", []), ("ABC", [2]):
            world = self.world(Together)
            peer = world.match(*names, create="CREATE clock=5")[0]
            world.wait(5)
            self.assertHas(peer.last("state"), step=1, out=[0, 1], together=[1])
            self.assertEqual(self.result(world), (winners, "timeout"))
            [replay] = peer.send(f"REPLAY {peer.latest['start']['match']}")
            self.assertHas(replay["states"][1], departure="timeout", together=[1])

    def test_one_who_moved_in_time_wins(self):
        world = self.world(Auction)
        world.match("A", "B", "C", create="CREATE clock=5")[1].send("MOVE 1")
        world.wait(5)
        self.assertEqual(self.result(world), ([1], "timeout"))

    def test_if_everyone_is_gone_nobody_wins(self):
        for create in "CREATE", "CREATE clock=5":
            world = self.world()
            for peer in world.match(create=create):
                peer.drop()
                world.wait(2)
            world.pass_time(ABANDONED_MATCH_SECONDS)
            self.assertEqual(self.result(world), ([], "left"))

    def test_nor_if_they_stay_away_after_a_restart(self):
        world = self.world(path=(path := self.path()))
        world.match(create="CREATE clock=5")
        world.crash()
        world = self.world(path=path, seed=1)
        world.pass_time(ABANDONED_MATCH_SECONDS)
        self.assertEqual(self.result(world), ([], "left"))

    def test_the_one_who_comes_back_and_waits_wins(self):
        world = self.world()
        ann, bob = world.match()
        ann.drop()
        world.wait(30)
        bob.drop()
        world.wait(40)
        bob = world.resume(bob)
        world.wait(60)
        self.assertHas(bob.last("end"), winners=[1], reason="left")

    def test_the_clock_stands_still_while_everyone_is_away(self):
        for away in 6, 39:
            world = self.world()
            ann, bob = world.match(create="CREATE clock=20")
            world.wait(15)
            ann.drop()
            bob.drop()
            world.wait(away)
            bob = world.resume(bob)
            self.assertHas(bob.last("state"), seconds_left=5)
            world.wait(5)
            self.assertHas(bob.last("end"), winners=[1], reason="timeout")

    def test_nor_does_one_who_is_waited_for_beat_one_who_is_not(self):
        world = self.world(path=(path := self.path()))
        world.program().send("PLAY")
        world.service.session(lambda event: None, transient=True).send(commands.Play())
        world.turn()
        world.crash()
        world = self.world(path=path, seed=1)
        world.wait(60)
        self.assertEqual(self.result(world), ([], "left"))

    def test_restarts_do_not_wind_a_slow_clock_for_ever(self):
        world = self.world(path=(path := self.path()))
        world.match(create="CREATE clock=3600")
        for run in range(1, 4):
            world.wait(1000)
            world.crash()
            world = self.world(path=path, seed=run)
        world.wait(599)
        self.assertEqual(world.store.archive.history(1), [])
        world.wait(120)
        self.assertEqual(self.result(world), ([1], "timeout"))

    def test_a_short_outage_gives_back_only_its_own_length(self):
        world = self.world()
        ann, _ = world.match(create="CREATE clock=100")
        world.wait(50)
        for broken in True, False:
            world.store.broken = broken
            world.program().send("CREATE")
            world.wait(5)
        self.assertHas(ann.send("LOOK")[0], seconds_left=45)

    def test_a_full_disk_is_not_charged(self):
        world = self.world()
        ann, _ = world.match(create="CREATE clock=10")
        world.store.broken = True
        self.assertEqual(ann.refusal("MOVE A1"), "not_saved")
        world.wait(100)
        world.store.broken = False
        world.wait(9)
        self.assertNotIn("end", [event["event"] for event in ann.read()])
        world.wait(3)
        self.assertHas(ann.last("end"), winners=[1], reason="timeout")

    def test_in_a_slow_game_only_the_clock_takes_a_seat(self):
        world = self.world()
        ann, bob = world.match(create="CREATE clock=3600")
        bob.drop()
        self.assertNotIn("seconds_left", ann.last("presence"))
        for _ in range(2):
            ann.drop()
            world.wait(3000)
            ann = world.resume(ann)
            ann.send("MOVE A1")
        world.wait(600)
        self.assertHas(ann.last("end"), winners=[0], reason="timeout")
        world.wait(3000)
        self.assertHas(world.resume(bob).last("end"), winners=[0])

    def test_a_slow_room_closes_in_the_end(self):
        world = self.world()
        for peer in world.match(create="CREATE clock=3600"):
            peer.drop()
        world.wait(7201)
        self.assertEqual(self.result(world), ([1], "timeout"))
        self.assertEqual(world.lobby.rooms.by_id, {})


class SteadyClockTests(WorldCase):
    def setUp(self):
        self.real, self.fired, self.reactor = 0.0, [], Reactor()
        self.patch(clock, "monotonic", lambda: self.real)
        self.clock = clock.SteadyClock(self.reactor)
        self.clock.callLater(10, self.fired.append, True)

    def serve(self, seconds):
        for _ in range(4 * seconds):
            self.clock._beat()
            self.real += 0.25
            self.reactor.advance(0.25)

    def assertFiresIn(self, seconds):
        self.serve(seconds - 1)
        self.assertEqual(self.fired, [])
        self.serve(1)
        self.assertEqual(self.fired, [True])

    def test_the_system_clock_may_step_either_way(self):
        for step in 600, -1200:
            self.serve(2)
            self.reactor.advance(step)
        self.assertFiresIn(6)

    def test_a_slow_start_and_a_freeze_do_not_count(self):
        for served in 2, 0:
            self.real += 600
            self.reactor.advance(600)
            self.serve(served)
        self.assertFiresIn(8)

    def test_a_call_can_be_cancelled_and_put_off(self):
        [call] = self.clock.getDelayedCalls()
        self.clock.callLater(1, self.fail).cancel()
        call.delay(5)
        self.assertFiresIn(15)
        self.assertEqual(self.reactor.getDelayedCalls(), [])


class KeepaliveTests(WorldCase):
    def test_silence_is_asked_about_and_then_given_up_on_within_45_seconds(self):
        time, calls = Clock(), []
        keepalive = Keepalive(
            time, lambda: calls.append("ask"), lambda: calls.append("end")
        )
        time.pump([1] * 30)
        keepalive.heard()
        time.pump([1] * 29)
        self.assertEqual(calls, ["ask", "ask"])
        time.pump([1] * 15)
        self.assertEqual((calls[2:], time.getDelayedCalls()), (["end"], []))
