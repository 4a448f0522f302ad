"""The admin's commands. The dispatcher has checked who sent them."""

import re
from collections.abc import Callable, Sequence
from ipaddress import ip_interface, ip_network
from math import ceil
from typing import Literal

from msgspec.structs import replace

from twisted_games import commands, events
from twisted_games.addresses import subscriber
from twisted_games.events import Bye, Notice, Refused
from twisted_games.lobby.lobby import Lobby
from twisted_games.lobby.logins import Logins
from twisted_games.lobby.players import Player
from twisted_games.lobby.records import AccountRecord, BanRecord, MatchRecord, PastSeat
from twisted_games.lobby.requests import Erase, MayChange, PasswordReset
from twisted_games.names import mentions, name_key
from twisted_games.text import clean, series

_PLAYERS_LISTED = 1000


class Admin:
    def __init__(self, lobby: Lobby, logins: Logins) -> None:
        self._lobby = lobby
        self._logins = logins
        self._tell = lobby.batch.tell

    def who(self, admin: Player, command: commands.Who) -> None:
        everyone = self._lobby.roster.by_key.values()
        people = [p for p in everyone if not (p.is_bot or p.admin)]
        people = [p for p in people if p.room or not p.away]
        people.sort(key=lambda player: (player.away, player.name.casefold()))
        entries = [
            events.WhoEntry(
                player.name,
                bool(player.account),
                not player.away,
                player.peer[0] if player.peer else "",
                player.room.code if player.room else "",
                bool(self._lobby.bans.mutes_of(player)),
            )
            for player in people[:_PLAYERS_LISTED]
        ]
        self._tell([admin], events.Who(len(people), tuple(entries)))

    def announce(self, admin: Player, command: commands.Announce) -> None:
        hearers = [p for p in self._lobby.roster.by_session.values() if p is not admin]
        self._tell(hearers, Notice("announcement", command.text))
        self._done(admin, f"Announced to {len(hearers)} connected.")

    def close(self, admin: Player, command: commands.Close) -> None:
        code = clean(command.room)[:40].upper()
        if (room := self._lobby.rooms.by_code.get(code)) is None:
            raise Refused("unknown_room", f"There is no room {code}.")
        self._lobby.seating.close(room)
        self._done(admin, f"Room {code} is closed.")

    def mute(self, admin: Player, command: commands.Mute) -> None:
        ban, players = self._sanction("mute", command.name)
        if self._lobby.bans.on(ban.id) == "ban":
            raise Refused("bad_arguments", f"{ban.name} is already banned.")
        self._lobby.bans.add(ban)
        self._tell(players, Notice("muted", "The server's host has muted you."))
        self._done(admin, f"{ban.name} is muted{' for a day' * (not ban.account)}.")

    def ban(self, admin: Player, command: commands.Ban) -> None:
        lobby, name = self._lobby, clean(command.name)
        is_a_player = lobby.accounts.named(name) or self._guest(name)
        if not is_a_player and (address := _address_in(name)):
            lobby.bans.bar(address, lobby.batch.date)
            self._done(admin, _barred([address]))
            return
        ban, players = self._sanction("ban", name)
        addresses = self._addresses_of(ban.id, players)
        shared = addresses & self._addresses_of_others(ban.id, players)
        barred = addresses - shared
        earlier = lobby.bans.by_id.get(ban.id)
        if earlier is not None and lobby.bans.seconds_left(earlier):
            barred.update(earlier.addresses)
        lobby.bans.add(ban := replace(ban, addresses=tuple(sorted(barred))))
        self._throw_out(players, Notice("banned", "The server's host has banned you."))
        if ban.account:
            self._logins.save(replace(lobby.accounts.by_id[ban.id], logins=()))
        self._done(admin, _describe_ban(ban, sorted(shared - barred)))

    def _addresses_of(self, id: str, players: list[Player]) -> set[str]:
        """Those of the last day, except this machine's own."""
        used = {subscriber(player.peer) for player in players if player.peer}
        used |= {v.address for v in self._lobby.visits.recent() if v.account == id}
        return {address for address in used if not _is_loopback(address)}

    def _addresses_of_others(self, id: str, players: list[Player]) -> set[str]:
        """Those that anybody else has used in the last day, unless they are banned."""
        lobby = self._lobby
        here = [p for p in lobby.roster.by_key.values() if p not in players]
        before = [v for v in lobby.visits.recent() if v.account != id]
        return {
            *(subscriber(player.peer) for player in here if not player.admin),
            *(v.address for v in before if lobby.bans.on(v.account) != "ban"),
        }

    def unban(self, admin: Player, command: commands.Unban) -> None:
        name, bans = clean(command.name), self._lobby.bans
        if (address := _address_in(name)) and bans.barring(address):
            bans.unbar(address)
            self._done(admin, f"{address} is no longer barred.")
            return
        found = self._bans_named(name)
        if not any(map(bans.holds, found)):
            state = "not barred" if address else "neither banned nor muted"
            raise Refused("unknown_player", f"{name[:40]} is {state}.")
        for ban in found:
            bans.end(ban.id)
        self._done(admin, f"{found[0].name} may play and chat again.")

    def _bans_named(self, name: str) -> list[BanRecord]:
        bans = self._lobby.bans.by_id.values()
        return [ban for ban in bans if name_key(ban.name) == name_key(name)]

    def list_bans(self, admin: Player, command: commands.Bans) -> None:
        bans, entries = self._lobby.bans, []
        for ban in sorted(filter(bans.holds, bans.by_id.values()), key=_name):
            left = ceil(bans.seconds_left(ban))
            addresses = ban.addresses if left else ()
            ends = left if addresses or not ban.account else None
            entries.append(
                events.BanEntry(ban.name, ban.kind, ban.account, addresses, ends)
            )
        self._tell([admin], events.Bans(tuple(entries)))

    def may_change(self, admin: Player, request: MayChange) -> None:
        self._lobby.accounts.require(request.name)

    def reset(self, admin: Player, request: PasswordReset) -> None:
        account = self._lobby.accounts.require(request.name)
        self._tell([admin], events.Password(account.name, ""))
        self._logins.save(replace(account, password=request.password, logins=()))

    def erase(self, admin: Player, request: Erase) -> None:
        self._erase([PastSeat(*seat) for seat in request.seats])

    def forget(self, admin: Player, command: commands.Forget) -> None:
        """The last step: `erase` has dealt with the finished matches."""
        lobby = self._lobby
        account = lobby.accounts.require(command.name)
        gone = Notice("logged_out", "The server's host has deleted your account.")
        self._close_rooms_of(lambda record: account.id in record.players)
        self._erase_running_matches(account.name)
        self._throw_out(self._players_of(account), gone)
        for room in lobby.rooms.by_id.values():
            if mentions(room.name, account.name):
                room.name = room.code
                lobby.batch.save_room(room)
        for ban in self._bans_named(account.name):
            lobby.bans.end(ban.id)
            for address in ban.addresses:  # They stay barred for their day.
                if lobby.bans.seconds_left(ban) and not lobby.bans.barring(address):
                    lobby.bans.bar(address, ban.since)
        for session, card in list(lobby.detached.items()):
            if card.account == account.id:
                lobby.detached[session] = replace(card, name="")
        lobby.visits.forget(account.id)
        lobby.accounts.forget(account)
        self._clear_screens(account.name)

    def _erase_running_matches(self, name: str) -> None:
        """Those that a guest has left, whose name was registered afterwards."""
        matches = [room.match for room in self._lobby.rooms.by_match.values()]
        self._erase(
            [
                PastSeat(match.record.number, seat)
                for match in filter(None, matches)
                for seat, seated in enumerate(match.record.names)
                if name_key(seated) == name_key(name)
            ]
        )

    def _erase(self, seats: list[PastSeat]) -> None:
        numbers = {seat.match for seat in seats}
        self._close_rooms_of(lambda record: record.number in numbers)
        self._lobby.batch.changes.erased += seats

    def _close_rooms_of(self, is_erased: Callable[[MatchRecord], bool]) -> None:
        """A room cannot outlive the steps of its match."""
        for room in list(self._lobby.rooms.by_id.values()):
            if room.match is not None and is_erased(room.match.record):
                self._lobby.seating.close(room)

    def _clear_screens(self, name: str) -> None:
        """Have every client drop the lists and the chat that may show the name."""
        roster = self._lobby.roster
        hearers = [player for player in roster.by_session.values() if not player.admin]
        self._tell(hearers, events.Forgotten())
        for player in roster.by_key.values():
            if player.room is not None:
                player.chat = tuple(
                    [said for said in player.chat if said.sender != name]
                )
                self._tell([player], events.Story(chat=player.chat))

    def _sanction(
        self, kind: Literal["ban", "mute"], name: str
    ) -> tuple[BanRecord, list[Player]]:
        """A record for the account or the guest of this name, and its players."""
        lobby, name, now = self._lobby, clean(name), self._lobby.batch.date
        if account := lobby.accounts.named(name):
            ban = BanRecord(account.id, account.name, kind, now, account=True)
            return ban, self._players_of(account)
        if (guest := self._guest(name)) is None:
            raise Refused("unknown_player", f"Nobody here is called {name[:40]}.")
        return BanRecord(guest.id, guest.name, kind, now), [guest]

    def _guest(self, name: str) -> Player | None:
        player = self._lobby.roster.by_name.get(name_key(name))
        if player is None or player.is_bot or name_key(player.name) != name_key(name):
            return None
        return player

    def _players_of(self, account: AccountRecord) -> list[Player]:
        return [*self._lobby.roster.by_account.get(account.id, ())]

    def _throw_out(self, players: list[Player], why: Notice) -> None:
        for player in players:
            self._lobby.withdraw(player, by_choice=False)
            self._tell([player], why, Bye())
            self._lobby.remove(player)

    def _done(self, admin: Player, message: str) -> None:
        self._tell([admin], Notice("done", message))


