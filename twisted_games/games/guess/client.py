"""
The terminal client for Guess the Number.

It begins in the game's own wire format. If the port turns out to be a native one, or if
there is no server, it goes on with a session. The player sees the same in both cases.
"""

from twisted_games import commands, events
from twisted_games.client.dialogue import Intent, LineDialogue, Server
from twisted_games.client.link import Failed, OtherWireFormat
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
    """Any number of rounds on one connection, with the best score among them."""

    def __init__(self, intent: Intent) -> None:
        super().__init__()
        self._intent = intent
        self._score = Score()
        self._question = _GUESS
        #: None while the client speaks the game's own wire format.
        self._session: ISession | None = None
        #: The guess that has been sent, until it is answered.
        self._guess: int | None = None
        #: Lines that the player has typed while waiting for that answer.
        self._typed_ahead: list[str] = []
        #: Whether the next state is of a round that the player had dropped out of, and
        #: so answers no new guess.
        self._catching_up = False

    @property
    def prompt(self) -> str | None:
        """The player is asked the next question once their last guess is answered."""
        return self._question if self._guess is None else None

    def opened(self) -> None:
        """Start a round in the game's own wire format."""
        self.link.patience = 0  # The game's own port keeps nothing to come back to.
        self._start_round()

    def go_native(self, server: Server) -> None:
        """Open a session, and start a round or take up the one that was dropped."""
        self._session = self.open_session(server, self._event_received)
        if self._intent.key:
            self._session.send(commands.Login(self._intent.name, self._intent.key))
        if self._intent.dropped_room:
            self._catching_up = True
            self._session.send(commands.Join(self._intent.dropped_room))
        else:
            self._start_round()
        if self._guess is not None:  # It went out in the wrong format.
            self._send_guess(self._guess)

    def _send(self, line: str, command: commands.Command) -> None:
        """Send the line on the game's own port, or else the command to the session."""
        if self._session is None:
            self.link.send(line)
        else:
            self._session.send(command)

    def _start_round(self) -> None:
        self._send("START", commands.Play(Guess.name))

    def typed(self, text: str) -> None:
        """Take a guess, the answer to "Play again?", or the word quit."""
        if self._guess is not None:
            self._typed_ahead.append(text)
        elif text.lower() == "quit":
            self.quit()
        elif self._question == _AGAIN:
            self._typed_whether_to_play_again(text.lower())
        else:
            self._typed_guess(text)

    def _typed_guess(self, text: str) -> None:
        number = rules.read_number(text)
        if number is None:
            self.shown.append(rules.NOT_A_NUMBER)
        else:
            self._send_guess(number)

    def _typed_whether_to_play_again(self, answer: str) -> None:
        if answer in ("y", "yes"):
            self._question = _GUESS
            self._start_round()
        elif answer in ("n", "no"):
            self.quit()

    def _send_guess(self, number: int) -> None:
        self._guess = number
        self._send(f"GUESS {number}", commands.Move(str(number)))

    def quit(self) -> None:
        """Tell the server. The dialogue ends when the server has hung up."""
        self.quitting = True
        self._send("QUIT", commands.Quit())

    def closed(self) -> None:
        """
        Show the client's own summary, since a server may close without sending one.
        """
        self.shown.append(self._score.summary())

    def heard(self, line: bytes) -> None:
        """Show the answer to a guess, from the game's own port."""
        if self.quitting:
            return
        match clean(decode(line)).split():
            case ["TOO_LOW"]:
                self._answer(f"The number is {HIGHER}")
            case ["TOO_HIGH"]:
                self._answer(f"The number is {LOWER}")
            case ["CORRECT", attempts, _] if attempts.isdecimal():
                self._won(Feedback(CORRECT, int(attempts)))
            case ["ERROR", *reason] if self._guess is not None and "save" in reason:
                # The server could not save the guess, so the player may try again.
                self._answer(" ".join(reason))
            case ["ERROR", "Invalid", "input"]:
                self._answer(rules.NOT_A_NUMBER)
            case ["ERROR", *reason]:
                raise Failed(" ".join(reason))
            case _:
                raise OtherWireFormat(f"That port does not serve {Guess.name}.")

    def _event_received(self, event: events.Event) -> None:
        match event:
            case events.State() if self._catching_up:
                self._catching_up = False
                self._recall_last_guess(event)
            case events.State(last=events.Last(move=str())):
                self._guess_answered(event)
            case events.Notice("announcement" | "muted" | "delayed"):
                self.shown += Narrator().tell(event)
            case events.Error() | events.Notice():
                self.gave_up(event.message)
            case events.Bye():
                self.done = True

    def _recall_last_guess(self, state: events.State) -> None:
        if state.last is not None and state.last.move:
            guess = clean(state.last.move)
            hint = state.data["hint"]
            self.shown.append(f"You guessed {guess}. The number is {hint}")

    def _guess_answered(self, state: events.State) -> None:
        data = state.data
        if data["hint"] == CORRECT:
            self._won(Feedback(CORRECT, data["attempts"]))
        else:
            self._answer(f"The number is {data['hint']}")

    def _won(self, answer: Feedback) -> None:
        self._score.note(answer)
        self._question = _AGAIN
        self._answer(
            f"Correct! You found it in {answer.attempts} attempts. "
            f"Best: {self._score.best} attempts."
        )

    def _answer(self, text: str) -> None:
        """Show the answer to the guess, and go on with what was typed meanwhile."""
        self.shown.append(text)
        self._guess = None
        while self._typed_ahead and self._guess is None and not self.quitting:
            self.typed(self._typed_ahead.pop(0))
