"""The protocol that every game gets, in text for people and JSON for programs."""

from collections.abc import Sequence

from msgspec.structs import replace

from twisted_games import commands, events
from twisted_games.codec import encode
from twisted_games.events import Event, Refused
from twisted_games.protocols import grammar
from twisted_games.protocols.base import AdminFactory, GameProtocol
from twisted_games.protocols.narrator import Narrator, greeting
from twisted_games.protocols.once import once
from twisted_games.text import clean

_DETAILED = {events.Start, events.Room}
#: The events that all of a room's spectators get alike.
_SHARED = {events.State, events.End, events.Room, events.Chat, events.Watchers}
_NAME_TAKEN = "The name {} is taken. If that is you, type RESUME and your token."


def to_json(event: Event) -> bytes:
    """An event as one line of JSON, without its ending."""
    return encode(replace(event, detail=None) if type(event) in _DETAILED else event)


class NativeProtocol(GameProtocol):
    """A connection that starts in text, and as a guest."""

    #: A name to take in place of a guest's, if it is free.
    wanted_name = ""
    #: With it, the connection logs in to the account of that name.
    password = ""
    colour = False

    _games: Sequence[str] = ()
    _greeted = _wants_json = _name_taken = _seated = False
    #: The listed moves while a match runs, in which a move needs no MOVE.
    _moves: Sequence[str] | None = None
    #: None once the events are JSON.
    _narrator: Narrator | None = None

    @property
    def _is_admins(self) -> bool:
        return isinstance(self.factory, AdminFactory)

    def connectionMade(self) -> None:
        self._narrator = Narrator(colour=self.colour)
        if self.password:
            self.session.send(commands.Login(self.wanted_name, self.password))
            self.password = ""
        elif self.wanted_name:
            self.session.send(commands.Name(self.wanted_name))
        self.session.send(commands.Games())  # For the greeting.
        self.session.send(commands.Pace())

    def lineReceived(self, line: bytes) -> None:
        text = line.decode()
        narrator = self._narrator
        if narrator is not None:
            narrator.audience.line_ended()
            if self._moves is not None:
                text = grammar.spell_out(text, self._moves)
        if text[:5] == "MOVE ":  # Most lines are these, so they skip the table.
            self.session.send(commands.Move(text[5:]))
        elif (command := grammar.read(text, self._games, self._is_admins)) is not None:
            self._wants_json = isinstance(command, commands.Json)
            self.session.send(narrator.audience.guard(command) if narrator else command)

    def event_received(self, event: Event) -> None:
        kind, narrator = type(event), self._narrator
        if kind is events.State and self._seated and narrator is None:  # Most are.
            self.transport.write(encode(event) + self.delimiter)
            return
        if kind in (events.Start, events.Left):
            self._seated = getattr(event, "seat", None) is not None
        if narrator is None or (self._wants_json and kind is events.Hello):
            self._narrator, shared = None, kind in _SHARED and not self._seated
            self.sendLine(once(to_json, event, "json") if shared else to_json(event))
        elif isinstance(event, events.Replay):
            self.transport.write_lazily(map(self._join, narrator.replay(event)))
        elif lines := self._tell(narrator, event):
            self.transport.write(self._join(lines))

    def _join(self, lines: list[str]) -> bytes:
        return self.delimiter.join([*map(str.encode, lines), b""])

    def _tell(self, narrator: Narrator, event: Event) -> list[str]:
        match event:
            case events.Hello():
                self._games, self._moves, narrator.token = (
                    event.games,
                    None,
                    event.token,
                )
            case events.State():
                self._moves = event.moves if event.to_move else None
            case events.Left() | events.Waiting():
                self._moves = None
            case events.Room(started=False):
                self._moves = None
            case events.Games() if not self._greeted:
                self._greeted = True
                taken = [_NAME_TAKEN.format(clean(self.wanted_name))] * self._name_taken
                return [*greeting(narrator.name, event.games), *taken]
            case events.Notice() if not self._greeted and event in events.LAST:
                return [self.turn_away(Refused(event.code, event.message)).decode()]
            case events.Error("name_taken"):
                self._name_taken = True
        lines = narrator.tell(event)
        return lines if self._greeted else []

    @staticmethod
    def turn_away(refusal: Refused) -> bytes:
        # It is not yet known who is calling, and a person can read JSON too.
        return to_json(events.Error(refusal.code, refusal.message))
