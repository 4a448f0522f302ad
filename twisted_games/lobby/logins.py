"""Registering, and logging in and out. The lobby sees no secret, only hashes."""

import re

from msgspec.structs import replace

from twisted_games import commands
from twisted_games.addresses import subscriber
from twisted_games.events import Account, Notice, Presence, Refused, insecure
from twisted_games.lobby import matchmaking
from twisted_games.lobby.arrivals import Arrivals
from twisted_games.lobby.guesses import Allowance, Backoff, Target
from twisted_games.lobby.lobby import Lobby
from twisted_games.lobby.players import Player
from twisted_games.lobby.queries import remind
from twisted_games.lobby.records import AccountRecord, Visitor
from twisted_games.lobby.requests import (
    BAD_LOGIN,
    Attempt,
    LoggedIn,
    PasswordChanged,
    Registered,
)
from twisted_games.lobby.rooms import Room
from twisted_games.names import likenesses

#: An account's keys. One more ends the one that has gone longest unused.
MOST_LOGINS = 100
#: How long after giving the password a player may change it.
PROOF_SECONDS = 300

_RESERVED = re.compile(r"(guest|bot)-[0-9]+|operator")


class Logins:
    """What an `Attempt` checks is checked again once the hashing is done."""

    def __init__(self, lobby: Lobby, arrivals: Arrivals) -> None:
        self._lobby = lobby
        self._accounts = lobby.accounts
        self._arrivals = arrivals
        self._new_passwords = Allowance(lobby.batch, "Too many new passwords.")
        self._failed_logins = Allowance(lobby.batch, "Too many failed logins.")
        self._backoff = Backoff(lobby.batch)

    def attempt(self, player: Player, request: Attempt) -> None:
        _require_secure(player)
        if request.kind == "login":
            self._attempt_login(player, request.name)
            return
        if request.kind == "register":
            self._require_may_register(player)
        else:
            self._require_proof(player)
        self._new_passwords.require_some(player)

    def _attempt_login(self, player: Player, name: str) -> None:
        """It counts as a failure in advance, since only a success is reported back."""
        account = self._accounts.named(name)
        _require_may_become(player, account)
        if account is None or not self._is_expected(player, account):
            self._failed_logins.require_some(player)
        if account is not None and not self._cannot_wait(player, account):
            self._backoff.try_now(self._target(player, account))
        self._failed_logins.use(player)
        player.has_tried_a_password = True

    def _cannot_wait(self, player: Player, account: AccountRecord) -> bool:
        """
        Whether the account is about to lose a seat, so each connection gets one try.

        Otherwise its opponent could win by guessing, which would keep its owner out.
        """
        holders = self._lobby.roster.by_account.get(account.id, ())
        is_at_stake = any(map(self._lobby.absences.is_holding_up_a_match, holders))
        return is_at_stake and not player.has_tried_a_password

    def _is_expected(self, player: Player, account: AccountRecord) -> bool:
        """Whether the failures of others at this address must not hold it up."""
        holders = self._lobby.roster.by_account.get(account.id, ())
        has_a_place = any(holder.room is not None for holder in holders)
        return has_a_place or self._target(player, account).from_familiar_address

    def _target(self, player: Player, account: AccountRecord) -> Target:
        visitor = Visitor(subscriber(player.peer), account.id)
        return Target(account.id, visitor in self._lobby.visits)

    def register(self, player: Player, request: Registered) -> None:
        self._require_may_register(player)
        self._new_passwords.use(player)
        # With the guest's id, so that its seat, its kicks and its history carry over.
        account = AccountRecord(player.id, player.name, request.password)
        self._log_in(player, account, request.login, proved=True)

    def log_in(self, player: Player, request: LoggedIn) -> None:
        _require_secure(player)
        account = self._accounts.named(request.name)
        _require_may_become(player, account)
        if account is None or not _opens(request, account):
            raise Refused(*BAD_LOGIN)
        if request.password:
            self._failed_logins.give_back(player)
            self._backoff.succeeded(self._target(player, account))
        if self._lobby.bans.on(account.id) == "ban":
            raise Refused("banned", "That account is banned.")
        room = player.room
        if room is not None and not player.account:
            self._clear_the_way(player, account, room)
        self._log_in(player, account, request.login, proved=bool(request.password))
        if room is not None and player.room is None:
            matchmaking.take_seat_back(self._lobby, player, room)
        if player.paced:
            remind(self._lobby, player)

    def _clear_the_way(self, guest: Player, account: AccountRecord, room: Room) -> None:
        """An account has one place in a room, and a seat that it has comes first."""
        lobby = self._lobby
        if account.id in room.kicked:
            raise Refused("kicked", "The host of this room sent that account out.")
        holders = lobby.roster.by_account.get(account.id, ())
        twin = next((holder for holder in holders if holder.room is room), None)
        if twin is not None and twin in room.players:
            if twin.away:  # The guest was told so, and will not hear the room's news.
                lobby.batch.tell([guest], Presence(twin.name, True))
            lobby.withdraw(guest, by_choice=False)
            return
        matchmaking.require_room_to_spare(lobby, account.id)
        if twin is not None:
            matchmaking.replace_twin(lobby, twin)

    def change_password(self, player: Player, request: PasswordChanged) -> None:
        account = self._require_proof(player)
        self._new_passwords.use(player)
        account = replace(account, password=request.password, logins=())
        self._arrivals.renew_token(player)
        self._lobby.batch.tell([player], Notice("done", "The password is changed."))
        self._log_in(player, account, request.login, proved=True)

    def log_out(self, player: Player, command: commands.Logout) -> None:
        account = self._accounts.of(player)
        self._arrivals.become_guest(player)
        others = tuple([login for login in account.logins if login != player.login])
        self.save(replace(account, logins=others))

    def save(self, account: AccountRecord) -> None:
        """Save an account, and end the sessions of the logins that it has lost."""
        self._accounts.save(account)
        for player in self._lobby.roster.by_account.get(account.id, ()):
            if player.session is not None and player.login not in account.logins:
                ended = Notice("logged_out", f"You are logged out of {account.name}.")
                self._lobby.batch.tell([player], ended)
                self._arrivals.become_guest(player)

    def _log_in(
        self, player: Player, account: AccountRecord, login: str, proved: bool
    ) -> None:
        batch, was_a_guest = self._lobby.batch, not player.account
        player.muted_as, player.barred = self._lobby.bans.mutes_of(player), False
        self._lobby.roster.log_in(player, account.id, account.name, login)
        self._lobby.visits.note(player)
        player.proved_at = batch.now if proved else None
        if account.logins[-1:] != (login,):
            others = [other for other in account.logins if other != login]
            self.save(replace(account, logins=(*others, login)[-MOST_LOGINS:]))
        if player.room is not None:
            batch.save_member(player, player.room)
        batch.tell([player], Account(account.name, ""))
        if player.room is not None and was_a_guest:
            self._lobby.seating.introduce(player, player.room)

    def _require_may_register(self, player: Player) -> None:
        self._lobby.bans.require_unbarred(player.peer)
        if player.account:
            raise Refused("busy", f"You are already logged in, as {player.name}.")
        if any(map(_RESERVED.fullmatch, likenesses(player.name))):
            how = "/RENAME" if player.room else "NAME"
            why = (
                f"{player.name} cannot be registered. Choose a name first, with {how}."
            )
            raise Refused("bad_name", why)
        if self._accounts.has_name_like(player.name):
            raise Refused("name_taken", f"The name {player.name} is taken.")

    def _require_proof(self, player: Player) -> AccountRecord:
        account, then = self._accounts.of(player), player.proved_at
        if then is None or self._lobby.batch.now - then > PROOF_SECONDS:
            is_busy = player.queue or (player.room and player.room.playing)
            leave = "LEAVE, and " if is_busy else ""
            why = f"First {leave}give the old password: /LOGIN {account.name}:password"
            raise Refused("password_needed", why)
        return account


def _opens(request: LoggedIn, account: AccountRecord) -> bool:
    if request.password:
        return request.password == account.password
    return request.login in account.logins


def _require_secure(player: Player) -> None:
    if player.insecure:
        raise insecure()


def _require_may_become(player: Player, account: AccountRecord | None) -> None:
    """A guest takes their place in a room with them, unless it is in a match."""
    room = player.room
    if player.queue is not None or (room and room.playing and player in room.players):
        raise Refused("busy", "You cannot log in from a match or a queue.")
    if room and player.account and (account is None or account.id != player.account):
        raise Refused("busy", f"This place is {player.name}'s. Log out or leave first.")
