"""
What a server prints when it starts: where it listens, how to join, and how to begin.

    Listening on 0.0.0.0:5000
    To join: twisted-games play GAME localhost 5000
    To join: nc localhost 5000
    In netcat: Type START to begin.

Scripts read the "Listening on" lines to learn the ports, so their form must not change.
"""

import shlex
from collections.abc import Sequence

from twisted_games.engine.rules import Rules
from twisted_games.interfaces import IGameFactory
from twisted_games.protocols import NativeProtocol
from twisted_games.tap.listeners import ALL_ADDRESSES, Place, Port, is_proxied, is_tls


class Banner:
    """Collects the lines for a server of `games`, whose own port `factory` serves."""

    def __init__(self, games: Sequence[type[Rules]], factory: IGameFactory) -> None:
        protocol = getattr(factory, "protocol", None)
        is_native = isinstance(protocol, type) and issubclass(protocol, NativeProtocol)
        has_own_client = getattr(factory.game, "has_own_client", False)
        #: Whether `twisted-games play` can speak the protocol of the game's own port.
        self._has_client = is_native or has_own_client
        self._how_to_begin: str = getattr(protocol, "how_to_begin", "")
        if has_own_client and self._how_to_begin:
            # That client has prompts of its own, and takes other words.
            self._how_to_begin = f"In netcat: {self._how_to_begin}"
        self._game = games[0].name if len(games) == 1 else "GAME"
        self._listening: list[str] = []
        self._web_and_ssh: list[str] = []
        self._own_port: list[str] = []

    def add(self, way: str, port: Port, place: Place) -> None:
        """Note an open port. `way` is tcp, web, ssh, admin or metrics."""
        suffix = "" if way == "tcp" else f" ({way})"
        self._listening.append(f"Listening on {place}{suffix}")
        if is_proxied(port):
            return  # Players come through the proxy, whose address is not known.
        if place.host == ALL_ADDRESSES:
            place = place._replace(host="localhost")

        if way == "tcp":
            self._own_port += self._commands_for_own_port(place, is_tls(port))
        elif way == "web" and place.path is None:
            scheme = "https" if is_tls(port) else "http"
            self._web_and_ssh.append(f"{scheme}://{place}/")
        elif way == "ssh" and place.path is None:
            self._web_and_ssh.append(f"ssh -p {place.port} YOURNAME@{place.host}")

    def _commands_for_own_port(self, place: Place, has_tls: bool) -> list[str]:
        if place.path is not None:
            return [f"nc -U {shlex.quote(place.path)}"]
        client = f"twisted-games play {self._game} {place.host} {place.port}"
        plain = f"nc {place.host} {place.port}"
        if has_tls:
            client += " --tls"
            plain = f"openssl s_client -quiet -connect {place}"
        return [client, plain] if self._has_client else [plain]

    def text(self, hints: bool) -> str:
        """The whole banner or, without `hints`, only where the server listens."""
        lines = list(self._listening)
        if hints:
            # The game's own port comes last, since `how_to_begin` is about that port.
            for command in self._web_and_ssh + self._own_port:
                lines.append(f"To join: {command}")
            if self._how_to_begin:
                lines.append(self._how_to_begin)
        return "\n".join(lines)
