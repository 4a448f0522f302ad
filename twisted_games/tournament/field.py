"""The entrants that a command line names."""

import os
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


def entrants(words: Sequence[str], game: type[Rules], reaper: Reaper) -> list[Entrant]:
    found: list[Entrant] = []
    for word, label in zip(words, _labels(words), strict=True):
        if word in BOT_LEVELS:
            if not has_bots(game):
                raise Failed(f"{game.name} has no bots, so {word} cannot enter.")
            found.append(Entrant(label, word))
        elif not os.path.isfile(word):
            what = "is a folder" if os.path.isdir(word) else "does not exist"
            raise Failed(f"{word} {what}. An entrant is a file, easy or hard.")
        else:
            kind = PythonFile if word.lower().endswith(".py") else Executable
            found.append(kind(label, Path(word), reaper))
    return found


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
