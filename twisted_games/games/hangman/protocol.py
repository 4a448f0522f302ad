"""Hangman's own wire format: commands that carry ids, answered in JSON."""

from collections.abc import Awaitable, Callable

from msgspec.json import encode

from twisted_games import commands, events
from twisted_games.events import Refused
from twisted_games.games.hangman import documents
from twisted_games.games.hangman.documents import Document, Translator, document
from twisted_games.games.hangman.requests import Request, read_request
from twisted_games.games.hangman.rules import Hangman
from twisted_games.protocols import GameProtocol


class HangmanProtocol(GameProtocol):
    """A connection that holds one player at a time."""

    def __init__(self) -> None:
        #: P, once the session's guest has registered or made way for a player.
        self.token = ""
        self._hello: events.Hello | None = None
        self._translator = Translator()
        #: The request that is taking a player back, until their place is known.
        self._returning: Request | None = None

    @property
    def room_id(self) -> str:
        room, start = self._translator.room, self._translator.start
        detail = start.detail if start else room.detail if room else None
        return detail.id if detail else ""

    @property
    def game_id(self) -> str:
        start = self._translator.start
        return start.match if start else ""

    def lineReceived(self, line: bytes) -> Awaitable[None] | None:
        if not (text := line.decode().strip()):
            return None
        request = read_request(text)
        own = request.token == self.token and self._has_a_seat_in(request.place)
        if own and request.command == _LETTER and not self._translator.over:
            self.session.send(commands.Move(request.text))  # Most lines need no more.
            return None
        return self._obey(request)

    async def _obey(self, request: Request) -> None:
        if request.token not in ("", self.token) and request.command != _RESUME:
            await self._take_back(request)
        await _COMMANDS[request.command](self, request)

    def event_received(self, event: events.Event) -> None:
        if isinstance(event, events.Hello):
            self._hello = event
            if self._returning and self._returning.command == _RESUME:
                self._reply("PlayerCreated", {"name": event.name, "uid": event.token})
        elif isinstance(event, events.Bye) and self.token:
            self._reply("PlayerLoggedOut", {})
        for answer in self._translator.translate(event):
            # The first document of a return says where the player is.
            returning, self._returning = self._returning, None
            if returning is None or "error" in answer or self._is_news(returning):
                self.send_document(answer)

    def _is_news(self, request: Request) -> bool:
        """Whether one who came back by this request needs telling where they are."""
        start, room = self._translator.start, self._translator.room
        if request.command == _RESUME or not (start or room):
            return True
        if start is None or (start.detail and start.detail.change == "seen"):
            return False
        return self._translator.over or request.place in ("", self.room_id)

    def send_document(self, answer: Document) -> None:
        self.sendLine(encode(answer))

    @staticmethod
    def turn_away(refusal: Refused) -> bytes:
        return encode(documents.error(refusal.code, refusal.message))

    def _reply(self, event: str, data: object) -> None:
        self.send_document(document(event, data))

    # Ids

    async def _take_back(self, request: Request) -> None:
        """Become the player whose id the request has."""
        if self.token not in ("", request.token):
            await self.session.do(commands.Find("player", request.token))
            raise Refused("busy", "This connection has another player.")
        self._returning = request
        try:
            await self.session.do(commands.Resume(request.token))
        finally:
            self._returning = None
        self.token = request.token

    async def _require_room(self, id: str, started: bool = False) -> None:
        if id != self.room_id or (self.game_id and not started):
            await self.session.do(
                commands.Find("room" if started else "waiting room", id)
            )
            raise Refused("player_not_in_the_room", "You are not in that room.")

    def _has_a_seat_in(self, id: str) -> bool:
        start = self._translator.start
        return start is not None and start.match == id and start.seat is not None

    async def _require_seat(self, id: str, over: bool = False) -> int:
        """The player's seat in the game with this id."""
        start = self._translator.start
        if not self._has_a_seat_in(id) or (self._translator.over and not over):
            await self.session.do(commands.Find("match", id))
            raise Refused("player_not_in_the_game", "You are not in that game.")
        assert start is not None and start.seat is not None
        return start.seat

    # Commands

    async def _register(self, request: Request) -> None:
        if self.token:
            raise Refused("busy", "This connection already has a player.")
        await self.session.do(commands.Name(request.text))
        assert self._hello is not None
        self.token = self._hello.token
        self._reply("PlayerCreated", {"name": self.player, "uid": self.token})

    async def _logout(self, request: Request) -> None:
        await self.session.do(commands.SignOut())
        self.token = ""
        self._reply("PlayerLoggedOut", {})

    async def _list(self, request: Request) -> None:
        self.session.send(commands.Rooms(waiting_for=Hangman.name))

    async def _create(self, request: Request) -> None:
        options = {"difficulty": request.difficulty}
        self.session.send(
            commands.Create(
                Hangman.name, options, name=request.text, closes_with_host=True
            )
        )

    async def _join(self, request: Request) -> None:
        self.session.send(commands.Join(request.place, by_id=True))

    async def _exit_room(self, request: Request) -> None:
        await self._require_room(request.place)
        await self.session.do(commands.Leave())
        self._reply("RoomExited", {"success": True})

    async def _say(self, request: Request) -> None:
        await self._require_room(request.place, started=True)
        self.session.send(commands.Say(request.text))

    async def _kick(self, request: Request) -> None:
        await self._require_room(request.place)
        room, index = self._translator.room, int(request.text)
        assert room is not None
        others = documents.creator_last(room)[:-1]
        if index in range(len(others)):
            self.session.send(commands.Kick(others[index]))
        elif self.player == room.host:
            raise Refused("invalid_index", "No other player has that index.")
        else:
            raise Refused("not_host", "Only the room's host can do that.")

    async def _start(self, request: Request) -> None:
        await self._require_room(request.place)
        self.session.send(commands.Start())

    async def _guess(self, request: Request) -> None:
        await self._require_seat(request.place)
        self.session.send(commands.Move(request.text))

    async def _index(self, request: Request) -> None:
        seat = await self._require_seat(request.place)
        self._reply("PlayerIndexFound", {"player_index": seat})

    async def _exit_game(self, request: Request) -> None:
        await self._require_seat(request.place, over=True)
        await self.session.do(commands.Leave())
        self._reply("GameExited", {})


_RESUME, _LETTER = "user resume", "game guess_letter"
_COMMANDS: dict[str, Callable[[HangmanProtocol, Request], Awaitable[None]]] = {
    "user register": HangmanProtocol._register,
    "user logout": HangmanProtocol._logout,
    _RESUME: HangmanProtocol._take_back,
    "room list": HangmanProtocol._list,
    "room create": HangmanProtocol._create,
    "room join": HangmanProtocol._join,
    "room exit": HangmanProtocol._exit_room,
    "room send_msg": HangmanProtocol._say,
    "room kick": HangmanProtocol._kick,
    "room start_game": HangmanProtocol._start,
    _LETTER: HangmanProtocol._guess,
    "game guess_word": HangmanProtocol._guess,
    "game player_index": HangmanProtocol._index,
    "game exit": HangmanProtocol._exit_game,
}
