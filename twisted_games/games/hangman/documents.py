"""The lobby's events as the JSON documents of hangman's own wire format."""

from collections.abc import Iterator
from typing import Any

from twisted_games import events
from twisted_games.events import Event
from twisted_games.games.hangman.letters import MISSING
from twisted_games.games.hangman.rules import WORD, Hangman

Document = dict[str, Any]

DIFFICULTIES = {"easy": "Facil", "medium": "Medio", "hard": "Dificil"}
_MOST_PLAYERS = Hangman.players[-1]
_NO_PLAYER = "There is no player with that id."

#: Other codes are spelled in camel case: room_full is RoomFull.
_ERRORS = {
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


def document(
    event: str, data: object, changes: list[Document] | None = None
) -> Document:
    plain = {"event": event, "data": data}
    return plain if changes is None else {**plain, "changes": changes}


def error(code: str, message: str) -> Document:
    return {
        "error": _ERRORS.get(code) or code.title().replace("_", ""),
        "message": _NO_PLAYER if code == "unknown_token" else message,
    }


def _room(detail: events.RoomDetail, **more: object) -> Document:
    return {
        "name": detail.name,
        "uid": detail.id,
        "difficulty": DIFFICULTIES[detail.options["difficulty"]],
        **more,
    }


def creator_last(room: events.Room) -> list[str]:
    return sorted(room.players, key=lambda name: name == room.host)


class Translator:
    """One player's events. It keeps the last state, to say what has changed."""

    def __init__(self) -> None:
        #: The player's room and game, as far as they have been told.
        self.room: events.Room | None = None
        self.start: events.Start | None = None
        self.over = False
        self._game: Document = {}
        self._changes: list[Document] = []

    def translate(self, event: Event) -> Iterator[Document]:
        match event:
            case events.State() if self.start is not None:
                yield from self._state(event)
            case events.Room(game=Hangman.name, detail=events.RoomDetail() as detail):
                yield from self._room(event, detail)
            case events.Start(game=Hangman.name):
                self.start, self._game, self.over = event, {}, False
            case events.End() if self.start is not None:
                yield self._finished(event)
            case events.Chat():
                data = {"owner": event.sender, "message": event.text}
                yield document("RoomMessageReceived", data)
            case events.Left() | events.Hello():
                self.room = self.start = None
                if event in (events.Left("kicked"), events.Left("closed")):
                    yield document("RoomDeleted", {})
            case events.Rooms():
                listed = [
                    _room(
                        r.detail,
                        max_players=_MOST_PLAYERS,
                        current_count=len(r.players),
                    )
                    for r in reversed(event.rooms)
                    if r.detail
                ]
                yield document("RoomListChanged", listed)
            case events.Error():
                yield error(event.code, event.message)
            case events.Notice(code="shutdown" | "idle" | "banned"):
                yield error(event.code, event.message)

    def _room(
        self, event: events.Room, detail: events.RoomDetail
    ) -> Iterator[Document]:
        if detail.started:
            if self.start and not self.over and detail.change == "left":
                yield document(
                    "GameChanged", self._game, [_lives(detail.player, 0, "left")]
                )
            return
        self.room, self.start = event, None
        players = creator_last(event)
        room = _room(detail, players=players, max_players=_MOST_PLAYERS)
        if detail.change == "created":
            yield document("RoomCreated", room)
        else:
            change = {"type": f"player_{detail.change}", "player": detail.player}
            yield document("RoomChanged", room, [change] if detail.change else [])

    def _state(self, state: events.State) -> Iterator[Document]:
        assert self.start is not None
        names, before, seen = self.start.players, self._game, state.data
        # There is no data if the rules failed before the first view.
        lives = seen.get("lives") or [0] * len(names)
        hidden = seen.get("word", "").replace(" ", "-").replace(MISSING, " ")
        last_mover = state.last.seat if state.last else 0
        self._game = {
            "uid": self.start.match,
            "players": [
                {"player": name, "remaining_chances": left}
                for name, left in zip(names, lives, strict=True)
            ],
            "hidden_word": hidden,
            "letters_guessed": "".join(seen.get("tried", "")),
            "current_player": min(
                state.to_move, default=before.get("current_player", last_mover)
            ),
            "winner": None,
        }
        self._changes = []
        if not before or state.last is None:
            if state.to_move:
                yield document("GameStarted", self._game)
            return
        seat = state.last.seat
        lost = lives[seat] < before["players"][seat]["remaining_chances"]
        if guess := seen["guess"]:
            kind = "word" if guess.startswith(WORD) else "letter"
            self._changes.append(
                {
                    "type": "player_guessed",
                    "player": names[seat],
                    kind: guess.removeprefix(WORD),
                    "correct": not lost,
                }
            )
        if lost:
            standing = "playing" if lives[seat] else "spectator"
            standing = "left" if state.departure == "left" else standing
            self._changes.append(_lives(names[seat], lives[seat], standing))
        if not state.to_move:
            return  # The end follows, and names the winner.
        self._changes += [_lives(names[other], 0, "left") for other in state.together]
        if state.to_move[0] != before["current_player"]:
            self._changes.append(
                {"type": "current_player_changed", "player": names[state.to_move[0]]}
            )
        yield document("GameChanged", self._game, self._changes)
        if lost and not lives[seat] and seat == self.start.seat:
            yield document("PlayerEliminated", {})

    def _finished(self, end: events.End) -> Document:
        assert self.start is not None
        self.over = True
        winner = self.start.players[end.winners[0]] if end.winners else None
        changes = [*self._changes, {"type": "game_ended", "winner": winner}]
        return document("GameFinished", {**self._game, "winner": winner}, changes)


def _lives(name: str, lives: int, state: str) -> Document:
    return {
        "type": "player_state_changed",
        "player": name,
        "remaining_chances": lives,
        "state": state,
    }
