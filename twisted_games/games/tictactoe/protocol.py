"""Tic-tac-toe's port. Its wire format is the native one."""

from twisted_games.protocols.native import NativeFactory, NativeProtocol


class TicTacToeProtocol(NativeProtocol):
    """A tic-tac-toe player's connection."""


class TicTacToeFactory(NativeFactory):
    protocol = TicTacToeProtocol
