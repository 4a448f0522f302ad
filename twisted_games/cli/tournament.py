"""twisted-games tournament"""

import asyncio
import os
import shlex
import signal
import sys
from argparse import Namespace
from contextlib import closing, suppress
from pathlib import Path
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
from twisted_games.events import Refused
from twisted_games.lobby.players import PERSON
from twisted_games.store.address import is_address
from twisted_games.store.interface import MEMORY
from twisted_games.text import clean
from twisted_games.tournament import field, report
from twisted_games.tournament.entrants import Entrant
from twisted_games.tournament.launchers import Unconfined
from twisted_games.tournament.processes import MIB, Reaper
from twisted_games.tournament.programs import Program
from twisted_games.tournament.results import (
    Played,
    Standing,
    standings,
    without_walkovers,
)
from twisted_games.tournament.runner import Runner
from twisted_games.tournament.sandbox.bubblewrap import Sandbox
from twisted_games.tournament.schedule import Table, one_round
from twisted_games.tournament.store import WatchedStore

_STANDARD_OUTPUT = "-"


def tournament(args: Namespace) -> None:
    game, began = find_game(args.game), monotonic()
    if is_address(args.store):
        raise Failed("A tournament's --store is a file, and not a database's URL.")
    store = WatchedStore(args.store)
    with closing(Reaper()) as reaper:
        sandbox = None if args.no_sandbox else Sandbox(reaper, args.memory * MIB)
        launcher = sandbox or Unconfined(reaper)
        entrants, left_out = field.gather(args.entrants, game, launcher)
        schedule = _schedule(game, len(entrants)) * args.rounds
        _check_outputs(args)
        files = [entrant.path for entrant in entrants if isinstance(entrant, Program)]
        notes = sandbox.prepare(files, _outputs(args)) if sandbox and files else []
        notes.append(f"{len(entrants)} entrants will play {len(schedule):,} matches.")
        played = loop.run(
            lambda reactor: _play(reactor, args, game, store, entrants, schedule, notes)
        )
    played = without_walkovers(played, {e.label for e in entrants if not e.has_moved})
    labels = [entrant.label for entrant in entrants]
    table = standings(labels, played, game.__declared__["lowest_wins"])
    stopped = len(played) < len(schedule)
    count = f"{len(schedule):,} matches"
    if stopped:
        count = f"stopped after {len(played):,} of {count}"
    try:
        print(
            f"{title(game) or game.name}: {count}, in {monotonic() - began:.0f} s",
            report.as_text(table, played, left_out),
            _how_to_browse(args, played, entrants),
            sep="\n\n",
            file=sys.stderr if _STANDARD_OUTPUT in (args.csv, args.json) else None,
            flush=True,
        )
    finally:  # A full disk, or a closed pipe, must not cost the results in every form.
        failures = _write_reports(args, game, table, played, left_out)
    if store.failure is not None:
        failures.insert(
            0, f"The store failed, which is no entrant's fault: {store.failure}."
        )
    if failures:
        raise Failed(" ".join(failures))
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
    store: WatchedStore,
    entrants: list[Entrant],
    schedule: list[Table],
    notes: list[str],
) -> list[Played]:
    """Play until the end, Ctrl-C, or the store's failure. `notes` are printed first."""
    options = choose(game, dict(word.split("=", 1) for word in args.option))
    room = commands.Create(game.name, options, args.clock).checked()
    played: list[Played] = []
    progress = Progress(game.name)

    def finished(match: Played) -> None:
        if store.failure is None:  # After that, a refused move is nobody's fault.
            played.append(match)
            progress.show(f"{len(played):,} of {len(schedule):,} matches")

    # With a hard one, a faulty entrant's matches would take a search for every move.
    with local_server(reactor, game, store, stand_in="easy") as service:
        lobby = service.lobby
        assert lobby is not None
        people = any(p.kind == PERSON for p in lobby.roster.by_key.values())
        if people or lobby.accounts.by_id:
            raise Failed(
                f"{args.store} is a server's, with players. Give another --store."
            )
        if store.failure is not None:
            raise store.failure
        print(*map(clean, notes), sep="\n", file=sys.stderr)
        playing = asyncio.create_task(
            Runner(service, entrants, room, finished).run(schedule)
        )
        asyncio.get_running_loop().add_signal_handler(signal.SIGINT, playing.cancel)
        store.on_failure = playing.cancel
        try:
            with suppress(asyncio.CancelledError):
                await playing
        except Refused:
            if store.failure is None:
                raise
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


def _outputs(args: Namespace) -> list[Path]:
    """The files that the tournament writes."""
    names = [
        name for name in (args.csv, args.json) if name and name != _STANDARD_OUTPUT
    ]
    if args.store != MEMORY:
        names.append(args.store)
    return [Path(name).resolve() for name in names]


def _write_reports(
    args: Namespace,
    game: type[Rules],
    table: list[Standing],
    played: list[Played],
    left_out: list[str],
) -> list[str]:
    """Write those of --csv and --json. Returns a sentence for each that failed."""
    sheet = report.as_csv(table, played)
    failures = []
    for path, text, encoding in (
        # Without the mark, Excel takes UTF-8 for its own code page.
        (args.csv, sheet, "utf-8" if sheet.isascii() else "utf-8-sig"),
        (args.json, report.as_json(game.name, table, played, left_out), "utf-8"),
    ):
        if path == _STANDARD_OUTPUT:
            sys.stdout.write(text)
        elif path:
            try:
                Path(path).write_text(text, encoding, newline="")
            except OSError as error:
                failures.append(f"{path} could not be written: {error.strerror}.")
    return failures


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
        "To browse the replays at http://127.0.0.1:8000/, to list them, to show one:\n"
        f"  twistd -n arcade{file} --store {store} --interface 127.0.0.1 --web 8000\n"
        f"  twisted-games history {store} --limit {len(played)}\n"
        f"  twisted-games replay {store} {sample}{file and ' --game'}{file}"
    )
