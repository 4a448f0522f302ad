"""
The native protocol's grammar: it reads a line as a command, and writes one as a line.

A line is a verb and its arguments, such as ``JOIN KXQTB``. The verb may be in any case,
and may begin with a slash. Each verb has one `Syntax` in the tables below, which holds
its help text and the small function that parses its arguments.

A program may also put an id before a line, as in ``/ID 7 JOIN KXQTB``. That prefix is
added by `with_id` and taken off by `split_id`. The rest of the grammar never sees it.
"""

import re
from collections.abc import Callable, Collection

from msgspec import Struct
from msgspec.structs import astuple

from twisted_games import commands
from twisted_games.commands import BOT_LEVELS, Command
from twisted_games.engine.forms import find_filling, forms_in
from twisted_games.engine.rules import find_move
from twisted_games.events import Refused, State
from twisted_games.text import clean, holds_secret

ID_PREFIX = "/ID "
LONGEST_ID = 40

_ID = re.compile(rf"[A-Za-z0-9_-]{{1,{LONGEST_ID}}}")
_ONE_OR_TWO_NUMBERS = re.compile(r"([0-9]{1,18})(?:\s+([0-9]{1,18}))?")
_NUMBER_AND_TEXT = re.compile(r"(-?[0-9]{1,18})\s+(.+)", re.DOTALL)
_SEATS_AND_TEXT = re.compile(r"([0-9]{1,18}(?:,[0-9]{1,18})*)\s+(.+)", re.DOTALL)
_PLAYER_KEYWORD = re.compile(r"(?i)(?:^|\s)player=\s*")
_SECONDS = re.compile(r"[0-9]+(\.[0-9]+)?")
#: The width of the first column of the help text.
_USAGE_WIDTH = 28
#: An error repeats at most this much of a verb that is not known.
_LONGEST_VERB_SHOWN = 40

#: The names of the games that a server has.
GameNames = Collection[str]


class Syntax(Struct, frozen=True):
    """How one command is spelled, and what the help text says of it."""

    verb: str
    #: As the help text shows them.
    arguments: str
    purpose: str
    #: The class of the command.
    command: Callable[..., Command]
    #: Makes the command from the text after the verb, or raises Refused.
    parse: Callable[["Syntax", str, GameNames], Command]
    #: Whether it needs its slash during a match, where the bare word is a move. Each
    #: verb that is added needs it, or it would take a word away from existing games.
    needs_slash: bool = False

    @property
    def spelling(self) -> str:
        """The verb, with its slash if it needs one."""
        return f"/{self.verb}" if self.needs_slash else self.verb

    def usage_error(self) -> Refused:
        """Return the refusal for arguments that do not fit."""
        return Refused("bad_arguments", f"Usage: {self.verb} {self.arguments}".strip())


# The parsers


def _parse_nothing(syntax: Syntax, text: str, games: GameNames) -> Command:
    if text:
        raise syntax.usage_error()
    return syntax.command()


def _parse_text(syntax: Syntax, text: str, games: GameNames) -> Command:
    if not text:
        raise syntax.usage_error()
    return syntax.command(text)


def _parse_optional_text(syntax: Syntax, text: str, games: GameNames) -> Command:
    return syntax.command(text)


def _parse_at(syntax: Syntax, text: str, games: GameNames) -> Command:
    step, move = _require_match(syntax, _NUMBER_AND_TEXT, text)
    return commands.Move(move, int(step))


def _parse_seat(syntax: Syntax, text: str, games: GameNames) -> Command:
    number, name = _require_match(syntax, _NUMBER_AND_TEXT, text)
    return commands.Seat(int(number), name)


def _parse_aside(syntax: Syntax, text: str, games: GameNames) -> Command:
    seats, message = _require_match(syntax, _SEATS_AND_TEXT, text)
    return commands.Say(message, tuple(int(seat) for seat in seats.split(",")))


def _require_match(
    syntax: Syntax, pattern: re.Pattern[str], text: str
) -> tuple[str, ...]:
    found = pattern.fullmatch(text)
    if found is None:
        raise syntax.usage_error()
    return found.groups()


def _parse_login(syntax: Syntax, text: str, games: GameNames) -> Command:
    name, colon, secret = text.partition(":")
    if not colon:
        raise syntax.usage_error()
    return commands.Login(name, secret)


def _parse_history(syntax: Syntax, text: str, games: GameNames) -> Command:
    # A name may have spaces, so it takes the rest of the line.
    words, *player = _PLAYER_KEYWORD.split(clean(text), maxsplit=1)
    if player == [""]:
        raise syntax.usage_error()
    mine = False
    game = ""
    ids = {"before": "", "match": ""}
    for word in words.split():
        name, equals, value = word.partition("=")
        if word.lower() == "mine" and not mine:
            mine = True
        elif name.lower() in ids and value:
            ids[name.lower()] = value
        elif not equals and not game:
            game = word
        else:
            raise syntax.usage_error()
    return commands.History(mine, game, player="".join(player), **ids)


