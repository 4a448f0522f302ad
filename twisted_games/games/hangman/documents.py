"""
The JSON documents of hangman's wire format, and how events are turned into them.

The structs in the first half are the format itself: their fields are its keys, in its
order. The format says "game" for what the rest of the library calls a match.

An event gives the state of a room or a match, but a document must also list what has
changed. So each connection has a `Translator`, which remembers what its player was
last told, and compares.
"""

from typing import Any

from msgspec import UNSET, Struct, UnsetType
from msgspec.structs import replace

from twisted_games import events
from twisted_games.games.hangman.letters import MISSING
from twisted_games.games.hangman.rules import WORD_PREFIX, Hangman

#: The format's spelling of each of the rules' difficulties.
DIFFICULTIES = {"easy": "Facil", "medium": "Medio", "hard": "Dificil"}
_MOST_PLAYERS = Hangman.players[-1]

#: The format's names for the library's error codes. Any other code is simply spelled
#: in camel case, so that room_full becomes RoomFull.
_ERROR_NAMES = {
    "unknown_command": "InvalidCommand",
    "bad_arguments": "InvalidRequest",
    "bad_name": "InvalidRequest",
    "illegal_move": "InvalidRequest",
    "not_your_turn": "InvalidPlay",
    "not_playing": "InvalidPlay",
    "already_guessed": "LetterAlreadyGuessed",
    "unknown_token": "PlayerNotFound",
    "unknown_room": "RoomNotFound",
    "unknown_match": "GameNotFound",
    "busy": "PlayerOccupied",
    "not_host": "UnauthorizedRequest",
}


class Room(Struct):
    """A waiting room, as its members see it."""

    name: str
    uid: str
    difficulty: str
    #: In order of joining, but with the creator last.
    players: list[str]
    max_players: int


class ListedRoom(Struct):
    """A waiting room, as the list of rooms shows it."""

    name: str
    uid: str
    difficulty: str
    max_players: int
    current_count: int


class Seat(Struct):
    """One player of a game, and their lives."""

    player: str
    remaining_chances: int


class Game(Struct):
    """The state of a match, which is the same for all of its players."""

    uid: str
    players: list[Seat]
    #: Has a space for each missing letter, and so a hyphen for each real space.
    hidden_word: str
    letters_guessed: str
    #: An index into `players`.
    current_player: int
    winner: str | None = None


class Change(Struct, omit_defaults=True):
    """One thing that has happened. Only the fields of its `type` are sent."""

    type: str
    player: str | None = None
    letter: str | None = None
    word: str | None = None
    correct: bool | None = None
    remaining_chances: int | None = None
    #: "playing", "spectator" or "left".
    state: str | None = None
    #: Here None is sent, as null: it means that nobody has won.
    winner: str | UnsetType | None = UNSET


class EventDocument(Struct, omit_defaults=True):
    """Any line from the server that is not an error."""

    event: str
    data: object
    changes: list[Change] | None = None


class ErrorDocument(Struct):
    """A refusal, or the reason why the connection is about to close."""

    error: str
    message: str


Document = EventDocument | ErrorDocument


def error_document(code: str, message: str) -> ErrorDocument:
    """Return the document for one of the library's error codes, such as room_full."""
    name = _ERROR_NAMES.get(code) or code.title().replace("_", "")
    if code == "unknown_token":
        message = "There is no player with that id."
    return ErrorDocument(name, message)


def creator_last(room: events.Room) -> list[str]:
    """Return a room's players in the format's order, which a kick's index counts in."""
    return sorted(room.players, key=lambda name: name == room.host)


