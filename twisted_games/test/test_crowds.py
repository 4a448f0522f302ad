"""Those who watch, however many or slow, hold up nobody and miss no end."""

from twisted_games.commands import Join, Leave, Move, Watch
from twisted_games.events import State
from twisted_games.protocols import commentary, native
from twisted_games.test.games import Nim
from twisted_games.test.harness import alternate, kinds
from twisted_games.test.sharing import SharingCase, counted, one_turn
from twisted_games.transports.outlet import PATIENCE, UNREAD_LIMIT


class SlowReaderTests(SharingCase):
    def test_one_who_reads_slowly_skips_news_and_is_brought_up_to_date(self):
        world = self.world(counted(100_000))
        ann, _ = players = world.match()
        slow = world.program()
        slow.send(f"WATCH {ann.code}")
        outlet, write = slow.transport.producer, slow.transport.write
        slow.transport.write = lambda data: (write(data), outlet.pauseProducing())
        for _ in range(50):
            alternate(players, "1 1")
            world.wait(PATIENCE - 1)
            outlet.resumeProducing()
        ann.send("SAY hello")
        slow.transport.write = write
        outlet.resumeProducing()
        self.assertFalse(slow.closed)
        world.turn()
        self.assertLess(len(slow.transport.value()), 2 * UNREAD_LIMIT)
        *states, notice, start, state, _, story = slow.read()
        self.assertEqual([s["step"] for s in states], [*range(1, len(states) + 1)])
        self.assertEqual((notice["code"], start["room"]), ("behind", ann.code))
        self.assertEqual((state["step"], story["chat"][0]["text"]), (100, "hello"))
        alternate(players, "1")
        self.assertEqual(kinds(slow.read()), ["state"])

    def test_one_who_is_behind_hears_how_the_match_that_they_watched_ended(self):
        world = self.world(counted(100_000))
        ann, bob = players = world.match()
        slow = world.program()
        slow.send(f"WATCH {ann.code}")
        slow.transport.producer.pauseProducing()
        alternate(players, "1 " * 20)
        for line in "RESIGN", "REMATCH":
            ann.send(line)
        bob.send("REMATCH", "LEAVE")
        ann.send("LEAVE")
        slow.transport.producer.resumeProducing()
        *_, state, end, left, _ = slow.read()
        self.assertEqual(kinds([state, end, left]), ["state", "end", "left"])
        self.assertHas(end, winners=[1], reason="resigned")

    def test_a_host_who_is_behind_still_hears_that_the_room_is_closed(self):
        world = self.world()
        [host] = world.room("Ann")
        stranger = world.service.session(lambda event: None)
        host.transport.producer.pauseProducing()
        for command in [Join(host.code), Leave()] * 6000:
            stranger.send(command)
        world.turn()
        world.admin().send(f"CLOSE {host.code}")
        host.transport.producer.resumeProducing()
        self.assertEqual(kinds(host.read())[-3:], ["room", "left", "notice"])


class CrowdTests(SharingCase):
    def test_a_crowd_is_told_what_one_spectator_is_and_it_is_made_once(self):
        def told(size):
            world = self.world(Nim)
            players = world.match()
            crowd = [new() for new in [world.person, world.program] * size]
            for spectator in crowd:
                spectator.send(f"WATCH {players[0].code}")
            alternate(players, "1")
            for spectator in crowd:
                spectator.raw()
            made.clear()
            alternate(players, "2 3 3 3 3 3 3")
            return {spectator.raw() for spectator in crowd}, len(made)

        def counting(function):
            return lambda *args: made.append(1) or function(*args)

        made = []
        self.patch(commentary, "draw", counting(commentary.draw))
        self.patch(native, "encode", counting(native.encode))
        self.assertEqual(told(50), told(1))

    def test_a_mover_waits_for_the_crowd_and_nobody_else_does(self):
        world, heard = self.world(counted()), []
        ann, bob = world.match()
        for _ in range(300):
            world.service.session(heard.append).send(Watch(ann.code))
        other = world.program()
        heard.clear()
        ann.write(b"MOVE 1\n")
        one_turn(world.reactor)
        bob.write(b"MOVE 1\n")
        other.write(b"PING\n")
        one_turn(world.reactor)
        self.assertIn(b"pong", other.transport.value())
        self.assertIn(len(heard), range(1, 100))
        world.turn()
        self.assertEqual([state.step for state in heard], [1] * 300 + [2] * 300)

    def test_a_move_that_waits_for_the_crowd_does_not_lose_on_time(self):
        world = self.world(counted(), move_time=10)
        ann, bob = world.match()
        for _ in range(300):
            world.service.session(str).send(Watch(ann.code))
        world.wait(9)
        bob.write(b"SAY hello\n")
        one_turn(world.reactor)
        ann.write(b"MOVE 1\n")
        world.reactor.rightNow += 1
        one_turn(world.reactor)
        self.assertEqual((ann.last("state")["step"], "end" in ann.latest), (1, False))
        self.assertEqual(ann.latest["state"]["last"]["move"], "1")

    def test_a_spectators_own_answer_does_not_overtake_the_news(self):
        world, heard = self.world(counted()), []
        ann, _ = world.match()
        for receive in [str] * 300 + [heard.append]:
            (last := world.service.session(receive)).send(Watch(ann.code))
        world.turn()
        heard.clear()
        ann.write(b"MOVE 1\n")
        one_turn(world.reactor)
        last.send(Move("1"))
        one_turn(world.reactor)
        self.assertEqual([type(event).__name__ for event in heard], ["State", "Error"])

    def test_a_stop_tells_a_crowd_all_that_was_saved(self):
        world, heard = self.world(counted()), []
        ann, _ = world.match()
        for _ in range(300):
            world.service.session(heard.append).send(Watch(ann.code))
        world.turn()
        ann.write(b"MOVE 1\n")
        heard.clear()
        world.service.stopService()
        self.assertEqual([isinstance(e, State) for e in heard], [True, False] * 300)
