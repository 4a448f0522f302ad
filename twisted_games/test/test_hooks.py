"""A game's timer, its say in chat, and what helps the search."""

from random import Random

from twisted_games import Illegal, Rules
from twisted_games.engine.match import Match
from twisted_games.engine.search import Search
from twisted_games.test.games import Nim
from twisted_games.test.harness import WorldCase, kinds
from twisted_games.testing import ScriptedMatch


class Bell(Rules):
    """Everyone rings within ten seconds."""

    name = "bell"
    players = range(1, 4)

    def setup(self):
        self.late = []
        self.new_round()

    def new_round(self):
        self.to_move = set(self.active)
        self.set_timer(10)

    def legal_moves(self, seat):
        return ["ring", "shout", "hush"]

    def play(self, seat, move):
        if move == "shout":
            self.reveal_move()
        if move == "hush":
            self.set_timer(None)
        self.to_move.remove(seat)
        if not self.to_move:
            self.new_round()

    def view(self, seat):
        return {"late": self.late}


class Lenient(Bell):
    def on_timeout(self, seat):
        self.late.append(seat)
        self.play(seat, "ring")

    def on_chat(self, seat, text):
        if text == "boo":
            raise Illegal("Hush.")
        return {"psst": [2], "oops": [9]}.get(text)


def late(peer):
    return peer.last("state")["view"][0]["facts"]["late"]


class TimerTests(WorldCase):
    def test_it_fires_once_as_one_step_and_moves_do_not_restart_it(self):
        world = self.world(Lenient)
        ann, bob, _ = world.match("Ann", "Bob", "Cat")
        world.wait(4)
        self.assertEqual(bob.send("MOVE ring")[0]["seconds_left"], 6)
        ann.read()
        world.wait(5)
        self.assertEqual(ann.read(), [])
        world.wait(1)
        [state] = ann.read()
        self.assertHas(state, step=2, last=None, seconds_left=10)
        self.assertEqual(late(ann), [0, 2])
        self.assertEqual(ann.refusal("/AT 1 ring"), "stale")

    def test_without_the_hook_the_late_leave_together(self):
        world = self.world(Bell)
        _, bob, _ = world.match("Ann", "Bob", "Cat")
        bob.send("MOVE ring")
        world.wait(10)
        self.assertHas(bob.last("state"), departure="timeout", out=[0, 2])
        self.assertHas(bob.last("end"), winners=[1], reason="timeout")

    def test_none_stops_it_and_the_clock_still_forfeits(self):
        world = self.world(Lenient)
        ann, _ = world.match(create="CREATE clock=25")
        self.assertEqual(ann.send("MOVE hush")[0]["seconds_left"], 25)
        world.wait(25)
        self.assertEqual((late(ann), ann.last("end")["winners"]), ([], [0]))

    def test_a_new_phase_has_a_new_clock(self):
        class Talk(Bell):
            def legal_moves(self, seat):
                return ["ring"] * len(self.late)

            def on_timeout(self, seat):
                self.late.append(seat)
                self.set_timer(60)

        world = self.world(Talk)
        ann, _ = world.match(create="CREATE clock=25")
        world.wait(10)
        self.assertEqual(ann.last("state")["seconds_left"], 25)

    def test_the_calls_stop_at_one_that_sets_the_timer(self):
        class Again(Bell):
            def on_timeout(self, seat):
                self.late.append(seat)
                self.set_timer(1)

        match = ScriptedMatch(Again, players=3)
        for _ in range(99):
            match.time_out()
        self.assertEqual((match.rules.late, match.winners), ([0] * 99, None))
        match.time_out()
        self.assertEqual(match.winners, [])
        self.assertRaises(Illegal, match.time_out)

    def test_a_restart_keeps_its_steps_and_gives_the_whole_duration(self):
        path = self.path()
        world = self.world(Lenient, path=path)
        ann, _ = world.match()
        world.wait(17)
        world.crash()
        world = self.world(Lenient, path=path, seed=1)
        world.wait(30)  # Everyone is away, so it stands still.
        ann = world.resume(ann)
        self.assertEqual((late(ann), ann.last("state")["seconds_left"]), ([0, 1], 10))
        world.wait(10)
        self.assertEqual(late(ann), [0, 1, 0, 1])
        ann.send("RESIGN")
        replay = ann.ask_the_store(f"REPLAY {ann.last('start')['match']}")
        self.assertEqual([state["step"] for state in replay["states"]], [0, 1, 2, 3])

    def test_it_waits_for_a_full_disk(self):
        world = self.world(Lenient)
        ann, bob = world.match()
        ann.send("MOVE ring")
        world.wait(2)
        world.store.broken = True
        self.assertEqual(bob.refusal("MOVE ring"), "not_saved")
        world.wait(20)
        world.store.broken = False
        world.wait(7)
        self.assertEqual(late(ann), [])
        world.wait(5)
        self.assertEqual(late(ann), [1])


