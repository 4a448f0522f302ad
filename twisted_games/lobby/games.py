"""The games that a server offers."""

from collections.abc import Iterable

from twisted_games.engine.rules import Rules
from twisted_games.events import Refused
from twisted_games.text import clean


class Games(dict[str, type[Rules]]):
    """Each game's rules, by the game's name in lower case."""

    def __init__(self, games: Iterable[type[Rules]]) -> None:
        super().__init__({game.name.lower(): game for game in games})

    def named(self, name: str) -> type[Rules]:
        """
        Return the game that a player has asked for, or raise Refused.

        The name may be empty if the server has only one game.
        """
        if name.lower() in self:
            return self[name.lower()]
        known = ", ".join(game.name for game in self.values())
        if name:
            name = clean(name)[:40]
            raise Refused("unknown_game", f"There is no game {name}. Try: {known}.")
        if len(self) > 1:
            raise Refused("bad_arguments", f"Say which game: {known}.")
        return next(iter(self.values()))
