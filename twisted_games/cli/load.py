"""twisted-games load"""

import asyncio
import json
import sys
from argparse import Namespace
from contextlib import closing, suppress

from twisted_games.client.dialogue import Failed
from twisted_games.client.link import dialler, read_line
from twisted_games.client.load import Load
from twisted_games.client.tables import NativeTable
from twisted_games.events import Error
from twisted_games.protocols.messages import GameEntry, Games, from_json

_PERCENTILES = (50, 90, 99, 100)


def load(args: Namespace) -> None:
    game = _choose(asyncio.run(_games(args.host, args.port)), args.game)
    with suppress(ImportError):  # On Windows.
        from twisted_games.transports.limits import raise_file_limit

        raise_file_limit()
    size = next((size for size in game.players if size > 1), 1)
    _note(f"Opening {args.matches:,} matches of {game.game}, {size} players in each.")
    with closing(Load((args.host, args.port), args.pace)) as generator:
        # Private, so that they stay out of the players' lists and history.
        generator.seat(NativeTable(game.game, size, True) for _ in range(args.matches))
        result = generator.run(
            args.seconds, lambda at, moves: _note(f"{at:4.0f} s {moves:12,} moves")
        )
    if not result.moves:
        raise Failed("No move was made in that time.")
    rate = round(result.moves / result.seconds)
    latency = {f"p{p}": round(result.percentile(p) * 1000, 2) for p in _PERCENTILES}
    if args.json:
        figures = {"moves": result.moves, "moves_per_second": rate}
        print(json.dumps({**figures, "latency_ms": latency}))
    else:
        print(f"{result.moves:,} moves in {result.seconds:.1f} s: {rate:,} a second")
        print("Until the opponent sees a move:", end="")
        print(*(f" {name} {ms:g} ms" for name, ms in latency.items()), sep=",")


def _note(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


async def _games(host: str, port: int) -> list[GameEntry]:
    reader, writer = await dialler(host, port)()
    with closing(writer), suppress(asyncio.TimeoutError):
        writer.write(b"JSON\nGAMES\nQUIT\n")
        while (line := await asyncio.wait_for(read_line(reader), 10)) is not None:
            match from_json(line):
                case Games(games):
                    return games
                case Error(_, message):
                    raise Failed(f"The server refused: {message}")
    raise Failed("That port does not speak the native protocol.")


def _choose(games: list[GameEntry], name: str | None) -> GameEntry:
    wanted = name or (games[0].game if len(games) == 1 else "tictactoe")
    for game in games:
        if game.game.lower() == wanted.lower():
            return game
    raise Failed(f"Give --game and one of: {', '.join(game.game for game in games)}.")
