"""
The worker: the process that runs the author's code, one job at a time.

Each job has a time limit, which `faulthandler` keeps in a thread of its own. When the
time is up, that thread writes the stack to a pipe and ends the process. So it stops a
loop that swallows every exception, and one inside a C function too.
"""

import faulthandler
import os
import signal
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from random import Random
from typing import cast

from msgspec import Raw
from msgspec.json import Decoder
from msgspec.structs import replace

from twisted_games.codec import encode
from twisted_games.engine import catalogue
from twisted_games.engine.bot_moves import bot_move
from twisted_games.engine.bots import NoMove
from twisted_games.engine.dice import GuidedDice
from twisted_games.engine.match import GAME_ERRORS, Match
from twisted_games.engine.rules import Rules
from twisted_games.engine.steps import Step
from twisted_games.events import Departure, Refused
from twisted_games.loading import UncachedLoader, load_file
from twisted_games.workbench import attributes, jobs, problems
from twisted_games.workbench.jobs import Failed, Settings
from twisted_games.workbench.messages import Problem

#: The time that one job may take. A server gives a step as long.
JOB_SECONDS = 5
#: The same for loading the file, which may import large packages.
LOAD_SECONDS = 10
#: Names with numbers in them would be mistaken for the seats' numbers.
_NAMES = ("Ann", "Bob", "Cat", "Dan", "Eve", "Fay", "Gus", "Hal", "Ivy", "Joe")


def main() -> None:
    """Do jobs until the workbench closes their pipe."""
    for descriptor in jobs.JOBS_FD, jobs.REPLIES_FD, jobs.STACK_FD:
        os.set_inheritable(descriptor, False)
    faulthandler.enable(jobs.STACK_FD)
    decoder: Decoder[jobs.Job] = Decoder(jobs.Job)
    worker = _Worker()
    with open(jobs.JOBS_FD, "rb") as lines, suppress(BrokenPipeError):
        for line in lines:
            job = decoder.decode(line)
            seconds = LOAD_SECONDS if isinstance(job, jobs.Load) else JOB_SECONDS
            faulthandler.dump_traceback_later(seconds, file=jobs.STACK_FD, exit=True)
            reply = worker.answer(job)
            faulthandler.cancel_dump_traceback_later()
            _send(reply)
    # The workbench has gone. No thread or process of the game's may outlive it.
    os.killpg(os.getpid(), signal.SIGKILL)


def _send(message: jobs.Reply | jobs.Imports) -> None:
    with open(jobs.REPLIES_FD, "wb", closefd=False) as pipe:
        pipe.write(encode(message) + b"\n")


class _OwnModules:
    """
    An import finder, which reports the modules that come from the game's folder.

    It reports each one before it runs, so that one that fails is watched too. It also
    reports where a missing module would be, since the author may be about to write it.
    """

    def __init__(self, file: Path) -> None:
        self._folder = file.parent
        self.files = {str(file)}

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: object = None
    ) -> ModuleSpec | None:
        """Find a module as Python would. One of the author's is never cached."""
        spec = PathFinder.find_spec(name, path)
        if spec is None:
            stem = name.rpartition(".")[2]
            for folder in path or [str(self._folder)]:
                self._report(Path(folder, f"{stem}.py"))
                self._report(Path(folder, stem, "__init__.py"))
        elif spec.origin and self._report(Path(spec.origin)):
            spec.loader = UncachedLoader(name, spec.origin)
        return spec

    def _report(self, file: Path) -> bool:
        """Report the file if it is the author's, and say whether it is."""
        if file.suffix != ".py" or not file.is_relative_to(self._folder):
            return False
        if "site-packages" in file.relative_to(self._folder).parts:
            return False
        self.files.add(str(file))
        _send(jobs.Imports(str(file), jobs.stamp_of(str(file))))
        return True


