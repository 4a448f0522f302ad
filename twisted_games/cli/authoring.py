"""twisted-games list, new and check"""

import keyword
import re
import sys
from argparse import Namespace
from importlib.resources import files
from importlib.util import find_spec
from pathlib import Path
from string import Template

from twisted_games.checker.verdict import CheckFailed, examine
from twisted_games.cli.games import find_games
from twisted_games.cli.progress import Progress
from twisted_games.engine.catalogue import BadGame, entry
from twisted_games.events import Games
from twisted_games.plugin import installed
from twisted_games.protocols.narrator import Narrator

#: Exit statuses of `check`.
_FAULTY, _INCONCLUSIVE = 1, 3
_FILES = {
    "rules": "$module.py",
    "plugin": "twisted/plugins/${module}_plugin.py",
    "test": "test_$module.py",
    "pyproject": "pyproject.toml",
    "readme": "README.rst",
}


def list_games(args: Namespace) -> None:
    games = Games(tuple(entry(game.rules) for game in installed()))
    print(*Narrator().tell(games), sep="\n")


def new(args: Namespace) -> None:
    folder = Path(args.name)
    name = folder.name.lower()
    module = name.replace("-", "_")
    if not re.fullmatch(r"[a-z]([a-z0-9_-]*[a-z0-9])?", name):
        raise BadGame("A game's name is a letter, then letters, digits, - or _.")
    if folder.exists() and (folder.is_file() or any(folder.iterdir())):
        raise BadGame(f"{folder} already exists.")
    title = "".join(word.capitalize() for word in module.split("_"))
    if _is_taken(name, module, title):
        raise BadGame(f"The name {name} is taken by a command, a module or a keyword.")
    words = {"name": name, "module": module, "Class": title}
    for template, place in _FILES.items():
        source = files("twisted_games.cli") / "template" / f"{template}.tmpl"
        path = folder / Template(place).substitute(words)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(Template(source.read_text()).substitute(words))
    rules = folder / f"{module}.py"
    print(
        f"Wrote {folder}. The rules are in {rules}.",
        f"  Play it:   twisted-games play --local {rules}",
        f"  Serve it:  twistd -n game {rules}",
        f"  Check it:  twisted-games check {rules}",
        sep="\n",
    )


def _is_taken(name: str, module: str, title: str) -> bool:
    from twisted.application.service import IServiceMaker
    from twisted.plugin import getPlugins

    if keyword.iskeyword(module) or keyword.iskeyword(title):
        return True
    # A folder with no code in it, such as the one to be filled, is no module.
    spec = find_spec(module)
    commands = {maker.tapname for maker in getPlugins(IServiceMaker)}
    return title == "Rules" or name in commands or bool(spec and spec.origin)


def check(args: Namespace) -> None:
    statuses = []
    for game in find_games(args.file):
        progress = Progress(game.name)
        try:
            depth = examine(game, args.matches, args.seed, args.seconds, progress.show)
        except CheckFailed as failure:
            status, verdict = _FAULTY, str(failure)
        else:
            status, verdict = _INCONCLUSIVE, depth.doubt(game)
            if not verdict:
                status, verdict = 0, f"{game.name}: no fault found in random matches."
                verdict += f"\n  {str(depth).capitalize()}."
        progress.clear()
        print(verdict, flush=True)
        statuses.append(status)
    sys.exit(_FAULTY if _FAULTY in statuses else max(statuses))
