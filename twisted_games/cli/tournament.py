"""The command `twisted-games tournament`: it checks, plays, and then reports."""

import asyncio
import os
import shlex
import signal
import sys
from argparse import Namespace
from collections.abc import Sequence
from contextlib import ExitStack, closing, suppress
from functools import partial
from pathlib import Path
from time import monotonic

from twisted.internet.interfaces import IReactorTime

from twisted_games import commands
from twisted_games.cli.games import find_game, plugin_of
from twisted_games.cli.local import local_server
from twisted_games.cli.progress import Progress
from twisted_games.client import loop
from twisted_games.client.link import Failed
from twisted_games.engine.catalogue import choose, lowest_wins, sizes, teams, title
from twisted_games.engine.rules import Rules
from twisted_games.engine.steps import Step
from twisted_games.events import Refused
from twisted_games.lobby.players import PERSON
from twisted_games.service import GameService
from twisted_games.store.address import is_address
from twisted_games.store.interface import MEMORY
from twisted_games.text import clean
from twisted_games.tournament import field, report
from twisted_games.tournament.game_modules import code_of
from twisted_games.tournament.links import INTERFACE, PAGE, PORT, Links
from twisted_games.tournament.logs import Log, plan_logs
from twisted_games.tournament.processes import MIB, Reaper, Unconfined
from twisted_games.tournament.programs import Program, PythonProgram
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

#: The value of --csv or --json when it is given no file.
_STANDARD_OUTPUT = "-"


def tournament(args: Namespace) -> None:
    """
    Run the tournament that `args` describe, and report on it even if it stops early.

    Raises Failed for a mistaken command, a failed store or an unwritten report, and
    KeyboardInterrupt after Ctrl-C.
    """
    game = find_game(args.game)
    if is_address(args.store):
        raise Failed("A tournament's --store is a file, and not a database's URL.")
    with closing(Reaper()) as reaper:
        contest = _Tournament(args, game, reaper)
        loop.run(contest.play)
    contest.report()


