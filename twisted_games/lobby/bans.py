"""
Who is banned or muted, which addresses are barred, and who has used which address.

An account is *banned* or *muted* until an admin ends that, and a guest for a day. A ban
also *bars* the player's addresses for a day. A whole class may share an address, so a
bar stops only new guests and sign-ups. Accounts still log in, and whoever was here
before plays on.

All times here are Unix times, so that a day is a day across restarts.
"""

from collections.abc import Iterable, Mapping
from typing import Literal

from msgspec.structs import replace

from twisted_games.addresses import Peer, address_key
from twisted_games.events import Refused
from twisted_games.lobby.batch import Batch
from twisted_games.lobby.records import BanRecord, Visitor
from twisted_games.lobby.rooms import Player
from twisted_games.lobby.undo import UndoDict

#: How long a bar on an address lasts, and a ban or a mute of a guest.
BAN_SECONDS = 24 * 3600
_VISIT_SECONDS = 24 * 3600
_MOST_VISITS = 100_000
#: In place of a visitor's account, this stands for a guest who was still connected.
_STILL_HERE = "connected"


class Bans:
    """The bans, mutes and bars. It may also hold some that have run out."""

    def __init__(self, batch: Batch) -> None:
        self.by_id: UndoDict[str, BanRecord] = UndoDict(batch.undo)
        self._batch = batch

    def load(self, bans: Iterable[BanRecord]) -> None:
        """Fill the empty table from the store. This is not noted in the undo log."""
        self.by_id.update({ban.id: ban for ban in bans})

    def seconds_left(self, ban: BanRecord) -> float:
        """What is left of its day. After that it holds only against an account."""
        return max(0.0, ban.since + BAN_SECONDS - self._batch.date)

    def is_in_force(self, ban: BanRecord) -> bool:
        """Whether it has not run out. That of an account never does."""
        return ban.account or self.seconds_left(ban) > 0

    def kind_on(self, id: str) -> Literal["ban", "mute"] | None:
        """Say what is in force against the account or the guest with this id."""
        ban = self.by_id.get(id)
        return ban.kind if ban and self.is_in_force(ban) else None

    def muted_ids(self, player: Player) -> tuple[str, ...]:
        """
        Return the ids under which the player is muted. A ban counts as a mute too.

        They include those of the players whom the session was before, so that a mute
        outlasts a log-out. `Logins.log_in` says when those are dropped.
        """
        ids = player.all_ids.union(player.muted_as)
        return tuple(sorted(id for id in ids if self.kind_on(id)))

    def barring(self, address: str) -> list[BanRecord]:
        """Return the records that now bar this address."""
        return [
            ban
            for ban in self.by_id.values()
            if address in ban.addresses and self.seconds_left(ban)
        ]

    def check_newcomer(self, guest: Player) -> None:
        """Mark a new guest whose address is barred. A later bar does not touch them."""
        guest.barred = not guest.admin and bool(self.barring(address_key(guest.peer)))

    def require_unbarred(self, peer: Peer | None) -> None:
        """Raise Refused if the address is barred."""
        if self.barring(address_key(peer)):
            raise Refused(
                "banned",
                "The server's host has barred new guests and sign-ups at your address. "
                "If you have an account, log in.",
            )

    def bar(self, address: str, since: float) -> None:
        """Bar an address for a day from `since`, without banning any player."""
        self.add(BanRecord(address, address, "ban", since, addresses=(address,)))

    def unbar(self, address: str) -> None:
        """Lift every bar on an address. The bans of players stay."""
        for ban in self.barring(address):
            if ban.id == address:
                self.end(ban.id)
            else:
                others = tuple(other for other in ban.addresses if other != address)
                self._save(replace(ban, addresses=others))

    def add(self, ban: BanRecord) -> None:
        """Save a record in place of any with its id, and drop what has run out."""
        for old in list(self.by_id.values()):
            if self.seconds_left(old):
                continue
            if not old.account:
                self.end(old.id)
            elif old.addresses:
                self._save(replace(old, addresses=()))
        self._save(ban)

    def end(self, id: str) -> None:
        """Delete the record with this id, which also lifts its bars."""
        self.by_id.discard(id)
        self._batch.changes.bans[id] = None

    def _save(self, ban: BanRecord) -> None:
        self.by_id[ban.id] = ban
        self._batch.changes.bans[ban.id] = ban


