"""The native protocol's commands as lines, both ways."""

import re
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from msgspec.structs import astuple

from twisted_games import commands
from twisted_games.commands import BOT_LEVELS, Command
from twisted_games.engine.rules import find_move
from twisted_games.events import Refused
from twisted_games.text import clean, holds_secret


class _Row(NamedTuple):
    command: Any
    arguments: str
    purpose: str


def _table(*rows: tuple[Any, str, str]) -> dict[str, _Row]:
    return {row[0].__name__.upper(): _Row(*row) for row in rows}


COMMANDS = _table(
    (commands.Play, "[game] [option=value]", "play whoever asks for the same"),
    (commands.Bot, "[game] [easy|hard]", "play a bot; in your room, add one"),
    (
        commands.Create,
        "[game] [option=value] [clock=SECONDS] [private] [unrated]",
        "open a room",
    ),
    (commands.Join, "code", "join a room"),
    (commands.Watch, "code", "watch a room"),
    (commands.Start, "", "start the match in your room"),
    (commands.Kick, "name", "send someone out of your room"),
    (commands.Host, "name", "hand your room to another player"),
    (commands.Seat, "number name", "put a player in a seat, from 0"),
    (commands.Move, "text", "make a move; people can type the move alone"),
    (commands.Say, "text", "chat"),
    (commands.Look, "", "show the match again"),
    (commands.Resign, "", "give up, and stay in the room"),
    (commands.Draw, "", "offer a draw, or accept one"),
    (commands.Rematch, "", "ask to play again"),
    (commands.Leave, "", "leave the queue, room or match"),
    (commands.Name, "name", "choose your name"),
    (commands.Rename, "name", "change it in a room, outside a match"),
    (commands.Rooms, "", "list the rooms"),
    (commands.Games, "", "list the games"),
    (commands.History, "[mine] [game] [before=match]", "list finished matches"),
    (commands.Replay, "match", "show a finished match"),
    (commands.Resume, "token", "come back after losing the connection"),
    (commands.Json, "", "answer in JSON, for programs"),
    (commands.Pace, "", "after JSON: slow bots down for a person"),
    (commands.Help, "", "show this list, and the game's rules"),
    (commands.Ping, "", "check the connection"),
    (commands.Quit, "", "leave the server"),
)
COMMANDS["AT"] = _Row(commands.Move, "step move", "answer that step's state, once")
COMMANDS["ASIDE"] = _Row(commands.Say, "seats text", "chat, if only they would hear")
_ACCOUNTS = _table(
    (commands.Register, "password", "keep your name, and get ratings"),
    (commands.Login, "name:password", "log in to your account"),
    (commands.Logout, "", "be a guest again"),
    (commands.Password, "password", "change it, just after /LOGIN"),
    (commands.Mine, "", "list your rooms, and whose move it is"),
    (commands.Top, "[game]", "show the standings"),
    (commands.Profile, "[name]", "show someone's ratings"),
)
COMMANDS |= _ACCOUNTS
ADMIN_COMMANDS = _table(
    (commands.Who, "", "list the players, with their addresses"),
    (commands.Announce, "text", "tell everyone who is connected"),
    (commands.Close, "code", "close a room; its match has no winner"),
    (commands.Mute, "name", "stop someone's chat and changes of name"),
    (commands.Ban, "name|address", "ban someone, or bar an address for a day"),
    (commands.Unban, "name|address", "end a ban or a mute"),
    (commands.Bans, "", "list the bans and mutes"),
    (commands.Reset, "name", "give an account a new password"),
    (commands.Forget, "name", "delete an account, and its matches' moves"),
)
_ALL = ADMIN_COMMANDS | COMMANDS

#: Commands that came after the first release. So that they take no word away from
#: a game, they need their slash during a match.
_SLASHED = {"ASIDE", "AT", "DRAW", "HOST", "PACE", "RENAME", "SEAT", *_ACCOUNTS}

#: The commands that have no argument, as programs spell them.
_BARE: dict[str, Command] = {
    word: row.command() for word, row in COMMANDS.items() if not row.arguments
}

_USAGE_WIDTH = 28
_SEATS_AND_TEXT = re.compile(r"([0-9]{1,18}(?:,[0-9]{1,18})*)\s+(.+)", re.S)
_NUMBERED = re.compile(r"(-?[0-9]{1,18})\s+(.+)", re.S)


def help_text(admin: bool = False) -> str:
    lines = []
    for word, (_, arguments, purpose) in (_ALL if admin else COMMANDS).items():
        usage = f"{'/' * (word in _SLASHED)}{word} {arguments}"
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
    """
    The command that a person in a match means by `line`, which may be a move.

    Raises Refused rather than play a line that a terminal has starred out.
    """
    text = clean(line)
    if find_move(text, moves) is not None:
        return f"MOVE {text}"
    word = split(text)[0]
    if not text or text.startswith("/") or (word in COMMANDS and word not in _SLASHED):
        return line
    if holds_secret(text):
        raise Refused(
            "illegal_move",
            "That is no move. During a match, that command needs its slash.",
        )
    return f"MOVE {text}"


