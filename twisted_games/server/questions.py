"""The commands that are not the lobby's work, or not its alone."""

from collections.abc import Callable, Coroutine
from typing import Any

from twisted.internet.defer import Deferred

from twisted_games import commands
from twisted_games.engine.catalogue import rule_sheet, title
from twisted_games.events import Event, Help, Notice
from twisted_games.lobby import requests
from twisted_games.lobby.games import Games
from twisted_games.lobby.snapshots import Card
from twisted_games.server.logins import Logins
from twisted_games.server.reader import Reader
from twisted_games.store.forgetting import ERASED_AT_ONCE
from twisted_games.text import clean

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

    async def forget(session: int, command: commands.Forget) -> Event:
        """
        The past matches go first, a few in each commit, so that nobody waits for long.

        If the server stops half way, the account is still there to be forgotten again.
        """
        await logins.ask(session, requests.MayChange(command.name))
        account = await reader.account(clean(command.name))
        seats = await reader.past_seats(account) if account else []
        for first in range(0, len(seats), ERASED_AT_ONCE):
            some = tuple(seats[first : first + ERASED_AT_ONCE])
            await logins.ask(session, requests.Erase(some))
        await logins.ask(session, command)
        name = account.name if account else clean(command.name)
        return Notice("done", f"{name} is forgotten.")

    return {
        commands.Forget: forget,
        commands.Help: show_help,
        commands.History: reader.history,
        commands.Replay: reader.replay,
        commands.Top: reader.top,
        commands.Register: logins.register,
        commands.Login: logins.log_in,
        commands.Password: logins.change_password,
        commands.Reset: logins.reset,
    }
