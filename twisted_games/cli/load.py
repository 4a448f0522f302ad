"""The command `twisted-games load`: it plays many matches, and reports the speed."""

import gc
import json
import sys
from argparse import Namespace
from contextlib import suppress

from twisted.internet.interfaces import IReactorTime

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
    """Measure the server, and print the figures as text or as JSON. Raises Failed."""
    with suppress(ImportError):  # Windows has no such limit, and no module for it.
        raise_file_limit()
    gc.disable()  # The collector's pauses would be put down to the server.

    async def main(reactor: IReactorTime) -> Result:
        return await loop.wait(_measure(reactor, args))

    result = loop.run(main)
    if not result.moves:
        raise Failed("No move was made in that time.")
    _print_result(result, args.json)


def _print_result(result: Result, as_json: bool) -> None:
    rate = round(result.moves / result.seconds)
    latency_ms = {
        f"p{percent}": round(result.percentile(percent) * 1000, 2)
        for percent in _PERCENTILES
    }
    if as_json:
        figures = {
            "moves": result.moves,
            "moves_per_second": rate,
            "latency_ms": latency_ms,
        }
        print(json.dumps(figures))
    else:
        latencies = ", ".join(f"{name} {ms:g} ms" for name, ms in latency_ms.items())
        print(f"{result.moves:,} moves in {result.seconds:.1f} s: {rate:,} a second")
        print(f"Until the opponent sees a move: {latencies}")


async def _measure(reactor: IReactorTime, args: Namespace) -> Result:
    load = Load(reactor, ServerEndpoint(reactor, args.host, args.port), args.pace)
    try:
        game = _choose_game(await _list_games(load), args.game)
        # The smallest match that has an opponent, if the game has any.
        size = next((size for size in game.players if size > 1), 1)
        _print_note(
            f"Opening {args.matches:,} matches of {game.game}, {size} players in each."
        )
        await load.open(game.game, size, args.matches)
        return await load.run(args.seconds, _print_progress)
    except Refused as refusal:
        raise Failed(f"The server refused: {refusal}") from None
    finally:
        await load.close()


async def _list_games(load: Load) -> Games:
    """Ask the server for its games. Raises Failed if it must not be put under load."""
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
    return next(event for event in heard if isinstance(event, Games))


def _choose_game(listed: Games, name: str | None) -> GameEntry:
    if name is None:
        return showpiece(listed.games)
    for game in listed.games:
        if game.game.lower() == name.lower():
            return game
    names = ", ".join(game.game for game in listed.games)
    raise Failed(f"Give --game and one of: {names}.")


def _print_progress(seconds: float, moves: int) -> None:
    _print_note(f"{seconds:4.0f} s {moves:12,} moves")


def _print_note(text: str) -> None:
    print(text, file=sys.stderr, flush=True)
