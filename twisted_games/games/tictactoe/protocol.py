"""Tic-tac-toe's port. Its wire format is the native one."""

from twisted_games.protocols import GameFactory, NativeProtocol


class TicTacToeProtocol(NativeProtocol):
    """A tic-tac-toe player's connection."""


class TicTacToeFactory(GameFactory):
    protocol = TicTacToeProtocol
