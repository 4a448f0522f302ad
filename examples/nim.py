"""Nim, with a wire format of its own. club.tac serves it."""

from twisted_games import Data, Rules, commands, events
from twisted_games.protocols import GameProtocol


class Nim(Rules):
    """Take one to three stones. Whoever takes the last one wins."""

    name = "nim"
    title = "Nim"
    perfect_information = True

    def setup(self) -> None:
        self.stones = 21

    def legal_moves(self, seat: int) -> list[str]:
        return [str(n) for n in (1, 2, 3) if n <= self.stones]

    def play(self, seat: int, move: str) -> None:
        self.stones -= int(move)
        if self.stones:
            self.next_turn()
        else:
            self.finish(winners=[seat])

    def view(self, seat: int | None) -> list[str | Data]:
        return ["o " * self.stones, Data(stones=self.stones)]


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
