"""twisted-games play"""

import os
import sys
from argparse import Namespace
from dataclasses import replace
from typing import Any

from twisted_games import commands
from twisted_games.cli.games import find_game, plugin_of
from twisted_games.cli.local import HotSeat, local_server
from twisted_games.cli.login import log_in, log_out
from twisted_games.client import loop
from twisted_games.client.conversation import Conversation
from twisted_games.client.dialogue import Dialogue, Wish
from twisted_games.client.endpoints import ServerEndpoint, tls_context
from twisted_games.client.keys import Keys
from twisted_games.client.link import PATIENCE, Failed, Link
from twisted_games.client.terminal import open_terminal, wants_colour
from twisted_games.engine.catalogue import choose, has_bots, sizes
from twisted_games.plugin import DEFAULT_PORT, dialogue_of
from twisted_games.protocols import grammar


def play(args: Namespace) -> None:
    try:
        loop.run(lambda reactor: (_local if args.local else _remote)(reactor, args))
    except Failed as failure:
        unserved = args.game.endswith(".py") and not (args.local or args.host)
        raise Failed(f"{failure}{' With no server, use --local.' * unserved}") from None


async def _remote(reactor: Any, args: Namespace) -> None:
    name = find_game(args.game).name if args.game.endswith(".py") else args.game
    plugin = plugin_of(name)
    tls = tls_context(args.ca) if args.tls or args.ca else None
    port = args.port or (plugin.default_port if plugin else DEFAULT_PORT)
    host, wish = args.host or "localhost", _wish(name, args)
    endpoint = ServerEndpoint(reactor, host, port, tls)
    keys = Keys(f"{host.lower()}:{port}")
    if args.logout:
        return await loop.wait(log_out(args.logout, endpoint, keys, reactor))
    if args.login:
        wish = replace(wish, name=args.login)
        wish = await loop.wait(log_in(wish, endpoint, keys, reactor))
    dialogue = dialogue_of(plugin, wish, wants_colour())
    patience = args.reconnect
    if patience is None and not sys.stdin.isatty():  # Nobody is there to press Ctrl-C.
        patience = PATIENCE
    link = Link(endpoint, reactor, patience)
    await Conversation(dialogue, open_terminal()).run(link)


async def _local(reactor: Any, args: Namespace) -> None:
    if args.host or args.join or args.watch or args.login or args.logout:
        raise Failed("--local takes no host, port, room or login.")
    game = find_game(args.game)
    size = sizes(game)[0]
    dialogue: Dialogue
    if size > 1 and not has_bots(game):
        dialogue = HotSeat(game, size, choose(game, _options(args)), wants_colour())
    else:
        if size > 1 and not (args.bot or args.create):
            args.bot = "hard"
        plugin = None if args.game.endswith(".py") else plugin_of(game.name)
        dialogue = dialogue_of(plugin, _wish(game.name, args), wants_colour())
    with local_server(reactor, game) as server:
        await Conversation(dialogue, open_terminal()).run(server)


def _options(args: Namespace) -> dict[str, str]:
    return dict(word.split("=", 1) for word in args.option)


def _wish(game: str, args: Namespace) -> Wish:
    if args.join or args.watch:
        way = commands.Join if args.join else commands.Watch
        return Wish(way(args.join or args.watch), args.name, os.isatty(0))
    # As words, since a room's clock is given as an option too.
    verb = "BOT" if args.bot else "CREATE" if args.create else "PLAY"
    words = [verb, game, args.bot or "", *args.option]
    command = grammar.read(" ".join(words), [game])
    assert command is not None
    return Wish(command, args.name, os.isatty(0))
