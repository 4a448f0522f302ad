"""
Every account, and its results in each game.

All of them are kept in memory, so that no command waits for the store. The records are
frozen: a change replaces one, and adds it to the batch to be saved.
"""

from collections import Counter
from collections.abc import Iterable, Mapping

from twisted_games.events import Refused
from twisted_games.lobby.batch import Batch
from twisted_games.lobby.records import AccountRecord, Results
from twisted_games.lobby.rooms import Player
from twisted_games.lobby.undo import UndoCounter, UndoDict
from twisted_games.names import likenesses, name_key
from twisted_games.text import clean


class Accounts:
    """The table of accounts, by id and by name."""

    def __init__(self, batch: Batch) -> None:
        self.by_id: UndoDict[str, AccountRecord] = UndoDict(batch.undo)
        self._batch = batch
        #: Each account's id, by the `name_key` of its name.
        self._ids: UndoDict[str, str] = UndoDict(batch.undo)
        #: How many accounts' names have each likeness. Old accounts may share one.
        self._likenesses: UndoCounter[str] = UndoCounter(batch.undo)
        #: By the account's id, and then by the game's name in lower case.
        self._results: UndoDict[str, dict[str, Results]] = UndoDict(batch.undo)

    def load(self, accounts: list[AccountRecord], results: Iterable[Results]) -> None:
        """Fill the empty table from the store. This is not noted in the undo log."""
        self.by_id.update({account.id: account for account in accounts})
        self._ids.update({name_key(account.name): account.id for account in accounts})
        self._likenesses.update(
            Counter(key for account in accounts for key in likenesses(account.name))
        )
        for row in results:
            self._results.setdefault(row.account, {})[row.game.lower()] = row

    def has_name_like(self, name: str) -> bool:
        """Whether this name could be mistaken for that of an account."""
        return not self._likenesses.keys().isdisjoint(likenesses(name))

    def named(self, name: str) -> AccountRecord | None:
        """Find an account by its name, in any case and spacing."""
        id = self._ids.get(name_key(name))
        return None if id is None else self.by_id[id]

    def require(self, name: str) -> AccountRecord:
        """Find an account by a name that somebody has typed, or raise Refused."""
        name = clean(name)
        account = self.named(name)
        if account is None:
            raise Refused("unknown_player", f"No account is called {name[:40]}.")
        return account

    def of(self, player: Player) -> AccountRecord:
        """Return the player's account, or raise Refused if they are a guest."""
        if not player.account:
            raise Refused("not_logged_in", "You are a guest, and not logged in.")
        return self.by_id[player.account]

    def has_login(self, id: str, login: str) -> bool:
        """Whether the account with this id exists, and that login has not ended."""
        account = self.by_id.get(id)
        return account is not None and login in account.logins

    def may_return(self, player: Player) -> bool:
        """Whether the player's token is still good. It ends when their login does."""
        return not player.account or self.has_login(player.account, player.login)

    def save(self, account: AccountRecord) -> None:
        """Add an account, or replace it. An account never changes its name."""
        if account.id not in self.by_id:
            self._ids[name_key(account.name)] = account.id
            for key in likenesses(account.name):
                self._likenesses.add_to_count(key, 1)
        self.by_id[account.id] = account
        self._batch.changes.accounts[account.id] = account

    def forget(self, account: AccountRecord) -> None:
        """Delete an account with its results, and free its name."""
        self._batch.changes.accounts[account.id] = None
        self.by_id.discard(account.id)
        self._results.discard(account.id)
        self._ids.discard(name_key(account.name))
        for key in likenesses(account.name):
            self._likenesses.add_to_count(key, -1)

    def results(self, id: str) -> Mapping[str, Results]:
        """Return an account's results, by the name of each game in lower case."""
        return self._results.get(id, {})

    def save_results(self, results: Results) -> None:
        """Replace one account's results in one game."""
        by_game = dict(self.results(results.account))
        by_game[results.game.lower()] = results
        self._results[results.account] = by_game
        self._batch.changes.results.append(results)
