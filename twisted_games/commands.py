"""
The commands: what a session can ask the server to do.

Pass one to a session's `send` or `do`. Its answer comes as events, or as one `Error` if
it is refused. A command is a frozen value that names things by their ids and holds no
live object, so it can be queued, or sent to another process.

Each has a line in the native protocol, unless its docstring says that it has "no native
spelling". Such a command works only in the server's own process. On a server that has
only one game, `game` may be left empty.
"""

import re
from functools import cache
from types import UnionType
from typing import Literal, TypeVar, get_args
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
    "LeaveQueue",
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
    "Preview",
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
    "Undo",
    "Watch",
    "Who",
]

R = TypeVar("R", bound="Request")


class Request(
    Struct, frozen=True, tag_field="command", tag=str.lower, omit_defaults=True
):
    """Anything that the lobby carries out: a command, or a step of the server's own."""

    def checked(self: R) -> R:
        """
        Return it as the lobby will read it, with its text cleaned.

        Raises Refused if it is not valid, whoever sends it.
        """
        return self


class Command(Request, frozen=True, kw_only=True, repr_omit_defaults=True):
    """
    The base class of all that a player can ask for.

    Making a command with a field of the wrong type raises TypeError.
    """

    #: Optional. A sender who gives each command a new id can learn after a lost
    #: connection whether the last was carried out: see `Hello.last_command_id`.
    command_id: str = ""

    def __post_init__(self) -> None:
        # A wrong type must fail here, in the caller's code, and not later in the lobby.
        for field in _fields_of(type(self)):
            if type(getattr(self, field.name)) not in field.exact_types:
                self._convert(field)

    def _convert(self, field: "_Field") -> None:
        """Give a field its declared type, as a list becomes a tuple, or raise."""
        try:
            value = convert(getattr(self, field.name), field.annotation)
        except ValidationError as error:
            raise TypeError(f"{type(self).__name__}.{field.name}: {error}") from None
        force_setattr(self, field.name, value)


class _Field(Struct, frozen=True):
    """What the type check needs to know of one of a command's fields."""

    name: str
    annotation: object
    #: The annotation's alternatives, such as int and NoneType. A value of exactly such
    #: a class needs no closer look. No container is, so its items are always checked.
    exact_types: tuple[object, ...]


@cache
def _fields_of(kind: type[Command]) -> list[_Field]:
    found = []
    for field in fields(kind):
        is_union = isinstance(field.type, UnionType)
        alternatives = get_args(field.type) if is_union else (field.type,)
        found.append(_Field(field.name, field.type, alternatives))
    return found


def require_command(value: object) -> Command:
    """Return `value`, or raise TypeError if it is not a command."""
    if not isinstance(value, Command):
        raise TypeError(f"{value!r} is not one of twisted_games.commands")
    return value


BOT_LEVELS = ("easy", "hard")
#: In seconds.
LONGEST_CLOCK = 7 * 24 * 3600


def bad_clock() -> Refused:
    """Return the refusal for a clock that a room cannot have."""
    rule = f"clock is a number of seconds up to {LONGEST_CLOCK}, or 0 for no clock."
    return Refused("bad_arguments", rule)


# Finding a match


class Play(Command, frozen=True):
    """
    Ask for a quick match with whoever asks for the same game and options.

    The answer is `Waiting`, or `Start` if enough players are there already.
    """

    game: str = ""
    options: dict[str, str] = {}


class StandBy(Command, frozen=True):
    """
    Wait to take the last seat of the next quick match that lacks one player.

    It has no native spelling.
    """

    game: str = ""


class Bot(Command, frozen=True):
    """
    Start a match against bots or, as the host of a waiting room, add a bot to it.

    `level` is "easy" or "hard". The answer is `Start`, or `Room` in a room.
    """

    game: str = ""
    level: str = "hard"
    options: dict[str, str] = {}

    def checked(self) -> "Bot":
        """Refuse a level that bots do not have."""
        if self.level not in BOT_LEVELS:
            raise Refused("bad_arguments", f"A bot is {' or '.join(BOT_LEVELS)}.")
        return self


class Create(Command, frozen=True):
    """
    Open a room, with the sender as its host. The answer, `Room`, has its code.

    The fields `name` and `closes_with_host` have no native spelling.
    """

    game: str = ""
    options: dict[str, str] = {}
    #: Seconds for each move. With 0 there is no clock, and with None the server's.
    clock: float | None = None
    #: A private room is in no list, so only those who have its code can enter.
    private: bool = False
    #: A name for the room, which comes back in `RoomDetail`.
    name: str | None = None
    #: Whether the room closes if its host stays away too long before the first match.
    closes_with_host: bool = False
    #: Whether its matches leave the players' ratings alone.
    unrated: bool = False

    def checked(self) -> "Create":
        """Refuse a clock that is out of range, and clean the room's name."""
        if self.clock is not None and not 0 <= self.clock <= LONGEST_CLOCK:
            raise bad_clock()
        if self.name is None:
            return self
        return replace(self, name=check_room_name(self.name))


