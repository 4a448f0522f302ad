"""What a game's author is given, and what happens when a game goes wrong."""

from copy import deepcopy
from math import inf
from random import SystemRandom

from twisted_games import Grid, Illegal, Rules
from twisted_games.engine.catalogue import BadGame
from twisted_games.engine.match import MOST_STEPS, Match, Stuck
from twisted_games.games.tictactoe.rules import TicTacToe
from twisted_games.plugin import Game
from twisted_games.test.games import Auction, Nim, Race
from twisted_games.test.harness import WorldCase, kinds
from twisted_games.testing import ScriptedMatch


def nim_with(**attributes):
    return type("Variant", (Nim,), attributes)


class RulesTests(WorldCase):
    def test_what_the_server_gives_is_read_only_and_says_so(self):
        rules = ScriptedMatch(Nim).rules
        for name in "names", "active", "options", "random":
            error = self.assertRaises(AttributeError, setattr, rules, name, [])
            self.assertIn(f"self.{name} is read-only", str(error))

    def test_rules_has_no_name_that_was_promised_to_authors(self):
        documented = (
            "players choices perfect_information names active options random "
            "setup legal_moves parse play view on_leave "
            "next_turn eliminate announce reveal_move set_timer finish"
        )
        names = {name for name in dir(Rules) if not name.startswith("__")}
        self.assertEqual(names, set(documented.split()))

    def test_an_instance_may_have_players_of_its_own(self):
        def setup(self):
            self.players, self.name, self.stones = ["x"], "y", 1

        ann, _ = self.world(nim_with(setup=setup)).match()
        self.assertHas(ann.send("MOVE 1")[1], winners=[0])
        self.assertEqual(kinds(ann.send("REMATCH")), ["rematch"])

    def test_the_turn_skips_eliminated_seats(self):
        played = ScriptedMatch(Nim, players=4)
        played.leave(1)
        self.assertEqual(played.to_move, [0])
        played.play("1")
        played.leave(2)
        self.assertEqual((played.to_move, played.rules.active), ([3], (0, 3)))

    def test_one_seat_left_goes_on_and_none_left_ends_with_no_winner(self):
        def play(self, seat, move):
            self.eliminate(seat)
            self.next_turn()

        played = ScriptedMatch(nim_with(play=play))
        played.play("1")
        self.assertIsNone(played.winners)
        played.play("1")
        self.assertEqual(played.winners, [])

    def test_a_view_becomes_blocks_and_empty_ones_are_left_out(self):
        view = ["", "hi", {}, {"b": [1, "x"], "a": 2}, Grid([]), Grid(["ab"], rows=[1])]
        self.assertEqual(
            ScriptedMatch(nim_with(view=lambda self, seat: view)).view(None),
            [
                {"text": "hi"},
                {"facts": {"b": [1, "x"], "a": 2}},
                {"grid": [["a", "b"]], "rows": ["1"], "columns": []},
            ],
        )

    def test_a_view_that_cannot_be_sent_is_an_error(self):
        for view in None, 7, [["nested"]], {"a": inf}, {"a": {"b": 1}}, "\ud800":
            game = nim_with(view=lambda self, seat, view=view: view)
            self.assertRaises((TypeError, ValueError), ScriptedMatch, game)

    def test_a_grid_must_be_a_rectangle_of_strings_that_fits_its_labels(self):
        self.assertRaises(TypeError, Grid, [[1]])
        self.assertRaises(ValueError, Grid, ["ab", "c"])
        self.assertRaises(ValueError, Grid, ["ab"], columns="x")
        self.assertRaises(ValueError, Grid, ["ab"], rows="xy")

    def test_a_view_is_shared_only_if_it_cannot_depend_on_the_seat(self):
        def by_closure(self, seat):
            return (lambda: str(seat))()

        def by_locals(self, seat):
            return "{seat}".format(**locals())

        def by_arguments(self, *args):
            return str(args[0])

        for view in by_closure, by_locals, by_arguments:
            self.assertEqual(
                ScriptedMatch(nim_with(view=view)).view(1), [{"text": "1"}]
            )

    def test_seats_get_views_that_only_python_would_call_equal(self):
        played = ScriptedMatch(
            nim_with(view=lambda self, seat: {"x": (1, True)[seat or 0]})
        )
        self.assertIs(played.view(1)[0]["facts"]["x"], True)

    def test_each_seat_gets_its_own_view_of_an_object_that_is_used_again(self):
        shared = {}

        def view(self, seat):
            shared["seat"] = str(seat)
            return shared

        played = ScriptedMatch(nim_with(view=view))
        shown = [played.view(seat)[0]["facts"]["seat"] for seat in (0, 1, None)]
        self.assertEqual(shown, ["0", "1", "None"])

    def test_rules_may_try_moves_on_a_copy_of_themselves(self):
        class Careful(Race):
            def setup(self):
                super().setup()
                self.dice, self.settings = self.random, self.options

            def legal_moves(self, seat):
                trial = deepcopy(self)
                trial.play(seat, "roll")
                trial.finish([trial.dice.randrange(2)])
                return super().legal_moves(seat)

        match = Match(Careful, ("Ann", "Bob"), {}, SystemRandom())
        match.begin()
        match.move(0, "creep")
        self.assertEqual((match.end, match.rules.places), (None, [1, 0]))
        self.assertEqual([step.draws for step in match.steps], ["", ""])

    def test_subclasses_of_str_and_int_are_sent_and_saved_as_their_values(self):
        card, count = type("Card", (str,), {}), type("Count", (int,), {})
        game = nim_with(
            choices={"stones": (card("5"),)},
            legal_moves=lambda self, seat: [card("1")],
            view=lambda self, seat: {card("a"): count(2)},
        )
        state = self.world(game).program().send("BOT easy", "MOVE 1")[-1]
        self.assertHas(state, step=2, moves=["1"], view=[{"facts": {"a": 2}}])

    def test_a_scripted_match_raises_illegal(self):
        error = self.assertRaises(Illegal, ScriptedMatch(Nim).play, "4")
        self.assertEqual(error.message, "4 is not a legal move. Try: 1, 2, 3.")

    def test_an_incomplete_class_is_refused_with_the_cause(self):
        for attributes, cause in [
            ({"name": "two words"}, "needs a name"),
            ({"play": Rules.play}, "has no play method"),
            ({"legal_moves": Rules.legal_moves}, "has no legal_moves"),
            ({"players": 0}, "must set players"),
            ({"choices": {"clock": ("1",)}}, "choice called clock"),
            ({"choices": {"size": (3, 4)}}, "one-word strings"),
        ]:
            error = self.assertRaises(BadGame, Game, nim_with(**attributes))
            self.assertIn(cause, str(error))


