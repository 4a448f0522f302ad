"""
The commands that hold a secret, or make one.

The lobby is asked whether such a command may go ahead. Then its password is hashed
or checked, and the lobby is given the hashes. The secrets themselves stay here, and
are put into the lobby's answer on its way to the session.

An address has one password under way at a time. So a flood from one address does not
make others wait, and a class that logs in together is not taken for many failures.
"""

import secrets
from collections.abc import Callable

from msgspec.structs import replace
from twisted.cred.credentials import UsernamePassword
from twisted.cred.error import UnauthorizedLogin
from twisted.internet.defer import Deferred

from twisted_games import commands, events
from twisted_games.commands import KEY_PREFIX, Request, is_key
from twisted_games.events import Error, Event, Refused, closed
from twisted_games.lobby import requests
from twisted_games.lobby.players import token_key
from twisted_games.lobby.snapshots import Card
from twisted_games.server.address_turns import AddressTurns
from twisted_games.server.passwords import Passwords
from twisted_games.server.transactions import Outcome

#: Nothing in it can be misread, when a host passes a password on.
_LETTERS = "abcdefghjkmnpqrstuvwxyz23456789"


class Logins:
    def __init__(
        self,
        passwords: Passwords,
        submit: Callable[[int, Request], None],
        card: Callable[[int], Card | None],
        turns: AddressTurns,
    ) -> None:
        self._passwords = passwords
        self._submit = submit
        self._card = card
        self._turns = turns
        #: By session: who waits for the lobby, and the secret for its answer.
        self.waiting: dict[int, tuple[Deferred[Error | None], str]] = {}

    async def register(self, session: int, command: commands.Register) -> None:
        async def work() -> None:
            await self.ask(session, requests.Attempt("register"))
            hashed, key = await self._hash_new(session, command.password), _new_key()
            await self.ask(session, requests.Registered(hashed, token_key(key)), key)

        await self._turns.run(session, work)

    async def log_in(self, session: int, command: commands.Login) -> None:
        async def with_key(key: str, hashed: str) -> None:
            logged_in = requests.LoggedIn(command.name, token_key(key), hashed)
            await self.ask(session, logged_in, key)

        async def with_password() -> None:
            await self.ask(session, requests.Attempt("login", command.name))
            given = UsernamePassword(command.name.encode(), command.secret.encode())
            try:
                hashed = await self._passwords.requestAvatarId(given)
            except UnauthorizedLogin:
                raise Refused(*requests.BAD_LOGIN) from None
            await with_key(_new_key(), hashed.decode())

        if is_key(command.secret):
            await with_key(command.secret, "")
        else:
            await self._turns.run(session, with_password)

    async def change_password(self, session: int, command: commands.Password) -> None:
        async def work() -> None:
            await self.ask(session, requests.Attempt("password"))
            hashed, key = await self._hash_new(session, command.password), _new_key()
            changed = requests.PasswordChanged(hashed, token_key(key))
            await self.ask(session, changed, key)

        await self._turns.run(session, work)

    async def reset(self, session: int, command: commands.Reset) -> None:
        await self.ask(session, requests.MayChange(command.name))
        letters = "".join(secrets.choice(_LETTERS) for _ in range(12))
        password = f"{letters[:4]}-{letters[4:8]}-{letters[8:]}"
        hashed = await self._passwords.hash(password, command.name)
        await self.ask(session, requests.PasswordReset(command.name, hashed), password)

    async def _hash_new(self, session: int, password: str) -> str:
        if (card := self._card(session)) is None:
            raise closed()
        return await self._passwords.hash(password, card.name)

    async def ask(self, session: int, request: Request, secret: str = "") -> None:
        """Have the lobby carry out one step of the session's command, or raise."""
        done: Deferred[Error | None] = Deferred()
        self.waiting[session] = done, secret
        self._submit(session, request)
        if (error := await done) is not None:
            raise error.refused()

    def take_answers(
        self, outcome: Outcome
    ) -> list[tuple[Deferred[Error | None], Error | None]]:
        """Fill in the secrets. Returns what to fire in place of settling sessions."""
        answered = [session for session in outcome.settled if session in self.waiting]
        for at, (sessions, event) in enumerate(outcome.events):
            if isinstance(event, events.Account | events.Password):
                secret = self.waiting[sessions[0]][1]
                outcome.events[at] = sessions, _with_secret(event, secret)
        return [(self.waiting.pop(s)[0], outcome.settled.pop(s)) for s in answered]


def _new_key() -> str:
    return KEY_PREFIX + secrets.token_urlsafe(32)


def _with_secret(event: events.Account | events.Password, secret: str) -> Event:
    field = "key" if isinstance(event, events.Account) else "password"
    return replace(event, **{field: secret})
