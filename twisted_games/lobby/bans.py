"""Who is banned or muted, and which addresses are barred."""

from collections.abc import Iterable

from msgspec.structs import replace

from twisted_games.addresses import Peer, subscriber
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

    def bars(self, peer: Peer | None) -> bool:
        if not self.by_id:
            return False
        address, bans = subscriber(peer), self.by_id.values()
        return any(address in b.addresses and self.seconds_left(b) for b in bans)

    def check(self, player: Player) -> None:
        """A barred address shuts out its guests, except those who have a place."""
        player.barred = not (player.account or player.room) and self.bars(player.peer)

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
