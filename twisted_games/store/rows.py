"""
Matches, steps, rooms and members as rows, which are the same in every store.

The first half turns records into rows, and the second half turns rows into records.

Reading is the longer half, because a row may be damaged. A flipped bit can leave any
value in any column, and SQLite gives it back as it is. So each row is checked, and one
that fails spoils only its own match or room.
"""

from collections.abc import Iterable
from typing import Annotated, Any, NamedTuple

from msgspec import Meta, Struct, convert
from msgspec.json import decode

from twisted_games.engine.steps import FAILED, LOST_STEP, Step
from twisted_games.events import End, Rating
from twisted_games.lobby.records import MatchRecord, MemberRecord, RoomRecord
from twisted_games.store.sql import UNREADABLE, Row, to_json

# From records to rows

#: The columns of a match that are written at its start, and those written at its end.
START_COLUMNS = (
    "number",
    "id",
    "game",
    "names",
    "options",
    "private",
    "version",
    "rated",
)
END_COLUMNS = (
    "ended",
    "winners",
    "reason",
    "tie",
    "last_view",
    "scores",
    "stood_in",
    "ratings",
)


def match_start(match: MatchRecord) -> Row:
    """Return the values for `START_COLUMNS`."""
    return (
        match.number,
        match.id,
        match.game,
        to_json(match.names),
        to_json(match.options),
        int(match.private),
        match.version,
        int(match.rated),
    )


def match_end(match: MatchRecord) -> Row:
    """Return the values for `END_COLUMNS`, which are empty while the match runs."""
    end = match.end
    if end is None:
        return tuple(0 if column == "tie" else None for column in END_COLUMNS)
    return (
        match.ended,
        to_json(end.winners),
        end.reason,
        int(end.tie),
        match.last_view,
        to_json(end.scores) if end.scores else None,
        to_json(end.stood_in) if end.stood_in else None,
        to_json(end.ratings) if end.ratings else None,
    )


def seats(matches: Iterable[MatchRecord]) -> list[Row]:
    """Return a row of `seats` for each person in these matches. Bots have none."""
    found: list[Row] = []
    for match in matches:
        for seat, player in enumerate(match.players):
            if player:
                found.append((match.number, seat, player))
    return found


def room(room: RoomRecord) -> Row:
    """Return a row of `rooms`, whose first two columns repeat a part of its record."""
    return room.id, room.match, to_json(room)


def member(member: MemberRecord) -> Row:
    """Return a row of `members`, which `read_member` reads back."""
    return (
        member.key,
        member.room,
        member.name,
        member.kind,
        member.account,
        member.login,
    )


# From rows to records

_Checksum = Annotated[int, Meta(ge=0, lt=1 << 32)]
#: Unix time, up to the year 5000.
_Date = Annotated[float, Meta(ge=0, le=1e11)]


class _StepRow(Struct, array_like=True, gc=False):
    """A row of `steps`, without its match. Converting a row to this checks it."""

    step: int
    seat: int
    kind: str
    move: str
    draws: str
    mark: _Checksum


class MatchRow(NamedTuple):
    """A row of `matches` as it was found, in the order of the columns of SQLite."""

    number: Any
    id: Any
    game: Any
    names: Any
    options: Any
    private: Any
    ended: Any
    winners: Any
    reason: Any
    version: Any
    tie: Any
    last_view: Any
    scores: Any
    stood_in: Any
    rated: Any
    ratings: Any


def read_steps(found: Iterable[Row]) -> list[Step]:
    """
    Return one match's steps, from its rows in order.

    The first row that is missing or unreadable ends the list, as LOST_STEP. A step that
    failed is left out.
    """
    steps: list[Step] = []
    for values in found:
        try:
            row = convert(values, _StepRow)
        except UNREADABLE:
            return [*steps, LOST_STEP]
        if row.kind.startswith(FAILED):
            break
        if row.step != len(steps):
            return [*steps, LOST_STEP]
        steps.append(Step(row.seat, row.kind, row.move, row.draws, row.mark))
    return steps


def read_failed_step(values: Row) -> Step | None:
    """Return the step in a match's last row, if it is one that failed."""
    try:
        row = convert(values, _StepRow)
    except UNREADABLE:
        return None
    if not row.kind.startswith(FAILED):
        return None
    return Step(row.seat, row.kind.removeprefix(FAILED), row.move, row.draws, row.mark)


def read_member(row: Row) -> MemberRecord | None:
    """Return the member in a row of `members`, or None if it is unreadable."""
    if not all(isinstance(value, str) for value in row):
        return None
    return MemberRecord(*row)


def read_room(record: str) -> RoomRecord | None:
    """Return the room in a row's column `record`, or None if it is unreadable."""
    try:
        return decode(record, type=RoomRecord)
    except UNREADABLE:
        return None


def read_match(row: MatchRow) -> MatchRecord:
    """Return the match. If it is unreadable, it has no players and ends in an error."""
    try:
        return _read_sound_match(row)
    except UNREADABLE:
        return MatchRecord(
            number=row.number,
            id=_text_or_none(row.id) or "?",
            game=_text_or_none(row.game) or "?",
            names=(),
            options={},
            private=bool(row.private),
            end=End((), "error"),
            ended=_date_or_zero(row.ended),
            is_damaged=True,
        )


def _read_sound_match(row: MatchRow) -> MatchRecord:
    match = MatchRecord(
        number=convert(row.number, int),
        id=convert(row.id, str),
        game=convert(row.game, str),
        names=decode(row.names, type=tuple[str, ...]),
        options=decode(row.options, type=dict[str, str]),
        private=bool(row.private),
        version=convert(row.version, int),
        last_view=_text_or_none(row.last_view),
        rated=bool(row.rated),
    )
    if row.ended is not None or row.reason is not None:
        match.ended = convert(row.ended, _Date)
        match.end = _read_end(row, len(match.names))
    return match


def _read_end(row: MatchRow, seat_count: int) -> End:
    end = End(
        winners=decode(row.winners, type=tuple[int, ...]),
        reason=convert(row.reason, str),
        scores=decode(row.scores or "[]", type=tuple[int | float, ...]),
        stood_in=decode(row.stood_in or "[]", type=tuple[int, ...]),
        ratings=decode(row.ratings or "[]", type=tuple[Rating, ...]),
        tie=bool(row.tie),
    )
    for seat in end.winners + end.stood_in:
        if not 0 <= seat < seat_count:
            raise ValueError("the result names a seat that the match lacks")
    for by_seat in end.scores, end.ratings:
        if by_seat and len(by_seat) != seat_count:
            raise ValueError("the result is for another number of seats")
    return end


def _text_or_none(value: object) -> str | None:
    return value if isinstance(value, str) else None


def _date_or_zero(value: object) -> float:
    try:
        date: float = convert(value, _Date)
    except UNREADABLE:
        return 0.0
    return date
