"""Guess the Number's own wire format: one line back for each guess."""

from twisted_games.events import Error, Event, Notice, Refusal, State
from twisted_games.games.guess.rules import HIGHER, LOWER, Guess, read_number
from twisted_games.games.guess.sitting import Score, feedback
from twisted_games.interfaces import IHub
from twisted_games.lobby.players import TRANSIENT
from twisted_games.protocols.connection import Connection, GameFactory
from twisted_games.protocols.messages import Then

INVALID = "Invalid input"
HINTS = {HIGHER: "TOO_LOW", LOWER: "TOO_HIGH"}


class GuessProtocol(Connection):
    """One sitting."""

    def __init__(self, hub: IHub) -> None:
        super().__init__(hub)
        self._score = Score()
        # START has no reply, so it must not be able to fail. The round's match is
        # therefore made, and saved, by the first guess.
        self._started = False

    def command(self, line: str) -> None:
        match line.upper().split():
            case ["START"]:
                self.remember("_started", True)
            case ["GUESS", number] if (
                read_number(number) is not None and self.engaged()
            ):
                self._guess(number)
            case ["QUIT"]:
                self.quit()
            case _:
                raise Refusal("bad_arguments", INVALID)

    def _guess(self, number: str) -> None:
        player = self.player or self.hub.attendance.enter(self, kind=TRANSIENT)
        if self._started:
            self.remember("_started", False)
            self.lobby.withdraw(player)
            self.lobby.play(player, self.lobby.games[Guess.name], {})
        self.lobby.move(player, number)

    def engaged(self) -> bool:
        room = self.player.room if self.player else None
        return self._started or (room is not None and room.playing)

    def quit(self) -> None:
        self.post(Then(lambda: self.sendLine(self._score.summary().encode())))
        self.close()

    hang_up = quit

    def event_received(self, event: Event) -> None:
        if isinstance(event, State) and (answer := feedback(event)):
            self._score.note(answer)
            correct = f"CORRECT {answer.attempts} {self._score.best}"
            self.sendLine(HINTS.get(answer.hint, correct).encode())
        elif isinstance(event, Error | Notice):
            reason = INVALID if event.code == "too_long" else event.message
            self.sendLine(f"ERROR {reason}".encode())


class GuessFactory(GameFactory):
    protocol = GuessProtocol

    def turn_away(self, refusal: Refusal) -> bytes:
        return f"ERROR {refusal.message}\r\n".encode()
