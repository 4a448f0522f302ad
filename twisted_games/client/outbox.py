"""
The commands of a session over a network: sent one at a time, and carried out once.

Commands wait in a queue, and only the first is ever on its way. Its line has an id,
which the server repeats in a `Done` event when the answer is complete. That settles the
command: it has failed if an `Error` came before the `Done`, and otherwise succeeded.

If the connection drops before the `Done`, the command is *in doubt*. The server may
have carried it out, or may never have seen it. Once the player is back, the first of
these rules that fits decides:

1. Its error had already come. It has failed.
2. It does no harm twice, as a question does not. It is sent again.
3. The new `Hello` has its id as `last_command_id`. It has succeeded.
4. It is a line of chat. It is sent again.
5. It is a move in the match that the player is still in. A restart makes the server
   forget the id, but not the move. So it has succeeded if the player has moved since it
   was sent, and is otherwise sent again. That is safe, because a move names the step
   that it answers, and the server takes only one move from a seat for a step.
6. It fails with the code "dropped". It is not sent again, because it might mean
   something else by now, as an offer of a draw does in a later position.

One case is left. The server keeps ids only in memory. So a line of chat is said a
second time if its `Done` is lost, and the server restarts before the client is back.
"""

from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from secrets import token_hex

from msgspec.structs import replace
from twisted.internet.defer import Deferred

from twisted_games import commands, events
from twisted_games.client.place import Place, Position
from twisted_games.commands import Command, Move, Secretive
from twisted_games.events import Error, Event, Refused, closed
from twisted_games.protocols import grammar

INSECURE = Error(
    "insecure",
    "This connection is not encrypted, so no password or key was sent. "
    "Connect by HTTPS, by SSH or with --tls (tls=True for a Bot), "
    "or ask the server's host for --plain-passwords.",
)
_IN_DOUBT = Error("dropped", "The connection was lost, so that may not have been done.")
_STALE = Error("stale", "That move was not played: the match has gone on.")

#: How each id begins that a session has made up, and that its user is not shown.
OWN_ID_PREFIX = "auto-"

#: Sending one of these twice does no harm.
_REPEATABLE = (
    commands.Bans,
    commands.Games,
    commands.Help,
    commands.History,
    commands.LeaveQueue,
    commands.Login,
    commands.Look,
    commands.Mine,
    commands.Name,
    commands.Pace,
    commands.Ping,
    commands.Preview,
    commands.Profile,
    commands.Quit,
    commands.Rename,
    commands.Replay,
    commands.Rooms,
    commands.Top,
    commands.Who,
)
#: These lead to no other match and to no other step.
_KEEP_THE_POSITION = (commands.Draw, commands.Pace, commands.Say)


@dataclass
class _Entry:
    """A command that is not settled yet."""

    command: Command
    id: str
    #: Fires when the command is settled, if anybody waits for that.
    settled: Deferred[None] | None
    is_sent: bool = False
    #: The server's refusal, if one has come.
    error: Error | None = None
    #: For a move: the state that it answers, once that is known.
    position: Position | None = None
    #: For a move: `Place.last_own_step` at the time when it was sent.
    last_own_step: int = 0


