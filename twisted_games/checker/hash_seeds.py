"""Plays scripts again in another Python, whose sets come in another order."""

import os
import subprocess
import sys
from functools import reduce
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec import Struct, json

from twisted_games.checker.scripts import Script, first_difference
from twisted_games.engine.rules import Rules
from twisted_games.loading import FILE_MODULE, import_file

#: Whether this is that other Python. Importing a script may call `check` again.
IS_CHILD = "TWISTED_GAMES_CHECKING" in os.environ


class OutOfReach(Exception):
    """Another process cannot import the game."""


class _Order(Struct):
    path: list[str]
    module: str
    file: str
    name: str
    scripts: list[Script]


def differences(
    game: type[Rules], scripts: list[Script], hash_seed: int
) -> list[int | None]:
    """`first_difference` for each script, under the given PYTHONHASHSEED."""
    file = getattr(sys.modules.get(game.__module__), "__file__", None)
    if "<locals>" in game.__qualname__ or not file:
        raise OutOfReach("it is not at the top level of a file")
    order = _Order(sys.path, game.__module__, file, game.__qualname__, scripts)
    settings = {
        "PYTHONHASHSEED": str(hash_seed),
        "PYTHONPATH": os.pathsep.join(sys.path),
        "TWISTED_GAMES_CHECKING": "1",
    }
    with TemporaryDirectory() as folder:
        # A file, since the game is free to print.
        answer = Path(folder, "answer.json")
        child = subprocess.run(
            [sys.executable, "-m", __name__, answer],
            input=json.encode(order),
            env={**os.environ, **settings},
            capture_output=True,
        )
        if not answer.exists():
            last_words = child.stderr.decode(errors="replace").splitlines()
            raise OutOfReach(last_words[-1] if last_words else "it ended early")
        return json.decode(answer.read_bytes(), type=list[int | None])


def _answer() -> None:
    answer = Path(sys.argv.pop())
    order = json.decode(sys.stdin.buffer.read(), type=_Order)
    sys.path[:] = order.path
    from_file = order.module == "__main__" or order.module.startswith(FILE_MODULE)
    module = import_file(order.file) if from_file else import_module(order.module)
    game = reduce(getattr, order.name.split("."), module)
    found = [first_difference(game, script) for script in order.scripts]  # type: ignore[arg-type]
    answer.write_bytes(json.encode(found))


if __name__ == "__main__":
    _answer()
