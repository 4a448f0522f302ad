"""The one door into the lobby: a table from each request to what carries it out."""

from collections.abc import Callable, Collection
from itertools import islice
from types import MethodType
from typing import Any

from twisted_games import commands, events
from twisted_games.commands import Command, Request
from twisted_games.engine.catalogue import entry
from twisted_games.events import Refused
from twisted_games.lobby import in_room, matchmaking, queries, requests
from twisted_games.lobby.admin import Admin
from twisted_games.lobby.arrivals import Arrivals
from twisted_games.lobby.detached import Detached
from twisted_games.lobby.lobby import Lobby
from twisted_games.lobby.logins import Logins
from twisted_games.lobby.players import Player
from twisted_games.lobby.rooms import Room

_ROOMS_LISTED = 100
_WAITING_ROOMS_LISTED = 1000

_IN_THE_LOBBY: dict[type, Callable[[Lobby, Player, Any], None]] = {
    commands.Play: matchmaking.play,
    commands.StandBy: matchmaking.stand_by,
    commands.Bot: matchmaking.bot,
    commands.Create: matchmaking.create,
    commands.Join: matchmaking.join,
    commands.Watch: matchmaking.watch,
    commands.Start: in_room.start,
    commands.Kick: in_room.kick,
    commands.Host: in_room.hand_over,
    commands.Seat: in_room.seat,
    commands.Move: in_room.move,
    commands.Say: in_room.say,
    commands.Look: in_room.look,
    commands.Resign: in_room.resign,
    commands.Draw: in_room.draw,
    commands.Rematch: in_room.rematch,
    commands.Leave: in_room.leave,
    commands.Mine: queries.mine,
    commands.Profile: queries.profile,
}
_OF_ADMINS: dict[type, Callable[[Admin, Player, Any], None]] = {
    commands.Who: Admin.who,
    commands.Announce: Admin.announce,
    commands.Close: Admin.close,
    commands.Mute: Admin.mute,
    commands.Ban: Admin.ban,
    commands.Unban: Admin.unban,
    commands.Bans: Admin.list_bans,
    commands.Forget: Admin.forget,
    requests.MayChange: Admin.may_change,
    requests.Erase: Admin.erase,
    requests.PasswordReset: Admin.reset,
}
#: All that a new guest at a barred address may do: enough to log in or to come back.
_NOT_BARRED = (
    commands.Find,
    commands.Games,
    commands.Json,
    commands.Pace,
    commands.Ping,
    commands.Profile,
    commands.Quit,
    commands.Resume,
    requests.Attempt,
    requests.CatchUp,
    requests.Drop,
    requests.Locate,
    requests.LoggedIn,
)


class BotFault(Exception):
    """A bot's thinking failed. The message is the traceback of that."""


