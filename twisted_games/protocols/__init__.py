"""
Wire formats, which turn a client's lines into commands, and events into lines.

`GameProtocol` is the class that each format extends, and `NativeProtocol` is the format
that every game gets. Beneath each protocol lies a `Connection`.
"""

from twisted_games.protocols.base import GameFactory, GameProtocol
from twisted_games.protocols.native import NativeProtocol

__all__ = ["GameFactory", "GameProtocol", "NativeProtocol"]
