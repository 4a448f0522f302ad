"""Guess the Number's rules, and its own wire format."""

import re
from random import Random

from twisted_games.engine.match import Match
from twisted_games.events import Refused
from twisted_games.games.guess.protocol import GuessFactory
from twisted_games.games.guess.rules import Guess
from twisted_games.games.guess.score import Score, feedback
from twisted_games.test.harness import Peer, WorldCase


class Seven(Guess):
    def setup(self):
        super().setup()
        self.secret = 7


class Extreme(Random):
    def __init__(self, highest):
        self.highest = highest

    def randrange(self, stop):
        return stop - 1 if self.highest else 0


class RoundTests(WorldCase):
    def begin_round(self, highest):
        match = Match(Guess, ("Ann",), {}, Extreme(highest))
        match.begin()
        return match

    def guess(self, match, text):
        match.move(0, text)
        return feedback(match.state(0))

    def test_the_number_runs_from_0_to_500(self):
        for highest, number in (False, "0"), (True, "500"):
            match = self.begin_round(highest)
            self.assertEqual(self.guess(match, number), ("correct", 1))

    def test_rounds_are_played_with_no_server(self):
        score = Score()
        for wrong in 3, 1, 2:
            match = self.begin_round(highest=False)
            for attempt in range(wrong):
                answer = self.guess(match, "9")
                self.assertEqual(answer, ("lower", attempt + 1))
                score.note(answer)
            score.note(self.guess(match, "0"))
            self.assertRaises(Refused, self.guess, match, "1")
        self.assertEqual(score.best, 2)


class WireTests(WorldCase):
    def setUp(self):
        self.place = self.world(Seven)
        self.ann = self.connect()

    def connect(self):
        return Peer(self.place, GuessFactory(None, self.place.service))

    def test_there_is_no_greeting_and_no_reply_to_start(self):
        self.assertEqual(self.ann.send("START"), [])

    def test_the_banner_names_lines_that_get_an_answer(self):
        lines = re.findall(r"START|GUESS \d+", self.ann.protocol.how_to_begin)
        self.assertEqual(self.ann.send(*lines), ["TOO_HIGH"])

    def test_each_guess_gets_one_line_and_the_best_score_is_kept(self):
        self.assertEqual(
            self.ann.send("START", "GUESS 6", "GUESS 8", "GUESS 7"),
            ["TOO_LOW", "TOO_HIGH", "CORRECT 3 3"],
        )
        self.assertEqual(self.ann.send("START", "GUESS +7"), ["CORRECT 1 1"])
        self.assertEqual(
            self.ann.send("START", "GUESS 0", "GUESS 007", "QUIT"),
            ["TOO_LOW", "CORRECT 2 1", "Your best score this session: 1 attempts"],
        )
        self.assertTrue(self.ann.closed)

    def test_start_drops_the_round_without_a_score(self):
        self.assertEqual(
            self.ann.send("START", "GUESS 1", "START", "QUIT"),
            ["TOO_LOW", "No round was won this session"],
        )

    def test_anything_else_is_invalid_and_costs_no_attempt(self):
        self.assertEqual(self.ann.send("GUESS 7", "START"), ["ERROR Invalid input"])
        numbers = "501", "-1", "1_0", "2.0", "1e2", "٧", "7" * 4000, "", "7 7"
        for line in (
            "",
            "HELLO",
            "START now",
            "QUIT 1",
            *(f"GUESS {n}" for n in numbers),
        ):
            self.assertEqual(self.ann.send(line), ["ERROR Invalid input"], line)
        self.assertEqual(
            self.ann.send("GUESS 7", "GUESS 7"), ["CORRECT 1 1", "ERROR Invalid input"]
        )

    def test_leading_zeros_never_change_a_number(self):
        self.assertEqual(
            self.ann.send("START", "GUESS " + "0" * 30 + "7"), ["CORRECT 1 1"]
        )

    def test_each_connection_has_its_own_score(self):
        self.ann.send("START", "GUESS 7")
        self.assertEqual(
            self.connect().send("START", "GUESS 1", "GUESS 7")[-1], "CORRECT 2 2"
        )

    def test_a_guess_that_is_not_saved_is_not_counted(self):
        self.ann.send("START", "GUESS 1")
        self.place.store.broken = True
        [error] = self.ann.send("GUESS 7")
        self.assertRegex(error, "^ERROR .*could not save")
        self.place.store.broken = False
        self.assertEqual(self.ann.send("GUESS 7"), ["CORRECT 2 2"])

    def test_a_sitting_ends_with_its_connection(self):
        self.ann.send("START", "GUESS 1")
        self.ann.drop()
        self.assertEqual(self.place.lobby.roster.by_name, {})
        self.assertEqual(self.place.lobby.rooms.by_id, {})
