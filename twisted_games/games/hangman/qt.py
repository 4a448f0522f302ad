"""
What hang_uni_man's Qt client needs, which frames nothing in either direction.

It sends each command as a write with no line ending, and parses each read as one
JSON document.

Two quick clicks arrive in one read. A command that carries the player's id is split
off wherever it stands, since nobody types that id. "room list all" carries none, so
at the end of a chat line or a guessed word it cannot be told from typed text. There
it stays part of the text: a lost refresh costs less than chat that is cut.
"""

import re
from collections import deque
from collections.abc import Callable

from msgspec.json import encode
from twisted.internet.interfaces import IDelayedCall, IReactorTime
from twisted.internet.protocol import connectionDone
from twisted.python.failure import Failure

from twisted_games.games.hangman.documents import Document
from twisted_games.games.hangman.protocol import HangmanProtocol

#: How long a line ending may lag, and how far apart documents are sent.
GAP = 0.1
#: It builds its game screen after GameStarted, and misses what comes meanwhile.
START_HOLD = 1.0
#: Beyond this many waiting documents, the client counts as not reading.
MOST_WAITING = 1000
#: Others can cause these without end, so only the latest few of each kind wait.
_NEWS_KEPT = {"RoomChanged": 20, "RoomMessageReceived": 100}

_LIST = b"room list all"
_OPENING = re.compile(rb"(?:player register [^\r\n]+|room list all[^\r\n]*)\Z")
_PLACED = (
    rb"(?:room (?:join|exit|send_msg|kick|start_game)"
    rb"|game (?:guess_letter|guess_word|player_index|exit)) "
)
#: Commands that end in whatever the player typed.
_FREE_TEXT = re.compile(rb"room send_msg |game guess_word ", re.I)
_NEXT_COMMAND = rb"(?=\Z|room |game |player )"


class QtAwareProtocol(HangmanProtocol):
    """The hangman protocol, which bends for a connection that opens as Qt's does."""

    _first_read = True
    _deciding: IDelayedCall | None = None
    _pacer: "Pacer | None" = None

    def dataReceived(self, data: bytes) -> None:
        if self._pacer is not None:
            super().dataReceived(unglue(data, self.token, self.room_id, self.game_id))
            return
        if (
            self._first_read
            and self.connected
            and len(data) <= self.MAX_LENGTH
            and _OPENING.match(data)
        ):
            self._opening = data
            self._deciding = self.factory.clock.callLater(GAP, self._decide, True)
        elif self._deciding is None:
            super().dataReceived(data)
        else:
            self._opening += data
            if len(self._opening) > self.MAX_LENGTH or not _OPENING.match(
                self._opening
            ):
                self._decide(False)
        self._first_read = False

    def _decide(self, is_qt: bool) -> None:
        if self._deciding is not None and self._deciding.active():
            self._deciding.cancel()
        self._deciding = None
        if is_qt:
            self._pacer = Pacer(self.factory.clock, self.sendLine)
        self.dataReceived(self._opening)

    def readConnectionLost(self) -> None:
        if self._deciding is not None:
            self._decide(False)
        super().readConnectionLost()

    def connectionLost(self, reason: Failure = connectionDone) -> None:
        if self._deciding is not None:
            self._deciding.cancel()
        if self._pacer is not None:
            self._pacer.stop()
        super().connectionLost(reason)

    def send_document(self, answer: Document) -> None:
        if self._pacer is None:
            super().send_document(answer)
        elif len(self._pacer.waiting) > MOST_WAITING:
            self.transport.abortConnection()
        elif self.connected:
            self._pacer.add(answer)

    def hang_up(self) -> None:
        if self._pacer is None:
            super().hang_up()
        else:
            self._pacer.add(super().hang_up)


def unglue(data: bytes, token: str, room: str, game: str) -> bytes:
    """One read as lines, with `room` or `game` in place of an id left empty."""
    if token:
        data = re.sub(_before_own_command(token), b"\n", data, flags=re.I)
    lines = b"\n".join(map(_split_off_lists, data.split(b"\n")))

    def fill(command: re.Match[bytes]) -> bytes:
        place = room if command[0].startswith(b"room") else game
        return command[0] + (place.encode() or b"-")

    return re.sub(rb"(?m)^" + _PLACED + rb"(?= )", fill, lines).strip(b"\n") + b"\n"


def _before_own_command(token: str) -> bytes:
    """A pattern for the place where a whole command that carries `token` begins."""
    player = re.escape(token.encode())
    placed = _PLACED + rb"(?:\w{16})? " + player
    logout = rb"player logout " + player
    # The words "room create" in chat must not borrow the id of the next command.
    title = rb"(?:(?!room create |" + placed + b"|" + logout + rb").){1,200}?"
    create = rb"room create " + title + b" " + player + rb" (?:[fmd]\S{4}|easy|hard)"
    return b"(?=" + b"|".join([placed, logout, create]) + b")"


def _split_off_lists(line: bytes) -> bytes:
    if _FREE_TEXT.match(line):
        return line
    # After a space, the words are part of a name. A glued click has none before it.
    glued = rb"(?<! )" + _LIST + _NEXT_COMMAND
    parts = re.split(b"(" + glued + b")", line, flags=re.I)
    return b"\n".join(part for part in parts if part)


class Pacer:
    """Sends documents one at a time, as the Qt client can take them."""

    def __init__(self, clock: IReactorTime, send: Callable[[bytes], None]) -> None:
        self.waiting: deque[Document | Callable[[], None]] = deque()
        self._clock = clock
        self._send = send
        self._pause: IDelayedCall | None = None
        self._held_since: float | None = None

    def add(self, item: Document | Callable[[], None]) -> None:
        """Send a document, or call a function, after those before it."""
        asked = isinstance(item, dict) and item.get("event") == "PlayerIndexFound"
        if asked and self._pause and self._held_since is not None:
            waited = self._clock.seconds() - self._held_since
            self._pause.reset(max(0.0, GAP - waited))
            self._held_since = None
        if isinstance(item, dict) and (kind := item.get("event")) in _NEWS_KEPT:
            alike = [
                d for d in self.waiting if not callable(d) and d.get("event") == kind
            ]
            if len(alike) >= _NEWS_KEPT[kind]:
                self.waiting.remove(alike[0])
        self.waiting.append(item)
        if self._pause is None:
            self._next()

    def stop(self) -> None:
        self.waiting.clear()
        if self._pause is not None:
            self._pause.cancel()
            self._pause = None

    def _next(self) -> None:
        self._pause = self._held_since = None
        while self.waiting:
            item = self.waiting.popleft()
            if callable(item):
                item()
                continue
            if item.get("event") == "GameStarted":
                self._held_since = self._clock.seconds()
            pause = GAP if self._held_since is None else START_HOLD
            self._pause = self._clock.callLater(pause, self._next)
            self._send(_adapt(item))
            return


def _adapt(document: Document) -> bytes:
    if document.get("event") == "GameFinished":
        # It prints the winner as it is.
        game = document["data"]
        document = {**document, "data": {**game, "winner": game["winner"] or "nobody"}}
    # It renders names and chat as HTML.
    return encode(document).replace(b"<", "‹".encode())
