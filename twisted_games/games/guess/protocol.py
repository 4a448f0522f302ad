"""Guess the Number's own wire format: one line back for each guess."""

from collections.abc import Awaitable

from twisted_games import commands, events
from twisted_games.events import Refused
from twisted_games.games.guess.rules import HIGHER, LOWER, Guess, read_number
from twisted_games.games.guess.score import Score, feedback
from twisted_games.protocols import GameFactory, GameProtocol

INVALID = "Invalid input"
HINTS = {HIGHER: "TOO_LOW", LOWER: "TOO_HIGH"}


class GuessProtocol(GameProtocol):
    """One sitting, which ends with its connection."""

    transient = True

    def __init__(self) -> None:
        self._score = Score()
        # START has no reply, so it must not be able to fail. The round's match is
        # therefore made, and saved, by the first guess.
        self._started = self._playing = False

    def lineReceived(self, line: bytes) -> Awaitable[None] | None:
        match line.decode().upper().split():
            case ["START"]:
                self._started = True
            case ["GUESS", number] if self._started and read_number(number) is not None:
                return self._begin_round(number)
            case ["GUESS", number] if self._playing and read_number(number) is not None:
                self.session.send(commands.Move(number))
            case ["QUIT"]:
                self.interrupted()
            case _:
                raise Refused("bad_arguments", INVALID)
        return None

    async def _begin_round(self, number: str) -> None:
        if self._playing:
            await self.session.do(commands.Leave())
        await self.session.do(commands.Play(Guess.name))
        self._started = False
        self.session.send(commands.Move(number))

    def event_received(self, event: events.Event) -> None:
        match event:
            case events.State() if answer := feedback(event):
                self._score.note(answer)
                correct = f"CORRECT {answer.attempts} {self._score.best}"
                self.sendLine(HINTS.get(answer.hint, correct).encode())
            case events.Start() | events.End() | events.Left():
                self._playing = isinstance(event, events.Start)
            # Its format has no line but an answer or a last word.
            case events.Error(code, message) | events.Notice(
                "shutdown" | "idle" | "banned" as code, message
            ):
                self.sendLine(self.turn_away(Refused(code, message)))

    def lineLengthExceeded(self, line: bytes) -> None:
        raise Refused("too_long", INVALID)

    def interrupted(self) -> None:
        self.sendLine(self._score.summary().encode())
        self.hang_up()

    input_ended = interrupted

    def may_be_silent(self) -> bool:
        return self._started or self._playing

    @staticmethod
    def turn_away(refusal: Refused) -> bytes:
        return f"ERROR {refusal.message}".encode()


class GuessFactory(GameFactory):
    protocol = GuessProtocol
