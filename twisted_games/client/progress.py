"""What a client has seen of its own doings, by which it settles what is in doubt."""

from twisted_games import commands, events
from twisted_games.commands import Command
from twisted_games.events import CHAT_RETOLD, Event


class Progress:
    def __init__(self) -> None:
        self.name = self.match = ""
        #: Whether the player is in a room or a queue.
        self.has_place = False
        self.seat: int | None = None
        #: The latest state's, while there is a match.
        self.step: int | None = None
        self._moved = self._said = 0
        #: The chat as the server keeps it, in which room, and whether it has said so.
        self._chat: list[events.Chat] = []
        self._room, self._retold = "", False
        self._before: Event | None = None

    def note(self, event: Event) -> None:
        before, self._before = self._before, event
        if isinstance(event, events.Room | events.Start) and event.room != self._room:
            self._room, self._chat = event.room, []
        if isinstance(event, events.Room | events.Start | events.Waiting | events.Left):
            self.has_place = not isinstance(event, events.Left)
        match event:
            case events.State():
                self.step, last = event.step, event.last
                if last and last.seat == self.seat and not event.departure:
                    self._moved = event.step
            case events.Start():
                if event.match != self.match:
                    self._moved = 0
                self.match, self.seat, self.step = event.match, event.seat, None
            case events.Chat():
                self._hear(event)
            case events.Story() if isinstance(before, events.Forgotten):
                self._chat = [*event.chat]  # It only takes chat away.
            case events.Story():
                self._moved = event.moved
                for line in event.unheard(self._chat):
                    self._hear(line)
                self._chat, self._retold = [*event.chat], True
            case events.Hello():
                self.name, self.step, self._retold = event.name, None, False
            case events.Named() | events.Account():
                self.name = event.name
            case events.Left() | events.Waiting():
                self.step, self._chat = None, []

    def came_back(self) -> None:
        if not self._retold:  # A restart has lost it.
            self._chat = []

    def _hear(self, line: events.Chat) -> None:
        self._chat = [*self._chat, line][-CHAT_RETOLD:]
        self._said += line.sender == self.name

    def of(self, command: Command) -> int:
        """A number that goes up when a move, or a line of chat, has been taken."""
        if isinstance(command, commands.Move):
            return self._moved
        return self._said if isinstance(command, commands.Say) else 0
