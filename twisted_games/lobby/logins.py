"""
Registering, logging in and out, and changing a password.

Hashing a password is slow, so `server/logins.py` does it in a thread, between two
requests to the lobby:

1. `Attempt` asks whether the session may try. This is where guessers are stopped.
2. `Registered`, `LoggedIn` or `PasswordChanged` brings the hashes. The lobby may have
   changed in the meantime, so the checks are made again. A wrong password never gets
   this far, which is why an attempt is counted as a failure in advance.

Each time that an account is opened with its password, it gains a *login*, whose key
opens it again without the password. The lobby sees only hashes of passwords and keys.
"""

import re

from msgspec.structs import replace

from twisted_games import commands
from twisted_games.addresses import address_key
from twisted_games.events import Account, Notice, Presence, Refused, insecure
from twisted_games.lobby import matchmaking
from twisted_games.lobby.arrivals import Arrivals
from twisted_games.lobby.guesses import Allowance, LoginTarget, PasswordBackoff
from twisted_games.lobby.lobby import Lobby
from twisted_games.lobby.queries import remind_of_seats
from twisted_games.lobby.records import AccountRecord, Visitor
from twisted_games.lobby.requests import (
    BAD_LOGIN,
    Attempt,
    LoggedIn,
    PasswordChanged,
    Registered,
)
from twisted_games.lobby.rooms import Player, Room
from twisted_games.names import likenesses

#: An account has this many logins at most. One more ends the longest unused.
MOST_LOGINS = 100
#: For this many seconds after giving the password, a player may change it.
_PASSWORD_CHANGE_SECONDS = 300

_RESERVED_NAME = re.compile(r"(guest|bot)-[0-9]+|operator")