class Dispatcher:
    def __init__(self, lobby: Lobby) -> None:
        self.arrivals = arrivals = Arrivals(lobby)
        logins = Logins(lobby, arrivals)
        self.detached = Detached(lobby, arrivals)
        self._admin = Admin(lobby, logins)
        self._lobby = lobby
        self._tell = tell = lobby.batch.tell
        self._of_players: dict[type, Callable[[Player, Any], None]] = {
            **{kind: MethodType(do, lobby) for kind, do in _IN_THE_LOBBY.items()},
            **dict.fromkeys(_OF_ADMINS, self._administer),
            commands.Json: arrivals.greet,
            commands.Pace: arrivals.pace,
            commands.Name: arrivals.name,
            commands.Rename: arrivals.rename,
            commands.Resume: arrivals.resume,
            commands.SignOut: arrivals.sign_out,
            commands.Quit: arrivals.quit,
            requests.Locate: arrivals.locate,
            requests.CatchUp: arrivals.catch_up,
            requests.Drop: arrivals.drop,
            requests.Attempt: logins.attempt,
            requests.Registered: logins.register,
            requests.LoggedIn: logins.log_in,
            requests.PasswordChanged: logins.change_password,
            commands.Logout: logins.log_out,
            commands.Rooms: self._list_rooms,
            commands.Find: self._find,
            commands.Games: self._list_games,
            commands.Ping: lambda player, _: tell([player], events.Pong()),
        }

    def apply(self, session: int | None, request: Request) -> None:
        """Carry out a session's request or, with no session, the server's."""
        if session is None:
            self._apply_own(request)
        elif (player := self._lobby.roster.by_session.get(session)) is not None:
            if player.barred and not isinstance(request, _NOT_BARRED):
                self._lobby.bans.require_unbarred(player.peer)
                player.barred = False
            if player.missed and isinstance(request, Command):
                self.arrivals.has_heard(player)
            changes_before = len(self._lobby.batch.undo)
            self._of_players[type(request)](player, request.checked())
            has_id = isinstance(request, Command) and request.command_id
            if has_id and len(self._lobby.batch.undo) > changes_before:
                player.last_command_id = has_id
        elif session in self._lobby.detached:
            if isinstance(request, requests.Drop):
                self._lobby.detached.discard(session)
            else:  # Its server is back, before anybody has noticed.
                self.detached.attach(session)
                self.apply(session, request)
        elif isinstance(request, requests.Enter):
            self.arrivals.enter(session, request)
        elif not isinstance(
            request, requests.Drop | requests.Locate | requests.CatchUp
        ):
            raise events.closed()

    def room_of(self, session: int | None, request: Request) -> Room | None:
        """The room that a request was about, if that can still be told."""
        rooms = self._lobby.rooms
        match request:
            case requests.Expire(item):
                return rooms.by_id.get(item) or rooms.by_match.get(item)
            case requests.BotMove(turn):
                return rooms.by_match.get(turn.match)
        player = self._lobby.roster.by_session.get(session or 0)
        return player.room if player else None

    def _administer(self, player: Player, request: Request) -> None:
        if not player.admin:
            raise Refused("unknown_command", "That command is the server's host's.")
        _OF_ADMINS[type(request)](self._admin, player, request)

    def _apply_own(self, request: Request) -> None:
        match request:
            case requests.Expire(item):
                self._expire(item)
            case requests.BotMove() | requests.BotFailure():
                self._play_bot(request)
            case requests.Detach():
                self.detached.detach(request)
            case requests.Attach(session):
                self.detached.attach(session)
            case requests.Sweep():
                self._lobby.visits.sweep()
            case requests.Reported(number):
                self._lobby.batch.changes.unreported[number] = None

    def excuse(self, session: int) -> None:
        """A command could not be saved. That must not cost its sender the match."""
        player = self._lobby.roster.by_session.get(session)
        if player is not None and player.room is not None:
            match = player.room.match
            if match is not None and match.seats.get(player) in match.to_move:
                self._lobby.clocks.wind(match)

    def _expire(self, item: str) -> None:
        lobby = self._lobby
        when = lobby.deadlines.times.get(item)
        if when is None or when > lobby.batch.now:
            return  # An earlier command of this batch has moved it.
        lobby.deadlines.set(item, None)
        if player := lobby.roster.by_key.get(item):
            self.arrivals.lapse(player)
        elif room := lobby.rooms.by_code.get(item):
            lobby.seating.count_watchers(room)
        elif (room := lobby.rooms.by_match.get(item)) and room.match:
            lobby.referee.check_timer(room, room.match)
        elif (room := lobby.rooms.by_id[item]).asked:
            lobby.seating.rematch_if_agreed(room)
        elif room.match is not None:
            lobby.referee.check_clock(room, room.match)

    def _play_bot(self, answer: requests.BotMove | requests.BotFailure) -> None:
        room, referee = self._lobby.rooms.waiting_on(answer.turn), self._lobby.referee
        if room is None or room.match is None:
            return
        if isinstance(answer, requests.BotFailure):
            fault = BotFault(answer.traceback)
        else:
            try:
                referee.move(room, room.match, answer.turn.seat, answer.text)
                return
            except Refused as why:
                fault = BotFault(f"the bot's move {answer.text!r} was refused: {why}")
        referee.fail(room, room.match, fault, "the bot's turn")

    def _list_games(self, player: Player, command: commands.Games) -> None:
        games = self._lobby.games.values()
        self._tell([player], events.Games(tuple(map(entry, games))))

    def _list_rooms(self, player: Player, command: commands.Rooms) -> None:
        lobby = self._lobby
        rooms: Collection[Room] = lobby.rooms.listed
        newest, most = reversed(lobby.rooms.listed), _ROOMS_LISTED
        if command.waiting_for:
            game = lobby.games.named(command.waiting_for)
            rooms = [room for room in lobby.rooms.waiting if room.game is game]
            newest, most = reversed(rooms), _WAITING_ROOMS_LISTED
        entries = [
            events.RoomEntry(
                room.code,
                room.game.name,
                room.names,
                room.playing,
                room.detail() if command.waiting_for else None,
            )
            for room in islice(newest, most)
        ]
        accounts = len(lobby.accounts.by_id)
        self._tell([player], events.Rooms(len(rooms), tuple(entries), accounts))

    def _find(self, player: Player, command: commands.Find) -> None:
        if command.kind == "player":
            self.arrivals.find(command.id)
        elif command.kind != "match":
            self._lobby.room_by_id(player, command.id, command.kind == "waiting room")
        elif command.id not in self._lobby.rooms.by_match:
            raise Refused("unknown_match", "There is no such game, or it is over.")
