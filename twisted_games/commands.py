"""
What a session can ask for: frozen values, with ids in place of objects.

Each is a command of the native protocol, except where its docstring says that it
has no spelling there. Where a server has one game, `game` may be left empty.
"""

import re
from functools import cache
from typing import Any, Literal, TypeVar
from unicodedata import normalize

from msgspec import Struct, ValidationError, convert
from msgspec.structs import fields, force_setattr, replace

from twisted_games.events import Refused
from twisted_games.names import check_name
from twisted_games.text import check_chat, check_room_name, clean, require_no_secret

__all__ = [
    "Announce",
    "Ban",
    "Bans",
    "Bot",
    "Close",
    "Command",
    "Create",
    "Draw",
    "Find",
    "Forget",
    "Games",
    "Help",
    "History",
    "Host",
    "Join",
    "Json",
    "Kick",
    "Leave",
    "Login",
    "Logout",
    "Look",
    "Mine",
    "Move",
    "Mute",
    "Name",
    "Pace",
    "Password",
    "Ping",
    "Play",
    "Profile",
    "Quit",
    "Register",
    "Rematch",
    "Rename",
    "Replay",
    "Reset",
    "Resign",
    "Resume",
    "Rooms",
    "Say",
    "Seat",
    "SignOut",
    "StandBy",
    "Start",
    "Top",
    "Unban",
    "Watch",
    "Who",
]

R = TypeVar("R", bound="Request")


class Request(
    Struct, frozen=True, tag_field="command", tag=str.lower, omit_defaults=True
):
    """Whatever the lobby carries out: a command, or one of the server's own."""

    def checked(self: R) -> R:
        """It as the lobby reads it. Raises Refused if nobody may send it."""
        return self


class Command(Request, frozen=True, kw_only=True, repr_omit_defaults=True):
    """Something that a player asks for."""

    #: Any text of the sender's choice. See `Hello.last_command_id`.
    command_id: str = ""

    def __post_init__(self) -> None:
        for name, kind in _types(type(self)):
            value = getattr(self, name)
            if type(value) is not kind:
                try:
                    force_setattr(self, name, convert(value, kind))
                except ValidationError as error:
                    raise TypeError(f"{type(self).__name__}.{name}: {error}") from None


def require_command(value: object) -> Command:
    if not isinstance(value, Command):
        raise TypeError(f"{value!r} is not one of twisted_games.commands")
    return value


@cache
def _types(command: Any) -> list[tuple[str, Any]]:
    return [(field.name, field.type) for field in fields(command)]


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


# A player and their session


class Json(Command, frozen=True):
    """Asks for `Hello` again. It says that a program is here, so it ends `Pace`."""


class Pace(Command, frozen=True):
    """A person follows this session, so bots in its room move no faster than that."""


class Name(Command, frozen=True):
    name: str

    def checked(self) -> "Name":
        return Name(check_name(self.name))


class Rename(Command, frozen=True):
    """`Name`, for one who may be in a room. A running match keeps its names."""

    name: str

    def checked(self) -> "Rename":
        return Rename(check_name(self.name))


class Resume(Command, frozen=True):
    """Become the player whose token this is."""

    token: str


class SignOut(Command, frozen=True):
    """Leave the server as `Quit` does, but stay as a new guest. No native spelling."""


class Quit(Command, frozen=True):
    pass


# Questions, which change nothing


class Rooms(Command, frozen=True):
    """
    List the public rooms, the newest first.

    `waiting_for`, which has no native spelling, lists only that game's waiting rooms,
    with their `detail`.
    """

    waiting_for: str = ""


class Find(Command, frozen=True):
    """
    Is refused unless there is such a thing, and has no answer. No native spelling.

    `id` is a player's token, a room's long id, or a running match's id.
    """

    kind: Literal["player", "room", "waiting room", "match"]
    id: str


class Games(Command, frozen=True):
    pass


class History(Command, frozen=True):
    """List finished matches, the newest first, from after the match `before`."""

    mine: bool = False
    game: str = ""
    before: str = ""


class Replay(Command, frozen=True):
    match: str


class Help(Command, frozen=True):
    pass


class Ping(Command, frozen=True):
    pass


# Accounts and ratings


SHORTEST_PASSWORD = 8
KEY_PREFIX = "key-"
_KEY = re.compile(rf"{KEY_PREFIX}[\w-]{{43}}", re.ASCII)


def is_key(secret: str) -> bool:
    return _KEY.fullmatch(secret) is not None


def _plain(secret: str) -> str:
    """The same, whichever keyboard it was typed on."""
    return normalize("NFKC", clean(secret)).strip()


def _check_password(text: str) -> str:
    password = _plain(text)
    if len(password) < SHORTEST_PASSWORD:
        rule = f"A password has {SHORTEST_PASSWORD} characters or more."
        raise Refused("bad_password", rule)
    if is_key(password):
        raise Refused("bad_password", "That is a key. Choose a password of your own.")
    return password


class Secretive(Command, frozen=True):
    """It holds a secret, which must not reach a log."""

    def __repr__(self) -> str:
        return f"{type(self).__name__}(...)"


class Register(Secretive, frozen=True):
    """Make an account of the sender's name."""

    password: str

    def checked(self) -> "Register":
        return Register(_check_password(self.password))


class Login(Secretive, frozen=True):
    """`secret` is the password, or a key."""

    name: str
    secret: str

    def checked(self) -> "Login":
        name, secret = clean(self.name), _plain(self.secret)
        if not (name and secret) or ":" in name:
            raise Refused("bad_arguments", "Usage: LOGIN name:password")
        return Login(name, secret)


class Password(Secretive, frozen=True):
    """Change the password, which ends every other login."""

    password: str

    def checked(self) -> "Password":
        return Password(_check_password(self.password))


class Logout(Command, frozen=True):
    pass


class Mine(Command, frozen=True):
    """List the rooms where the account has a seat."""


class Top(Command, frozen=True):
    game: str = ""


class Profile(Command, frozen=True):
    """With no `name`, the sender's own."""

    name: str = ""


# The commands that only an admin's session may send


class AdminCommand(Command, frozen=True):
    pass


class Who(AdminCommand, frozen=True):
    pass


class Announce(AdminCommand, frozen=True):
    text: str

    def checked(self) -> "Announce":
        return Announce(check_chat(self.text))


class Close(AdminCommand, frozen=True):
    room: str


class Mute(AdminCommand, frozen=True):
    name: str


class Ban(AdminCommand, frozen=True):
    """`name` may also be an address, which is then barred for a day."""

    name: str


class Unban(AdminCommand, frozen=True):
    """End a ban or a mute, or lift the bar on an address."""

    name: str


class Bans(AdminCommand, frozen=True):
    pass


class Reset(AdminCommand, frozen=True):
    """Give an account a new password, which ends all its logins."""

    name: str


class Forget(AdminCommand, frozen=True):
    """Delete an account, its name in past matches, and those matches' moves."""

    name: str
