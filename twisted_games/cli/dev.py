"""``twisted-games dev``, which serves the author's workbench until Ctrl-C."""

import inspect
import os
import socket
from argparse import Namespace
from typing import Any

from twisted.internet import reactor as global_reactor
from twisted.internet.defer import Deferred
from twisted.python.failure import Failure

from twisted_games.cli.games import plugin_of
from twisted_games.client.link import Failed
from twisted_games.text import clean
from twisted_games.workbench.bench import Bench, new_seed
from twisted_games.workbench.jobs import Settings
from twisted_games.workbench.line import Line
from twisted_games.workbench.process import Interrupted
from twisted_games.workbench.stored import open_match
from twisted_games.workbench.web import WorkbenchSite

_USUAL_PORT = 8700
_LOOPBACK = "127.0.0.1"


def dev(args: Namespace) -> None:
    """Open a new or a stored match on the workbench, and print the page's address."""
    reactor: Any = global_reactor
    file, game = _find_file(args.file)
    bench = Bench(reactor, file, _first_line(args, game))
    listener = _listen(args.port)
    failures: list[Failure] = []

    async def serve() -> None:
        await bench.start()
        site = WorkbenchSite(reactor, bench)
        reactor.adoptStreamPort(listener.fileno(), socket.AF_INET, site)
        address = f"http://{_LOOPBACK}:{listener.getsockname()[1]}/"
        print(f"The workbench is at {address} (Ctrl-C ends it)", flush=True)

    def give_up(failure: Failure) -> None:
        if not isinstance(failure.value, Interrupted):  # That one means Ctrl-C.
            failures.append(failure)
            reactor.stop()

    reactor.callWhenRunning(lambda: Deferred.fromCoroutine(serve()).addErrback(give_up))
    reactor.addSystemEventTrigger(
        "before", "shutdown", lambda: Deferred.fromCoroutine(bench.stop())
    )
    with listener:
        reactor.run()
    if failures:
        failures[0].raiseException()


def _find_file(word: str) -> tuple[str, str]:
    """Return the file that `word` means, and the game's name if it is that."""
    if os.path.isfile(word):
        return word, ""
    plugin = plugin_of(word)
    if plugin is None:
        raise Failed(f"{word}: there is no such file")
    return inspect.getfile(plugin.rules), plugin.rules.name


def _first_line(args: Namespace, game: str) -> Line:
    seed = new_seed() if args.seed is None else args.seed
    if args.store is None and args.match is None:
        options = dict(clean(option).split("=", 1) for option in args.option)
        return Line(Settings(args.game or game, (), args.players, options, seed))
    if args.store is None or args.match is None:
        raise Failed("Give both --store and --match, or neither.")
    if args.game or args.players or args.option:
        raise Failed("A stored match has its own --game, --players and --option.")
    return open_match(args.store, args.match, seed)


def _listen(port: int | None) -> socket.socket:
    """Listen on `port`. Without one, take the usual port, or else any that is free."""
    try:
        listener = socket.create_server(
            (_LOOPBACK, _USUAL_PORT if port is None else port)
        )
    except OSError as error:
        if port is None:
            return _listen(0)
        raise Failed(
            f"Cannot listen on port {port}: {os.strerror(error.errno or 0)}. "
            "Give another --port, or none to have a free one chosen."
        ) from None
    listener.setblocking(False)
    return listener