def read(line: str, games: Collection[str], admin: bool = False) -> Command | None:
    """The command on a line, or None if it is blank. Raises Refused."""
    if line in _BARE:
        return _BARE[line]
    word, text = split(line)
    if word not in (_ALL if admin else COMMANDS):
        if not line.strip():
            return None
        word = clean(word)[:40]
        raise Refused("unknown_command", f"{word} is not a command. Type HELP.")
    kind, arguments, _ = _ALL[word]
    fields: dict[str, Any]
    if word in ("AT", "SEAT"):
        if not (found := _NUMBERED.fullmatch(text)):
            raise _usage(word)
        number, rest = ("step", "text") if word == "AT" else ("number", "name")
        fields = {number: int(found[1]), rest: found[2]}
    elif word == "ASIDE":
        if not (found := _SEATS_AND_TEXT.fullmatch(text)):
            raise _usage(word)
        fields = {"text": found[2], "begun_for": tuple(map(int, found[1].split(",")))}
    elif word == "HISTORY":
        fields = _read_history(clean(text).split())
    elif word == "LOGIN":
        name, colon, secret = text.partition(":")
        if not colon:
            raise _usage(word)
        fields = {"name": name, "secret": secret}
    elif word in ("TOP", "PROFILE"):
        fields = {kind.__struct_fields__[0]: text}
    elif arguments.startswith("["):
        fields = _read_words(word, clean(text).split(), games)
    elif bool(text) != bool(arguments):
        raise _usage(word)
    else:
        fields = {kind.__struct_fields__[0]: text} if text else {}
    command: Command = kind(**fields)
    return command


def _read_history(words: list[str]) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for word in words:
        name, equals, value = word.partition("=")
        if word.lower() == "mine" and "mine" not in fields:
            fields["mine"] = True
        elif name.lower() == "before" and value:
            fields["before"] = value
        elif not equals and "game" not in fields:
            fields["game"] = word
        else:
            raise _usage("HISTORY")
    return fields


def _read_words(verb: str, words: list[str], games: Collection[str]) -> dict[str, Any]:
    """The arguments of PLAY, BOT or CREATE."""
    keywords = {"BOT": BOT_LEVELS, "CREATE": ("private", "unrated")}.get(verb, ())
    fields: dict[str, Any] = {"options": {}}
    first = words[0].lower() if words else ""
    if first in map(str.lower, games):
        fields["game"] = words.pop(0)
    elif first and "=" not in first and first not in keywords:
        return {"game": words[0]}  # The lobby says that there is no such game.
    for word in words:
        name, equals, value = word.partition("=")
        if word.lower() in keywords:
            fields |= {"level": word.lower()} if verb == "BOT" else {word.lower(): True}
        elif not equals:
            raise _usage(verb)
        elif name.lower() == "clock" and verb == "CREATE":
            if not re.fullmatch(r"[0-9]+(\.[0-9]+)?", value):
                raise commands.bad_clock()
            fields["clock"] = float(value)
        else:
            fields["options"][name] = value
    return fields


def write(command: Command) -> str:
    """The one line that spells `command`. Raises Refused if there is none."""
    verb, words = type(command).__name__.upper(), []
    match command := command.checked():
        case (
            commands.Play()
            | commands.Bot()
            | commands.Create(name=None, closes_with_host=False)
        ):
            words = _write_words(command)
        case commands.Move(text, step):
            verb, words = (verb, [text]) if step is None else ("AT", [str(step), text])
        case commands.Say(text, None):
            words = [text]
        case commands.Say(text, tuple(seats)):
            verb, words = "ASIDE", [",".join(map(str, seats)), text]
        case commands.History(mine, game, before):
            words = ["mine" * mine, game, before and f"before={before}"]
            _require_single(words)
        case commands.Join(room, by_id=False):
            words = [room]
        case commands.Login(name, secret):
            words = [f"{name}:{secret}"]
        case commands.Rooms(waiting_for=""):
            pass
        case _ if verb in _ALL and verb not in ("CREATE", "JOIN", "ROOMS"):
            words = [*map(str, astuple(command)[:-1])]
        case _:
            raise Refused("unknown_command", f"{command} cannot cross a network.")
    verb = f"/{verb}" if verb in _SLASHED else verb
    return " ".join([verb, *filter(None, map(clean, words))])


def _write_words(command: commands.Play | commands.Bot | commands.Create) -> list[str]:
    words = [command.game, *(f"{k}={v}" for k, v in command.options.items())]
    _require_single(words)
    if isinstance(command, commands.Bot):
        words.append(command.level)
    elif isinstance(command, commands.Create):
        if command.clock is not None:
            words.append(f"clock={command.clock:f}")
        if command.private:
            words.append("private")
        if command.unrated:
            words.append("unrated")
    return words


def _require_single(words: list[str]) -> None:
    if any(len(clean(word).split()) > 1 for word in words):
        raise Refused("bad_arguments", "A game, an option or a match is one word.")


def _usage(verb: str) -> Refused:
    return Refused("bad_arguments", f"Usage: {verb} {_ALL[verb][1]}".strip())
