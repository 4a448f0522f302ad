"""The commands that are not the lobby's work, or not its alone."""

from collections.abc import Callable, Coroutine
from typing import Any

from twisted.internet.defer import Deferred

from twisted_games import commands
from twisted_games.engine.catalogue import rule_sheet, title
from twisted_games.events import Event, Help
from twisted_games.lobby.cards import Card
from twisted_games.lobby.games import Games
from twisted_games.server.logins import Logins
from twisted_games.server.reader import Reader

#: Takes a session's id and its command, and gives the answer or raises Refused.
Question = Callable[[int, Any], Coroutine[Deferred[Any], Any, Event | None]]


def questions(
    games: Games,
    card: Callable[[int], Card | None],
    reader: Reader,
    logins: Logins,
    help_text: Callable[[bool], str],
) -> dict[type, Question]:
    async def show_help(session: int, command: commands.Help) -> Event:
        player = card(session)
        text = help_text(player is not None and player.enter.admin)
        if player is None or (game := games.get(player.game.lower())) is None:
            return Help(text)
        sheet = f"{title(game) or game.name}\n{rule_sheet(game)}"
        return Help(f"{text}\n\n{sheet}" if rule_sheet(game) else text)

    return {
        commands.Help: show_help,
        commands.History: reader.history,
        commands.Replay: reader.replay,
        commands.Top: reader.top,
        commands.Register: logins.register,
        commands.Login: logins.log_in,
        commands.Password: logins.change_password,
        commands.Reset: logins.reset,
    }
