"""What hangman and Guess the Number draw, for the page and for a terminal."""

from itertools import combinations
from random import Random

from twisted.trial.unittest import SynchronousTestCase

from twisted_games.games.hangman.letters import LONGEST
from twisted_games.games.hangman.rules import Hangman
from twisted_games.protocols.drawing import draw
from twisted_games.test.test_guess import Seven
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
        self.assertEqual(texts(match)[-4:-1], ["0", "249", "Lower than 250"])
        match.play("2", *["400"] * 30, "0")
        self.assertEqual(
            texts(match)[-4:], ["3", "249", "Higher than 0", "Attempts: 33"]
        )
        match.play("7")
        self.assertEqual(texts(match)[-4:-1], ["7", "7", "It is 7!"])

    def test_the_form_takes_numbers_that_are_ruled_out(self):
        match = ScriptedMatch(Seven)
        match.play("250")
        [form] = match.forms(0)
        self.assertEqual(
            form["fields"], {"guess": {"least": 0, "most": 500, "step": 1}}
        )
