"""The native protocol's lists, as text."""

from collections.abc import Sequence

from twisted_games import events
from twisted_games.engine.plain_text import align
from twisted_games.text import duration, outcome, shown

_ENDINGS = {
    "resigned": " It ended by resignation.",
    "left": " It ended by leaving.",
    "timeout": " It ended on time.",
}


_NOT_RATED = {
    "by_choice": "the host chose so",
    "clock": "that needs a clock of 5 seconds or more",
    "bot": "a bot plays",
    "guest": "a guest plays",
    "alone": "playing alone is practice",
    "unplayed": "it ended before everyone had moved",
    "unfinished": "it has no result",
}


def rated(event: events.Room | events.Start | events.End) -> str:
    return f"Not rated: {_NOT_RATED[event.unrated]}." if event.unrated else "Rated."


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


def ratings(players: Sequence[str], end: events.End) -> str:
    listed = zip(players, end.ratings, strict=False)
    told = [f"{name} {one.rating} ({one.change:+})" for name, one in listed]
    return f"Ratings: {', '.join(told)}"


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
            (m.match, m.ended, m.game, ", ".join(shown(m.players)), _result(m))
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
    return outcome(shown(match.players), match) + ending


def _table(heads: Sequence[str], rows: Sequence[Sequence[str]], if_none: str) -> str:
    return "\n".join(align([heads, *rows])) if rows else if_none


def _mark(entry: events.TopEntry | events.ProfileEntry) -> str:
    if entry.rating is not None:
        return str(entry.rating)
    return "" if entry.score is None else f"{entry.score:.10g}"


def top(event: events.Top) -> str:
    rows = [
        (f"{place}.", one.name, _mark(one), str(one.matches))
        for place, one in enumerate(event.players, 1)
    ]
    mark = "best" if any(one.rating is None for one in event.players) else "rating"
    nobody = f"No account has finished a rated match of {event.game} yet."
    return _table(("", event.game, mark, "matches"), rows, nobody)


def profile(event: events.Profile) -> str:
    rows = [
        (one.game, _mark(one), *map(str, (one.matches, one.wins, one.ties)))
        for one in event.games
    ]
    heads = event.name, "rating or best", "matches", "wins", "ties"
    return _table(heads, rows, f"{event.name} has finished no rated match yet.")


def mine(event: events.Mine) -> str:
    rows = [(r.room, r.game, ", ".join(r.players), _turn(r)) for r in event.rooms]
    lines = [*align(rows), "To take your seat, type JOIN and the room's code."]
    return "\n".join(lines) if rows else "You have no seat in any room."


def _turn(room: events.MineEntry) -> str:
    if not room.playing:
        return "no match is running"
    who = "YOUR MOVE" if room.your_move else f"waiting for {', '.join(room.to_move)}"
    return who + (
        "" if room.seconds_left is None else f", {duration(room.seconds_left)} left"
    )


def who(event: events.Who) -> str:
    rows = [
        (
            one.name,
            "account" if one.account else "guest",
            one.address,
            one.room,
            " ".join(["away"] * (not one.connected) + ["muted"] * one.muted),
        )
        for one in event.players
    ]
    text = _table(("name", "kind", "address", "room", "state"), rows, "Nobody is here.")
    more = event.total - len(rows)
    return f"{text}\nand {more} more" if more else text


def bans(event: events.Bans) -> str:
    rows = [
        (
            one.name,
            _kind_of(one),
            {"ban": "banned", "mute": "muted"}[one.kind],
            _term_of(one),
        )
        for one in event.bans
    ]
    return "\n".join(align(rows)) or "Nobody is banned or muted."


def _kind_of(ban: events.BanEntry) -> str:
    if ban.account:
        return "account"
    return "address" if ban.addresses == (ban.name,) else "guest"


def _term_of(ban: events.BanEntry) -> str:
    if ban.seconds_left is None:
        return ""
    term = f"for {duration(ban.seconds_left)} more"
    addresses = " ".join(address for address in ban.addresses if address != ban.name)
    return f"{addresses} barred {term}" if addresses else term
