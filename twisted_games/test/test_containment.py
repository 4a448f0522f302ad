"""What one game, one address or a full disk can cost everybody else."""

from asyncio import CancelledError
from itertools import count

from twisted_games import Rules
from twisted_games.lobby import ratings
from twisted_games.server import hub
from twisted_games.test.games import Nim
from twisted_games.test.harness import WorldCase, alternate, kinds


class Cash(Rules):
    """Each move ends the match with a large score."""

    name, players = "cash", 1

    def setup(self):
        pass

    def legal_moves(self, seat):
        return ["64", "65"]

    def play(self, seat, move):
        self.finish(scores=[2 ** int(move)])

    def view(self, seat):
        return ""


class GameTests(WorldCase):
    def test_a_game_that_raises_anything_at_all_ends_only_its_own_match(self):
        for error in CancelledError, GeneratorExit, SystemExit, BaseException:

            class Faulty(Nim):
                def play(self, seat, move, error=error):
                    if move == "3":
                        raise error
                    super().play(seat, move)

            world = self.world(Faulty)
            faulty, sound = world.match("A", "B"), world.match("C", "D")
            faulty[0].write(b"MOVE 3\n")
            sound[0].write(b"MOVE 1\n")
            self.assertHas(faulty[1].last("end"), reason="error")
            self.assertHas(sound[1].last("state"), step=1)

    def test_a_score_too_large_for_a_database_is_kept_exactly(self):
        world = self.world(Cash, path=(path := self.path()))
        world.registered("Ann").send("PLAY", "MOVE 64", "PLAY", "MOVE 65")
        world.crash()
        top = self.world(Cash, path=path, seed=1).program().ask_the_store("/TOP")
        self.assertEqual(
            top["players"], [{"name": "Ann", "matches": 2, "score": 2**65}]
        )

    def test_a_value_that_the_store_cannot_take_refuses_only_its_own_command(self):
        self.patch(ratings, "_merit", lambda match, score: score)
        world = self.world(Cash, Nim)
        ann, (bob, cy) = (
            world.registered("Ann"),
            world.match("B", "C", create="CREATE nim"),
        )
        ann.send("PLAY cash")
        ann.write(b"MOVE 64\n")
        bob.write(b"MOVE 1\n")
        self.assertHas(ann.last("error"), code="server_error")
        self.assertHas(cy.last("state"), step=1)
        self.assertEqual(world.hub.trouble, "")
        self.assertEqual(len(self.flushLoggedErrors()), 1)

    def test_a_slow_step_is_logged(self):
        ann, _ = self.world(Nim).match()
        log = self.log()
        self.patch(hub, "perf_counter", count(step=6).__next__)
        ann.send("MOVE 1")
        self.assertEqual(
            log, ["A step of nim took 6.0 seconds, and every match waited."]
        )


class FullDiskTests(WorldCase):
    def test_only_the_first_refusal_replays_a_match(self):
        setups = []

        class Counted(Nim):
            def setup(self):
                setups.append(self)
                super().setup()

        world = self.world(Counted)
        ann, _ = peers = world.match()
        alternate(peers, "1 1")
        world.store.broken = True
        for line in ["MOVE 1", "RESIGN", "LEAVE"] * 3:
            self.assertEqual(ann.refusal(line), "not_saved")
        self.assertEqual(len(setups), 1 + 1)

    def test_a_refused_leave_changes_no_order(self):
        world = self.world()
        hosts = [world.room(name)[0] for name in ("Ann", "Bob", "Cy")]
        watchers = [world.program(name) for name in ("Di", "Ed")]
        for watcher in watchers:
            watcher.send(f"WATCH {hosts[2].code}")
        world.wait(1)
        asker = world.program()
        before = asker.send("ROOMS")
        world.store.broken = True
        for peer in hosts[0], watchers[0]:
            self.assertEqual(peer.refusal("LEAVE"), "not_saved")
        self.assertEqual(asker.send("ROOMS"), before)
        world.store.broken = False
        asker.send("NAME Flo", f"WATCH {hosts[2].code}")
        world.wait(1)
        self.assertEqual(asker.last("watchers")["names"], ["Di", "Ed", "Flo"])


class AbandonedRoomTests(WorldCase):
    def test_a_service_caps_them_unless_told_otherwise(self):
        world = self.world()
        for _ in range(510):
            (peer := world.program()).send("CREATE")
            peer.drop()
        self.assertHas(world.program().send("ROOMS")[0], total=500)

    def test_slow_rooms_are_capped_by_address_and_in_all(self):
        world = self.world(max_absent=5, max_absent_per_address=3)

        def open_slow_rooms(name, host):
            peer = world.registered(name, host)
            opened = kinds(peer.send(*["CREATE clock=604800"] * 10)).count("room")
            peer.send("QUIT")
            return opened

        # The seat in the last room is not counted while its player is connected.
        self.assertEqual(open_slow_rooms("Ann", "192.0.2.1"), 3 + 1)
        self.assertEqual(open_slow_rooms("Bob", "192.0.2.1"), 0)
        self.assertEqual(open_slow_rooms("Cy", "192.0.2.2"), 1 + 1)
        self.assertEqual(open_slow_rooms("Di", "192.0.2.3"), 0)
        self.assertEqual(kinds(world.program().send("CREATE")), ["room"])


class PruningTests(WorldCase):
    def test_it_is_logged(self):
        world = self.world(keep=0.001)
        for peer in world.match():
            peer.send("QUIT")
        log = self.log()
        world.wait(240)
        self.assertEqual(
            log, ["Pruned 1 of the matches that ended before 1970-01-01 00:00 UTC."]
        )
