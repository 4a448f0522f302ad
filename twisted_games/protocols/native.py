"""The protocol that every game gets, in text for people and JSON for programs."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial

from twisted_games.codec import encode
from twisted_games.events import Error, Event, Left, Refusal, State
from twisted_games.interfaces import IHub
from twisted_games.lobby.lobby import Lobby
from twisted_games.lobby.players import Player
from twisted_games.lobby.rooms import Room, newest
from twisted_games.protocols import grammar, messages
from twisted_games.protocols.connection import Connection, GameFactory
from twisted_games.protocols.messages import Then, to_json
from twisted_games.protocols.narrator import Narrator, greeting
from twisted_games.text import clean

_ROOMS_LISTED = 100


class NativeProtocol(Connection):
    """A connection that starts in text, as a guest or as `name` if that is free."""

    def __init__(self, hub: IHub, name: str = "", colour: bool = False) -> None:
        super().__init__(hub)
        self._wanted_name = name
        # Commands change at once to JSON; replies, when those before have been told.
        self._bare_moves = True
        self._narrator: Narrator | None = Narrator(colour=colour)

    def connectionMade(self) -> None:
        super().connectionMade()
        self.hub.run(None, self._enter)

    def _enter(self) -> None:
        player = None
        if self._wanted_name:
            with suppress(Refusal):
                player = self.hub.attendance.enter(self, self._wanted_name)
        player = player or self.hub.attendance.enter(self)
        self.post(Then(partial(self._greet, player.name, player.token)))

    def _greet(self, name: str, token: str) -> None:
        assert self._narrator is not None
        self._narrator.name, self._narrator.token = name, token
        for line in greeting(name, list(self.lobby.games.values())):
            self.sendLine(line.encode())

    def command(self, line: str) -> None:
        player = self._players.get(self)
        if player is None:
            return  # They have just come back on another connection.
        if self._bare_moves:
            line = self._spell_out(player, line)
        if line[:5] == "MOVE " and (move := clean(line[5:])):
            # Most lines are these, so they skip the table.
            self.lobby.move(player, move)
            return
        word, text = grammar.split(line)
        handler = _COMMANDS.get(word)
        if handler is None:
            if line.strip():
                word = clean(word)[:40]
                raise Refusal("unknown_command", f"{word} is not a command. Type HELP.")
            return
        arguments = grammar.COMMANDS[word][0]
        if bool(text) != bool(arguments) and not arguments.startswith("["):
            raise grammar.usage(word)
        handler(self, player, text)

    def _spell_out(self, player: Player, line: str) -> str:
        room = player.room
        if room is None or room.bout is None or not room.playing:
            return line
        state = room.bout.match.state(room.bout.seats.get(player))
        return grammar.spell_out(line, state.moves)

    def event_received(self, event: Event) -> None:
        narrator = self._narrator
        if narrator is None:
            if type(event) is State:  # Most events are, and they need no more.
                self._output.append(encode(event))
                return
            self._output.append(to_json(event))
        else:
            if isinstance(event, messages.Hello):
                narrator.token = event.token
            for line in narrator.tell(event):
                self.sendLine(line.encode())
        if type(event) is Left and event.reason == "replaced":
            self.hub.run(None, self.close)

    def quit(self) -> None:
        if self.player is not None:
            self.hub.attendance.remove(self.player)
        self.post(messages.Bye())
        self.close()

    def _hello(self, player: Player) -> None:
        games = [game.name for game in self.lobby.games.values()]
        self.post(messages.Hello(messages.PROTOCOL, player.name, player.token, games))

    def _room(self, code: str) -> Room:
        room: Room | None = self.look_up(self.lobby.rooms.by_code.get, code.upper())
        if room is None:
            raise Refusal("unknown_room", f"There is no room {clean(code)[:40]}.")
        return room

    # Commands

    def _json(self, player: Player, text: str) -> None:
        self.remember("_bare_moves", False)
        self.post(Then(partial(setattr, self, "_narrator", None)))
        self._hello(player)

    def _play(self, player: Player, text: str) -> None:
        request = grammar.read_request("PLAY", text, self.lobby.games)
        self.lobby.play(player, request.game, request.options)

    def _bot(self, player: Player, text: str) -> None:
        room, games = player.room, self.lobby.games
        implied = room.game if room else None
        if player.queue:
            implied = games[player.queue[0].lower()]
        request = grammar.read_request("BOT", text, games, implied)
        if room is not None and room.bout is None and player in room.players:
            if request.game is not room.game or request.options:
                raise Refusal("busy", "You are already in a room. Leave it first.")
            self.lobby.add_bot(player, request.level)
            return
        if player.queue and request.game is implied:
            request.options = {**dict(player.queue[1]), **request.options}
        self.lobby.play_bots(player, request.game, request.options, request.level)

    def _create(self, player: Player, text: str) -> None:
        request = grammar.read_request("CREATE", text, self.lobby.games)
        self.lobby.create(
            player,
            request.game,
            request.options,
            clock=request.clock,
            private=request.private,
        )

    def _move(self, player: Player, text: str) -> None:
        move = clean(text)
        if not move:
            raise grammar.usage("MOVE")
        self.lobby.move(player, move)

    def _look(self, player: Player, text: str) -> None:
        if player.room is None:
            raise Refusal("not_playing", "You are not in a room.")
        recap = self.lobby.recap(player)
        self.post(next((e for e in recap if isinstance(e, State)), recap[0]))

    def _resume(self, player: Player, token: str) -> None:
        returning: Player | None = self.look_up(self.hub.attendance.find, token)
        if returning is None:
            raise Refusal("unknown_token", "That token is unknown, or has run out.")
        self.hub.attendance.resume(returning, token, self)
        self._hello(returning)
        for event in self.lobby.recap(returning):
            self.post(event)

    def _rooms(self, player: Player, text: str) -> None:
        listed = self.lobby.rooms.listed
        entries = [
            messages.RoomEntry(room.code, room.game.name, room.names, room.playing)
            for room in newest(listed, _ROOMS_LISTED)
        ]
        self.post(messages.Rooms(len(listed), entries))

    def _games(self, player: Player, text: str) -> None:
        self.post(
            messages.Games([*map(messages.GameEntry.of, self.lobby.games.values())])
        )

    def _history(self, player: Player, text: str) -> None:
        # After the commit, so that it holds a match that ended in this turn.
        self.post(Then(lambda: self.event_received(self.hub.history())))

    def _replay(self, player: Player, match: str) -> None:
        def answer(event: Event) -> None:
            self.hub.run(None, self.post, event)
            self.release()

        # A replay takes many turns. Later lines wait, so that replies keep their order.
        self.hold()
        self.post(Then(lambda: self.hub.replay(clean(match)).addCallback(answer)))


_Handler = Callable[[NativeProtocol, Player, str], None]


def _plain(command: Callable[[Lobby, Player], None]) -> _Handler:
    return lambda self, player, text: command(self.lobby, player)


_COMMANDS: dict[str, _Handler] = {
    "JSON": NativeProtocol._json,
    "NAME": lambda self, player, text: self.hub.attendance.rename(player, text),
    "PLAY": NativeProtocol._play,
    "BOT": NativeProtocol._bot,
    "CREATE": NativeProtocol._create,
    "JOIN": lambda self, player, text: self.lobby.join(player, self._room(text)),
    "WATCH": lambda self, player, text: self.lobby.watch(player, self._room(text)),
    "KICK": lambda self, player, text: self.lobby.kick(player, clean(text)),
    "START": _plain(Lobby.start),
    "MOVE": NativeProtocol._move,
    "SAY": lambda self, player, text: self.lobby.say(player, text),
    "LOOK": NativeProtocol._look,
    "RESIGN": _plain(Lobby.resign),
    "REMATCH": _plain(Lobby.rematch),
    "LEAVE": _plain(Lobby.leave),
    "RESUME": NativeProtocol._resume,
    "ROOMS": NativeProtocol._rooms,
    "GAMES": NativeProtocol._games,
    "HISTORY": NativeProtocol._history,
    "REPLAY": NativeProtocol._replay,
    "HELP": lambda self, player, text: self.post(messages.Help(grammar.help_text())),
    "PING": lambda self, player, text: self.post(messages.Pong()),
    "QUIT": lambda self, player, text: self.quit(),
}


class NativeFactory(GameFactory):
    protocol = NativeProtocol

    def turn_away(self, refusal: Refusal) -> bytes:
        # It is not yet known who is calling, and a person can read JSON too.
        return to_json(Error(refusal.code, refusal.message)) + b"\r\n"
