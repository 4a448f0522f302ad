"""
Whether a connection may carry a password.

It may if nobody on the way can read it: it is encrypted, or it never leaves this
machine. A connection to a PROXY protocol port counts too. Such a port is behind the
host's own balancer, which ends TLS and has no header in which to say so.

A transport that lies inside another, as a WebSocket or an SSH shell does, knows more
than its socket shows. It gives its own answer in an attribute, `is_secure`.
"""

from typing import Any

from twisted.internet.interfaces import ISSLTransport
from twisted.protocols.policies import ProtocolWrapper

from twisted_games.addresses import is_local, peer_of

#: The class of its wrapper has no public name.
_PROXY_PROTOCOL_PACKAGE = "twisted.protocols.haproxy"


def is_secure(transport: Any) -> bool:
    own_answer: bool | None = getattr(transport, "is_secure", None)
    if own_answer is not None:
        return own_answer
    return is_protected(transport) or is_local(peer_of(transport.getPeer()))


def is_protected(transport: Any) -> bool:
    """Whether it is secure wherever its peer is."""
    return ISSLTransport.providedBy(transport) or _speaks_proxy_protocol(transport)


def _speaks_proxy_protocol(transport: Any) -> bool:
    while isinstance(transport, ProtocolWrapper):
        if type(transport).__module__.startswith(_PROXY_PROTOCOL_PACKAGE):
            return True
        transport = transport.transport
    return False
