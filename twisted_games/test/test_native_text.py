"""The native protocol, as a person reads it."""

from twisted_games.games.guess.rules import Guess
from twisted_games.games.tictactoe.rules import TicTacToe
from twisted_games.test.games import Nim
from twisted_games.test.harness import WorldCase


class Words(Nim):
    def legal_moves(self, seat):
        return ["bxc4", "Bxc4", "look"]

    def play(self, seat, move):
        self.announce(f"\x1b[2J{move}!")


class TextTests(WorldCase):
    def test_the_greeting_says_what_to_type(self):
        greeting = "\n".join(self.world(Guess, TicTacToe).person().read())
        for hint in "PLAY tictactoe", "BOT tictactoe", "HELP":
            self.assertIn(hint, greeting)

    def test_a_person_sees_the_board_the_turn_the_token_and_refusals(self):
        world = self.world(move_time=0)
        ann, bob = world.person(), world.person()
        ann.send("name Ann", "play")
        bob.send("name Bob", "play")
        self.assertRegex(ann.read()[1], r"RESUME \w{16}$")
        self.assertEqual(
            ann.send("a 1", "b2"),
            [
                "You played A1.",
                "  1 2 3",
                "A # . .",
                "B . . .",
                "C . . .",
                "Waiting for Bob.",
                "It is not your turn.",
            ],
        )
        self.assertEqual(bob.read()[-1], "Your move: A2 A3 B1 B2 B3 C1 C2 C3")

    def test_a_listed_move_comes_before_a_command_and_a_slash_before_both(self):
        ann = self.world(Words).person()
        ann.send("BOT easy")
        self.assertIn("look!", ann.send("LOOK"))
        self.assertIn("Bxc4!", ann.send("Bxc4"))
        self.assertIn("not a legal move", ann.send("BXC4")[0])
        self.assertEqual(ann.send("ping"), ["PONG"])
        self.assertIn("You played Bxc4.", ann.send("/look"))
