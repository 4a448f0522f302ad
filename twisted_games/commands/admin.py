"""The commands that only an admin's session may send."""

from twisted_games.commands.base import Command
from twisted_games.text import check_chat


class AdminCommand(Command, frozen=True):
    pass


class Who(AdminCommand, frozen=True):
    pass


class Announce(AdminCommand, frozen=True):
    text: str

    def checked(self) -> "Announce":
        return Announce(check_chat(self.text))


class Close(AdminCommand, frozen=True):
    room: str


class Mute(AdminCommand, frozen=True):
    name: str


class Ban(AdminCommand, frozen=True):
    """`name` may also be an address, which is then barred for a day."""

    name: str


class Unban(AdminCommand, frozen=True):
    """End a ban or a mute, or lift the bar on an address."""

    name: str


class Bans(AdminCommand, frozen=True):
    pass


class Reset(AdminCommand, frozen=True):
    """Give an account a new password, which ends all its logins."""

    name: str


class Forget(AdminCommand, frozen=True):
    """Delete an account, its name in past matches, and those matches' moves."""

    name: str
