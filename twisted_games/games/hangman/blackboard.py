"""
Hangman as the page shows it: a blackboard with a gallows, the players and the word.

A view is made for every seat after every move, and a move changes little. So each
function here draws one part of the board, and remembers its latest drawings.
"""

import re
import unicodedata
from collections.abc import Sequence
from functools import cache, lru_cache
from math import ceil

from twisted_games.engine.views import Item
from twisted_games.games.hangman.letters import MISSING
from twisted_games.shapes import Circle, Line, Point, Polygon, Text

Items = tuple[Item, ...]

WIDTH = 120
HEIGHT = 90

_SLATE = "#23423a"
_WOOD = "#b98a55"
_CHALK = "#f6f4ea"
_FAINT_CHALK = "#a3bab1"
_YELLOW_CHALK = "#ffdf70"
_RED_CHALK = "#ff9a94"

#: A smaller text cannot be read on a phone.
_SMALL_TEXT = 5
_DRAWINGS_KEPT = 1024


# The gallows, at the top left

_EMPTY_BOARD = (
    Polygon(
        [(1, 1), (WIDTH - 1, 1), (WIDTH - 1, HEIGHT - 1), (1, HEIGHT - 1)],
        fill=_SLATE,
        stroke=_WOOD,
        width=2,
    ),
    Line([(8, 42), (34, 42), (14, 42), (14, 7), (34, 7)], stroke=_WOOD, width=1.8),
    Line([(14, 15), (22, 7)], stroke=_WOOD, width=1.4),
)
#: The rope, the head, the body, the arms and the legs, as at a terminal.
_FIGURE = (
    Line([(34, 7), (34, 13)], stroke=_CHALK, width=0.7),
    Circle((34, 17), 4, fill=_SLATE, stroke=_CHALK, width=1.1),
    Line([(34, 21), (34, 30)], stroke=_CHALK, width=1.1),
    Line([(34, 23), (29, 28)], stroke=_CHALK, width=1.1),
    Line([(34, 23), (39, 28)], stroke=_CHALK, width=1.1),
    Line([(34, 30), (30, 37)], stroke=_CHALK, width=1.1),
    Line([(34, 30), (38, 37)], stroke=_CHALK, width=1.1),
)


@lru_cache(_DRAWINGS_KEPT)
def draw_gallows(parts: int) -> Items:
    """Draw the board itself, and a gallows with so many parts of the figure."""
    return _EMPTY_BOARD + _FIGURE[:parts]


# The players, at the top right

_PLAYERS_X = 80
_PLAYERS_Y = 24.5
_PLAYERS_WIDTH = 70
_PLAYERS_HEIGHT = 39
_PLAYERS_IN_A_COLUMN = 3
_LARGEST_NAME = 7
#: More lives than this do not fit as hearts, and are written as a number.
_MOST_HEARTS = 7


@lru_cache(_DRAWINGS_KEPT)
def draw_name(name: str, seat: int, seats: int, has_turn: bool) -> Item:
    """Write a player's name, which is yellow during their turn."""
    (x, y), width, size = _player_place(seat, seats)
    colour = _YELLOW_CHALK if has_turn else _FAINT_CHALK
    fitted = _shortened(name, width / size - 0.3)
    return Text(fitted, (x, y - size * 0.55), size=size, colour=colour)


@lru_cache(_DRAWINGS_KEPT)
def draw_lives(lives: int, lives_at_start: int, seat: int, seats: int) -> Item:
    """Draw a heart for each life, below the player's name. A lost one is hollow."""
    (x, y), _, size = _player_place(seat, seats)
    if max(lives, lives_at_start) > _MOST_HEARTS:
        hearts = f"♥ {lives}"
    else:
        hearts = "♥" * lives + "♡" * (lives_at_start - lives)
    colour = _RED_CHALK if lives else _FAINT_CHALK
    return Text(hearts, (x, y + size * 0.55), size=size, colour=colour)


def _player_place(seat: int, seats: int) -> tuple[Point, float, float]:
    """Return the centre of a seat's name and lives, their width, and a font's size."""
    columns = ceil(seats / _PLAYERS_IN_A_COLUMN)
    rows = ceil(seats / columns)
    row, column = divmod(seat, columns)
    width = _PLAYERS_WIDTH / columns
    height = _PLAYERS_HEIGHT / rows
    x = _PLAYERS_X + _from_middle(column, columns) * width
    y = _PLAYERS_Y + _from_middle(row, rows) * height
    size = _LARGEST_NAME if seats < _PLAYERS_IN_A_COLUMN else _SMALL_TEXT
    return (x, y), width, size


# The word, below those

_WORD_Y = 62
_WORD_WIDTH = 110
_WORD_HEIGHT = 33
#: Each letter has a box, which is so many times as high as it is wide.
_BOX_HEIGHT = 1.3
_WIDEST_BOX = 19
#: A longer word is broken, and goes on after an ellipsis.
_LONGEST_UNBROKEN = 18
#: In a word's outline, this stands for any character but a space.
_CHARACTER = "x"
_BREAK = "…"


@lru_cache(_DRAWINGS_KEPT)
def draw_word(shown: tuple[str, ...], found: tuple[str, ...], alphabet: str) -> Items:
    """
    Write the word as large as it fits, with a blank for each missing letter.

    `shown` and `found` are masks of the word, which differ only once it is revealed.
    Until a letter shows, the first of the `alphabet` decides which way the word runs.
    """
    outline = "".join([" " if letter == " " else _CHARACTER for letter in shown])
    runs_left = _runs_right_to_left("".join(shown) + alphabet)
    size, places, breaks = _lay_out(outline, runs_left)
    items = [_draw_letter(_BREAK, at, size, _FAINT_CHALK) for at in breaks]
    letters = [pair for pair in zip(shown, found, strict=True) if pair[0] != " "]
    for (letter, as_found), at in zip(letters, places, strict=True):
        colour = _CHALK if letter == as_found else _YELLOW_CHALK
        items.append(_draw_letter(letter, at, size, colour))
    return tuple(items)


