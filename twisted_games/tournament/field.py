"""The entrants that a command line names."""

import os
import sys
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from twisted_games.client.link import Failed
from twisted_games.commands import BOT_LEVELS
from twisted_games.engine.catalogue import has_bots
from twisted_games.engine.rules import Rules
from twisted_games.text import clean
from twisted_games.tournament.entrants import Entrant
from twisted_games.tournament.executables import Executable
from twisted_games.tournament.processes import Reaper
from twisted_games.tournament.python_files import PythonFile

#: How a program starts on Linux, and on macOS.
_COMPILED = b"\x7fELF", b"\xcf\xfa\xed\xfe"


def entrants(words: Sequence[str], game: type[Rules], reaper: Reaper) -> list[Entrant]:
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
            kind = PythonFile if _is_python(word) else Executable
            found.append(kind(label, Path(word), reaper))
    return found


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
            if _is_entrant(path):
                found.append(os.path.join(".", path))
            else:
                why = "has no choose" if _is_python(path.name) else "is no program"
                print(clean(f"Left out: {path} {why}."), file=sys.stderr)
    return found


def _is_entrant(path: Path) -> bool:
    with open(path, "rb") as file:
        if _is_python(path.name):
            return b"choose" in file.read()
        return file.read(4).startswith((b"#!", *_COMPILED))


def _is_python(name: str) -> bool:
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
