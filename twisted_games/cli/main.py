"""The twisted-games command: its arguments, and one line for any mistake."""

import argparse
import io
import math
import os
import sys
from collections.abc import Callable, Sequence
from importlib import import_module
from importlib.metadata import version
from typing import NoReturn

from twisted_games.client.link import Failed
from twisted_games.commands import BOT_LEVELS
from twisted_games.engine.catalogue import BadGame
from twisted_games.events import Refused
from twisted_games.store.address import without_passwords
from twisted_games.store.interface import StoreError
from twisted_games.text import clean

_STORE = "a server's SQLite file or postgresql:// URL"


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        message = without_passwords(clean(message))
        self.exit(2, f"{self.prog}: {message} (see {self.prog} --help)\n")


def _whole(least: int, most: int = sys.maxsize) -> Callable[[str], int]:
    def read(text: str) -> int:
        if not (text.isascii() and text.isdigit() and least <= int(text) <= most):
            end = "up" if most == sys.maxsize else f"to {most}"
            raise argparse.ArgumentTypeError(
                f"{text} is not a whole number from {least} {end}"
            )
        return int(text)

    return read


def _seconds(text: str) -> float:
    try:
        if 0 <= float(text) < math.inf:
            return float(text)
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"{text} is not a number of seconds")


def _option(text: str) -> str:
    if "=" not in text or len(text.split()) != 1:
        raise argparse.ArgumentTypeError(f"{text} is not NAME=VALUE")
    return text


def _play(parser: _Parser) -> None:
    add = parser.add_argument
    add("game", metavar="GAME", help="a game's name, or a .py file")
    add("host", metavar="HOST", nargs="?", help="default: localhost")
    add("port", metavar="PORT", nargs="?", type=_whole(1, 65535))
    add("--local", action="store_true", help="play with no server")
    who = parser.add_mutually_exclusive_group().add_argument
    who("--name", default="", type=clean, help="the name that others see")
    who(
        "--login",
        metavar="NAME",
        type=clean,
        help="an account; asks for its password once",
    )
    who("--logout", metavar="NAME", type=clean, help="end that login, and do not play")
    add("--option", action="append", default=[], type=_option, metavar="NAME=VALUE")
    way = parser.add_mutually_exclusive_group().add_argument
    way("--bot", nargs="?", const="hard", choices=BOT_LEVELS, help="play the computer")
    way("--create", action="store_true", help="open a room")
    way("--join", metavar="CODE", type=clean, help="join a room")
    way("--watch", metavar="CODE", type=clean, help="watch a room")
    add("--tls", action="store_true", help="connect with TLS, and verify the server")
    add("--ca", metavar="FILE", help="with TLS, trust the certificates in this file")
    add(
        "--reconnect",
        metavar="SECONDS",
        type=_seconds,
        help="how long to try after a drop (default: while a seat is kept, or 60)",
    )


def _new(parser: _Parser) -> None:
    parser.add_argument("name", metavar="NAME", help="the game, and its new folder")


def _check(parser: _Parser) -> None:
    add = parser.add_argument
    add("file", metavar="FILE", help="a .py file, or an installed game's name")
    add("--matches", type=_whole(1), default=100, help="default: %(default)s")
    add(
        "--seconds",
        type=_seconds,
        default=60,
        help="about so long at most, for each game (default: 60)",
    )
    add("--seed", type=_whole(0), default=0, help="default: %(default)s")


def _history(parser: _Parser) -> None:
    add = parser.add_argument
    add("store", metavar="STORE", help=_STORE)
    add("--limit", type=_whole(0), default=100, help="default: 100; 0 lists all")
    add("--private", action="store_true", help="list private rooms' matches instead")
    add("--json", action="store_true", help="print the native protocol's event")


def _replay(parser: _Parser) -> None:
    add = parser.add_argument
    add("store", metavar="STORE", help=_STORE)
    add("match", metavar="MATCH", type=clean, help="an id from the history")
    add("--game", metavar="FILE", help="the rules, if the game is not installed")
    add("--json", action="store_true", help="print the native protocol's event")


def _copy(parser: _Parser) -> None:
    add = parser.add_argument
    add("store", metavar="STORE", help=f"{_STORE}, which may be in use")
    add("to", metavar="TO", help="a new file, or the URL of a database with no store")


