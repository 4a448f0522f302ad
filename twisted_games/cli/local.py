"""Playing with no server: a service of one's own, with no port."""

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

_QUIT = ("quit", "/quit")
_TIME_OUT = "/timeout"


@contextmanager
def local_server(
    reactor: Any,
    game: type[Rules],
    store: IStore | str = MEMORY,
    stand_in: str = "hard",
) -> Iterator[GameService]:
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
    """For a game with no bots: people take turns at one keyboard."""

    def __init__(
        self, game: type[Rules], size: int, options: dict[str, str], colour: bool
    ) -> None:
        super().__init__()
        self._match = Match(game, seat_names(size), options, SystemRandom())
        self._narrator = Narrator(colour=colour)
        self._narrator.hints = False
        #: For each seat, the notes to it alone that it has not been shown.
        self._unread: list[list[str]] = [[] for _ in range(size)]

    @property
    def prompt(self) -> str | None:
        match = self._match
        return f"{match.context.names[match.to_move[0]]}> " if match.to_move else None

    def begin(self, server: Server) -> None:
        self.shown.append("This game has no bots, so take turns here. /quit ends it.")
        self._match.begin()
        self._tell()

    def typed_secret(self, text: str) -> None:
        moves = self._match.state(self._match.to_move[0]).moves
        if find_move(text, moves) is None:
            super().typed_secret(text)
        else:  # A move that the game itself has listed is nobody's secret.
            self.typed(text)

    def typed(self, text: str) -> None:
        seat = self._match.to_move[0]
        try:
            if spell_out(text, self._match.state(seat).moves).lower() in _QUIT:
                self.quit()
            elif text.lower() == _TIME_OUT and self._match.context.timer is not None:
                self._match.time_out()
                self._tell()
            elif text:
                self._match.move(seat, text)
                self._tell()
        except Refused as refusal:
            self.shown.append(refusal.message)

    def quit(self) -> None:
        self.done = True

    def _tell(self) -> None:
        match, names = self._match, self._match.context.names
        match.inspect()
        if match.fault:
            raise Failed(
                f"{explain_fault(match.fault[0], match.game)} ({match.fault[1]})"
            )
        seat = match.to_move[0] if match.to_move else None
        self._narrator.tell(Start("", "", match.game.name, names, seat))
        public = match.state(None).notes
        for other, unread in enumerate(self._unread):
            unread += [note for note in match.state(other).notes if note not in public]
        notes = [*public]
        for other in range(len(names)) if seat is None else [seat]:
            notes += [f"To {names[other]}: {note}" for note in self._unread[other]]
            self._unread[other].clear()
        self.shown += self._narrator.tell(replace(match.state(seat), notes=notes))
        if match.new_timer and match.context.timer is not None and not match.end:
            self.shown.append(
                f"No time passes here: {_TIME_OUT} ends the game's timer."
            )
        if match.end:
            self.shown += self._narrator.tell(match.end)
            self.done = True
