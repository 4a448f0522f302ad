"""``twisted-games history`` and ``replay``, which read a store with no server."""

import sys
from argparse import Namespace

from twisted_games.engine.match import MOST_STEPS
from twisted_games.events import Event, History
from twisted_games.loading import load_file
from twisted_games.plugin import installed
from twisted_games.protocols.narrator import Narrator
from twisted_games.protocols.native import to_json
from twisted_games.server.reader import listed, replaying
from twisted_games.store.places import reading

#: The archive takes a negative count to mean all.
_NO_LIMIT = -1


def history(args: Namespace) -> None:
    """List a store's finished matches, as the HISTORY command would."""
    with reading(args.store) as archive:
        records = archive.history(args.limit or _NO_LIMIT, args.private) or []
    _show(History(tuple(listed(record) for record in records)), args.json)


def replay(args: Namespace) -> None:
    """Show a finished match step by step, as a spectator saw it."""
    known = load_file(args.game) if args.game else [game.rules for game in installed()]
    games = {game.name.lower(): game for game in known}
    with reading(args.store) as archive:
        stored = archive.finished(args.match, _NO_LIMIT)

    # It yields None after each step, so that a server can pause, and the result last.
    *_, result = replaying(args.match, stored, games, MOST_STEPS)
    assert result is not None
    _show(result, args.json)
    # `why` says why only the end can be shown. The cause may be missing or new rules.
    if "rules" in result.why:
        print("Give the rules that it was played by with --game FILE.", file=sys.stderr)


def _show(event: Event, as_json: bool) -> None:
    if as_json:
        print(to_json(event).decode())
    else:
        print("\n".join(Narrator().tell(event)))
