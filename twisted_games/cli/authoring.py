"""The commands for a game's author: ``twisted-games list``, ``new`` and ``check``."""

import keyword
import re
import sys
from argparse import Namespace
from importlib.resources import files
from importlib.util import find_spec
from pathlib import Path
from string import Template

from twisted.application.service import IServiceMaker
from twisted.plugin import getPlugins

from twisted_games.checker.verdict import CheckFailed, examine
from twisted_games.cli.games import find_games
from twisted_games.cli.progress import Progress
from twisted_games.engine.catalogue import BadGame, entry
from twisted_games.engine.rules import Rules
from twisted_games.events import Games
from twisted_games.plugin import DEFAULT_PORT, installed
from twisted_games.protocols.narrator import Narrator


def list_games(args: Namespace) -> None:
    """List the installed games, as the GAMES command would."""
    games = Games(tuple(entry(game.rules) for game in installed()))
    print(*Narrator().tell(games), sep="\n")


# twisted-games new

#: Each file of a new project, and the template that it is made from.
_PROJECT = {
    "$module.py": "rules.tmpl",
    "test_$module.py": "test.tmpl",
    "twisted/plugins/${module}_plugin.py": "plugin.tmpl",
    "pyproject.toml": "pyproject.tmpl",
    "README.rst": "readme.tmpl",
}
#: The same for a project with a wire format of its own.
_PROJECT_WITH_PROTOCOL = {
    **_PROJECT,
    "${module}_protocol.py": "protocol.tmpl",
    "test_${module}_protocol.py": "protocol_test.tmpl",
    "twisted/plugins/${module}_plugin.py": "protocol_plugin.tmpl",
    "README.rst": "protocol_readme.tmpl",
}
#: The templates use these names, so the class of a game's rules must have another.
_USED_CLASS_NAMES = (
    *("Rules", "Data", "Game", "GameFactory", "GameProtocol", "GameService"),
    *("Client", "Clock", "ScriptedMatch", "StringTransport", "TestCase"),
)


def new(args: Namespace) -> None:
    """Write a project with a small working game into a new or empty folder."""
    folder = Path(args.name)
    name = folder.name.lower()
    module = name.replace("-", "_")
    if not re.fullmatch(r"[a-z]([a-z0-9_-]*[a-z0-9])?", name):
        raise BadGame("A game's name is a letter, then letters, digits, - or _.")
    if folder.exists() and (folder.is_file() or any(folder.iterdir())):
        raise BadGame(f"{folder} already exists.")
    modules = [module, f"{module}_protocol"] if args.protocol else [module]
    if _is_taken(name, modules):
        raise BadGame(f"The name {name} is taken by a command, a module or a keyword.")

    values = {
        "name": name,
        "module": module,
        "modules": ", ".join(f'"{each}"' for each in modules),
        "Class": _class_name(module),
        "port": DEFAULT_PORT,
    }
    project = _PROJECT_WITH_PROTOCOL if args.protocol else _PROJECT
    for file_name, template in project.items():
        text = (files("twisted_games.cli") / "template" / template).read_text()
        path = folder / Template(file_name).substitute(values)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(Template(text).substitute(values))

    rules = folder / f"{module}.py"
    print(f"Wrote {folder}. The rules are in {rules}.")
    if args.protocol:
        print(f"The protocol is in {folder / f'{module}_protocol.py'}.")
        print(f"  Work on it:  twisted-games dev {rules}")
        print(f"  Install it:  cd {folder} && pip install -e .")
        print("  Test it:     python -m unittest")
        print(f"  Serve it:    twistd -n {name}")
        print(f"  Play it:     nc localhost {DEFAULT_PORT}, and type BOT")
    else:
        print(f"  Work on it:  twisted-games dev {rules}")
        print(f"  Play it:     twisted-games play --local {rules}")
        print(f"  Serve it:    twistd -n game {rules}")
        print(f"  Check it:    twisted-games check {rules}")


def _class_name(module: str) -> str:
    name = "".join(word.capitalize() for word in module.split("_"))
    if keyword.iskeyword(name) or name in _USED_CLASS_NAMES:
        return f"My{name}"
    return name


def _is_taken(name: str, modules: list[str]) -> bool:
    """Whether the project would clash with Python, or with anything installed."""
    for module in modules:
        spec = find_spec(module)
        # A folder with no code in it, such as the one to be filled, has no origin.
        if keyword.iskeyword(module) or (spec is not None and spec.origin):
            return True
    return any(command.tapname == name for command in getPlugins(IServiceMaker))


# twisted-games check

#: Its exit statuses.
_SOUND = 0
_FAULTY = 1
_INCONCLUSIVE = 3


def check(args: Namespace) -> None:
    """Play random matches of each game in a file, and exit with the worst verdict."""
    statuses = [_check_game(game, args) for game in find_games(args.file)]
    if _FAULTY in statuses:
        sys.exit(_FAULTY)
    sys.exit(_INCONCLUSIVE if _INCONCLUSIVE in statuses else _SOUND)


def _check_game(game: type[Rules], args: Namespace) -> int:
    """Print the verdict on one game, and return its status."""
    progress = Progress(game.name)
    try:
        depth = examine(game, args.matches, args.seed, args.seconds, progress.show)
    except CheckFailed as failure:
        progress.clear()
        print(failure, flush=True)
        return _FAULTY

    progress.clear()
    doubt = depth.doubt(game)
    if doubt:
        print(doubt, flush=True)
        return _INCONCLUSIVE
    print(f"{game.name}: no fault found in random matches.")
    print(f"  {str(depth).capitalize()}.", flush=True)
    return _SOUND
