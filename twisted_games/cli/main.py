"""
The entry point of the twisted-games command, and the arguments of all its commands.

A command's own module is imported only when that command runs, so that none waits for
another's imports. Any mistake, in the arguments or later, is reported in one line.
"""

import argparse
import io
import math
import os
import sys
from collections.abc import Callable, Sequence
from importlib import import_module
from importlib.metadata import version
from typing import NamedTuple, NoReturn

from twisted_games.client.link import Failed
from twisted_games.commands import BOT_LEVELS
from twisted_games.engine.catalogue import BadGame
from twisted_games.events import Refused
from twisted_games.store.address import without_passwords
from twisted_games.store.interface import StoreError
from twisted_games.text import clean

_STORE_HELP = "a server's SQLite file or postgresql:// URL"
_STDOUT = 1
#: The exit status that shells use for a program that was ended by Ctrl-C.
_INTERRUPTED = 130


class _Parser(argparse.ArgumentParser):
    """Reports a mistake in one line, without the password of any URL that it quotes."""

    def error(self, message: str) -> NoReturn:
        message = without_passwords(clean(message))
        self.exit(2, f"{self.prog}: {message} (see {self.prog} --help)\n")


# Types of arguments


def _whole_number(least: int, most: int = sys.maxsize) -> Callable[[str], int]:
    def read(text: str) -> int:
        if text.isascii() and text.isdigit() and least <= int(text) <= most:
            return int(text)
        end = "up" if most == sys.maxsize else f"to {most}"
        raise argparse.ArgumentTypeError(
            f"{text} is not a whole number from {least} {end}"
        )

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


# The arguments of each command


def _play_arguments(parser: _Parser) -> None:
    parser.add_argument("game", metavar="GAME", help="a game's name, or a .py file")
    parser.add_argument("host", metavar="HOST", nargs="?", help="default: localhost")
    parser.add_argument("port", metavar="PORT", nargs="?", type=_whole_number(1, 65535))
    parser.add_argument("--local", action="store_true", help="play with no server")
    identity = parser.add_mutually_exclusive_group()
    identity.add_argument(
        "--name", default="", type=clean, help="the name that others see"
    )
    identity.add_argument(
        "--login",
        metavar="NAME",
        type=clean,
        help="an account; asks for its password once",
    )
    identity.add_argument(
        "--logout", metavar="NAME", type=clean, help="end that login, and do not play"
    )
    parser.add_argument(
        "--option", action="append", default=[], type=_option, metavar="NAME=VALUE"
    )
    way_in = parser.add_mutually_exclusive_group()
    way_in.add_argument(
        "--bot", nargs="?", const="hard", choices=BOT_LEVELS, help="play the computer"
    )
    way_in.add_argument("--create", action="store_true", help="open a room")
    way_in.add_argument("--join", metavar="CODE", type=clean, help="join a room")
    way_in.add_argument("--watch", metavar="CODE", type=clean, help="watch a room")
    parser.add_argument(
        "--tls", action="store_true", help="connect with TLS, and verify the server"
    )
    parser.add_argument(
        "--ca", metavar="FILE", help="with TLS, trust the certificates in this file"
    )
    parser.add_argument(
        "--reconnect",
        metavar="SECONDS",
        type=_seconds,
        help="how long to try after a drop (default: while a seat is kept, or 60)",
    )


def _new_arguments(parser: _Parser) -> None:
    parser.add_argument("name", metavar="NAME", help="the game, and its new folder")
    parser.add_argument(
        "--protocol",
        action="store_true",
        help="also write a wire format of its own, and a test of that",
    )


