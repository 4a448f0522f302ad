"""The command `twisted-games play`: a terminal client, with a server or without."""

import os
import shlex
import sys
from argparse import Namespace
from dataclasses import replace
from functools import partial

from twisted.internet.interfaces import IReactorTime

from twisted_games import commands
from twisted_games.cli.games import find_game, plugin_of
from twisted_games.cli.local import HotSeat, local_server
from twisted_games.cli.login import log_in, log_out
from twisted_games.client import loop
from twisted_games.client.conversation import Conversation
from twisted_games.client.dialogue import Dialogue, Intent
from twisted_games.client.endpoints import ServerEndpoint, tls_context
from twisted_games.client.keys import Keys
from twisted_games.client.link import PATIENCE, Failed, Link, OtherWireFormat
from twisted_games.client.terminal import open_terminal, wants_colour
from twisted_games.engine.catalogue import choose, has_bots, sizes
from twisted_games.interfaces import IGame
from twisted_games.plugin import DEFAULT_PORT, dialogue_of
from twisted_games.protocols import grammar


def play(args: Namespace) -> None:
    """Run the client until the player quits or it is done. Raises Failed."""
    main = _play_locally if args.local else _play_on_server
    try:
        loop.run(partial(main, args))
    except OtherWireFormat:
        raise
    except Failed as failure:
        if args.game.endswith(".py") and not (args.local or args.host):
            raise Failed(f"{failure} With no server, use --local.") from None
        raise


async def _play_on_server(args: Namespace, reactor: IReactorTime) -> None:
    game = find_game(args.game).name if args.game.endswith(".py") else args.game
    plugin = plugin_of(game)
    host = args.host or "localhost"
    port = args.port or (plugin.default_port if plugin else DEFAULT_PORT)
    tls = tls_context(args.ca) if args.tls or args.ca else None
    endpoint = ServerEndpoint(reactor, host, port, tls)
    keys = Keys(f"{host.lower()}:{port}")
    intent = _intent(game, args)

    try:
        if args.logout:
            await loop.wait(log_out(args.logout, endpoint, keys, reactor))
            return
        if args.login:
            intent = replace(intent, name=args.login)
            intent = await loop.wait(log_in(intent, endpoint, keys, reactor))
        dialogue = dialogue_of(plugin, intent, wants_colour())
        link = Link(endpoint, reactor, _patience(args))
        await Conversation(dialogue, open_terminal()).run(link)
    except OtherWireFormat as failure:
        netcat = "nc" if tls is None else "ncat --ssl"
        raise OtherWireFormat(
            f"{failure} To type its own commands, use netcat: "
            f"{netcat} {shlex.quote(host)} {port}"
        ) from None


def _patience(args: Namespace) -> float | None:
    """Return for how long the client tries to come back after a drop. See `Link`."""
    seconds: float | None = args.reconnect
    if seconds is None and not sys.stdin.isatty():
        return PATIENCE  # Nobody is there to end a day's wait with Ctrl-C.
    return seconds


async def _play_locally(args: Namespace, reactor: IReactorTime) -> None:
    if args.host or args.join or args.watch or args.login or args.logout:
        raise Failed("--local takes no host, port, room or login.")
    game = find_game(args.game)
    fewest_players = sizes(game)[0]
    needs_opponents = fewest_players > 1

    dialogue: Dialogue
    if needs_opponents and not has_bots(game):
        options = dict(word.split("=", 1) for word in args.option)
        dialogue = HotSeat(game, fewest_players, choose(game, options), wants_colour())
    else:
        if needs_opponents and not (args.bot or args.create):
            args.bot = "hard"
        plugin: IGame | None = None
        if not args.game.endswith(".py"):
            plugin = plugin_of(game.name)
        dialogue = dialogue_of(plugin, _intent(game.name, args), wants_colour())
    with local_server(reactor, game) as server:
        await Conversation(dialogue, open_terminal()).run(server)


def _intent(game: str, args: Namespace) -> Intent:
    return Intent(_first_command(game, args), args.name, paced=os.isatty(0))


def _first_command(game: str, args: Namespace) -> commands.Command:
    """Return the command that gets the player into a match, as the flags ask."""
    if args.join:
        return commands.Join(args.join)
    if args.watch:
        return commands.Watch(args.watch)
    if args.bot:
        words = ["BOT", game, args.bot]
    elif args.create:
        words = ["CREATE", game]
    else:
        words = ["PLAY", game]
    # The grammar reads the options, since it knows that clock=60 is not the game's.
    command = grammar.read(" ".join([*words, *args.option]), [game])
    assert command is not None
    return command
