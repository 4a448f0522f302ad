"""A program that plays on a server."""

import asyncio
import time
from collections.abc import Callable, Mapping

from twisted_games import events
from twisted_games.client.conversation import Conversation
from twisted_games.client.dialogue import Failed, NativeDialogue, Wish
from twisted_games.client.link import dialler, tls_context
from twisted_games.client.terminal import Terminal
from twisted_games.engine.bots import BotState

__all__ = ["Bot", "BotError", "BotState"]

_RETRY = 1.0


class BotError(Exception):
    """The server could not be reached, or it refused the bot or its move."""


class Bot:
    """
    Plays `game` by calling `choose` with a BotState whenever it is to move::

        Bot("nim", lambda state: state.moves[0]).play("localhost", 4000)
    """

    def __init__(
        self, game: str, choose: Callable[[BotState], str], *, name: str = ""
    ) -> None:
        self._game, self._choose, self._name = game, choose, name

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
        words = [f"{name}={value}" for name, value in (options or {}).items()]
        verb = "PLAY"
        if room is not None:
            verb, words = "JOIN", [room]
        elif against is not None:
            verb, words = "BOT", [against, *words]
        player = _Player(Wish(self._game, self._name, verb, tuple(words)), self._choose)

        async def converse() -> None:
            dial = dialler(host, port, tls_context(ca) if tls or ca else None)
            await Conversation(player, Terminal(), dial).run()

        try:
            asyncio.run(converse())
        except Failed as failure:
            raise BotError(str(failure)) from None
        return player.result


class _Player(NativeDialogue):
    result = ""

    def __init__(self, wish: Wish, choose: Callable[[BotState], str]) -> None:
        super().__init__(wish)
        self._choose = choose
        self._move = ""

    def event_received(self, event: events.Event) -> None:
        seat = self.start.seat if self.start else None
        match event:
            case events.End():
                self.quit()
                self.quitting = True
                if event.reason == "error":
                    raise Failed("The match ended because of a fault in the game.")
                beaten = "lost" if event.winners else "tied"
                self.result = "won" if seat in event.winners else beaten
            case events.Left():
                raise Failed(f"The bot is out of the room: {event.reason}.")
            case events.Error(code="not_your_turn" | "not_playing"):
                pass  # Another seat's step made the move late.
            case events.Error(code="not_saved"):
                time.sleep(_RETRY)
            case events.Error():
                self.quit()
                raise Failed(f"The move {self._move!r} was refused: {event.message}")
        if self.my_turn and seat is not None and self.state is not None:
            try:
                self._move = " ".join(str(self._ask(seat, self.state)).splitlines())
            except BaseException:
                self.quit()  # So that the opponent does not wait out the grace.
                raise
            self.move(self._move)

    def _ask(self, seat: int, state: events.State) -> str:
        return self._choose(BotState.of(seat, state))
