"""The commands for a player and their session."""

from twisted_games.commands.base import Command
from twisted_games.names import check_name


class Json(Command, frozen=True):
    """Asks for `Hello` again. It says that a program is here, so it ends `Pace`."""


class Pace(Command, frozen=True):
    """A person follows this session, so bots in its room move no faster than that."""


class Name(Command, frozen=True):
    name: str

    def checked(self) -> "Name":
        return Name(check_name(self.name))


class Rename(Command, frozen=True):
    """`Name`, for one who may be in a room. A running match keeps its names."""

    name: str

    def checked(self) -> "Rename":
        return Rename(check_name(self.name))


class Resume(Command, frozen=True):
    """Become the player whose token this is."""

    token: str


class SignOut(Command, frozen=True):
    """Leave the server as `Quit` does, but stay as a new guest. No native spelling."""


class Quit(Command, frozen=True):
    pass
