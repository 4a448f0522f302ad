from twisted_games.games.guess.plugin import guessgame
from twisted_games.games.hangman.plugin import hangman
from twisted_games.games.tictactoe.plugin import tictactoe
from twisted_games.tap.makers import arcade, game

__all__ = ["arcade", "game", "guessgame", "hangman", "tictactoe"]
