"""twisted-games tournament"""

import asyncio
import os
import shlex
import signal
import sys
from argparse import Namespace
from contextlib import closing, suppress
from time import monotonic
from typing import Any

from twisted_games import commands
from twisted_games.cli.games import find_game, plugin_of
from twisted_games.cli.local import local_server
from twisted_games.cli.progress import Progress
from twisted_games.client import loop
from twisted_games.client.link import Failed
from twisted_games.engine.catalogue import choose, sizes, teams, title
from twisted_games.engine.rules import Rules
from twisted_games.lobby.players import PERSON
from twisted_games.store.address import is_address
from twisted_games.store.interface import MEMORY
from twisted_games.store.sqlite.store import SQLiteStore
from twisted_games.tournament import field, report
from twisted_games.tournament.entrants import Entrant
from twisted_games.tournament.processes import Reaper
from twisted_games.tournament.results import Played, standings, without_walkovers
from twisted_games.tournament.runner import Runner
from twisted_games.tournament.schedule import Table, one_round

_STANDARD_OUTPUT = "-"


def tournament(args: Namespace) -> None:
    game, began = find_game(args.game), monotonic()
    with closing(Reaper()) as reaper:
        entrants = field.entrants(args.entrants, game, reaper)
        schedule = _schedule(game, len(entrants)) * args.rounds
        _check_outputs(args)
        played = loop.run(lambda r: _play(r, args, game, entrants, schedule))
    played = without_walkovers(played, {e.label for e in entrants if not e.has_moved})
    labels = [entrant.label for entrant in entrants]
    table = standings(labels, played, game.__declared__["lowest_wins"])
    sheet = report.as_csv(table, played)
    # Without the mark, Excel takes UTF-8 for its own code page.
    _write(args.csv, sheet, "utf-8" if sheet.isascii() else "utf-8-sig")
    _write(args.json, report.as_json(game.name, table, played), "utf-8")
    stopped = len(played) < len(schedule)
    count = f"stopped after {len(played):,} of " * stopped + f"{len(schedule):,}"
    print(
        f"{title(game) or game.name}: {count} matches, in {monotonic() - began:.0f} s",
        report.as_text(table, played),
        _how_to_browse(args, played, entrants),
        sep="\n\n",
        file=sys.stderr if _STANDARD_OUTPUT in (args.csv, args.json) else sys.stdout,
    )
    if stopped:
        raise KeyboardInterrupt


def _schedule(game: type[Rules], entrants: int) -> list[Table]:
    seats = next((size for size in sizes(game) if size > 1), 1)
    if entrants < seats:
        raise Failed(f"{game.name} needs {seats} entrants. easy and hard may be some.")
    return one_round(entrants, seats, len(teams(game)))


async def _play(
    reactor: Any,
    args: Namespace,
    game: type[Rules],
    entrants: list[Entrant],
    schedule: list[Table],
) -> list[Played]:
    options = choose(game, dict(word.split("=", 1) for word in args.option))
    room = commands.Create(game.name, options, args.clock).checked()
    played: list[Played] = []
    progress = Progress(game.name)

    def finished(match: Played) -> None:
        played.append(match)
        progress.show(f"{len(played):,} of {len(schedule):,} matches")

    if is_address(args.store):
        raise Failed("A tournament's --store is a file, and not a database's URL.")
    store = SQLiteStore(args.store, survive_power_cuts=False)
    with local_server(reactor, game, store) as service:
        assert service.hub.back.runner is not None
        lobby = service.hub.back.runner.lobby
        people = any(p.kind == PERSON for p in lobby.roster.by_key.values())
        if people or lobby.accounts.by_id:
            raise Failed(
                f"{args.store} is a server's, with players. Give another --store."
            )
        plan = f"{len(entrants)} entrants will play {len(schedule):,} matches."
        print(plan, file=sys.stderr)
        playing = asyncio.create_task(
            Runner(service, entrants, room, finished).run(schedule)
        )
        asyncio.get_running_loop().add_signal_handler(signal.SIGINT, playing.cancel)
        with suppress(asyncio.CancelledError):
            await playing
    progress.clear()
    return played


def _check_outputs(args: Namespace) -> None:
    """Now, and not when the results are in."""
    if args.csv == args.json and args.csv:
        raise Failed("--csv and --json need a file each.")
    for flag, path in ("--csv", args.csv), ("--json", args.json):
        if path and path != _STANDARD_OUTPUT:
            program = os.path.isfile(path) and os.access(path, os.X_OK)
            if (
                path.lower().endswith(".py")
                or path in commands.BOT_LEVELS
                or (program and not path.lower().endswith(f".{flag[2:]}"))
            ):
                raise Failed(
                    f"{flag} would write over {path}. Put it after the entrants."
                )
            open(path, "a").close()


def _write(path: str | None, text: str, encoding: str) -> None:
    if path == _STANDARD_OUTPUT:
        sys.stdout.write(text)
    elif path:
        with open(path, "w", encoding=encoding, newline="") as file:
            file.write(text)


def _how_to_browse(
    args: Namespace, played: list[Played], entrants: list[Entrant]
) -> str:
    if args.store == MEMORY or not played:
        return "No replay was kept."
    store = shlex.quote(args.store)
    file = "" if plugin_of(args.game) else f" {shlex.quote(args.game)}"
    sample = min(played, key=lambda match: any(match.faults)).match
    renamed = "".join(
        f"In the replays, {e.label} is {e.name}.\n"
        for e in entrants
        if e.name != e.label
    )
    return renamed + (
        "To browse the replays at http://localhost:8000/, to list them, to show one:\n"
        f"  twistd -n arcade{file} --store {store} --web 8000\n"
        f"  twisted-games history {store} --limit {len(played)}\n"
        f"  twisted-games replay {store} {sample}{file and ' --game'}{file}"
    )
