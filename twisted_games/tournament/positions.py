"""
How a Python entrant's process makes `state.position`, in a game with no secrets.

Two kinds of line come to that process among the native protocol's events. The game's
code comes once, and before each state in which the entrant is to move come the steps
that it has not had yet. Until the entrant reads a position, they are only kept.

At the first reading the game is loaded, and the steps are replayed in a match of the
process's own. That match is kept, so a later reading replays only the newer steps.

A step holds the draws that it has made. The real match takes each draw from the
system's randomness when it needs it, so no step tells anything of a later one.
"""

from collections.abc import Callable
from functools import cached_property, partial
from random import Random

from msgspec import DecodeError, Struct
from msgspec.json import Decoder

from twisted_games import events
from twisted_games.engine.catalogue import version
from twisted_games.engine.match import GAME_ERRORS, Match
from twisted_games.engine.position import Position, position_of
from twisted_games.engine.replay import replay
from twisted_games.engine.rules import Rules
from twisted_games.engine.steps import Step
from twisted_games.tournament.game_code import GameCode, load

#: How the fault begins, if the game is to blame for it.
NO_POSITION = "could not be given state.position, through no fault of its own code"


class NewSteps(Struct, frozen=True, tag="steps"):
    """The current match's steps since the last such line."""

    steps: list[Step]


class NoPosition(Exception):
    """The game does not work in the entrant's process."""

    def __init__(self, cause: str) -> None:
        super().__init__(f"{NO_POSITION}: {cause}")


_decoder: Decoder[GameCode | NewSteps] = Decoder(GameCode | NewSteps)


class Positions:
    """Keeps the lines about the game and its current match."""

    def __init__(self) -> None:
        self._code: GameCode | None = None
        self._current: _Replica | None = None

    def take(self, line: bytes) -> None:
        """Keep what a line that is no event has to say."""
        try:
            message = _decoder.decode(line)
        except DecodeError:
            return
        if isinstance(message, GameCode):
            self._code = message
        elif self._current is not None:
            self._current.steps += message.steps

    def begin_match(self, start: events.Start) -> None:
        """Take the steps that follow for this match's."""
        if self._code is not None:
            self._current = _Replica(start, lambda: self._game)

    def finder(self, step: int) -> Callable[[], Position[Rules]] | None:
        """What makes the position after that step, or None in a game with secrets."""
        if self._current is None:
            return None
        return partial(self._current.position, step)

    @cached_property
    def _game(self) -> type[Rules]:
        assert self._code is not None
        try:
            return load(self._code)
        except GAME_ERRORS as error:
            cause = f"{type(error).__name__}: {error}"
            raise NoPosition(
                f"the game cannot be loaded in an entrant's process ({cause})"
            ) from error


class _Replica:
    """One match's steps, and a match that has been taken through some of them."""

    def __init__(self, start: events.Start, game: Callable[[], type[Rules]]) -> None:
        self.steps: list[Step] = []
        self._start = start
        self._game = game
        self._match: Match | None = None

    def position(self, step: int) -> Position[Rules]:
        """Return the position after `step`, with new dice. Raises NoPosition."""
        game = self._game()
        match = self._match
        self._match = None  # One that fails halfway must not be used again.
        # An entrant may keep a state, and read its position after a later one's.
        if match is None or len(match.steps) > step + 1:
            match = Match(game, self._start.players, self._start.options, None)
        new_steps = self.steps[len(match.steps) : step + 1]
        try:
            for _ in replay(match, version(game), new_steps, None, None):
                pass
            position = position_of(match.rules, Random())
        except Exception as error:
            cause = match.fault.error if match.fault else error
            raise NoPosition(
                "the game cannot repeat the match in an entrant's process "
                f"({type(cause).__name__}: {cause})"
            ) from cause
        self._match = match
        return position
