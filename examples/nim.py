"""Nim, with a wire format of its own. club.tac serves it."""

from twisted_games import Data, Picture, Piece, Prompt, Row, Rules, commands, events
from twisted_games.protocols import GameProtocol
from twisted_games.shapes import Circle, Polygon, Text

TABLE = [
    Polygon([(0, 0), (80, 0), (80, 52), (0, 52)], fill="#35506b"),
    Text("Take the last stone to win", (40, 46), size=4.4, colour="white"),
]
#: Three rows of seven. They are taken from the end, so the golden one goes last.
STONES = [
    Circle((10 + n % 7 * 10, 16 + n // 7 * 10), 4.2, fill="grey" if n else "yellow")
    for n in range(21)
]
BUTTONS = Row(Piece(f"Take {n}", move=n) for n in (1, 2, 3))


class Nim(Rules):
    """Take one to three stones in turn. Whoever takes the last one wins."""

    name = "nim"
    title = "Nim"
    perfect_information = True

    def setup(self) -> None:
        self.stones = 21

    def legal_moves(self, seat: int) -> list[str]:
        return [str(n) for n in (1, 2, 3) if n <= self.stones]

    def play(self, seat: int, move: str) -> None:
        self.stones -= int(move)
        self.announce(f"{self.names[seat]} takes {move}.")
        if self.stones:
            self.next_turn()
        else:
            self.finish(winners=[seat])

    def view(self, seat: int | None) -> list[Prompt | Picture | Row | Data]:
        count = f"Stones left: {self.stones}"
        heading = Text(count, (40, 6), size=5.5, colour="white")
        return [
            Prompt("How many stones do you take?"),
            Picture(80, 52, [*TABLE, *STONES[: self.stones], heading], text=count),
            Row([]) if seat is None else BUTTONS,
            Data(stones=self.stones),
        ]


class NimProtocol(GameProtocol):
    def lineReceived(self, line):
        match line.decode().split():
            case ["PLAY"]:
                self.session.send(commands.Play("nim"))
            case ["TAKE", stones]:
                self.session.send(commands.Move(stones))
            case ["RESUME", token]:
                self.session.send(commands.Resume(token))
            case _:
                self.sendLine(b"WHAT")

    def event_received(self, event):
        match event:
            case events.Hello():
                self.sendLine(f"TOKEN {event.token}".encode())
            case events.State(moves=[_, *_]):
                self.sendLine(f"YOUR_TURN {event.data['stones']}".encode())
            case events.End():
                self.sendLine(b"OVER")
            case events.Error():
                self.sendLine(f"NO {event.message}".encode())
