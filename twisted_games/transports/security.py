"""
Decides whether a connection may carry a password.

It may if nobody on the way can read it: it is encrypted, or it never leaves this
machine. A connection to a PROXY protocol port counts too. Such a port is behind the
host's own balancer, which ends TLS and has no header in which to say so.

A tunnel, such as a WebSocket or an SSH shell, knows more than its socket shows. It
gives its own answer, in `ITunnel.is_secure`.
"""

from twisted.internet.interfaces import ISSLTransport

from twisted_games.addresses import is_local, peer_of
from twisted_games.transports.sockets import Socket, layers_of

#: The class of Twisted's wrapper for the PROXY protocol has no public name.
_PROXY_PROTOCOL_PACKAGE = "twisted.protocols.haproxy"


def is_secure(socket: Socket) -> bool:
    """Whether the way from the socket's peer may carry a password."""
    return is_protected(socket) or is_local(peer_of(socket.getPeer()))


def is_protected(socket: Socket) -> bool:
    """Whether the socket is secure wherever its peer is."""
    if ISSLTransport.providedBy(socket):
        return True
    modules = [type(layer).__module__ for layer in layers_of(socket)]
    return any(module.startswith(_PROXY_PROTOCOL_PACKAGE) for module in modules)
