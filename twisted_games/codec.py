"""Commands, events and views as JSON: for the wire, the store and other processes."""

from functools import reduce
from operator import or_
from types import ModuleType
from typing import Any

from msgspec import DecodeError, Raw
from msgspec.json import Decoder, Encoder

from twisted_games import events


def _as_builtin(value: object) -> str | float:
    """Convert a game's subclass of str, int or float, which msgspec does not take."""
    if isinstance(value, str):
        # Not str(value), which would call the subclass's own method, as of an enum.
        return str.__str__(value)
    if isinstance(value, int):
        return int(value)
    if isinstance(value, float):
        return float(value)
    raise TypeError(f"{value!r} cannot be sent")


#: Returns a value as JSON, in bytes. Raises TypeError if it is not plain data.
encode = Encoder(enc_hook=_as_builtin).encode


def kinds(base: type, *modules: ModuleType) -> list[type]:
    """
    List the concrete subclasses of `base` that `modules` hold, each once.

    A class counts as concrete if none of the others derives from it.
    """
    found: list[type] = []
    for module in modules:
        for value in vars(module).values():
            is_subclass = isinstance(value, type) and issubclass(value, base)
            if is_subclass and value not in found:
                found.append(value)
    parents = {parent for kind in found for parent in kind.__bases__}
    return [kind for kind in found if kind not in parents]


def decoder(base: type, *modules: ModuleType) -> Decoder[Any]:
    """Make a decoder that reads any of the `kinds`, which it tells apart by tag."""
    union = reduce(or_, kinds(base, *modules))
    return Decoder(union)


_event_decoder: Decoder[events.Event] = decoder(events.Event, events)


def decode_event(line: bytes | Raw) -> events.Event | None:
    """Return the event on a line, or None if it is text or an event not known here."""
    try:
        return _event_decoder.decode(line)
    except (DecodeError, UnicodeDecodeError):
        return None
