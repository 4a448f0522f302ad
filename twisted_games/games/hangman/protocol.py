"""
Hangman's wire format: requests that carry ids, answered with JSON documents.

The library ties a player to a session, but this format names the player, the room and
the game in every request. The protocol bridges the two. It takes each line through
four steps, in the order in which the format wants errors reported:

1. `read_request` checks the arguments.
2. If the request has the id of a player whom this connection does not hold, the
   connection takes that player over. This is how a client comes back after a drop.
3. The player must be in the room or game that the request names.
4. The request's handler sends commands to the session.

Most answers are then made from the session's events, by the `Translator`. A handler
replies itself only where no event says enough, as for "RoomExited".

A step that must wait for the server is a coroutine. A guess needs none, so
`lineReceived` is a plain method that returns a coroutine only when it has one.
"""

from collections.abc import Awaitable, Callable

from msgspec.json import encode

from twisted_games import commands, events
from twisted_games.events import Refused
from twisted_games.games.hangman.documents import (
    Document,
    ErrorDocument,
    EventDocument,
    Translator,
    creator_last,
    error_document,
)
from twisted_games.games.hangman.requests import Request, read_request
from twisted_games.games.hangman.rules import Hangman
from twisted_games.protocols import GameProtocol

_RESUME = "user resume"