def _tournament(parser: _Parser) -> None:
    add = parser.add_argument
    add("game", metavar="GAME", help="a game's name, or a .py file")
    add(
        "entrants",
        metavar="ENTRANT",
        nargs="+",
        help="a .py file with choose(state), a program, a folder of those, "
        "easy or hard",
    )
    add("--rounds", type=_whole(1, 10_000), default=1, help="default: %(default)s")
    add(
        "--clock",
        metavar="SECONDS",
        type=_seconds,
        default=5,
        help="for each move; 0 is unlimited (default: %(default)s)",
    )
    add("--option", action="append", default=[], type=_option, metavar="NAME=VALUE")
    add(
        "--store",
        metavar="FILE",
        default="tournament.db",
        help="for the replays, or 'memory' (default: %(default)s)",
    )
    for flag, what in ("--csv", "the standings"), ("--json", "every result"):
        add(
            flag,
            metavar="FILE",
            nargs="?",
            const="-",
            help=f"write {what}; with no FILE, print",
        )
    confinement = parser.add_mutually_exclusive_group().add_argument
    confinement(
        "--memory",
        metavar="MIB",
        type=_whole(64, 1 << 30),
        default=1024,
        help="for each entrant (default: %(default)s)",
    )
    confinement(
        "--no-sandbox",
        action="store_true",
        help="run the entrants with all of your rights, and with no cap on memory",
    )


def _admin(parser: _Parser) -> None:
    add = parser.add_argument
    add("path", metavar="PATH", help="the socket of a server's --admin")
    add(
        "command",
        metavar="COMMAND",
        nargs="*",
        help="such as WHO; with none, lists all",
    )


def _load(parser: _Parser) -> None:
    add = parser.add_argument
    add("host", metavar="HOST")
    add("port", metavar="PORT", type=_whole(1, 65535))
    add("--game", type=clean, help="default: the one that the greeting suggests")
    add("--matches", type=_whole(1), default=200, help="at once (default: 200)")
    add("--seconds", type=_seconds, default=10, help="default: %(default)s")
    add("--pace", type=_seconds, default=0, help="seconds between a match's moves")
    add("--json", action="store_true", help="print the result as JSON")


#: Each command's function, which is imported only when needed; arguments; and help.
_COMMANDS: dict[str, tuple[str, Callable[[_Parser], None], str]] = {
    "play": ("play.play", _play, "play a game on a server, or here"),
    "list": ("authoring.list_games", lambda _: None, "list the installed games"),
    "new": ("authoring.new", _new, "start a game of your own"),
    "check": ("authoring.check", _check, "look for faults in a game's rules"),
    "history": ("history.history", _history, "list a store's finished matches"),
    "replay": ("history.replay", _replay, "show a finished match"),
    "copy": ("copy.copy", _copy, "back up a store, or move it to or from PostgreSQL"),
    "tournament": ("tournament.tournament", _tournament, "have bots all play all"),
    "admin": ("admin.admin", _admin, "moderate a running server"),
    "load": ("load.load", _load, "measure your own server with many matches"),
}


def _parse(argv: Sequence[str]) -> tuple[str, argparse.Namespace]:
    top = _Parser("twisted-games", description="Play, write and look after games.")
    top.add_argument("--version", action="version", version=version("twisted_games"))
    commands = top.add_subparsers(metavar="COMMAND", dest="command", required=True)
    for name, (_, _, purpose) in _COMMANDS.items():
        commands.add_parser(name, help=purpose, add_help=False)
    command = top.parse_args(argv[:1] or ["--help"]).command
    function, add_arguments, purpose = _COMMANDS[command]
    parser = _Parser(f"twisted-games {command}", description=purpose)
    add_arguments(parser)
    # A parser of its own, since subparsers cannot take flags among plain arguments.
    return function, parser.parse_intermixed_args(argv[1:])


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    function, args = _parse(sys.argv[1:])
    module, name = function.split(".")
    try:
        getattr(import_module(f"twisted_games.cli.{module}"), name)(args)
        sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # For the flush at exit.
        sys.exit(1)
    except (BadGame, Failed, Refused, StoreError, OSError) as error:
        sys.exit(clean(str(error)))
    except KeyboardInterrupt:
        sys.exit(130)
