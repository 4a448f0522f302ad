"""
Reads what a game's class declares, and checks that the class can be served.

These are functions rather than methods of `Rules`, because every plain name on that
class belongs to the game's author. They assume that `validate` has accepted it.
"""

import inspect
import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from twisted_games.commands import BOT_LEVELS
from twisted_games.engine.images import (
    LARGEST_FOLDER,
    LARGEST_IMAGE,
    MEGABYTE,
    image_files,
)
from twisted_games.engine.rules import Rules
from twisted_games.events import GameEntry, Refused

_GAME_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]*")
#: An option's name or value, which must survive being typed as name=value.
_OPTION_WORD = re.compile(r"[^\s=]+")
_SERVERS_OPTIONS = ("clock", "private")
_READ_ONLY_ATTRIBUTES = ("names", "active", "options", "random")
#: A version must fit the store's 32-bit column.
_HIGHEST_VERSION = 2**31 - 1


class BadGame(Exception):
    """A game cannot be served. The message gives the file, the line and the cause."""


# What a game declares


def writes(game: type[Rules], method: str) -> bool:
    """Whether `game` has a `method` of its own, rather than none or that of `Rules`."""
    return getattr(game, method, None) is not getattr(Rules, method, None)


def has_hook(game: type[Rules], name: str) -> bool:
    """Whether `game` has a method with this name, such as "on_chat"."""
    return callable(getattr(game, name, None))


def sizes(game: type[Rules]) -> range:
    """Return the numbers of players that `game` allows."""
    players = game.players
    return players if isinstance(players, range) else range(players, players + 1)


def is_solo(game: type[Rules]) -> bool:
    """Whether the game can have only one player."""
    return sizes(game)[-1] == 1


def version(game: type[Rules]) -> int:
    """Return the rules' version. A match goes on only under its own version."""
    return game.__declared__["version"]


def title(game: type[Rules]) -> str:
    """Return what people call the game, or "" if they go by its name."""
    return game.__declared__["title"]


def teams(game: type[Rules]) -> tuple[str, ...]:
    """Return the names of the game's teams. Most games have none."""
    return tuple(game.__declared__["teams"])


def lowest_wins(game: type[Rules]) -> bool:
    """Whether a lower score is a better one."""
    return game.__declared__["lowest_wins"]


def images(game: type[Rules]) -> Path | None:
    """Return the game's folder of images, or None if it has none."""
    folder = game.__images__
    return folder if isinstance(folder, Path) else None


def rule_sheet(game: type[Rules]) -> str:
    """Return the docstring of the class, or else of its nearest base below `Rules`."""
    for base in game.__mro__:
        if base is Rules:
            break
        if base.__doc__:
            return inspect.cleandoc(base.__doc__)
    return ""


def describe(game: type[Rules]) -> str:
    """Return the first paragraph of the rule sheet, on one line."""
    first_paragraph, _, _ = rule_sheet(game).partition("\n\n")
    return " ".join(first_paragraph.split())


def has_bots(game: type[Rules]) -> bool:
    """Whether there is a seat for a bot, and a way for it to find a move."""
    return sizes(game)[-1] > 1 and (writes(game, "legal_moves") or writes(game, "bot"))


def can_search(game: type[Rules]) -> bool:
    """Whether a search can try moves without reading the other seats' secrets."""
    return bool(game.perfect_information) or has_hook(game, "on_resample")


def _bot_levels(game: type[Rules]) -> tuple[str, ...]:
    """Return the levels of bot that play differently from one another."""
    if not has_bots(game):
        return ()
    has_skilled_bot = writes(game, "bot") or can_search(game)
    if has_skilled_bot and writes(game, "legal_moves"):
        return BOT_LEVELS
    return BOT_LEVELS[:1]


def entry(game: type[Rules]) -> GameEntry:
    """Describe the game for the list of games."""
    sheet = rule_sheet(game)
    is_more_than_description = "\n\n" in sheet
    return GameEntry(
        game.name,
        describe(game),
        tuple(sizes(game)),
        {name: tuple(values) for name, values in game.choices.items()},
        has_bots(game),
        title(game),
        sheet if is_more_than_description else "",
        _bot_levels(game),
    )


# A room's options


def choose_size_and_options(
    game: type[Rules], players: int | None, options: Mapping[str, object] | None
) -> tuple[int, dict[str, str]]:
    """
    Return the number of players and the options for a match that a program asks for.

    None stands for the fewest players, or the default options. Raises BadGame for a
    faulty game, and ValueError for what the game does not allow.
    """
    validate(game)
    size = sizes(game)[0] if players is None else players
    if size not in sizes(game):
        raise ValueError(f"{game.name} is not for {size} players")
    asked = {name: str(value) for name, value in (options or {}).items()}
    try:
        return size, choose(game, asked)
    except Refused as refusal:
        raise ValueError(refusal.message) from None


def choose(game: type[Rules], asked: Mapping[str, str]) -> dict[str, str]:
    """
    Return a value for each of the game's choices: the one asked for, or the default.

    Case does not matter. Raises Refused for a name or a value that the game lacks.
    """
    options = {name: values[0] for name, values in game.choices.items()}
    for asked_name, asked_value in asked.items():
        name = _find_word(asked_name, game.choices)
        if name is None:
            known = ", ".join(game.choices) or "none"
            raise Refused(
                "bad_arguments",
                f"{game.name} has no option {asked_name}. Its options: {known}.",
            )
        value = _find_word(asked_value, game.choices[name])
        if value is None:
            values = ", ".join(game.choices[name])
            raise Refused("bad_arguments", f"{name} must be one of: {values}.")
        options[name] = value
    return options


