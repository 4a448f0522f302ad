"""Lists, tables and results as text, for the native protocol's text form."""

from collections.abc import Sequence

from twisted_games import events
from twisted_games.engine.plain_text import align
from twisted_games.text import duration, outcome, shown

#: By the reason for which a match ended.
_ENDINGS = {
    "resigned": " It ended by resignation.",
    "left": " It ended by leaving.",
    "timeout": " It ended on time.",
}
#: By the value of an event's `unrated`.
_NOT_RATED = {
    "by_choice": "the host chose so",
    "clock": "that needs a clock of 5 seconds or more",
    "bot": "a bot plays",
    "guest": "a guest plays",
    "alone": "playing alone is practice",
    "unplayed": "it ended before everyone had moved",
    "unfinished": "it has no result",
}
#: By the values of `result` and `awaits` in the answer to /MINE.
_OWN_RESULTS = {"won": "you won", "lost": "you lost", "tie": "it was a tie"}
_AWAITED = {
    "players": "waiting for players",
    "your_start": "YOU CAN START",
    "start": "waiting for the host to start",
    "your_rematch": "YOU ARE ASKED FOR A REMATCH",
    "rematch": "you have asked for a rematch",
}


# A room and its match


def rated(event: events.Room | events.Start | events.End) -> str:
    """Whether the match is rated and, if it is not, why."""
    return f"Not rated: {_NOT_RATED[event.unrated]}." if event.unrated else "Rated."


def settings(room: events.Room) -> str:
    """A room's options, in the words that CREATE takes."""
    words = [f"{name}={value}" for name, value in room.options.items()]
    if room.clock is not None:
        words.append(f"clock={room.clock:g}")
    if room.private:
        words.append("private")
    return " ".join(words)


def teams(event: events.Room | events.Start) -> list[str]:
    """A line for each team. Teams alternate by seat."""
    count = len(event.teams)
    return [
        f"{team}: {', '.join(event.players[first::count])}"
        for first, team in enumerate(event.teams)
    ]


def scores(players: Sequence[str], end: events.End) -> str:
    """For example, "Scores: Ann 3, Bob 1"."""
    pairs = zip(players, end.scores, strict=False)
    return "Scores: " + ", ".join(f"{name} {score:.10g}" for name, score in pairs)


def ratings(players: Sequence[str], end: events.End) -> str:
    """For example, "Ratings: Ann 1210 (+10), Bob 1190 (-10)"."""
    pairs = zip(players, end.ratings, strict=False)
    told = [f"{name} {new.rating} ({new.change:+})" for name, new in pairs]
    return f"Ratings: {', '.join(told)}"


def tally(standings: Sequence[events.Standing]) -> str:
    """Each player's wins and best score in this room."""
    told = []
    for standing in standings:
        unit = "win" if standing.wins == 1 else "wins"
        text = f"{standing.player} {standing.wins} {unit}"
        if standing.best is not None:
            text += f" (best {standing.best:.10g})"
        told.append(text)
    return f"In this room: {', '.join(told)}"


def watchers(event: events.Watchers) -> str:
    """The spectators that the event names, and how many more there are."""
    if not event.count:
        return "Nobody is watching."
    unnamed = event.count - len(event.names)
    more = f" and {unnamed} more" if unnamed else ""
    return f"Watching: {', '.join(event.names)}{more}."


# The answers to commands that ask for a list


def rooms(event: events.Rooms) -> str:
    """The answer to ROOMS."""
    rows = []
    for room in event.rooms:
        status = "playing" if room.playing else "waiting"
        rows.append((room.room, room.game, status, ", ".join(room.players)))
    lines = align(rows)
    if event.total > len(rows):
        lines.append(f"and {event.total - len(rows)} more")
    lines = lines or ["There are no rooms."]
    for queue in event.queues:
        options = "".join(f" {name}={value}" for name, value in queue.options.items())
        lines.append(f"{queue.waiting} waiting for: PLAY {queue.game}{options}")
    return "\n".join(lines)


