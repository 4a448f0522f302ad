"""The hangman client, which keeps the ids to itself."""

from collections.abc import Callable

import msgspec

from twisted_games.client.dialogue import LineDialogue, Server, Wish
from twisted_games.client.general import GeneralDialogue
from twisted_games.client.link import MATCH_SECONDS, Failed
from twisted_games.games.hangman import screen
from twisted_games.games.hangman.documents import Document
from twisted_games.games.hangman.rules import LIVES
from twisted_games.names import name_key
from twisted_games.protocols.drawing import BOLD, CYAN, GREEN, RED, YELLOW, paint
from twisted_games.text import clean, printable

_LIST = "room list all"


class _Mistake(Exception):
    """What the player typed cannot be done."""


class HangmanDialogue(LineDialogue):
    idle_prompt = "> "

    def __init__(self, wish: Wish, colour: bool = False) -> None:
        super().__init__()
        self.completions = list(_COMMANDS)
        self._wish, self._colour = wish, colour
        self._name = self._id = ""
        self._listed: list[Document] = []
        self._wanted_room = ""
        self._room: Document = {}
        self._last_room: Document = {}
        self._game: Document = {}
        self._resuming = False
        self._awaited = True
        self._ahead: list[str] = []

    # What is asked

    @property
    def prompt(self) -> str | None:
        if self._awaited:
            return None
        if not self._id:
            return "Your name: "
        if self._game:
            return "Your guess: " if self._to_move() == self._name else None
        return None if self._room and self._creator() != self._name else "> "

    def takes_unasked(self, text: str) -> bool:
        word = text.lower().removeprefix("/").partition(" ")[0]
        leaving = word in ("leave", "quit") and not self._game
        return not self._awaited and (word == "say" or leaving)

    def _to_move(self) -> str:
        return str(self._game["players"][self._game["current_player"]]["player"])

    def _creator(self) -> str:
        return str(self._room["players"][-1])

    def _show(self, *lines: str, style: str = "") -> None:
        for line in lines:
            safe = printable(line).replace("\n", " ")
            self.shown.append(paint(safe, style if self._colour else ""))

    def _ask(self, command: str) -> None:
        self.link.send(command)
        self._awaited = True

    # The player

    def opened(self) -> None:
        self._resuming = bool(self._id)
        self._ask(f"user resume {self._id}" if self._id else _LIST)

    def seat_kept_for(self) -> float:
        return MATCH_SECONDS if self._game else 0

    def quit(self) -> None:
        self.quitting = True
        self.done = not self._id
        if self._id:
            self._ask(f"user logout {self._id}")

    def typed(self, text: str) -> None:
        word, _, rest = text.removeprefix("/").partition(" ")
        try:
            if self._awaited:
                self._ahead.append(text)
            elif text and not self._id:
                self._ask(f"user register {text}")
            elif word.lower() in _COMMANDS:
                _COMMANDS[word.lower()](self, rest.strip())
            elif self._game and text and not any(map(str.isalnum, text[1:])):
                self._ask(f"game guess_letter {self._game_and_id()} {text}")
            elif text:
                hint = "one letter, word BANANA" if self._game else "a command"
                raise _Mistake(f"Type {hint}, or help.")
        except _Mistake as mistake:
            self._show(str(mistake), style=RED)

    def _room_and_id(self) -> str:
        if not self._room:
            raise _Mistake("You are not in a room.")
        return f"{self._room['uid']} {self._id}"

    def _game_and_id(self) -> str:
        if not self._game:
            raise _Mistake("You are not in a game.")
        return f"{self._game['uid']} {self._id}"

    def _create(self, text: str) -> None:
        words = text.split()
        level = words.pop() if words and words[-1].lower() in LIVES else "easy"
        title = " ".join(words) or f"{self._name}'s room"
        self._ask(f"room create {title} {self._id} {level}")

    def _join(self, text: str) -> None:
        if not text:
            raise _Mistake("Say which room: join NUMBER")
        if not self._join_listed(text):
            self._wanted_room = text  # It may be newer than the last list.
            self._ask(_LIST)

    def _join_listed(self, text: str) -> bool:
        for number, room in enumerate(self._listed, 1):
            if name_key(text) in (str(number), name_key(room["name"])):
                self._ask(f"room join {room['uid']} {self._id}")
                return True
        return False

    def _kick(self, text: str) -> None:
        place = self._room_and_id()
        names = [name_key(name) for name in self._room["players"]]
        if name_key(text) not in names:
            raise _Mistake("Say who: kick NAME")
        self._ask(f"room kick {place} {names.index(name_key(text))}")

    def _say(self, text: str) -> None:
        self._ask(f"room send_msg {self._room_and_id()} {_needed(text, 'say TEXT')}")

    def _word(self, text: str) -> None:
        word = _needed(text, "word BANANA")
        self._ask(f"game guess_word {self._game_and_id()} {word}")

    def _leave(self, text: str) -> None:
        if self._game:
            self._ask(f"game exit {self._game_and_id()}")
        else:
            self._ask(f"room exit {self._room_and_id()}")

    # The server

    def go_native(self, server: Server) -> None:
        successor = self.successor = GeneralDialogue(self._wish, self._colour)
        successor.changed = self.changed
        successor.begin(server)

    def heard(self, line: bytes) -> None:
        try:
            answer = msgspec.json.decode(line, type=Document)
            self._awaited = False
            if "error" in answer:
                self._refused(answer["error"], clean(answer["message"]))
            else:
                self._show(*screen.news(answer.get("changes", [])), style=YELLOW)
                self._event(answer["event"], answer["data"])
        except (ValueError, LookupError, TypeError):
            raise Failed("That port does not serve hangman.") from None
        while self._ahead and not (self._awaited or self._resuming):
            self.typed(self._ahead.pop(0))

    def _refused(self, error: str, message: str) -> None:
        if self._resuming and error in ("ServerFull", "TooFast"):
            self.link.try_again()
            return
        if error in ("ServerFull", "Idle"):
            raise Failed(message)
        if not self._resuming:
            self._show(message, style=RED)
        elif self._game:
            raise Failed("The connection was lost, and your place in the game with it.")
        else:
            self._id, self._room, self._resuming = "", {}, False
            self._ask(f"user register {self._name}")

    def _event(self, event: str, data: Document) -> None:
        self.link.settle()
        self.came_back()
        match event:
            case "PlayerCreated":
                if not self._resuming:
                    self._show(f"Hello, {data['name']}. Type help for the commands.")
                    self._ask(_LIST)
                self._name, self._id = data["name"], data["uid"]
                # After a drop, the server goes on to say where the player still is.
                self._resuming, self._room, self._game = False, {}, {}
            case "PlayerLoggedOut":
                self.done = True
            case "RoomListChanged":
                self._list(list(data))  # type: ignore[arg-type]
            case "RoomCreated" | "RoomChanged":
                self._room = self._last_room = data
                self._game = {}
                self._show(*screen.room(data, self._name))
            case "RoomExited" | "GameExited" | "RoomDeleted":
                self._room, self._game = {}, {}
                gone = event == "RoomDeleted"
                self._show("You are no longer in the room." if gone else "You left.")
            case "RoomMessageReceived":
                self._show(f"<{data['owner']}> {data['message']}", style=CYAN)
            case "GameStarted" | "GameChanged":
                self._draw(data)
                mine = self._to_move() == self._name
                turn = "Your turn." if mine else f"Waiting for {self._to_move()}."
                self._show(turn, style=GREEN if mine else "")
            case "GameFinished":
                self._draw(data)
                self._room, self._game = {}, {}
                self._show(screen.result(data, self._name), style=BOLD)
                self._show("Type list, create NAME or quit.")

    def _list(self, rooms: list[Document]) -> None:
        self._listed, wanted, self._wanted_room = rooms, self._wanted_room, ""
        if not self._id:
            if self._wish.name:
                self._ask(f"user register {self._wish.name}")
        elif not wanted:
            self._show(*screen.rooms(rooms))
        elif not self._join_listed(wanted):
            self._show(f"There is no room {wanted}. Type list.", style=RED)

    def _draw(self, game: Document) -> None:
        self._room, self._game = self._last_room, game
        at_start = screen.lives_at_start(self._room)
        self._show(*screen.game(game, self._name, at_start))


def _needed(text: str, usage: str) -> str:
    if not text:
        raise _Mistake(f"Type it like this: {usage}")
    return text


_COMMANDS: dict[str, Callable[[HangmanDialogue, str], None]] = {
    "list": lambda self, text: self._ask(_LIST),
    "rooms": lambda self, text: self._ask(_LIST),
    "create": HangmanDialogue._create,
    "join": HangmanDialogue._join,
    "start": lambda self, text: self._ask(f"room start_game {self._room_and_id()}"),
    "kick": HangmanDialogue._kick,
    "word": HangmanDialogue._word,
    "say": HangmanDialogue._say,
    "leave": HangmanDialogue._leave,
    "help": lambda self, text: self._show(*screen.HELP),
    "quit": lambda self, text: self.quit(),
}
