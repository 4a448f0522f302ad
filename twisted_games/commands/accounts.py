"""The commands of accounts and ratings."""

import re
from unicodedata import normalize

from twisted_games.commands.base import Command
from twisted_games.events import Refused
from twisted_games.text import clean

SHORTEST_PASSWORD = 8
KEY_PREFIX = "key-"
_KEY = re.compile(rf"{KEY_PREFIX}[\w-]{{43}}", re.ASCII)


def is_key(secret: str) -> bool:
    return _KEY.fullmatch(secret) is not None


def _plain(secret: str) -> str:
    """The same, whichever keyboard it was typed on."""
    return normalize("NFKC", clean(secret)).strip()


def _check_password(text: str) -> str:
    password = _plain(text)
    if len(password) < SHORTEST_PASSWORD:
        rule = f"A password has {SHORTEST_PASSWORD} characters or more."
        raise Refused("bad_password", rule)
    if is_key(password):
        raise Refused("bad_password", "That is a key. Choose a password of your own.")
    return password


class Secretive(Command, frozen=True):
    """It holds a secret, which must not reach a log."""

    def __repr__(self) -> str:
        return f"{type(self).__name__}(...)"


class Register(Secretive, frozen=True):
    """Make an account of the sender's name."""

    password: str

    def checked(self) -> "Register":
        return Register(_check_password(self.password))


class Login(Secretive, frozen=True):
    """`secret` is the password, or a key."""

    name: str
    secret: str

    def checked(self) -> "Login":
        name, secret = clean(self.name), _plain(self.secret)
        if not (name and secret) or ":" in name:
            raise Refused("bad_arguments", "Usage: LOGIN name:password")
        return Login(name, secret)


class Password(Secretive, frozen=True):
    """Change the password, which ends every other login."""

    password: str

    def checked(self) -> "Password":
        return Password(_check_password(self.password))


class Logout(Command, frozen=True):
    pass


class Mine(Command, frozen=True):
    """List the rooms where the account has a seat."""


class Top(Command, frozen=True):
    game: str = ""


class Profile(Command, frozen=True):
    """With no `name`, the sender's own."""

    name: str = ""
