"""A tournament's results: for a terminal, a spreadsheet or a program."""

import csv
import io
from collections import defaultdict
from collections.abc import Sequence

from msgspec import json

from twisted_games.engine.plain_text import align
from twisted_games.tournament.results import Played, Standing

_HEADS = ("place", "entrant", "points", "matches", "won", "tied", "lost", "faults")
_CAUSES_SHOWN = 3
#: A spreadsheet takes a cell that starts with one of these for a formula.
_FORMULA = ("=", "+", "-", "@")


def as_text(
    table: Sequence[Standing], matches: Sequence[Played], left_out: Sequence[str] = ()
) -> str:
    parts = [_standings(table), _cross_table(table), _faults(table, matches)]
    if left_out:
        parts.append(["These did not enter:", *left_out])
    if void := [match.match for match in matches if match.reason == "error"]:
        count = f"{len(void)} of the matches, such as {void[0]}"
        parts.append([f"The game's own code failed in {count}. They do not count."])
    return "\n\n".join("\n".join(lines) for lines in parts if lines)


def _standings(table: Sequence[Standing]) -> list[str]:
    scored = any(one.score is not None for one in table)
    rows = [[*_HEADS, *["mean score"] * scored]]
    for one in table:
        counts = one.matches, one.won, one.tied, one.lost, one.faults
        score = "" if one.score is None else f"{one.score:.2f}"
        rows.append([f"{one.place}.", one.entrant, _halves(one.points)])
        rows[-1] += [*map(str, counts), *[score] * scored]
    return align(rows)


def _cross_table(table: Sequence[Standing]) -> list[str]:
    if not any(one.against for one in table):
        return []
    numbers = [str(number) for number in range(1, len(table) + 1)]
    rows = [["", "", *numbers]]
    for number, one in zip(numbers, table, strict=True):
        cells = [one.against.get(other.entrant) for other in table]
        shown = ["-" if cell is None else _halves(cell) for cell in cells]
        rows.append([number, one.entrant, *shown])
    gap = " " if len(table) > 16 else "  "
    return ["Each row's points in its matches with each column:", *align(rows, gap)]


def _halves(points: float) -> str:
    whole = int(points)
    return f"{whole or ''}½" if points > whole else str(whole)


def _faults(table: Sequence[Standing], matches: Sequence[Played]) -> list[str]:
    lines = []
    for one in table:
        causes = _causes(one.entrant, matches)
        for cause, ids in [*causes.items()][:_CAUSES_SHOWN]:
            where = f"{len(ids)} matches, such as" if ids[1:] else "match"
            lines.append(f"{one.entrant} {cause} ({where} {ids[0]})")
        if len(causes) > _CAUSES_SHOWN:
            lines.append(f"{one.entrant} has more faults, which --json lists")
    return ["Faults:", *lines] if lines else []


def _causes(entrant: str, matches: Sequence[Played]) -> dict[str, list[str]]:
    causes = defaultdict(list)
    for match in matches:
        for label, fault in zip(match.entrants, match.faults, strict=True):
            if fault and label == entrant:
                causes[fault].append(match.match)
    return causes


def as_csv(table: Sequence[Standing], matches: Sequence[Played]) -> str:
    """A row for each entrant: its standing, its first fault, and the cross table."""
    others = [one.entrant for one in table if one.against]
    rows: list[list[object]] = [[*_HEADS, "mean score", "first fault", *others]]
    for one in table:
        fault = next(iter(_causes(one.entrant, matches)), "")
        rows.append([*(getattr(one, head) for head in _HEADS), one.score, fault])
        rows[-1] += map(one.against.get, others)
    text = io.StringIO()
    csv.writer(text).writerows([*map(_cell, row)] for row in rows)
    return text.getvalue()


def _cell(value: object) -> object:
    if isinstance(value, str) and value.startswith(_FORMULA):
        return f"'{value}"
    return f"{value:.10g}" if isinstance(value, float) else value


def as_json(
    game: str,
    table: Sequence[Standing],
    matches: Sequence[Played],
    left_out: Sequence[str] = (),
) -> str:
    document = {
        "game": game,
        "standings": table,
        "matches": matches,
        "left_out": left_out,
    }
    return json.encode(document).decode() + "\n"
