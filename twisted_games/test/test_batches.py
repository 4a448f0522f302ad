"""When one batch is not enough, the requests that wait take turns."""

from twisted.internet.address import IPv4Address

from twisted_games.commands import Move, Play
from twisted_games.events import State
from twisted_games.lobby.referee import Referee
from twisted_games.test.sharing import RUDE, SharingCase, counted, one_turn


class BatchTests(SharingCase):
    def test_slow_moves_of_one_address_do_not_hold_up_another(self):
        class Slow(counted()):
            def play(self, seat, move):
                world.reactor.rightNow += 0.004
                super().play(seat, move)

        world = self.world(Slow)
        rude = [
            world.match(*(world.program(host=RUDE) for _ in "ab"))[0] for _ in range(50)
        ]
        polite = world.program()
        for peer in rude:
            peer.write(b"MOVE 1\n")
        polite.write(b"PING\n")
        while not polite.transport.value():
            one_turn(world.reactor)
        self.assertLess(Slow.plays, 20)
        self.assertEqual({peer.last("state")["step"] for peer in rude}, {1})

    def test_a_move_does_not_wait_for_its_own_addresss_rematches(self):
        class Slow(counted()):
            deals = 0

            def setup(self):
                Slow.deals += 1
                world.reactor.rightNow += 0.004
                super().setup()

        world = self.world(Slow)
        (mover, _), *finished = [
            world.match(*(world.program(host=RUDE) for _ in "ab")) for _ in range(51)
        ]
        for ann, _ in finished:
            ann.send("RESIGN", "REMATCH")
        Slow.deals = 0
        for _, bob in finished:
            bob.write(b"REMATCH\n")
        mover.write(b"MOVE 1\n")
        while b'"step":1' not in mover.transport.value():
            one_turn(world.reactor)
        self.assertLess(Slow.deals, 20)
        world.turn()
        self.assertEqual(Slow.deals, 50)

    def test_a_move_that_waits_for_its_turn_does_not_lose_on_time(self):
        class Slow(counted()):
            def play(self, seat, move):
                world.reactor.rightNow += 0.1
                super().play(seat, move)

        world = self.world(Slow, move_time=10)
        movers = [world.match()[0] for _ in range(30)]
        world.wait(9)
        for peer in reversed(movers):
            peer.write(b"MOVE 1\n")
        for _ in movers:
            one_turn(world.reactor)
        steps = {peer.last("state")["last"]["move"] for peer in movers}
        self.assertEqual((steps, [p for p in movers if "end" in p.latest]), ({"1"}, []))

    def test_a_mistake_is_logged_and_costs_the_others_no_commit_of_their_own(self):
        def fail_once(*_):
            if not failures:
                failures.append(ZeroDivisionError())
                raise failures[0]

        failures = []
        self.patch(Referee, "resign", fail_once)
        world = self.world(counted())
        movers = [world.match()[0] for _ in range(31)]
        culprit = movers.pop(15)
        commits = world.store.commits
        for peer in *movers[:15], culprit, *movers[15:]:
            peer.write(b"RESIGN\n" if peer is culprit else b"MOVE 1\n")
        self.assertEqual(culprit.last("error")["code"], "server_error")
        self.assertEqual({peer.last("state")["step"] for peer in movers}, {1})
        self.assertEqual(world.store.commits - commits, 2)
        self.assertEqual(len(self.flushLoggedErrors(ZeroDivisionError)), 1)

    def behind(self):
        """A world whose next batches each have time for three moves."""

        class SlowAtFirst(counted()):
            def play(self, seat, move):
                world.reactor.rightNow += 0.004 if SlowAtFirst.plays else 0.02
                super().play(seat, move)

        world = self.world(SlowAtFirst)
        for peer in [world.match()[0] for _ in range(20)]:
            peer.write(b"MOVE 1\n")
        one_turn(world.reactor)
        self.assertEqual(SlowAtFirst.plays, 1)
        return world, SlowAtFirst

    def test_more_than_a_batch_may_wait_and_all_are_carried_out(self):
        world, game = self.behind()
        world.turn()
        self.assertEqual(game.plays, 20)

    def test_a_hub_that_is_stopped_by_its_commit_leaves_what_waits(self):
        world, game = self.behind()
        self.patch(world.store, "commit", lambda changes: world.hub.abandon())
        world.turn()
        self.assertEqual(game.plays, 1 + 3)

    def test_deadlines_and_bots_have_their_turn_while_the_server_is_behind(self):
        class Slow(counted()):
            def play(self, seat, move):
                world.reactor.rightNow += 0.004
                super().play(seat, move)

        def move_at_once(index):
            def receive(event):
                if isinstance(event, State) and event.moves:
                    sessions[index].send(Move("1"))

            return receive

        world, sessions = self.world(Slow, grace=2), []
        (ann, bob), cat = world.match(), world.program()
        cat.send("BOT easy")
        ann.send("MOVE 1")
        bob.drop()
        for index in range(80):
            address = IPv4Address("TCP", f"192.0.2.{index % 2}", 1)
            sessions.append(world.service.session(move_at_once(index), address=address))
            sessions[-1].send(Play())
        for turn in range(200):
            one_turn(world.reactor)
            if turn == 20:
                cat.write(b"MOVE 1\n")
        self.assertIn(b'"event":"end"', ann.transport.value())
        self.assertIn(b'"step":2', cat.transport.value())
