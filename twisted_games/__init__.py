"""Write a turn-based game's rules in one small class and get a whole server."""

from twisted_games.engine.rules import Illegal, Rules
from twisted_games.engine.views import Data, Grid

__all__ = ["Data", "Grid", "Illegal", "Rules"]
