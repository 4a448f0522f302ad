"""The commands that find a match or a room, and those for inside one."""

from msgspec.structs import replace

from twisted_games.commands.base import Command
from twisted_games.events import Refused
from twisted_games.text import check_chat, check_room_name, clean, require_no_secret

BOT_LEVELS = ("easy", "hard")
LONGEST_CLOCK = 7 * 24 * 3600


def bad_clock() -> Refused:
    rule = f"clock is a number of seconds up to {LONGEST_CLOCK}, or 0 for no clock."
    return Refused("bad_arguments", rule)


# Finding a match


class Play(Command, frozen=True):
    game: str = ""
    options: dict[str, str] = {}


class StandBy(Command, frozen=True):
    """Take the last seat of the next quick match that lacks one. No native spelling."""

    game: str = ""


class Bot(Command, frozen=True):
    """Play against bots or, in a room that has not started, add one."""

    game: str = ""
    level: str = "hard"
    options: dict[str, str] = {}

    def checked(self) -> "Bot":
        if self.level not in BOT_LEVELS:
            raise Refused("bad_arguments", f"A bot is {' or '.join(BOT_LEVELS)}.")
        return self


class Create(Command, frozen=True):
    """Open a room. `name` and `closes_with_host` have no native spelling."""

    game: str = ""
    options: dict[str, str] = {}
    clock: float | None = None
    private: bool = False
    name: str | None = None
    #: Whether it closes, while it waits, when its host's grace runs out.
    closes_with_host: bool = False
    unrated: bool = False

    def checked(self) -> "Create":
        if self.clock is not None and not 0 <= self.clock <= LONGEST_CLOCK:
            raise bad_clock()
        if self.name is None:
            return self
        return replace(self, name=check_room_name(self.name))


class Join(Command, frozen=True):
    """
    Join the room with this code.

    With `by_id`, which has no native spelling, `room` is a waiting room's long id.
    """

    room: str
    by_id: bool = False


class Watch(Command, frozen=True):
    room: str


# In a room


class Start(Command, frozen=True):
    pass


class Kick(Command, frozen=True):
    name: str


class Host(Command, frozen=True):
    name: str


class Seat(Command, frozen=True):
    """Put a player in a seat, counted from 0. Whoever had it takes theirs."""

    number: int
    name: str


class Move(Command, frozen=True):
    """With `step`, it answers that state, and so it cannot be played twice."""

    text: str
    step: int | None = None

    def __post_init__(self) -> None:
        if type(self.text) is not str or self.step is not None:  # Most are plain.
            Command.__post_init__(self)

    def checked(self) -> "Move":
        text = clean(self.text)
        if not text:
            raise Refused("bad_arguments", "A move cannot be blank.")
        require_no_secret(text)
        return self if text == self.text else replace(self, text=text)


class Say(Command, frozen=True):
    """
    Chat. `begun_for` has the seats that would have heard it when it was begun.

    If the game has since let anyone else hear the sender, it is refused.
    """

    text: str
    begun_for: tuple[int, ...] | None = None

    def checked(self) -> "Say":
        if self.begun_for == ():
            raise Refused("bad_arguments", "A message must be for some seat.")
        return replace(self, text=check_chat(self.text))


class Draw(Command, frozen=True):
    """Offer a draw, or accept one."""


class Look(Command, frozen=True):
    pass


class Resign(Command, frozen=True):
    pass


class Rematch(Command, frozen=True):
    pass


class Leave(Command, frozen=True):
    pass
