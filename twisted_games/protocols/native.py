"""
The protocol that every game gets: text for people, and JSON for programs.

Both send the same lines, which `grammar` reads as commands. Only the events differ. A
connection starts in text mode, where a `Narrator` puts each event into words. The
command JSON switches it to JSON mode for good, where each event is one line of JSON.

In JSON mode a line may begin with an id, as in ``/ID 7 MOVE B2``. The answer to such a
line ends with a `Done` event that repeats the id, whether the command was carried out
or refused. So a program knows where each answer ends.
"""

from collections.abc import Sequence

from msgspec.structs import replace
from twisted.python.failure import Failure

from twisted_games import commands, events
from twisted_games.codec import encode
from twisted_games.commands import Command
from twisted_games.events import Event, Refused
from twisted_games.protocols import grammar
from twisted_games.protocols.base import AdminFactory, GameProtocol
from twisted_games.protocols.narrator import Narrator, greeting
from twisted_games.protocols.once import once
from twisted_games.text import clean

#: These events have a `detail`, which is only for protocols in the server's process.
_WITH_DETAIL = {events.Start, events.Room}
#: All of a room's spectators get the same object for these, so it is encoded once.
_SHARED = {events.State, events.End, events.Room, events.Chat, events.Watchers}
#: The events that `NativeProtocol._follow` takes note of.
_FOLLOWED = {events.Hello, events.Start, events.Left}


def to_json(event: Event) -> bytes:
    """Return an event as one line of JSON, without a line ending."""
    if type(event) in _WITH_DETAIL:
        event = replace(event, detail=None)
    return encode(event)


class NativeProtocol(GameProtocol):
    """
    A connection that speaks the native protocol. It starts as a guest, in text mode.

    Whoever builds it may set the three public attributes before it is connected, as
    the SSH server does.
    """

    how_to_begin = "Type PLAY and a game's name to find an opponent, or HELP."

    #: A name to take in place of a guest's, if it is free.
    wanted_name = ""
    #: If this is set, the connection logs in to the account called `wanted_name`.
    password = ""
    #: Whether text mode uses a terminal's colours.
    colour = False

    #: None in JSON mode.
    _text_mode: "_TextMode | None" = None
    _games: Sequence[str] = ()
    _is_admin = False
    _has_seat = False
    #: The id of a line that was refused here, until its error has been sent.
    _refused_id = ""

    def connectionMade(self) -> None:
        """Take the wanted name, and ask for what the greeting needs."""
        self._text_mode = _TextMode(self.wanted_name, self.colour)
        self._is_admin = isinstance(self.factory, AdminFactory)
        if self.password:
            self.session.send(commands.Login(self.wanted_name, self.password))
            self.password = ""
        elif self.wanted_name:
            self.session.send(commands.Name(self.wanted_name))
        self.session.send(commands.Games())
        self.session.send(commands.Pace())

    # Lines in

    def lineReceived(self, line: bytes) -> None:
        """Send the line's command to the session. Raises Refused if it has none."""
        text = line.decode()
        if self._text_mode is not None:
            command = self._text_mode.read(text, self._games, self._is_admin)
        elif text.startswith(grammar.ID_PREFIX):
            self._line_with_id_received(text)
            return
        else:
            command = grammar.read(text, self._games, self._is_admin)
        if command is not None:
            self.session.send(command)

    def _line_with_id_received(self, line: str) -> None:
        command_id, rest = grammar.split_id(line)
        try:
            command = grammar.read(rest, self._games, self._is_admin)
        except Refused:
            # The connection counts the refusal, and brings it to `event_received`.
            self._refused_id = command_id
            raise
        if command is None:
            self._send_done(command_id)
        else:
            settled = self.session.do(replace(command, command_id=command_id))
            settled.addBoth(self._command_settled, command_id)

    def lineLengthExceeded(self, line: bytes) -> None:
        """Refuse the line. If it began with an id, `Done` follows the error."""
        text = line.decode(errors="replace")
        if self._text_mode is None and text.startswith(grammar.ID_PREFIX):
            self._refused_id, _ = grammar.split_id(text)
        super().lineLengthExceeded(line)

    def _command_settled(self, result: Failure | None, command_id: str) -> None:
        # A refusal needs nothing more, since the session has sent it as an Error.
        self._send_done(command_id)

    def _send_done(self, command_id: str) -> None:
        self.transport.write(encode(events.Done(command_id)) + self.delimiter)

    # Events out

    def event_received(self, event: Event) -> None:
        """Write the event, as text or as JSON."""
        kind = type(event)
        if kind in _FOLLOWED:
            self._follow(event)

        if self._text_mode is not None:
            self._write_as_text(self._text_mode, event)
        elif self._has_seat or kind not in _SHARED:
            self.transport.write(to_json(event) + self.delimiter)
        else:
            self.transport.write(once(to_json, event, "json") + self.delimiter)

        if self._refused_id and kind is events.Error:
            self._send_done(self._refused_id)
            self._refused_id = ""

    def _follow(self, event: Event) -> None:
        match event:
            case events.Hello():
                self._games = event.games
                if self._text_mode is not None and self._text_mode.has_asked_for_json:
                    self._text_mode = None
            case events.Start():
                self._has_seat = event.seat is not None
            case events.Left():
                self._has_seat = False

    def _write_as_text(self, text_mode: "_TextMode", event: Event) -> None:
        if isinstance(event, events.Replay):
            # A replay may be long, so each step is drawn when the last has been read.
            steps = text_mode.narrator.replay(event)
            self.transport.write_lazily(map(self._join, steps))
            return
        if text_mode.has_greeted:
            lines = text_mode.tell(event)
        elif isinstance(event, events.Notice) and event in events.LAST:
            lines = [self.turn_away(Refused(event.code, event.message)).decode()]
        else:
            lines = text_mode.tell_before_greeting(event)
        if lines:
            self.transport.write(self._join(lines))

    def _join(self, lines: list[str]) -> bytes:
        return self.delimiter.join([*map(str.encode, lines), b""])

    @staticmethod
    def turn_away(refusal: Refused) -> bytes:
        """Refuse in JSON. The caller may be a program, and a person can read it too."""
        return to_json(refusal.as_event())


