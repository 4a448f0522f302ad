"""The client for Guess the Number, on the game's own port or a native one."""

from twisted_games import events
from twisted_games.client.dialogue import Dialogue, Failed
from twisted_games.games.guess import rules
from twisted_games.games.guess.rules import CORRECT, HIGHER, LOWER, Guess
from twisted_games.games.guess.sitting import Feedback, Score, feedback
from twisted_games.protocols.messages import from_json
from twisted_games.protocols.narrator import WELCOME
from twisted_games.text import clean
from twisted_games.transports.framing import decode

_GUESS = f"Your guess ({rules.LOWEST}-{rules.HIGHEST}): "
_AGAIN = "Play again? (y/n) "


class GuessDialogue(Dialogue):
    """One sitting. It ends with its connection."""

    resumes = False

    def __init__(self) -> None:
        super().__init__()
        self._score = Score()
        self._question = _GUESS
        self._native = False
        #: Sent and not yet answered, then typed ahead and not yet sent.
        self._guess: int | None = None
        self._ahead: list[str] = []

    @property
    def prompt(self) -> str | None:
        return self._question if self._guess is None else None

    def opened(self) -> None:
        self.sent.append(f"PLAY {Guess.name}" if self._native else "START")

    def typed(self, text: str) -> None:
        if self._guess is not None:
            self._ahead.append(text)
        elif text.lower() == "quit":
            self.quit()
        elif self._question == _AGAIN:
            self._again(text.lower())
        elif (number := rules.read_number(text)) is None:
            self.shown.append(rules.NOT_A_NUMBER)
        else:
            self._send_guess(number)

    def _again(self, answer: str) -> None:
        if answer in ("y", "yes"):
            self._question = _GUESS
            self.opened()
        elif answer in ("n", "no"):
            self.quit()

    def _send_guess(self, number: int) -> None:
        self._guess = number
        self.sent.append(f"{'MOVE' if self._native else 'GUESS'} {number}")

    def quit(self) -> None:
        self.quitting = True
        self.sent.append("QUIT")

    def closed(self) -> None:
        # Its own count, since a server may close without a summary.
        self.shown.append(self._score.summary())

    def heard(self, line: bytes) -> None:
        if self._native:
            self._heard_natively(from_json(line))
        elif line.startswith(WELCOME.encode()):
            self._native = True
            self.sent.append("JSON")
            self.opened()
            if self._guess is not None:
                self._send_guess(self._guess)
        elif not self.quitting:
            self._heard_plainly(clean(decode(line)))

    def _heard_plainly(self, line: str) -> None:
        match line.split():
            case ["TOO_LOW"]:
                self._answer(f"The number is {HIGHER}")
            case ["TOO_HIGH"]:
                self._answer(f"The number is {LOWER}")
            case ["CORRECT", attempts, _] if attempts.isdecimal():
                self._won(Feedback(CORRECT, int(attempts)))
            case ["ERROR", *reason] if self._guess is not None and "save" in reason:
                self._answer(" ".join(reason))
            case ["ERROR", "Invalid", "input"]:
                self._answer(rules.NOT_A_NUMBER)
            case ["ERROR", *reason]:
                raise Failed(" ".join(reason))
            case _:
                raise Failed(f"That port does not serve {Guess.name}.")

    def _heard_natively(self, event: events.Event | None) -> None:
        if isinstance(event, events.State) and (answer := feedback(event)):
            if answer.hint == CORRECT:
                self._won(answer)
            else:
                self._answer(f"The number is {answer.hint}")
        elif isinstance(event, events.Error | events.Notice):
            raise Failed(event.message)

    def _won(self, answer: Feedback) -> None:
        self._score.note(answer)
        self._question = _AGAIN
        self._answer(
            f"Correct! You found it in {answer.attempts} attempts. "
            f"Best: {self._score.best} attempts."
        )

    def _answer(self, text: str) -> None:
        self.shown.append(text)
        self._guess = None
        while self._ahead and self._guess is None and not self.quitting:
            self.typed(self._ahead.pop(0))
