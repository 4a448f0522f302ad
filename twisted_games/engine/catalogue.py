"""What a Rules class declares: checked once, and read in one place."""

import inspect
import re
from collections.abc import Iterable, Mapping

from twisted_games.commands import BOT_LEVELS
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


def has_hook(game: type[Rules], name: str) -> bool:
    return callable(getattr(game, name, None))


def sizes(game: type[Rules]) -> range:
    """The numbers of players that `game` allows."""
    players = game.players
    return players if isinstance(players, range) else range(players, players + 1)


def is_solo(game: type[Rules]) -> bool:
    return sizes(game)[-1] == 1


def version(game: type[Rules]) -> int:
    number: int = game.__declared__["version"]
    return number


def title(game: type[Rules]) -> str:
    """What people call the game, or nothing if they go by its name."""
    text: str = game.__declared__["title"]
    return text


def teams(game: type[Rules]) -> tuple[str, ...]:
    return tuple(game.__declared__["teams"])


def rule_sheet(game: type[Rules]) -> str:
    authored = game.__mro__[: game.__mro__.index(Rules)]
    return inspect.cleandoc(next((cls.__doc__ for cls in authored if cls.__doc__), ""))


def describe(game: type[Rules]) -> str:
    """The first paragraph of the rule sheet, on one line."""
    return " ".join(rule_sheet(game).split("\n\n")[0].split())


def has_bots(game: type[Rules]) -> bool:
    return sizes(game)[-1] > 1 and (writes(game, "legal_moves") or writes(game, "bot"))


def can_search(game: type[Rules]) -> bool:
    """Whether a search can try moves without peeking."""
    return bool(game.perfect_information) or has_hook(game, "on_resample")


def levels(game: type[Rules]) -> tuple[str, ...]:
    """The levels of bot that play differently."""
    skilled = writes(game, "legal_moves") and (writes(game, "bot") or can_search(game))
    return BOT_LEVELS[: 1 + skilled] if has_bots(game) else ()


def entry(game: type[Rules]) -> GameEntry:
    """The game as lists show it."""
    sheet = rule_sheet(game)
    return GameEntry(
        game.name,
        describe(game),
        tuple(sizes(game)),
        {name: tuple(values) for name, values in game.choices.items()},
        has_bots(game),
        title(game),
        sheet if "\n\n" in sheet else "",
        levels(game),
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
    return _keyword_problem(game)


def _keyword_problem(game: type[Rules]) -> str | None:
    declared = game.__declared__
    if type(version(game)) is not int or not 0 <= version(game) < 1 << 31:
        return "must have a whole number for its version, such as version=2"
    if not (isinstance(title(game), str) and title(game).isprintable()):
        return 'must have one line for its title, such as title="Nim"'
    names = declared["teams"]
    if not (
        isinstance(names, list | tuple)
        and all(isinstance(name, str) and name.isprintable() for name in names)
        and len(set(names)) == len(names) != 1
    ):
        return 'must name two teams or more, such as teams=("Red", "Blue")'
    if len(names) > sizes(game)[0]:
        return f"has {len(names)} teams, so it needs as many players at least"
    if declared["bots_stand_in"] and not has_bots(game):
        return "has no bots to stand in: they need two seats, and legal_moves or bot"
    return None


def _place(game: type[Rules]) -> str:
    try:
        return f"{inspect.getfile(game)}:{inspect.getsourcelines(game)[1]}: "
    except (OSError, TypeError):
        return ""
