"""
A script is the record of one random match, from which it can be played again.

It has the seed of the match's draws, each action that the checker took, and a checksum
of what came of each. A sound game gives the same checksums every time. A script is also
what an author is shown with a fault, as the calls of `ScriptedMatch` that lead to it.
"""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from random import Random
from typing import Literal
from zlib import crc32

from msgspec import Struct, field

from twisted_games.engine.context import seat_names
from twisted_games.engine.forms import forms_in, without_order
from twisted_games.engine.match import Match
from twisted_games.engine.rules import Rules
from twisted_games.events import Refused

#: The CPU time that one step may take.
STEP_SECONDS = 10.0


class Action(Struct, frozen=True, array_like=True):
    """One thing that the checker did to a match."""

    #: The name of the method of ScriptedMatch that does the same.
    kind: Literal["move", "leave", "run_out_of_time", "time_out"]
    #: The seat that acts. The game's timer, in a "time_out", has none.
    seat: int = 0
    #: What the seat typed, in a "move".
    text: str = ""

    def apply_to(self, match: Match) -> None:
        """Make this the match's next step. A move may raise Refused."""
        if self.kind == "move":
            match.move(self.seat, self.text)
        elif self.kind == "leave":
            match.depart(self.seat, "left")
        elif self.kind == "run_out_of_time":
            match.depart(self.seat, "timeout")
        else:
            match.time_out()

    def as_code(self) -> str:
        """Return the line of Python that does the same to a ScriptedMatch."""
        if self.kind == "move":
            return f"match.move({self.seat}, {self.text!r})"
        if self.kind == "time_out":
            return "match.time_out()"
        return f"match.{self.kind}({self.seat})"


class Script(Struct):
    """How a match was played, and how it went."""

    players: int
    options: dict[str, str]
    seed: int
    actions: list[Action] = field(default_factory=list)
    #: One for the setup, and then one for each action.
    checksums: list[int] = field(default_factory=list)

    def new_match(self, game: type[Rules], source: Random | None = None) -> Match:
        """Return a match that has not begun. By default it makes the script's draws."""
        if source is None:
            source = Random(self.seed)
        return Match(game, seat_names(self.players), self.options, source)


class Finding(Exception):
    """
    A fault that the checker has found, with the script that leads to it, if one does.

    If the game's code raised an exception, that is this one's `__cause__`.
    """

    def __init__(self, problem: str, script: Script | None = None) -> None:
        super().__init__(problem)
        self.script = script


def checksum_of(match: Match) -> int:
    """Sum up the latest step: its draws, all that anyone is shown, and the timer."""
    seats = range(len(match.context.names))
    spectators_state = match.state(None)
    outcome = (
        match.steps[-1:],  # This has the draws, and a checksum of the seats' views.
        [sorted(match.state(seat).moves) for seat in match.to_move],
        [without_order(forms_in(match.state(seat))) for seat in match.to_move],
        [match.state(seat).data for seat in seats],
        spectators_state.view,
        spectators_state.data,
        match.context.timer,
        match.context.scores,
        match.fault is not None,
    )
    return crc32(ascii(outcome).encode())


def first_difference(game: type[Rules], script: Script) -> int | None:
    """Play a script again. Returns after how many actions it differs, or None."""
    match = script.new_match(game)
    for count, expected in enumerate(script.checksums):
        with time_limit():
            if count == 0:
                match.begin()
            else:
                try:
                    script.actions[count - 1].apply_to(match)
                except Refused:
                    return count
            match.require_spectators_view()
        if checksum_of(match) != expected:
            return count
    return None


@contextmanager
def time_limit() -> Iterator[None]:
    """
    Raise TimeoutError in the block once it has used STEP_SECONDS of CPU time.

    This needs a signal, so it does nothing on Windows or outside the main thread.
    """
    on_main_thread = threading.current_thread() is threading.main_thread()
    if not (on_main_thread and hasattr(signal, "setitimer")):
        yield
        return

    def interrupt(*_: object) -> None:
        raise TimeoutError(f"one step takes more than {STEP_SECONDS:g} seconds")

    # Test runners use the ordinary alarm for their own timeouts.
    former_handler = signal.signal(signal.SIGVTALRM, interrupt)
    signal.setitimer(signal.ITIMER_VIRTUAL, STEP_SECONDS)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, former_handler)
