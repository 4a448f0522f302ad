"""The driver's players, for each protocol."""

import msgspec

from benchmarks.driver import Line, Table

#: Tic-tac-toe is always played to this tie, so that runs can be compared.
TIE = [f"MOVE {cell}".encode() for cell in "A1 B2 A2 A3 C1 B1 B3 C2 C3".split()]  # noqa: SIM905
_PING, _PONG = b"\x89\0", b"\x8a\x80\0\0\0\0"


class _Heard(msgspec.Struct, gc=False):
    """The parts of any event that a table needs."""

    event: str = ""
    step: int = 0
    to_move: tuple[int, ...] = ()
    seat: int | None = None
    room: str = ""
    players: tuple[str, ...] = ()
    message: str = ""


_read = msgspec.json.Decoder(_Heard).decode


class TicTacToeTable(Table):
    """Plays the tie, and asks for a rematch at each end."""

    moves = TIE

    def opened(self) -> None:
        for line in self.lines:
            line.send(b"JSON")
        self.lines[0].send(b"CREATE")

    def heard(self, line: Line, text: bytes) -> None:
        if not text.startswith(b"{"):
            return
        heard = _read(text)
        if heard.event == "state":
            if heard.step:
                self.load.seen(line)
            if heard.to_move and heard.to_move[0] == line.seat:
                self.load.move(line, self.moves[heard.step])
        elif heard.event == "start":
            line.seat = heard.seat
        elif heard.event == "end":
            line.send(b"REMATCH")
        elif heard.event == "room" and line is self.lines[0] and line.seat is None:
            self._fill(heard)
        elif heard.event == "error":
            raise RuntimeError(f"The server refused: {heard.message}")

    def _fill(self, room: _Heard) -> None:
        if len(room.players) < self.size:
            self.lines[len(room.players)].send(f"JOIN {room.room}".encode())
        else:
            self.lines[0].send(b"START")


class TextTable(Table):
    """
    Two people at terminals, who play tic-tac-toe and ask for a rematch at each end.

    They move at random. The server keeps its latest drawings, and would never have to
    draw a board if every table played the same tie.
    """

    def opened(self):
        self.lines[0].send(b"CREATE")

    def heard(self, line, text):
        host, guest = self.lines
        if text.startswith(b"Your move"):
            cells = text.partition(b": ")[2].split()
            self.load.move(line, self.load.luck.choice(cells))
        elif b" played " in text:
            self.load.seen(line)
        elif text.startswith(b"Type REMATCH to play again"):
            line.send(b"REMATCH")
        elif text.startswith(b"Friends type JOIN") and line.seat is None:
            line.seat = 0
            guest.send(b"JOIN " + text.split()[3].rstrip(b"."))
        elif text.startswith(b"Waiting for") and text.endswith(b"to start."):
            host.send(b"START")


class ConnectFourTable(TicTacToeTable):
    """Three columns are filled, and then the first player makes four in a row."""

    moves = [f"MOVE {column}".encode() for column in "111111222222333333" + "4"]


class IslandTable(TicTacToeTable):
    """Plays the 19 moves of a match of benchmarks/island.py."""

    moves = [f"MOVE {piece}".encode() for piece in "AABBCCDDEEFFGGHHAAB"]


class WatchedTable(TicTacToeTable):
    """A move counts, and the next is made, when every spectator has seen it."""

    size = 1002

    def opened(self):
        super().opened()
        self._next, self._unseen = None, 0

    def _fill(self, room):
        if len(room.players) == 1:
            self.lines[1].send(f"JOIN {room.room}".encode())
        else:
            self._code, self._expected = room.room, self.size - 2
            for line in self.lines[2:]:
                line.send(f"WATCH {room.room}".encode())

    def heard(self, line, text):
        if line not in self.lines[:2] and text.startswith(b'{"event":"room"'):
            self._expected -= 1
            if not self._expected:
                self.lines[0].send(b"START")
        elif not text.startswith(b'{"event":"state"'):
            if line in self.lines[:2]:
                super().heard(line, text)
        else:
            self._state(line, text)

    def _state(self, line, text):
        if line.seat is not None and (heard := _read(text)).to_move == (line.seat,):
            self._next = line, self.moves[heard.step]
        self._unseen = (self._unseen - 1) % self.size
        if not self._unseen:
            if self.mover is not None:
                self.load.seen(self.lines[-1])
            if self._next is not None:
                self.load.move(*self._next)
                self._next = None


