from twisted_games.bundled import arcade, game, guessgame, hangman, tictactoe

__all__ = ["arcade", "game", "guessgame", "hangman", "tictactoe"]
