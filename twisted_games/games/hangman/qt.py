"""
All that hang_uni_man's Qt client needs, beyond hangman's wire format.

That client frames nothing. It sends each command as one write with no line ending, and
it parses each read as one JSON document. A connection is in one of four states:

========== ==========================================================================
NEW        Nothing has been read. A first read that the Qt client could have sent leads
           to UNDECIDED, and any other to ORDINARY.
UNDECIDED  The input is held back. A line ending within `GAP` leads to ORDINARY, and
           otherwise the connection becomes QT.
ORDINARY   Nothing in this module applies.
QT         Each read is cut into lines by `unglue`, and a `Pacer` spaces documents out.
========== ==========================================================================
"""

import re
from collections import deque
from collections.abc import Callable
from typing import Literal

from msgspec.json import encode
from msgspec.structs import replace
from twisted.internet.interfaces import IDelayedCall, IReactorTime
from twisted.internet.protocol import connectionDone
from twisted.python.failure import Failure

from twisted_games.games.hangman.documents import Document, EventDocument, Game
from twisted_games.games.hangman.protocol import HangmanProtocol

#: How long a line ending may lag, and how far apart documents are sent, in seconds.
GAP = 0.1
#: The client builds its game screen after GameStarted, and misses what comes
#: meanwhile. It asks for its index when it is ready, but is not awaited longer than so.
START_HOLD = 1.0
#: With more documents than this waiting, the client counts as not reading.
MOST_WAITING = 1000
#: Other players can cause these events without end, so only the latest few may wait.
_MOST_WAITING_OF = {"RoomChanged": 20, "RoomMessageReceived": 100}

#: The two commands that the Qt client can begin with, without a line ending.
_OPENING = re.compile(rb"(?:player register [^\r\n]+|room list all[^\r\n]*)\Z")


class QtAwareProtocol(HangmanProtocol):
    """The hangman protocol, adapted for a connection that opens as the Qt client's."""

    def __init__(self) -> None:
        super().__init__()
        self._client: Literal["NEW", "UNDECIDED", "ORDINARY", "QT"] = "NEW"
        #: While UNDECIDED: the input so far, and the timer that will decide for QT.
        self._opening = b""
        self._decision: IDelayedCall | None = None
        #: Only a connection that is QT has one.
        self._pacer: Pacer | None = None

    # Input

    def dataReceived(self, data: bytes) -> None:
        """Pass the bytes on to be framed, with line endings added for the Qt client."""
        if self._client == "ORDINARY":
            super().dataReceived(data)
        elif self._client == "QT":
            super().dataReceived(unglue(data, self.token, self.room_id, self.game_id))
        else:
            self._opening_received(data)

    def _opening_received(self, data: bytes) -> None:
        self._opening += data
        is_too_long = len(self._opening) > self.MAX_LENGTH
        if is_too_long or not self.connected or not _OPENING.match(self._opening):
            self._decide(is_qt=False)
        elif self._client == "NEW":
            self._client = "UNDECIDED"
            self._decision = self.factory.clock.callLater(GAP, self._decide, is_qt=True)

    def _decide(self, is_qt: bool) -> None:
        self._cancel_decision()
        if is_qt:
            self._client = "QT"
            self._pacer = Pacer(self.factory.clock, self.sendLine)
        else:
            self._client = "ORDINARY"
        opening = self._opening
        self._opening = b""
        self.dataReceived(opening)

    def _cancel_decision(self) -> None:
        if self._decision is not None and self._decision.active():
            self._decision.cancel()
        self._decision = None

    def readConnectionLost(self) -> None:
        """Release any held input first. The Qt client never half-closes."""
        if self._client == "UNDECIDED":
            self._decide(is_qt=False)
        super().readConnectionLost()

    # Output

    def send_document(self, document: Document) -> None:
        """Send the document at once or, to the Qt client, when its turn comes."""
        if self._pacer is None:
            super().send_document(document)
        elif self._pacer.is_full:
            self.transport.abortConnection()
        elif self.connected:
            self._pacer.send(document)

    def hang_up(self) -> None:
        """Close the connection, but only after the documents that still wait."""
        if self._pacer is None:
            super().hang_up()
        else:
            self._pacer.call_when_empty(super().hang_up)

    def connectionLost(self, reason: Failure = connectionDone) -> None:
        """Stop this module's timers."""
        self._cancel_decision()
        if self._pacer is not None:
            self._pacer.stop()
        super().connectionLost(reason)


# Cutting a read into lines

#: The beginning of any command whose next argument is the id of a room or a game.
_COMMAND_WITH_PLACE = (
    rb"(?:room (?:join|exit|send_msg|kick|start_game)"
    rb"|game (?:guess_letter|guess_word|player_index|exit)) "
)
#: A second space follows where that id was left empty.
_EMPTY_PLACE = re.compile(rb"(?m)^" + _COMMAND_WITH_PLACE + rb"(?= )")
#: Commands that end in whatever the player typed.
_ENDS_IN_FREE_TEXT = re.compile(rb"room send_msg |game guess_word ", re.IGNORECASE)
#: A glued click has no space before it. After a space, the words are part of a name.
_GLUED_LIST = re.compile(
    rb"((?<! )room list all(?=\Z|room |game |player ))", re.IGNORECASE
)


