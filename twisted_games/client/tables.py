"""The load generator's players, in the native protocol."""

import msgspec

from twisted_games.client.dialogue import Failed
from twisted_games.client.load import Line, Table

#: Tic-tac-toe is always played to this tie, so that runs can be compared.
TIE = [f"MOVE {cell}".encode() for cell in "A1 B2 A2 A3 C1 B1 B3 C2 C3".split()]  # noqa: SIM905


class _Heard(msgspec.Struct, gc=False):
    """The parts of any event that a table needs."""

    event: str = ""
    step: int = 0
    to_move: tuple[int, ...] = ()
    moves: msgspec.Raw = msgspec.Raw(b"[]")
    seat: int | None = None
    room: str = ""
    players: tuple[str, ...] = ()
    message: str = ""


_read = msgspec.json.Decoder(_Heard).decode


class NativeTable(Table):
    """Makes listed moves, and asks for a rematch at each end."""

    def __init__(self, game: str, size: int = 2, private: bool = False) -> None:
        self.size = size
        self._game = game
        self._create = f"CREATE {game}{' private' * private}".encode()

    def opened(self) -> None:
        for line in self.lines:
            line.send(b"JSON")
        self.lines[0].send(self._create)

    def heard(self, line: Line, text: bytes) -> None:
        if not text.startswith(b"{"):
            return
        heard = _read(text)
        if heard.event == "state":
            if heard.step:
                self.load.seen(line)
            # One seat at a time, even where several may move.
            if heard.to_move and heard.to_move[0] == line.seat:
                self.load.move(line, self._choose(heard))
        elif heard.event == "start":
            line.seat = heard.seat
        elif heard.event == "end":
            line.send(b"REMATCH")
        elif heard.event == "room" and line is self.lines[0] and line.seat is None:
            self._fill(heard)
        elif heard.event == "error":
            raise Failed(f"The server refused: {heard.message}")

    def _fill(self, room: _Heard) -> None:
        if len(room.players) < self.size:
            self.lines[len(room.players)].send(f"JOIN {room.room}".encode())
        else:
            self.lines[0].send(b"START")

    def _choose(self, state: _Heard) -> bytes:
        if self._game == "tictactoe":
            return TIE[state.step]
        moves = msgspec.json.decode(state.moves, type=list[str])
        if not moves:
            raise Failed(f"{self._game} lists no moves to choose from.")
        return f"MOVE {self.load.luck.choice(moves)}".encode()
