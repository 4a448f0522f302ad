"""`on_result` is called at least once for each match."""

from twisted.internet.defer import Deferred

from twisted_games.commands import Bot, Resign
from twisted_games.events import End
from twisted_games.server.results import STOP_SECONDS
from twisted_games.test.harness import WorldCase


class ResultTests(WorldCase):
    def setUp(self):
        self.file = self.path()

    def play_one(self, on_result, **settings):
        world = self.world(path=self.file, on_result=on_result, **settings)
        ann, _ = world.match()
        ann.send("RESIGN")
        self.match = ann.latest["start"]["match"]
        return world

    def called_at_the_next_start(self):
        results = []
        world = self.world(path=self.file, seed=1, on_result=results.append)
        world.turn()
        world.crash()
        return [result.match for result in results]

    def test_a_stop_from_a_receiver_waits_for_the_call(self):
        def receive(event):
            if isinstance(event, End):
                world.stop().addCallback(lambda _: order.append("stopped"))

        order = []
        world = self.world(path=self.file, on_result=lambda _: order.append("result"))
        session = world.service.session(receive)
        session.send(Bot(level="easy"))
        session.send(Resign())
        world.turn()
        self.assertEqual(order, ["result", "stopped"])
        self.assertEqual(self.called_at_the_next_start(), [])

    def test_a_call_that_a_crash_cut_short_is_made_again_and_then_no_more(self):
        self.play_one(lambda result: Deferred()).crash()
        self.assertEqual(self.called_at_the_next_start(), [self.match])
        self.assertEqual(self.called_at_the_next_start(), [])

    def test_a_call_that_returned_or_raised_is_not(self):
        for on_result in repr, lambda result: 1 / 0:
            self.play_one(on_result, seed=id(on_result)).crash()
            self.assertEqual(self.called_at_the_next_start(), [])
            self.file = self.path()
        self.assertEqual(len(self.flushLoggedErrors(ZeroDivisionError)), 1)

    def test_a_match_that_ended_with_none_set_is_owed_to_nobody(self):
        self.play_one(None).crash()
        self.assertEqual(self.called_at_the_next_start(), [])

    def test_a_match_is_not_pruned_while_it_is_owed(self):
        world = self.play_one(lambda result: Deferred(), keep=0.001, grace=0)
        world.admin().send(f"CLOSE {next(iter(world.lobby.rooms.by_code))}")
        world.wait(300)
        world.crash()
        self.assertEqual(self.called_at_the_next_start(), [self.match])

    def test_a_stop_waits_for_a_coroutine(self):
        posted = Deferred()

        async def on_result(result):
            await posted

        world = self.play_one(on_result)
        stopping = world.stop()
        world.wait(5)
        self.assertNoResult(stopping)
        posted.callback(None)
        self.successResultOf(stopping)
        self.assertEqual(world.reactor.getDelayedCalls(), [])
        self.assertEqual(self.called_at_the_next_start(), [])

    def test_a_stop_gives_up_on_one_that_hangs_and_the_next_start_repeats_it(self):
        world = self.play_one(lambda result: Deferred())
        stopping = world.stop()
        world.wait(STOP_SECONDS)
        self.successResultOf(stopping)
        self.assertEqual(self.called_at_the_next_start(), [self.match])

    def test_it_may_itself_stop_the_server(self):
        posted, stopped = Deferred(), []

        async def on_result(result):
            await posted
            stopped.append(await world.stop())

        world = self.play_one(on_result)
        posted.callback(None)
        self.assertEqual(stopped, [None])
        self.assertEqual(self.called_at_the_next_start(), [])
