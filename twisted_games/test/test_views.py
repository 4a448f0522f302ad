"""Pieces, rows, tables and prompts: on the wire, and as text."""

from random import Random

from twisted_games import Data, Grid, Piece, Prompt, Row, Rules, Seats, Table
from twisted_games.engine.match import Match
from twisted_games.events import Last, State
from twisted_games.protocols.commentary import Commentary
from twisted_games.protocols.drawing import draw
from twisted_games.test.games import Nim
from twisted_games.test.harness import WorldCase
from twisted_games.testing import ScriptedMatch

QUEEN = Piece("Q♠", shape="card", colour="black", move="QS")


def blocks(*parts, seat=0):
    game = type("Shown", (Nim,), {"view": lambda self, seat: parts})
    return ScriptedMatch(game).view(seat)


class Swap(Rules):
    name = "swap"

    def setup(self):
        self.hands = [["a", "b", "c", "d"], ["e", "f", "g", "h"]]
        self.to_move = {0, 1}

    def legal_moves(self, seat):
        hand = self.hands[seat]
        return [*(f"give {x} {y}" for x in hand for y in hand if x < y), "stop"]

    def play(self, seat, move):
        self.hands[seat] = [x for x in self.hands[seat] if x not in move.split()]
        self.to_move = self.to_move - {seat} or {0, 1}

    def view(self, seat):
        hand = [] if seat is None else self.hands[seat]
        return [Prompt("Give two."), "The table.", Row(hand, pick=2, move="give")]


class WireTests(WorldCase):
    def test_every_new_block_has_text_for_older_clients(self):
        row, table, prompt = blocks(
            Row([QUEEN, "x", Piece(shape="back")], label="Hand"),
            Table([["Ann", 1.5], ["Bob", Piece(3, shape="die")]], header=["", "Roll"]),
            Prompt("Lead."),
        )
        card = {"shape": "card", "colour": "black", "move": "QS", "text": "Q♠"}
        self.assertEqual(row["row"], [card, {"text": "x"}, {"shape": "back"}])
        self.assertEqual(row["text"], "Hand: Q♠ x ##")
        self.assertEqual(table["text"], "     Roll\nAnn  1.5\nBob  3")
        self.assertEqual(prompt, {"prompt": "Lead.", "text": "Lead."})

    def test_a_grid_stays_rows_of_strings_and_gains_keys(self):
        stone = Piece("X", shape="disc", marked=True)
        [grid] = blocks(Grid([[stone, ""]], style="hex", edges=("red", "blue")))
        self.assertEqual(
            grid,
            {
                "grid": [["X", ""]],
                "rows": [],
                "columns": [],
                "pieces": [[{"shape": "disc", "marked": True, "text": "X"}, None]],
                "style": "hex",
                "edges": ["red", "blue"],
            },
        )

    def test_a_prompt_is_only_for_who_is_to_move_and_empty_parts_are_left_out(self):
        for seat in 1, None:
            self.assertEqual(blocks(Prompt("Go."), Row([]), Table([]), seat=seat), [])

    def test_a_step_has_the_checksum_that_the_first_release_stored(self):
        class Everything(Nim):
            def play(self, seat, move):
                self.announce("For all.")
                self.announce("For one.", to=1)
                super().play(seat, move)

            def view(self, seat):
                die = Piece(3, shape="die", move=3, label="three", marked=1)
                return [
                    "Text",
                    {"stones": self.stones, "list": [1.5, "é"]},
                    Grid(["ab"], columns=[1, 2]),
                    Grid([[QUEEN, ""]], rows="A", style="hex", edges=("red", "blue")),
                    Row([QUEEN, die], label="Hand"),
                    Row("xy", pick=range(2), move="give"),
                    Row(["long"] * 1000),
                    Table([["Ann", die], "Bob"], header=["Name"]),
                    Prompt("Go."),
                    Data(seat=seat),
                ]

        match = Match(Everything, ("Ann", "Bob"), {"stones": "5"}, Random(0))
        match.begin()
        match.move(0, "2")
        match.move(1, "3")
        checksums = [step.checksum for step in match.steps]
        self.assertEqual(checksums, [4246474240, 1187677769, 1682722883])

    def test_making_a_grid_leaves_the_games_own_rows_alone(self):
        rows = [[QUEEN, "x"]]
        Grid(rows)
        self.assertEqual(rows, [[QUEEN, "x"]])

    def test_mistakes_are_named(self):
        for make, words in [
            (lambda: Piece(shape="star"), "shape"),
            (lambda: Piece(colour="pink"), "colour"),
            (lambda: Piece(["x"]), "text"),
            (lambda: Row(["x"], pick=-1), "pick"),
            (lambda: Table([[None]]), "Table"),
            (lambda: Seats(scores=[[1]]), "score"),
            (lambda: Seats(scores=[float("nan")]), "score"),
            (lambda: Seats(text=["x"]), "text"),
            (lambda: Grid(["x"], style="round"), "style"),
            (lambda: Grid(["x"], edges=["red"]), "edges"),
            (lambda: blocks(QUEEN), "belongs in a Row"),
        ]:
            error = self.assertRaises((TypeError, ValueError), make)
            self.assertIn(words, str(error))

    def test_a_pick_may_be_typed_in_any_order(self):
        match = ScriptedMatch(Swap)
        match.move(0, "GIVE d a")
        self.assertEqual(match.rules.hands[0], ["b", "c"])

    def test_pieces_of_several_words_are_kept_whole(self):
        class Words(Swap):
            def setup(self):
                self.hands = [["blue 3", "blue 5", "red 3", "red 5"]] * 2

            def play(self, seat, move):
                self.announce(move)

        match = ScriptedMatch(Words)
        match.move(0, "give red 3 blue 5")
        self.assertEqual(match.notes(0), ["give blue 5 red 3"])


