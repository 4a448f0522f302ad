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
    """Follows who hears one player. In each attribute, None is the whole room."""

    def __init__(self) -> None:
        #: The seats that hear the player now.
        self._now: tuple[int, ...] | None = None
        #: The seats that have heard the player at all times since their last line.
        self._fewest: tuple[int, ...] | None = None
        #: The seats that the line which has just ended counts as begun for.
        self._begun_for: tuple[int, ...] | None = None

    def follow(self, state: State) -> None:
        """Take each state that the player gets."""
        # A player who may not chat at all has begun no secret for anyone.
        self._now = state.hearers or None
        if self._fewest is None:
            self._fewest = self._now
        elif self._now is not None:
            both = tuple([seat for seat in self._fewest if seat in self._now])
            self._fewest = both or self._fewest  # In another match, seats may differ.

    def left_the_room(self) -> None:
        """No game limits who hears the player any more."""
        self._now = None

    def line_ended(self) -> None:
        """Call this for each line that the player sends, whatever it holds."""
        self._begun_for = self._fewest
        self._fewest = self._now

    def guard(self, command: Command) -> Command:
        """Add the audience to the command on the latest line, if that is chat."""
        if isinstance(command, Say) and command.begun_for is None:
            return replace(command, begun_for=self._begun_for)
        return command
