"""What the server itself asks of the lobby. Like commands, these are frozen values."""

from typing import Literal, NoReturn

from msgspec import Struct

from twisted_games.addresses import Peer
from twisted_games.commands import Request
from twisted_games.events import Refused

BAD_LOGIN = "bad_login", "The name or the password is wrong."


class Enter(Request, frozen=True):
    """A session has opened. With a token, it may be a player who is already here."""

    peer: Peer | None
    transient: bool
    token: str | None
    paced: bool = False
    admin: bool = False
    #: If set, the server's bot of this level makes the session's moves.
    level: str = ""
    #: Whether others could read its connection.
    insecure: bool = False
    #: The ids of muted players whom this session has been.
    muted_as: tuple[str, ...] = ()


class Locate(Request, frozen=True):
    """A proxy has said where the session's player really is."""

    peer: Peer | None


class Drop(Request, frozen=True):
    """A session has closed: in good order, or so that events may have been lost."""

    orderly: bool = True


class CatchUp(Request, frozen=True):
    """A session has skipped events of its room, and needs to know where things are."""


class Detach(Request, frozen=True):
    """A session's server is out of reach, or has gone."""

    session: int
    for_good: bool = False


class Attach(Request, frozen=True):
    """A session's server is back."""

    session: int


class Unknown(Request, frozen=True):
    """Stands for a request from a server of a later version."""

    def checked(self) -> NoReturn:
        raise Refused("unknown_command", "That needs an upgrade that is under way.")


class Attempt(Request, frozen=True):
    """May the session have a password hashed? Each of the next three follows one."""

    kind: Literal["register", "login", "password"]
    #: For a login: the account that is asked for.
    name: str = ""


class Registered(Request, frozen=True):
    """Here and below, `password` is a password's hash, and `login` is a key's."""

    password: str
    login: str


class LoggedIn(Request, frozen=True):
    """With no `password`, `login` is one that the account must already have."""

    name: str
    login: str
    password: str


class PasswordChanged(Request, frozen=True):
    password: str
    login: str


class MayChange(Request, frozen=True):
    """Is the session an admin's, and is there an account with this name?"""

    name: str


class Erase(Request, frozen=True):
    """Take the names out of these seats, for an account that will be forgotten."""

    #: Each is a match's number, and a seat.
    seats: tuple[tuple[int, int], ...]


class PasswordReset(Request, frozen=True):
    name: str
    password: str


class Expire(Request, frozen=True):
    """One of the lobby's deadlines has come."""

    item: str


class Sweep(Request, frozen=True):
    """A minute has passed, or the server is stopping."""


class Reported(Request, frozen=True):
    """The call of `on_result` for the match with this number is over."""

    match: int


class BotTurn(Struct, frozen=True):
    """A move that a bot has to find."""

    match: str
    seat: int
    step: int


class BotMove(Request, frozen=True):
    turn: BotTurn
    text: str


class BotFailure(Request, frozen=True):
    turn: BotTurn
    traceback: str
