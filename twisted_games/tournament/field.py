"""
Finds the entrants that a command line names: bots' levels, files and folders.

A folder may hold anything that students have handed in. So each file in it is taken
for an entrant, for code that is not an entrant, or for data. No file is run to decide.
"""

import os
import symtable
import sys
import warnings
from collections import Counter
from collections.abc import Iterator, Sequence
from importlib.util import decode_source
from pathlib import Path
from typing import NamedTuple

from twisted_games.client.link import Failed
from twisted_games.commands import BOT_LEVELS
from twisted_games.engine.catalogue import has_bots
from twisted_games.engine.rules import Rules
from twisted_games.text import clean
from twisted_games.tournament.entrants import Entrant
from twisted_games.tournament.processes import Launcher
from twisted_games.tournament.programs import Program, PythonProgram
from twisted_games.tournament.runnable import is_meant_to_run

#: To parse a longer Python file would take too much memory.
_LONGEST_PARSED = 1 << 20
#: A file that does not enter is worth mentioning if it has one of these suffixes.
_CODE_SUFFIXES = (
    *(".py", ".ipynb", ".sh", ".js", ".ts", ".rb", ".pl", ".php", ".lua", ".r"),
    *(".c", ".cpp", ".cs", ".go", ".rs", ".hs", ".java", ".jar", ".kt", ".exe"),
)


class Field(NamedTuple):
    """Who takes part in a tournament, and who may have been meant to."""

    entrants: list[Entrant]
    #: A sentence for each file that may have been meant to enter, and did not.
    left_out: list[str]


def gather(words: Sequence[str], game: type[Rules], launcher: Launcher) -> Field:
    """Make an entrant for each bot and file that `words` stand for. Raises Failed."""
    names: list[str] = []
    left_out: list[str] = []
    for word in words:
        if word not in BOT_LEVELS and os.path.isdir(word):
            names += _entrants_in(Path(word), left_out)
        else:
            names.append(word)

    entrants = []
    for name, label in zip(names, _labels(names), strict=True):
        entrants.append(_make_entrant(name, label, game, launcher))
    return Field(entrants, left_out)


def _make_entrant(
    name: str, label: str, game: type[Rules], launcher: Launcher
) -> Entrant:
    if name in BOT_LEVELS:
        if not has_bots(game):
            raise Failed(f"{game.name} has no bots, so {name} cannot enter.")
        return Entrant(label, level=name)
    if not os.path.isfile(name):
        raise Failed(f"{name} does not exist.")
    # Links among the folders are resolved, so that each folder has only one name.
    path = Path(name).parent.resolve() / Path(name).name
    if is_python(name):
        return PythonProgram(label, path, launcher)
    return Program(label, path, launcher)


def _entrants_in(folder: Path, left_out: list[str]) -> list[str]:
    """
    The paths of the entrants in `folder` and below it.

    Any other code is mentioned on standard error. Unless it is an entrant's helper, it
    may be a student's failed entry, so a sentence on it is added to `left_out` too.
    """
    reasons = {path: _why_no_entrant(path) for path in _visible_files(folder)}
    entrants = [path for path, reason in reasons.items() if not reason]
    for path, reason in reasons.items():
        if reason and _is_code(path):
            sentence = clean(f"{path} {reason}.")
            print(f"Left out: {sentence}", file=sys.stderr)
            if not _is_a_helper(path, entrants, folder):
                left_out.append(sentence)
    # With "./" in front, a file called "easy" is not taken for the server's bot.
    return [os.path.join(".", path) for path in entrants]


def _visible_files(folder: Path) -> Iterator[Path]:
    for path in sorted(folder.rglob("*")):
        parts = path.relative_to(folder).parts
        if path.is_file() and not any(part.startswith((".", "__")) for part in parts):
            yield path


def _is_code(path: Path) -> bool:
    if path.suffix:  # Some file systems mark every data file as executable.
        return path.suffix.lower() in _CODE_SUFFIXES
    return os.access(path, os.X_OK)


def _is_a_helper(path: Path, entrants: Sequence[Path], named: Path) -> bool:
    """Whether `path` is in or below a subfolder of `named` with just one entrant."""
    for entrant in entrants:
        own = entrant.parent
        if own == named or not path.is_relative_to(own):
            continue
        if sum(other.is_relative_to(own) for other in entrants) == 1:
            return True
    return False


def _why_no_entrant(path: Path) -> str:
    """Words to follow the file's name, or an empty string if it is an entrant."""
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
    """Whether a file of this name is run as Python, and not as a program."""
    return name.lower().endswith(".py")


def _labels(names: Sequence[str]) -> list[str]:
    """
    A different label for each entrant.

    A label is the file's name without its suffix: "bot". If different files share that,
    it has the folder too: "ann/bot". If it is still taken, it has a number: "easy (2)".
    """
    paths = [Path(name).absolute() for name in names]
    files_by_stem = Counter(path.stem for path in set(paths))
    times_used: Counter[str] = Counter()
    labels = []
    for name, path in zip(names, paths, strict=True):
        if files_by_stem[path.stem] > 1 and name not in BOT_LEVELS:
            label = clean(f"{path.parent.name}/{path.stem}")
        else:
            label = clean(path.stem)
        times_used[label] += 1
        if times_used[label] > 1:
            label = f"{label} ({times_used[label]})"
        labels.append(label)
    return labels