def _dev_arguments(parser: _Parser) -> None:
    parser.add_argument("file", metavar="FILE", help="the .py file with the rules")
    parser.add_argument(
        "--port",
        type=_whole_number(0, 65535),
        help="default: 8700, or any free port if that is taken",
    )
    parser.add_argument(
        "--game", metavar="NAME", type=clean, help="default: the file's first game"
    )
    parser.add_argument(
        "--players", metavar="N", type=_whole_number(1), help="default: the fewest"
    )
    parser.add_argument(
        "--option", action="append", default=[], type=_option, metavar="NAME=VALUE"
    )
    parser.add_argument(
        "--seed", metavar="N", type=_whole_number(0), help="default: a random one"
    )
    parser.add_argument("--store", metavar="STORE", help=_STORE_HELP)
    parser.add_argument(
        "--match", metavar="MATCH", type=clean, help="open this match from the store"
    )


def _check_arguments(parser: _Parser) -> None:
    parser.add_argument(
        "file", metavar="FILE", help="a .py file, or an installed game's name"
    )
    parser.add_argument(
        "--matches", type=_whole_number(1), default=100, help="default: %(default)s"
    )
    parser.add_argument(
        "--seconds",
        type=_seconds,
        default=60,
        help="about so long at most, for each game (default: 60)",
    )
    parser.add_argument(
        "--seed", type=_whole_number(0), default=0, help="default: %(default)s"
    )


def _history_arguments(parser: _Parser) -> None:
    parser.add_argument("store", metavar="STORE", help=_STORE_HELP)
    parser.add_argument(
        "--limit", type=_whole_number(0), default=100, help="default: 100; 0 lists all"
    )
    parser.add_argument(
        "--private", action="store_true", help="list private rooms' matches instead"
    )
    parser.add_argument(
        "--json", action="store_true", help="print the native protocol's event"
    )


def _replay_arguments(parser: _Parser) -> None:
    parser.add_argument("store", metavar="STORE", help=_STORE_HELP)
    parser.add_argument(
        "match", metavar="MATCH", type=clean, help="an id from the history"
    )
    parser.add_argument(
        "--game", metavar="FILE", help="the rules, if the game is not installed"
    )
    parser.add_argument(
        "--json", action="store_true", help="print the native protocol's event"
    )


def _copy_arguments(parser: _Parser) -> None:
    parser.add_argument(
        "store", metavar="STORE", help=f"{_STORE_HELP}, which may be in use"
    )
    parser.add_argument(
        "to", metavar="TO", help="a new file, or the URL of a database with no store"
    )


def _tournament_arguments(parser: _Parser) -> None:
    parser.add_argument("game", metavar="GAME", help="a game's name, or a .py file")
    parser.add_argument(
        "entrants",
        metavar="ENTRANT",
        nargs="+",
        help="a .py file with choose(state), a program, a folder of those, "
        "easy or hard",
    )
    parser.add_argument(
        "--rounds",
        type=_whole_number(1, 10_000),
        default=1,
        help="default: %(default)s",
    )
    parser.add_argument(
        "--clock",
        metavar="SECONDS",
        type=_seconds,
        default=5,
        help="for each move; 0 is unlimited (default: %(default)s)",
    )
    parser.add_argument(
        "--option", action="append", default=[], type=_option, metavar="NAME=VALUE"
    )
    parser.add_argument(
        "--store",
        metavar="FILE",
        default="tournament.db",
        help="for the replays, or 'memory' (default: %(default)s)",
    )
    for flag, what in ("--csv", "the standings"), ("--json", "every result"):
        parser.add_argument(
            flag,
            metavar="FILE",
            nargs="?",
            const="-",
            help=f"write {what}; with no FILE, print",
        )
    parser.add_argument(
        "--logs", metavar="FOLDER", help="keep what each entrant printed in this folder"
    )
    confinement = parser.add_mutually_exclusive_group()
    confinement.add_argument(
        "--memory",
        metavar="MIB",
        type=_whole_number(64, 1 << 30),
        default=1024,
        help="for each entrant (default: %(default)s)",
    )
    confinement.add_argument(
        "--no-sandbox",
        action="store_true",
        help="run the entrants with all of your rights, and with no cap on memory",
    )


