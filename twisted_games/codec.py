"""The one JSON encoder, for the wire and the store."""

from msgspec.json import Encoder


def _plain(value: object) -> str | int:
    """A game may use subclasses of str and int, which msgspec does not take."""
    if isinstance(value, str):
        return str.__str__(value)
    if isinstance(value, int):
        return int(value)
    raise TypeError(f"{value!r} cannot be sent")


encode = Encoder(enc_hook=_plain).encode
