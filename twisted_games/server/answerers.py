"""
The commands that need slow work, which the lobby must not wait for.

Each is answered by a coroutine that runs beside the hub. Some only read the store, such
as `History`. Others hash a password, and have the lobby carry out their steps.
"""

from collections.abc import Callable

from twisted_games import commands
from twisted_games.commands import Request
from twisted_games.engine.catalogue import rule_sheet, title
from twisted_games.events import Help, Notice
from twisted_games.lobby import requests
from twisted_games.lobby.games import Games
from twisted_games.lobby.snapshots import SessionSnapshot
from twisted_games.server.logins import Logins
from twisted_games.server.passwords import Passwords
from twisted_games.server.previews import Previews
from twisted_games.server.reader import Reader
from twisted_games.server.sessions import Answerer, Session, Sessions
from twisted_games.server.settings import Settings
from twisted_games.server.threads import Threads
from twisted_games.store.forgetting import ERASED_AT_ONCE
from twisted_games.text import clean


def new_sessions(
    settings: Settings,
    submit: Callable[[int, Request], None],
    snapshot: Callable[[int], SessionSnapshot | None],
) -> Sessions:
    """Make a server's sessions, which give all their other requests to `submit`."""
    sessions = Sessions(settings, submit)
    sessions.answerers = _Answerers(settings, sessions, snapshot).table
    return sessions


class _Answerers:
    """Its `table` has the answerer for each such command."""

    def __init__(
        self,
        settings: Settings,
        sessions: Sessions,
        snapshot: Callable[[int], SessionSnapshot | None],
    ) -> None:
        threads = Threads(settings.reactor, sessions.tasks)
        self._games = Games(settings.games)
        self._help_text = settings.help_text
        self._snapshot = snapshot
        self._reader = Reader(settings, self._games, snapshot, sessions.tasks, threads)
        passwords = Passwords(threads, self._reader.account)
        logins = Logins(passwords, snapshot, sessions.tasks)
        previews = Previews(self._games, sessions.tasks, settings.log)
        self.table: dict[type, Answerer] = {
            commands.Help: self._help,
            commands.Preview: previews.answer,
            commands.History: self._reader.history,
            commands.Replay: self._reader.replay,
            commands.Top: self._reader.top,
            commands.Register: logins.register,
            commands.Login: logins.log_in,
            commands.Password: logins.change_password,
            commands.Reset: logins.reset,
            commands.Forget: self._forget,
        }

    async def _help(self, session: Session, command: commands.Help) -> Help:
        """The list of commands and, in a room, the rules of its game."""
        player = self._snapshot(session.id)
        if player is None:
            return Help(self._help_text(False))
        text = self._help_text(player.enter.admin)
        game = self._games.get(player.game.lower())
        if game is not None and rule_sheet(game):
            text += f"\n\n{title(game) or game.name}\n{rule_sheet(game)}"
        return Help(text)

    async def _forget(self, session: Session, command: commands.Forget) -> Notice:
        """
        Delete an account. Its past seats go first, a few in each commit.

        If the server stops half way, the account is still there to be forgotten again.
        """
        await session.ask_lobby(requests.MayChange(command.name))
        name = clean(command.name)
        account = await self._reader.account(name)
        if account is not None:
            name = account.name
            seats = await self._reader.past_seats(account)
            for first in range(0, len(seats), ERASED_AT_ONCE):
                some = tuple(seats[first : first + ERASED_AT_ONCE])
                await session.ask_lobby(requests.Erase(some))
        await session.ask_lobby(command)
        return Notice("done", f"{name} is forgotten.")
