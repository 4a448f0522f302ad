"""
Tokens stay on the server that holds the connection. The leader sees only their keys.

Since a lobby may need a new token for a session at any moment, its server makes a
few in advance, and sends their keys along with its requests.
"""

from collections.abc import Iterable
from random import Random

from msgspec.structs import replace

from twisted_games import commands
from twisted_games.commands import Request
from twisted_games.events import Hello
from twisted_games.lobby.players import Tokens, new_id, token_key
from twisted_games.lobby.requests import Enter
from twisted_games.lobby.snapshots import SessionSnapshot
from twisted_games.lobby.undo import Undo, UndoDict

_SPARES = 2


class Secrets:
    """A member's side."""

    def __init__(self, source: Random) -> None:
        self._source = source
        self._tokens: dict[int, dict[str, str]] = {}

    def hide(self, session: int, request: Request) -> Request:
        match request:
            case Enter(token=str(token)) | commands.Resume(token) if token:
                return replace(request, token=self._keep(session, token))
            case commands.Find("player", token):
                return replace(request, id=token_key(token))
        return request

    def spares(self, session: int, card: SessionSnapshot | None) -> tuple[str, ...]:
        """The keys of as many new tokens as the session is short of."""
        missing = range(len(card.spares) if card else 0, _SPARES)
        return tuple([self._keep(session, new_id(self._source)) for _ in missing])

    def reveal(self, session: int, hello: Hello) -> Hello:
        token = self._tokens.get(session, {}).get(hello.token)
        return replace(hello, token=token or new_id(self._source))

    def tidy(self, session: int, card: SessionSnapshot | None) -> None:
        """The session has no request under way, so only its card's tokens matter."""
        tokens = self._tokens.get(session, {})
        if card is None:
            self._tokens.pop(session, None)
        elif len(tokens) > 1 + len(card.spares):
            for key in tokens.keys() - {card.key, *card.spares}:
                del tokens[key]

    def _keep(self, session: int, token: str) -> str:
        self._tokens.setdefault(session, {})[key := token_key(token)] = token
        return key


class Keys(Tokens):
    """The leader's side, where a token is its own key."""

    def __init__(self, undo: Undo, source: Random) -> None:
        super().__init__(source)
        self.spares: UndoDict[int, tuple[str, ...]] = UndoDict(undo)
        #: The sessions whose spares may have changed since the last commit.
        self.touched: set[int] = set()

    def offer(self, session: int, keys: Iterable[str]) -> None:
        """Outside any batch, so it is not to be undone."""
        self.touched.add(session)
        held = self.spares.get(session, ())
        self.spares.update({session: tuple(dict.fromkeys([*held, *keys]))})

    def new(self, session: int | None) -> str:
        if session is None or not (spares := self.spares.get(session)):
            return token_key(super().new(session))
        self.spares[session] = spares[1:]
        self.touched.add(session)
        return spares[0]

    def key(self, token: str) -> str:
        return token
