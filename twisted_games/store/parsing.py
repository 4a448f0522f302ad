"""
Rows as records, for rows that may be damaged.

A flipped bit can leave any value in any column, and SQLite gives it back as it is. So
each row is checked here, and one that fails spoils only its own match or room.
"""

from collections.abc import Iterable
from typing import Annotated, Any

from msgspec import Meta, MsgspecError, convert
from msgspec.json import decode

from twisted_games.engine.steps import LOST_STEP, Step
from twisted_games.events import End, Rating
from twisted_games.lobby.records import MatchRecord, MemberRecord, RoomRecord
from twisted_games.store.sql import Row

#: What checking a row may raise.
UNREADABLE = (TypeError, ValueError, MsgspecError)

_Checksum = Annotated[int, Meta(ge=0, lt=1 << 32)]
#: Unix time, up to the year 5000.
_Date = Annotated[float, Meta(ge=0, le=1e11)]
_StepRow = tuple[int, int, str, str, str, _Checksum]
_MemberRow = tuple[str, str, str, str, str, str]
#: A match's number, id, game, version of the rules, end, and the reason for that.
_Plain = tuple[int, str, str, int, _Date | None, str | None]


def steps(rows: Iterable[Row]) -> list[Step]:
    """From each one's number and fields, in order. A gap ends them, as LOST_STEP."""
    found: list[Step] = []
    for row in rows:
        try:
            convert(row, _StepRow)
        except UNREADABLE:
            return [*found, LOST_STEP]
        if row[0] != len(found):
            return [*found, LOST_STEP]
        found.append(Step(*row[1:]))
    return found


def member(row: Row) -> MemberRecord | None:
    try:
        return MemberRecord(*convert(row, _MemberRow))
    except UNREADABLE:
        return None


def room(record: Any) -> RoomRecord | None:
    try:
        return decode(record, type=RoomRecord)
    except UNREADABLE:
        return None


def match(row: Row) -> MatchRecord:
    """For an unreadable row, a stand-in that has no players and ended in an error."""
    try:
        return _match(row)
    except UNREADABLE:
        number, id, game, _, _, private, ended = row[:7]
        return MatchRecord(
            number,
            _or_else(id, str, "?"),
            _or_else(game, str, "?"),
            (),
            {},
            bool(private),
            end=End((), "error"),
            ended=_or_else(ended, _Date, 0.0),
            is_damaged=True,
        )


def _or_else(value: Any, kind: Any, otherwise: Any) -> Any:
    try:
        return convert(value, kind)
    except UNREADABLE:
        return otherwise


def _match(row: Row) -> MatchRecord:
    number, id, game, names, options, private, ended, winners, reason = row[:9]
    version, tie, last_view, scores, stood_in, rated, ratings = row[9:]
    convert((number, id, game, version, ended, reason), _Plain)
    names = decode(names, type=tuple[str, ...])
    end = None
    if ended is not None or reason is not None:
        end = End(
            decode(winners, type=tuple[int, ...]),
            convert(reason, str),
            decode(scores or "[]", type=tuple[int | float, ...]),
            decode(stood_in or "[]", type=tuple[int, ...]),
            ratings=decode(ratings or "[]", type=tuple[Rating, ...]),
            tie=bool(tie),
        )
        if ended is None or not _fits(end, len(names)):
            raise ValueError("the result is not one of this match")
    return MatchRecord(
        number,
        id,
        game,
        names,
        decode(options, type=dict[str, str]),
        bool(private),
        version,
        end,
        ended,
        _or_else(last_view, str, None),
        bool(rated),
    )


def _fits(end: End, seats: int) -> bool:
    if not {*end.winners, *end.stood_in} <= {*range(seats)}:
        return False
    return {len(end.scores), len(end.ratings)} <= {0, seats}