@lru_cache(8 * _DRAWINGS_KEPT)
def _draw_letter(letter: str, at: Point, box: float, colour: str) -> Item:
    """Draw a letter with its marks, or its blank, in a box of this width."""
    if letter == MISSING:
        x, y = at
        ends = [(x - box * 0.34, y + box * 0.4), (x + box * 0.34, y + box * 0.4)]
        return Line(ends, stroke=colour, width=box * 0.08)
    # All letters are of one size, except those that would overlap their neighbours.
    size = box * min(0.9, 1.05 / max(1, _width_of(letter)))
    return Text(letter, at, size=size, colour=colour)


@lru_cache(_DRAWINGS_KEPT)
def _lay_out(outline: str, runs_left: bool) -> tuple[float, list[Point], list[Point]]:
    """Return the width of a box, and the centres of the characters and the breaks."""
    pieces = [piece for word in outline.split() for piece in _broken(word)]
    longest = max(map(len, pieces))
    # Of the ways that are equally good, the first has the fewest rows.
    lengths = range(len(" ".join(pieces)), longest - 1, -1)
    ways = [_wrapped(pieces, length) for length in lengths]
    rows = max(ways, key=_box_width)
    box = _box_width(rows)

    step = -box if runs_left else box
    places: dict[str, list[Point]] = {_CHARACTER: [], _BREAK: [], " ": []}
    for number, row in enumerate(rows):
        y = _WORD_Y + _from_middle(number, len(rows)) * box * _BOX_HEIGHT
        for column, kind in enumerate(row):
            x = WIDTH / 2 + _from_middle(column, len(row)) * step
            places[kind].append((x, y))
    return box, places[_CHARACTER], places[_BREAK]


def _broken(word: str) -> list[str]:
    """Cut a long word into pieces of about equal length."""
    length = ceil(len(word) / ceil(len(word) / _LONGEST_UNBROKEN))
    *first, last = [word[at : at + length] for at in range(0, len(word), length)]
    return [*(piece + _BREAK for piece in first), last]


def _wrapped(words: Sequence[str], length: int) -> list[str]:
    """Put the words into rows of at most `length` characters."""
    rows = [words[0]]
    for word in words[1:]:
        if len(rows[-1]) + 1 + len(word) <= length:
            rows[-1] += f" {word}"
        else:
            rows.append(word)
    return rows


def _box_width(rows: Sequence[str]) -> float:
    across = _WORD_WIDTH / max(map(len, rows))
    down = _WORD_HEIGHT / len(rows) / _BOX_HEIGHT
    return min(across, down, _WIDEST_BOX)


def _runs_right_to_left(text: str) -> bool:
    """Whether the first letter of `text` is of a script such as Hebrew or Arabic."""
    for character in text:
        if character.isalpha():
            return unicodedata.bidirectional(character) in ("R", "AL")
    return False


# The wrong letters, at the bottom

_MISSES_Y = 83
_MISS_BOX = 5.5
_MOST_MISSES = 20


def draw_misses(misses: Sequence[str]) -> Items:
    """Write the letters that are not in the word, or as many of the latest as fit."""
    latest = misses[-_MOST_MISSES:]
    places = _places_of_misses(len(latest))
    return tuple(map(_draw_miss, latest, places))


@cache
def _places_of_misses(count: int) -> list[float]:
    return [WIDTH / 2 + _from_middle(at, count) * _MISS_BOX for at in range(count)]


@lru_cache(_DRAWINGS_KEPT)
def _draw_miss(letter: str, x: float) -> Item:
    return _draw_letter(letter, (x, _MISSES_Y), _MISS_BOX, _RED_CHALK)


# Measuring

#: How wide characters are in a bold font, at most, as a multiple of its size. Each
#: device has its own fonts, so these are estimates. The first pattern that fits counts.
_WIDTHS = (
    (re.compile(r"[ .,:;'!|ijlIJ]"), 0.4),
    (re.compile(r"[MWmw@%ÆŒ…]"), 1.1),
    (re.compile(r"[a-z0-9_-]"), 0.7),
    (re.compile(r"[ЖШЩЮЫжшщю]"), 1.3),
    (re.compile(r"[\x00-\u05ff]"), 0.85),  # From Latin to Hebrew.
    (re.compile(r"[\u0900-\u0aff]"), 0.7),  # From Devanagari to Gujarati.
    (re.compile(r"[\u0e00-\u0eff\u1e00-\u1fff\u2e80-\ud7ff]"), 1.05),  # Thai, Chinese.
)
_WIDEST_CHARACTER = 1.4


@lru_cache(4 * _DRAWINGS_KEPT)
def _character_width(character: str) -> float:
    if unicodedata.category(character) in ("Mn", "Cf"):
        return 0
    for pattern, width in _WIDTHS:
        if pattern.match(character):
            return width
    return _WIDEST_CHARACTER


def _width_of(text: str) -> float:
    return sum(map(_character_width, text))


def _shortened(text: str, room: float) -> str:
    """Return `text`, or else as much as fits with an ellipsis after it."""
    if _width_of(text) <= room:
        return text
    while _width_of(text) + 1 > room:
        text = text[:-1]
    return f"{text.rstrip()}…"


def _from_middle(index: int, count: int) -> float:
    """How many places one of `count` things in a line is from the line's middle."""
    return index - (count - 1) / 2
