"""
What hang_uni_man's Qt client needs, which frames nothing in either direction.

It sends each command as a write with no line ending, and parses each read as one
JSON document.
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
    starts = [_LIST + rb"(?=\Z|room |game |player )"]
    if token:
        p = re.escape(token.encode())
        starts += [
            _PLACED + rb"(?:\w{16})? " + p,
            rb"player logout " + p,
            rb"room create (?:(?!room create ).){1,200}? "
            + p
            + rb" (?:[fmd]\S{4}|easy|hard)",
        ]
    lines = re.sub(b"(?=" + b"|".join(starts) + b")", b"\n", data, flags=re.I)
    lines = re.sub(rb"(?m)^" + _LIST + rb"(?=player )", _LIST + b"\n", lines)

    def fill(command: re.Match[bytes]) -> bytes:
        place = room if command[0].startswith(b"room") else game
        return command[0] + (place.encode() or b"-")

    return re.sub(rb"(?m)^" + _PLACED + rb"(?= )", fill, lines).strip(b"\n") + b"\n"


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