class Outbox:
    """
    The queue of one session's commands. It sends nothing until `start_sending`.

    `write` sends a line to the server. `tell` gives the session's user an event, and
    the user may add commands or close the session from within that call.
    """

    def __init__(
        self, place: Place, write: Callable[[str], None], tell: Callable[[Event], None]
    ) -> None:
        #: Whether the server has said that others could read the present connection.
        self.is_insecure = False
        self._place = place
        self._write = write
        self._tell = tell
        self._queue: deque[_Entry] = deque()
        self._may_send = False
        self._is_sending = False
        #: True while the user is being told a state, until they answer with a move.
        self._is_telling_state = False
        #: From the latest `Hello`.
        self._last_command_id = ""
        # The random part keeps these apart from the ids of the player's other sessions.
        self._id_prefix = f"{OWN_ID_PREFIX}{token_hex(4)}-"
        self._numbers = count(1)

    @property
    def is_empty(self) -> bool:
        """Whether every command is settled."""
        return not self._queue

    # Commands out

    def add(self, command: Command, settled: Deferred[None] | None) -> None:
        """Queue a command. `settled` will fire, or fail with Refused."""
        command_id = command.command_id or f"{self._id_prefix}{next(self._numbers)}"
        entry = _Entry(command, command_id, settled)
        if isinstance(command, Move) and self._is_move_for_latest_state():
            entry.position = self._position_for(command)
            self._is_telling_state = False
        self._queue.append(entry)
        self._send_next()

    def _is_move_for_latest_state(self) -> bool:
        """If not, a new move is for the state that the commands before it lead to."""
        if self._is_telling_state:
            return True
        return all(isinstance(one.command, _KEEP_THE_POSITION) for one in self._queue)

    def _position_for(self, move: Move) -> Position | None:
        latest = self._place.position
        if latest is None or move.step is None:
            return latest
        return Position(latest.match, move.step)

    def _send_next(self) -> None:
        # Refusing a command runs the user's code, which may add another one.
        if self._is_sending:
            return
        self._is_sending = True
        while self._may_send and self._queue and not self._queue[0].is_sent:
            entry = self._queue[0]
            if isinstance(entry.command, Move):
                entry.position = entry.position or self._position_for(entry.command)
                entry.last_own_step = self._place.last_own_step
            try:
                line = self._line_for(entry)
            except Refused as refusal:
                self._refuse_first(refusal.as_event())
            else:
                entry.is_sent = True
                self._write(line)
        self._is_sending = False

    def _line_for(self, entry: _Entry) -> str:
        """
        Return the line to send, or raise Refused.

        It is checked only now, since the command may have waited through a drop.
        """
        command = entry.command
        if self.is_insecure and isinstance(command, Secretive):
            raise INSECURE.refused()
        if isinstance(command, Move) and entry.position is not None:
            if entry.position.match != self._place.match:
                raise _STALE.refused()
            command = Move(command.text, entry.position.step)
        return grammar.with_id(entry.id, grammar.write(command))

    # Events in

    def deliver(self, event: Event) -> None:
        """Take an event from the server, and pass it on unless it is a `Done`."""
        on_its_way = self._command_on_its_way()
        match event:
            case events.Done():
                if on_its_way is not None and on_its_way.id == event.id:
                    self._settle_first(on_its_way.error)
                return
            case Error() if on_its_way is not None:
                on_its_way.error = on_its_way.error or event
            case events.Hello():
                self._last_command_id = event.last_command_id
                if event.last_command_id.startswith(OWN_ID_PREFIX):
                    event = replace(event, last_command_id="")

        self._place.note(event)
        self._is_telling_state = isinstance(event, events.State)
        self._tell(event)
        self._is_telling_state = False

    def _command_on_its_way(self) -> _Entry | None:
        if self._may_send and self._queue and self._queue[0].is_sent:
            return self._queue[0]
        return None

    def _refuse_first(self, error: Error) -> None:
        """Refuse the first command as the server would: by an event, and then `do`."""
        self._tell(error)
        self._settle_first(error)

    def _settle_first(self, error: Error | None) -> None:
        if not self._queue:  # The user has just closed the session.
            return
        settled = self._queue.popleft().settled
        if settled is not None:
            if error is None:
                settled.callback(None)
            else:
                settled.errback(error.refused())
        self._send_next()

    # Drops

    def stop_sending(self) -> None:
        """Hold all commands back, because the connection has dropped."""
        self._may_send = False

    def start_sending(self) -> None:
        """Go on, now that the server has said who the player is, and where."""
        if self._queue and self._queue[0].is_sent:
            self._resolve_doubt(self._queue[0])
        self._may_send = True
        self._send_next()

    def _resolve_doubt(self, entry: _Entry) -> None:
        """Apply the numbered rules of this module's docstring to the first command."""
        if entry.error is not None:
            self._settle_first(entry.error)
        elif isinstance(entry.command, _REPEATABLE):
            entry.is_sent = False
        elif entry.id == self._last_command_id:
            self._make_up_for_lost_answer(entry.command)
            self._settle_first(None)
        elif isinstance(entry.command, commands.Say):
            entry.is_sent = False
        elif self._is_move_in_present_match(entry):
            if self._place.last_own_step > entry.last_own_step:
                self._settle_first(None)
            else:
                entry.is_sent = False
        else:
            self._refuse_first(_IN_DOUBT)

    def _make_up_for_lost_answer(self, command: Command) -> None:
        """The answer to RESUME says where the player is, but not what they left."""
        if isinstance(command, commands.Leave) and self._place.is_in_room_or_queue:
            self.deliver(events.Left("left"))

    def _is_move_in_present_match(self, entry: _Entry) -> bool:
        present = self._place.position
        if entry.position is None or present is None:
            return False
        return entry.position.match == present.match

    # The end

    def take_quit(self) -> Deferred[None] | None:
        """
        Remove the first command if it is a Quit, and return its Deferred if it has one.

        The server hangs up after `Bye`, so no `Done` comes to settle a Quit.
        """
        if self._queue and isinstance(self._queue[0].command, commands.Quit):
            return self._queue.popleft().settled
        return None

    def close(self) -> None:
        """
        Fail every command's Deferred with "closed".

        Commands that were still waiting are sent all the same, if there is a
        connection, because a session in the server's process would carry them out too.
        """
        unsettled = list(self._queue)
        self._queue.clear()
        if self._may_send:
            for entry in unsettled:
                if not entry.is_sent:
                    with suppress(Refused):
                        self._write(self._line_for(entry))
        self._may_send = False
        for entry in unsettled:
            if entry.settled is not None:
                entry.settled.errback(closed())
