"""
Decides who gets a shell over SSH. Anyone does, but a registered name needs a password.

A client first tries to log in with no password. That succeeds unless its name is
registered, so a guest is never prompted. Names and passwords are checked through a
short session of the hub's, so the limits on logins are the same as on any other port.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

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

#: How long a player has to type a password.
PASSWORD_SECONDS = 120
#: A logger that drops everything. Conch would log a dozen lines for each connection.
SILENT = Logger(observer=lambda event: None)  # type: ignore[arg-type]

_REGISTERED = "{} is a registered name. Give its password, or connect as someone else."


@dataclass
class Avatar:
    """Who has logged in. It is not frozen, since Conch sets an attribute on it."""

    name: str
    password: str = field(repr=False)


class _Admission(NamedTuple):
    """The result of a login, in the form that Conch expects from a portal."""

    interface: None
    avatar: Avatar
    logout: Callable[[], None] = lambda: None


class Login(userauth.SSHUserAuthServer):
    """SSH's authentication service, for one connection."""

    _log = SILENT
    transport: Any
    _is_checking = False
    _has_asked_for_password = False

    def serviceStarted(self) -> None:
        """Offer passwords as the only method."""
        super().serviceStarted()  # type: ignore[no-untyped-call]
        self.supportedAuthentications = [b"password"]

    def tryAuth(self, kind: bytes, user: bytes, data: bytes) -> Deferred[Any]:
        """Check one attempt. Any that comes during the check is refused."""
        if self._is_checking:
            return fail(UnauthorizedLogin())
        password = ""
        if kind == b"password":
            sent, _ = getNS(data[1:])  # A flag comes first (RFC 4252, 8).
            password = decode(sent)
        return Deferred.fromCoroutine(self._check(decode(user), password))

    async def _check(self, name: str, password: str) -> _Admission:
        self._is_checking = True
        ssh = self.transport
        session = ssh.factory.lines.hub.session(
            lambda event: None, address=ssh.transport.getPeer(), transient=True
        )
        try:
            if not await _is_registered(session, name):
                return _Admission(None, Avatar(name, ""))
            if not password:
                self._ask_for_password(name)
                raise UnauthorizedLogin
            await session.do(commands.Login(name, password))
            if not is_key(password):
                # End the key that this login made. The shell logs in for itself.
                await session.do(commands.Logout())
            return _Admission(None, Avatar(name, password))
        except Refused as refusal:
            self._show_banner(refusal.message)
            raise UnauthorizedLogin from None
        finally:
            self._is_checking = False
            session.close()

    def _ask_for_password(self, name: str) -> None:
        if not self._has_asked_for_password and self.transport.login_timer.active():
            self._has_asked_for_password = True
            self.transport.login_timer.reset(PASSWORD_SECONDS)
            self._show_banner(_REGISTERED.format(clean(name)))

    def _show_banner(self, text: str) -> None:
        banner = NS(f"{text}\r\n") + NS("en")
        self.transport.sendPacket(userauth.MSG_USERAUTH_BANNER, banner)


async def _is_registered(session: ISession, name: str) -> bool:
    try:
        await session.do(commands.Profile(name))
    except Refused:
        return False
    return True
