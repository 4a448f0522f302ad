"""The entrants that a command line names."""

import os
import symtable
import sys
import warnings
from collections import Counter
from collections.abc import Sequence
from importlib.util import decode_source
from pathlib import Path

from twisted_games.client.link import Failed
from twisted_games.commands import BOT_LEVELS
from twisted_games.engine.catalogue import has_bots
from twisted_games.engine.rules import Rules
from twisted_games.text import clean
from twisted_games.tournament.entrants import Entrant
from twisted_games.tournament.executables import Executable
from twisted_games.tournament.launchers import Launcher
from twisted_games.tournament.python_files import PythonFile
from twisted_games.tournament.runnable import is_meant_to_run

#: To parse a longer Python file would take too much memory.
_LONGEST_PARSED = 1 << 20


def entrants(
    words: Sequence[str], game: type[Rules], launcher: Launcher
) -> list[Entrant]:
    found: list[Entrant] = []
    words = [one for word in words for one in _expanded(word)]
    for word, label in zip(words, _labels(words), strict=True):
        if word in BOT_LEVELS:
            if not has_bots(game):
                raise Failed(f"{game.name} has no bots, so {word} cannot enter.")
            found.append(Entrant(label, word))
        elif not os.path.isfile(word):
            raise Failed(f"{word} does not exist.")
        else:
            kind = PythonFile if is_python(word) else Executable
            found.append(kind(label, _located(word), launcher))
    return found


def _located(word: str) -> Path:
    """Its path with no link among the folders, so that each folder has one name."""
    path = Path(word)
    return path.parent.resolve() / path.name


def _expanded(word: str) -> list[str]:
    """A folder stands for the entrants in it and below it. The rest is named."""
    if word in BOT_LEVELS or not os.path.isdir(word):
        return [word]
    found = []
    for path in sorted(Path(word).rglob("*")):
        hidden = any(
            part.startswith((".", "__")) for part in path.relative_to(word).parts
        )
        if path.is_file() and not hidden:
            if why := _why_no_entrant(path):
                print(clean(f"Left out: {path} {why}."), file=sys.stderr)
            else:
                found.append(os.path.join(".", path))
    return found


def _why_no_entrant(path: Path) -> str:
    if is_python(path.name):
        return "" if has_choose(path) else "has no choose"
    return "" if is_meant_to_run(path) else "is no program, as it has no #! line"


def has_choose(path: Path) -> bool:
    """
    Whether a Python file has a global called `choose`, or was meant to have one.

    A module that only uses the word must not count. It would be taken for a rival,
    and so be hidden from the entrant that imports it.
    """
    source = path.read_bytes()
    if len(source) > _LONGEST_PARSED:
        return b"choose" in source
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            table = symtable.symtable(decode_source(source), path.name, "exec")
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return b"choose" in source  # It enters, so that the report says what is wrong.
    return "choose" in table.get_identifiers()


def is_python(name: str) -> bool:
    return name.lower().endswith(".py")


def _labels(words: Sequence[str]) -> list[str]:
    """A file's name; where several share one, with its folder; else with a number."""
    paths = [Path(word).absolute() for word in words]
    stems = Counter(path.stem for path in set(paths))
    seen: Counter[str] = Counter()
    labels = []
    for word, path in zip(words, paths, strict=True):
        shared = stems[path.stem] > 1 and word not in BOT_LEVELS
        label = clean(f"{path.parent.name}/{path.stem}" if shared else path.stem)
        seen[label] += 1
        labels.append(f"{label} ({seen[label]})" if seen[label] > 1 else label)
    return labels
