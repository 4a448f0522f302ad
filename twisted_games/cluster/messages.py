"""What members and their leader say to each other, as JSON."""

import inspect
import sys
from contextlib import suppress
from zlib import crc32

from msgspec import Raw, Struct
from msgspec.json import Decoder

from twisted_games import commands
from twisted_games.codec import decoder, encode
from twisted_games.engine.catalogue import entry
from twisted_games.engine.rules import Rules
from twisted_games.lobby import requests
from twisted_games.lobby.batch import Receipt
from twisted_games.lobby.snapshots import SessionSnapshot


class Submission(Struct, frozen=True, array_like=True, gc=False):
    """A session's request, on its way to the leader."""

    #: Counts up on each server, so that one that is sent again is known.
    number: int
    session: int
    #: Read apart, since a leader of an earlier version may not know it.
    request: Raw
    spares: tuple[str, ...]


class Letter(Struct, omit_defaults=True, gc=False):
    """What one commit has for one server's sessions."""

    #: Each with all who hear it, on any server. It is `APART` if it is in `Answers`.
    events: list[tuple[tuple[int, ...], Raw]] = []
    receipts: list[Receipt] = []
    #: Those that have changed, or None for a session that the lobby has let go.
    cards: dict[int, SessionSnapshot | None] = {}
    #: Whether an account was deleted, whose name the earlier letters may hold.
    follows_a_forget: bool = False


class Answers(Struct, array_like=True, gc=False):
    """The events that are missing from one letter, in order. They are not stored."""

    letter: int
    events: list[Raw]


APART = Raw(b"null")

read_submissions = Decoder(list[Submission]).decode
read_request = decoder(commands.Request, commands, requests).decode
read_letter = Decoder(Letter).decode
read_answers = Decoder(Answers).decode
read_card = Decoder(SessionSnapshot).decode
_read_games = Decoder(dict[str, int]).decode


def describe(games: list[type[Rules]]) -> str:
    """Each game's name, and a checksum of what it offers and of its module."""

    def checksum(game: type[Rules]) -> int:
        source = ""
        with suppress(OSError, TypeError, KeyError):
            source = inspect.getsource(sys.modules[game.__module__])
        return crc32(encode([entry(game), source]))

    return encode({game.name: checksum(game) for game in games}).decode()


def differences(own: str, leaders: str) -> list[str]:
    ours, theirs = _read_games(own), _read_games(leaders)
    return [
        *(f"it has no {name}" for name in ours if name not in theirs),
        *(f"it also has {name}" for name in theirs if name not in ours),
        *(
            f"it has another version of {name}"
            for name, checksum in ours.items()
            if theirs.get(name, checksum) != checksum
        ),
    ]
