"""The commands that change nothing."""

from typing import Literal

from twisted_games.commands.base import Command


class Rooms(Command, frozen=True):
    """
    List the public rooms, the newest first.

    `waiting_for`, which has no native spelling, lists only that game's waiting rooms,
    with their `detail`.
    """

    waiting_for: str = ""


class Find(Command, frozen=True):
    """
    Is refused unless there is such a thing, and has no answer. No native spelling.

    `id` is a player's token, a room's long id, or a running match's id.
    """

    kind: Literal["player", "room", "waiting room", "match"]
    id: str


class Games(Command, frozen=True):
    pass


class History(Command, frozen=True):
    """List finished matches, the newest first, from after the match `before`."""

    mine: bool = False
    game: str = ""
    before: str = ""


class Replay(Command, frozen=True):
    match: str


class Help(Command, frozen=True):
    pass


class Ping(Command, frozen=True):
    pass