class Translator:
    """Turns one player's events into documents, and so knows where that player is."""

    def __init__(self) -> None:
        #: The player's room, as it last was before its match started.
        self.room: events.Room | None = None
        #: The start of the player's match. It stays after the end, until they leave.
        self.start: events.Start | None = None
        self.is_over = False
        #: The match's latest state, or None if the player has not yet been told any.
        self._game: Game | None = None
        #: What the step that ended the match has changed. GameFinished reports it.
        self._final_changes: list[Change] = []

    def translate(self, event: events.Event) -> list[Document]:
        """Return the documents to send for `event`, of which there may be none."""
        match event:
            case events.State() if self.start is not None:
                return self._translate_state(event, self.start)
            case events.End() if self.start is not None:
                return [self._translate_end(event, self.start)]
            case events.Room(game=Hangman.name, detail=events.RoomDetail() as detail):
                if detail.started:
                    return self._translate_started_room(detail)
                return [self._translate_waiting_room(event, detail)]
            case events.Start(game=Hangman.name):
                self.start = event
                self.is_over = False
                self._game = None
            case events.Left() | events.Hello():
                self.room = None
                self.start = None
        return _translate_alone(event)

    # Rooms

    def _translate_waiting_room(
        self, event: events.Room, detail: events.RoomDetail
    ) -> Document:
        self.room = event
        self.start = None
        difficulty = DIFFICULTIES[detail.options["difficulty"]]
        players = creator_last(event)
        room = Room(detail.name, detail.id, difficulty, players, _MOST_PLAYERS)
        if detail.change == "created":
            return EventDocument("RoomCreated", room)
        changes = []
        if detail.change:
            changes.append(Change(f"player_{detail.change}", detail.player))
        return EventDocument("RoomChanged", room, changes)

    def _translate_started_room(self, detail: events.RoomDetail) -> list[Document]:
        """When a player without lives leaves, there is a Room event but no State."""
        is_playing = self.start is not None and not self.is_over
        if not is_playing or self._game is None or detail.change != "left":
            return []
        change = _state_changed(detail.player, 0, "left")
        return [EventDocument("GameChanged", self._game, [change])]

    # Matches

    def _translate_state(
        self, state: events.State, start: events.Start
    ) -> list[Document]:
        data = state.data or _blank_data(start)
        before = self._game
        game = _game_of(start, data, self._current_player(state))
        self._game = game
        self._final_changes = []
        if before is None or state.last is None:
            # The match has just begun, or the player has just come back to it.
            return [EventDocument("GameStarted", game)] if state.to_move else []

        actor = game.players[state.last.seat]
        lives_before = before.players[state.last.seat].remaining_chances
        has_lost_lives = actor.remaining_chances < lives_before
        changes = _changes_of(actor, data["guess"], has_lost_lives, state.departure)
        if not state.to_move:
            # The match is over. An End follows, and only that names the winner.
            self._final_changes = changes
            return []

        for seat in state.together:
            changes.append(_state_changed(start.players[seat], 0, "left"))
        if game.current_player != before.current_player:
            name = start.players[game.current_player]
            changes.append(Change("current_player_changed", name))
        documents: list[Document] = [EventDocument("GameChanged", game, changes)]
        is_eliminated = has_lost_lives and actor.remaining_chances == 0
        if is_eliminated and state.last.seat == start.seat:
            documents.append(EventDocument("PlayerEliminated", {}))
        return documents

    def _current_player(self, state: events.State) -> int:
        """The format always names a seat. After the end, it is the last to have it."""
        if state.to_move:
            return state.to_move[0]
        if self._game is not None:
            return self._game.current_player
        return state.last.seat if state.last else 0

    def _translate_end(self, end: events.End, start: events.Start) -> Document:
        self.is_over = True
        winner = start.players[end.winners[0]] if end.winners else None
        changes = [*self._final_changes, Change("game_ended", winner=winner)]
        # A client that reads too slowly may have been spared every State.
        game = self._game or _game_of(start, _blank_data(start), 0)
        return EventDocument("GameFinished", replace(game, winner=winner), changes)


def _game_of(start: events.Start, data: dict[str, Any], current_player: int) -> Game:
    """Describe a match, given the `Data` of the rules' view."""
    seats = list(map(Seat, start.players, data["lives"]))
    hidden_word = data["word"].replace(" ", "-").replace(MISSING, " ")
    return Game(start.match, seats, hidden_word, "".join(data["tried"]), current_player)


def _blank_data(start: events.Start) -> dict[str, Any]:
    """Stands in for the view's `Data`, as when the rules failed in their setup."""
    return {"word": "", "tried": [], "guess": "", "lives": [0] * len(start.players)}


def _changes_of(
    actor: Seat, guess: str, has_lost_lives: bool, departure: str | None
) -> list[Change]:
    """List what a step has done to the player who guessed or left."""
    name = actor.player
    changes = []
    if guess.startswith(WORD_PREFIX):
        word = guess.removeprefix(WORD_PREFIX)
        changes.append(
            Change("player_guessed", name, word=word, correct=not has_lost_lives)
        )
    elif guess:
        changes.append(
            Change("player_guessed", name, letter=guess, correct=not has_lost_lives)
        )

    if has_lost_lives:
        if departure == "left":
            standing = "left"
        elif actor.remaining_chances == 0:
            standing = "spectator"
        else:
            standing = "playing"
        changes.append(_state_changed(name, actor.remaining_chances, standing))
    return changes


def _state_changed(name: str, lives: int, standing: str) -> Change:
    return Change("player_state_changed", name, remaining_chances=lives, state=standing)


def _translate_alone(event: events.Event) -> list[Document]:
    """Translate an event whose document does not depend on any earlier event."""
    match event:
        case events.Chat():
            message = {"owner": event.sender, "message": event.text}
            return [EventDocument("RoomMessageReceived", message)]
        case events.Left(reason="kicked" | "closed"):
            return [EventDocument("RoomDeleted", {})]
        case events.Rooms():
            return [EventDocument("RoomListChanged", _list_rooms(event))]
        case events.Error() | events.Notice(code="shutdown" | "idle" | "banned"):
            return [error_document(event.code, event.message)]
    return []


def _list_rooms(event: events.Rooms) -> list[ListedRoom]:
    """The event has the newest room first, and the format has it last."""
    listed = []
    for room in reversed(event.rooms):
        detail = room.detail
        if detail is not None:
            difficulty = DIFFICULTIES[detail.options["difficulty"]]
            count = len(room.players)
            listed.append(
                ListedRoom(detail.name, detail.id, difficulty, _MOST_PLAYERS, count)
            )
    return listed
