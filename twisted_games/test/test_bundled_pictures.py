"""What hangman and Guess the Number draw, for the page and for a terminal."""

import re
from itertools import combinations
from random import Random

from msgspec.json import decode
from twisted.trial.unittest import SynchronousTestCase

from twisted_games import Picture, Piece, Row, Rules
from twisted_games.engine.plain_text import row_lines
from twisted_games.engine.views import freeze
from twisted_games.games.guess.rules import Guess
from twisted_games.games.hangman.letters import LONGEST
from twisted_games.games.hangman.rules import Hangman
from twisted_games.protocols.drawing import draw
from twisted_games.test.harness import WorldCase
from twisted_games.test.test_guess import Seven
from twisted_games.test.test_hangman import Banana
from twisted_games.testing import ScriptedMatch

#: On hangman's board, the word lies between these heights.
WORD_TOP = 45
WORD_BOTTOM = 79


def items(match, seat=0):
    return match.view(seat)[0]["picture"]["items"]


def texts(match, seat=0):
    return [item["text"] for item in items(match, seat) if "text" in item]


def hangman(*words, players=1):
    """A match whose word is the first of the list."""
    game = type("Listed", (Hangman,), {"word_list": words})
    for seed in range(100):
        match = ScriptedMatch(game, players=players, seed=seed)
        if match.rules.word == words[0]:
            return match
    raise AssertionError(f"{words[0]} is never drawn")


def letters_of(match):
    """The letters of the word that show, by row and then from the left."""
    found = [
        item
        for item in items(match)
        if "text" in item and WORD_TOP < item["at"][1] < WORD_BOTTOM
    ]
    return sorted(found, key=lambda item: item["at"][::-1])


class HangmanTests(SynchronousTestCase):
    def test_a_terminal_gets_the_gallows_and_the_facts(self):
        match = hangman("BANANA", players=2)
        names = match.rules.names
        match.play("A", "Z", "X", "Q")
        self.assertEqual(
            draw(match.view(0)[:1]),
            [
                "  +---+",
                "  |   |",
                "  O   |",
                *["      |"] * 3,
                "=======",
                "word: _ A _ A _ A",
                "tried: A Z X Q",
                "last guess: Q",
                f"{names[0]}'s lives: 5",
                f"{names[1]}'s lives: 6",
            ],
        )

    def test_the_board_has_the_lives_the_letters_and_the_seats_own_gallows(self):
        match = hangman("BANANA", players=2)
        ann, bob = match.rules.names
        match.play("A", "Z", "X", "Q")
        self.assertEqual(texts(match), [ann, "♥♥♥♥♥♡♡", bob, "♥♥♥♥♥♥♡", *"AAA", *"ZXQ"])
        self.assertEqual(len(items(match, 0)), len(items(match, 1)) + 1)
        self.assertEqual(items(match, None), items(match, 1))

    def test_a_right_letters_key_is_green_and_a_wrong_ones_is_grey(self):
        match = hangman("BANANA", "ZEBRA")
        match.play("A", "Z")
        [keys] = [block["row"] for block in match.view(0) if "row" in block]
        colours = {key["text"]: key["colour"] for key in keys if "colour" in key}
        self.assertEqual(colours, {"A": "green", "Z": "grey"})

    def test_each_seat_shows_its_lives(self):
        match = hangman("BANANA", players=2)
        match.play("Z")
        self.assertIn({"seats": [{"score": "♥ 6"}, {"score": "♥ 7"}]}, match.view(None))

    def test_the_board_tells_nothing_of_letters_that_are_missing(self):
        words = "BANANA LA", "WAIAMA ЖA", "גAדAהA וA"
        matches = [hangman(word, *words) for word in words]
        for match in matches:
            match.play("Z")
        for one, other in combinations(matches, 2):
            self.assertEqual(one.view(0), other.view(0))

    def test_the_end_shows_which_letters_were_not_found(self):
        match = hangman("BANANA")
        match.play("A", "word BAHAMA")
        shown = letters_of(match)
        self.assertEqual([letter["text"] for letter in shown], list("BANANA"))
        self.assertNotEqual(shown[0]["colour"], shown[1]["colour"])

    def test_hebrew_runs_from_the_right_and_a_mark_stays_with_its_letter(self):
        for word, expected in ("שלום", list("םולש")), ("किताब", ["कि", "ता", "ब"]):
            match = hangman(word)
            match.play(f"word {word}")
            self.assertEqual([item["text"] for item in letters_of(match)], expected)

    def test_any_phrase_fits_in_order_in_letters_that_can_be_read(self):
        random = Random(0)
        for _ in range(100):
            longest = random.choice([3, 8, 14, 20, 40, LONGEST])
            words = [
                "".join(random.choices("ABW", k=random.randint(1, longest)))
                for _ in range(50)
            ]
            phrase = " ".join(words)[: random.choice([2, 9, 30, LONGEST])].strip()
            match = hangman(phrase)
            match.play(f"word {phrase}")
            shown = letters_of(match)
            spelled = "".join(item["text"] for item in shown).replace("…", "")
            self.assertEqual(spelled, phrase.replace(" ", ""))
            for item in shown:
                half = item["size"] / 2
                self.assertTrue(2 + half < item["at"][0] < 118 - half, phrase)
                self.assertGreater(item["size"], 2.9, phrase)

    def test_the_whole_word_is_a_form(self):
        [form] = hangman("BANANA").forms(0)
        self.assertEqual(form, {"form": "word {word}", "fields": {"word": {}}})


