"""A program that plays on a server, over a network."""

from collections.abc import Awaitable, Callable, Mapping

from msgspec.structs import replace
from twisted.internet.defer import Deferred, maybeDeferred
from twisted.internet.interfaces import IReactorTime, IStreamClientEndpoint
from twisted.internet.task import deferLater

from twisted_games import commands, events
from twisted_games.client import loop
from twisted_games.client.dialogue import Intent, SessionDialogue
from twisted_games.client.endpoints import ServerEndpoint, tls_context
from twisted_games.client.link import Failed, Link, global_reactor
from twisted_games.client.session import say_goodbye
from twisted_games.engine.bots import BotState
from twisted_games.events import Refused
from twisted_games.text import outcome

__all__ = ["Bot", "BotError", "BotState"]

Choose = Callable[[BotState], str | Awaitable[str]]

#: How long a bot waits before it moves again, if the server could not save its move.
_RETRY_SECONDS = 1.0
#: These refusals are not the bot's fault. Its move came too late, or was lost in a
#: drop, so it looks at the match again.
_HARMLESS_REFUSALS = ("not_your_turn", "not_playing", "stale", "dropped", "closed")


class BotError(Exception):
    """The server could not be reached, or it refused the bot or its move."""


class Bot:
    """
    Plays `game` by calling `choose` with a BotState whenever it is to move::

        Bot("nim", lambda state: state.moves[0]).play("localhost", 4000)

    With a `key`, it logs in to the account called `name`.
    """

    def __init__(
        self, game: str, choose: Choose, *, name: str = "", key: str = ""
    ) -> None:
        if key and not name:
            raise ValueError("a key needs the name of its account, as name=")
        self._game = game
        self._choose = choose
        self._name = name
        self._key = key

    def play(
        self,
        host: str = "localhost",
        port: int = 4000,
        *,
        against: str | None = None,
        room: str | None = None,
        options: Mapping[str, str] | None = None,
        tls: bool = False,
        ca: str | None = None,
    ) -> str:
        """
        Play one match, and return "won", "lost" or "tied". Raises BotError.

        The bot plays whoever comes next. With `against`, it plays the server's "easy"
        or "hard" bot instead, and with `room` it joins the room that has that code.
        The call blocks, and works from any thread.
        """

        async def main(reactor: IReactorTime) -> str:
            context = tls_context(ca) if tls or ca else None
            endpoint = ServerEndpoint(reactor, host, port, context)
            playing = self.run(
                endpoint, against=against, room=room, options=options, reactor=reactor
            )
            return await loop.wait(playing)

        try:
            return loop.run(main)
        except Failed as failure:
            raise BotError(str(failure)) from None

    def run(
        self,
        endpoint: IStreamClientEndpoint,
        *,
        against: str | None = None,
        room: str | None = None,
        options: Mapping[str, str] | None = None,
        reactor: IReactorTime | None = None,
    ) -> Deferred[str]:
        """Like `play`, for a Twisted program. Here `choose` may be a coroutine."""
        chosen = {str(name): str(value) for name, value in (options or {}).items()}
        command: commands.Command
        if room is not None:
            command = commands.Join(room)
        elif against is not None:
            command = commands.Bot(self._game, against.lower(), chosen)
        else:
            command = commands.Play(self._game, chosen)
        dialogue = _BotDialogue(
            Intent(command, self._name, key=self._key), self._choose
        )
        link = Link(endpoint, reactor or global_reactor())
        return Deferred.fromCoroutine(dialogue.play(link))


class _BotDialogue(SessionDialogue):
    """One match. It is a dialogue with no terminal, where `choose` makes the moves."""

    def __init__(self, intent: Intent, choose: Choose) -> None:
        super().__init__(intent)
        self.changed = self._wake
        self._choose = choose
        self._result = ""
        #: What `play` waits on, while it is not the bot's turn.
        self._next_change: Deferred[None] | None = None
        #: For each takeback's step, the move or setup whose position it brought back.
        self._takebacks: dict[int, int] = {}
        #: The same, for the latest takeback since the bot's own last move. After the
        #: opponent's takeback it is not the bot's turn, so `choose` would miss it.
        self._back_to: int | None = None

    async def play(self, link: Link) -> str:
        self.begin(link)
        try:
            await link.open()
        except Exception as error:
            raise BotError(str(error)) from error
        try:
            while not self.done:
                if self.my_turn:
                    await self._move(link.reactor)
                else:
                    self._next_change = Deferred()
                    await self._next_change
        finally:
            self.done = True
            await say_goodbye(self.session, link.reactor)
        if self.failure is not None:
            raise BotError(str(self.failure))
        return self._result

    def _wake(self) -> None:
        waiting = self._next_change
        self._next_change = None
        if waiting is not None and not waiting.called:  # It may have been cancelled.
            waiting.callback(None)

    async def _move(self, reactor: IReactorTime) -> None:
        assert self.start and self.start.seat is not None and self.state
        match_id = self.start.match
        state = BotState.of(self.start.seat, replace(self.state, back_to=self._back_to))
        choice = await maybeDeferred(self._choose, state)
        move = " ".join(str(choice).splitlines())
        # The match may have gone on, or ended, while the bot was thinking.
        if not (self.my_turn and self.start and self.start.match == match_id):
            return
        try:
            await self.session.do(commands.Move(move, state.step))
        except Refused as refusal:
            if refusal.code == "not_saved":
                await deferLater(reactor, _RETRY_SECONDS)
            elif refusal.code not in _HARMLESS_REFUSALS:
                raise BotError(f"The move {move!r} was refused: {refusal}") from None

    def event_received(self, event: events.Event) -> None:
        match event:
            case events.End(reason="error"):
                raise Failed(outcome((), event))
            case events.End() if self.start is not None:
                self._result = _result_for(self.start.seat, event)
                self.done = True
            case events.State() if self.start is not None:
                self._note_takeback(event, self.start.seat)
            case events.Room(started=True) if self.start is None:
                # The bot has joined between two matches.
                self.session.send(commands.Rematch())
            case events.Undo(asked=[_, *_]) if self.start and self.state:
                self._agree_to_takeback(event, self.start, self.state.step)
            case events.Left():
                raise Failed(f"The bot is out of the room: {event.reason}.")
            case events.Bye() if not self._result:
                raise Failed("The server has sent the bot away.")

    def _note_takeback(self, state: events.State, seat: int | None) -> None:
        if state.back_to is not None:
            self._back_to = self._takebacks.get(state.back_to, state.back_to)
            self._takebacks[state.step] = self._back_to
        elif state.last is not None and state.last.seat == seat:
            self._back_to = None

    def _agree_to_takeback(
        self, request: events.Undo, start: events.Start, step: int
    ) -> None:
        if start.seat is not None and start.players[start.seat] not in request.asked:
            self.session.send(commands.Undo(step))


def _result_for(seat: int | None, end: events.End) -> str:
    if seat in end.stood_in:  # One of the server's bots had to finish in its place.
        return "lost"
    if seat in end.winners:
        return "won"
    has_no_winner = end.reason == "finished" and not end.winners
    return "tied" if end.tie or has_no_winner else "lost"
