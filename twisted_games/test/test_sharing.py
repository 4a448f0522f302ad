"""Work counts against whoever causes it."""

from twisted.internet.defer import Deferred
from twisted.internet.task import Clock

from twisted_games import scheduler
from twisted_games.engine.search import PLAYOUTS
from twisted_games.lobby.absences import ABANDONED_MATCH_SECONDS, AbsenceLimits
from twisted_games.protocols import commentary
from twisted_games.test.games import Nim
from twisted_games.test.harness import WorldCase, alternate, kinds
from twisted_games.test.sharing import POLITE, RUDE, SharingCase, counted, one_turn


class SliceTests(SharingCase):
    def test_an_address_gets_no_more_time_by_having_more_work(self):
        clock, done = Clock(), []
        shared = scheduler.Scheduler(clock)
        for host in [RUDE] * 100 + [POLITE]:
            shared.run((host, 1), (done.append(h) for h in [host] * 1000))
        for _ in range(50):
            one_turn(clock)
        self.assertLess(len(done), 50 * 25)
        self.assertLess(abs(done.count(RUDE) - done.count(POLITE)), 10)

    def test_work_that_fails_is_logged_and_stops_no_other(self):
        clock, done = Clock(), []
        shared = scheduler.Scheduler(clock)
        shared.run(None, (1 / n for n in [0]))
        shared.run(None, (done.append(n) for n in [1]))
        clock.advance(0)
        self.assertEqual(
            (len(self.flushLoggedErrors(ZeroDivisionError)), done), (1, [1])
        )

    def test_floods_do_not_keep_a_pools_places_idle(self):
        async def work(host):
            async with pool.place((host, 1)):
                done.append(host)

        clock, done = Clock(), []
        tasks = scheduler.TaskGroup(scheduler.Scheduler(clock))
        pool = scheduler.Pool(tasks, places_per_address=1, places=2)
        for host in RUDE, "192.0.2.67":
            for _ in range(500):
                tasks.call((host, 1), done.append, "flood")
        for host in RUDE, "192.0.2.67", POLITE:
            Deferred.fromCoroutine(work(host))
        clock.advance(0)
        self.assertLess(done.index(POLITE), 20)

    def test_lists_of_one_address_do_not_hold_up_anothers(self):
        world = self.world()
        rude = [world.program(host=RUDE) for _ in range(100)]
        polite = world.program()
        for peer in *rude, polite:
            peer.write(b"ROOMS\n")
        one_turn(world.reactor)
        self.assertIn(b"rooms", polite.transport.value())
        self.assertLess(sum(bool(peer.transport.value()) for peer in rude), 25)

    def test_a_stop_answers_the_lists_that_wait(self):
        world = self.world()
        ann, bob = world.program(), world.program()
        ann.write(b"ROOMS\n")
        bob.write(b"HELP\n")
        world.service.stopService()
        self.assertEqual(kinds(bob.read()), ["help", "notice"])
        self.assertEqual(kinds(ann.read()), ["rooms", "notice"])


class ReplayTests(SharingCase):
    def test_a_replay_ends_when_its_asker_has_gone(self):
        world = self.world(game := counted())
        match, askers = self.finished(world, 300), [world.program() for _ in range(500)]
        for asker in askers:
            asker.write(f"REPLAY {match}\n".encode())
        while game.plays < 310:
            one_turn(world.reactor)
        for asker in askers:
            asker.protocol.connectionLost()
        world.turn()
        self.assertLess(game.plays, 350)
        self.assertEqual(world.service.session_count, 2)

    def test_a_short_replay_does_not_wait_for_another_addresss_long_ones(self):
        world = self.world(game := counted())
        long = self.finished(world, 300)
        polite = world.program()
        polite.send("BOT easy", "RESIGN")
        for asker in [world.program(host=RUDE) for _ in range(20)]:
            asker.write(f"REPLAY {long}\n".encode())
        polite.write(f"REPLAY {polite.latest['start']['match']}\n".encode())
        while not polite.transport.value():
            one_turn(world.reactor)
        self.assertLess(game.plays, 400)

    def test_text_is_made_only_as_it_is_read_and_keeps_its_order(self):
        world, drawn = self.world(counted()), []
        match, reader = self.finished(world, 300), world.person()
        draw, outlet = commentary.draw, reader.transport.producer
        self.patch(commentary, "draw", lambda *a: drawn.append(1) or draw(*a))
        reader.write(f"REPLAY {match}\nPING\n".encode())
        outlet.pauseProducing()
        world.turn()
        self.assertEqual(drawn, [])
        outlet.resumeProducing()
        self.assertEqual((reader.read()[-1], len(drawn)), ("PONG", 302))

    def test_one_of_over_8_mib_is_refused(self):
        world = self.world(counted(100_000))
        match = self.finished(world, 84)
        self.assertEqual(world.program().refusal(f"REPLAY {match}"), "too_long")