def _admin_arguments(parser: _Parser) -> None:
    parser.add_argument("path", metavar="PATH", help="the socket of a server's --admin")
    parser.add_argument(
        "command",
        metavar="COMMAND",
        nargs="*",
        help="such as WHO; with none, lists all",
    )


def _load_arguments(parser: _Parser) -> None:
    parser.add_argument("host", metavar="HOST")
    parser.add_argument("port", metavar="PORT", type=_whole_number(1, 65535))
    parser.add_argument(
        "--game", type=clean, help="default: the one that the greeting suggests"
    )
    parser.add_argument(
        "--matches", type=_whole_number(1), default=200, help="at once (default: 200)"
    )
    parser.add_argument(
        "--seconds", type=_seconds, default=10, help="default: %(default)s"
    )
    parser.add_argument(
        "--pace", type=_seconds, default=0, help="seconds between a match's moves"
    )
    parser.add_argument("--json", action="store_true", help="print the result as JSON")


def _no_arguments(parser: _Parser) -> None:
    pass


class _Command(NamedTuple):
    """One of the words that may follow "twisted-games"."""

    #: The module in this package, and its function that takes the parsed arguments.
    module: str
    function: str
    add_arguments: Callable[[_Parser], None]
    help: str


_COMMANDS = {
    "play": _Command(
        "play", "play", _play_arguments, "play a game on a server, or here"
    ),
    "list": _Command(
        "authoring", "list_games", _no_arguments, "list the installed games"
    ),
    "new": _Command("authoring", "new", _new_arguments, "start a game of your own"),
    "dev": _Command(
        "dev", "dev", _dev_arguments, "try a game in a browser while you write it"
    ),
    "check": _Command(
        "authoring", "check", _check_arguments, "look for faults in a game's rules"
    ),
    "history": _Command(
        "history", "history", _history_arguments, "list a store's finished matches"
    ),
    "replay": _Command("history", "replay", _replay_arguments, "show a finished match"),
    "copy": _Command(
        "copy",
        "copy",
        _copy_arguments,
        "back up a store, or move it to or from PostgreSQL",
    ),
    "tournament": _Command(
        "tournament", "tournament", _tournament_arguments, "have bots all play all"
    ),
    "admin": _Command("admin", "admin", _admin_arguments, "moderate a running server"),
    "load": _Command(
        "load", "load", _load_arguments, "measure your own server with many matches"
    ),
}


def _parse(argv: Sequence[str]) -> tuple[_Command, argparse.Namespace]:
    """
    Read the command's name, and then its arguments with a parser of its own.

    argparse's subparsers serve only for the name, because they cannot take flags among
    the plain arguments, as in "play GAME --tls HOST".
    """
    top = _Parser("twisted-games", description="Play, write and look after games.")
    top.add_argument("--version", action="version", version=version("twisted_games"))
    names = top.add_subparsers(metavar="COMMAND", dest="command", required=True)
    for name, command in _COMMANDS.items():
        names.add_parser(name, help=command.help, add_help=False)
    name = top.parse_args(argv[:1] or ["--help"]).command

    command = _COMMANDS[name]
    parser = _Parser(f"twisted-games {name}", description=command.help)
    command.add_arguments(parser)
    return command, parser.parse_intermixed_args(argv[1:])


def main() -> None:
    """Run the command in `sys.argv`. An expected failure is one line, and status 1."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A player's name may hold characters that this terminal cannot show.
        sys.stdout.reconfigure(errors="replace")
    command, args = _parse(sys.argv[1:])
    try:
        module = import_module(f"twisted_games.cli.{command.module}")
        getattr(module, command.function)(args)
        sys.stdout.flush()
    except BrokenPipeError:
        # The reader has gone, as `head` does. Python's own flush at exit must not fail.
        os.dup2(os.open(os.devnull, os.O_WRONLY), _STDOUT)
        sys.exit(1)
    except (BadGame, Failed, Refused, StoreError, OSError) as error:
        sys.exit(clean(str(error)))
    except KeyboardInterrupt:
        sys.exit(_INTERRUPTED)