class _TextMode:
    """What a connection must remember while a person may be reading it."""

    def __init__(self, wanted_name: str, colour: bool) -> None:
        self.narrator = Narrator(colour=colour)
        self.has_greeted = False
        #: Whether the latest command was JSON, whose `Hello` ends text mode.
        self.has_asked_for_json = False
        self._wanted_name = wanted_name
        self._is_name_taken = False
        #: The latest state, or None unless a match is running.
        self._state: events.State | None = None

    def read(self, line: str, games: Sequence[str], admin: bool) -> Command | None:
        """Return the command that a person means by a line. Raises Refused."""
        audience = self.narrator.audience
        audience.line_ended()
        if self._state is None:
            command = grammar.read(line, games, admin)
        else:
            command = grammar.read_in_match(line, self._state, games, admin)
        self.has_asked_for_json = isinstance(command, commands.Json)
        return None if command is None else audience.guard(command)

    def tell(self, event: Event) -> list[str]:
        """Return the lines that tell an event, and note whether a match is running."""
        match event:
            case events.State():
                self._state = event if event.to_move else None
            case events.Hello():
                self._state = None
                self.narrator.token = event.token
            case events.Left() | events.Waiting() | events.Room(started=False):
                self._state = None
        return self.narrator.tell(event)

    def tell_before_greeting(self, event: Event) -> list[str]:
        """
        Take an answer to one of the commands that the connection began with.

        The person did not type those, so they are shown nothing until the list of games
        has come, and then the greeting.
        """
        if isinstance(event, events.Games):
            self.has_greeted = True
            return self._greeting(event)
        if isinstance(event, events.Error) and event.code == "name_taken":
            self._is_name_taken = True
        self.tell(event)
        return []

    def _greeting(self, listed: events.Games) -> list[str]:
        lines = list(greeting(self.narrator.name, listed))
        if self._is_name_taken:
            lines.append(
                f"The name {clean(self._wanted_name)} is taken. "
                "If that is you, type RESUME and your token."
            )
        return lines
