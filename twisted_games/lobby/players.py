"""Who is on the server: their names, their tokens, and where to reach them."""

import string
from collections.abc import Iterator
from hashlib import sha256
from random import Random
from typing import TYPE_CHECKING, Literal

from twisted_games.addresses import Peer
from twisted_games.commands import BOT_LEVELS
from twisted_games.events import Chat, Event
from twisted_games.lobby.undo import Undo, Undoable, UndoDict, UndoSet
from twisted_games.names import likenesses

if TYPE_CHECKING:
    from twisted_games.lobby.rooms import Room

#: A game's name and the options asked for.
Queue = tuple[str, tuple[tuple[str, str], ...]]

#: What is kept for a player who is away. Each kind has limits of its own.
Kept = Literal["seat", "slow seat", "name"]
#: An address, or None for the whole server, and what is kept.
Tag = tuple[str | None, Kept]

#: Someone who can come back after a drop; someone who goes with their connection.
PERSON, TRANSIENT = "person", "transient"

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


def token_key(token: str) -> str:
    """The only form in which a token is saved."""
    return sha256(token.encode()).hexdigest()


def player_id(key: str) -> str:
    """What a seat, a kick or a past match knows a player by."""
    return key[:_ID_LENGTH]


class Tokens:
    """Where a lobby's tokens come from."""

    def __init__(self, source: Random) -> None:
        self._source = source

    def new(self, session: int | None) -> str:
        return new_id(self._source)

    def key(self, token: str) -> str:
        return token_key(token)


class Player(Undoable):
    """A person or a bot."""

    name: str
    kind: str
    is_bot: bool
    #: The level of the bot that makes their moves, if one does.
    level: str
    key: str
    #: Their account's, if they have one.
    id: str
    #: The id of their account, and the hash of their login's key.
    account: str = ""
    login: str = ""
    #: When their session last gave the account's password.
    proved_at: float | None = None
    #: The id that their token had, if they came with one that has run out.
    former_id: str = ""
    has_tried_a_password: bool = False
    #: Whether their session is an admin's.
    admin: bool = False
    #: Whether they came as a new guest from a barred address.
    barred: bool = False
    #: The ids of muted players whom their session has been.
    muted_as: tuple[str, ...] = ()
    #: Empty after a restart, until the player shows it again.
    token: str = ""
    #: Whether they have chosen a name or been in a room, and so may come back.
    known: bool = False
    #: None for a bot, and while a person is away.
    session: int | None = None
    #: Whether a person follows their session, and not only a program.
    paced: bool = False
    peer: Peer | None = None
    #: Whether others could read their session's connection.
    insecure: bool = False
    room: "Room | None" = None
    queue: Queue | None = None
    #: The latest that was said to them in their room.
    chat: tuple[Chat, ...] = ()
    #: These limit how often they chat, and how often they change their name.
    chat_clock: float = 0.0
    rename_clock: float = 0.0
    away_since: float = 0.0
    #: While they are away and a person waits for them: when that began.
    awaited_since: float | None = None
    #: While they are away: what they are counted under.
    absent_as: tuple[Tag, ...] = ()
    #: While they are away: the first batch whose events may not have reached them.
    heard_until: int = 0
    #: The id of their latest command that had one, and changed something.
    last_command_id: str = ""
    #: An event to tell again on their return, unless they heard its batch.
    missed: tuple[Event, int] | None = None

    @property
    def ids(self) -> set[str]:
        """A kick or a mute of the guest whom they were holds for them too."""
        return {self.id, player_id(self.key), self.former_id or self.id}

    @property
    def away(self) -> bool:
        return self.session is None and not self.is_bot


def without(players: tuple[Player, ...], player: Player) -> tuple[Player, ...]:
    return tuple([other for other in players if other is not player])


class Roster:
    """Every player, by name, by token, by session and by account."""

    def __init__(self, undo: Undo, source: Random) -> None:
        self.by_name: UndoDict[str, Player] = UndoDict(undo)
        self.by_key: UndoDict[str, Player] = UndoDict(undo)
        self.by_session: UndoDict[int, Player] = UndoDict(undo)
        self.by_account: UndoDict[str, tuple[Player, ...]] = UndoDict(undo)
        #: Those who count against each limit, the longest away first.
        self.absent: UndoDict[Tag, UndoSet[Player]] = UndoDict(undo)
        self.tokens = Tokens(source)
        #: The last number in a made-up name.
        self.guests = 0
        self._undo = undo

    def add(self, name: str, kind: str, key: str) -> Player:
        is_bot, id = kind in BOT_LEVELS, player_id(key)
        level = kind if is_bot else ""
        player = Player(self._undo, name, kind, is_bot, level, key, id)
        self.by_key[key] = player
        self._hold_name(player)
        return player

    def made_up_name(self, kind: str) -> str:
        prefix = "bot" if kind in BOT_LEVELS else "guest"
        while True:
            self.guests += 1
            if (name := f"{prefix}-{self.guests}") not in self.by_name:
                return name

    def create(self, kind: str, token: str | None = None) -> Player:
        """A new player with a made-up name."""
        token = token or self.tokens.new(None)
        player = self.add(self.made_up_name(kind), kind, self.tokens.key(token))
        player.token = token
        return player

    def renew_token(self, player: Player) -> None:
        self.by_key.discard(player.key)
        player.token = self.tokens.new(player.session)
        player.key = self.tokens.key(player.token)
        self.by_key[player.key] = player

    def twin(self, player: Player) -> Player:
        """Another player of the same account, whose token nobody has."""
        twin = self.add(player.name, PERSON, token_key(self.tokens.new(None)))
        self.log_in(twin, player.account, player.name, "")
        twin.peer = player.peer
        return twin

    def log_in(self, player: Player, account: str, name: str, login: str) -> None:
        self._leave_account(player)
        self.rename(player, name)
        player.id = player.account = account
        player.login = login
        self.by_account[account] = (*self.by_account.get(account, ()), player)

    def holders(self, name: str) -> set[Player]:
        """Those whose names could be taken for this one."""
        return {self.by_name[key] for key in likenesses(name) if key in self.by_name}

    def rename(self, player: Player, name: str) -> None:
        self._free_name(player)
        player.name, player.known = name, True
        self._hold_name(player)

    def move(self, player: Player, session: int | None) -> None:
        """Send the player's events to `session` from now on."""
        if player.session is not None:
            self.by_session.discard(player.session)
        player.session = session
        self.count_as_absent(player, ())
        if session is not None:
            self.by_session[session] = player

    def count_as_absent(self, player: Player, tags: tuple[Tag, ...]) -> None:
        if tags == player.absent_as:
            return
        for tag in player.absent_as:
            self.absent[tag].discard(player)
            if not self.absent[tag]:
                self.absent.discard(tag)
        for tag in tags:
            if tag not in self.absent:
                self.absent[tag] = UndoSet(self._undo)
            self.absent[tag].add(player)
        player.absent_as = tags

    def remove(self, player: Player) -> None:
        self.move(player, None)
        self._free_name(player)
        self._leave_account(player)
        self.by_key.discard(player.key)

    def _leave_account(self, player: Player) -> None:
        if others := without(self.by_account.get(player.account, ()), player):
            self.by_account[player.account] = others
        else:
            self.by_account.discard(player.account)

    def _hold_name(self, player: Player) -> None:
        # A match that was set aside may come back after its names were taken.
        for key in likenesses(player.name):
            if key not in self.by_name:
                self.by_name[key] = player

    def _free_name(self, player: Player) -> None:
        for key in likenesses(player.name):
            if self.by_name.get(key) is player:
                self.by_name.discard(key)
