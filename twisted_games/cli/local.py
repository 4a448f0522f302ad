"""
Playing with no server, for ``twisted-games play --local`` and for tournaments.

Usually that means a `GameService` in this process, which opens no port. A game with no
bots has nobody to play against there, so `HotSeat` runs its match directly.
"""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from random import SystemRandom
from typing import Any

from msgspec.structs import replace
from twisted.logger import LogEvent, LogLevel, formatEvent, globalLogPublisher

from twisted_games.client.dialogue import Dialogue, Server
from twisted_games.client.link import Failed
from twisted_games.engine.context import seat_names
from twisted_games.engine.match import Match
from twisted_games.engine.rules import Rules, find_move
from twisted_games.events import Refused, Start
from twisted_games.loading import explain_fault
from twisted_games.protocols.grammar import spell_out
from twisted_games.protocols.narrator import Narrator
from twisted_games.service import GameService
from twisted_games.store.interface import MEMORY, IStore

_QUIT_COMMANDS = ("quit", "/quit")
_TIME_OUT = "/timeout"


@contextmanager
def local_server(
    reactor: Any,
    game: type[Rules],
    store: IStore | str = MEMORY,
    stand_in: str = "hard",
) -> Iterator[GameService]:
    """Run a service for one game, with no time limit on moves. Faults are printed."""
    service = GameService(
        [game], store=store, move_time=0, reactor=reactor, stand_in=stand_in
    )
    globalLogPublisher.addObserver(_show_faults)  # type: ignore[arg-type]
    service.startService()
    try:
        yield service
    finally:
        service.stopService()


def _show_faults(event: LogEvent) -> None:
    if event["log_level"] == LogLevel.error:
        print(formatEvent(event), file=sys.stderr)


class HotSeat(Dialogue):
    """One match, whose players take turns at one keyboard."""

    def __init__(
        self, game: type[Rules], size: int, options: dict[str, str], colour: bool
    ) -> None:
        super().__init__()
        self._names = seat_names(size)
        self._match = Match(game, self._names, options, SystemRandom())
        self._narrator = Narrator(colour=colour)
        self._narrator.hints = False
        #: Each seat's private notes, which wait until that seat has the keyboard.
        self._unread_notes: list[list[str]] = [[] for _ in range(size)]

    @property
    def _seat(self) -> int | None:
        """The seat that has the keyboard: the first to move, or None at the end."""
        to_move = self._match.to_move
        return to_move[0] if to_move else None

    @property
    def prompt(self) -> str | None:
        """The name of the seat that has the keyboard, or None after the end."""
        return None if self._seat is None else f"{self._names[self._seat]}> "

    def begin(self, server: Server) -> None:
        """Begin the match. The server is not used."""
        self.shown.append("This game has no bots, so take turns here. /quit ends it.")
        self._match.begin()
        self._show_step()

    def typed_secret(self, text: str) -> None:
        """Drop a line that looks like a password, unless it is a listed move."""
        if find_move(text, self._match.state(self._seat).moves) is None:
            super().typed_secret(text)
        else:
            self.typed(text)

    def typed(self, text: str) -> None:
        """Play a move for the seat that has the keyboard, or obey /quit or /timeout."""
        match = self._match
        seat = match.to_move[0]
        try:
            # If the game has a move called "quit", this makes it "MOVE quit".
            if spell_out(text, match.state(seat)).lower() in _QUIT_COMMANDS:
                self.quit()
            elif text.lower() == _TIME_OUT and match.context.timer is not None:
                match.time_out()
                self._show_step()
            elif text:
                match.move(seat, text)
                self._show_step()
        except Refused as refusal:
            self.shown.append(refusal.message)

    def quit(self) -> None:
        """End at once, since there is no server to tell."""
        self.done = True

    def _show_step(self) -> None:
        """Show the latest step as the seat that now has the keyboard may see it."""
        match = self._match
        match.require_spectators_view()
        if match.fault:
            explanation = explain_fault(match.fault.error, match.game)
            raise Failed(f"{explanation} ({match.fault.doing})")

        # The narrator learns from a Start whose point of view to take.
        self._narrator.tell(Start("", "", match.game.name, self._names, self._seat))
        state = replace(match.state(self._seat), notes=self._take_notes())
        self.shown += self._narrator.tell(state)
        if match.end:
            self.shown += self._narrator.tell(match.end)
            self.done = True
        elif match.new_timer and match.context.timer is not None:
            self.shown.append(
                f"No time passes here: {_TIME_OUT} ends the game's timer."
            )

    def _take_notes(self) -> tuple[str, ...]:
        """Return the step's public notes, and the private ones that may be shown."""
        public = self._match.state(None).notes
        for seat, unread in enumerate(self._unread_notes):
            unread += [
                note for note in self._match.state(seat).notes if note not in public
            ]

        notes = list(public)
        for seat, unread in enumerate(self._unread_notes):
            # After the end, nothing is secret any more.
            if self._seat is None or seat == self._seat:
                notes += [f"To {self._names[seat]}: {note}" for note in unread]
                unread.clear()
        return tuple(notes)
