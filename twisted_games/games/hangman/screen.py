"""The documents of hangman's own wire format, told to a person."""

from twisted_games.engine.plain_text import align
from twisted_games.games.hangman.documents import DIFFICULTIES, Document
from twisted_games.games.hangman.gallows import gallows
from twisted_games.games.hangman.letters import MISSING, letters
from twisted_games.games.hangman.rules import LIVES
from twisted_games.text import clean

HELP = align(
    [
        ("list", "show the rooms"),
        ("create NAME [easy|medium|hard]", "open a room"),
        ("join NUMBER", "join a room, by its number or its name"),
        ("start", "start the game in your room"),
        ("kick NAME", "send someone out of your room"),
        ("E", "guess a letter"),
        ("word BANANA", "guess the word; a wrong one costs all lives"),
        ("say TEXT", "chat"),
        ("leave", "leave the room or game"),
        ("quit", "leave the server"),
    ]
)

_ENGLISH = {shown: english for english, shown in DIFFICULTIES.items()}
_ROOM_NEWS = {
    "player_joined": "joined",
    "player_left": "left",
    "player_kicked": "was sent out",
}
_STANDINGS = {"spectator": "is out of lives, and watches", "left": "left the game"}


def rooms(listed: list[Document]) -> list[str]:
    if not listed:
        return ["There are no rooms. Open one with: create NAME"]
    table = [
        (
            f"{number}.",
            clean(room["name"]),
            _ENGLISH[room["difficulty"]],
            f"{room['current_count']} of {room['max_players']} players",
        )
        for number, room in enumerate(listed, 1)
    ]
    return [*align(table), "Type join and a number, or create NAME."]


def room(data: Document, me: str) -> list[str]:
    *others, creator = data["players"]
    names = ", ".join([f"{creator} (creator)", *others])
    return [
        f"Room {data['name']}, {_ENGLISH[data['difficulty']]}: {names}",
        "Type start when everyone is here."
        if creator == me
        else f"Waiting for {creator} to start.",
    ]


def lives_at_start(data: Document) -> int:
    return LIVES[_ENGLISH[data["difficulty"]]]


def news(changes: list[Document]) -> list[str]:
    lines = []
    for change in changes:
        kind, who = change["type"], change.get("player")
        if kind in _ROOM_NEWS:
            lines.append(f"{who} {_ROOM_NEWS[kind]}.")
        elif kind == "player_guessed":
            guess = change.get("letter") or change["word"]
            verdict = "right" if change["correct"] else "wrong"
            lines.append(f"{who} guessed {guess}: {verdict}.")
        elif kind == "player_state_changed" and change["state"] in _STANDINGS:
            lines.append(f"{who} {_STANDINGS[change['state']]}.")
    return lines


def game(data: Document, me: str, at_start: int) -> list[str]:
    """My gallows, beside the word, the letters tried and everyone's lives."""
    lives = {seat["player"]: seat["remaining_chances"] for seat in data["players"]}
    picture = gallows(lives.get(me, 0), max(at_start, *lives.values())).split("\n")
    beside = [
        "Word:  "
        + " ".join(letters().mask(data["hidden_word"].replace(" ", MISSING), None)),
        "Tried: " + " ".join(data["letters_guessed"]),
        *align([(clean(name), f"lives: {left}") for name, left in lives.items()]),
    ]
    height = max(len(picture), len(beside))
    columns = [lines + [""] * (height - len(lines)) for lines in (picture, beside)]
    return align(list(zip(*columns, strict=True)), "   ")


def result(data: Document, me: str) -> str:
    winner = "You" if data["winner"] == me else data["winner"] or "Nobody"
    return f"{winner} won. The word was {data['hidden_word']}."
