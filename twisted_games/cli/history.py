"""twisted-games history and replay"""

import sys
from argparse import Namespace

from twisted_games.engine.match import MOST_MOVES
from twisted_games.events import Event, History
from twisted_games.loading import load_file
from twisted_games.plugin import installed
from twisted_games.protocols.narrator import Narrator
from twisted_games.protocols.native import to_json
from twisted_games.server.reader import listed, replaying
from twisted_games.store.places import reading


def history(args: Namespace) -> None:
    with reading(args.store) as archive:
        records = archive.history(args.limit or -1, args.private) or []
    _show(History(tuple(map(listed, records))), args.json)


def replay(args: Namespace) -> None:
    known = load_file(args.game) if args.game else [g.rules for g in installed()]
    games = {game.name.lower(): game for game in known}
    with reading(args.store) as archive:
        found = archive.finished(args.match, -1)
    *_, result = replaying(args.match, found, games, MOST_MOVES)
    assert result is not None
    _show(result, args.json)
    if "rules" in result.why:
        print("Give the rules that it was played by with --game FILE.", file=sys.stderr)


def _show(event: Event, as_json: bool) -> None:
    print(to_json(event).decode() if as_json else "\n".join(Narrator().tell(event)))
