"""Lines to commands, and events to lines."""

from twisted_games.protocols.base import GameFactory, GameProtocol
from twisted_games.protocols.native import NativeProtocol

__all__ = ["GameFactory", "GameProtocol", "NativeProtocol"]
