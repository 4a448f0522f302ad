"""
How the leader's lobby gives out tokens that it never sees.

A token is the secret with which a player resumes a session, and its *key* is its hash.
Tokens stay on the server that holds the player's connection. That server replaces a
token by its key in each request, and a key by its token in each `Hello`. So to the
leader's lobby, a token and its key are the same thing.

The lobby may need a new token for a session at any moment, as when the player is logged
out from elsewhere. So the session's server reserves a few tokens in advance, and sends
their keys along with its requests. The session's snapshot lists those that are unused.
"""

from collections.abc import Iterable
from random import Random

from msgspec.structs import replace

from twisted_games.commands import Find, Request, Resume
from twisted_games.events import Hello
from twisted_games.lobby.batch import Batch
from twisted_games.lobby.players import Tokens, new_id, token_key
from twisted_games.lobby.requests import Enter
from twisted_games.lobby.snapshots import SessionSnapshot
from twisted_games.lobby.undo import UndoDict

_RESERVED_PER_SESSION = 2


class MembersTokens:
    """The tokens of one server's sessions."""

    def __init__(self, source: Random) -> None:
        self._source = source
        #: For each session, its tokens by their keys.
        self._tokens: dict[int, dict[str, str]] = {}

    def hide(self, session: int, request: Request) -> Request:
        """Return the request with a key in the place of any token."""
        if isinstance(request, Enter | Resume) and request.token:
            return replace(request, token=self._keep(session, request.token))
        if isinstance(request, Find) and request.kind == "player":
            return replace(request, id=token_key(request.id))
        return request

    def reveal(self, session: int, hello: Hello) -> Hello:
        """Return the greeting with the token in the place of its key."""
        token = self._tokens.get(session, {}).get(hello.token)
        # If the reserved tokens ran out, the session gets one that resumes nothing.
        return replace(hello, token=token or new_id(self._source))

    def reserve(
        self, session: int, snapshot: SessionSnapshot | None
    ) -> tuple[str, ...]:
        """Make as many tokens as the session is short of, and return their keys."""
        unused = len(snapshot.reserved_token_keys) if snapshot else 0
        missing = range(_RESERVED_PER_SESSION - unused)
        return tuple([self._keep(session, new_id(self._source)) for _ in missing])

    def discard_unneeded(self, session: int, snapshot: SessionSnapshot | None) -> None:
        """Keep only the snapshot's tokens. The session must have no request waiting."""
        if snapshot is None:
            self._tokens.pop(session, None)
            return
        tokens = self._tokens.get(session, {})
        if len(tokens) > 1 + len(snapshot.reserved_token_keys):
            for key in tokens.keys() - {snapshot.key, *snapshot.reserved_token_keys}:
                del tokens[key]

    def _keep(self, session: int, token: str) -> str:
        key = token_key(token)
        self._tokens.setdefault(session, {})[key] = token
        return key


class LeadersTokens(Tokens):
    """The source of tokens for the leader's lobby, which gives it reserved keys."""

    def __init__(self, batch: Batch, source: Random) -> None:
        super().__init__(source)
        #: By session. A rollback gives back the keys that its batch has used.
        self._reserved: UndoDict[int, tuple[str, ...]] = UndoDict(batch.undo)
        #: The sessions whose keys may have changed. Whoever saves them clears this.
        self.changed_sessions: set[int] = set()

    def new(self, session: int | None) -> str:
        """Use up one of the session's keys. Without one, make a key with no token."""
        if session is None or not self.reserved_for(session):
            return token_key(super().new(session))
        key, *others = self._reserved[session]
        self._reserved[session] = tuple(others)
        self.changed_sessions.add(session)
        return key

    def key(self, token: str) -> str:
        """Return `token` itself, since its member has already hashed it."""
        return token

    def reserved_for(self, session: int) -> tuple[str, ...]:
        """Return the session's keys that are still unused."""
        return self._reserved.get(session, ())

    # These two are called between batches. They use the plain dict's methods, which no
    # rollback reverses.

    def add_reserved(self, session: int, keys: Iterable[str]) -> None:
        """Take keys that the session's server has sent, perhaps for the second time."""
        without_repeats = dict.fromkeys([*self.reserved_for(session), *keys])
        self._reserved.update({session: tuple(without_repeats)})
        self.changed_sessions.add(session)

    def forget(self, session: int) -> None:
        """Drop the keys of a session that is not in the lobby."""
        self._reserved.pop(session, None)
