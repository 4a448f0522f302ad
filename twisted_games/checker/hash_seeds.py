"""
Plays scripts again in a child process that has another PYTHONHASHSEED.

The order of a set of strings differs from one Python process to the next. A game that
depends on it repeats itself within one process, and then fails to replay after the
server's first restart. Only a second process can show that.

The child runs this module. It reads a `_Job` from its standard input, and writes its
answer to a file, since the game is free to print.
"""

import os
import subprocess
import sys
from importlib import import_module
from operator import attrgetter
from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec import Struct, json

from twisted_games.checker.scripts import Script, first_difference
from twisted_games.engine.rules import Rules
from twisted_games.loading import FILE_MODULE, import_file

_CHILD_VARIABLE = "TWISTED_GAMES_CHECKING"
#: Whether this is the child. There `check` must do nothing, because importing the
#: game's file may call it again.
IS_CHILD = _CHILD_VARIABLE in os.environ


class CannotImport(Exception):
    """The child process cannot import the game."""


class _Job(Struct):
    """Where the child finds the game, and what it is to play."""

    sys_path: list[str]
    module: str
    file: str
    qualified_name: str
    scripts: list[Script]


def differences(
    game: type[Rules], scripts: list[Script], hash_seed: int
) -> list[int | None]:
    """Return each script's `first_difference` under a hash seed, or CannotImport."""
    file = getattr(sys.modules.get(game.__module__), "__file__", None)
    if "<locals>" in game.__qualname__ or not file:
        raise CannotImport("it is not at the top level of a file")
    job = _Job(sys.path, game.__module__, file, game.__qualname__, scripts)
    environment = {
        **os.environ,
        "PYTHONHASHSEED": str(hash_seed),
        "PYTHONPATH": os.pathsep.join(sys.path),
        _CHILD_VARIABLE: "1",
    }
    with TemporaryDirectory() as folder:
        answer_file = Path(folder, "answer.json")
        child = subprocess.run(
            [sys.executable, "-m", __name__, answer_file],
            input=json.encode(job),
            env=environment,
            capture_output=True,
        )
        if not answer_file.exists():
            errors = child.stderr.decode(errors="replace").splitlines()
            raise CannotImport(errors[-1] if errors else "it ended early")
        return json.decode(answer_file.read_bytes(), type=list[int | None])


def _run_as_child() -> None:
    # The argument is taken away, since the game's file may read sys.argv.
    answer_file = Path(sys.argv.pop())
    job = json.decode(sys.stdin.buffer.read(), type=_Job)
    sys.path[:] = job.sys_path
    if job.module == "__main__" or job.module.startswith(FILE_MODULE):
        module = import_file(job.file)
    else:
        module = import_module(job.module)
    game = attrgetter(job.qualified_name)(module)
    found = [first_difference(game, script) for script in job.scripts]
    answer_file.write_bytes(json.encode(found))


if __name__ == "__main__":
    _run_as_child()