class _Worker:
    """The file's games, and one match."""

    _match: Match
    _dice: GuidedDice

    def __init__(self) -> None:
        self._games: dict[str, type[Rules]] = {}
        self._own_files: set[str] = set()

    def answer(self, job: jobs.Job) -> jobs.Reply:
        """Do a job, whatever the game's code raises."""
        try:
            return self._do(job)
        except Refused as refusal:
            return Failed(Problem("refused", refusal.message))
        except NoMove:
            message = "There is no move to choose from. Type one, or write legal_moves."
            return Failed(Problem("refused", message))
        except catalogue.BadGame as error:
            return Failed(problems.from_bad_game(error, self._own_files))
        except GAME_ERRORS as error:
            return Failed(problems.from_error(error, self._own_files))

    def _do(self, job: jobs.Job) -> jobs.Reply:
        match job:
            case jobs.Load(file):
                return self._load(Path(file))
            case jobs.Settle(settings):
                return jobs.Settled(self._settle(settings))
            case jobs.Take(step, settings):
                if settings is not None:
                    self._prepare(settings)
                return self._take(step)
            case jobs.Choose(seat, level, seed):
                text = bot_move(self._match, seat, level, seed, time.monotonic)
                return jobs.Chosen(text)
            case jobs.Look():
                return self._look()
            case jobs.Inspect():
                return jobs.Inspected(attributes.describe(self._match.rules))

    def _load(self, file: Path) -> jobs.Loaded:
        finder = _OwnModules(file)
        self._own_files = finder.files
        sys.meta_path.insert(sys.meta_path.index(PathFinder), finder)
        games = load_file(str(file))
        self._games = {game.name.lower(): game for game in games}
        folders = {name: catalogue.images(game) for name, game in self._games.items()}
        return jobs.Loaded(
            tuple(map(catalogue.entry, games)),
            {name: str(folder) for name, folder in folders.items() if folder},
        )

    def _settle(self, asked: Settings) -> Settings:
        game = self._game_for(asked)
        size = asked.players or catalogue.sizes(game)[0]
        return replace(
            asked,
            game=game.name,
            names=tuple(map(_name_of, range(size))),
            players=size,
            options=catalogue.choose(game, asked.options),
        )

    def _game_for(self, settings: Settings) -> type[Rules]:
        """Return the game, or raise Refused if it is gone or not for so many."""
        game = self._games.get(settings.game.lower() or next(iter(self._games)))
        if game is None:
            known = ", ".join(game.name for game in self._games.values())
            message = f"The file has no game called {settings.game}. It has: {known}."
            raise Refused("bad_arguments", message)
        sizes = catalogue.sizes(game)
        if settings.players is not None and settings.players not in sizes:
            allowed = ", ".join(map(str, sizes))
            message = f"{game.name} is for {allowed} players, not {settings.players}."
            raise Refused("bad_arguments", message)
        return game

    def _prepare(self, settings: Settings) -> None:
        game = self._game_for(settings)
        options = catalogue.choose_again(game, settings.options)
        source = Random(settings.seed)
        self._match = Match(game, settings.names, options, source)
        self._dice = GuidedDice(source)
        self._match.context.dice = self._dice

    def _take(self, step: Step) -> jobs.Taken | Failed:
        match = self._match
        number = len(match.steps)
        self._dice.load(step.draws)
        _apply(step, match)
        if match.fault is None:
            match.require_spectators_view()
        if match.fault is None:
            return jobs.Taken(match.steps[number])

        # If only the spectators' view has failed, the match has kept the step.
        failed = match.steps[number] if match.steps[number:] else match.fault.step
        problem = problems.from_error(match.fault.error, self._own_files)
        return Failed(problem, failed.draws if failed else None)

    def _look(self) -> jobs.Seen:
        match = self._match
        seats = range(len(match.context.names))
        return jobs.Seen(
            names=match.context.names,
            teams=catalogue.teams(match.game),
            options=dict(match.context.options),
            states=tuple(Raw(encode(match.state(seat))) for seat in seats),
            spectator=Raw(encode(match.state(None))),
            to_move=match.to_move,
            playing=tuple(filter(match.is_playing, seats)),
            stood_in=match.stood_in,
            end=match.end,
            timer=None if match.end else match.context.timer,
        )


def _name_of(seat: int) -> str:
    return _NAMES[seat] if seat < len(_NAMES) else f"Seat {seat}"


def _apply(step: Step, match: Match) -> None:
    """Make `step` the match's next one, or raise Refused and change nothing."""
    if match.end is not None:
        raise Refused("not_playing", "The match is over.")
    if step.kind == "setup":
        match.begin()
    elif step.kind == "move":
        match.move(step.seat, step.text)
    elif step.kind == "timer":
        if match.context.timer is None:
            raise Refused("not_playing", "No timer is running.")
        match.time_out()
    else:
        together = [int(seat) for seat in step.text.split()]
        for seat in step.seat, *together:
            if not match.is_playing(seat):
                raise Refused("not_playing", f"Seat {seat} is not playing.")
        match.depart(step.seat, cast(Departure, step.kind), together)
