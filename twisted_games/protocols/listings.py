"""The native protocol's lists, as text."""

from collections.abc import Sequence

from twisted_games import events
from twisted_games.engine.plain_text import align
from twisted_games.text import outcome

_ENDINGS = {
    "resigned": " It ended by resignation.",
    "left": " It ended by leaving.",
    "timeout": " It ended on time.",
}


def settings(room: events.Room) -> str:
    words = [f"{name}={value}" for name, value in room.options.items()]
    if room.clock is not None:
        words.append(f"clock={room.clock:g}")
    return " ".join([*words, "private"] if room.private else words)


def teams(place: events.Room | events.Start) -> list[str]:
    count = len(place.teams)
    return [
        f"{team}: {', '.join(place.players[first::count])}"
        for first, team in enumerate(place.teams)
    ]


def scores(players: Sequence[str], end: events.End) -> str:
    listed = zip(players, end.scores, strict=False)
    return "Scores: " + ", ".join(f"{name} {score:.10g}" for name, score in listed)


def tally(standings: Sequence[events.Standing]) -> str:
    told = [
        f"{one.player} {one.wins} win{'s' * (one.wins != 1)}"
        + ("" if one.best is None else f" (best {one.best:.10g})")
        for one in standings
    ]
    return f"In this room: {', '.join(told)}"


def watchers(event: events.Watchers) -> str:
    if not event.count:
        return "Nobody is watching."
    unnamed = event.count - len(event.names)
    more = f" and {unnamed} more" if unnamed else ""
    return f"Watching: {', '.join(event.names)}{more}."


def rooms(event: events.Rooms) -> str:
    lines = align(
        [
            (
                r.room,
                r.game,
                "playing" if r.playing else "waiting",
                ", ".join(r.players),
            )
            for r in event.rooms
        ]
    )
    if event.total > len(lines):
        lines.append(f"and {event.total - len(lines)} more")
    return "\n".join(lines) or "There are no rooms."


def games(event: events.Games) -> str:
    table = []
    for game in event.games:
        least, most = game.players[0], game.players[-1]
        count = f"{least} to {most}" if most > least else str(most)
        table.append((game.game, f"for {count}", game.description))
        for name, values in game.choices.items():
            table.append(("", "", f"{name}={'|'.join(values)}"))
    return "\n".join(align(table))


def history(event: events.History) -> str:
    lines = align(
        [
            (m.match, m.ended, m.game, ", ".join(m.players), _result(m))
            for m in event.matches
        ]
    )
    if event.more:
        lines.append(f"For older ones, add: before={event.matches[-1].match}")
    return "\n".join(lines) or "No match has finished yet."


def _result(match: events.MatchEntry) -> str:
    if match.tie:
        return "A tie."
    ending = _ENDINGS.get(match.reason, "")
    return outcome(match.players, match) + ending
