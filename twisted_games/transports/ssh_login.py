"""Who gets a shell over SSH: anyone, but a registered name needs its password."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from twisted.conch.ssh import userauth
from twisted.conch.ssh.common import NS, getNS
from twisted.cred.error import UnauthorizedLogin
from twisted.internet.defer import Deferred, fail
from twisted.logger import Logger

from twisted_games import commands
from twisted_games.commands import is_key
from twisted_games.events import Refused
from twisted_games.interfaces import ISession
from twisted_games.text import clean
from twisted_games.transports.framing import decode

#: To type a password in.
PASSWORD_SECONDS = 120
#: Conch logs a dozen lines for each connection.
SILENT = Logger(observer=lambda event: None)  # type: ignore[arg-type]

_REGISTERED = "{} is a registered name. Give its password, or connect as someone else."


@dataclass
class Avatar:
    """Not frozen, since Conch sets an attribute of its own."""

    name: str
    password: str = field(repr=False)


class Login(userauth.SSHUserAuthServer):
    """It asks the server as a guest would, so the same limits hold."""

    _log = SILENT
    transport: Any
    _is_asking = _has_asked_for_password = False

    def serviceStarted(self) -> None:
        super().serviceStarted()  # type: ignore[no-untyped-call]
        self.supportedAuthentications = [b"password"]

    def tryAuth(self, kind: bytes, user: bytes, data: bytes) -> Deferred[Any]:
        if self._is_asking:
            return fail(UnauthorizedLogin())
        password = decode(getNS(data[1:])[0]) if kind == b"password" else ""
        return Deferred.fromCoroutine(self._try(decode(user), password))

    async def _try(
        self, name: str, password: str
    ) -> tuple[None, Avatar, Callable[[], None]]:
        self._is_asking = True
        ssh = self.transport
        session = ssh.factory.lines.hub.session(
            lambda event: None, address=ssh.transport.getPeer(), transient=True
        )
        try:
            if not await _is_registered(session, name):
                return None, Avatar(name, ""), lambda: None
            if not password:
                self._ask_for_password(name)
                raise UnauthorizedLogin
            await session.do(commands.Login(name, password))
            if not is_key(password):
                await session.do(commands.Logout())  # The shell logs in for itself.
            return None, Avatar(name, password), lambda: None
        except Refused as refusal:
            self._say(refusal.message)
            raise UnauthorizedLogin from None
        finally:
            self._is_asking = False
            session.close()

    def _ask_for_password(self, name: str) -> None:
        if not self._has_asked_for_password and self.transport.login_timer.active():
            self._has_asked_for_password = True
            self.transport.login_timer.reset(PASSWORD_SECONDS)
            self._say(_REGISTERED.format(clean(name)))

    def _say(self, text: str) -> None:
        banner = NS(f"{text}\r\n") + NS("en")
        self.transport.sendPacket(userauth.MSG_USERAUTH_BANNER, banner)


async def _is_registered(session: ISession, name: str) -> bool:
    try:
        await session.do(commands.Profile(name))
    except Refused:
        return False
    return True
