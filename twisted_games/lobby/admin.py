"""
The admin's commands: listing players, announcing, closing, banning and forgetting.

The dispatcher lets only an admin's session reach these handlers. `bans.py` explains
what bans, mutes and bars are.
"""

import re
from collections.abc import Callable, Sequence
from ipaddress import ip_interface, ip_network
from math import ceil
from typing import Literal

from msgspec.structs import replace

from twisted_games import commands, events
from twisted_games.addresses import address_key
from twisted_games.events import Bye, Notice, Refused
from twisted_games.lobby.chat import MUTED
from twisted_games.lobby.lobby import Lobby
from twisted_games.lobby.logins import Logins
from twisted_games.lobby.records import BanRecord, MatchRecord, PastSeat
from twisted_games.lobby.requests import Erase, MayChange, PasswordReset
from twisted_games.lobby.rooms import Player
from twisted_games.names import mentions, name_key
from twisted_games.text import clean, series

_PLAYERS_LISTED = 1000


class Admin:
    """Handles an admin's requests. Each handler takes the admin's player first."""

    def __init__(self, lobby: Lobby, logins: Logins) -> None:
        self._lobby = lobby
        self._logins = logins
        self._bans = lobby.bans
        self._tell = lobby.batch.tell

    def _confirm(self, admin: Player, message: str) -> None:
        self._tell([admin], Notice("done", message))

    # Players and rooms

    def who(self, admin: Player, command: commands.Who) -> None:
        """List the people who are connected, and then those away from a room."""
        people = []
        for player in self._lobby.roster.by_key.values():
            has_only_a_name = player.away and player.room is None
            if not (player.is_bot or player.admin or has_only_a_name):
                people.append(player)
        people.sort(key=lambda person: (person.away, person.name.casefold()))
        entries = [
            events.WhoEntry(
                name=person.name,
                account=bool(person.account),
                connected=not person.away,
                address=person.peer[0] if person.peer else "",
                room=person.room.code if person.room else "",
                muted=bool(self._bans.muted_ids(person)),
            )
            for person in people[:_PLAYERS_LISTED]
        ]
        self._tell([admin], events.Who(len(people), tuple(entries)))

    def announce(self, admin: Player, command: commands.Announce) -> None:
        """Send a notice to everybody else who is connected."""
        connected = self._lobby.roster.by_session.values()
        hearers = [player for player in connected if player is not admin]
        self._tell(hearers, Notice("announcement", command.text))
        self._confirm(admin, f"Announced to {len(hearers)} connected.")

    def close(self, admin: Player, command: commands.Close) -> None:
        """Close a room. A running match in it ends with no winner."""
        code = clean(command.room)[:40].upper()
        room = self._lobby.rooms.by_code.get(code)
        if room is None:
            raise Refused("unknown_room", f"There is no room {code}.")
        self._lobby.seating.close(room)
        self._confirm(admin, f"Room {code} is closed.")

    def _disconnect(self, players: Sequence[Player], why: Notice) -> None:
        for player in players:
            self._lobby.withdraw(player, by_choice=False)
            self._tell([player], why, Bye())
            self._lobby.remove(player)

    # Mutes and bans

    def mute(self, admin: Player, command: commands.Mute) -> None:
        """Stop an account or a guest from chatting, and from choosing names."""
        mute, players = self._new_ban("mute", clean(command.name))
        if self._bans.kind_on(mute.id) == "ban":
            raise Refused("bad_arguments", f"{mute.name} is already banned.")
        self._bans.add(mute)
        self._tell(players, MUTED)
        how_long = "" if mute.account else " for a day"
        self._confirm(admin, f"{mute.name} is muted{how_long}.")

    def ban(self, admin: Player, command: commands.Ban) -> None:
        """Ban the account or the guest of that name. Otherwise bar it as an address."""
        name = clean(command.name)
        is_a_player = self._lobby.accounts.named(name) or self._guest_named(name)
        address = "" if is_a_player else _parse_address(name)
        if address:
            self._bans.bar(address, self._lobby.batch.date)
            self._confirm(admin, _describe_bar([address]))
        else:
            self._ban_player(admin, name)

    def _ban_player(self, admin: Player, name: str) -> None:
        """Send a player away, and bar those of their addresses that nobody shares."""
        ban, players = self._new_ban("ban", name)
        addresses = self._addresses_of(ban.id, players)
        shared = addresses & self._addresses_of_others(ban.id, players)
        barred = addresses - shared
        earlier = self._bans.by_id.get(ban.id)
        if earlier is not None and self._bans.seconds_left(earlier):
            barred.update(earlier.addresses)
        ban = replace(ban, addresses=tuple(sorted(barred)))

        self._bans.add(ban)
        self._disconnect(players, Notice("banned", "The server's host has banned you."))
        if ban.account:
            self._logins.save(replace(self._lobby.accounts.by_id[ban.id], logins=()))
        self._confirm(admin, _describe_ban(ban, sorted(shared - barred)))

    def _new_ban(
        self, kind: Literal["ban", "mute"], name: str
    ) -> tuple[BanRecord, Sequence[Player]]:
        """Return a record for the account or guest of this name, and its players."""
        date = self._lobby.batch.date
        account = self._lobby.accounts.named(name)
        if account is not None:
            ban = BanRecord(account.id, account.name, kind, date, account=True)
            return ban, self._lobby.roster.of_account(account.id)
        guest = self._guest_named(name)
        if guest is None:
            raise Refused("unknown_player", f"Nobody here is called {name[:40]}.")
        return BanRecord(guest.id, guest.name, kind, date), [guest]

    def _guest_named(self, name: str) -> Player | None:
        """Find the person with this very name, and not one that only looks like it."""
        player = self._lobby.roster.by_name.get(name_key(name))
        if player is None or player.is_bot or name_key(player.name) != name_key(name):
            return None
        return player

    def _addresses_of(self, id: str, players: Sequence[Player]) -> set[str]:
        """Those that these players have used in the last day, except loopback."""
        addresses = {address_key(player.peer) for player in players if player.peer}
        for visitor in self._lobby.visits.recent():
            if visitor.account == id:
                addresses.add(visitor.address)
        return {address for address in addresses if not _is_loopback(address)}

    def _addresses_of_others(self, id: str, players: Sequence[Player]) -> set[str]:
        """Those that anybody else has used in the last day, unless they are banned."""
        addresses = set()
        for other in self._lobby.roster.by_key.values():
            has_been_them = other in players or id in other.muted_as
            if not has_been_them and not other.admin:
                addresses.add(address_key(other.peer))
        for visitor in self._lobby.visits.recent():
            if visitor.account != id and self._bans.kind_on(visitor.account) != "ban":
                addresses.add(visitor.address)
        return addresses

    def unban(self, admin: Player, command: commands.Unban) -> None:
        """Lift the bar on an address, or end every ban and mute under a name."""
        name = clean(command.name)
        address = _parse_address(name)
        if address and self._bans.barring(address):
            self._bans.unbar(address)
            self._confirm(admin, f"{address} is no longer barred.")
            return
        bans = self._bans_named(name)
        if not any(self._bans.is_in_force(ban) for ban in bans):
            state = "not barred" if address else "neither banned nor muted"
            raise Refused("unknown_player", f"{name[:40]} is {state}.")
        for ban in bans:
            self._bans.end(ban.id)
        # Whoever now has a connection that was theirs must not get their next ban.
        for player in self._lobby.roster.by_key.values():
            if player.muted_as:
                player.muted_as = tuple(filter(self._bans.kind_on, player.muted_as))
        self._confirm(admin, f"{bans[0].name} may play and chat again.")

    def _bans_named(self, name: str) -> list[BanRecord]:
        key = name_key(name)
        return [ban for ban in self._bans.by_id.values() if name_key(ban.name) == key]

    def list_bans(self, admin: Player, command: commands.Bans) -> None:
        """List the bans, mutes and bars that are in force, by name."""
        bans = [ban for ban in self._bans.by_id.values() if self._bans.is_in_force(ban)]
        bans.sort(key=lambda ban: name_key(ban.name))
        entries = []
        for ban in bans:
            seconds_left = ceil(self._bans.seconds_left(ban))
            addresses = ban.addresses if seconds_left else ()
            runs_out = bool(addresses) or not ban.account
            shown = seconds_left if runs_out else None
            entries.append(
                events.BanEntry(ban.name, ban.kind, ban.account, addresses, shown)
            )
        self._tell([admin], events.Bans(tuple(entries)))

    # Resetting and forgetting accounts. The server does the slow parts, so each of
    # these commands reaches the lobby as several requests, beginning with `MayChange`.

    def may_change(self, admin: Player, request: MayChange) -> None:
        """Raise Refused unless the account exists."""
        self._lobby.accounts.require(request.name)

    def reset(self, admin: Player, request: PasswordReset) -> None:
        """Give an account a new password, and log it out everywhere."""
        account = self._lobby.accounts.require(request.name)
        self._tell([admin], events.Password(account.name, ""))
        self._logins.save(replace(account, password=request.password, logins=()))

    def erase(self, admin: Player, request: Erase) -> None:
        """Take an account's name out of some of its finished matches."""
        self._erase([PastSeat(*seat) for seat in request.seats])

    def forget(self, admin: Player, command: commands.Forget) -> None:
        """Delete an account, and every trace of its name that `erase` has left."""
        lobby = self._lobby
        account = lobby.accounts.require(command.name)
        self._close_rooms(lambda record: account.id in record.players)
        self._erase_from_running_matches(account.name)
        why = Notice(
            "logged_out", "The server's host has deleted your account.", deleted=True
        )
        self._disconnect(lobby.roster.of_account(account.id), why)

        for room in lobby.rooms.by_id.values():
            if mentions(room.name, account.name):
                room.name = room.code
                lobby.batch.save_room(room)
            if account.name in room.watchers.names:
                room.watchers_due = 0.0  # This change must not wait for its turn.
                lobby.seating.announce_watchers(room)
        self._erase_from_bans(account.name)
        for session, snapshot in list(lobby.detached.items()):
            if snapshot.account == account.id:
                lobby.detached[session] = replace(snapshot, name="")
        lobby.visits.forget(account.id)
        lobby.accounts.forget(account)
        self._erase_from_clients(account.name)

    def _erase_from_running_matches(self, name: str) -> None:
        """These may have the name from a guest who left before it was registered."""
        seats = []
        for room in self._lobby.rooms.by_match.values():
            assert room.match is not None
            record = room.match.record
            for seat, seated_name in enumerate(record.names):
                if name_key(seated_name) == name_key(name):
                    seats.append(PastSeat(record.number, seat))
        self._erase(seats)

    def _erase(self, seats: list[PastSeat]) -> None:
        numbers = {seat.match for seat in seats}
        self._close_rooms(lambda record: record.number in numbers)
        self._lobby.batch.changes.erased += seats

    def _close_rooms(self, is_erased: Callable[[MatchRecord], bool]) -> None:
        """Close the rooms whose matches lose their steps, and could not be restored."""
        for room in list(self._lobby.rooms.by_id.values()):
            if room.match is not None and is_erased(room.match.record):
                self._lobby.seating.close(room)

    def _erase_from_bans(self, name: str) -> None:
        """End the bans under this name. Their addresses stay barred for their day."""
        for ban in self._bans_named(name):
            self._bans.end(ban.id)
            for address in ban.addresses:
                if self._bans.seconds_left(ban) and not self._bans.barring(address):
                    self._bans.bar(address, ban.since)

    def _erase_from_clients(self, name: str) -> None:
        """Have every client drop the lists and the chat that may show the name."""
        roster = self._lobby.roster
        hearers = [player for player in roster.by_session.values() if not player.admin]
        self._tell(hearers, events.Forgotten())
        key = name_key(name)
        for player in roster.by_key.values():
            if player.room is not None:
                player.chat = tuple(
                    line for line in player.chat if name_key(line.sender) != key
                )
                self._tell([player], events.Story(chat=player.chat))