def _parse_undo(syntax: Syntax, text: str, games: GameNames) -> Command:
    if not text:
        return commands.Undo()
    step, seat = _require_match(syntax, _ONE_OR_TWO_NUMBERS, text)
    return commands.Undo(int(step), int(seat) if seat else None)


def _parse_play(syntax: Syntax, text: str, games: GameNames) -> Command:
    settings = _parse_settings(syntax, text, games, keywords=())
    return commands.Play(settings.game, settings.options)


def _parse_bot(syntax: Syntax, text: str, games: GameNames) -> Command:
    settings = _parse_settings(syntax, text, games, keywords=BOT_LEVELS)
    if settings.keywords:
        return commands.Bot(settings.game, settings.keywords[-1], settings.options)
    return commands.Bot(settings.game, options=settings.options)


def _parse_create(syntax: Syntax, text: str, games: GameNames) -> Command:
    settings = _parse_settings(syntax, text, games, keywords=("private", "unrated"))
    return commands.Create(
        settings.game,
        settings.options,
        settings.clock,
        private="private" in settings.keywords,
        unrated="unrated" in settings.keywords,
    )


class _Settings(Struct):
    """The arguments of PLAY, BOT or CREATE."""

    game: str = ""
    options: dict[str, str] = {}
    #: Those of the verb's own words that were given, such as "private".
    keywords: list[str] = []
    clock: float | None = None


def _parse_settings(
    syntax: Syntax, text: str, games: GameNames, keywords: Collection[str]
) -> _Settings:
    """Parse an optional game, followed by `keywords` and options in any order."""
    settings = _Settings()
    words = clean(text).split()
    first = words[0].lower() if words else ""
    if first in map(str.lower, games):
        settings.game = words.pop(0)
    elif first and "=" not in first and first not in keywords:
        # It can only be meant as a game. The lobby will say which games there are.
        return _Settings(game=words[0])

    for word in words:
        name, equals, value = word.partition("=")
        if word.lower() in keywords:
            settings.keywords.append(word.lower())
        elif not equals:
            raise syntax.usage_error()
        elif name.lower() == "clock" and syntax.command is commands.Create:
            if not _SECONDS.fullmatch(value):
                raise commands.bad_clock()
            settings.clock = float(value)
        else:
            settings.options[name] = value
    return settings


# The tables, in the order of the help text


def _syntax(
    usage: str,
    command: type[Command],
    purpose: str,
    parse: Callable[[Syntax, str, GameNames], Command] | None = None,
) -> Syntax:
    """Make a row. With no `parse`, its one argument, if it has any, is plain text."""
    spelling, _, arguments = usage.partition(" ")
    if parse is None:
        parse = _parse_text if arguments else _parse_nothing
    verb = spelling.removeprefix("/")
    return Syntax(verb, arguments, purpose, command, parse, spelling.startswith("/"))


def _by_verb(*rows: Syntax) -> dict[str, Syntax]:
    return {row.verb: row for row in rows}


