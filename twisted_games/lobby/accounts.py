"""Every account, and its results in each game."""

from collections import Counter
from collections.abc import Iterable, Mapping

from twisted_games.events import Refused
from twisted_games.lobby.batch import Batch
from twisted_games.lobby.players import Player
from twisted_games.lobby.records import AccountRecord, Results
from twisted_games.lobby.undo import UndoCounter, UndoDict
from twisted_games.names import likenesses, name_key
from twisted_games.text import clean


class Accounts:
    """The records are frozen: a change replaces one, and saves it."""

    def __init__(self, batch: Batch) -> None:
        self.by_id: UndoDict[str, AccountRecord] = UndoDict(batch.undo)
        self._batch = batch
        #: Each account's id, by the key of its name.
        self._ids: UndoDict[str, str] = UndoDict(batch.undo)
        #: How many accounts have each likeness. Old accounts may share one.
        self._likenesses: UndoCounter[str] = UndoCounter(batch.undo)
        self._results: UndoDict[str, dict[str, Results]] = UndoDict(batch.undo)

    def load(self, accounts: list[AccountRecord], results: Iterable[Results]) -> None:
        self.by_id.update({account.id: account for account in accounts})
        self._ids.update({name_key(account.name): account.id for account in accounts})
        self._likenesses.update(
            Counter(key for account in accounts for key in likenesses(account.name))
        )
        for one in results:
            self._results.setdefault(one.account, {})[one.game.lower()] = one

    def has_name_like(self, name: str) -> bool:
        return not self._likenesses.keys().isdisjoint(likenesses(name))

    def named(self, name: str) -> AccountRecord | None:
        return self.by_id.get(self._ids.get(name_key(name), ""))

    def require(self, name: str) -> AccountRecord:
        if (account := self.named(name := clean(name))) is None:
            raise Refused("unknown_player", f"No account is called {name[:40]}.")
        return account

    def of(self, player: Player) -> AccountRecord:
        if not player.account:
            raise Refused("not_logged_in", "You are a guest, and not logged in.")
        return self.by_id[player.account]

    def vouches_for(self, player: Player) -> bool:
        """Whether the player is a guest, or has a login that has not ended."""
        account = self.by_id.get(player.account)
        return player.login in account.logins if account else not player.account

    def save(self, account: AccountRecord) -> None:
        if account.id not in self.by_id:
            self._ids[name_key(account.name)] = account.id
            for key in likenesses(account.name):
                self._likenesses.add_to_count(key, 1)
        self.by_id[account.id] = self._batch.changes.accounts[account.id] = account

    def forget(self, account: AccountRecord) -> None:
        self._batch.changes.accounts[account.id] = None
        self.by_id.discard(account.id)
        self._results.discard(account.id)
        self._ids.discard(name_key(account.name))
        for key in likenesses(account.name):
            self._likenesses.add_to_count(key, -1)

    def results(self, account: str) -> Mapping[str, Results]:
        """By each game's name in lower case."""
        return self._results.get(account, {})

    def save_results(self, results: Results) -> None:
        account, game = results.account, results.game.lower()
        self._results[account] = {**self.results(account), game: results}
        self._batch.changes.results.append(results)