class _Tournament:
    """One run of the command. Making it finds the entrants and prepares the sandbox."""

    def __init__(self, args: Namespace, game: type[Rules], reaper: Reaper) -> None:
        self._args = args
        self._game = game
        self._began = monotonic()
        self._store = WatchedStore(args.store)
        self._played: list[Played] = []
        self._progress = Progress(game.name)

        sandbox = None if args.no_sandbox else Sandbox(reaper, args.memory * MIB)
        launcher = sandbox or Unconfined(reaper)
        self._entrants, self._left_out = field.gather(args.entrants, game, launcher)
        self._schedule = _one_round(game, len(self._entrants)) * args.rounds
        _check_report_files(args)

        self._programs = [each for each in self._entrants if isinstance(each, Program)]
        self._logs = self._plan_logs()
        files = [program.path for program in self._programs]
        self._sandbox_notes: list[str] = []
        if sandbox is not None and files:
            outputs = _files_written(args, self._logs)
            secrets = _secret_files(game, args.game)
            self._sandbox_notes = sandbox.prepare(files, outputs, secrets)

    def _plan_logs(self) -> list[Log]:
        if self._args.logs is None:
            return []
        if not self._args.logs:
            raise Failed("--logs needs the name of a folder.")
        labels = [program.label for program in self._programs]
        logs = plan_logs(Path(self._args.logs), labels)
        for program, log in zip(self._programs, logs, strict=True):
            program.log = log
        return logs

    async def play(self, reactor: IReactorTime) -> None:
        """Play until the schedule's end, Ctrl-C, or a failure of the store."""
        asked = dict(word.split("=", 1) for word in self._args.option)
        options = choose(self._game, asked)
        create = commands.Create(self._game.name, options, self._args.clock).checked()
        # A hard stand-in would search for every move in a faulty entrant's matches.
        server = local_server(reactor, self._game, self._store, stand_in="easy")
        with server as service, ExitStack() as open_logs:
            self._require_usable_store(service)
            self._give_positions(service)
            for log in self._logs:
                log.open()
                open_logs.callback(log.close)
            self._announce()
            runner = Runner(service, self._entrants, create, self._match_finished)
            playing = asyncio.create_task(runner.run(self._schedule))
            asyncio.get_running_loop().add_signal_handler(signal.SIGINT, playing.cancel)
            self._store.on_failure = playing.cancel
            try:
                with suppress(asyncio.CancelledError):
                    await playing
            except Refused:
                if self._store.failure is None:
                    raise
        self._progress.clear()

    def _require_usable_store(self, service: GameService) -> None:
        lobby = service.lobby
        assert lobby is not None
        players = lobby.roster.by_key.values()
        if lobby.accounts.by_id or any(player.kind == PERSON for player in players):
            path = self._args.store
            raise Failed(f"{path} is a server's, with players. Give another --store.")
        if self._store.failure is not None:
            raise self._store.failure

    def _give_positions(self, service: GameService) -> None:
        readers = [each for each in self._programs if isinstance(each, PythonProgram)]
        if readers and self._game.perfect_information:
            code = code_of(self._game)
            for reader in readers:
                reader.give_positions(code, partial(_steps_in, service))

    def _announce(self) -> None:
        for note in self._sandbox_notes:
            print(clean(note), file=sys.stderr)
        entrants = len(self._entrants)
        matches = len(self._schedule)
        print(f"{entrants} entrants will play {matches:,} matches.", file=sys.stderr)

    def _match_finished(self, match: Played) -> None:
        if self._store.failure is not None:
            return  # The match may have ended by a refused move, which nobody caused.
        self._played.append(match)
        done = len(self._played)
        self._progress.show(f"{done:,} of {len(self._schedule):,} matches")

    @property
    def _stopped_early(self) -> bool:
        return len(self._played) < len(self._schedule)

    def report(self) -> None:
        """Print and write the results, and then raise whatever went wrong."""
        labels = [entrant.label for entrant in self._entrants]
        never_moved = {each.label for each in self._entrants if not each.has_moved}
        self._played = without_walkovers(self._played, never_moved)
        rows = standings(labels, self._played, lowest_wins(self._game))
        try:
            self._print_text(rows)
        finally:  # A full disk or a closed pipe must not cost the other reports too.
            failures = self._write_csv_and_json(rows)
        failures += [log.failure for log in self._logs if log.failure][:1]

        if self._store.failure is not None:
            cause = self._store.failure
            failures.insert(
                0, f"The store failed, which is no entrant's fault: {cause}."
            )
        if failures:
            raise Failed(" ".join(failures))
        if self._stopped_early:
            raise KeyboardInterrupt

    def _print_text(self, rows: list[Standing]) -> None:
        count = f"{len(self._schedule):,} matches"
        if self._stopped_early:
            count = f"stopped after {len(self._played):,} of {count}"
        seconds = monotonic() - self._began
        is_output_taken = _STANDARD_OUTPUT in (self._args.csv, self._args.json)
        print(
            f"{title(self._game) or self._game.name}: {count}, in {seconds:.0f} s",
            report.as_text(rows, self._played, self._left_out, self._links()),
            *self._about_logs(),
            self._how_to_browse(),
            sep="\n\n",
            file=sys.stderr if is_output_taken else sys.stdout,
            flush=True,
        )

    def _about_logs(self) -> list[str]:
        """A paragraph on where the logs are or, after a fault, on how to get some."""
        if self._logs:
            return [clean(f"What each entrant printed is in {self._args.logs}")]
        if self._programs and any(any(match.faults) for match in self._played):
            return ["To keep what each entrant prints, add --logs FOLDER."]
        return []

    def _links(self) -> Links | None:
        """The links to the replays, or None if no replay was kept."""
        if self._args.store == MEMORY or not self._played:
            return None
        words = ["twistd", "-n", "arcade"]
        if not plugin_of(self._args.game):
            words.append(self._args.game)
        words += ["--store", self._args.store]
        words += ["--interface", INTERFACE, "--web", str(PORT)]
        names = {entrant.label: entrant.name for entrant in self._entrants}
        return Links(shlex.join(words), names)

    def _how_to_browse(self) -> str:
        links = self._links()
        if links is None:
            return "No replay was kept."
        lines = []
        for entrant in self._entrants:
            if entrant.name != entrant.label:
                lines.append(f"In the replays, {entrant.label} is {entrant.name}.")

        store = shlex.quote(self._args.store)
        replay = f"twisted-games replay {store} {report.sample_of(self._played).match}"
        if not plugin_of(self._args.game):
            replay += f" --game {shlex.quote(self._args.game)}"
        lines += [
            f"To browse the replays at {PAGE}, to list them, to show one:",
            f"  {links.command}",
            f"  twisted-games history {store} --limit {len(self._played)}",
            f"  {replay}",
        ]
        return "\n".join(lines)

    def _write_csv_and_json(self, rows: list[Standing]) -> list[str]:
        """Write whichever were asked for. Return a sentence for each that failed."""
        failures = []
        if self._args.csv:
            text = report.as_csv(rows, self._played, self._links())
            # Without a byte order mark, Excel takes UTF-8 for its own code page.
            encoding = "utf-8" if text.isascii() else "utf-8-sig"
            failures.append(_write(self._args.csv, text, encoding))
        if self._args.json:
            text = report.as_json(
                self._game.name, rows, self._played, self._left_out, self._links()
            )
            failures.append(_write(self._args.json, text, "utf-8"))
        return [failure for failure in failures if failure]


