"""
The one way into the lobby: it finds the handler for each request, and calls it.

A handler of a player's request takes the `Player` and the request. Before it is called,
the request has passed its own `checked`, and the dispatcher has seen to it that a guest
from a barred address only logs in, and that only an admin sends an admin's commands.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

from twisted_games import commands, events
from twisted_games.commands import Command, Request
from twisted_games.events import Refused
from twisted_games.lobby import chat, matchmaking, queries, requests
from twisted_games.lobby.admin import Admin
from twisted_games.lobby.arrivals import Arrivals
from twisted_games.lobby.lobby import Lobby
from twisted_games.lobby.logins import Logins
from twisted_games.lobby.rooms import Player, Room
from twisted_games.lobby.snapshots import DetachedSessions

#: Its second argument is a request of the class under which a table has the handler.
_Handler = Callable[[Player, Any], None]

#: All that a new guest at a barred address may do: enough to log in or to come back.
_ALLOWED_WHEN_BARRED = (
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
#: The server may submit these for a session that the lobby has already let go.
_IGNORED_WHEN_CLOSED = (requests.CatchUp, requests.Drop, requests.Locate)


class Dispatcher:
    """Applies requests to one lobby."""

    def __init__(self, lobby: Lobby) -> None:
        self._lobby = lobby
        self._players = lobby.roster.by_session
        self._arrivals = Arrivals(lobby)
        self.detached_sessions = DetachedSessions(lobby, self._arrivals)
        self._handlers = _handlers(lobby, self._arrivals)

    def apply(self, session: int | None, request: Request) -> None:
        """
        Carry out a session's request or, with no session, one of the server's own.

        Raises Refused. After any other exception, the batch must be rolled back.
        """
        if session is None:
            self._apply_for_server(request)
            return
        player = self._players.get(session)
        if player is None:
            self._apply_without_player(session, request)
            return

        if player.barred and not isinstance(request, _ALLOWED_WHEN_BARRED):
            self._lobby.bans.require_unbarred(player.peer)
            player.barred = False  # The bar has ended.
        missed = player.missed
        if (
            missed is not None
            and isinstance(request, Command)
            and missed.batch < self._lobby.batch.number
        ):
            player.missed = None  # A later command shows that the event did reach them.

        handler = self._handlers[type(request)]
        command_id = getattr(request, "command_id", "")  # Only a Command has one.
        if command_id:
            self._apply_and_note_id(handler, player, request, command_id)
        else:
            handler(player, request.checked())

    def _apply_and_note_id(
        self, handler: _Handler, player: Player, command: Request, command_id: str
    ) -> None:
        """
        Carry out a command, and keep its id if it has changed anything.

        A client whose connection dropped finds that id in its next `Hello`, and so
        knows whether to send the command again. One that only asks, such as LOOK, is
        always safe to repeat, and its id is not kept.
        """
        changes_before = self._lobby.batch.change_count
        handler(player, command.checked())
        if self._lobby.batch.change_count > changes_before:
            player.last_command_id = command_id

    def _apply_without_player(self, session: int, request: Request) -> None:
        """The session is new, or is detached, or its player has gone."""
        if session in self._lobby.detached:
            if isinstance(request, requests.Drop):
                self._lobby.detached.discard(session)
            else:  # Its server is back, before the leader has noticed.
                self.detached_sessions.attach(session)
                self.apply(session, request)
        elif isinstance(request, requests.Enter):
            self._arrivals.enter(session, request)
        elif not isinstance(request, _IGNORED_WHEN_CLOSED):
            raise events.closed()

    def _apply_for_server(self, request: Request) -> None:
        match request:
            case requests.Expire():
                self._expire(request)
            case requests.BotMove() | requests.BotFailure():
                self._lobby.referee.play_bot(request)
            case requests.Detach():
                self.detached_sessions.detach(request)
            case requests.Attach(session):
                self.detached_sessions.attach(session)
            case requests.Sweep():
                self._lobby.visits.sweep(self._lobby.roster.by_session.values())
            case requests.Reported(number):
                self._lobby.batch.changes.unreported[number] = None

    def _expire(self, deadline: requests.Expire) -> None:
        lobby = self._lobby
        if not lobby.deadlines.take(deadline, lobby.batch.now):
            return
        if deadline.kind == "absence":
            self._arrivals.check_absence(lobby.roster.by_key[deadline.id])
            return

        room = lobby.rooms.of_deadline(deadline)
        assert room is not None, "a room's deadlines are cancelled when it closes"
        if deadline.kind == "watchers":
            lobby.seating.announce_watchers(room)
        elif deadline.kind == "rematch":
            lobby.seating.start_rematch_if_agreed(room)
        elif deadline.kind == "clock" and room.match is not None:
            lobby.referee.check_clock(room, room.match)
        elif deadline.kind == "timer" and room.match is not None:
            lobby.referee.check_timer(room, room.match)

    def room_of(self, session: int | None, request: Request) -> Room | None:
        """Find the room that a request was about, for the log, if it still can be."""
        if isinstance(request, requests.Expire):
            return self._lobby.rooms.of_deadline(request)
        if isinstance(request, requests.BotMove):
            return self._lobby.rooms.by_match.get(request.turn.match)
        player = None if session is None else self._players.get(session)
        return player.room if player else None

    def restart_clock_of(self, session: int) -> None:
        """
        Restart the clock of a player who is to move, but whose command was not saved.
        """
        player = self._players.get(session)
        if player is None or player.room is None:
            return
        match = player.room.match
        if match is not None and match.seats.get(player) in match.to_move:
            self._lobby.clocks.restart(match)


def _handlers(lobby: Lobby, arrivals: Arrivals) -> dict[type[Request], _Handler]:
    """Make the table of every request that a session with a player can submit."""
    logins = Logins(lobby, arrivals)
    admin = Admin(lobby, logins)
    return {
        commands.Move: lobby.referee.move,
        commands.Resign: lobby.referee.resign,
        commands.Draw: lobby.referee.offer_draw,
        commands.Undo: lobby.referee.ask_for_takeback,
        commands.Start: lobby.seating.start,
        commands.Rematch: lobby.seating.rematch,
        commands.Kick: lobby.seating.kick,
        commands.Host: lobby.seating.change_host,
        commands.Seat: lobby.seating.swap_seats,
        commands.Say: partial(chat.say, lobby),
        commands.Play: partial(matchmaking.play, lobby),
        commands.StandBy: partial(matchmaking.stand_by, lobby),
        commands.Bot: partial(matchmaking.bot, lobby),
        commands.Create: partial(matchmaking.create, lobby),
        commands.Join: partial(matchmaking.join, lobby),
        commands.Watch: partial(matchmaking.watch, lobby),
        commands.Leave: partial(matchmaking.leave, lobby),
        commands.LeaveQueue: partial(matchmaking.leave_queue, lobby),
        commands.Ping: partial(queries.ping, lobby),
        commands.Look: partial(queries.look, lobby),
        commands.Find: partial(queries.find, lobby),
        commands.Games: partial(queries.list_games, lobby),
        commands.Rooms: partial(queries.list_rooms, lobby),
        commands.Mine: partial(queries.list_own_rooms, lobby),
        commands.Profile: partial(queries.profile, lobby),
        commands.Json: arrivals.greet,
        commands.Pace: arrivals.pace,
        commands.Name: arrivals.rename,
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
        commands.Who: _for_admins(admin.who),
        commands.Announce: _for_admins(admin.announce),
        commands.Close: _for_admins(admin.close),
        commands.Mute: _for_admins(admin.mute),
        commands.Ban: _for_admins(admin.ban),
        commands.Unban: _for_admins(admin.unban),
        commands.Bans: _for_admins(admin.list_bans),
        commands.Forget: _for_admins(admin.forget),
        requests.MayChange: _for_admins(admin.may_change),
        requests.Erase: _for_admins(admin.erase),
        requests.PasswordReset: _for_admins(admin.reset),
    }


def _for_admins(handler: _Handler) -> _Handler:
    """Wrap a handler so that it refuses everybody but an admin."""

    def handle(player: Player, request: Request) -> None:
        if not player.admin:
            raise Refused("unknown_command", "That command is the server's host's.")
        handler(player, request)

    return handle
