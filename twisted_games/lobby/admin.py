"""The admin's commands. The dispatcher has checked who sent them."""

from math import ceil
from typing import Literal

from msgspec.structs import replace

from twisted_games import commands, events
from twisted_games.addresses import is_remote, subscriber
from twisted_games.events import Bye, Notice, Refused
from twisted_games.lobby.lobby import Lobby
from twisted_games.lobby.logins import Logins
from twisted_games.lobby.players import Player
from twisted_games.lobby.records import AccountRecord, BanRecord
from twisted_games.lobby.requests import MayReset, PasswordReset
from twisted_games.names import name_key
from twisted_games.text import DELETED, clean, series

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
                self._lobby.bans.on(player.id) == "mute",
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
        ban, players = self._sanction("ban", command.name)
        lobby, earlier = self._lobby, self._lobby.bans.by_id.get(ban.id)
        addresses = {subscriber(p.peer) for p in players if is_remote(p.peer)}
        if earlier is not None and lobby.bans.seconds_left(earlier):
            addresses.update(earlier.addresses)
        lobby.bans.add(ban := replace(ban, addresses=tuple(sorted(addresses))))
        self._throw_out(players, Notice("banned", "The server's host has banned you."))
        for player in [*lobby.roster.by_session.values()]:
            if subscriber(player.peer) in addresses:
                lobby.bans.check(player)
        if ban.account:
            self._logins.save(replace(lobby.accounts.by_id[ban.id], logins=()))
        barred = f"{series(ban.addresses)} barred for a day"
        if not addresses:
            barred = "no address barred: none is known but this machine's"
        fate = "banned" if ban.account else "sent away"
        self._done(admin, f"{ban.name} is {fate}, with {barred}.")

    def unban(self, admin: Player, command: commands.Unban) -> None:
        name, bans = clean(command.name), self._lobby.bans
        found = [b for b in bans.by_id.values() if name_key(b.name) == name_key(name)]
        if not any(map(bans.holds, found)):
            raise Refused("unknown_player", f"{name[:40]} is neither banned nor muted.")
        for ban in found:
            bans.end(ban.id)
        self._done(admin, f"{found[0].name} may play and chat again.")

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

    def may_reset(self, admin: Player, request: MayReset) -> None:
        self._lobby.accounts.require(request.name)

    def reset(self, admin: Player, request: PasswordReset) -> None:
        account = self._lobby.accounts.require(request.name)
        self._tell([admin], events.Password(account.name, ""))
        self._logins.save(replace(account, password=request.password, logins=()))

    def forget(self, admin: Player, command: commands.Forget) -> None:
        lobby = self._lobby
        account = lobby.accounts.require(command.name)
        self._done(admin, f"{account.name} is forgotten.")
        gone = Notice("logged_out", "The server's host has deleted your account.")
        self._throw_out(self._players_of(account), gone)
        # A room cannot outlive the steps of its match.
        for room in [*lobby.rooms.by_id.values()]:
            if room.match is not None and account.id in room.match.record.players:
                lobby.seating.close(room)
        ban = lobby.bans.by_id.get(account.id)
        lobby.bans.end(account.id)
        if ban is not None and ban.addresses:  # They stay barred for their day.
            lobby.bans.add(replace(ban, name=DELETED, account=False))
        lobby.accounts.forget(account)

    def _sanction(
        self, kind: Literal["ban", "mute"], name: str
    ) -> tuple[BanRecord, list[Player]]:
        """A record for the account or the guest of this name, and its players."""
        lobby, name, now = self._lobby, clean(name), self._lobby.batch.date
        if account := lobby.accounts.named(name):
            ban = BanRecord(account.id, account.name, kind, now, account=True)
            return ban, self._players_of(account)
        guest = lobby.roster.by_name.get(name_key(name))
        if guest is None or guest.is_bot or name_key(guest.name) != name_key(name):
            raise Refused("unknown_player", f"Nobody here is called {name[:40]}.")
        return BanRecord(guest.id, guest.name, kind, now), [guest]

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
