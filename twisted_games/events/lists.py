"""The answers that list rooms, games and finished matches."""

from msgspec import Struct

from twisted_games.events.matches import State
from twisted_games.events.rooms import RoomDetail
from twisted_games.events.session import Event


class RoomEntry(Struct, frozen=True, omit_defaults=True):
    room: str
    game: str
    players: tuple[str, ...]
    playing: bool
    detail: RoomDetail | None = None


class Rooms(Event, frozen=True):
    total: int
    rooms: tuple[RoomEntry, ...]
    #: How many accounts the server has.
    accounts: int = 0


class GameEntry(Struct, frozen=True, omit_defaults=True):
    game: str
    description: str
    players: tuple[int, ...]
    choices: dict[str, tuple[str, ...]]
    bots: bool = True
    title: str = ""
    #: The rule sheet, if there is more to it than the description.
    rules: str = ""
    #: The levels of bot that play differently.
    levels: tuple[str, ...] = ()


class Games(Event, frozen=True):
    games: tuple[GameEntry, ...]


class MatchEntry(Struct, frozen=True, omit_defaults=True):
    """A finished match."""

    match: str
    game: str
    players: tuple[str, ...]
    winners: tuple[int, ...]
    reason: str
    ended: str
    tie: bool = False
    scores: tuple[int | float, ...] = ()
    stood_in: tuple[int, ...] = ()


class History(Event, frozen=True):
    matches: tuple[MatchEntry, ...]
    more: bool = False


class Replay(Event, frozen=True):
    match: str
    game: str
    players: tuple[str, ...]
    states: tuple[State, ...]
    winners: tuple[int, ...]
    reason: str
    tie: bool = False
    #: Why `states` has only the last, if the match cannot be played again.
    why: str = ""
    scores: tuple[int | float, ...] = ()
    stood_in: tuple[int, ...] = ()
