from twisted_games.tap.makers import arcade, game, guessgame, hangman, tictactoe

__all__ = ["arcade", "game", "guessgame", "hangman", "tictactoe"]