def games(event: events.Games) -> str:
    """The answer to GAMES: each game, with its options below it."""
    rows = []
    for game in event.games:
        fewest = game.players[0]
        most = game.players[-1]
        count = f"{fewest} to {most}" if most > fewest else str(most)
        rows.append((game.game, f"for {count}", game.description))
        for name, values in game.choices.items():
            rows.append(("", "", f"{name}={'|'.join(values)}"))
    return "\n".join(align(rows))


def history(event: events.History) -> str:
    """The answer to HISTORY."""
    rows = []
    for match in event.matches:
        players = ", ".join(shown(match.players))
        rows.append((match.match, match.ended, match.game, players, _result(match)))
    lines = align(rows)
    if event.more:
        lines.append(f"For older ones, add: before={event.matches[-1].match}")
    return "\n".join(lines) or "No match has finished yet."


def _result(match: events.MatchEntry) -> str:
    if match.tie:
        return "A tie."
    return outcome(shown(match.players), match) + _ENDINGS.get(match.reason, "")


def top(event: events.Top) -> str:
    """The answer to /TOP."""
    if not event.players:
        return f"No account has finished a rated match of {event.game} yet."
    by_score = any(player.rating is None for player in event.players)
    rows = [("", event.game, "best" if by_score else "rating", "matches")]
    for place, player in enumerate(event.players, 1):
        standing = _rating_or_score(player)
        rows.append((f"{place}.", player.name, standing, str(player.matches)))
    return "\n".join(align(rows))


def profile(event: events.Profile) -> str:
    """The answer to /PROFILE."""
    if not event.games:
        return f"{event.name} has finished no rated match yet."
    rows = [[event.name, "rating or best", "matches", "wins", "ties"]]
    for game in event.games:
        counts = [str(game.matches), str(game.wins), str(game.ties)]
        rows.append([game.game, _rating_or_score(game), *counts])
    return "\n".join(align(rows))


def _rating_or_score(entry: events.TopEntry | events.ProfileEntry) -> str:
    if entry.rating is not None:
        return str(entry.rating)
    return "" if entry.score is None else f"{entry.score:.10g}"


def mine(event: events.Mine) -> str:
    """The answer to /MINE."""
    if not event.rooms:
        return "You have no seat in any room."
    rows = [
        (room.room, room.game, ", ".join(room.players), _whose_move(room))
        for room in event.rooms
    ]
    lines = [*align(rows), "To take your seat, type JOIN and the room's code."]
    return "\n".join(lines)


def _whose_move(room: events.MineEntry) -> str:
    if not room.playing:
        parts = [_OWN_RESULTS.get(room.result), _AWAITED.get(room.awaits)]
        return ", ".join(filter(None, parts)) or "the match is over"
    text = "YOUR MOVE" if room.your_move else f"waiting for {', '.join(room.to_move)}"
    if room.seconds_left is not None:
        text += f", {duration(room.seconds_left)} left"
    return text


def who(event: events.Who) -> str:
    """The answer to an admin's WHO."""
    rows = [("name", "kind", "address", "room", "state")]
    for player in event.players:
        kind = "account" if player.account else "guest"
        states = []
        if not player.connected:
            states.append("away")
        if player.muted:
            states.append("muted")
        rows.append((player.name, kind, player.address, player.room, " ".join(states)))
    lines = align(rows) if event.players else ["Nobody is here."]
    if event.total > len(event.players):
        lines.append(f"and {event.total - len(event.players)} more")
    return "\n".join(lines)


def bans(event: events.Bans) -> str:
    """The answer to an admin's BANS."""
    rows = []
    for ban in event.bans:
        penalty = "banned" if ban.kind == "ban" else "muted"
        rows.append((ban.name, _target_of(ban), penalty, _term_of(ban)))
    return "\n".join(align(rows)) or "Nobody is banned or muted."


def _target_of(ban: events.BanEntry) -> str:
    if ban.account:
        return "account"
    return "address" if ban.addresses == (ban.name,) else "guest"


def _term_of(ban: events.BanEntry) -> str:
    if ban.seconds_left is None:
        return ""
    term = f"for {duration(ban.seconds_left)} more"
    addresses = " ".join(address for address in ban.addresses if address != ban.name)
    return f"{addresses} barred {term}" if addresses else term
