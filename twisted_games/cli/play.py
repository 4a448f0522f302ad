"""twisted-games play"""

import asyncio
from argparse import Namespace
from functools import partial

from twisted_games.cli.games import find_game, find_port
from twisted_games.client.conversation import Conversation
from twisted_games.client.dialogue import Dialogue, Failed, Wish
from twisted_games.client.general import GeneralDialogue
from twisted_games.client.link import Dial, dialler, tls_context
from twisted_games.client.terminal import open_terminal, wants_colour
from twisted_games.engine.bots import has_bots
from twisted_games.engine.catalogue import choose, sizes
from twisted_games.engine.rules import Rules
from twisted_games.games.guess.client import GuessDialogue
from twisted_games.games.hangman.client import HangmanDialogue
from twisted_games.games.tictactoe.client import TicTacToeDialogue


def play(args: Namespace) -> None:
    dialogue, dial = _local(args) if args.local else _remote(args)

    async def converse() -> None:
        conversation = Conversation(dialogue, open_terminal(), dial, args.reconnect)
        conversation.quit_on_interrupt()
        await conversation.run()

    try:
        asyncio.run(converse())
    except Failed as failure:
        unserved = args.game.endswith(".py") and not (args.local or args.host)
        raise Failed(f"{failure}{' With no server, use --local.' * unserved}") from None


def _remote(args: Namespace) -> tuple[Dialogue, Dial]:
    name = find_game(args.game).name if args.game.endswith(".py") else args.game
    tls = tls_context(args.ca) if args.tls or args.ca else None
    port = find_port(name) if args.port is None else args.port
    return _dialogue(_wish(name, args)), dialler(args.host or "localhost", port, tls)


def _local(args: Namespace) -> tuple[Dialogue, Dial]:
    # Not at the top, since the server's half does not load on Windows.
    from twisted_games.cli.local import HotSeat, private_hub

    if args.host or args.join or args.watch:
        raise Failed("--local takes no host, port or room.")
    game: type[Rules] = find_game(args.game)
    size, dial = sizes(game)[0], partial(private_hub, game)
    if size > 1 and not has_bots(game):
        options = choose(game, dict(word.split("=", 1) for word in args.option))
        return HotSeat(game, size, options, wants_colour()), dial
    if size > 1 and not (args.bot or args.create):
        args.bot = "hard"
    wish = _wish(game.name, args)
    if args.game.endswith(".py"):
        return GeneralDialogue(wish, wants_colour()), dial
    return _dialogue(wish), dial


def _wish(game: str, args: Namespace) -> Wish:
    verb, words = "PLAY", args.option
    if args.bot:
        verb, words = "BOT", [args.bot, *words]
    elif args.create:
        verb = "CREATE"
    elif args.join or args.watch:
        verb, words = "JOIN" if args.join else "WATCH", [args.join or args.watch]
    return Wish(game, args.name, verb, tuple(words))


def _dialogue(wish: Wish) -> Dialogue:
    """The game's own client, where it has one that can grant the wish."""
    colour = wants_colour()
    match wish.game.lower(), wish.verb:
        case "guessgame", "PLAY":
            return GuessDialogue()
        case "tictactoe", "PLAY" | "BOT":
            return TicTacToeDialogue(wish, colour)
        case "hangman", "PLAY":
            return HangmanDialogue(wish, colour)
    return GeneralDialogue(wish, colour)