def choose_again(game: type[Rules], chosen: Mapping[str, str]) -> dict[str, str]:
    """Return a stored room's options, with defaults for those no longer offered."""
    return {
        name: chosen[name] if chosen.get(name) in values else values[0]
        for name, values in game.choices.items()
    }


def _find_word(word: str, known: Iterable[str]) -> str | None:
    """Return `word` if it is known, or else the first that differs only in case."""
    alike = [other for other in known if other.casefold() == word.casefold()]
    if word in alike:
        return word
    return alike[0] if alike else None


# Checking a class. Each `_problem_with` function returns the first mistake that it
# finds, as the rest of a sentence that starts with the class's name, or else None.


def validate(game: object) -> None:
    """Raise BadGame unless `game` is a complete subclass of Rules."""
    if not (isinstance(game, type) and issubclass(game, Rules)):
        raise BadGame(f"{game!r} is not a subclass of twisted_games.Rules")
    problem = (
        _problem_with_name(game)
        or _problem_with_methods(game)
        or _problem_with_players(game)
        or _problem_with_choices(game)
        or _problem_with_declarations(game)
        or _problem_with_images(game)
    )
    if problem:
        raise BadGame(f"{_file_and_line(game)}{game.__name__} {problem}")


def _problem_with_name(game: type[Rules]) -> str | None:
    name = getattr(game, "name", None)
    if not (isinstance(name, str) and _GAME_NAME.fullmatch(name)):
        return 'needs a name of letters, digits, - or _, such as: name = "nim"'
    return None


def _problem_with_methods(game: type[Rules]) -> str | None:
    for method in "setup", "play", "view":
        if not writes(game, method):
            return f"has no {method} method"
    if not (writes(game, "legal_moves") or writes(game, "parse")):
        return "has no legal_moves method (or parse, for free-form moves)"
    for attribute in _READ_ONLY_ATTRIBUTES:
        if writes(game, attribute):
            return f"defines {attribute}, which is read-only: the server sets it"
    return None


def _problem_with_players(game: type[Rules]) -> str | None:
    counts = sizes(game) if isinstance(game.players, int | range) else None
    if not counts or counts[0] < 1 or counts.step < 0:
        return "must set players to a number or a rising range, from 1 up"
    return None


def _problem_with_choices(game: type[Rules]) -> str | None:
    if not isinstance(game.choices, Mapping):
        return 'must set choices to a dict, such as {"size": ("3", "4")}'
    for option, values in game.choices.items():
        if str(option).lower() in _SERVERS_OPTIONS:
            return f"has a choice called {option}, which the server uses itself"
        has_values = isinstance(values, list | tuple) and len(values) > 0
        if not (has_values and all(map(_is_option_word, [option, *values]))):
            return f"must give the choice {option!r} a tuple of one-word strings"
    return None


def _problem_with_declarations(game: type[Rules]) -> str | None:
    if type(version(game)) is not int or not 0 <= version(game) <= _HIGHEST_VERSION:
        return "must have a whole number for its version, such as version=2"
    if not _is_one_line(title(game)):
        return 'must have one line for its title, such as title="Nim"'
    if not _are_team_names(game.__declared__["teams"]):
        return 'must name two teams or more, such as teams=("Red", "Blue")'
    if len(teams(game)) > sizes(game)[0]:
        return f"has {len(teams(game))} teams, so it needs as many players at least"
    if game.__declared__["bots_stand_in"] and not has_bots(game):
        return "has no bots to stand in: they need two seats, and legal_moves or bot"
    return None


def _problem_with_images(game: type[Rules]) -> str | None:
    if game.__images__ is None:
        return None
    folder = images(game)
    if folder is None:
        return 'must name a folder for its images, such as images="pieces"'
    try:
        if not folder.is_dir():
            return f"has its images in {folder}, but there is no such folder"
        return _problem_with_image_files(image_files(folder))
    except OSError as error:
        return f"has images that cannot be read: {error}"


def _problem_with_image_files(files: Iterable[Path]) -> str | None:
    total = 0
    for file in files:
        if not os.access(file, os.R_OK):
            return f"has an image that cannot be read: {file}"
        size = file.stat().st_size
        if size > LARGEST_IMAGE:
            return f"has an image of more than {LARGEST_IMAGE // MEGABYTE} MB: {file}"
        total += size
    if total > LARGEST_FOLDER:
        return f"has more than {LARGEST_FOLDER // MEGABYTE} MB of images"
    return None


def _is_option_word(value: object) -> bool:
    return isinstance(value, str) and _OPTION_WORD.fullmatch(value) is not None


def _is_one_line(value: object) -> bool:
    return isinstance(value, str) and value.isprintable()


def _are_team_names(names: object) -> bool:
    """Whether these are no names at all, or at least two that all differ."""
    if not (isinstance(names, list | tuple) and all(map(_is_one_line, names))):
        return False
    return len(names) != 1 and len(set(names)) == len(names)


def _file_and_line(game: type[Rules]) -> str:
    """Return "FILE:LINE: " for the class, or "" if its source cannot be found."""
    try:
        _, line = inspect.getsourcelines(game)
        return f"{inspect.getfile(game)}:{line}: "
    except (OSError, TypeError):
        return ""
