"""
Guess the Number's wire format, and the model for a protocol of your own.

A conversation looks like this::

    client: START
    client: GUESS 250
    server: TOO_LOW
    client: GUESS 321
    server: CORRECT 2 2
    client: QUIT
    server: Your best score this session: 2 attempts

A protocol only translates. It knows neither the secret number nor the rules, and it
has two halves:

1. `lineReceived` turns each of the client's lines into a *command*, and sends that to
   the server through `self.session`. It does not write the answer.
2. The server plays the move and saves it. Then it calls `event_received` with an
   *event* that says what happened, and the protocol turns that into a line.

So "GUESS 250" becomes the command `Move("250")`, and the event `State` that follows
becomes "TOO_LOW". The next line is not delivered until the last one's events have
been, so whatever the protocol has learnt from events is always up to date.
"""

from collections.abc import Awaitable

from twisted_games import commands, events
from twisted_games.events import Refused
from twisted_games.games.guess.rules import HIGHER, LOWER, Guess, read_number
from twisted_games.games.guess.score import Score, feedback
from twisted_games.protocols import GameFactory, GameProtocol

_INVALID = "Invalid input"


class GuessProtocol(GameProtocol):
    """One client's connection, with any number of rounds and its own best score."""

    #: The server prints this when it starts, since the format has no greeting.
    how_to_begin = "Type START to begin, and then a guess, such as GUESS 250."
    #: The format has no way to come back, so no seat is kept after a disconnection.
    transient = True

    def __init__(self) -> None:
        self._score = Score()
        #: Whether the client has sent START, and has made no guess since.
        self._wants_new_round = False
        #: Whether the server has a match running for this player.
        self._is_playing = False

    # From lines to commands

    def lineReceived(self, line: bytes) -> Awaitable[None] | None:
        """
        Act on one line from the client.

        If this raises Refused, `event_received` gets an Error. If it returns a
        coroutine, the server runs that to its end before it delivers the next line.
        """
        match line.decode().upper().split():
            case ["START"]:
                # START has no reply, so it could not report a failure such as a full
                # disk. The match is therefore begun by the first guess, which has one.
                self._wants_new_round = True
            case ["GUESS", number] if self._can_guess(number):
                if self._wants_new_round:
                    return self._begin_round(number)
                self.session.send(commands.Move(number))
            case ["QUIT"]:
                self._say_goodbye()
            case _:
                raise Refused("bad_arguments", _INVALID)
        return None

    def _can_guess(self, number: str) -> bool:
        has_round = self._wants_new_round or self._is_playing
        return has_round and read_number(number) is not None

    async def _begin_round(self, first_guess: str) -> None:
        """
        Send commands that depend on each other.

        `session.do` is `session.send` with a result to wait for. It raises Refused if
        the server refuses the command, and so the later ones are not sent.
        """
        if self._is_playing:
            await self.session.do(commands.Leave())
        await self.session.do(commands.Play(Guess.name))
        self._wants_new_round = False
        self.session.send(commands.Move(first_guess))

    # From events to lines

    def event_received(self, event: events.Event) -> None:
        """Tell the client what happened. Events that have no line are ignored."""
        match event:
            case events.State():
                self._answer_guess(event)
            case events.Start():
                self._is_playing = True
            case events.End() | events.Left():
                self._is_playing = False
            case events.Error():
                self.sendLine(_error_line(event.message))
            case events.Notice(code="shutdown" | "idle" | "banned"):
                # These say why the connection is about to close. A client would take
                # any other notice for the answer to its next guess.
                self.sendLine(_error_line(event.message))

    def _answer_guess(self, state: events.State) -> None:
        answer = feedback(state)
        if answer is None:
            # A match also has a state before its first guess.
            return
        if answer.hint == HIGHER:
            self.sendLine(b"TOO_LOW")
        elif answer.hint == LOWER:
            self.sendLine(b"TOO_HIGH")
        else:
            self._score.note(answer)
            self.sendLine(f"CORRECT {answer.attempts} {self._score.best}".encode())

    def _say_goodbye(self) -> None:
        self.sendLine(self._score.summary().encode())
        self.hang_up()

    # Optional hooks. Each has a default, which this format needs to be different.

    def interrupted(self) -> None:
        """Treat Ctrl-C and Ctrl-D as QUIT."""
        self._say_goodbye()

    def input_ended(self) -> None:
        """Treat a half-close as QUIT. The client can still read the summary."""
        self._say_goodbye()

    def lineLengthExceeded(self, line: bytes) -> None:
        """Answer a line that is too long like any other invalid line."""
        raise Refused("too_long", _INVALID)

    def may_be_silent(self) -> bool:
        """Keep an idle connection only while it has a round in progress."""
        return self._wants_new_round or self._is_playing

    @staticmethod
    def turn_away(refusal: Refused) -> bytes:
        """Return the only line for a client whom a full server cannot take."""
        return _error_line(refusal.message)


def _error_line(message: str) -> bytes:
    return f"ERROR {message}".encode()


class GuessFactory(GameFactory):
    """Makes a `GuessProtocol` for each connection, and gives it its `session`."""

    protocol = GuessProtocol
