"""
What the server itself asks of the lobby, as opposed to the commands that players send.

Like commands, requests are frozen values, so that a cluster can send them from one
server to another. Some are submitted on behalf of a session, and some with no session.
"""

from typing import Literal, NamedTuple

from msgspec import Struct

from twisted_games.addresses import Peer
from twisted_games.commands import Request

#: The code and the message for a failed login. They do not say which part was wrong.
BAD_LOGIN = "bad_login", "The name or the password is wrong."
#: The number of characters in a token, and in the id of a player, a room or a match.
ID_LENGTH = 16

# A session's connection


class Enter(Request, frozen=True):
    """A session has opened. With a token, it may be a player who is already here."""

    peer: Peer | None
    #: Whether its player goes when the session closes, with no place kept.
    transient: bool
    token: str | None
    #: Whether a person follows the session, so that bots should take their time.
    paced: bool = False
    admin: bool = False
    #: If set, the server's bot of this level makes the session's moves.
    level: str = ""
    #: Whether others could read its connection.
    insecure: bool = False
    #: The ids of muted players whom this session has been.
    muted_as: tuple[str, ...] = ()


class Locate(Request, frozen=True):
    """A proxy has given the real address of the session's player."""

    peer: Peer | None


class Drop(Request, frozen=True):
    """A session has closed."""

    #: False if the last events that were sent to it may have been lost.
    orderly: bool = True


class CatchUp(Request, frozen=True):
    """A slow session has skipped some events, and needs the present state."""


class Detach(Request, frozen=True):
    """In a cluster: a session's server is out of reach, or has gone for good."""

    session: int
    for_good: bool = False


class Attach(Request, frozen=True):
    """In a cluster: a session's server can be reached again."""

    session: int


class Attempt(Request, frozen=True):
    """
    Asks whether the session may have a password hashed, which is slow work.

    If it may, `Registered`, `LoggedIn` or `PasswordChanged` follows with the result.
    """

    kind: Literal["register", "login", "password"]
    #: For a login: the name of the account.
    name: str = ""


class Registered(Request, frozen=True):
    """Make an account with the player's name, and log the player in."""

    password: str
    login: str


class LoggedIn(Request, frozen=True):
    """Log the player in. If `password` is empty, the account must have that `login`."""

    name: str
    login: str
    password: str


class PasswordChanged(Request, frozen=True):
    """Give the player's account a new password, and `login` as its only login."""

    password: str
    login: str


class MayChange(Request, frozen=True):
    """Is refused unless the session is an admin's, and an account has this name."""

    name: str


class Erase(Request, frozen=True):
    """Take the names out of these seats, for an account that will be forgotten."""

    #: Each has the fields of a `records.PastSeat`.
    seats: tuple[tuple[int, int], ...]


class PasswordReset(Request, frozen=True):
    """An admin gives an account a new password, which ends all of its logins."""

    name: str
    password: str


# Requests with no session

#: What a deadline is for, and what its id is:
#:
#: absence   a player's key   the time for which their place is kept may be over
#: clock     a room's id      the clock of its match may need a warning, or has run out
#: timer     a match's id     the timer that its game has set has run out
#: rematch   a room's id      a player who wants a rematch is back, so that it may start
#: watchers  a room's id      the room may again be told who is watching
DeadlineKind = Literal["absence", "clock", "timer", "rematch", "watchers"]


class Expire(Request, frozen=True):
    """One of the lobby's deadlines has come."""

    kind: DeadlineKind
    id: str


class Sweep(Request, frozen=True):
    """A minute has passed, or the server is stopping, so the visits are to be saved."""


class Reported(Request, frozen=True):
    """The call of `on_result` for the match with this number is over."""

    match: int


class BotTurn(Struct, frozen=True):
    """A move that a bot has to find."""

    #: The match's id.
    match: str
    seat: int
    #: The number of the step that the move answers.
    step: int


class BotMove(Request, frozen=True):
    """A bot has found its move."""

    turn: BotTurn
    text: str


class BotFailure(Request, frozen=True):
    """A bot failed while it was thinking, which ends its match."""

    turn: BotTurn
    traceback: str


# What the lobby tells the server about a session


class Queue(NamedTuple):
    """Identifies a queue. Players are matched if they ask for the same."""

    game: str
    #: The name and the value of each of the game's options.
    options: tuple[tuple[str, str], ...]


class SessionSnapshot(Struct, frozen=True, omit_defaults=True, gc=False):
    """
    Who a session is, as a value that can be kept outside the lobby.

    Together with the store's rooms, this is all that another lobby needs to take the
    session over. `snapshots.py` makes and uses these. Most fields are a `Player`'s.
    """

    key: str
    name: str
    #: The request by which the session would enter again.
    enter: Enter
    account: str = ""
    login: str = ""
    known: bool = False
    queue: Queue | None = None
    #: Whether it only stands by for that queue.
    stands_by: bool = False
    #: The game of its room, if it is in one.
    game: str = ""
    #: Whether its server is out of reach, so that it counts as dropped.
    is_detached: bool = False
    #: The keys of the unused tokens that its server has made ready for it.
    reserved_token_keys: tuple[str, ...] = ()
    barred: bool = False

    @property
    def id(self) -> str:
        """The id of its account if it has one, or else of its guest."""
        return self.account or self.key[:ID_LENGTH]
