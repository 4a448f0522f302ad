"""
The commands that hold a secret, or make one.

Each takes three steps. First the lobby is asked whether the command may go ahead. Then
its password is hashed or checked, in a thread. Last, the lobby is given the hashes. So
no password or key ever enters the lobby, the store, or another server of a cluster.

An address has one password under way at a time. So a flood from one address does not
make others wait, and a class that logs in together is not taken for many failures.
"""

import secrets
from collections.abc import Callable

from twisted.cred.credentials import UsernamePassword
from twisted.cred.error import UnauthorizedLogin

from twisted_games import commands
from twisted_games.commands import KEY_PREFIX, is_key
from twisted_games.events import Refused, closed
from twisted_games.lobby import requests
from twisted_games.lobby.players import token_key
from twisted_games.lobby.snapshots import SessionSnapshot
from twisted_games.scheduler import Pool, TaskGroup
from twisted_games.server.passwords import Passwords
from twisted_games.server.sessions import Session

#: None of these can be misread, when a host passes a password on.
_PASSWORD_LETTERS = "abcdefghjkmnpqrstuvwxyz23456789"


class Logins:
    """The answerers of REGISTER, LOGIN, PASSWORD and RESET. Each may raise Refused."""

    def __init__(
        self,
        passwords: Passwords,
        snapshot: Callable[[int], SessionSnapshot | None],
        tasks: TaskGroup,
    ) -> None:
        self._passwords = passwords
        self._snapshot = snapshot
        self._pool = Pool(tasks, places_per_address=1)

    async def register(self, session: Session, command: commands.Register) -> None:
        """Make an account of the session's name, and give the session a key to it."""
        async with self._pool.place(session.peer):
            session.require_listening()
            await session.ask_lobby(requests.Attempt("register"))
            hashed = await self._hash_new_password(session, command.password)
            key = _new_key()
            await session.ask_lobby(requests.Registered(hashed, token_key(key)), key)

    async def log_in(self, session: Session, command: commands.Login) -> None:
        """Log in with a key, or with the password, which earns a new key."""
        if is_key(command.secret):
            # A key cannot be guessed, so it needs no slow hash and no turn.
            key = command.secret
            logged_in = requests.LoggedIn(command.name, token_key(key), password="")
            await session.ask_lobby(logged_in, key)
            return

        async with self._pool.place(session.peer):
            session.require_listening()
            await session.ask_lobby(requests.Attempt("login", command.name))
            given = UsernamePassword(command.name.encode(), command.secret.encode())
            try:
                hashed = await self._passwords.requestAvatarId(given)
            except UnauthorizedLogin:
                raise Refused(*requests.BAD_LOGIN) from None
            key = _new_key()
            logged_in = requests.LoggedIn(command.name, token_key(key), hashed.decode())
            await session.ask_lobby(logged_in, key)

    async def change_password(
        self, session: Session, command: commands.Password
    ) -> None:
        """Replace the password, and give this session the account's only key."""
        async with self._pool.place(session.peer):
            session.require_listening()
            await session.ask_lobby(requests.Attempt("password"))
            hashed = await self._hash_new_password(session, command.password)
            key = _new_key()
            changed = requests.PasswordChanged(hashed, token_key(key))
            await session.ask_lobby(changed, key)

    async def reset(self, session: Session, command: commands.Reset) -> None:
        """For an admin: give an account a random password, and tell the admin."""
        await session.ask_lobby(requests.MayChange(command.name))
        password = _new_password()
        hashed = await self._passwords.hash(password, command.name)
        await session.ask_lobby(requests.PasswordReset(command.name, hashed), password)

    async def _hash_new_password(self, session: Session, password: str) -> str:
        player = self._snapshot(session.id)
        if player is None:
            raise closed()
        return await self._passwords.hash(password, player.name)


def _new_key() -> str:
    return KEY_PREFIX + secrets.token_urlsafe(32)


def _new_password() -> str:
    letters = "".join(secrets.choice(_PASSWORD_LETTERS) for _ in range(12))
    return f"{letters[:4]}-{letters[4:8]}-{letters[8:]}"
