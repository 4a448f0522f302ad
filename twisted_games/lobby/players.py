"""Who is on the server: their names, their tokens, and where to reach them."""

import string
from collections.abc import Hashable, Iterator
from hashlib import sha256
from itertools import count
from random import Random
from typing import TYPE_CHECKING

from twisted_games.events import Refusal
from twisted_games.lobby.undo import Undo, Undoable, UndoDict
from twisted_games.text import check_name, name_key

if TYPE_CHECKING:
    from twisted_games.lobby.rooms import Room

#: Where a player's events go. The engine only passes it back with each event.
Address = Hashable

#: A game's name and the options asked for.
Queue = tuple[str, tuple[tuple[str, str], ...]]

#: Someone who can come back after a drop; someone who goes with their connection.
PERSON, TRANSIENT = "person", "transient"
BOT_LEVELS = ("easy", "hard")

_ID_LENGTH = 16
_RUN = 256
_ALPHABET = (string.ascii_letters + string.digits).encode()
_TO_ALPHABET = (_ALPHABET * 5)[:256]
# Dropping these leaves each character equally likely.
_SPARE_BYTES = bytes(range(4 * len(_ALPHABET), 256))


def _characters(source: Random, size: int) -> str:
    while True:
        drawn = source.randbytes(size + size // 2).translate(_TO_ALPHABET, _SPARE_BYTES)
        if len(drawn) >= size:
            return drawn[:size].decode()


def new_id(source: Random) -> str:
    """16 random letters and digits: 95 bits."""
    return _characters(source, _ID_LENGTH)


def match_ids(source: Random) -> Iterator[str]:
    """
    Random ids in runs that share their first four characters, which leaves 71 bits.

    A run lies together in the store's index, so a commit writes few of its pages.
    """
    while True:
        start, size = _characters(source, 4), _ID_LENGTH - 4
        ends = _characters(source, _RUN * size)
        yield from [start + ends[at : at + size] for at in range(0, len(ends), size)]


def stand_ins(size: int) -> tuple[str, ...]:
    """Names for the seats of a match that has no lobby."""
    return tuple(f"player {number}" for number in range(1, size + 1))


def token_key(token: str) -> str:
    """The only form in which a token is saved."""
    return sha256(token.encode()).hexdigest()


class Player(Undoable):
    """A person or a bot."""

    __slots__ = (
        "address",
        "chat_clock",
        "is_bot",
        "key",
        "kind",
        "name",
        "named",
        "queue",
        "room",
        "token",
    )

    def __init__(self, undo: Undo, name: str, kind: str, key: str) -> None:
        super().__init__(undo)
        self.name = name
        self.kind = kind
        self.is_bot = kind in BOT_LEVELS
        self.key = key
        #: Empty after a restart, until the player shows it again.
        self.token = ""
        #: Whether the player chose this name.
        self.named = False
        #: None while a person is away. A bot is its own address.
        self.address: Address | None = self if self.is_bot else None
        self.room: Room | None = None
        self.queue: Queue | None = None
        self.chat_clock = 0.0


class Roster:
    """Every player, by name, by token and by address."""

    def __init__(self, undo: Undo, source: Random) -> None:
        self.by_name: UndoDict[str, Player] = UndoDict(undo)
        self.by_key: UndoDict[str, Player] = UndoDict(undo)
        self.by_address: UndoDict[Address, Player] = UndoDict(undo)
        self._undo = undo
        self._source = source
        self._numbers = count(1)

    def add(self, name: str, kind: str, key: str) -> Player:
        player = Player(self._undo, name, kind, key)
        self.by_name[name_key(name)] = self.by_key[key] = player
        return player

    def create(self, kind: str, token: str | None = None) -> Player:
        """A new player with a made-up name."""
        prefix = "bot" if kind in BOT_LEVELS else "guest"
        names = (f"{prefix}-{number}" for number in self._numbers)
        name = next(name for name in names if name not in self.by_name)
        token = token or new_id(self._source)
        player = self.add(name, kind, token_key(token))
        player.token = token
        return player

    def claim(self, text: str, claimant: Player | None) -> tuple[str, Player | None]:
        """
        The name that `text` spells, and whoever must give it up. Or a Refusal.

        Someone who is away keeps their name only while they have a place.
        """
        name = check_name(text)
        holder = self.by_name.get(name_key(name))
        if holder is None or holder is claimant:
            return name, None
        if holder.address is not None or holder.room is not None:
            raise Refusal("name_taken", f"The name {name} is taken.")
        return name, holder

    def rename(self, player: Player, name: str) -> None:
        self.by_name.discard(name_key(player.name))
        player.name, player.named = name, True
        self.by_name[name_key(name)] = player

    def move(self, player: Player, address: Address | None) -> None:
        """Send the player's events to `address` from now on."""
        self.by_address.discard(player.address)
        player.address = address
        if address is not None:
            self.by_address[address] = player

    def remove(self, player: Player) -> None:
        self.move(player, None)
        self.by_name.discard(name_key(player.name))
        self.by_key.discard(player.key)
