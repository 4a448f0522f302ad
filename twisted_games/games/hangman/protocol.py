"""Hangman's own wire format: commands that carry ids, answered in JSON."""

from collections.abc import Callable
from functools import partial

from twisted_games.codec import encode
from twisted_games.events import Event, Left, Refusal
from twisted_games.games.hangman import documents
from twisted_games.games.hangman.documents import Document, Translator, document
from twisted_games.games.hangman.requests import Request, read_request
from twisted_games.games.hangman.rules import Hangman
from twisted_games.interfaces import IHub
from twisted_games.lobby.players import Player
from twisted_games.lobby.rooms import Room, newest
from twisted_games.protocols.connection import Connection
from twisted_games.protocols.messages import Then

_ROOMS_LISTED = 1000


class HangmanProtocol(Connection):
    """A connection that holds one player at a time."""

    def __init__(self, hub: IHub) -> None:
        super().__init__(hub)
        self._translator = Translator()

    def command(self, line: str) -> None:
        if not line.strip():
            return
        request = read_request(line)
        if request.token:
            _COMMANDS[request.command](self, self._identify(request.token), request)
        elif request.command == "user register":
            self._register(request.text)
        else:
            rooms = newest(self.lobby.rooms.waiting, _ROOMS_LISTED)
            self._reply("RoomListChanged", [*map(documents.listing, rooms)][::-1])

    def quit(self) -> None:
        if self.player is not None:
            self._logout(self.player)
        self.close()

    def event_received(self, event: Event) -> None:
        for answer in self._translator.translate(event):
            self.send_document(answer)
        if isinstance(event, Left) and event.reason == "replaced":
            self.hub.run(None, self.close)

    def send_document(self, answer: Document) -> None:
        self.sendLine(encode(answer))

    def _reply(self, event: str, data: object) -> None:
        self.post(Then(partial(self.send_document, document(event, data))))

    # Ids

    def _identify(self, token: str) -> Player:
        """The player whose id this is, taken back if they were elsewhere."""
        if self.player is not None and self.player.token == token:
            return self.player
        player: Player | None = self.look_up(self.hub.attendance.find, token)
        if player is None:
            raise Refusal("player_not_found", "There is no player with that id.")
        if self.player is not None:
            raise Refusal("busy", "This connection has another player.")
        self.hub.attendance.resume(player, token, self)
        self.post(Then(partial(self._catch_up, self.lobby.recap(player))))
        return player

    def _catch_up(self, recap: list[Event]) -> list[Document]:
        """Bring the translator up to date, and return what it would have sent."""
        return [d for event in recap for d in self._translator.translate(event)]

    def _room(self, player: Player, id: str, started: bool = False) -> Room:
        room = player.room
        if room is None or room.id != id:
            room = self.look_up(self.lobby.rooms.by_id.get, id)
        if room is None or (room.bout is not None and not started):
            raise Refusal("room_not_found", "There is no such room, or it has started.")
        return room

    def _own_room(self, player: Player, id: str, started: bool = False) -> Room:
        room = self._room(player, id, started)
        if player.room is not room:
            raise Refusal("player_not_in_the_room", "You are not in that room.")
        return room

    def _seat(self, player: Player, id: str, over: bool = False) -> int:
        """The player's seat in the game with this id."""
        room = player.room
        bout = room.bout if room and (over or room.playing) else None
        if bout and bout.record.id == id and player in bout.seats:
            return bout.seats[player]
        if id not in self.lobby.rooms.by_match:
            raise Refusal("game_not_found", "There is no such game, or it is over.")
        raise Refusal("player_not_in_the_game", "You are not in that game.")

    # Commands

    def _register(self, name: str) -> None:
        if self.player is not None:
            raise Refusal("busy", "This connection already has a player.")
        player = self.hub.attendance.enter(self, name)
        self._reply("PlayerCreated", {"name": player.name, "uid": player.token})

    def _logout(self, player: Player, request: Request | None = None) -> None:
        self.hub.attendance.remove(player)
        self._reply("PlayerLoggedOut", {})

    def _resume(self, player: Player, request: Request) -> None:
        def show(recap: list[Event]) -> None:
            for answer in self._catch_up(recap):
                self.send_document(answer)

        self._reply("PlayerCreated", {"name": player.name, "uid": player.token})
        self.post(Then(partial(show, self.lobby.recap(player))))

    def _create(self, player: Player, request: Request) -> None:
        game, options = (
            self.lobby.games[Hangman.name],
            {"difficulty": request.difficulty},
        )
        self.lobby.create(player, game, options, name=request.text)

    def _join(self, player: Player, request: Request) -> None:
        self.lobby.join(player, self._room(player, request.place))

    def _exit_room(self, player: Player, request: Request) -> None:
        self._own_room(player, request.place)
        self.lobby.withdraw(player)
        self._reply("RoomExited", {"success": True})

    def _say(self, player: Player, request: Request) -> None:
        self._own_room(player, request.place, started=True)
        self.lobby.say(player, request.text)

    def _kick(self, player: Player, request: Request) -> None:
        room, index = self._own_room(player, request.place), int(request.text)
        others = documents.creator_last(room.names)[:-1]
        if player is room.host and index not in range(len(others)):
            raise Refusal("invalid_index", "No other player has that index.")
        self.lobby.kick(player, others[index] if player is room.host else "")

    def _start(self, player: Player, request: Request) -> None:
        self._own_room(player, request.place)
        self.lobby.start(player)

    def _guess(self, player: Player, request: Request) -> None:
        self._seat(player, request.place)
        self.lobby.move(player, request.text)

    def _index(self, player: Player, request: Request) -> None:
        self._reply(
            "PlayerIndexFound", {"player_index": self._seat(player, request.place)}
        )

    def _exit_game(self, player: Player, request: Request) -> None:
        self._seat(player, request.place, over=True)
        self.lobby.withdraw(player)
        self._reply("GameExited", {})


_COMMANDS: dict[str, Callable[[HangmanProtocol, Player, Request], None]] = {
    "user logout": HangmanProtocol._logout,
    "user resume": HangmanProtocol._resume,
    "room create": HangmanProtocol._create,
    "room join": HangmanProtocol._join,
    "room exit": HangmanProtocol._exit_room,
    "room send_msg": HangmanProtocol._say,
    "room kick": HangmanProtocol._kick,
    "room start_game": HangmanProtocol._start,
    "game guess_letter": HangmanProtocol._guess,
    "game guess_word": HangmanProtocol._guess,
    "game player_index": HangmanProtocol._index,
    "game exit": HangmanProtocol._exit_game,
}