class Join(Command, frozen=True):
    """
    Take a free seat in the room with this code. Everyone there gets `Room`.

    With `by_id`, which has no native spelling, `room` is a waiting room's long id.
    """

    room: str
    by_id: bool = False


class Watch(Command, frozen=True):
    """Enter the room with this code as a spectator. The answer is `Room` or `Start`."""

    room: str


# In a room


class Start(Command, frozen=True):
    """As the host, begin the room's first match. Later ones begin by `Rematch`."""


class Kick(Command, frozen=True):
    """As the host, send a player or a spectator out of the room, and keep them out."""

    name: str


class Host(Command, frozen=True):
    """As the host, hand the room over to another person who has a seat in it."""

    name: str


class Seat(Command, frozen=True):
    """
    As the host, outside a match, put a player in a seat. Seats count from 0.

    Whoever had that seat takes the player's old one.
    """

    number: int
    name: str


class Move(Command, frozen=True):
    """
    Make a move, spelled as the game spells it. Everyone in the room gets a `State`.

    With `step`, the move answers the `State` of that step. It is refused as "stale" if
    that state has been answered already, so sending it twice is safe.
    """

    text: str
    step: int | None = None

    def checked(self) -> "Move":
        """Clean the text, and refuse it if it is blank or looks like a password."""
        text = clean(self.text)
        if not text:
            raise Refused("bad_arguments", "A move cannot be blank.")
        require_no_secret(text)
        return self if text == self.text else replace(self, text=text)


class Say(Command, frozen=True):
    """
    Say something in the room. Those who may hear it get a `Chat`.

    A game may let only some seats hear a player, and that can change while a line is
    typed. `begun_for` lists the seats that would have heard the line when it was begun.
    If anyone else would hear it now, it is refused as "more_hearers".
    """

    text: str
    begun_for: tuple[int, ...] | None = None

    def checked(self) -> "Say":
        """Clean the text, and refuse it if it is blank, too long or like a password."""
        if self.begun_for == ():
            raise Refused("bad_arguments", "A message must be for some seat.")
        return replace(self, text=check_chat(self.text))


class Draw(Command, frozen=True):
    """
    Offer a draw, or accept one. The match is drawn when all its people have asked.
    """


class Undo(Command, frozen=True):
    """
    Ask to go back to before the sender's last move, or agree to another's request.

    Everyone gets `Undo`, and a new `State` once every person has agreed. With `step`,
    it is refused as "stale" unless that is the match's latest step. So an agreement
    that comes too late cannot be taken for a new request. With `seat` as well, it is
    refused unless that seat's move is the one to be taken back. So a request that
    crosses another cannot be taken for an agreement.
    """

    step: int | None = None
    seat: int | None = None


class Look(Command, frozen=True):
    """
    Ask for the match's current `State` again or, if there is no match, the `Room`.
    """


class Resign(Command, frozen=True):
    """Give up the match, but stay in the room."""


class Rematch(Command, frozen=True):
    """Ask to play again in the same room. The match starts when all have asked."""


class Leave(Command, frozen=True):
    """Leave the queue, the room or the match. The answer is `Left`."""


class LeaveQueue(Command, frozen=True):
    """
    Leave the queue, if the sender is still in one. Otherwise there is no answer.

    Unlike `Leave`, it cannot give up a match that has begun in the meantime.
    """


# A player and their session


class Json(Command, frozen=True):
    """
    Ask for `Hello` again. In the native protocol, it also switches to JSON.

    It shows that a program is at this end, so it ends `Pace`.
    """


class Pace(Command, frozen=True):
    """Say that a person follows this session, so that bots in its room slow down."""


class Name(Command, frozen=True):
    """Choose a name in place of the guest's, outside a room. The answer is `Named`."""

    name: str

    def checked(self) -> "Name":
        """Normalise the name, and refuse one that breaks the rules for names."""
        return replace(self, name=check_name(self.name))


class Rename(Command, frozen=True):
    """
    Like `Name`, but it also works in a room, unless one sits in its running match.
    """

    name: str

    def checked(self) -> "Rename":
        """Normalise the name, and refuse one that breaks the rules for names."""
        return replace(self, name=check_name(self.name))


class Resume(Command, frozen=True):
    """
    Come back as the player whose `Hello` had this token, with their name and place.

    The answer is `Hello`, followed by the events that bring the player up to date.
    """

    token: str


class SignOut(Command, frozen=True):
    """
    Give up one's name and place as `Quit` does, but keep the session, as a new guest.

    It has no native spelling.
    """


class Quit(Command, frozen=True):
    """Leave the server at once, with no seat kept. `Bye` then ends the session."""


# Questions, which change nothing


class Rooms(Command, frozen=True):
    """
    List the public rooms, the newest first.

    `waiting_for`, which has no native spelling, names a game. Only that game's waiting
    rooms are then listed, each with its `detail`.
    """

    waiting_for: str = ""


