"""
The values that pass through the database between a cluster's servers, as JSON.

The package `cluster` explains what they are for. They are defined here because their
shape is a part of the version that a server must have to use the store.
"""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

from msgspec import Raw, Struct
from msgspec.json import Decoder

from twisted_games import commands, events
from twisted_games.codec import decoder, encode
from twisted_games.commands import Request
from twisted_games.lobby import requests
from twisted_games.lobby.batch import Receipt
from twisted_games.lobby.snapshots import SessionSnapshot

R = TypeVar("R", bound=Request)

#: The snapshots that have changed, by session. None is for one that has left the lobby.
ChangedSnapshots = dict[int, SessionSnapshot | None]


class NumberedRequest(Struct, Generic[R], frozen=True, array_like=True, gc=False):
    """A session's request, on its way to the leader."""

    #: Counts up on each server, so that the leader knows one that is sent again.
    number: int
    session: int
    request: R
    #: The keys of new tokens that the session's server has reserved for it.
    reserved_token_keys: tuple[str, ...]


class EncodedMessage(Struct, frozen=True, array_like=True, gc=False):
    """An event that is encoded once, for all the servers whose sessions get it."""

    #: All who get it, on any server.
    sessions: tuple[int, ...]
    #: The event as JSON, or `NOT_STORED`.
    event: Raw


#: Keeps the place of an event that travels in the commit's `Answers` instead.
NOT_STORED = Raw(b"null")


class OutboxRow(Struct, omit_defaults=True, gc=False):
    """What one commit has for one server's sessions."""

    messages: list[EncodedMessage] = []
    receipts: list[Receipt] = []
    snapshots: ChangedSnapshots = {}
    #: Whether the commit deleted an account, whose name earlier rows may hold.
    deletes_an_account: bool = False


class Answers(Struct, array_like=True, gc=False):
    """The events that were left out of one outbox row, in order."""

    row_number: int
    events: list[Raw]


_request_decoder = decoder(Request, commands, requests)
_event_decoder = decoder(events.Event, events)
#: The union of all classes of request, which is made at run time.
_AnyRequest: Any = _request_decoder.type

#: All that one server may have to decode from another.
TYPES = (
    NumberedRequest[_AnyRequest],
    OutboxRow,
    Answers,
    _event_decoder.type,
)

decode_requests: Callable[[bytes], list[NumberedRequest[Request]]] = Decoder(
    list[NumberedRequest[_AnyRequest]]
).decode
decode_event: Callable[[Raw], events.Event] = _event_decoder.decode
decode_outbox_row = Decoder(OutboxRow).decode
decode_answers = Decoder(Answers).decode
decode_snapshot = Decoder(SessionSnapshot).decode


def require_decodable(request: Request) -> None:
    """
    Raise an exception unless the leader could decode `request`.

    Many sessions' requests travel in one message, which one bad request would spoil.
    """
    _request_decoder.decode(encode(request))
