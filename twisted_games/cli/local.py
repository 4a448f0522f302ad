"""Playing with no server: a hub of one's own, with no port and no file."""

import asyncio
import socket
import sys
from random import SystemRandom

from msgspec.structs import replace
from twisted.internet.asyncioreactor import AsyncioSelectorReactor
from twisted.logger import LogEvent, LogLevel, formatEvent, globalLogPublisher

from twisted_games.client.dialogue import Dialogue, Failed
from twisted_games.client.link import LONGEST_LINE, Streams
from twisted_games.engine.match import Match
from twisted_games.engine.rules import Rules
from twisted_games.events import Refusal, Start
from twisted_games.loading import explain_fault
from twisted_games.lobby.players import stand_ins
from twisted_games.protocols.grammar import spell_out
from twisted_games.protocols.narrator import Narrator
from twisted_games.protocols.native import NativeFactory
from twisted_games.server.hub import Hub
from twisted_games.store.sqlite.store import MEMORY, Store

_QUIT = ("quit", "/quit")


async def private_hub(game: type[Rules]) -> Streams:
    """A connection to a hub that runs in this event loop."""
    reactor = AsyncioSelectorReactor(asyncio.get_running_loop())
    hub = Hub(reactor, [game], Store(MEMORY), move_time=0)
    hub.start()
    globalLogPublisher.addObserver(_show_faults)  # type: ignore[arg-type]
    ours, theirs = socket.socketpair()
    with theirs:
        theirs.setblocking(False)
        reactor.adoptStreamConnection(
            theirs.fileno(), theirs.family, NativeFactory(None, hub)
        )
    return await asyncio.open_connection(sock=ours, limit=LONGEST_LINE)


def _show_faults(event: LogEvent) -> None:
    if event["log_level"] == LogLevel.error:
        print(formatEvent(event), file=sys.stderr)


class HotSeat(Dialogue):
    """For a game with no bots: people take turns at one keyboard."""

    resumes = False

    def __init__(
        self, game: type[Rules], size: int, options: dict[str, str], colour: bool
    ) -> None:
        super().__init__()
        self._match = Match(game, stand_ins(size), options, SystemRandom())
        self._narrator = Narrator(colour=colour)
        self._narrator.hints = False
        #: For each seat, the notes to it alone that it has not been shown.
        self._unread: list[list[str]] = [[] for _ in range(size)]

    @property
    def prompt(self) -> str | None:
        match = self._match
        return f"{match.table.names[match.to_move[0]]}> " if match.to_move else None

    def opened(self) -> None:
        self.shown.append("This game has no bots, so take turns here. /quit ends it.")
        self._match.begin()
        self._tell()

    def heard(self, line: bytes) -> None:
        """The match is not the hub's, so its greeting is of no use."""

    def typed(self, text: str) -> None:
        seat = self._match.to_move[0]
        try:
            if spell_out(text, self._match.state(seat).moves).lower() in _QUIT:
                self.quit()
            elif text:
                self._match.move(seat, text)
                self._tell()
        except Refusal as refusal:
            self.shown.append(refusal.message)

    def quit(self) -> None:
        self.done = True

    def _tell(self) -> None:
        match, names = self._match, self._match.table.names
        match.open_to_spectators()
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
        if match.end:
            self.shown += self._narrator.tell(match.end)
            self.done = True
