"""twisted-games load"""

import gc
import json
import sys
from argparse import Namespace
from contextlib import suppress
from typing import Any

from twisted_games import commands
from twisted_games.client import loop
from twisted_games.client.endpoints import ServerEndpoint
from twisted_games.client.link import Failed
from twisted_games.client.load import Load, Result
from twisted_games.events import Event, GameEntry, Games, Refused, Rooms
from twisted_games.protocols.narrator import showpiece
from twisted_games.tap.listeners import raise_file_limit

_PERCENTILES = (50, 90, 99, 100)


def load(args: Namespace) -> None:
    with suppress(ImportError):  # On Windows.
        raise_file_limit()
    gc.disable()  # Its pauses would be put down to the server.

    async def main(reactor: Any) -> Result:
        return await loop.wait(_measure(reactor, args))

    result = loop.run(main)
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


async def _measure(reactor: Any, args: Namespace) -> Result:
    load = Load(reactor, ServerEndpoint(reactor, args.host, args.port), args.pace)
    try:
        heard: list[Event] = []
        session = await load.connect(heard.append)
        await session.do(commands.Games())
        await session.do(commands.Rooms())
        await session.do(commands.Quit())
        if any(isinstance(event, Rooms) and event.accounts for event in heard):
            raise Failed(
                "That server has accounts, and a load would fill their club's history. "
                "Start one with another --store."
            )
        game = _choose(next(e for e in heard if isinstance(e, Games)), args.game)
        size = next((size for size in game.players if size > 1), 1)
        _note(
            f"Opening {args.matches:,} matches of {game.game}, {size} players in each."
        )
        await load.open(game.game, size, args.matches)
        return await load.run(
            args.seconds, lambda at, moves: _note(f"{at:4.0f} s {moves:12,} moves")
        )
    except Refused as refusal:
        raise Failed(f"The server refused: {refusal}") from None
    finally:
        await load.close()


def _note(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def _choose(listed: Games, name: str | None) -> GameEntry:
    if name is None:
        return showpiece(listed.games)
    for game in listed.games:
        if game.game.lower() == name.lower():
            return game
    raise Failed(f"Give --game and one of: {', '.join(g.game for g in listed.games)}.")
