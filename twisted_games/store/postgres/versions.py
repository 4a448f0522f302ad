"""
Keeping servers of another version out of a cluster.

Two servers can work together if they have the same store format, and if their messages
have the same shape. `VERSION` is a checksum of both. It is computed, so that nobody has
to remember to raise it, and releases that change neither can run side by side.

The leader's channel begins with that checksum, so the row in `leader` always says which
version the cluster runs. Only a server that is starting may change that, and only while
no other is connected. A server that was cut off meanwhile finds the change when it is
back, and stops taking part before it has read or written anything.
"""

from collections.abc import Iterable
from zlib import crc32

from msgspec.inspect import Field, TupleType, Type, UnionType, multi_type_info

from twisted_games.codec import encode
from twisted_games.store.interface import FORMAT, StoreError
from twisted_games.store.postgres import messages, schema
from twisted_games.store.postgres.connection import Connection

# The attributes of msgspec's descriptions of types that say how a value is encoded.
_CONSTANTS = ("tag", "array_like", "values")
_INNER_TYPES = ("type", "item_type", "key_type", "value_type")


def checksum_of_types(types: Iterable[object]) -> str:
    """Return a checksum that changes with any tag, field or type within `types`."""
    shapes = [_shape(described, set()) for described in multi_type_info(types)]
    return f"{crc32(encode([FORMAT, shapes])):08x}"


def _shape(described: Type, enclosing: set[int]) -> str:
    """Describe a type. `enclosing` has the ids of those that it lies within."""
    if id(described) in enclosing:
        return "itself"
    enclosing = enclosing | {id(described)}

    parts = []
    for name in _CONSTANTS:
        if hasattr(described, name):
            parts.append(f"{name}={getattr(described, name)!r}")
    fields: Iterable[Field] = getattr(described, "fields", ())
    for field in fields:
        parts.append(f"{field.encode_name}: {_shape(field.type, enclosing)}")
    for name in _INNER_TYPES:
        if hasattr(described, name):
            parts.append(_shape(getattr(described, name), enclosing))
    if isinstance(described, TupleType):
        parts += [_shape(item, enclosing) for item in described.item_types]
    if isinstance(described, UnionType):  # Its order means nothing, and may vary.
        parts += sorted(_shape(member, enclosing) for member in described.types)
    return f"{type(described).__name__}({', '.join(parts)})"


VERSION = checksum_of_types(messages.TYPES)


class OtherVersion(Exception):
    """The cluster has changed to another version since this server started."""


def channel_prefix() -> str:
    """Return how the channel of each leader of this version begins."""
    return f"tg_{VERSION}_"


def require_same_version(leaders_channel: str) -> None:
    """Raise OtherVersion unless this is the channel of a leader of this version."""
    if not leaders_channel.startswith(channel_prefix()):
        raise OtherVersion


def leaders_channel(db: Connection) -> str:
    """Return the channel of the server that leads, or that led last."""
    [(channel,)] = db.execute("SELECT channel FROM leader")
    return str(channel)


def claim_cluster(db: Connection, location: str) -> None:
    """Make this version the cluster's, or raise StoreError if another still runs."""
    with db.transaction():
        [(channel,)] = db.execute("SELECT channel FROM leader FOR UPDATE")
        if channel.startswith(channel_prefix()):
            return
        if schema.has_connected_servers(db):
            raise StoreError(
                f"servers of another version of twisted_games are using {location}: "
                "stop all of those first, or install their version here"
            )
        # This version could not read their snapshots and outbox rows.
        db.execute(schema.FORGET_ALL_SERVERS)
        db.execute("UPDATE leader SET pid = 0, channel = %s", [channel_prefix()])