COMMANDS = _by_verb(
    _syntax(
        "PLAY [game] [option=value]",
        commands.Play,
        "play whoever asks for the same",
        _parse_play,
    ),
    _syntax(
        "BOT [game] [easy|hard]",
        commands.Bot,
        "play a bot; in your room, add one",
        _parse_bot,
    ),
    _syntax(
        "CREATE [game] [option=value] [clock=SECONDS] [private] [unrated]",
        commands.Create,
        "open a room",
        _parse_create,
    ),
    _syntax("JOIN code", commands.Join, "join a room"),
    _syntax("WATCH code", commands.Watch, "watch a room"),
    _syntax("START", commands.Start, "start the match in your room"),
    _syntax("KICK name", commands.Kick, "send someone out of your room"),
    _syntax("/HOST name", commands.Host, "hand your room to another player"),
    _syntax(
        "/SEAT number name",
        commands.Seat,
        "put a player in a seat, from 0",
        _parse_seat,
    ),
    _syntax("MOVE text", commands.Move, "make a move; people can type the move alone"),
    _syntax("SAY text", commands.Say, "chat"),
    _syntax("LOOK", commands.Look, "show the match again"),
    _syntax("RESIGN", commands.Resign, "give up, and stay in the room"),
    _syntax("/DRAW", commands.Draw, "offer a draw, or accept one"),
    _syntax(
        "/UNDO [step [seat]]",
        commands.Undo,
        "ask for a takeback, or agree",
        _parse_undo,
    ),
    _syntax("REMATCH", commands.Rematch, "ask to play again"),
    _syntax("LEAVE", commands.Leave, "leave the queue, room or match"),
    _syntax("/LEAVEQUEUE", commands.LeaveQueue, "leave the queue, but never a match"),
    _syntax("NAME name", commands.Name, "choose your name"),
    _syntax("/RENAME name", commands.Rename, "change it in a room, outside a match"),
    _syntax("ROOMS", commands.Rooms, "list the rooms"),
    _syntax("GAMES", commands.Games, "list the games"),
    _syntax(
        "/PREVIEW [game]",
        commands.Preview,
        "show how a game begins",
        _parse_optional_text,
    ),
    _syntax(
        "HISTORY [mine] [game] [before=match] [match=match] [player=name]",
        commands.History,
        "list finished matches",
        _parse_history,
    ),
    _syntax("REPLAY match", commands.Replay, "show a finished match"),
    _syntax("RESUME token", commands.Resume, "come back after losing the connection"),
    _syntax("JSON", commands.Json, "answer in JSON, for programs"),
    _syntax("/PACE", commands.Pace, "after JSON: slow bots down for a person"),
    _syntax("HELP", commands.Help, "show this list, and the game's rules"),
    _syntax("PING", commands.Ping, "check the connection"),
    _syntax("QUIT", commands.Quit, "leave the server"),
    _syntax(
        "/AT step move", commands.Move, "answer that step's state, once", _parse_at
    ),
    _syntax(
        "/ASIDE seats text", commands.Say, "chat, if only they would hear", _parse_aside
    ),
    _syntax("/REGISTER password", commands.Register, "keep your name, and get ratings"),
    _syntax(
        "/LOGIN name:password", commands.Login, "log in to your account", _parse_login
    ),
    _syntax("/LOGOUT", commands.Logout, "be a guest again"),
    _syntax("/PASSWORD password", commands.Password, "change it, just after /LOGIN"),
    _syntax("/MINE", commands.Mine, "list your rooms, and whose move it is"),
    _syntax("/TOP [game]", commands.Top, "show the standings", _parse_optional_text),
    _syntax(
        "/PROFILE [name]",
        commands.Profile,
        "show someone's ratings",
        _parse_optional_text,
    ),
)
ADMIN_COMMANDS = _by_verb(
    _syntax("WHO", commands.Who, "list the players, with their addresses"),
    _syntax("ANNOUNCE text", commands.Announce, "tell everyone who is connected"),
    _syntax("CLOSE code", commands.Close, "close a room; its match has no winner"),
    _syntax("MUTE name", commands.Mute, "stop someone's chat and changes of name"),
    _syntax(
        "BAN name|address", commands.Ban, "ban someone, or bar an address for a day"
    ),
    _syntax("UNBAN name|address", commands.Unban, "end a ban or a mute"),
    _syntax("BANS", commands.Bans, "list the bans and mutes"),
    _syntax("RESET name", commands.Reset, "give an account a new password"),
    _syntax(
        "FORGET name", commands.Forget, "delete an account, and its matches' moves"
    ),
)
_ALL_COMMANDS = ADMIN_COMMANDS | COMMANDS


def help_text(admin: bool = False) -> str:
    """Return the list of commands that HELP shows to a player, or to an admin."""
    table = _ALL_COMMANDS if admin else COMMANDS
    lines = []
    for syntax in table.values():
        usage = f"{syntax.spelling} {syntax.arguments}"
        if len(usage) >= _USAGE_WIDTH:
            lines.append(usage)
            usage = ""
        lines.append(usage.ljust(_USAGE_WIDTH) + syntax.purpose)
    lines.append("A command may also start with a slash: /quit")
    return "\n".join(lines)


# Reading


def read(line: str, games: GameNames, admin: bool = False) -> Command | None:
    """Return the command on a line, or None if the line is blank. Raises Refused."""
    words = line.split(None, 1)
    if not words:
        return None
    verb = words[0].removeprefix("/").upper()
    syntax = (_ALL_COMMANDS if admin else COMMANDS).get(verb)
    if syntax is None:
        shown = clean(verb)[:_LONGEST_VERB_SHOWN]
        raise Refused("unknown_command", f"{shown} is not a command. Type HELP.")
    text = words[1].rstrip() if len(words) > 1 else ""
    return syntax.parse(syntax, text, games)


def read_in_match(
    line: str, state: State, games: GameNames, admin: bool = False
) -> Command | None:
    """
    Like `read`, for a person in a match, who may type a move without MOVE.

    `state` is their latest, with any moves and forms that the game has listed for them.
    """
    text = clean(line)
    if _is_move(text, state):
        return commands.Move(text)
    return read(line, games, admin)


