"""Write a turn-based game's rules in one small class and get a whole server."""

from twisted_games.engine.rules import Illegal, Rules
from twisted_games.engine.views import Data, Grid, Piece, Prompt, Row, Table

__all__ = ["Data", "Grid", "Illegal", "Piece", "Prompt", "Row", "Rules", "Table"]