class SecretTests(WorldCase):
    def test_a_seat_gets_only_its_own_view_notes_and_moves(self):
        world = self.world(Auction)
        ann, bob = world.match()
        mine, theirs = (p.latest["state"]["view"][1]["text"] for p in (ann, bob))
        self.assertNotEqual(mine, theirs)
        self.assertEqual(ann.send("LOOK")[0]["notes"], [f"It is worth {mine} to you."])
        cat = world.program()
        self.assertHas(
            cat.send(f"WATCH {ann.code}")[1], notes=[], view=[{"facts": {"bids": 0}}]
        )
        self.assertEqual(kinds(bob.read()), ["watchers"])
        self.assertHas(
            bob.send("MOVE 050")[0], last={"seat": 1, "move": "50"}, to_move=[0]
        )
        for other in ann, cat:
            self.assertEqual(other.last("state")["last"], {"seat": 1, "move": None})

    def test_a_refusal_carries_the_games_own_code(self):
        ann, _ = self.world(Auction).match()
        self.assertEqual(ann.refusal("MOVE lots"), "not_a_number")

    def test_one_simultaneous_move_does_not_restart_the_others_clock(self):
        world = self.world(Auction)
        ann, _, _ = world.match("Ann", "Bob", "Cat", create="CREATE clock=20")
        world.wait(15)
        ann.send("MOVE 5")
        world.wait(5)
        self.assertHas(ann.last("end"), winners=[0], reason="timeout")


def raiser(*args):
    raise RuntimeError("on purpose")


class FaultTests(WorldCase):
    def assertEndsAlone(self, game, *lines, cause="on purpose"):
        log, world = self.log(), self.world(game, TicTacToe)
        cat, _ = world.match("Cat", "Dan", create="CREATE tictactoe")
        ann, bob = world.room("Ann", "Bob", create="CREATE nim")
        ann.send("START", *lines)
        self.assertEqual(kinds(bob.read())[-2:], ["state", "end"])
        self.assertHas(bob.latest["end"], winners=[], reason="error")
        self.assertEqual(bob.latest["state"]["to_move"], [])
        self.assertEqual(kinds(cat.send("MOVE A1")), ["state"])
        self.assertEqual(ann.send("HISTORY")[0]["matches"][0]["reason"], "error")
        [report] = [line for line in log if "failed after" in line]
        self.assertIn(cause, report)
        return report

    def test_an_exception_in_any_method_ends_only_its_match(self):
        for method in "setup", "legal_moves", "view":
            self.assertEndsAlone(nim_with(**{method: raiser}))
        for method in "parse", "play":
            report = self.assertEndsAlone(nim_with(**{method: raiser}), "MOVE 2")
            self.assertIn("seat 0 plays '2'", report)
        self.assertEndsAlone(nim_with(on_leave=raiser), "RESIGN")

    def test_sys_exit_ends_only_its_match(self):
        def play(self, seat, move):
            raise SystemExit("on purpose")

        self.assertEndsAlone(nim_with(play=play), "MOVE 1")

    def test_nobody_to_move_ends_the_match(self):
        game = nim_with(play=lambda self, seat, move: self.to_move.clear())
        self.assertEndsAlone(game, "MOVE 1", cause="nobody is to move")

    def test_a_match_has_a_limit_on_its_moves(self):
        self.assertEqual(MOST_STEPS, 100_000)
        played = ScriptedMatch(nim_with(play=lambda self, seat, move: None))
        played.play(*["1"] * 99_999)
        self.assertRaises(Stuck, played.play, "1")

    def test_a_bot_that_raises_or_cheats_ends_its_match(self):
        for bot in raiser, lambda state, random: "7", lambda state, random: None:
            world = self.world(nim_with(bot=staticmethod(bot)))
            ann = world.program()
            ann.send("BOT", "MOVE 1")
            world.reactor.wait_for_thread()
            self.assertEqual(ann.last("end")["reason"], "error")

    def test_faults_and_results_cannot_flood_the_log(self):
        log, world = self.log(), self.world(nim_with(setup=raiser))
        world.program().send(*["BOT"] * 200)
        world.wait(60)
        self.assertLess(len(log), 30)
        self.assertIn("195 more faults in the last minute.", log)