def spell_out(line: str, state: State) -> str:
    """Return `line`, with MOVE before it if `read_in_match` would take it as a move."""
    text = clean(line)
    return f"MOVE {text}" if _is_move(text, state) else line


def _is_move(text: str, state: State) -> bool:
    """
    A listed move or a filling comes first, then a command, and the game gets the rest.

    The exception is a line that looks like a password. A terminal has shown it as
    stars, so its writer takes it to be secret. Unless the game has listed that very
    line, it is not played: it is read as a command, or raises Refused.
    """
    if find_move(text, state.moves) is not None:
        return True
    if not text or text.startswith("/"):
        return False
    syntax = COMMANDS.get(verb_of(text))
    if syntax is not None and not syntax.needs_slash:
        return not holds_secret(text) and _fills_a_form(text, state)
    if holds_secret(text):
        raise Refused(
            "illegal_move",
            "That is no move. During a match, that command needs its slash.",
        )
    return True


def _fills_a_form(text: str, state: State) -> bool:
    """A form such as "{word}" does not count, or it would swallow every command."""
    forms = [form for form in forms_in(state) if not form.has_free_first_word]
    return find_filling(text, forms) is not None


def verb_of(line: str) -> str:
    """Return a line's first word in capitals and with no slash, or an empty string."""
    words = line.split(None, 1)
    return words[0].removeprefix("/").upper() if words else ""


# Ids


def with_id(command_id: str, line: str) -> str:
    """Put an id before a line. Raises Refused if the wire cannot carry that id."""
    _require_valid_id(command_id)
    return f"{ID_PREFIX}{command_id} {line}"


def split_id(line: str) -> tuple[str, str]:
    """Return the id and the rest of a line that has `ID_PREFIX`. Raises Refused."""
    command_id, _, rest = line.removeprefix(ID_PREFIX).partition(" ")
    _require_valid_id(command_id)
    return command_id, rest


def _require_valid_id(command_id: str) -> None:
    if not _ID.fullmatch(command_id):
        rule = f"An id is 1 to {LONGEST_ID} ASCII letters, digits, - and _."
        raise Refused("bad_arguments", rule)


# Writing


def write(command: Command) -> str:
    """
    Return the line that spells `command`, without its id.

    Raises Refused if the command is not valid, or if no line can spell it.
    """
    command = command.checked()
    syntax = _ALL_COMMANDS.get(_verb_for(command))
    if syntax is None or _uses_a_field_with_no_spelling(command):
        raise Refused("unknown_command", f"{command} cannot cross a network.")
    words = [clean(word) for word in _arguments_of(command)]
    return " ".join([syntax.spelling, *filter(None, words)])


def _verb_for(command: Command) -> str:
    if isinstance(command, commands.Move) and command.step is not None:
        return "AT"
    if isinstance(command, commands.Say) and command.begun_for is not None:
        return "ASIDE"
    return type(command).__name__.upper()


def _uses_a_field_with_no_spelling(command: Command) -> bool:
    match command:
        case commands.Create():
            return command.name is not None or command.closes_with_host
        case commands.Join():
            return command.by_id
        case commands.Rooms():
            return bool(command.waiting_for)
        case commands.Undo():
            return command.step is None and command.seat is not None
    return False


def _arguments_of(command: Command) -> list[str]:
    """Return the words that follow the verb. `write` leaves out the empty ones."""
    match command:
        case commands.Move(text, int(step)):
            return [str(step), text]
        case commands.Say(text, tuple(seats)):
            return [",".join(map(str, seats)), text]
        case commands.Move(text) | commands.Say(text) | commands.Join(text):
            return [text]
        case commands.Login(name, secret):
            return [f"{name}:{secret}"]
        case commands.History():
            return _history_arguments(command)
        case commands.Play() | commands.Bot() | commands.Create():
            return _settings_arguments(command)
    *fields, _command_id = astuple(command)
    return [str(value) for value in fields if value is not None]


def _history_arguments(command: commands.History) -> list[str]:
    words = []
    if command.mine:
        words.append("mine")
    words.append(command.game)
    if command.before:
        words.append(f"before={command.before}")
    if command.match:
        words.append(f"match={command.match}")
    _require_single_words(words)
    if command.player:
        words.append(f"player={command.player}")
    return words


def _settings_arguments(
    command: commands.Play | commands.Bot | commands.Create,
) -> list[str]:
    words = [command.game]
    words += [f"{name}={value}" for name, value in command.options.items()]
    _require_single_words(words)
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


def _require_single_words(words: list[str]) -> None:
    if any(len(clean(word).split()) > 1 for word in words):
        raise Refused("bad_arguments", "A game, an option or a match is one word.")
