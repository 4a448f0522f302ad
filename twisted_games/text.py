"""
Small functions on text, which every layer uses.

The first group makes a player's text safe to show in a terminal or a log. The second
keeps a password that was typed in the wrong place from being shown to anyone. The third
puts durations, names and results into words.
"""

import re
from collections.abc import Sequence

from twisted_games.events import End, MatchEntry, Refused

TITLE_LENGTH = 60
ROOM_NAME_LENGTH = 40
CHAT_LENGTH = 500
#: In place of the name of an account that was forgotten.
DELETED = "(deleted)"

_ESCAPES = r"(?:\x1b\[|\x9b)[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b]*(?:\x07|\x1b\\)"
_CONTROLS = r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufeff]"
_DIRECTIONS = r"[\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069]"
_UNSAFE = re.compile(f"{_ESCAPES}|{_CONTROLS}|{_DIRECTIONS}")
#: A command that holds a secret, up to where the secret begins.
_SECRET_COMMAND = r"((register|password)\s|login\s([^:]*:|\s*\S*))"
#: In text for others: such a command with its slash, or a login anywhere in the text.
_SECRET_IN_TEXT = re.compile(rf"(?i)^/{_SECRET_COMMAND}|\blogin\s[^:]{{1,30}}:\S{{2}}")
#: The same as a whole line, or typed by mistake as the text of another command.
_BEFORE_A_SECRET = re.compile(
    rf"(?i)\s*(/id\s+\S+\s+)?/?((say|move|announce)\s+/)?{_SECRET_COMMAND}"
)


# Safe text


def printable(text: str) -> str:
    """
    Remove control characters, escape codes and direction overrides. Newlines stay.
    """
    if text.isprintable():
        return text
    return _UNSAFE.sub("", text).replace("\t", " ")


def clean(text: str) -> str:
    """Make `text` one printable line, with no space around it."""
    if not text.isprintable():
        text = printable(text).replace("\n", " ")
    return text.strip()


def check_chat(text: str) -> str:
    """Return a chat message as others will see it, or raise Refused."""
    text = clean(text)
    if not text:
        raise Refused("bad_arguments", "There is nothing to say.")
    require_no_secret(text)
    if len(text) > CHAT_LENGTH:
        raise Refused("too_long", f"A message has at most {CHAT_LENGTH} characters.")
    return text


def check_room_name(text: str) -> str:
    """Return a room's name as others will see it, or raise Refused."""
    name = clean(text)
    require_no_secret(name)
    if not 0 < len(name) <= ROOM_NAME_LENGTH:
        raise Refused(
            "bad_arguments", f"A room's name has 1 to {ROOM_NAME_LENGTH} characters."
        )
    return name


def check_title(text: str) -> str:
    """Return a server's title as one clean line, or raise ValueError."""
    title = clean(text)
    if len(title) > TITLE_LENGTH:
        raise ValueError(f"a title of at most {TITLE_LENGTH} characters")
    return title


# Passwords


def masked(line: str) -> str:
    """A line as it may be shown: a star for each character of a password in it."""
    found = _BEFORE_A_SECRET.match(line)
    return line if found is None else found[0].ljust(len(line), "*")


def holds_secret(line: str) -> bool:
    """Whether `masked` would star out a part of this line."""
    return _BEFORE_A_SECRET.match(line) is not None


def require_no_secret(text: str) -> None:
    """Refuse text for others to read, if it is a command with a password in it."""
    if _SECRET_IN_TEXT.search(text):
        raise Refused(
            "bad_arguments",
            "That looks like a command with a password in it, so nobody was shown it.",
        )


# Words


def duration(seconds: int) -> str:
    """A time in its largest unit that has at least two, such as "3 hours"."""
    for unit, size in ("days", 86400), ("hours", 3600), ("minutes", 60):
        if seconds >= 2 * size:
            return f"{round(seconds / size)} {unit}"
    return f"{seconds} s"


def shown(players: Sequence[str]) -> list[str]:
    """A finished match's names, with a stand-in for each deleted account's blank."""
    return [name or DELETED for name in players]


def outcome(players: Sequence[str], result: End | MatchEntry) -> str:
    """A match's result as one sentence, which names its winners if it has any."""
    if result.reason == "error":
        return "The match ended because of a fault in the game."
    if result.reason == "agreed":
        return "The players agreed to a draw."
    if result.tie and result.reason == "timeout":
        return "It is a tie."
    winners = [seat_name(players, seat, result.stood_in) for seat in result.winners]
    return f"{series(winners)} won." if winners else "Nobody won."


def seat_name(players: Sequence[str], seat: int, stood_in: Sequence[int]) -> str:
    """The name of a seat's player, or of the bot that has taken their place."""
    return f"{players[seat]}'s bot" if seat in stood_in else players[seat]


def series(names: Sequence[str]) -> str:
    """Join names as in "Ann, Bob and Cy"."""
    if len(names) < 2:
        return "".join(names)
    return f"{', '.join(names[:-1])} and {names[-1]}"