class HangmanProtocol(GameProtocol):
    """A connection, which holds no player at first, and then one at a time."""

    how_to_begin = (
        "Type user register and your name, and then room create or room list all."
    )

    def __init__(self) -> None:
        #: P, the id of this connection's player. It is empty while there is none.
        self.token = ""
        #: The token of the session's guest, which becomes P if that guest registers.
        self._guest_token = ""
        self._translator = Translator()
        #: The request that is taking a player over, until that has its first document.
        self._returning: Request | None = None

    @property
    def room_id(self) -> str:
        """R, the id of the player's room, or an empty string."""
        latest = self._translator.start or self._translator.room
        if latest is None or latest.detail is None:
            return ""
        return latest.detail.id

    @property
    def game_id(self) -> str:
        """G, the id of the player's match, or an empty string."""
        start = self._translator.start
        return "" if start is None else start.match

    # From lines to commands

    def lineReceived(self, line: bytes) -> Awaitable[None] | None:
        """Carry out one request. Blank lines are ignored."""
        text = line.decode().strip()
        if not text:
            return None
        request = read_request(text)
        if request.token in ("", self.token) or request.command == _RESUME:
            return self._carry_out(request)
        return self._take_over_and_carry_out(request)

    async def _take_over_and_carry_out(self, request: Request) -> None:
        await self._take_over(request)
        unfinished = self._carry_out(request)
        if unfinished is not None:
            await unfinished

    async def _take_over(self, request: Request) -> None:
        """Become the player whose id the request has, and close their old session."""
        if self.token not in ("", request.token):
            # An id that nobody has is reported as such, so look it up first.
            await self.session.do(commands.Find("player", request.token))
            raise Refused("busy", "This connection has another player.")
        self._returning = request
        try:
            await self.session.do(commands.Resume(request.token))
        finally:
            self._returning = None
        self.token = request.token

    def _carry_out(self, request: Request) -> Awaitable[None] | None:
        if not self._is_member(request):
            return self._refuse_outsider(request)
        return _HANDLERS[request.command](self, request)

    def _is_member(self, request: Request) -> bool:
        """Whether the player is in the room or game, if the command needs that."""
        match request.command:
            case "game guess_letter" | "game guess_word" | "game player_index":
                return self._has_seat_in(request.place) and not self._translator.is_over
            case "game exit":
                return self._has_seat_in(request.place)
            case "room exit" | "room kick" | "room start_game":
                return request.place == self.room_id and not self.game_id
            case "room send_msg":
                # Chat is the only use of a room's id once its match has started.
                return request.place == self.room_id
        return True

    def _has_seat_in(self, game_id: str) -> bool:
        start = self._translator.start
        return start is not None and start.match == game_id and start.seat is not None

    async def _refuse_outsider(self, request: Request) -> None:
        """`Find` is refused if the place does not exist, and that error comes first."""
        if request.command.startswith("game"):
            await self.session.do(commands.Find("match", request.place))
            raise Refused("player_not_in_the_game", "You are not in that game.")
        if request.command == "room send_msg":
            await self.session.do(commands.Find("room", request.place))
        else:
            await self.session.do(commands.Find("waiting room", request.place))
        raise Refused("player_not_in_the_room", "You are not in that room.")

    # The handlers

    async def _register(self, request: Request) -> None:
        if self.token:
            raise Refused("busy", "This connection already has a player.")
        await self.session.do(commands.Name(request.text))
        self.token = self._guest_token
        self._reply("PlayerCreated", {"name": self.player, "uid": self.token})

    async def _log_out(self, request: Request) -> None:
        await self.session.do(commands.SignOut())
        self.token = ""
        self._reply("PlayerLoggedOut", {})

    def _list_rooms(self, request: Request) -> None:
        self.session.send(commands.Rooms(waiting_for=Hangman.name))

    def _create_room(self, request: Request) -> None:
        options = {"difficulty": request.difficulty}
        self.session.send(
            commands.Create(
                Hangman.name, options, name=request.text, closes_with_host=True
            )
        )

    def _join_room(self, request: Request) -> None:
        self.session.send(commands.Join(request.place, by_id=True))

    async def _exit_room(self, request: Request) -> None:
        await self.session.do(commands.Leave())
        self._reply("RoomExited", {"success": True})

    def _say(self, request: Request) -> None:
        self.session.send(commands.Say(request.text))

    def _kick(self, request: Request) -> None:
        room = self._translator.room
        assert room is not None
        others = creator_last(room)[:-1]
        index = int(request.text)
        if 0 <= index < len(others):
            self.session.send(commands.Kick(others[index]))
        elif self.player == room.host:
            raise Refused("invalid_index", "No other player has that index.")
        else:
            raise Refused("not_host", "Only the room's host can do that.")

    def _start_game(self, request: Request) -> None:
        self.session.send(commands.Start())

    def _guess(self, request: Request) -> None:
        self.session.send(commands.Move(request.text))

    def _tell_index(self, request: Request) -> None:
        start = self._translator.start
        assert start is not None
        self._reply("PlayerIndexFound", {"player_index": start.seat})

    async def _exit_game(self, request: Request) -> None:
        await self.session.do(commands.Leave())
        self._reply("GameExited", {})

    # From events to documents

    def event_received(self, event: events.Event) -> None:
        """Send the event's documents, except what a returning client already knows."""
        if type(event) is events.Hello:
            self._guest_token = event.token
            if self._returning is not None and self._returning.command == _RESUME:
                self._reply("PlayerCreated", {"name": event.name, "uid": event.token})
        elif type(event) is events.Bye and self.token:
            self._reply("PlayerLoggedOut", {})

        for document in self._translator.translate(event):
            if self._returning is None or self._is_news(document, self._returning):
                self.send_document(document)
            self._returning = None

    def _is_news(self, document: Document, request: Request) -> bool:
        """
        Whether to send the first document after a return, which says where one is.

        A client that comes back with an ordinary request expects only that request's
        answer. So it gets this document only if it may have missed a start or an end.
        """
        if isinstance(document, ErrorDocument) or request.command == _RESUME:
            return True
        start = self._translator.start
        if start is None:
            # A room that still waits is no news, but one that was deleted is.
            return self._translator.room is None
        if start.detail is not None and start.detail.change == "seen":
            return False
        # A request that has the game's id shows that its sender saw the start.
        return self._translator.is_over or request.place in ("", self.room_id)

    def _reply(self, event: str, data: object) -> None:
        self.send_document(EventDocument(event, data))

    def send_document(self, document: Document) -> None:
        """Write one line of JSON. Every document goes through here."""
        self.sendLine(encode(document))

    @staticmethod
    def turn_away(refusal: Refused) -> bytes:
        """Return the error document for a client whom a full server cannot take."""
        return encode(error_document(refusal.code, refusal.message))


_HANDLERS: dict[str, Callable[[HangmanProtocol, Request], Awaitable[None] | None]] = {
    "user register": HangmanProtocol._register,
    "user logout": HangmanProtocol._log_out,
    _RESUME: HangmanProtocol._take_over,
    "room list": HangmanProtocol._list_rooms,
    "room create": HangmanProtocol._create_room,
    "room join": HangmanProtocol._join_room,
    "room exit": HangmanProtocol._exit_room,
    "room send_msg": HangmanProtocol._say,
    "room kick": HangmanProtocol._kick,
    "room start_game": HangmanProtocol._start_game,
    "game guess_letter": HangmanProtocol._guess,
    "game guess_word": HangmanProtocol._guess,
    "game player_index": HangmanProtocol._tell_index,
    "game exit": HangmanProtocol._exit_game,
}
