"""Commands, events and views as JSON: for the wire, the store and other processes."""

from functools import reduce
from operator import or_
from types import ModuleType
from typing import Any

from msgspec import DecodeError, Raw
from msgspec.json import Decoder, Encoder

from twisted_games import events


def _plain(value: object) -> str | float:
    """A game may use subclasses of str, int and float, which msgspec does not take."""
    if isinstance(value, str):
        return str.__str__(value)
    if isinstance(value, int):
        return int(value)
    if isinstance(value, float):
        return float(value)
    raise TypeError(f"{value!r} cannot be sent")


encode = Encoder(enc_hook=_plain).encode


def kinds(base: type, *modules: ModuleType) -> list[type]:
    """The classes in `modules` that are ends of `base`'s line of descent."""
    found = {
        value: None
        for module in modules
        for value in vars(module).values()
        if isinstance(value, type) and issubclass(value, base)
    }
    return [kind for kind in found if not found.keys() & kind.__subclasses__()]


def decoder(base: type, *modules: ModuleType) -> Decoder[Any]:
    """Reads any of the `kinds`, by its tag."""
    return Decoder(reduce(or_, kinds(base, *modules)))


_events = decoder(events.Event, events)


def decode_event(line: bytes | Raw) -> events.Event | None:
    """The event on a line, or None for text and for events of later versions."""
    try:
        event: events.Event = _events.decode(line)
    except (DecodeError, UnicodeDecodeError):
        return None
    return event
