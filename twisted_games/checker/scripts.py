"""The record of a random match, and playing it again."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from random import Random
from zlib import crc32

from msgspec import Struct, field

from twisted_games.engine.context import seat_names
from twisted_games.engine.match import Match
from twisted_games.engine.rules import Rules
from twisted_games.events import Refused

#: CPU time for one step.
STEP_SECONDS = 10.0

#: A seat, and what it typed, or None where it left, or OUT_OF_TIME. Or TIME_OUT.
Action = tuple[int, str | None]
TIME_OUT: Action = (-1, None)
#: The seat's clock ran out. No move can be mistaken for it, as none has a line break.
OUT_OF_TIME = "out of time\n"


class Script(Struct):
    """How a match was played, and how it went."""

    players: int
    options: dict[str, str]
    seed: int
    actions: list[Action] = field(default_factory=list)
    #: A checksum for the set-up, and one for each action.
    marks: list[int] = field(default_factory=list)

    def new_match(self, game: type[Rules]) -> Match:
        return Match(game, seat_names(self.players), self.options, Random(self.seed))


class Fault(Exception):
    """What is wrong. Its cause, if it has one, is the game's own exception."""

    def __init__(self, problem: str, script: Script | None = None) -> None:
        super().__init__(problem)
        self.script = script


def act(match: Match, action: Action) -> None:
    seat, text = action
    if action == TIME_OUT:
        match.time_out()
    elif text is None:
        match.depart(seat, "left")
    elif text == OUT_OF_TIME:
        match.depart(seat, "timeout")
    else:
        match.move(seat, text)


def as_code(action: Action) -> str:
    """The call of ScriptedMatch that does the same."""
    seat, text = action
    if action == TIME_OUT:
        return "match.time_out()"
    if text == OUT_OF_TIME:
        return f"match.run_out_of_time({seat})"
    return f"match.leave({seat})" if text is None else f"match.move({seat}, {text!r})"


def mark(match: Match) -> int:
    """A checksum of the latest step: its draws, and what anyone is shown."""
    moves = [sorted(match.state(seat).moves) for seat in match.to_move]
    data = [match.state(seat).data for seat in range(len(match.context.names))]
    public = match.state(None)
    hidden = match.context.timer, match.context.scores, bool(match.fault)
    seen = (match.steps[-1:], moves, data, public.view, public.data, hidden)
    return crc32(ascii(seen).encode())


def first_difference(game: type[Rules], script: Script) -> int | None:
    """Play a script again, and return how many actions it takes to go differently."""
    match = script.new_match(game)
    for count, expected in enumerate(script.marks):
        with watchdog():
            if count == 0:
                match.begin()
            else:
                try:
                    act(match, script.actions[count - 1])
                except Refused:
                    return count
            match.inspect()
        if mark(match) != expected:
            return count
    return None


@contextmanager
def watchdog() -> Iterator[None]:
    """Raise TimeoutError in an endless loop, where signals can."""
    on_main_thread = threading.current_thread() is threading.main_thread()
    if not (on_main_thread and hasattr(signal, "setitimer")):
        yield
        return

    def bark(*_: object) -> None:
        raise TimeoutError(f"one step takes more than {STEP_SECONDS:g} seconds")

    # CPU time, which leaves the ordinary alarm to test runners.
    before = signal.signal(signal.SIGVTALRM, bark)
    signal.setitimer(signal.ITIMER_VIRTUAL, STEP_SECONDS)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, before)
