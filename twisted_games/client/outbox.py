"""A remote session's commands: one at a time, and each carried out once."""

from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from twisted.internet.defer import Deferred

from twisted_games import commands, events
from twisted_games.client.progress import Progress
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
_OVERTAKEN = Error("stale", "That move was not played: the match has gone on.")
#: Sending one of these again does no harm.
_REPEATABLE = (
    commands.Bans,
    commands.Games,
    commands.Help,
    commands.History,
    commands.Login,
    commands.Look,
    commands.Mine,
    commands.Name,
    commands.Pace,
    commands.Ping,
    commands.Profile,
    commands.Quit,
    commands.Rename,
    commands.Replay,
    commands.Rooms,
    commands.Top,
    commands.Who,
)
#: These lead to no other match and no other step.
_STAY_IN_PLACE = (commands.Draw, commands.Pace, commands.Say)


@dataclass
class _Asked:
    command: Command
    done: Deferred[None] | None
    #: For a move: the match and the step that it answers.
    position: tuple[str, int] | None = None
    #: Once it is sent: `Progress.of` it, as that then was.
    progress: int | None = None
    #: Whether a PING has followed it, whose pong will settle it.
    fenced: bool = False
    error: Error | None = None
    #: Whether it only tries the connection, so that nobody is told of its pong.
    is_probe: bool = False


class Outbox:
    """
    The wire does not say when an answer is complete, so a PING follows a command.

    A move needs none: the state that it makes, or an error, settles it.
    """

    def __init__(
        self, write: Callable[..., None], tell: Callable[[Event], None]
    ) -> None:
        #: Whether the server has taken the session, and has /AT and `Story`.
        self.ready = self.has_at = False
        #: Whether the server has said that others could read the present connection.
        self.insecure = False
        self._write, self._tell = write, tell
        self._progress = Progress()
        self._asked: deque[_Asked] = deque()
        self._answering = self._sending = False

    def add(self, command: Command, done: Deferred[None] | None) -> None:
        asked = _Asked(command, done)
        # Behind other commands, a move is for wherever they lead.
        if isinstance(command, Move) and (
            self._answering
            or all(
                a.is_probe or isinstance(a.command, _STAY_IN_PLACE) for a in self._asked
            )
        ):
            asked.position, self._answering = self._position(command), False
        self._asked.append(asked)
        self._send()

    def probe(self) -> bool:
        """Make sure that an answer is on its way. Returns False if none is needed."""
        if not self._asked and self.ready and self._progress.has_place:
            self._asked.append(_Asked(commands.Ping(), None, is_probe=True))
            self._send()
        return bool(self._asked)

    def _position(self, move: Move) -> tuple[str, int] | None:
        match, step = self._progress.match, self._progress.step
        return (
            None if step is None else (match, step if move.step is None else move.step)
        )

    def _send(self) -> None:
        if self._sending:
            return
        self._sending = True
        while self.ready and self._asked and self._asked[0].progress is None:
            asked = self._asked[0]
            try:
                line = self._spell(asked)
            except Refused as refusal:
                self._refuse(Error(refusal.code, refusal.message))
            else:
                asked.progress = self._progress.of(asked.command)
                asked.fenced = asked.position is None and line != "PING"
                self._write(*([line, "PING"] if asked.fenced else [line]))
        self._sending = False

    def _spell(self, asked: _Asked) -> str:
        move, now = asked.command, self._progress
        if not isinstance(move, Move):
            return self._line(move)
        asked.position = asked.position or self._position(move)
        if asked.position is None:
            return grammar.write(Move(move.text))
        match, step = asked.position
        if match != now.match or not (self.has_at or step == now.step):
            raise _OVERTAKEN.refused()
        return grammar.write(Move(move.text, step if self.has_at else None))

    def _line(self, command: Command) -> str:
        """Checked as it is sent, since a command may have waited through a drop."""
        if self.insecure and isinstance(command, Secretive):
            raise INSECURE.refused()
        return grammar.write(command)

    def deliver(self, event: Event) -> None:
        """Pass on an event from the server, and see what it settles."""
        asked = self._asked[0] if self.ready and self._asked else None
        self._progress.note(event)
        if asked is None or type(event) is not events.Pong or _is_ping(asked):
            self._answering = type(event) is events.State
            self._tell(event)
            self._answering = False
        if asked is None or not self._asked or self._asked[0] is not asked:
            return
        match event:
            case events.State() if not asked.fenced and asked.position:
                if not event.to_move:  # The end follows, and perhaps an error.
                    asked.fenced = True
                    self._write("PING")
                elif self._progress.of(asked.command) != asked.progress:
                    self._settle(None)
            case events.Pong():
                self._settle(asked.error)
            case Error() if asked.fenced and asked.error is None:
                asked.error = event
            case Error():  # A server of the first release may refuse a PING too.
                self._settle(asked.error or event)

    def come_back(self) -> None:
        """The server has said where the player is. Settle what was on its way."""
        self._progress.came_back()
        if self._asked and (asked := self._asked[0]).progress is not None:
            command, now = asked.command, self._progress
            in_its_match = (
                asked.position and asked.position[0] == now.match and now.step
            )
            if asked.error is not None:
                self._settle(asked.error)
            elif now.of(command) > asked.progress and (
                in_its_match or not asked.position
            ):
                self._settle(None)
            elif self._may_repeat(asked):
                asked.progress = None
            else:
                self._refuse(_IN_DOUBT)
        self.ready = True
        self._send()

    def _may_repeat(self, asked: _Asked) -> bool:
        now = self._progress
        if asked.position is None:
            said = isinstance(asked.command, commands.Say) and self.has_at
            return said or isinstance(asked.command, _REPEATABLE)
        match, step = asked.position
        same = match == now.match and now.step is not None
        return same and (self.has_at or step == now.step)

    def _refuse(self, error: Error) -> None:
        asked = self._asked[0]
        self._tell(error)
        if self._asked and self._asked[0] is asked:
            self._settle(error)

    def _settle(self, error: Error | None) -> None:
        done = self._asked.popleft().done
        if done is not None and error is not None:
            done.errback(error.refused())
        elif done is not None:
            done.callback(None)
        self._send()

    def take_quit(self) -> Deferred[None] | None:
        """Whoever waits for the Quit that has just been answered."""
        if self._asked and isinstance(self._asked[0].command, commands.Quit):
            return self._asked.popleft().done
        return None

    def close(self) -> None:
        """Send what has waited, as a session in the server's process would."""
        left, self._asked, connected, self.ready = (
            self._asked,
            deque(),
            self.ready,
            False,
        )
        for asked in left:
            if connected and asked.progress is None:
                with suppress(Refused):
                    bound, command = asked.position, asked.command
                    self._write(self._spell(asked) if bound else self._line(command))
        for asked in left:
            if asked.done is not None:
                asked.done.errback(closed())


def _is_ping(asked: _Asked) -> bool:
    return isinstance(asked.command, commands.Ping) and not asked.is_probe
