"""
The JSON between the workbench and its page.

The page keeps nothing of the match. It draws the latest `Snapshot`, and sends actions:

================== ===================================================================
GET snapshot       The `Snapshot`. With ``?after=VERSION``, the answer waits until the
                   version is another, or for 25 seconds.
POST action        One `Action`, as ``application/json``. The answer is an `Answer`,
                   and comes when the action has been carried out or refused.
================== ===================================================================

The workbench's page is at ``/``. Its files are at ``workbench/page/FILE``, those of the
players' page at ``transports/page/FILE``, and a game's images at ``images/GAME/FILE``.
"""

from typing import Literal

from msgspec import Raw, Struct

from twisted_games.events import End, GameEntry

Level = Literal["easy", "hard"]


# What the page is told


class Frame(Struct, frozen=True):
    """One call in a traceback."""

    file: str
    line: int
    function: str
    #: The text of that line, without its indentation.
    source: str


class Problem(Struct, frozen=True):
    """
    Why the match cannot go on.

    ======= ==========================================================================
    load    The file cannot be loaded. All else in the snapshot is as it was before,
            and every action is refused until the file is mended.
    error   The game's code raised an exception.
    loop    The game's code did not return, and was stopped.
    refused The rules, as they are now, refuse the step that follows `Snapshot.at`.
    ======= ==========================================================================
    """

    kind: Literal["load", "error", "loop", "refused"]
    #: One line, such as "NameError: name 'x' is not defined".
    message: str
    #: What the game had been asked to do, such as "seat 0 plays 'B2'", or "".
    doing: str = ""
    #: The number of the step that cannot be taken, if the problem lies in a step.
    step: int | None = None
    #: The innermost line of the author's own code, if there is one.
    place: Frame | None = None
    #: The whole traceback as Python prints it, or "".
    traceback: str = ""


class Moment(Struct, frozen=True):
    """One step on the time line. Its number is its index, and 0 is the setup."""

    #: The seat that acted, or None for the setup and a timer.
    seat: int | None
    #: "setup", "move", "timer", or a departure: "resigned", "left" or "timeout".
    kind: str
    #: The move as it was typed, or "".
    move: str
    #: The step in words, such as "seat 0 plays 'B2'".
    label: str


class Attribute(Struct, frozen=True):
    """One attribute of the rules. A long value is cut short."""

    name: str
    #: The value as Python writes it, perhaps on several lines. "" if it was deleted.
    value: str
    #: Whether the latest step set, changed or deleted it.
    changed: bool = False
    #: If it changed: the value before that step, or "" if the attribute is new.
    before: str = ""


class Seat(Struct, frozen=True):
    """One seat, and what it is shown."""

    name: str
    #: The level of the bot that has been handed this seat, or None.
    bot: Level | None
    #: Whether its player is still in the match, and so could leave.
    playing: bool
    #: The native protocol's `state` event for this seat.
    state: Raw


class Snapshot(Struct, frozen=True):
    """All that the page shows."""

    #: It differs after every change, and rises while the workbench runs.
    version: int = 0
    #: The game's file, as it was given on the command line.
    file: str = ""
    #: How often the file has been loaded without an error.
    loads: int = 0
    #: The file's games, as in the `games` event. Empty until it has first loaded.
    games: tuple[GameEntry, ...] = ()
    #: The name of the game that is being played, or "".
    game: str = ""
    teams: tuple[str, ...] = ()
    players: int = 0
    options: dict[str, str] = {}
    seed: int = 0
    #: The id of the stored match that was opened, or "".
    match: str = ""

    #: The whole line of play, with the steps that lie after `at`.
    timeline: tuple[Moment, ...] = ()
    #: The step whose position is shown, or -1 if even the setup has failed.
    at: int = -1
    #: Empty if there is no position to show.
    seats: tuple[Seat, ...] = ()
    #: The `state` event for a spectator, or null if there is no position to show.
    spectator: Raw = Raw(b"null")
    #: The `end` event, if the match is over at this step. A problem is never an end.
    end: End | None = None
    #: The duration of the game's timer, if one is set. It runs out only by `TimeOut`.
    timer: float | None = None
    attributes: tuple[Attribute, ...] = ()

    problem: Problem | None = None
    #: Sentences for the author, such as that the new rules made other draws.
    notices: tuple[str, ...] = ()
    #: A test that plays the match up to `at`, and the failing step if one comes next.
    test: str = ""
    #: A name under which the test can be saved beside the game's file.
    test_file: str = ""


class Answer(Struct, frozen=True):
    """The answer to an action."""

    #: Why nothing was done, such as the game's message for an illegal move, or None.
    refused: str | None
    snapshot: Snapshot


# What the page asks for. A step that is taken from an earlier position starts a new
# line of play, and the later steps are dropped.


class Action(Struct, frozen=True, tag_field="type", forbid_unknown_fields=True):
    """Something that the author does. Its "type" is the tag of its class."""


class Move(Action, frozen=True, tag="move"):
    """Play `text` as if the player of `seat` had typed it."""

    seat: int
    text: str


class RandomMove(Action, frozen=True, tag="random"):
    """Play a random legal move for `seat`, or else for the first seat to move."""

    seat: int | None = None


class TimeOut(Action, frozen=True, tag="timer"):
    """Let the game's timer run out, or with no timer the clock of the seats to move."""


class Leave(Action, frozen=True, tag="leave"):
    """Let the player of `seat` leave."""

    seat: int


class SetBot(Action, frozen=True, tag="bot"):
    """
    Hand `seat` to a bot, or take it back with None.

    Bots move only at the end of the time line, and only while there is no problem.
    """

    seat: int
    level: Level | None


class GoTo(Action, frozen=True, tag="go"):
    """Show the position after `step`. No step is lost."""

    step: int


class NewMatch(Action, frozen=True, tag="new"):
    """Start again. What is left out stays as it is, except that the seed is new."""

    game: str | None = None
    players: int | None = None
    options: dict[str, str] | None = None
    seed: int | None = None


AnyAction = Move | RandomMove | TimeOut | Leave | SetBot | GoTo | NewMatch
