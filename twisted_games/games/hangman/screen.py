"""What the hangman client shows: the wire format's documents, as lines for a person."""

from itertools import zip_longest

from twisted_games.engine.plain_text import align
from twisted_games.games.hangman.documents import (
    DIFFICULTIES,
    Change,
    Game,
    ListedRoom,
    Room,
)
from twisted_games.games.hangman.letters import MISSING, letters
from twisted_games.games.hangman.rules import LIVES, gallows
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

_IN_ENGLISH = {portuguese: english for english, portuguese in DIFFICULTIES.items()}
_ROOM_CHANGES = {
    "player_joined": "joined",
    "player_left": "left",
    "player_kicked": "was sent out",
}
_NEW_STATES = {"spectator": "is out of lives, and watches", "left": "left the game"}


def list_rooms(rooms: list[ListedRoom]) -> list[str]:
    """Return a table of rooms, with the numbers that the join command takes."""
    if not rooms:
        return ["There are no rooms. Open one with: create NAME"]
    table = [
        (
            f"{number}.",
            clean(room.name),
            _IN_ENGLISH[room.difficulty],
            f"{room.current_count} of {room.max_players} players",
        )
        for number, room in enumerate(rooms, 1)
    ]
    return [*align(table), "Type join and a number, or create NAME."]


def describe_room(room: Room, my_name: str) -> list[str]:
    """Say who is in a waiting room, and who must start its game."""
    *others, creator = room.players
    names = ", ".join([f"{creator} (creator)", *others])
    if creator == my_name:
        advice = "Type start when everyone is here."
    else:
        advice = f"Waiting for {creator} to start."
    return [f"Room {room.name}, {_IN_ENGLISH[room.difficulty]}: {names}", advice]


def describe_changes(changes: list[Change]) -> list[str]:
    """Return a sentence for each change that the picture does not already show."""
    lines = []
    for change in changes:
        if change.type in _ROOM_CHANGES:
            lines.append(f"{change.player} {_ROOM_CHANGES[change.type]}.")
        elif change.type == "player_guessed":
            guess = change.letter or change.word
            verdict = "right" if change.correct else "wrong"
            lines.append(f"{change.player} guessed {guess}: {verdict}.")
        elif change.type == "player_state_changed" and change.state in _NEW_STATES:
            lines.append(f"{change.player} {_NEW_STATES[change.state]}.")
    return lines


def draw_game(game: Game, room: Room, my_name: str) -> list[str]:
    """Draw my gallows, beside the word, the letters tried and everyone's lives."""
    lives = {seat.player: seat.remaining_chances for seat in game.players}
    # Only the room says how many lives there were. Another server may give more.
    lives_at_start = max(LIVES[_IN_ENGLISH[room.difficulty]], *lives.values())
    picture = gallows(lives.get(my_name, 0), lives_at_start).split("\n")

    # `mask` keeps each mark together with its letter.
    word = letters().mask(game.hidden_word.replace(" ", MISSING), None)
    facts = [
        "Word:  " + " ".join(word),
        "Tried: " + " ".join(game.letters_guessed),
        *align([(clean(name), f"lives: {left}") for name, left in lives.items()]),
    ]
    return align(list(zip_longest(picture, facts, fillvalue="")), "   ")


def describe_result(game: Game, my_name: str) -> str:
    """Say who has won a finished game, and what the word was."""
    winner = game.winner or "Nobody"
    if game.winner == my_name:
        winner = "You"
    return f"{winner} won. The word was {game.hidden_word}."
