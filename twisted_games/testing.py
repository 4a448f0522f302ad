"""For a game's own tests: scripted matches, and a search for faults."""

from collections.abc import Mapping
from random import Random
from typing import Any, Generic, TypeVar, cast

from twisted_games.checker.verdict import CheckFailed, check
from twisted_games.engine.catalogue import choose, sizes, validate
from twisted_games.engine.context import seat_names
from twisted_games.engine.match import Match
from twisted_games.engine.rules import Illegal, Rules
from twisted_games.events import Departure, Refused
from twisted_games.text import clean

__all__ = ["CheckFailed", "ScriptedMatch", "check"]

R = TypeVar("R", bound=Rules)


class ScriptedMatch(Generic[R]):
    """
    A match with no server, played by the same engine::

        match = ScriptedMatch(Nim)
        match.play("3", "2")
        assert match.rules.stones == 16

    By default it has the fewest `players` that the game allows, and its default
    `options`. The same `seed` gives the same random draws. A spectator's seat is None.

    A refused move raises Illegal. Whatever the game's code raises is raised here.
    """

    def __init__(
        self,
        game: type[R],
        *,
        players: int | None = None,
        options: Mapping[str, str] | None = None,
        seed: int = 0,
    ) -> None:
        validate(game)
        size = sizes(game)[0] if players is None else players
        if size not in sizes(game):
            raise ValueError(f"{game.name} is not for {size} players")
        try:
            chosen = choose(game, options or {})
        except Refused as refusal:
            raise ValueError(refusal.message) from None
        self._match = Match(game, seat_names(size), chosen, Random(seed))
        self._match.begin()
        self._raise_any_fault()

    @property
    def rules(self) -> R:
        """The game's own state, which a test may read and change."""
        return cast(R, self._match.rules)

    @property
    def to_move(self) -> list[int]:
        """The seats that may move, in order. After the end there are none."""
        return list(self._match.to_move)

    @property
    def winners(self) -> list[int] | None:
        """The seats that won, or None while the match goes on."""
        end = self._match.end
        return None if end is None else list(end.winners)

    @property
    def scores(self) -> list[float] | None:
        """The scores that the rules gave to `finish`, by seat, or else None."""
        end = self._match.end
        return list(end.scores) if end and end.scores else None

    def play(self, *moves: str) -> None:
        """Make each move for the first seat that is then to move."""
        for text in moves:
            self.move(min(self._match.to_move, default=0), text)

    def move(self, seat: int, text: str) -> None:
        """Play `text` as if the player of `seat` had typed it."""
        try:
            self._match.move(seat, clean(text))
        except Refused as refusal:
            raise Illegal(refusal.message, refusal.code) from None
        self._raise_any_fault()

    def leave(self, seat: int) -> None:
        """Let that seat's player leave. Raises Illegal if they are not playing."""
        self._depart(seat, "left")

    def run_out_of_time(self, seat: int) -> None:
        """Let that seat's clock run out. Raises Illegal if it is not playing."""
        self._depart(seat, "timeout")

    def _depart(self, seat: int, why: Departure) -> None:
        if not self._match.is_playing(seat):
            raise Illegal(f"Seat {seat} is not playing.", "not_playing")
        self._match.depart(seat, why)
        self._raise_any_fault()

    def time_out(self) -> None:
        """Let the game's timer run out. Raises Illegal if none is running."""
        if self._match.end or self._match.context.timer is None:
            raise Illegal("No timer is running.", "not_playing")
        self._match.time_out()
        self._raise_any_fault()

    def hearers(self, seat: int, text: str) -> list[int] | None:
        """Return the other seats that would hear this chat, or None for the room."""
        try:
            seats = self._match.hearers(seat, clean(text))
        except Refused as refusal:
            raise Illegal(refusal.message, refusal.code) from None
        return None if seats is None else [other for other in seats if other != seat]

    def moves(self, seat: int) -> list[str]:
        """Return the legal moves that `seat` is sent, apart from its forms."""
        return list(self._match.state(seat).moves)

    def forms(self, seat: int) -> list[dict[str, Any]]:
        """Return the forms that `seat` is sent, as in the `state` event."""
        return self._match.state(seat).forms

    def notes(self, seat: int | None) -> list[str]:
        """Return what was announced to `seat` at the latest step."""
        return list(self._match.state(seat).notes)

    def view(self, seat: int | None) -> list[dict[str, Any]]:
        """Return the blocks that `seat` is sent, as in the `state` event."""
        return self._match.state(seat).view

    def data(self, seat: int | None) -> dict[str, Any]:
        """Return the values of the `Data` that `seat` is sent."""
        return self._match.state(seat).data

    def _raise_any_fault(self) -> None:
        self._match.require_spectators_view()
        if self._match.fault:
            raise self._match.fault.error