class SeatsTests(WorldCase):
    def test_each_seat_has_its_piece_and_its_score_if_it_was_given_any(self):
        seats = Seats(
            pieces=[Piece(shape="ring"), None, "x"], scores=[0, None, None, "♥ 5"]
        )
        expected = [
            {"piece": {"shape": "ring"}, "score": 0},
            {},
            {"piece": {"text": "x"}},
            {"score": "♥ 5"},
        ]
        self.assertEqual(blocks(seats), [{"seats": expected}])

    def test_seats_with_nothing_to_show_are_left_out(self):
        self.assertEqual(blocks(Seats(), Seats(pieces=[None], scores=[None, None])), [])

    def test_a_terminal_shows_only_the_text(self):
        self.assertEqual(draw(blocks(Seats(pieces="XO", scores=[1, 2]))), [])
        seats = Seats(pieces="XO", scores=[1, 2], text="You are: X")
        self.assertEqual(draw(blocks(seats)), ["You are: X"])


class TextTests(WorldCase):
    def test_only_a_keyboard_is_left_out(self):
        rows = [Row(Piece(x, move=x) for x in xs) for xs in ("123", ["one", "two"])]
        world = self.world(type("Keys", (Nim,), {"view": lambda self, seat: rows}))
        self.assertEqual(
            world.person().send("BOT")[-2:], ["one two", "Your move: 1 2 3"]
        )

    def test_brackets_stay_with_a_marked_word(self):
        view = blocks(Grid([[Piece("CAT", marked=True), "A"], ["LEMONADE", "B"]]))
        self.assertEqual(draw(view), ["(CAT)    A", "LEMONADE B"])

    def test_a_marked_piece_is_in_brackets_and_shifts_nothing(self):
        won = Piece("X", marked=True)
        view = blocks(Grid([[won, won, "O"], "O.."], rows="AB"), Row([won, "y"]))
        self.assertEqual(draw(view), ["A(X X)O", "B O . .", "(X) y"])

    def test_colour_is_painted_only_where_it_is_on_and_escapes_stay_out(self):
        view = blocks(Table([[Piece("5♥\x1b[2J", colour="red"), "x"], ["long", "y"]]))
        self.assertEqual(draw(view), ["5♥    x", "long  y"])
        self.assertEqual(draw(view, True), ["\x1b[1;31m5♥\x1b[0m    x", "long  y"])

    def test_a_person_gets_the_prompt_and_is_not_told_the_same_again(self):
        world = self.world(Swap)
        ann, bob = world.person(), world.program("Bob")
        ann.send("PLAY")
        bob.send("PLAY")
        whole = ["The table.", "a b c d", "Give two (300 s): give (2 of a b c d), stop"]
        self.assertEqual(ann.read()[-3:], whole)
        bob.send("MOVE give e f")
        self.assertEqual(ann.read(), ["Bob moved."])
        self.assertEqual(ann.send("LOOK")[1:], whole)
        self.assertEqual(
            ann.send("give b a")[:3], ["You played give a b.", whole[0], "c d"]
        )

    def test_a_table_that_is_cut_to_its_news_says_so_and_at_the_end_is_whole(self):
        def state(step, score, to_move):
            view = blocks(Table([["Ann", 0], ["Bob", score]]))
            return State(step, Last(1, "x"), to_move, (), (), view)

        commentary = Commentary(["Ann", "Bob"])
        commentary.show(state(0, 0, (1,)))
        self.assertEqual(commentary.show(state(1, 1, (1,)))[0], ["Bob  1", "..."])
        self.assertEqual(commentary.show(state(2, 2, ()))[0], ["Ann  0", "Bob  2"])
