"""What the server itself asks of the lobby. Like commands, these are frozen values."""

from msgspec import Struct

from twisted_games.addresses import Peer
from twisted_games.commands import Request


class Enter(Request, frozen=True):
    """A session has opened. With a token, it may be a player who is already here."""

    peer: Peer | None
    transient: bool
    token: str | None
    paced: bool = False


class Locate(Request, frozen=True):
    """A proxy has said where the session's player really is."""

    peer: Peer | None


class Drop(Request, frozen=True):
    """A session has closed: in good order, or so that events may have been lost."""

    orderly: bool = True


class Expire(Request, frozen=True):
    """One of the lobby's deadlines has come."""

    item: str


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
