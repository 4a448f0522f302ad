"""The native protocol's commands as people type them. Clients use this too."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from twisted_games.engine.rules import Rules, find_move
from twisted_games.events import Refusal
from twisted_games.lobby.players import BOT_LEVELS
from twisted_games.text import clean

#: Each command's arguments, and what it does. A command added to these must be
#: left out of `spell_out`'s match, where it would take a word away from games.
COMMANDS = {
    "PLAY": ("[game] [option=value]", "play whoever asks for the same"),
    "BOT": ("[game] [easy|hard]", "play a bot; in your room, add one"),
    "CREATE": ("[game] [option=value] [clock=SECONDS] [private]", "open a room"),
    "JOIN": ("code", "join a room"),
    "WATCH": ("code", "watch a room"),
    "START": ("", "start the match in your room"),
    "KICK": ("name", "send someone out of your room"),
    "MOVE": ("text", "make a move; people can type the move alone"),
    "SAY": ("text", "chat"),
    "LOOK": ("", "show the match again"),
    "RESIGN": ("", "give up, and stay in the room"),
    "REMATCH": ("", "ask to play again"),
    "LEAVE": ("", "leave the queue, room or match"),
    "NAME": ("name", "choose your name"),
    "ROOMS": ("", "list the rooms"),
    "GAMES": ("", "list the games"),
    "HISTORY": ("", "list finished matches"),
    "REPLAY": ("match", "show a finished match"),
    "RESUME": ("token", "come back after losing the connection"),
    "JSON": ("", "answer in JSON, for programs"),
    "HELP": ("", "show this list"),
    "PING": ("", "check the connection"),
    "QUIT": ("", "leave the server"),
}

_LONGEST_CLOCK = 7 * 24 * 3600
_USAGE_WIDTH = 28


def help_text() -> str:
    lines = []
    for word, (arguments, purpose) in COMMANDS.items():
        usage = f"{word} {arguments}"
        if len(usage) >= _USAGE_WIDTH:
            lines.append(usage)
            usage = ""
        lines.append(usage.ljust(_USAGE_WIDTH) + purpose)
    return "\n".join([*lines, "A command may also start with a slash: /quit"])


def split(line: str) -> tuple[str, str]:
    """A line's command, in capitals, and the rest."""
    word, *rest = line.split(None, 1) or [""]
    return word.removeprefix("/").upper(), rest[0].rstrip() if rest else ""


def spell_out(line: str, moves: Sequence[str]) -> str:
    """The command that a person in a match means by `line`, which may be a move."""
    text = clean(line)
    if find_move(text, moves) is None and (
        not text or text.startswith("/") or split(text)[0] in COMMANDS
    ):
        return line
    return f"MOVE {text}"


@dataclass
class Request:
    """The arguments of PLAY, BOT or CREATE."""

    game: type[Rules]
    options: dict[str, str] = field(default_factory=dict)
    level: str = "hard"
    clock: float | None = None
    private: bool = False


def read_request(
    command: str,
    text: str,
    games: Mapping[str, type[Rules]],
    default: type[Rules] | None = None,
) -> Request:
    """Read the arguments of `command`, or raise a Refusal."""
    words = clean(text).split()
    keywords = {"BOT": BOT_LEVELS, "CREATE": ("private",)}.get(command, ())
    first = words[0].lower() if words else ""
    known = ", ".join(game.name for game in games.values())
    if first in games:
        request = Request(games[words.pop(0).lower()])
    elif first and "=" not in first and first not in keywords:
        raise Refusal("unknown_game", f"There is no game {words[0]}. Try: {known}.")
    elif default or len(games) == 1:
        request = Request(default or next(iter(games.values())))
    else:
        raise Refusal("bad_arguments", f"Say which game: {known}.")
    for word in words:
        name, equals, value = word.partition("=")
        if word.lower() in keywords and command == "BOT":
            request.level = word.lower()
        elif word.lower() in keywords:
            request.private = True
        elif not equals:
            raise usage(command)
        elif name.lower() == "clock" and command == "CREATE":
            request.clock = _seconds(value)
        else:
            request.options[name] = value
    return request


def usage(command: str) -> Refusal:
    return Refusal("bad_arguments", f"Usage: {command} {COMMANDS[command][0]}".strip())


def _seconds(text: str) -> float:
    if re.fullmatch(r"[0-9]+(\.[0-9]+)?", text) and float(text) <= _LONGEST_CLOCK:
        return float(text)
    raise Refusal(
        "bad_arguments",
        f"clock is a number of seconds up to {_LONGEST_CLOCK}, or 0 for no clock.",
    )
