"""
A tournament's results: as text for a terminal, as CSV, and as JSON.

Each format takes `links`, which lead to the replays. They are None if none was kept.
"""

import csv
import io
from collections import defaultdict
from collections.abc import Sequence

from msgspec import json

from twisted_games.engine.plain_text import align
from twisted_games.tournament.links import Links
from twisted_games.tournament.results import GAME_FAILED, Played, Standing

#: Each is also the name of a field of Standing.
_HEADINGS = ("place", "entrant", "points", "matches", "won", "tied", "lost", "faults")
#: The last columns of the CSV. They are there even if they are empty.
_LINK_HEADINGS = ("first fault's replay", "replays")
#: The text shows this many different faults for each entrant.
_FAULTS_SHOWN = 3
#: With more entrants than this, the cross table's columns are set closer together.
_MOST_WIDE_COLUMNS = 16
#: A spreadsheet takes a cell that starts with one of these for a formula.
_FORMULA_STARTS = ("=", "+", "-", "@")


def as_text(
    standings: Sequence[Standing],
    matches: Sequence[Played],
    left_out: Sequence[str] = (),
    links: Links | None = None,
) -> str:
    """The standings, the cross table, the faults, what did not count, and links."""
    sections = [
        _standings_lines(standings),
        _cross_table_lines(standings),
        _fault_lines(standings, matches, links),
    ]
    if left_out:
        sections.append(["These did not enter:", *left_out])
    failed = [match.match for match in matches if match.reason == GAME_FAILED]
    if failed:
        sections.append(_failure_lines(failed, links))
    if links:
        sections.append(_link_lines(standings, matches, links))
    return "\n\n".join("\n".join(lines) for lines in sections if lines)


def _standings_lines(standings: Sequence[Standing]) -> list[str]:
    has_scores = any(row.score is not None for row in standings)
    headings = list(_HEADINGS)
    if has_scores:
        headings.append("mean score")
    table = [headings]
    for row in standings:
        cells = [f"{row.place}.", row.entrant, _in_halves(row.points)]
        cells += map(str, [row.matches, row.won, row.tied, row.lost, row.faults])
        if has_scores:
            cells.append("" if row.score is None else f"{row.score:.2f}")
        table.append(cells)
    return align(table)


def _cross_table_lines(standings: Sequence[Standing]) -> list[str]:
    if not any(row.against for row in standings):
        return []
    numbers = [str(number) for number in range(1, len(standings) + 1)]
    table = [["", "", *numbers]]
    for number, row in zip(numbers, standings, strict=True):
        cells = [number, row.entrant]
        for other in standings:
            points = row.against.get(other.entrant)
            cells.append("-" if points is None else _in_halves(points))
        table.append(cells)
    gap = " " if len(standings) > _MOST_WIDE_COLUMNS else "  "
    return ["Each row's points in its matches with each column:", *align(table, gap)]


def _in_halves(points: float) -> str:
    """Write 0.5 as ½, 2.0 as 2, and 2.5 as 2½."""
    whole = int(points)
    if points == whole:
        return str(whole)
    return f"{whole}½" if whole else "½"


def _fault_lines(
    standings: Sequence[Standing], matches: Sequence[Played], links: Links | None
) -> list[str]:
    lines = []
    for row in standings:
        faults = _matches_by_fault(row.entrant, matches)
        for fault, ids in list(faults.items())[:_FAULTS_SHOWN]:
            where = "match" if len(ids) == 1 else f"{len(ids)} matches, such as"
            lines.append(f"{row.entrant} {fault} ({where} {ids[0]})")
            if links:
                lines.append(f"  {links.replay(ids[0])}")
        if len(faults) > _FAULTS_SHOWN:
            lines.append(f"{row.entrant} has more faults, which --json lists")
    return ["Faults:", *lines] if lines else []


def _failure_lines(failed: Sequence[str], links: Links | None) -> list[str]:
    which = f"{len(failed)} of the matches, such as {failed[0]}"
    lines = [f"The game's own code failed in {which}. They do not count."]
    if links:
        lines.append(f"  {links.replay(failed[0])}")
    return lines


def _link_lines(
    standings: Sequence[Standing], matches: Sequence[Played], links: Links
) -> list[str]:
    table = [[row.entrant, links.matches_of(row.entrant)] for row in standings]
    return [
        "Each entrant's matches, once the first command below is running:",
        *align(table),
        "",
        f"All the matches: {links.all_matches()}",
        f"One replay: {links.replay(sample_of(matches).match)}",
    ]


def sample_of(matches: Sequence[Played]) -> Played:
    """A match to show as an example: the first with no fault, if there is one."""
    return min(matches, key=lambda match: any(match.faults))


def _matches_by_fault(entrant: str, matches: Sequence[Played]) -> dict[str, list[str]]:
    """An entrant's faults, earliest first, each with the ids of its matches."""
    found = defaultdict(list)
    for match in matches:
        for label, fault in zip(match.entrants, match.faults, strict=True):
            if fault and label == entrant:
                found[fault].append(match.match)
    return found


def as_csv(
    standings: Sequence[Standing],
    matches: Sequence[Played],
    links: Links | None = None,
) -> str:
    """A row for each entrant: its standing, first fault, the cross table and links."""
    opponents = [row.entrant for row in standings if row.against]
    text = io.StringIO()
    writer = csv.writer(text)
    headings = [*_HEADINGS, "mean score", "first fault", *opponents, *_LINK_HEADINGS]
    writer.writerow(map(_csv_cell, headings))
    for row in standings:
        faults = _matches_by_fault(row.entrant, matches)
        first_fault, ids = next(iter(faults.items()), ("", []))
        cells: list[object] = [getattr(row, heading) for heading in _HEADINGS]
        cells += [row.score, first_fault]
        cells += [row.against.get(opponent) for opponent in opponents]
        cells.append(links.replay(ids[0]) if links and ids else "")
        cells.append(links.matches_of(row.entrant) if links else "")
        writer.writerow(map(_csv_cell, cells))
    return text.getvalue()


def _csv_cell(value: object) -> object:
    if isinstance(value, str) and value.startswith(_FORMULA_STARTS):
        return f"'{value}"
    if isinstance(value, float):
        return f"{value:.10g}"
    return value


def as_json(
    game: str,
    standings: Sequence[Standing],
    matches: Sequence[Played],
    left_out: Sequence[str] = (),
    links: Links | None = None,
) -> str:
    """All the results as one line of JSON, with every match and every fault."""
    document = {
        "game": game,
        "standings": standings,
        "matches": matches,
        "left_out": left_out,
        "links": links and _links_object(standings, matches, links),
    }
    return json.encode(document).decode() + "\n"


def _links_object(
    standings: Sequence[Standing], matches: Sequence[Played], links: Links
) -> dict[str, object]:
    return {
        "command": links.command,
        "entrants": {row.entrant: links.matches_of(row.entrant) for row in standings},
        "matches": {match.match: links.replay(match.match) for match in matches},
    }
