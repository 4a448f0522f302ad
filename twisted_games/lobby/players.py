"""
How players are identified, and the roster in which they are looked up.

A player has three identifiers besides their name:

token  The secret with which they come back after their connection drops.
key    The hash of the token. Only this is saved, so a stolen store gives no tokens.
id     What seats, kicks and past matches know them by. A guest's id is the start of
       their key. A player who is logged in has the id of their account.

An account can be logged in on several connections. Each of those is a `Player` of its
own, with its own token, and all of them have the same name and the same id.

The class `Player` is in `rooms.py`, because players and rooms refer to each other.
"""

import re
import string
from collections.abc import Iterator
from hashlib import sha256
from random import Random

from twisted_games.commands import BOT_LEVELS
from twisted_games.lobby.requests import ID_LENGTH, Enter
from twisted_games.lobby.rooms import AbsenceGroup, Player, without
from twisted_games.lobby.undo import Undo, UndoDict, UndoSet
from twisted_games.names import likenesses

#: The kind of a player who can come back after their connection drops.
PERSON = "person"
#: The kind of a player who goes when their connection does.
TRANSIENT = "transient"

_ALPHABET = (string.ascii_letters + string.digits).encode()
#: A table that turns any byte into a character of the alphabet.
_TO_ALPHABET = (_ALPHABET * 5)[:256]
#: 256 is no multiple of 62. Without these bytes, every character is equally likely.
_UNUSED_BYTES = bytes(range(4 * len(_ALPHABET), 256))

_MATCH_PREFIX_LENGTH = 4
_MATCHES_PER_PREFIX = 256