def unglue(data: bytes, token: str, room_id: str, game_id: str) -> bytes:
    """
    Return one read as whole lines, with the player's place where an id was left empty.

    Two quick clicks arrive in one read, with nothing between them. A command that
    carries the player's `token` is split off wherever it stands, since nobody types
    that. "room list all" carries no token, so at the end of a chat line or a guessed
    word it cannot be told from typed text. There it stays part of the text, because a
    lost refresh costs less than chat that is cut.
    """
    if token:
        data = re.sub(_before_own_command(token), b"\n", data, flags=re.IGNORECASE)
    data = b"\n".join(_split_off_lists(line) for line in data.split(b"\n"))

    def add_place(command: re.Match[bytes]) -> bytes:
        place = room_id if command[0].startswith(b"room") else game_id
        # A player who is nowhere gets an id that will not be found.
        return command[0] + (place or "-").encode()

    return _EMPTY_PLACE.sub(add_place, data).strip(b"\n") + b"\n"


def _before_own_command(token: str) -> bytes:
    """Return a pattern for the point where a command that carries `token` begins."""
    player = re.escape(token.encode())
    with_place = _COMMAND_WITH_PLACE + rb"(?:\w{16})? " + player
    logout = rb"player logout " + player
    # The words "room create" in chat must not borrow the id of the next command, so a
    # title cannot run across the beginning of another command.
    title = rb"(?:(?!room create |" + with_place + b"|" + logout + rb").){1,200}?"
    difficulty = rb"(?:[fmd]\S{4}|easy|hard)"
    create = rb"room create " + title + b" " + player + b" " + difficulty
    return b"(?=" + b"|".join([with_place, logout, create]) + b")"


def _split_off_lists(line: bytes) -> bytes:
    if _ENDS_IN_FREE_TEXT.match(line):
        return line
    return b"\n".join(part for part in _GLUED_LIST.split(line) if part)


# Spacing documents out


class Pacer:
    """
    Sends documents one at a time, since the client loses two that arrive together.

    Each is followed by a pause of `GAP`. The pause after GameStarted is `START_HOLD`,
    unless the client shows sooner that it is ready, by asking for its index.
    """

    def __init__(self, clock: IReactorTime, write: Callable[[bytes], None]) -> None:
        self._clock = clock
        self._write = write
        self._waiting: deque[Document] = deque()
        self._when_empty: Callable[[], None] | None = None
        #: Ends the current pause. While it is None, nothing waits.
        self._pause: IDelayedCall | None = None
        #: When GameStarted was sent, during the long pause that follows it.
        self._held_since: float | None = None

    @property
    def is_full(self) -> bool:
        """Whether so many documents wait that the connection should be given up."""
        return len(self._waiting) > MOST_WAITING

    def send(self, document: Document) -> None:
        """Send a document after those that already wait."""
        event = _event_of(document)
        if event == "PlayerIndexFound":
            self._end_hold()
        elif event in _MOST_WAITING_OF:
            alike = [other for other in self._waiting if _event_of(other) == event]
            if len(alike) >= _MOST_WAITING_OF[event]:
                self._waiting.remove(alike[0])
        self._waiting.append(document)
        if self._pause is None:
            self._send_next()

    def call_when_empty(self, function: Callable[[], None]) -> None:
        """Call `function` once every document has been sent and has had its pause."""
        self._when_empty = function
        if self._pause is None:
            self._send_next()

    def stop(self) -> None:
        """Drop all that waits, and leave no timer behind."""
        self._waiting.clear()
        self._when_empty = None
        if self._pause is not None:
            self._pause.cancel()
            self._pause = None

    def _end_hold(self) -> None:
        """Shorten the pause after GameStarted to an ordinary one."""
        if self._pause is not None and self._held_since is not None:
            waited = self._clock.seconds() - self._held_since
            self._pause.reset(max(0.0, GAP - waited))
            self._held_since = None

    def _send_next(self) -> None:
        self._pause = None
        self._held_since = None
        if self._waiting:
            document = self._waiting.popleft()
            seconds = GAP
            if _event_of(document) == "GameStarted":
                self._held_since = self._clock.seconds()
                seconds = START_HOLD
            self._pause = self._clock.callLater(seconds, self._send_next)
            self._write(_encode_for_qt(document))
        elif self._when_empty is not None:
            function = self._when_empty
            self._when_empty = None
            function()


def _event_of(document: Document) -> str:
    return document.event if isinstance(document, EventDocument) else ""


def _encode_for_qt(document: Document) -> bytes:
    match document:
        case EventDocument(event="GameFinished", data=Game(winner=None) as game):
            # The client prints the winner as it is.
            document = replace(document, data=replace(game, winner="nobody"))
    # The client renders names and chat as HTML.
    return encode(document).replace(b"<", "‹".encode())
