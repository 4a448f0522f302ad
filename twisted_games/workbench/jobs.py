"""
The JSON between the workbench and its worker, one message to a line.

The worker gives one reply to each job, which is `Failed` if the job was not done. It
may send `Imports` at any time. The messages have pipes of their own, so that whatever
the rules print goes to the terminal.
"""

import os

from msgspec import Raw, Struct

from twisted_games.engine.steps import Step
from twisted_games.events import End, GameEntry
from twisted_games.workbench.messages import Level, Problem

#: The worker's file descriptors. It writes its stack to the last when it is stopped.
JOBS_FD = 3
REPLIES_FD = 4
STACK_FD = 5

#: It differs whenever a file has been saved. It is empty if there is no such file.
Stamp = tuple[int, ...]


def stamp_of(path: str) -> Stamp:
    """Return the present stamp of a file."""
    try:
        status = os.stat(path)
    except OSError:
        return ()
    return status.st_mtime_ns, status.st_size, status.st_ino


class Settings(Struct, frozen=True):
    """What a match begins with. What is left out is the game's default."""

    game: str = ""
    #: The players' names, by seat. `Settle` makes them up.
    names: tuple[str, ...] = ()
    players: int | None = None
    options: dict[str, str] = {}
    seed: int = 0


class _Message(Struct, frozen=True, tag=True):
    pass


# Jobs


class Load(_Message, frozen=True):
    """Import the file. This is a worker's first job, and is answered by `Loaded`."""

    file: str


class Settle(_Message, frozen=True):
    """Check settings that the author has asked for. It is answered by `Settled`."""

    settings: Settings


class Take(_Message, frozen=True):
    """Take a step, and answer `Taken`. A setup begins a new match with `settings`."""

    step: Step
    settings: Settings | None = None


class Choose(_Message, frozen=True):
    """Ask a bot for a move, and answer `Chosen`."""

    seat: int
    level: Level
    seed: int


class Look(_Message, frozen=True):
    """Answer `Seen`."""


class Inspect(_Message, frozen=True):
    """Answer `Inspected`."""


Job = Load | Settle | Take | Choose | Look | Inspect


# Replies


class Loaded(_Message, frozen=True):
    """The file's games."""

    games: tuple[GameEntry, ...]
    #: The folder of images of each game that has one, by its name in small letters.
    images: dict[str, str]


class Settled(_Message, frozen=True):
    """The settings, with nothing left out."""

    settings: Settings


class Taken(_Message, frozen=True):
    """The step, with the draws that it has made this time."""

    step: Step


class Chosen(_Message, frozen=True):
    """A bot's move."""

    text: str


class Seen(_Message, frozen=True):
    """The position after the latest step. By default, there is none."""

    names: tuple[str, ...] = ()
    teams: tuple[str, ...] = ()
    options: dict[str, str] = {}
    #: The `state` event of each seat.
    states: tuple[Raw, ...] = ()
    spectator: Raw = Raw(b"null")
    to_move: tuple[int, ...] = ()
    #: The seats whose own players are still in the match.
    playing: tuple[int, ...] = ()
    stood_in: tuple[int, ...] = ()
    end: End | None = None
    timer: float | None = None


class Value(Struct, frozen=True):
    """An attribute's value: the start of its text, and a checksum of much more."""

    text: str
    checksum: int


class Inspected(_Message, frozen=True):
    """The rules' attributes, by name."""

    values: dict[str, Value]


class Failed(_Message, frozen=True):
    """The job was not done. Unless it was refused, the worker's match is spoilt."""

    problem: Problem
    #: If a step failed: the draws that it had made by then, if they are known.
    draws: str | None = None


class Imports(_Message, frozen=True):
    """The author's code is about to import this file, or would if it existed."""

    path: str
    stamp: Stamp


Reply = Loaded | Settled | Taken | Chosen | Seen | Inspected | Failed
