"""
Keeps a typed line of chat from reaching more players than it was begun for.

A terminal sends a line only when it is finished. So a werewolf may begin one at night,
for the other wolves, and send it after dawn, when the whole village would hear it.
Nobody can tell when a line was begun, except that it was after the one before. So each
line counts as begun for the fewest seats that could hear at any time since then.
"""

from msgspec.structs import replace

from twisted_games.commands import Command, Say
from twisted_games.events import State


class Audience:
    def __init__(self) -> None:
        #: The seats that hear the player now, and the fewest that have since their
        #: last line. None is the whole room.
        self._now: tuple[int, ...] | None = None
        self._fewest: tuple[int, ...] | None = None
        self._begun_for: tuple[int, ...] | None = None

    def follow(self, state: State) -> None:
        # A player who may not chat at all has begun no secret for anyone.
        self._now = state.hearers or None
        if self._fewest is None:
            self._fewest = self._now
        elif self._now is not None:
            both = tuple([seat for seat in self._fewest if seat in self._now])
            self._fewest = both or self._fewest  # In another match, seats may differ.

    def left_the_room(self) -> None:
        self._now = None

    def line_ended(self) -> None:
        self._begun_for, self._fewest = self._fewest, self._now

    def guard(self, command: Command) -> Command:
        """The command on the line that has just ended, as it is to be sent."""
        if isinstance(command, Say) and command.begun_for is None:
            return replace(command, begun_for=self._begun_for)
        return command
