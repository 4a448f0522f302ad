"""Hashing and checking passwords, away from the reactor's thread."""

import string
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError
from twisted.cred.checkers import ICredentialsChecker
from twisted.cred.credentials import IUsernamePassword
from twisted.cred.error import UnauthorizedLogin
from twisted.internet.defer import Deferred, DeferredLock
from zope.interface import implementer

from twisted_games.events import Refused
from twisted_games.lobby.records import AccountRecord
from twisted_games.names import name_key
from twisted_games.server.threads import Threads

T = TypeVar("T")

#: OWASP's least for Argon2id: 19 MiB, two passes, one lane.
_HASHER = PasswordHasher(time_cost=2, memory_cost=19 * 1024, parallelism=1)
MOST_WAITING = 128
_SECONDS = 30.0
#: What people add to their name, to make it long enough for a password.
_PADDING = string.digits + string.punctuation + " "


@implementer(ICredentialsChecker)
class Passwords:
    """
    A `twisted.cred` checker, which also hashes new passwords.

    It computes one hash at a time, so that a flood takes one core and 19 MiB at most.
    The avatar id that it gives is the stored hash that matched. With that, the lobby
    can tell whether the password was changed while it was being checked.
    """

    credentialInterfaces = (IUsernamePassword,)

    def __init__(
        self,
        threads: Threads,
        look_up: Callable[[str], Awaitable[AccountRecord | None]],
    ) -> None:
        self._threads = threads
        self._look_up = look_up
        self._one_hash = DeferredLock()

    async def hash(self, password: str, name: str) -> str:
        """Hash a new password for the account `name`. Raises Refused if it is weak."""

        def check_and_hash() -> str:
            _require_hard_to_guess(password, name)
            return _HASHER.hash(password)

        return await self._in_turn(check_and_hash)

    def requestAvatarId(self, credentials: Any) -> Deferred[Any]:
        """Fire with the account's hash, or fail with UnauthorizedLogin."""
        name = credentials.username.decode()
        return Deferred.fromCoroutine(self._check(name, credentials.password))

    async def _check(self, name: str, password: bytes) -> bytes:
        account = await self._look_up(name)
        if account is not None:
            stored = account.password
            with suppress(VerificationError):
                await self._in_turn(partial(_HASHER.verify, stored, password))
                return stored.encode()
        raise UnauthorizedLogin

    async def _in_turn(self, work: Callable[[], T]) -> T:
        if len(self._one_hash.waiting) >= MOST_WAITING:
            raise Refused("too_fast", "Too many are logging in. Try again in a moment.")
        return await self._one_hash.run(
            self._threads.call, work, _SECONDS, low_priority=True
        )


def _require_hard_to_guess(password: str, name: str) -> None:
    # Not at the top: the lists take 6 MiB, and many servers have no accounts.
    from zxcvbn.frequency_lists import FREQUENCY_LISTS  # type: ignore[import-untyped]

    plain = name_key(password)
    own_name = name_key(name)
    if own_name in plain and not plain.replace(own_name, "").strip(_PADDING):
        raise Refused("bad_password", "That is your name. Choose another password.")
    common = FREQUENCY_LISTS["passwords"]
    is_common = plain in common or plain.rstrip("!.?") in common
    if is_common or len(set(plain)) < 3:
        raise Refused("bad_password", "That password is too common. Choose another.")
