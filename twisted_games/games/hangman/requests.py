"""Hangman's commands, read and checked before any id is looked up."""

import re
from collections.abc import Callable
from typing import NamedTuple

from twisted_games import Illegal, commands
from twisted_games.events import Refused
from twisted_games.games.hangman.documents import DIFFICULTIES
from twisted_games.games.hangman.letters import letters
from twisted_games.games.hangman.rules import WORD, read_letter, read_word

#: P, R and G are ids. The other capitals are one argument each, and may hold spaces.
USAGE = {
    "user register": "NAME",
    "user logout": "P",
    "user resume": "P",
    "room create": "TITLE P DIFFICULTY",
    "room list": "all",
    "room join": "R P",
    "room exit": "R P",
    "room send_msg": "R P TEXT",
    "room kick": "R P INDEX",
    "room start_game": "R P",
    "game guess_letter": "G P LETTER",
    "game guess_word": "G P WORD",
    "game player_index": "G P",
    "game exit": "G P",
}


class Request(NamedTuple):
    command: str
    #: P, and R or G, where the command has them.
    token: str = ""
    place: str = ""
    #: The name, message, index or move.
    text: str = ""
    difficulty: str = ""


def read_request(line: str) -> Request:
    """The request on a line that is not blank, or Refused."""
    group, verb, rest = (*line.split(None, 2), "", "")[:3]
    group = "user" if group.lower() == "player" else group.lower()
    if group not in ("user", "room", "game"):
        raise Refused("unknown_command", "A command starts with user, room or game.")
    command = f"{group} {verb.lower()}"
    if command not in USAGE:
        verbs = ", ".join(c.split()[1] for c in USAGE if c.startswith(group))
        raise Refused("bad_arguments", f"After {group} comes one of: {verbs}.")
    names = USAGE[command].split()
    cut = rest.strip().rsplit if names[0] == "TITLE" else rest.strip().split
    values = cut(None, len(names) - 1)
    given = dict(zip(names, values, strict=False))
    token = given.get("P", "")
    if (
        len(values) < len(names)
        or len(token.split()) > 1
        or given.get("all", "all").lower() != "all"
    ):
        raise Refused("bad_arguments", f"Usage: {command} {USAGE[command]}")
    try:
        text = next((_READERS[n](v) for n, v in given.items() if n in _READERS), "")
    except Illegal:
        raise Refused("bad_arguments", _BAD_GUESS[names[-1]]) from None
    difficulty = _difficulty(given["DIFFICULTY"]) if "DIFFICULTY" in given else ""
    return Request(
        command, token, given.get("R") or given.get("G", ""), text, difficulty
    )


def _index(text: str) -> str:
    if not re.fullmatch(r"[+-]?[0-9]{1,100}", text):
        raise Refused("bad_arguments", "The index is a whole number.")
    return text


def _difficulty(text: str) -> str:
    word = letters().in_word(letters().spell(text))
    for english, portuguese in DIFFICULTIES.items():
        if word in (english.upper(), portuguese.upper()):
            return english
    raise Refused("invalid_difficulty", "The difficulty is easy, medium or hard.")


_BAD_GUESS = {
    "LETTER": "Guess exactly one letter.",
    "WORD": "A word is made of letters.",
}
_READERS: dict[str, Callable[[str], str]] = {
    "NAME": lambda text: commands.Name(text).checked().name,
    "TITLE": lambda text: commands.Create(name=text).checked().name or "",
    "TEXT": lambda text: commands.Say(text).checked().text,
    "INDEX": _index,
    # As they were typed, since only the match knows which accents count.
    "LETTER": lambda text: read_letter(text, letters()) and text,
    "WORD": lambda text: read_word(text, letters()) and WORD + text,
}
