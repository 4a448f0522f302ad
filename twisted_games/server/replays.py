"""A finished match, played again as a spectator saw it."""

from collections.abc import Iterator, Mapping

from twisted_games.engine.catalogue import choose
from twisted_games.engine.dice import Diverged
from twisted_games.engine.match import MOST_MOVES, Match, replay
from twisted_games.engine.rules import Rules
from twisted_games.events import Refusal, State
from twisted_games.protocols.messages import Replay
from twisted_games.store.sqlite.archive import Archive


def replaying(
    archive: Archive, games: Mapping[str, type[Rules]], id: str, most: int = MOST_MOVES
) -> Iterator[Replay | None]:
    """Yield None after each step and at last the Replay, or raise a Refusal."""
    record = archive.finished(id)
    if record is None or record.end is None:
        raise Refusal("unknown_match", f"No finished match has the id {id[:40]}.")
    game = games.get(record.game.lower())
    if game is None:
        raise Refusal("unknown_game", f"The rules of {record.game} are not at hand.")
    steps = archive.steps(record, most + 2)
    if len(steps) > most + 1:
        raise Refusal("too_long", f"That match has over {most:,} moves.")
    match = Match(game, record.names, {**choose(game, {}), **record.options}, None)
    states: list[State] = []
    try:
        for _ in replay(match, steps, record.end, None):
            match.open_to_spectators()
            states.append(match.state(None))
            yield None
    except Diverged as error:
        raise Refusal(
            "unknown_match", f"The rules of {record.game} have changed since: {error}."
        ) from None
    yield Replay(
        id, record.game, record.names, states, record.end.winners, record.end.reason
    )