def _name(ban: BanRecord) -> str:
    return name_key(ban.name)


def _address_in(text: str) -> str:
    """What "192.0.2.7" or "ADDRESS 192.0.2.7" would bar, or nothing for other text."""
    try:
        host = ip_interface(re.sub(r"(?i)^address\s+", "", text))
    except ValueError:
        return ""
    address = subscriber((str(getattr(host, "ipv4_mapped", None) or host.ip), 0))
    if host.network.num_addresses > ip_network(address).num_addresses:
        raise Refused("bad_arguments", "Give one address, or in IPv6 one /64.")
    return address


def _is_loopback(address: str) -> bool:
    return address == subscriber(("::1", 0)) or address.startswith("127.")


def _barred(addresses: Sequence[str]) -> str:
    return f"New guests and sign-ups from {series(addresses)} are barred for a day."


def _describe_ban(ban: BanRecord, spared: Sequence[str]) -> str:
    sentences = [f"{ban.name} is {'banned' if ban.account else 'sent away'}."]
    if ban.addresses:
        sentences.append(_barred(ban.addresses))
    for address in spared:
        sentences.append(
            f"{address} is not barred, since another account or guest used it today. "
            f"To bar it all the same: BAN {address}"
        )
    if not (ban.addresses or spared):
        sentences.append("No address is barred: none is known but this machine's.")
    return " ".join(sentences)