class GuessTests(SynchronousTestCase):
    def test_a_terminal_gets_the_hint_and_the_guesses(self):
        match = ScriptedMatch(Seven)
        self.assertEqual(draw(match.view(0)), ["Guess a whole number from 0 to 500."])
        match.play("2", "250")
        self.assertEqual(
            draw(match.view(0)),
            [
                "guess: 250",
                "the number is: lower",
                "attempts: 2",
                "Too low: 2",
                "Too high: 250",
            ],
        )

    def test_the_line_narrows_and_never_widens(self):
        match = ScriptedMatch(Seven)
        match.play("250")
        self.assertEqual(texts(match)[-3:], ["0", "249", "Lower than 250"])
        match.play("2", *["400"] * 30, "0")
        self.assertEqual(texts(match)[-3:], ["3", "249", "Higher than 0"])
        match.play("7")
        self.assertEqual(texts(match)[-3:], ["7", "7", "It is 7!"])

    def test_the_form_takes_numbers_that_are_ruled_out(self):
        match = ScriptedMatch(Seven)
        match.play("250")
        [form] = match.forms(0)
        self.assertEqual(
            form["fields"], {"guess": {"least": 0, "most": 500, "step": 1}}
        )


class SubclassTests(SynchronousTestCase):
    def test_hangmans_lives_may_be_changed_at_any_time(self):
        class Generous(Banana):
            def setup(self):
                super().setup()
                self.lives[0] = 2

            def play(self, seat, move):
                super().play(seat, move)
                self.lives[seat] += 10

        match = ScriptedMatch(Generous, players=1)
        self.assertIn("♥♥♡♡♡♡♡", texts(match))
        match.play("A")
        self.assertIn("♥ 12", texts(match))
        lines = draw(match.view(0))
        self.assertIn(f"{match.rules.names[0]}'s lives: 12", lines)
        self.assertEqual(lines[1:6], ["      |"] * 5)

    def test_hangmans_picture_takes_no_attribute_from_the_author(self):
        class Counting(Banana):
            def setup(self):
                super().setup()
                self.misses = self.pictures = self.drawn_word = 0

        match = ScriptedMatch(Counting, players=1)
        match.play("Z", "A")
        self.assertEqual(texts(match)[2:], [*"AAA", "Z"])
        rules = match.rules
        self.assertEqual([rules.misses, rules.pictures, rules.drawn_word], [0, 0, 0])

    def test_guess_may_have_its_own_setup(self):
        class Fixed(Guess):
            def setup(self):
                self.secret = 7
                self.attempts = 0
                self.guesses = []

        match = ScriptedMatch(Fixed)
        match.play("250", "2")
        self.assertEqual(texts(match)[-3:-1], ["3", "249"])

    def test_a_guess_that_is_beyond_the_line_is_shown_as_text(self):
        class Large(Guess):
            def setup(self):
                super().setup()
                self.secret = 10**9

            def parse(self, seat, text):
                return text

        match = ScriptedMatch(Large)
        match.play("99999999")
        self.assertEqual(
            match.view(0)[0],
            {"facts": {"guess": 99999999, "the number is": "higher", "attempts": 1}},
        )


class Walk(Rules):
    """A drawing with a blank row, of which a move changes one line, and a caption."""

    name = "walk"
    players = 2

    def setup(self):
        self.steps = 0

    def legal_moves(self, seat):
        return ["step"]

    def play(self, seat, move):
        self.steps += 1

    def view(self, seat):
        text = f"+--+\n\n{'.' * self.steps}o\n+--+\n\fA walk"
        return Picture(1, 1, [], text=text)


class TerminalTests(WorldCase):
    def start(self, game):
        world = self.world(game)
        ann = world.person()
        bob = world.person()
        ann.send("NAME Ann")
        bob.send("NAME Bob")
        code = re.search(r"JOIN (\w+)", " ".join(ann.send("CREATE")))[1]
        bob.send(f"JOIN {code}")
        ann.send("START")
        bob.read()
        return ann, bob

    def test_a_waiting_player_gets_only_the_section_that_changed(self):
        ann, bob = self.start(Banana)
        ann.send("A")
        self.assertEqual(
            bob.read(),
            ["Ann guessed A: right.", "word: _ A _ A _ A", "tried: A", "last guess: A"],
        )

    def test_a_drawing_is_shown_whole(self):
        ann, bob = self.start(Walk)
        self.assertIn("A walk", ann.send("step"))
        self.assertEqual(bob.read(), ["Ann moved.", "+--+", "", ".o", "+--+"])


class RowTextTests(SynchronousTestCase):
    def test_a_rows_text_is_what_a_terminal_draws(self):
        pieces = [
            *map(Piece, ["A", "Ж", "10", "", " ", "a b", "\x1b[1mX"]),
            Piece("A", label="ace"),
            Piece("A", marked=True),
            Piece(shape="back"),
            Piece(colour="red"),
        ]
        for pair in combinations(pieces, 2):
            for label in "", " Hand\n":
                [block] = decode(freeze(Row(pair, label=label)).blocks)
                self.assertEqual([block["text"]], row_lines(block))
