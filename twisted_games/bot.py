"""A program that plays on a server."""

from collections.abc import Awaitable, Callable, Mapping
from typing import Any

from twisted.internet.defer import Deferred, maybeDeferred
from twisted.internet.interfaces import IStreamClientEndpoint
from twisted.internet.task import deferLater

from twisted_games import commands, events
from twisted_games.client import loop
from twisted_games.client.dialogue import SessionDialogue, Wish
from twisted_games.client.endpoints import ServerEndpoint, tls_context
from twisted_games.client.link import Failed, Link
from twisted_games.client.session import say_goodbye
from twisted_games.engine.bots import BotState
from twisted_games.events import Refused
from twisted_games.text import outcome

__all__ = ["Bot", "BotError", "BotState"]

Choose = Callable[[BotState], str | Awaitable[str]]

_RETRY = 1.0
#: The move came too late, or may have been lost: look at the match again.
_OVERTAKEN = ("not_your_turn", "not_playing", "stale", "dropped", "closed")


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
        self._game, self._choose, self._name, self._key = game, choose, name, key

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
        Play one match, and return "won", "lost" or "tied".

        The bot plays whoever comes next, or the server's "easy" or "hard" bot if
        `against` says so, or in the `room` with that code.
        """

        async def main(reactor: Any) -> str:
            context = tls_context(ca) if tls or ca else None
            endpoint = ServerEndpoint(reactor, host, port, context)
            return await loop.wait(
                self.run(
                    endpoint,
                    against=against,
                    room=room,
                    options=options,
                    reactor=reactor,
                )
            )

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
        reactor: Any = None,
    ) -> Deferred[str]:
        """`play` for a Twisted program, where `choose` may be a coroutine."""
        if reactor is None:
            from twisted.internet import reactor
        chosen = {str(name): str(value) for name, value in (options or {}).items()}
        command: commands.Command = commands.Play(self._game, chosen)
        if room is not None:
            command = commands.Join(room)
        elif against is not None:
            command = commands.Bot(self._game, against.lower(), chosen)
        player = _Player(Wish(command, self._name, key=self._key), self._choose)
        return Deferred.fromCoroutine(player.play(Link(endpoint, reactor)))


class _Player(SessionDialogue):
    def __init__(self, wish: Wish, choose: Choose) -> None:
        super().__init__(wish)
        self.changed = self._wake
        self._choose = choose
        self._result = ""
        self._news: Deferred[None] | None = None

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
                    self._news = Deferred()
                    await self._news
        finally:
            self.done = True
            await say_goodbye(self.session, link.reactor)
        if self.failure is not None:
            raise BotError(str(self.failure))
        return self._result

    def _wake(self) -> None:
        news, self._news = self._news, None
        if news is not None and not news.called:
            news.callback(None)

    async def _move(self, reactor: Any) -> None:
        assert self.start and self.start.seat is not None and self.state
        start, state = self.start, BotState.of(self.start.seat, self.state)
        move = " ".join(str(await maybeDeferred(self._choose, state)).splitlines())
        if not self.my_turn or not self.start or self.start.match != start.match:
            return
        try:
            await self.session.do(commands.Move(move, state.step))
        except Refused as refusal:
            if refusal.code == "not_saved":
                await deferLater(reactor, _RETRY)
            elif refusal.code not in _OVERTAKEN:
                raise BotError(f"The move {move!r} was refused: {refusal}") from None

    def event_received(self, event: events.Event) -> None:
        match event:
            case events.End(reason="error"):
                raise Failed(outcome((), event))
            case events.End() if self.start is not None:
                seat = self.start.seat
                if seat in event.stood_in:
                    self._result = "lost"
                elif seat in event.winners:
                    self._result = "won"
                else:
                    has_no_winner = event.reason == "finished" and not event.winners
                    self._result = "tied" if event.tie or has_no_winner else "lost"
                self.done = True
            case events.Room(started=True) if self.start is None:
                self.session.send(commands.Rematch())  # It has come between matches.
            case events.Left():
                raise Failed(f"The bot is out of the room: {event.reason}.")
            case events.Bye() if not self._result:
                raise Failed("The server has sent the bot away.")