class AbsenceTests(WorldCase):
    def limited(self, in_all=0, per_address=3):
        world = self.world()
        world.lobby.absences.limits = AbsenceLimits(in_all, per_address)
        return world

    def leave_behind(self, world, line, hosts):
        peers = [world.program(host=host) for host in hosts]
        for peer in peers:
            peer.send(line.format(peer.token[:8]))
        for peer in peers:
            peer.drop()
        return peers

    def test_past_the_limit_those_with_no_seat_are_not_waited_for(self):
        for line in "NAME {}", "WATCH CODE":
            world = self.limited()
            [host] = world.room("Ann")
            line = line.replace("CODE", host.code)
            peers = self.leave_behind(world, line, [RUDE] * 10 + [POLITE])
            self.assertEqual(len(world.lobby.roster.by_key), 1 + 3 + 1)
            self.assertEqual(
                world.resume(peers[-1]).latest["hello"]["token"], peers[-1].token
            )
            self.assertIn("start", kinds(world.program(host=RUDE).send("BOT easy")))

    def test_an_address_at_its_limit_loses_its_own_oldest_seat(self):
        world = self.limited()
        [polite] = self.leave_behind(world, "CREATE", [POLITE])
        peers = self.leave_behind(world, "CREATE", [RUDE] * 3)
        peers += self.leave_behind(world, "CREATE", [RUDE])
        has_a_seat = ["room" in world.resume(peer).latest for peer in (polite, *peers)]
        self.assertEqual(has_a_seat, [True, False, True, True, True])

    def test_a_seat_that_has_gone_no_longer_counts(self):
        world = self.limited()
        for peer in self.leave_behind(world, "CREATE", [RUDE] * 3):
            world.admin().send(f"CLOSE {peer.latest['room']['room']}")
        self.assertEqual(kinds(world.program(host=RUDE).send("CREATE")), ["room"])

    def test_the_whole_server_has_a_limit_and_time_lifts_it(self):
        world = self.limited(in_all=2)
        self.leave_behind(world, "BOT easy", [RUDE, "192.0.2.67"])
        self.leave_behind(world, "BOT easy", ["192.0.2.68"])
        self.assertEqual(len(world.lobby.rooms.by_id), 2)
        world.pass_time(ABANDONED_MATCH_SECONDS)
        self.assertEqual(world.lobby.roster.absent, {})
        self.assertEqual(kinds(world.program().send("CREATE")), ["room"])


class BotShareTests(SharingCase):
    def test_many_bots_of_one_address_leave_another_its_whole_search(self):
        imagined = {RUDE: 0, POLITE: 0}

        class Watched(Nim):
            def on_resample(self, seat):
                imagined[POLITE if "Ann" in self.names else RUDE] += 1

        world = self.world(Watched)
        peers = [*(world.program(host=RUDE) for _ in range(30)), world.program("Ann")]
        for peer in peers:
            peer.send("BOT stones=5")
        for peer in peers:
            peer.write(b"MOVE 1\n")
        while b'"step":2' not in peers[-1].transport.value():
            one_turn(world.reactor)
        self.assertEqual(imagined[POLITE], PLAYOUTS)
        self.assertLess(imagined[RUDE], 2 * PLAYOUTS)


class StoreTests(WorldCase):
    def test_a_long_match_is_not_replayed_while_the_store_cannot_save(self):
        world = self.world(game := counted(), grace=5)
        ann, bob = players = world.match()
        alternate(players, "1 " * 300)
        world.store.broken = True
        self.assertEqual(ann.refusal("MOVE 1"), "not_saved")
        ann.drop()
        world.wait(10)
        self.assertEqual(game.plays, 300)
        world.store.broken = False
        world.wait(2)
        self.assertEqual(bob.last("end")["winners"], [1])

    def test_a_long_match_is_pruned_in_parts(self):
        world = self.world(counted())
        ann, _ = players = world.match()
        alternate(players, "1 " * 4500)
        for peer in players:
            peer.send("LEAVE")
        rounds = [world.store.prune(1) for _ in range(3)]
        self.assertEqual(rounds, [(0, True), (0, True), (1, False)])
        self.assertEqual(ann.send("HISTORY")[0]["matches"], [])
        self.assertEqual(world.store._db.execute("SELECT * FROM steps").fetchall(), [])
