"""The native protocol's answers that do not come from the lobby."""

from collections.abc import Callable, Sequence
from datetime import datetime, timezone

import msgspec
from msgspec import Struct

from twisted_games import events
from twisted_games.codec import encode
from twisted_games.engine.bots import has_bots
from twisted_games.engine.catalogue import describe, sizes
from twisted_games.engine.rules import Rules
from twisted_games.events import Event, State
from twisted_games.lobby.records import MatchRecord

PROTOCOL = 1


class Then(Event, frozen=True):
    """Not sent: `function` is called when the events before it have been delivered."""

    function: Callable[[], object]


class Hello(Event, frozen=True, tag="hello"):
    protocol: int
    name: str
    token: str
    games: list[str]


class RoomEntry(Struct, frozen=True):
    room: str
    game: str
    players: tuple[str, ...]
    playing: bool


class Rooms(Event, frozen=True, tag="rooms"):
    total: int
    rooms: list[RoomEntry]


class GameEntry(Struct, frozen=True, omit_defaults=True):
    game: str
    description: str
    players: list[int]
    choices: dict[str, Sequence[str]]
    bots: bool = True

    @classmethod
    def of(cls, game: type[Rules]) -> "GameEntry":
        players, choices = list(sizes(game)), dict(game.choices)
        return cls(game.name, describe(game), players, choices, has_bots(game))


class Games(Event, frozen=True, tag="games"):
    games: list[GameEntry]


class MatchEntry(Struct, frozen=True):
    match: str
    game: str
    players: tuple[str, ...]
    winners: tuple[int, ...]
    reason: str
    ended: str

    @classmethod
    def of(cls, record: MatchRecord) -> "MatchEntry":
        assert record.end is not None and record.ended is not None
        ended = datetime.fromtimestamp(record.ended, timezone.utc)
        return cls(
            record.id,
            record.game,
            record.names,
            record.end.winners,
            record.end.reason,
            f"{ended:%Y-%m-%dT%H:%M:%SZ}",
        )


class History(Event, frozen=True, tag="history"):
    matches: list[MatchEntry]


class Replay(Event, frozen=True, tag="replay"):
    match: str
    game: str
    players: tuple[str, ...]
    states: list[State]
    winners: tuple[int, ...]
    reason: str


class Help(Event, frozen=True, tag="help"):
    text: str


class Pong(Event, frozen=True, tag="pong"):
    pass


class Bye(Event, frozen=True, tag="bye"):
    pass


_decoder = msgspec.json.Decoder(
    Hello
    | Rooms
    | Games
    | History
    | Replay
    | Help
    | Pong
    | Bye
    | events.Error
    | events.Notice
    | events.Named
    | events.Waiting
    | events.RoomChanged
    | events.Start
    | events.State
    | events.End
    | events.Chat
    | events.Presence
    | events.Left
    | events.Rematch
)


def to_json(event: Event) -> bytes:
    """An event as one line of JSON, without its ending."""
    if type(event) is events.RoomChanged:
        event = msgspec.structs.replace(event, detail=None)
    return encode(event)


def from_json(line: bytes) -> Event | None:
    """The event on a line, or None for text and for events of later versions."""
    try:
        event: Event = _decoder.decode(line)
    except (msgspec.DecodeError, UnicodeDecodeError):
        return None
    return event
