"""
Who is banned or muted, and which addresses are barred.

A whole class may share an address, so barring one stops only new guests and sign-ups.
Accounts still log in, and whoever was here before plays on.
"""

from collections.abc import Iterable

from msgspec.structs import replace

from twisted_games.addresses import Peer, subscriber
from twisted_games.events import Refused
from twisted_games.lobby.batch import Batch
from twisted_games.lobby.players import Player
from twisted_games.lobby.records import BanRecord
from twisted_games.lobby.undo import UndoDict

#: So long for an address, and for a guest. For an account, until it is ended.
BAN_SECONDS = 24 * 3600


class Bans:
    """They go by Unix time, so that a day is a day across restarts."""

    def __init__(self, batch: Batch) -> None:
        self.by_id: UndoDict[str, BanRecord] = UndoDict(batch.undo)
        self._batch = batch

    def load(self, bans: Iterable[BanRecord]) -> None:
        self.by_id.update({ban.id: ban for ban in bans})

    def seconds_left(self, ban: BanRecord) -> float:
        return max(0.0, ban.since + BAN_SECONDS - self._batch.date)

    def holds(self, ban: BanRecord) -> bool:
        return ban.account or self.seconds_left(ban) > 0

    def on(self, id: str) -> str:
        """What holds for the player with this id: "ban", "mute", or nothing."""
        ban = self.by_id.get(id)
        return ban.kind if ban and self.holds(ban) else ""

    def mutes_of(self, player: Player) -> tuple[str, ...]:
        """The ids under which the player, or their session before, is muted."""
        return tuple(sorted(filter(self.on, player.ids.union(player.muted_as))))

    def barring(self, address: str) -> list[BanRecord]:
        bans = self.by_id.values()
        return [b for b in bans if address in b.addresses and self.seconds_left(b)]

    def check_newcomer(self, guest: Player) -> None:
        """Only a guest who comes after an address was barred is stopped by that."""
        guest.barred = not guest.admin and bool(self.barring(subscriber(guest.peer)))

    def require_unbarred(self, peer: Peer | None) -> None:
        if self.barring(subscriber(peer)):
            raise Refused(
                "banned",
                "The server's host has barred new guests and sign-ups at your address. "
                "If you have an account, log in.",
            )

    def bar(self, address: str, since: float) -> None:
        self.add(BanRecord(address, address, "ban", since, addresses=(address,)))

    def unbar(self, address: str) -> None:
        for ban in self.barring(address):
            others = tuple([other for other in ban.addresses if other != address])
            if ban.id == address:
                self.end(ban.id)
            else:
                self._save(replace(ban, addresses=others))

    def add(self, ban: BanRecord) -> None:
        for old in [b for b in self.by_id.values() if not self.seconds_left(b)]:
            if not old.account:
                self.end(old.id)
            elif old.addresses:
                self._save(replace(old, addresses=()))
        self._save(ban)

    def end(self, id: str) -> None:
        self.by_id.discard(id)
        self._batch.changes.bans[id] = None

    def _save(self, ban: BanRecord) -> None:
        self.by_id[ban.id] = self._batch.changes.bans[ban.id] = ban