def _one_round(game: type[Rules], entrants: int) -> list[Table]:
    """Schedule a round with the fewest seats. Entrants play alone only if they must."""
    seats = min((size for size in sizes(game) if size > 1), default=1)
    if entrants < seats:
        raise Failed(f"{game.name} needs {seats} entrants. easy and hard may be some.")
    return one_round(entrants, seats, len(teams(game)))


def _steps_in(service: GameService, code: str) -> Sequence[Step]:
    """The steps of the match in the room that has this code, unless that has closed."""
    assert service.lobby is not None
    room = service.lobby.rooms.by_code.get(code)
    return room.match.steps if room and room.match else ()


def _check_report_files(args: Namespace) -> None:
    """Fail now, and not after all the matches, if --csv or --json cannot be written."""
    if args.csv and args.csv == args.json:
        raise Failed("--csv and --json need a file each.")
    for kind, path in ("csv", args.csv), ("json", args.json):
        if not path or path == _STANDARD_OUTPUT:
            continue
        if _looks_like_an_entrant(path, kind):
            raise Failed(
                f"--{kind} would write over {path}. Put it after the entrants."
            )
        open(path, "a").close()


def _looks_like_an_entrant(path: str, kind: str) -> bool:
    """In `--csv a.py b.py`, the flag has taken the first entrant for its file."""
    if path.lower().endswith(".py") or path in commands.BOT_LEVELS:
        return True
    if path.lower().endswith(f".{kind}"):
        return False  # Some file systems mark every file as executable.
    return os.path.isfile(path) and os.access(path, os.X_OK)


def _files_written(args: Namespace, logs: Sequence[Log]) -> list[Path]:
    """The reports, the store and the logs, which no entrant may read."""
    names = [args.csv, args.json]
    names = [name for name in names if name and name != _STANDARD_OUTPUT]
    if args.store != MEMORY:
        names.append(args.store)
    if logs:
        names += [args.logs, *(log.path for log in logs)]
    return [Path(name).resolve() for name in names]


def _secret_files(game: type[Rules], named_as: str) -> list[Path]:
    """The files of a game with secrets, since they may hold them, as a quiz's do."""
    if game.perfect_information:
        return []
    modules = [sys.modules.get(base.__module__) for base in game.__mro__]
    files = [getattr(module, "__file__", None) for module in modules]
    return [
        Path(file).resolve()
        for file in [named_as, *files]
        if file and os.path.isfile(file)
    ]


def _write(path: str, text: str, encoding: str) -> str:
    """Write a report. Return a sentence if that fails, or else an empty string."""
    if path == _STANDARD_OUTPUT:
        sys.stdout.write(text)
        return ""
    try:
        Path(path).write_text(text, encoding, newline="")
    except OSError as error:
        return f"{path} could not be written: {error.strerror}."
    return ""
