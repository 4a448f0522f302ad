"""The events of accounts and ratings, and the answers to an admin."""

from typing import Literal

from msgspec import Struct

from twisted_games.events.session import Event


class Account(Event, frozen=True):
    """The session is logged in. `Login` takes `key` in place of the password."""

    name: str
    key: str

    def __repr__(self) -> str:
        return f"Account(name={self.name!r}, key=...)"


class Forgotten(Event, frozen=True):
    """An account was deleted. Lists that were asked for earlier may hold its name."""


class MineEntry(Struct, frozen=True, omit_defaults=True):
    room: str
    game: str
    players: tuple[str, ...]
    playing: bool
    to_move: tuple[str, ...]
    your_move: bool
    seconds_left: int | None = None


class Mine(Event, frozen=True):
    """Those where it is the account's move come first."""

    rooms: tuple[MineEntry, ...]


class TopEntry(Struct, frozen=True, omit_defaults=True):
    name: str
    matches: int
    rating: int | None = None
    #: In a game of one player, in place of a rating: the best.
    score: int | float | None = None


class Top(Event, frozen=True):
    game: str
    players: tuple[TopEntry, ...]


class ProfileEntry(Struct, frozen=True, omit_defaults=True):
    game: str
    matches: int
    wins: int
    ties: int
    rating: int | None = None
    score: int | float | None = None


class Profile(Event, frozen=True):
    name: str
    games: tuple[ProfileEntry, ...]


class WhoEntry(Struct, frozen=True, omit_defaults=True):
    name: str
    account: bool
    connected: bool
    address: str = ""
    room: str = ""
    muted: bool = False


class Who(Event, frozen=True):
    total: int
    players: tuple[WhoEntry, ...]


class BanEntry(Struct, frozen=True, omit_defaults=True):
    name: str
    kind: Literal["ban", "mute"]
    account: bool
    addresses: tuple[str, ...] = ()
    #: Until it ends for a guest, and for the addresses.
    seconds_left: int | None = None


class Bans(Event, frozen=True):
    bans: tuple[BanEntry, ...]


class Password(Event, frozen=True):
    """The answer to `Reset`."""

    name: str
    password: str

    def __repr__(self) -> str:
        return f"Password(name={self.name!r}, password=...)"
