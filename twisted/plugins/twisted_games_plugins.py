"""The commands that this package adds to twistd, which looks for them here."""

from twisted_games.games.guess.plugin import guessgame
from twisted_games.games.hangman.plugin import hangman
from twisted_games.games.tictactoe.plugin import tictactoe
from twisted_games.plugin import arcade, game

__all__ = ["arcade", "game", "guessgame", "hangman", "tictactoe"]