def _parse_address(text: str) -> str:
    """Read "192.0.2.7" or "ADDRESS 192.0.2.7". Any other text gives no address."""
    try:
        interface = ip_interface(re.sub(r"(?i)^address\s+", "", text))
    except ValueError:
        return ""
    host = getattr(interface, "ipv4_mapped", None) or interface.ip
    address = address_key((str(host), 0))
    if interface.network.num_addresses > ip_network(address).num_addresses:
        raise Refused("bad_arguments", "Give one address, or in IPv6 one /64.")
    return address


def _is_loopback(address: str) -> bool:
    return address == address_key(("::1", 0)) or address.startswith("127.")


def _describe_bar(addresses: Sequence[str]) -> str:
    return f"New guests and sign-ups from {series(addresses)} are barred for a day."


def _describe_ban(ban: BanRecord, shared: Sequence[str]) -> str:
    """Tell the admin what a ban has done, and which shared addresses it left open."""
    verdict = "banned" if ban.account else "sent away"
    sentences = [f"{ban.name} is {verdict}."]
    if ban.addresses:
        sentences.append(_describe_bar(ban.addresses))
    for address in shared:
        sentences.append(
            f"{address} is not barred, since another account or guest used it today. "
            f"To bar it all the same: BAN {address}"
        )
    if not ban.addresses and not shared:
        sentences.append("No address is barred: none is known but this machine's.")
    return " ".join(sentences)
