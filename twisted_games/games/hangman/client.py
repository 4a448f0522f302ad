"""
The terminal client for hangman's own port.

The player types short commands, such as "join 1". The client adds the ids that the wire
format needs, and never shows them. It has one request under way at a time: a line that
is typed before the answer waits, since it may need an id from that answer.

Its first request is the list of rooms, which shows that the port really speaks hangman
before the player is asked for a name. After a dropped connection, it is "user resume".
"""

from collections import deque
from collections.abc import Callable

from msgspec import convert
from msgspec.json import decode

from twisted_games.client.dialogue import Intent, LineDialogue, Server
from twisted_games.client.general import GeneralDialogue
from twisted_games.client.link import MATCH_SECONDS, Failed, OtherWireFormat
from twisted_games.games.hangman import screen
from twisted_games.games.hangman.documents import (
    ErrorDocument,
    EventDocument,
    Game,
    ListedRoom,
    Room,
)
from twisted_games.games.hangman.rules import LIVES
from twisted_games.names import name_key
from twisted_games.protocols.drawing import BOLD, CYAN, GREEN, RED, YELLOW, paint
from twisted_games.text import clean, printable

_LIST_ROOMS = "room list all"
_NOT_HANGMAN = "That port does not serve hangman."


class _Mistake(Exception):
    """What the player typed cannot be done. The text tells them why."""


