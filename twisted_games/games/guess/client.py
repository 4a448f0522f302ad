"""The client for Guess the Number, on the game's own port or a native one."""

from twisted_games import commands, events
from twisted_games.client.dialogue import LineDialogue, Server, Wish
from twisted_games.client.link import Failed
from twisted_games.engine.views import facts
from twisted_games.games.guess import rules
from twisted_games.games.guess.rules import CORRECT, HIGHER, LOWER, Guess
from twisted_games.games.guess.score import Feedback, Score
from twisted_games.interfaces import ISession
from twisted_games.protocols.narrator import Narrator
from twisted_games.text import clean
from twisted_games.transports.framing import decode

_GUESS = f"Your guess ({rules.LOWEST}-{rules.HIGHEST}): "
_AGAIN = "Play again? (y/n) "


class GuessDialogue(LineDialogue):
    """One sitting. It ends with its connection."""

    def __init__(self, wish: Wish) -> None:
        super().__init__()
        self._wish = wish
        self._score = Score()
        self._question = _GUESS
        #: On a native port, or with no server.
        self._session: ISession | None = None
        #: Sent and not yet answered, then typed ahead and not yet sent.
        self._guess: int | None = None
        self._ahead: list[str] = []
        #: Whether the next state recalls an earlier round, and answers no new guess.
        self._catching_up = False

    @property
    def prompt(self) -> str | None:
        return self._question if self._guess is None else None

    def opened(self) -> None:
        self.link.patience = 0
        self._start_round()

    def go_native(self, server: Server) -> None:
        self._session = self.open_session(server, self._event_received)
        if self._wish.key:
            self._session.send(commands.Login(self._wish.name, self._wish.key))
        if self._wish.dropped_room:
            self._catching_up = True
            self._session.send(commands.Join(self._wish.dropped_room))
        else:
            self._start_round()
        if self._guess is not None:
            self._send_guess(self._guess)

    def _send(self, line: str, command: commands.Command) -> None:
        if self._session is None:
            self.link.send(line)
        else:
            self._session.send(command)

    def _start_round(self) -> None:
        self._send("START", commands.Play(Guess.name))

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
            self._start_round()
        elif answer in ("n", "no"):
            self.quit()

    def _send_guess(self, number: int) -> None:
        self._guess = number
        self._send(f"GUESS {number}", commands.Move(str(number)))

    def quit(self) -> None:
        self.quitting = True
        self._send("QUIT", commands.Quit())

    def closed(self) -> None:
        # Its own count, since a server may close without a summary.
        self.shown.append(self._score.summary())

    def heard(self, line: bytes) -> None:
        match clean(decode(line)).split():
            case _ if self.quitting:
                pass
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

    def _event_received(self, event: events.Event) -> None:
        match event:
            case events.State() if self._catching_up:
                self._catching_up = False
                if event.last is not None and event.last.move:
                    hint = facts(event.view)["the number is"]
                    guess = clean(event.last.move)
                    self.shown.append(f"You guessed {guess}. The number is {hint}")
            case events.State(last=events.Last(move=str())):
                # Not its `data`, which a server of the first release does not send.
                seen = facts(event.view)
                if seen["the number is"] == CORRECT:
                    self._won(Feedback(CORRECT, seen["attempts"]))
                else:
                    self._answer(f"The number is {seen['the number is']}")
            case events.Notice("announcement" | "muted" | "delayed"):
                self.shown += Narrator().tell(event)
            case events.Error() | events.Notice():
                self.gave_up(event.message)
            case events.Bye():
                self.done = True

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