class RelayTable(Table):
    """The relay sends one player a first line, and both a line for each move."""

    def opened(self):
        self._own_move_due = set()

    def heard(self, line, text):
        if line in self._own_move_due:
            self._own_move_due.remove(line)
        else:
            self._own_move_due.add(line)
            self.load.seen(line)
            self.load.move(line, b"MOVE A1")


class GuessTable(Table):
    """Halves the range, round after round."""

    size = 1

    def opened(self):
        self._low, self._high = 0, 500
        self._guess(b"START\n")

    def _guess(self, before=b""):
        self._number = (self._low + self._high) // 2
        self.load.move(self.lines[0], before + b"GUESS %d" % self._number)

    def heard(self, line, text):
        self.load.seen(line)
        if text.startswith(b"CORRECT"):
            return self.opened()
        if text == b"TOO_LOW":
            self._low = self._number + 1
        else:
            assert text == b"TOO_HIGH", text
            self._high = self._number - 1
        self._guess()


class HangmanTable(Table):
    """Two players who guess by frequency, in a new room for each game."""

    farewell = b"\x04"
    _LETTERS = "EARTIONSLCUDPMHGBYFVWKXZJQ"

    def opened(self):
        for seat, line in enumerate(self.lines):
            line.seat = seat
        self._register(self.lines[1])

    def _register(self, line):
        line.send(b"user register p%d" % line.socket.fileno())

    def _create(self):
        self._finished = 0
        self.lines[0].send(f"room create room {self.lines[0].id} easy".encode())

    def heard(self, line, text):
        document = msgspec.json.decode(text)
        event, data = document["event"], document["data"]
        host, guest = self.lines
        if event == "PlayerCreated":
            line.id = data["uid"]
            self._register(host) if line is guest else self._create()
        elif event == "RoomCreated":
            guest.send(f"room join {data['uid']} {guest.id}".encode())
        elif event == "RoomChanged" and line is host:
            host.send(f"room start_game {data['uid']} {host.id}".encode())
        elif event in ("GameStarted", "GameChanged"):
            self._play(line, data)
        elif event == "GameFinished":
            self._finished += 1
            if self._finished == 2:
                self._count()
                self._create()

    def _count(self):
        # A player may move twice running, before the other has read the first.
        if self.mover is not None:
            self.load.seen(self.lines[1 - self.mover.seat])

    def _play(self, line, game):
        tried = len(game["letters_guessed"])
        if game["current_player"] == line.seat:
            self._count()
            move = f"game guess_letter {game['uid']} {line.id} {self._LETTERS[tried]}"
            self.load.move(line, move.encode())


class WebSocketLine(Line):
    """Just enough of RFC 6455 for short messages, with a mask of zeros."""

    def __init__(self, address, table):
        super().__init__(address, table)
        self.socket.sendall(
            b"GET /ws HTTP/1.1\r\nHost: localhost\r\nUpgrade: websocket\r\n"
            b"Connection: Upgrade\r\nSec-WebSocket-Version: 13\r\n"
            b"Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n"
        )
        answer = b""
        while b"\r\n\r\n" not in answer:
            answer += self.socket.recv(4096)
        self._rest = answer.partition(b"\r\n\r\n")[2]

    def send(self, line):
        self.socket.sendall(bytes([0x81, 0x80 + len(line), 0, 0, 0, 0]) + line)

    def split(self, data):
        data, messages = self._rest + data, []
        while len(data) >= 4 or data == _PING:
            start, size = (
                (4, int.from_bytes(data[2:4], "big"))
                if data[1] == 126
                else (2, data[1])
            )
            if len(data) < start + size:
                break
            if data[:2] == _PING:
                self.socket.sendall(_PONG)
            else:
                messages.append(data[start : start + size])
            data = data[start + size :]
        self._rest = data
        return messages
