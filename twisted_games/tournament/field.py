"""The entrants that a command line names."""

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
from twisted_games.tournament.executables import Executable
from twisted_games.tournament.launchers import Launcher
from twisted_games.tournament.python_files import PythonFile
from twisted_games.tournament.runnable import is_meant_to_run

#: To parse a longer Python file would take too much memory.
_LONGEST_PARSED = 1 << 20
#: A file with another suffix is taken for data, unless it starts as a program does.
_CODE_SUFFIXES = (
    *(".py", ".ipynb", ".sh", ".js", ".ts", ".rb", ".pl", ".php", ".lua", ".r"),
    *(".c", ".cpp", ".cs", ".go", ".rs", ".hs", ".java", ".jar", ".kt", ".exe"),
)


class Field(NamedTuple):
    entrants: list[Entrant]
    #: A sentence for each file that may have been meant to enter, and did not.
    left_out: list[str]


def gather(words: Sequence[str], game: type[Rules], launcher: Launcher) -> Field:
    left_out: list[str] = []
    found: list[Entrant] = []
    words = [one for word in words for one in _expanded(word, left_out)]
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
    return Field(found, left_out)


def _located(word: str) -> Path:
    """Its path with no link among the folders, so that each folder has one name."""
    path = Path(word)
    return path.parent.resolve() / path.name


def _expanded(word: str, left_out: list[str]) -> list[str]:
    """
    A folder stands for the entrants in it and below it.

    Other code is named at once. Unless it is an entrant's helper, it may be a student's
    failed entry, so it is added to `left_out` too.
    """
    if word in BOT_LEVELS or not os.path.isdir(word):
        return [word]
    folder = Path(word)
    reasons = {path: _why_no_entrant(path) for path in _visible_files(folder)}
    found = [path for path, why in reasons.items() if not why]
    for path, why in reasons.items():
        if why and _is_code(path):
            sentence = clean(f"{path} {why}.")
            print(f"Left out: {sentence}", file=sys.stderr)
            if not _is_a_helper(path, found, folder):
                left_out.append(sentence)
    return [os.path.join(".", path) for path in found]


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
    """Whether it is in or below a subfolder of `named` that is one entrant's own."""
    for entrant in entrants:
        own = entrant.parent
        if own == named or not path.is_relative_to(own):
            continue
        if sum(other.is_relative_to(own) for other in entrants) == 1:
            return True
    return False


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