class Find(Command, frozen=True):
    """
    Check that something exists. It is refused if not, and otherwise has no answer.

    `id` is a player's token, a room's long id, or a running match's id. The command has
    no native spelling.
    """

    kind: Literal["player", "room", "waiting room", "match"]
    id: str


class Games(Command, frozen=True):
    """List the server's games, with their numbers of players and their options."""


class Preview(Command, frozen=True):
    """Ask how a game looks as it begins. The answer is `Preview`."""

    game: str = ""


class History(Command, frozen=True):
    """
    List finished matches, the newest first.

    `mine` keeps only the sender's, private ones included, and `game` only that game's.
    `player` keeps those in which somebody had that name. For the next page, set
    `before` to the id of the last match of this one.

    `match` is an id. It lists that match alone if it has finished, private or not, and
    the other fields are then ignored.
    """

    mine: bool = False
    game: str = ""
    before: str = ""
    player: str = ""
    match: str = ""


class Replay(Command, frozen=True):
    """Ask for every state of the finished match with this id, as a spectator saw it."""

    match: str


class Help(Command, frozen=True):
    """Ask for the list of commands and, in a room, the rules of its game, as text."""


class Ping(Command, frozen=True):
    """Check that the server is answering. The answer is `Pong`."""


# Accounts and ratings


SHORTEST_PASSWORD = 8
KEY_PREFIX = "key-"
_KEY = re.compile(rf"{KEY_PREFIX}[\w-]{{43}}", re.ASCII)


def is_key(secret: str) -> bool:
    """Return whether `secret` has the form of a login's key, and so is no password."""
    return _KEY.fullmatch(secret) is not None


def _normalised(secret: str) -> str:
    """Return a secret in one form, whichever keyboard it was typed on."""
    return normalize("NFKC", clean(secret)).strip()


def _check_password(text: str) -> str:
    password = _normalised(text)
    if len(password) < SHORTEST_PASSWORD:
        rule = f"A password has {SHORTEST_PASSWORD} characters or more."
        raise Refused("bad_password", rule)
    if is_key(password):
        raise Refused("bad_password", "That is a key. Choose a password of your own.")
    return password


class Secretive(Command, frozen=True):
    """
    The base class of commands that hold a secret. Their repr keeps it out of logs.
    """

    def __repr__(self) -> str:
        return f"{type(self).__name__}(...)"


class Register(Secretive, frozen=True):
    """Make an account with the sender's name, and log in. The answer is `Account`."""

    password: str

    def checked(self) -> "Register":
        """Normalise the password, and refuse one that is too short or is a key."""
        return replace(self, password=_check_password(self.password))


class Login(Secretive, frozen=True):
    """Log in to an account. `secret` is its password, or the key of an `Account`."""

    name: str
    secret: str

    def checked(self) -> "Login":
        """Normalise the name and the secret, and refuse either if it is blank."""
        name = clean(self.name)
        secret = _normalised(self.secret)
        if not (name and secret) or ":" in name:
            raise Refused("bad_arguments", "Usage: LOGIN name:password")
        return replace(self, name=name, secret=secret)


class Password(Secretive, frozen=True):
    """
    Change the account's password, soon after logging in with the old one.

    Every other login of the account ends.
    """

    password: str

    def checked(self) -> "Password":
        """Normalise the password, and refuse one that is too short or is a key."""
        return replace(self, password=_check_password(self.password))


class Logout(Command, frozen=True):
    """End this login and its key, and go on as a guest. The account's seat is kept."""


class Mine(Command, frozen=True):
    """List the rooms where the sender's account has a seat, and whose move it is."""


class Top(Command, frozen=True):
    """Ask for a game's standings: its best accounts, by rating or by score."""

    game: str = ""


class Profile(Command, frozen=True):
    """Ask for an account's results in each game. With no `name`, it is the sender's."""

    name: str = ""


# The commands that only an admin's session may send


class AdminCommand(Command, frozen=True):
    """The base class of the commands that any other session is refused."""


class Who(AdminCommand, frozen=True):
    """List the players, with their addresses and rooms."""


class Announce(AdminCommand, frozen=True):
    """Send everyone who is connected a `Notice` with this text."""

    text: str

    def checked(self) -> "Announce":
        """Clean the text, and refuse it as a line of chat would be refused."""
        return replace(self, text=check_chat(self.text))


class Close(AdminCommand, frozen=True):
    """Close the room with this code. A match that is running there has no winner."""

    room: str


class Mute(AdminCommand, frozen=True):
    """Stop a player from chatting and from changing their name."""

    name: str


class Ban(AdminCommand, frozen=True):
    """Ban a player. `name` may also be an address, which is then barred for a day."""

    name: str


class Unban(AdminCommand, frozen=True):
    """End a ban or a mute, or lift the bar on an address."""

    name: str


class Bans(AdminCommand, frozen=True):
    """List the bans and mutes that are in force."""


class Reset(AdminCommand, frozen=True):
    """
    Give an account a new password, which ends its logins. The answer is `Password`.
    """

    name: str


class Forget(AdminCommand, frozen=True):
    """Delete an account, its name in past matches, and those matches' moves."""

    name: str