def _random_characters(source: Random, length: int) -> str:
    while True:
        random_bytes = source.randbytes(length + length // 2)
        characters = random_bytes.translate(_TO_ALPHABET, _UNUSED_BYTES)
        if len(characters) >= length:
            return characters[:length].decode()


def new_id(source: Random) -> str:
    """Return 16 random letters and digits, which is 95 bits."""
    return _random_characters(source, ID_LENGTH)


def match_ids(source: Random) -> Iterator[str]:
    """
    Yield random ids, in runs that share their first four characters.

    The ids of a run lie together in the store's index, so a commit writes few of its
    pages. The other characters still have 71 bits, which is too many to guess.
    """
    length = ID_LENGTH - _MATCH_PREFIX_LENGTH
    while True:
        prefix = _random_characters(source, _MATCH_PREFIX_LENGTH)
        suffixes = _random_characters(source, _MATCHES_PER_PREFIX * length)
        for start in range(0, len(suffixes), length):
            yield prefix + suffixes[start : start + length]


def token_key(token: str) -> str:
    """Return the hash of a token, which is the only form in which it is saved."""
    return sha256(token.encode()).hexdigest()


def player_id(key: str) -> str:
    """Return the id of the guest who has this key."""
    return key[:ID_LENGTH]


def enter_request(player: Player, token: str | None) -> Enter:
    """Make the request by which the player's session would enter again with `token`."""
    return Enter(
        player.peer,
        transient=player.kind == TRANSIENT,
        token=token,
        paced=player.paced,
        admin=player.admin,
        insecure=player.insecure,
        muted_as=player.muted_as,
    )


class Tokens:
    """Makes and hashes a lobby's tokens. A cluster's leader uses a subclass."""

    def __init__(self, source: Random) -> None:
        self._source = source

    def new(self, session: int | None) -> str:
        """Make a token for a session or, with None, one that nobody will be told."""
        return new_id(self._source)

    def key(self, token: str) -> str:
        """Return the key under which the roster has this token's player."""
        return token_key(token)


class Roster:
    """Every player on the server, by name, by key, by session and by account."""

    def __init__(self, undo: Undo, source: Random) -> None:
        #: Each player is here under every one of the `likenesses` of their name.
        self.by_name: UndoDict[str, Player] = UndoDict(undo)
        self.by_key: UndoDict[str, Player] = UndoDict(undo)
        self.by_session: UndoDict[int, Player] = UndoDict(undo)
        self.by_account: UndoDict[str, tuple[Player, ...]] = UndoDict(undo)
        #: The players who are away. In each group, the longest away is first.
        self.absent: UndoDict[AbsenceGroup, UndoSet[Player]] = UndoDict(undo)
        self.tokens = Tokens(source)
        #: The number in the latest made-up name, such as 7 for "guest-7".
        self.last_guest_number = 0
        self._undo = undo

    # Adding and removing

    def add(self, name: str, kind: str, key: str) -> Player:
        """Add a player who has no session and no account."""
        is_bot = kind in BOT_LEVELS
        player = Player(
            self._undo,
            name=name,
            kind=kind,
            is_bot=is_bot,
            level=kind if is_bot else "",
            key=key,
            id=player_id(key),
        )
        self.by_key[key] = player
        self._hold_name(player)
        return player

    def create(self, kind: str, token: str | None = None) -> Player:
        """Add a guest or a bot, with a made-up name."""
        token = token or self.tokens.new(None)
        player = self.add(self.made_up_name(kind), kind, self.tokens.key(token))
        player.token = token
        return player

    def create_placeholder(self, player: Player) -> Player:
        """
        Add another player of the same account, to hold a seat that this one leaves.

        Nobody has its token. The account takes the seat back by joining the room.
        """
        placeholder = self.add(player.name, PERSON, token_key(self.tokens.new(None)))
        self.log_in(placeholder, player.account, player.name, "")
        placeholder.peer = player.peer
        return placeholder

    def remove(self, player: Player) -> None:
        """Forget a player. They must be in no room and in no queue."""
        self.set_session(player, None)
        self._free_name(player)
        self._leave_account(player)
        self.by_key.discard(player.key)

    # Names

    def made_up_name(self, kind: str) -> str:
        """Return a free name such as "guest-7" or "bot-8"."""
        prefix = "bot" if kind in BOT_LEVELS else "guest"
        while True:
            self.last_guest_number += 1
            name = f"{prefix}-{self.last_guest_number}"
            if name not in self.by_name:
                return name

    def is_still_to_be_made_up(self, name: str) -> bool:
        """Whether this is the name of a guest who has yet to come."""
        found = re.fullmatch("guest-([0-9]+)", name)
        return found is not None and int(found[1]) > self.last_guest_number

    def with_name_like(self, name: str) -> set[Player]:
        """Return the players whose names could be mistaken for this one."""
        return {self.by_name[key] for key in likenesses(name) if key in self.by_name}

    def rename(self, player: Player, name: str) -> None:
        """Change a player's name. The caller must have checked that they may."""
        self._free_name(player)
        player.name = name
        player.known = True
        self._hold_name(player)

    def _hold_name(self, player: Player) -> None:
        for key in likenesses(player.name):
            # A room that was set aside may be restored after its names were taken.
            if key not in self.by_name:
                self.by_name[key] = player

    def _free_name(self, player: Player) -> None:
        for key in likenesses(player.name):
            if self.by_name.get(key) is player:
                self.by_name.discard(key)

    # Accounts

    def of_account(self, account: str) -> tuple[Player, ...]:
        """Return the players of the account with this id. A guest's "" has none."""
        return self.by_account.get(account, ())

    def log_in(self, player: Player, account: str, name: str, login: str) -> None:
        """Give the player the id and the name of an account."""
        self._leave_account(player)
        self.rename(player, name)
        player.id = account
        player.account = account
        player.login = login
        self.by_account[account] = (*self.of_account(account), player)

    def _leave_account(self, player: Player) -> None:
        others = without(self.of_account(player.account), player)
        if others:
            self.by_account[player.account] = others
        else:
            self.by_account.discard(player.account)

    # Sessions

    def renew_token(self, player: Player) -> None:
        """Give the player a new token and key, so that the old token is useless."""
        self.by_key.discard(player.key)
        player.token = self.tokens.new(player.session)
        player.key = self.tokens.key(player.token)
        self.by_key[player.key] = player

    def set_session(self, player: Player, session: int | None) -> None:
        """Send the player's events to this session from now on, or to none."""
        if player.session is not None:
            self.by_session.discard(player.session)
        player.session = session
        self.set_absence_groups(player, ())
        if session is not None:
            self.by_session[session] = player

    def set_absence_groups(
        self, player: Player, groups: tuple[AbsenceGroup, ...]
    ) -> None:
        """Count the player in these groups of `absent`, and in no others."""
        if groups == player.absence_groups:
            return
        for group in player.absence_groups:
            self.absent[group].discard(player)
            if not self.absent[group]:
                self.absent.discard(group)
        for group in groups:
            if group not in self.absent:
                self.absent[group] = UndoSet(self._undo)
            self.absent[group].add(player)
        player.absence_groups = groups
