"""Tic-tac-toe's port. Its wire format is the native one."""

from twisted_games.protocols import GameFactory, NativeProtocol


class TicTacToeProtocol(NativeProtocol):
    """A tic-tac-toe player's connection. The native protocol needs no change for it."""


class TicTacToeFactory(GameFactory):
    """Makes a `TicTacToeProtocol` for each connection."""

    protocol = TicTacToeProtocol
