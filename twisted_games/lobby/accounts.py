"""Every account, and its results in each game."""

from collections.abc import Iterable, Mapping

from twisted_games.events import Refused
from twisted_games.lobby.batch import Batch
from twisted_games.lobby.players import Player
from twisted_games.lobby.records import AccountRecord, Results
from twisted_games.lobby.undo import UndoDict
from twisted_games.names import likenesses, name_key
from twisted_games.text import clean


class Accounts:
    """The records are frozen: a change replaces one, and saves it."""

    def __init__(self, batch: Batch) -> None:
        self.by_id: UndoDict[str, AccountRecord] = UndoDict(batch.undo)
        self._batch = batch
        self._ids: UndoDict[str, str] = UndoDict(batch.undo)
        self._results: UndoDict[str, dict[str, Results]] = UndoDict(batch.undo)

    def load(self, accounts: list[AccountRecord], results: Iterable[Results]) -> None:
        self.by_id.update({account.id: account for account in accounts})
        self._ids.update({key: a.id for a in accounts for key in likenesses(a.name)})
        for one in results:
            self._results.setdefault(one.account, {})[one.game.lower()] = one

    def has_name_like(self, name: str) -> bool:
        return not self._ids.keys().isdisjoint(likenesses(name))

    def named(self, name: str) -> AccountRecord | None:
        key = name_key(name)
        account = self.by_id.get(self._ids.get(key, ""))
        return account if account and name_key(account.name) == key else None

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
        self.by_id[account.id] = self._batch.changes.accounts[account.id] = account
        for key in likenesses(account.name):
            self._ids[key] = account.id

    def forget(self, account: AccountRecord) -> None:
        self._batch.changes.accounts[account.id] = None
        self.by_id.discard(account.id)
        self._results.discard(account.id)
        for key in likenesses(account.name):
            self._ids.discard(key)

    def results(self, account: str) -> Mapping[str, Results]:
        """By each game's name in lower case."""
        return self._results.get(account, {})

    def save_results(self, results: Results) -> None:
        account, game = results.account, results.game.lower()
        self._results[account] = {**self.results(account), game: results}
        self._batch.changes.results.append(results)
