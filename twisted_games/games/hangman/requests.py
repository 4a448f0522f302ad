"""
Parses the lines of hangman's wire format.

The format checks a request's arguments before any of its ids. So everything that can
be judged from the line alone is judged here, and `protocol` then looks the ids up.
"""

import re

from msgspec import Struct

from twisted_games import Illegal, commands
from twisted_games.events import Refused
from twisted_games.games.hangman.documents import DIFFICULTIES
from twisted_games.games.hangman.letters import letters
from twisted_games.games.hangman.rules import WORD_PREFIX, read_letter, read_word

_MEANINGS = {
    "P": "your uid, from user register",
    "R": "the room's uid",
    "G": "the game's uid",
    "DIFFICULTY": "easy, medium or hard",
}
#: Each command's arguments, as an error shows them. NAME, TEXT and WORD may hold
#: spaces.
_USAGE = {
    "user register": "NAME",
    "user logout": "P",
    "user resume": "P",
    "room create": "NAME P DIFFICULTY",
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
#: Only a match knows its own letters, but these can tell what is a letter at all.
_ANY_LETTERS = letters()


class Request(Struct, frozen=True):
    """One line from a client. A field is empty if the command has no such argument."""

    #: The first two words, in lower case, such as "room join".
    command: str
    #: P, the player's secret id.
    token: str = ""
    #: R or G, the id of a room or a game.
    place: str = ""
    #: The name, title, message, index or move.
    text: str = ""
    #: "easy", "medium" or "hard".
    difficulty: str = ""


def read_request(line: str) -> Request:
    """Parse a line that is not blank and has no space around it. Raises Refused."""
    words = line.split(None, 2)
    group = words[0].lower()
    verb = words[1].lower() if len(words) > 1 else ""
    arguments = words[2] if len(words) > 2 else ""
    match group:
        case "game":
            return _read_game_request(f"game {verb}", arguments)
        case "room":
            return _read_room_request(f"room {verb}", arguments)
        case "user" | "player":
            return _read_user_request(f"user {verb}", arguments)
    raise Refused("unknown_command", "A command starts with user, room or game.")


def _read_user_request(command: str, arguments: str) -> Request:
    match command, arguments.split():
        case "user register", [_, *_]:
            return Request(command, text=commands.Name(arguments).checked().name)
        case "user logout" | "user resume", [token]:
            return Request(command, token)
    raise _wrong_usage(command)


def _read_room_request(command: str, arguments: str) -> Request:
    match command, arguments.split(None, 2):
        case "room list", [which] if which.lower() == "all":
            return Request(command)
        case "room create", [_, _, _]:
            # The title comes first and may hold spaces, so split from the right.
            title, token, difficulty = arguments.rsplit(None, 2)
            title = commands.Create(name=title).checked().name or ""
            return Request(command, token, "", title, _read_difficulty(difficulty))
        case "room join" | "room exit" | "room start_game", [room, token]:
            return Request(command, token, room)
        case "room send_msg", [room, token, text]:
            return Request(command, token, room, commands.Say(text).checked().text)
        case "room kick", [room, token, index]:
            if not re.fullmatch(r"[+-]?[0-9]{1,100}", index):
                raise Refused("bad_arguments", "The index is a whole number.")
            return Request(command, token, room, index)
    raise _wrong_usage(command)


def _read_game_request(command: str, arguments: str) -> Request:
    """A guess is passed on as typed, since only its match knows which accents count."""
    match command, arguments.split(None, 2):
        case "game guess_letter", [game, token, letter]:
            try:
                read_letter(letter, _ANY_LETTERS)
            except Illegal:
                raise Refused("bad_arguments", "Guess exactly one letter.") from None
            return Request(command, token, game, letter)
        case "game guess_word", [game, token, word]:
            try:
                read_word(word, _ANY_LETTERS)
            except Illegal:
                raise Refused("bad_arguments", "A word is made of letters.") from None
            return Request(command, token, game, WORD_PREFIX + word)
        case "game player_index" | "game exit", [game, token]:
            return Request(command, token, game)
    raise _wrong_usage(command)


def _read_difficulty(text: str) -> str:
    """Take the English or the Portuguese word, in any case and with any accents."""
    word = _ANY_LETTERS.in_word(_ANY_LETTERS.spell(text))
    for english, portuguese in DIFFICULTIES.items():
        if word in (english.upper(), portuguese.upper()):
            return english
    raise Refused("invalid_difficulty", "The difficulty is easy, medium or hard.")


def _wrong_usage(command: str) -> Refused:
    """The refusal for wrong arguments, or for a second word that is not known."""
    if command in _USAGE:
        words = _USAGE[command].split()
        notes = [f"{word} is {_MEANINGS[word]}." for word in words if word in _MEANINGS]
        usage = f"Usage: {command} {_USAGE[command]}."
        return Refused("bad_arguments", " ".join([usage, *notes]))
    group = command.split()[0]
    verbs = [known.split()[1] for known in _USAGE if known.startswith(group)]
    return Refused("bad_arguments", f"After {group} comes one of: {', '.join(verbs)}.")
