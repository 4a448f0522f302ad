"""What all commands have in common."""

from functools import cache
from typing import Any, TypeVar

from msgspec import Struct, ValidationError, convert
from msgspec.structs import fields, force_setattr

R = TypeVar("R", bound="Request")


class Request(
    Struct, frozen=True, tag_field="command", tag=str.lower, omit_defaults=True
):
    """Whatever the lobby carries out: a command, or one of the server's own."""

    def checked(self: R) -> R:
        """It as the lobby reads it. Raises Refused if nobody may send it."""
        return self


class Command(Request, frozen=True):
    """Something that a player asks for."""

    def __post_init__(self) -> None:
        for name, kind in _types(type(self)):
            value = getattr(self, name)
            if type(value) is not kind:
                try:
                    force_setattr(self, name, convert(value, kind))
                except ValidationError as error:
                    raise TypeError(f"{type(self).__name__}.{name}: {error}") from None


def require_command(value: object) -> Command:
    if not isinstance(value, Command):
        raise TypeError(f"{value!r} is not one of twisted_games.commands")
    return value


@cache
def _types(command: Any) -> list[tuple[str, Any]]:
    return [(field.name, field.type) for field in fields(command)]
