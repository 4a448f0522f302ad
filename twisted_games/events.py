"""
What the lobby tells players: immutable values, each addressed to one receiver.

An event's tag and fields are also its JSON form in the native protocol.
"""

from typing import Literal

from msgspec import Raw, Struct, field

Departure = Literal["resigned", "left", "timeout"]


class Refusal(Exception):
    """A command cannot be carried out, and has changed nothing."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code
        self.message = message


class Event(Struct, frozen=True, tag_field="event", omit_defaults=True, gc=False):
    """Something that a player is told."""


class Error(Event, frozen=True, tag="error"):
    code: str
    message: str


class Notice(Event, frozen=True, tag="notice"):
    code: str
    message: str


class Named(Event, frozen=True, tag="named"):
    name: str


class Waiting(Event, frozen=True, tag="waiting"):
    game: str


class RoomDetail(Struct, frozen=True):
    """What protocols with a format of their own may need to know about a room."""

    id: str
    name: str
    options: dict[str, str]
    started: bool
    change: Literal["created", "joined", "left", "kicked", ""]
    player: str


class RoomChanged(Event, frozen=True, tag="room"):
    room: str
    game: str
    host: str
    players: tuple[str, ...]
    detail: RoomDetail | None = None


class Start(Event, frozen=True, tag="start"):
    match: str
    room: str
    game: str
    players: tuple[str, ...]
    seat: int | None


class Last(Struct, frozen=True, gc=False):
    seat: int
    move: str | None


class State(Event, frozen=True, tag="state"):
    step: int
    last: Last | None
    to_move: tuple[int, ...]
    moves: tuple[str, ...]
    notes: tuple[str, ...]
    view: Raw
    seconds_left: int | None = None
    departure: str | None = None


class End(Event, frozen=True, tag="end"):
    winners: tuple[int, ...]
    reason: str


class Chat(Event, frozen=True, tag="chat"):
    sender: str = field(name="from")
    text: str


class Presence(Event, frozen=True, tag="presence"):
    player: str
    connected: bool


class Left(Event, frozen=True, tag="left"):
    reason: str


class Rematch(Event, frozen=True, tag="rematch"):
    asked: tuple[str, ...]