class HangmanDialogue(LineDialogue):
    """One player's whole visit, from giving a name to logging out."""

    idle_prompt = "> "

    def __init__(self, intent: Intent, colour: bool = False) -> None:
        super().__init__()
        self.completions = list(_COMMANDS)
        self._intent = intent
        self._colour = colour

        #: The player's name and secret id. Both are empty until they have registered.
        self._name = ""
        self._token = ""
        #: Where the player is. During a game, both are set.
        self._room: Room | None = None
        self._game: Game | None = None
        #: After a return to a game, the server does not describe its room again.
        self._last_room: Room | None = None

        self._listed_rooms: list[ListedRoom] = []
        #: A room that the player has asked for, to be looked up in the next list.
        self._wanted_room = ""

        self._awaits_answer = True
        self._is_resuming = False
        self._typed_ahead: deque[str] = deque()

    # The connection

    def opened(self) -> None:
        """Send the first request of a new connection."""
        self._is_resuming = bool(self._token)
        if self._is_resuming:
            self._request(f"user resume {self._token}")
        else:
            self._request(_LIST_ROOMS)

    def go_native(self, server: Server) -> None:
        """Hand over to the general client, since the server is not on its own port."""
        successor = GeneralDialogue(self._intent, self._colour)
        successor.changed = self.changed
        self.successor = successor
        successor.begin(server)

    def seat_kept_for(self) -> float:
        """Return how long it is worth trying to come back to a game after a drop."""
        return 0 if self._game is None else MATCH_SECONDS

    def quit(self) -> None:
        """Log out, so that the name is free at once."""
        self.quitting = True
        if self._token:
            self._request(f"user logout {self._token}")
        else:
            self.done = True

    def _request(self, line: str) -> None:
        self.link.send(line)
        self._awaits_answer = True

    def _show(self, *lines: str, style: str = "") -> None:
        for line in lines:
            safe = printable(line).replace("\n", " ")
            self.shown.append(paint(safe, style if self._colour else ""))

    # What the player types

    @property
    def prompt(self) -> str | None:
        """What the player is asked, or None while it is somebody else's turn to act."""
        if self._awaits_answer:
            return None
        if not self._token:
            return "Your name: "
        if self._game is not None:
            return "Your guess: " if _to_move(self._game) == self._name else None
        if self._room is not None and self._room.players[-1] != self._name:
            return None  # Only the room's creator, who is listed last, can start.
        return "> "

    def takes_unasked(self, text: str) -> bool:
        """From a pipe, chat needs no prompt, and nor does leaving a waiting room."""
        if self._awaits_answer:
            return False
        word = text.lower().removeprefix("/").partition(" ")[0]
        return word == "say" or (word in ("leave", "quit") and self._game is None)

    def typed(self, text: str) -> None:
        """Act on a name, a command or a letter, once the last request is answered."""
        if self._awaits_answer:
            self._typed_ahead.append(text)
        elif text:
            try:
                self._act_on(text)
            except _Mistake as mistake:
                self._show(str(mistake), style=RED)

    def _act_on(self, text: str) -> None:
        word, _, rest = text.removeprefix("/").partition(" ")
        # One letter may be several characters, if marks follow it.
        is_one_letter = not any(character.isalnum() for character in text[1:])
        if not self._token:
            self._request(f"user register {text}")
        elif word.lower() in _COMMANDS:
            _COMMANDS[word.lower()](self, rest.strip())
        elif self._game is None:
            raise _Mistake("Type a command, or help.")
        elif is_one_letter:
            self._request(f"game guess_letter {self._game_ids()} {text}")
        else:
            raise _Mistake("Type one letter, word BANANA, or help.")

    def _require_room(self) -> Room:
        if self._room is None:
            raise _Mistake("You are not in a room.")
        return self._room

    def _room_ids(self) -> str:
        """The arguments R and P of a request."""
        return f"{self._require_room().uid} {self._token}"

    def _game_ids(self) -> str:
        """The arguments G and P of a request."""
        if self._game is None:
            raise _Mistake("You are not in a game.")
        return f"{self._game.uid} {self._token}"

    # The player's commands. Each gets the rest of the line.

    def _list(self, text: str) -> None:
        self._request(_LIST_ROOMS)

    def _create(self, text: str) -> None:
        words = text.split()
        difficulty = "easy"
        if words and words[-1].lower() in LIVES:
            difficulty = words.pop()
        title = " ".join(words) or f"{self._name}'s room"
        self._request(f"room create {title} {self._token} {difficulty}")

    def _join(self, text: str) -> None:
        if not text:
            raise _Mistake("Say which room: join NUMBER")
        if not self._join_listed_room(text):
            # The room may be newer than the last list.
            self._wanted_room = text
            self._request(_LIST_ROOMS)

    def _join_listed_room(self, number_or_name: str) -> bool:
        """Ask to join a room of the last list. Return whether there is such a room."""
        for number, room in enumerate(self._listed_rooms, 1):
            if name_key(number_or_name) in (str(number), name_key(room.name)):
                self._request(f"room join {room.uid} {self._token}")
                return True
        return False

    def _start(self, text: str) -> None:
        self._request(f"room start_game {self._room_ids()}")

    def _kick(self, text: str) -> None:
        names = [name_key(name) for name in self._require_room().players]
        if name_key(text) not in names:
            raise _Mistake("Say who: kick NAME")
        self._request(f"room kick {self._room_ids()} {names.index(name_key(text))}")

    def _guess_word(self, text: str) -> None:
        if not text:
            raise _Mistake("Type it like this: word BANANA")
        self._request(f"game guess_word {self._game_ids()} {text}")

    def _say(self, text: str) -> None:
        ids = self._room_ids()
        if not text:
            raise _Mistake("Type it like this: say TEXT")
        self._request(f"room send_msg {ids} {text}")

    def _leave(self, text: str) -> None:
        if self._game is None:
            self._request(f"room exit {self._room_ids()}")
        else:
            self._request(f"game exit {self._game_ids()}")

    def _help(self, text: str) -> None:
        self._show(*screen.HELP)

    def _quit(self, text: str) -> None:
        self.quit()

    # What the server sends

    def heard(self, line: bytes) -> None:
        """Show a document, and then go on with any lines that were typed ahead."""
        self._awaits_answer = False
        try:
            document = decode(line, type=dict)
            if "error" in document:
                self._error_received(convert(document, ErrorDocument))
            else:
                self._event_received(convert(document, EventDocument))
        except (ValueError, LookupError, TypeError):
            raise OtherWireFormat(_NOT_HANGMAN) from None
        while self._typed_ahead and not (self._awaits_answer or self._is_resuming):
            self.typed(self._typed_ahead.popleft())

    def _error_received(self, document: ErrorDocument) -> None:
        message = clean(document.message)
        if self._is_resuming and document.error in ("ServerFull", "TooFast"):
            self.link.try_again()
        elif document.error in ("ServerFull", "Idle"):
            raise Failed(message)
        elif not self._is_resuming:
            self._show(message, style=RED)
        elif self._game is not None:
            raise Failed("The connection was lost, and your place in the game with it.")
        else:
            # The server has forgotten the player, who had no game to lose.
            self._token = ""
            self._room = None
            self._is_resuming = False
            self._request(f"user register {self._name}")

    def _event_received(self, document: EventDocument) -> None:
        self._show(*screen.describe_changes(document.changes or []), style=YELLOW)
        self.link.settle()
        self.came_back()
        data = document.data
        match document.event:
            case "PlayerCreated":
                self._player_created(convert(data, dict[str, str]))
            case "PlayerLoggedOut":
                self.done = True
            case "RoomListChanged":
                self._rooms_listed(convert(data, list[ListedRoom]))
            case "RoomCreated" | "RoomChanged":
                self._room_changed(convert(data, Room))
            case "RoomExited" | "GameExited" | "RoomDeleted":
                self._left(document.event)
            case "RoomMessageReceived":
                chat = convert(data, dict[str, str])
                self._show(f"<{chat['owner']}> {chat['message']}", style=CYAN)
            case "GameStarted" | "GameChanged":
                self._game_changed(convert(data, Game))
            case "GameFinished":
                self._game_finished(convert(data, Game))

    def _player_created(self, player: dict[str, str]) -> None:
        self._name = player["name"]
        self._token = player["uid"]
        if not self._is_resuming:
            self._show(f"Hello, {self._name}. Type help for the commands.")
            self._request(_LIST_ROOMS)
        self._is_resuming = False
        # After a drop, the server goes on to say where the player still is.
        self._room = None
        self._game = None

    def _rooms_listed(self, rooms: list[ListedRoom]) -> None:
        self._listed_rooms = rooms
        wanted = self._wanted_room
        self._wanted_room = ""
        if not self._token:
            # This answers the connection's first request.
            if self._intent.name:
                self._request(f"user register {self._intent.name}")
        elif not wanted:
            self._show(*screen.list_rooms(rooms))
        elif not self._join_listed_room(wanted):
            self._show(f"There is no room {wanted}. Type list.", style=RED)

    def _room_changed(self, room: Room) -> None:
        self._room = room
        self._last_room = room
        self._game = None
        self._show(*screen.describe_room(room, self._name))

    def _left(self, event: str) -> None:
        self._room = None
        self._game = None
        if event == "RoomDeleted":
            self._show("You are no longer in the room.")
        else:
            self._show("You left.")

    def _game_changed(self, game: Game) -> None:
        self._room = self._last_room
        self._game = game
        self._draw(game)
        if _to_move(game) == self._name:
            self._show("Your turn.", style=GREEN)
        else:
            self._show(f"Waiting for {_to_move(game)}.")

    def _game_finished(self, game: Game) -> None:
        self._room = None
        self._game = None
        self._draw(game)
        self._show(screen.describe_result(game, self._name), style=BOLD)
        self._show("Type list, create NAME or quit.")

    def _draw(self, game: Game) -> None:
        if self._last_room is None:
            raise OtherWireFormat(_NOT_HANGMAN)
        self._show(*screen.draw_game(game, self._last_room, self._name))


def _to_move(game: Game) -> str:
    """Return the name of the player whose turn it is."""
    return game.players[game.current_player].player


_COMMANDS: dict[str, Callable[[HangmanDialogue, str], None]] = {
    "list": HangmanDialogue._list,
    "rooms": HangmanDialogue._list,
    "create": HangmanDialogue._create,
    "join": HangmanDialogue._join,
    "start": HangmanDialogue._start,
    "kick": HangmanDialogue._kick,
    "word": HangmanDialogue._guess_word,
    "say": HangmanDialogue._say,
    "leave": HangmanDialogue._leave,
    "help": HangmanDialogue._help,
    "quit": HangmanDialogue._quit,
}
