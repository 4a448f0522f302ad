"""What a Rules class declares: checked once, and read in one place."""

import inspect
import re
from collections.abc import Iterable, Mapping

from twisted_games.engine.rules import Rules
from twisted_games.events import GameEntry, Refused

_WORD = re.compile(r"[^\s=]+")
_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]*")
_GIVEN = ("names", "active", "options", "random")


class BadGame(Exception):
    """A game cannot be served. The message gives the file, the line and the cause."""


def writes(game: type[Rules], method: str) -> bool:
    """Whether `game` has a `method` of its own."""
    return getattr(game, method, None) is not getattr(Rules, method, None)


def sizes(game: type[Rules]) -> range:
    """The numbers of players that `game` allows."""
    players = game.players
    return players if isinstance(players, range) else range(players, players + 1)


def version(game: type[Rules]) -> int:
    number: int = game.__declared__["version"]
    return number


def describe(game: type[Rules]) -> str:
    """The first paragraph of the game's docstring, on one line."""
    authored = game.__mro__[: game.__mro__.index(Rules)]
    text = next((cls.__doc__ for cls in authored if cls.__doc__), "")
    return " ".join(inspect.cleandoc(text).split("\n\n")[0].split())


def has_bots(game: type[Rules]) -> bool:
    return sizes(game)[-1] > 1 and (writes(game, "legal_moves") or writes(game, "bot"))


def entry(game: type[Rules]) -> GameEntry:
    """The game as lists show it."""
    choices = {name: tuple(values) for name, values in game.choices.items()}
    return GameEntry(
        game.name, describe(game), tuple(sizes(game)), choices, has_bots(game)
    )


def choose(game: type[Rules], asked: Mapping[str, str]) -> dict[str, str]:
    """A value for each of the game's choices: the one asked for, or the default."""
    options = {name: values[0] for name, values in game.choices.items()}
    for asked_name, asked_value in asked.items():
        name = _spelling(asked_name, game.choices)
        if name is None:
            known = ", ".join(game.choices) or "none"
            raise Refused(
                "bad_arguments",
                f"{game.name} has no option {asked_name}. Its options: {known}.",
            )
        value = _spelling(asked_value, game.choices[name])
        if value is None:
            values = ", ".join(game.choices[name])
            raise Refused("bad_arguments", f"{name} must be one of: {values}.")
        options[name] = value
    return options


def choose_again(game: type[Rules], chosen: Mapping[str, str]) -> dict[str, str]:
    """Options from an earlier day, with defaults for those that are not offered."""
    return {
        name: chosen[name] if chosen.get(name) in values else values[0]
        for name, values in game.choices.items()
    }


def _spelling(word: str, known: Iterable[str]) -> str | None:
    alike = [other for other in known if other.casefold() == word.casefold()]
    return word if word in alike else next(iter(alike), None)


def validate(game: object) -> None:
    """Raise BadGame unless `game` is a complete subclass of Rules."""
    if not (isinstance(game, type) and issubclass(game, Rules)):
        raise BadGame(f"{game!r} is not a subclass of twisted_games.Rules")
    problem = _problem(game)
    if problem:
        raise BadGame(f"{_place(game)}{game.__name__} {problem}")


def _problem(game: type[Rules]) -> str | None:
    name = getattr(game, "name", None)
    if not (isinstance(name, str) and _NAME.fullmatch(name)):
        return 'needs a name of letters, digits, - or _, such as: name = "nim"'
    for method in ("setup", "play", "view"):
        if not writes(game, method):
            return f"has no {method} method"
    if not (writes(game, "legal_moves") or writes(game, "parse")):
        return "has no legal_moves method (or parse, for free-form moves)"
    for given in _GIVEN:
        if writes(game, given):
            return f"defines {given}, which is read-only: the server sets it"
    if type(version(game)) is not int or not 0 <= version(game) < 1 << 31:
        return "must have a whole number for its version, such as version=2"
    counts = sizes(game) if isinstance(game.players, int | range) else None
    if not counts or counts[0] < 1 or counts.step < 0:
        return "must set players to a number or a rising range, from 1 up"
    if not isinstance(game.choices, Mapping):
        return 'must set choices to a dict, such as {"size": ("3", "4")}'
    for option, values in game.choices.items():
        if str(option).lower() in ("clock", "private"):
            return f"has a choice called {option}, which the server uses itself"
        if not (isinstance(values, list | tuple) and values) or not all(
            isinstance(word, str) and _WORD.fullmatch(word)
            for word in (option, *values)
        ):
            return f"must give the choice {option!r} a tuple of one-word strings"
    return None


def _place(game: type[Rules]) -> str:
    try:
        return f"{inspect.getfile(game)}:{inspect.getsourcelines(game)[1]}: "
    except (OSError, TypeError):
        return ""