class Visits:
    """
    Who has used which address in the last day.

    A ban goes by this, to find an account's addresses and to tell whether others share
    them. A login does too, since a password from a familiar address is seldom a guess.

    An account is noted when it comes and when it goes. A guest is noted only on leaving
    the server, and only if they chose a name or entered a room. That is because every
    connection begins as a guest, even one that then logs in.

    But a restart drops guests without their leaving. So each sweep also saves the
    addresses of the connected ones, under a mark that counts only once it is loaded.

    A visit is never a reason to commit, so that coming and going work on a full disk.
    It is saved with the next commit, or by the sweep of each minute.
    """

    def __init__(self, batch: Batch) -> None:
        self._batch = batch
        #: When each visitor was last seen. The earliest is first.
        self._last_seen: UndoDict[Visitor, float] = UndoDict(batch.undo)

    def load(self, visits: Mapping[Visitor, float]) -> None:
        """Fill the empty table from the store. This is not noted in the undo log."""
        latest = dict(visits)
        for visitor, seen in visits.items():
            if visitor.account == _STILL_HERE:
                guest = Visitor(visitor.address, "")
                latest[guest] = max(seen, latest.get(guest, 0))
        self._last_seen.update(sorted(latest.items(), key=lambda visit: visit[1]))

    def note(self, player: Player) -> None:
        """Record that the player is using their address now."""
        if player.peer is None or not player.known:
            return
        self._see(Visitor(address_key(player.peer), player.account))

    def is_recent(self, visitor: Visitor) -> bool:
        """Whether the visitor was seen in the last day."""
        seen = self._last_seen.get(visitor)
        return seen is not None and self._batch.date - seen < _VISIT_SECONDS

    def recent(self) -> list[Visitor]:
        """Return the visitors of the last day."""
        return [
            visitor
            for visitor in self._last_seen
            if self.is_recent(visitor) and visitor.account != _STILL_HERE
        ]

    def forget(self, account: str) -> None:
        """Turn an account's visits into a guest's, so its addresses count as used."""
        for visitor in [one for one in self._last_seen if one.account == account]:
            guest = Visitor(visitor.address, "")
            seen = max(self._last_seen[visitor], self._last_seen.get(guest, 0))
            self._set(guest, seen)
            self._drop(visitor)

    def sweep(self, connected: Iterable[Player]) -> None:
        """Drop the visits that are too old or too many, and save the rest."""
        guests = (one for one in connected if one.known and not one.account)
        for address in {address_key(guest.peer) for guest in guests if guest.peer}:
            self._see(Visitor(address, _STILL_HERE))

        surplus = len(self._last_seen) - _MOST_VISITS
        outdated: list[Visitor] = []
        for visitor in self._last_seen:
            if self.is_recent(visitor) and len(outdated) >= surplus:
                break
            outdated.append(visitor)
        for visitor in outdated:
            self._drop(visitor)
        self._batch.save_visits()

    def _see(self, visitor: Visitor) -> None:
        self._last_seen.discard(visitor)  # So that it moves to the end.
        self._set(visitor, self._batch.date)

    def _set(self, visitor: Visitor, seen: float) -> None:
        self._last_seen[visitor] = seen
        self._batch.unsaved_visits[visitor] = seen

    def _drop(self, visitor: Visitor) -> None:
        self._last_seen.discard(visitor)
        self._batch.unsaved_visits[visitor] = None