class SecretTests(WorldCase):
    def test_only_a_revealed_move_is_shown(self):
        ann, bob, cat = self.world(Bell).match("Ann", "Bob", "Cat")
        ann.send("MOVE shout")
        bob.send("MOVE ring")
        self.assertEqual([s["last"]["move"] for s in cat.read()], ["shout", None])

    def test_the_game_says_who_hears(self):
        world = self.world(Lenient)
        ann, bob, cat = world.match("Ann", "Bob", "Cat")
        dan = world.program()
        dan.send(f"WATCH {ann.code}")
        for peer in ann, bob, cat:
            peer.read()
        self.assertEqual(ann.refusal("SAY boo"), "illegal_move")
        aside = {"event": "chat", "from": "Ann", "text": "psst", "aside": True}
        self.assertEqual(ann.send("SAY psst"), [aside])
        self.assertEqual([p.read() for p in (bob, cat, dan)], [[], [aside], []])
        bob.drop()
        self.assertNotIn("story", world.resume(bob).latest)
        ann.send("SAY hello")
        self.assertEqual(kinds(dan.read())[-1], "chat")
        ann.send("SAY oops")
        self.assertEqual(ann.last("end")["reason"], "error")
        self.assertEqual(kinds(ann.send("SAY boo")), ["chat"])


class Pick(Rules):
    """One move, whose points show only if the game says how to see them."""

    name = "pick"
    perfect_information = True

    def setup(self):
        self.points = 0

    def legal_moves(self, seat):
        return [*"0123456789"]

    def play(self, seat, move):
        self.finish(scores=[int(move) + 10, 0, 100][: len(self.names)])

    def view(self, seat):
        return ""


def searched(game, players=2, seed=0):
    match = Match(game, tuple("abc"[:players]), {}, Random(seed))
    match.begin()
    search = Search(match, 0, Random(1))
    for _ in search.run(300):
        pass
    return search.best()


class SearchTests(WorldCase):
    def test_it_goes_for_points_where_it_cannot_win(self):
        self.assertEqual(searched(Pick, players=3), "9")

    def test_on_evaluate_guides_a_game_with_no_end_in_sight(self):
        class Endless(Pick):
            def play(self, seat, move):
                self.points = self.points or int(move) + 1

            def on_evaluate(self, seat):
                return 0.5 - abs(self.points - 4) / 1000

        self.assertEqual(searched(Endless), "3")

    def test_on_resample_keeps_it_from_peeking(self):
        class Shells(Pick):
            perfect_information = False

            def setup(self):
                self.pea = self.random.choice("0123456789")

            def play(self, seat, move):
                self.finish([int(move != self.pea)])

            def on_resample(self, seat):
                self.setup()

        self.assertEqual(len({searched(Shells, seed=seed) for seed in range(8)}), 1)


class PaceTests(WorldCase):
    def test_a_quick_person_does_not_keep_a_bot_from_moving(self):
        class Scramble(Bell):
            def play(self, seat, move):
                self.late.append(seat)

        world = self.world(Scramble)
        ann = world.program()
        ann.send("/PACE", "BOT")
        for _ in range(6):
            ann.send("MOVE ring")
            world.reactor.advance(0.5)
        self.assertEqual(late(ann).count(1), 3)

    def test_a_bot_waits_for_a_person_and_not_for_a_program(self):
        world = self.world(Nim)
        program, watcher = world.program(), world.person()
        self.assertEqual(program.send("BOT easy", "MOVE 1")[-1]["step"], 2)
        watcher.send(f"WATCH {program.last('start')['room']}")
        self.assertEqual(program.send("MOVE 1")[-1]["step"], 3)
        world.wait(1)
        self.assertEqual(program.last("state")["step"], 4)
        watcher.drop()
        world.wait(1)
        self.assertEqual(program.send("MOVE 1")[-1]["step"], 6)
        self.assertEqual(program.send("/PACE", "MOVE 1")[-1]["step"], 7)