class Logins:
    """Handles the requests by which players use their accounts."""

    def __init__(self, lobby: Lobby, arrivals: Arrivals) -> None:
        self._lobby = lobby
        self._accounts = lobby.accounts
        self._arrivals = arrivals
        self._new_passwords = Allowance(lobby.batch, "Too many new passwords.")
        self._failed_logins = Allowance(lobby.batch, "Too many failed logins.")
        self._backoff = PasswordBackoff(lobby.batch)

    # Before the hashing

    def attempt(self, player: Player, request: Attempt) -> None:
        """Raise Refused unless the player may have a password hashed."""
        _require_secure(player)
        if request.kind == "login":
            self._attempt_login(player, request.name)
            return
        if request.kind == "register":
            self._require_may_register(player)
        else:
            self._require_recent_password(player)
        self._new_passwords.require_some(player)

    def _attempt_login(self, player: Player, name: str) -> None:
        account = self._accounts.named(name)
        _require_may_log_in(player, account)
        if account is None or not self._is_expected(player, account):
            self._failed_logins.require_some(player)
        if account is not None and not self._is_urgent(player, account):
            self._backoff.count_try(self._target(player, account))
        self._failed_logins.use(player)
        player.has_tried_a_password = True

    def _is_expected(self, player: Player, account: AccountRecord) -> bool:
        """Whether the login is likely, so that its address's failures are ignored."""
        players = self._lobby.roster.of_account(account.id)
        is_in_a_room = any(other.room is not None for other in players)
        return is_in_a_room or self._is_familiar(player, account)

    def _is_familiar(self, player: Player, account: AccountRecord) -> bool:
        """Whether the account has used this player's address in the last day."""
        visitor = Visitor(address_key(player.peer), account.id)
        return self._lobby.visits.is_recent(visitor)

    def _is_urgent(self, player: Player, account: AccountRecord) -> bool:
        """
        Whether this try skips the backoff, because the account is about to lose a seat.

        Each connection from a familiar address gets one such try. Otherwise a classmate
        could win by guessing passwords, which would keep the account's owner out until
        their grace is over.
        """
        if player.has_tried_a_password or not self._is_familiar(player, account):
            return False
        players = self._lobby.roster.of_account(account.id)
        return any(self._lobby.absences.is_holding_up_a_match(one) for one in players)

    def _target(self, player: Player, account: AccountRecord) -> LoginTarget:
        """
        Say what a try is counted against.

        A familiar address has a count of its own. So have a few others while it is the
        account's move, since its owner may be coming back from anywhere.
        """
        own = LoginTarget(account.id, address_key(player.peer))
        if self._is_familiar(player, account):
            return own
        players = self._lobby.roster.of_account(account.id)
        must_come_back = any(map(self._lobby.absences.is_away_on_their_move, players))
        if must_come_back and self._backoff.has_room_for(own):
            return own
        return LoginTarget(account.id, None)

    # After the hashing

    def register(self, player: Player, request: Registered) -> None:
        """Turn a guest into an account with the same name."""
        self._require_may_register(player)
        self._new_passwords.use(player)
        # It takes the guest's id, so that their seat, kicks and history carry over.
        account = AccountRecord(player.id, player.name, request.password)
        self._become(player, account, request.login, gave_password=True)

    def log_in(self, player: Player, request: LoggedIn) -> None:
        """Log a player in by a password or a key. A guest stays in their room."""
        _require_secure(player)
        account = self._accounts.named(request.name)
        _require_may_log_in(player, account)
        if account is None or not _opens(request, account):
            raise Refused(*BAD_LOGIN)
        gave_password = bool(request.password)
        if gave_password:
            self._failed_logins.give_back(player)
            self._backoff.succeeded(self._target(player, account))
        if self._lobby.bans.kind_on(account.id) == "ban":
            raise Refused("banned", "That account is banned.")

        room = player.room
        if room is not None and not player.account:
            self._keep_one_place(player, account, room)
        if not player.account:
            # This may be the next person at a computer where a muted one logged out.
            player.muted_as = ()
        self._become(player, account, request.login, gave_password)
        if room is not None and player.room is None:
            matchmaking.take_seat_back(self._lobby, player, room)
        if player.paced:
            remind_of_seats(self._lobby, player)

    def _keep_one_place(
        self, guest: Player, account: AccountRecord, room: Room
    ) -> None:
        """
        See that the account has one place in the room, once this guest has logged in.

        If it has a seat there, the guest gives up their own place, and the caller gives
        them that seat. If it is only watching, the guest's place is the one that stays.
        """
        lobby = self._lobby
        if account.id in room.kicked:
            raise Refused("kicked", "The host of this room sent that account out.")
        member = lobby.member_of_account(room, account.id)
        if member is not None and member in room.players:
            if member.away:
                # The guest will be outside the room when it is told of this return.
                lobby.batch.tell([guest], Presence(member.name, True))
            lobby.withdraw(guest, by_choice=False)
            return
        matchmaking.require_below_room_limit(lobby, account.id)
        if member is not None:
            matchmaking.remove_as_replaced(lobby, member)

    def change_password(self, player: Player, request: PasswordChanged) -> None:
        """Set a new password, which ends every earlier login and token."""
        account = self._require_recent_password(player)
        self._new_passwords.use(player)
        account = replace(account, password=request.password, logins=())
        self._arrivals.renew_token(player)
        self._lobby.batch.tell([player], Notice("done", "The password is changed."))
        self._become(player, account, request.login, gave_password=True)

    def _become(
        self, player: Player, account: AccountRecord, login: str, gave_password: bool
    ) -> None:
        """Log the player in, once every check has passed, and save the account."""
        lobby = self._lobby
        was_a_guest = not player.account
        player.muted_as = lobby.bans.muted_ids(player)
        player.barred = False
        player.password_given_at = lobby.batch.now if gave_password else None
        lobby.roster.log_in(player, account.id, account.name, login)
        lobby.visits.note(player)

        # Using the latest login again saves nothing, and so works on a full disk.
        if account.logins[-1:] != (login,):
            others = [other for other in account.logins if other != login]
            self.save(replace(account, logins=(*others, login)[-MOST_LOGINS:]))
        lobby.batch.tell([player], Account(account.name, ""))
        if player.room is not None:
            lobby.batch.save_member(player, player.room)
            if was_a_guest:
                lobby.seating.announce_identity(player, player.room)

    # Ending logins

    def log_out(self, player: Player, command: commands.Logout) -> None:
        """Carry out LOGOUT, which ends this login on every connection that uses it."""
        account = self._accounts.of(player)
        self._arrivals.become_guest(player)
        others = tuple(login for login in account.logins if login != player.login)
        self.save(replace(account, logins=others))

    def save(self, account: AccountRecord) -> None:
        """Save an account, and log out the sessions whose logins it no longer has."""
        self._accounts.save(account)
        for player in self._lobby.roster.of_account(account.id):
            if player.session is not None and player.login not in account.logins:
                notice = Notice("logged_out", f"You are logged out of {account.name}.")
                self._lobby.batch.tell([player], notice)
                self._arrivals.become_guest(player)

    # Checks

    def _require_may_register(self, player: Player) -> None:
        self._lobby.bans.require_unbarred(player.peer)
        if player.account:
            raise Refused("busy", f"You are already logged in, as {player.name}.")
        if any(_RESERVED_NAME.fullmatch(key) for key in likenesses(player.name)):
            how = "/RENAME" if player.room else "NAME"
            raise Refused(
                "bad_name",
                f"{player.name} cannot be registered. Choose a name first, with {how}.",
            )
        if self._accounts.has_name_like(player.name):
            raise Refused("name_taken", f"The name {player.name} is taken.")

    def _require_recent_password(self, player: Player) -> AccountRecord:
        """Return the player's account. A token or a key alone may not take it over."""
        account = self._accounts.of(player)
        given_at = player.password_given_at
        now = self._lobby.batch.now
        if given_at is None or now - given_at > _PASSWORD_CHANGE_SECONDS:
            is_busy = player.queue or (player.room and player.room.playing)
            leave = "LEAVE, and " if is_busy else ""
            why = f"First {leave}give the old password: /LOGIN {account.name}:password"
            raise Refused("password_needed", why)
        return account


def _opens(request: LoggedIn, account: AccountRecord) -> bool:
    """Whether the account still has the password or the login that was checked."""
    if request.password:
        return request.password == account.password
    return request.login in account.logins


def _require_secure(player: Player) -> None:
    if player.insecure:
        raise insecure()


def _require_may_log_in(player: Player, account: AccountRecord | None) -> None:
    """A running match keeps its players, and an account's place stays its own."""
    room = player.room
    is_in_a_match = room is not None and room.playing and player in room.players
    if is_in_a_match or player.queue is not None:
        raise Refused("busy", "You cannot log in from a match or a queue.")
    is_own_account = account is not None and account.id == player.account
    if room is not None and player.account and not is_own_account:
        raise Refused("busy", f"This place is {player.name}'s. Log out or leave first.")
