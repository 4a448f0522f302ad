"""
A match's states, told to one person at a terminal.

A terminal scrolls, so whatever is printed twice pushes something else away. A player
who must act is therefore shown the whole view, and everyone else only what has changed.
"""

from collections.abc import Sequence
from textwrap import wrap
from typing import NamedTuple

from twisted_games.engine.forms import forms_in
from twisted_games.engine.picks import picked
from twisted_games.engine.plain_text import Block
from twisted_games.events import Last, State, StoryStep
from twisted_games.protocols.drawing import draw, sections
from twisted_games.text import clean, duration, seat_name, series

#: A longer list of moves loses its middle. Moves such as "pass" are often the last.
_MOST_MOVES_LISTED = 40
_LAST_MOVES_LISTED = 3
_WIDTH = 78
_DEPARTURES = {"resigned": "resigned", "left": "left", "timeout": "ran out of time"}


class Screen(NamedTuple):
    """What one state adds to a terminal."""

    view: list[str]
    #: Whose turn it is or, for the player to move, the prompt and the moves.
    turn: str


class Commentary:
    """One match, for one seat or a spectator. It remembers the state it last showed."""

    def __init__(
        self, players: Sequence[str] = (), seat: int | None = None, colour: bool = False
    ) -> None:
        self.players = players
        self.seat = seat
        self.before: State | None = None
        self._colour = colour

    def action(self, step: State | StoryStep) -> str:
        """Say who did what in this step, unless the step's own notes say so."""
        last = step.last
        if last is None:
            # This is the setup, a game's timer, or a takeback, which has a note.
            ends_the_match = isinstance(step, State) and not step.to_move
            is_explained = step.notes or ends_the_match
            return "Time ran out." if step.step and not is_explained else ""
        if step.departure:
            who = self._names([last.seat, *step.together])
            return f"{who} {_DEPARTURES.get(step.departure, 'left')}."

        who = self._mover(last)
        if last.move is None:
            return "" if step.notes else f"{who} moved."
        for note in step.notes:
            if _reports_move(note, self.players[last.seat], last.move):
                return ""
        return f"{who} played {last.move}."

    def _mover(self, last: Last) -> str:
        if last.by_bot:
            return seat_name(self.players, last.seat, stood_in=[last.seat])
        return "You" if last.seat == self.seat else self.players[last.seat]

    def _names(self, seats: Sequence[int]) -> str:
        names = [self.players[seat] for seat in seats if seat != self.seat]
        if self.seat in seats:
            names.insert(0, "You")
        return series(names)

    def audience(self, state: State) -> str:
        """
        Say who hears the player's chat, if that has changed. Call it before `show`.
        """
        hearers = state.hearers
        if hearers == (self.before.hearers if self.before else None):
            return ""
        if hearers is None:
            return "Everyone hears your chat now."
        others = [self.players[seat] for seat in hearers if seat != self.seat]
        if not others:
            return "Nobody hears your chat now."
        return f"Your chat now goes only to {series(others)}."

    def show(self, state: State) -> Screen:
        """
        Draw all of the view for a player who must act, and else what is new in it.
        """
        before = self.before
        self.before = state
        view = _view_of(state)
        is_to_move = self.seat in state.to_move
        # A keyboard only repeats the list of moves, so it is drawn if there is no list.
        draws_keyboards = is_to_move and not state.moves
        blocks = []
        for block in view:
            is_needless = "row" in block and not draws_keyboards and _is_keyboard(block)
            if "prompt" not in block and not is_needless:
                blocks.append(block)

        repeats_the_turn = False
        if before is not None and state.step == before.step + 1:
            is_same_turn = self._is_same_turn(before, state)
            has_moved = state.last is not None and state.last.seat == self.seat
            has_gone_back = state.back_to is not None
            is_new_turn = has_moved or has_gone_back or not is_same_turn
            is_newly_asked = is_to_move and is_new_turn
            if not is_newly_asked:
                is_final = not state.to_move
                blocks = _changes(blocks, _view_of(before), whole_tables=is_final)
                another_moved = state.last is not None and not has_moved
                repeats_the_turn = is_same_turn and another_moved

        turn = "" if repeats_the_turn else self._turn(state, view, _clock(state))
        return Screen(draw(blocks, self._colour), turn)

    def _is_same_turn(self, before: State, state: State) -> bool:
        if (self.seat in before.to_move) != (self.seat in state.to_move):
            return False
        return self._turn(before, before.view, "") == self._turn(state, state.view, "")

    def _turn(self, state: State, view: list[Block], clock: str) -> str:
        if self.seat in state.to_move:
            return _wrapped(_question(state, view, clock))
        names = [
            seat_name(self.players, seat, state.stood_in) for seat in state.to_move
        ]
        return f"Waiting for {', '.join(names)}{clock}." if names else ""


def _view_of(state: State) -> list[Block]:
    """
    The view, with the sections of each picture's text in place of the picture.

    Each section is then news, as a whole, only when it has changed. Single lines would
    not do, because a few rows of a drawing make no sense without the others.
    """
    blocks = []
    for block in state.view:
        blocks += sections(block) if "picture" in block else [block]
    return blocks


def _reports_move(note: str, name: str, move: str) -> bool:
    """Whether a note begins with the mover's name, and has the move's last word."""
    start = f"{name} "
    if not note.startswith(start):
        return False
    word = (move.split() or [""])[-1]
    first_line = note.partition("\n")[0]
    at = first_line.find(word, len(start))
    while at >= 0:
        end = at + len(word)
        if not (_is_in_a_word(note[at - 1]) or _is_in_a_word(note[end : end + 1])):
            return True
        at = first_line.find(word, at + 1)
    return False


def _is_in_a_word(character: str) -> bool:
    return character.isalnum() or character == "_"


def _changes(
    blocks: list[Block], before: list[Block], whole_tables: bool
) -> list[Block]:
    """The blocks that are new. A table may be cut down to its new rows."""
    changed = [block for block in blocks if block not in before]
    if whole_tables:
        return changed
    for block in changed:
        if "table" in block:
            old_rows = [row for old in before for row in old.get("table", ())]
            new_rows = [row for row in block["table"] if row not in old_rows]
            if 0 < len(new_rows) < len(block["table"]):
                ellipsis = ["..."] + [""] * (len(new_rows[0]) - 1)
                block["table"] = [*new_rows, ellipsis]
    return changed


def _is_keyboard(row: Block) -> bool:
    """Whether this is a row without a label, of single characters that are moves."""
    if row.keys() != {"row", "text"} or not row["row"]:
        return False
    for key in row["row"]:
        text = key.get("text", "")
        if "shape" in key or len(text) != 1 or key.get("move") != text:
            return False
    return True


def _question(state: State, view: list[Block], clock: str) -> str:
    """The prompt, the clock and the moves, such as "Your move (30 s): A1 A2"."""
    prompts = [clean(block["prompt"]) for block in view if "prompt" in block]
    prompt = " ".join(prompts) or "Your move."
    words = prompt.removesuffix(".")
    forms = _shortened([str(form) for form in forms_in(state)])
    moves = _summary(state.moves, view)
    if not (moves or forms):
        full_stop = "." if prompt.endswith(".") else ""
        return f"{words}{clock}{full_stop}"

    separator = ", " if " " in "".join(moves) else " "
    listed = ", ".join([separator.join(moves), *forms] if moves else forms)
    if words[-1:] in "?!:" and not clock:
        return f"{words} {listed}"
    return f"{words}{clock}: {listed}"


def _wrapped(text: str) -> str:
    if len(text) <= _WIDTH and text.isprintable():
        return text.rstrip()
    return "\n".join(wrap(text, _WIDTH, subsequent_indent="  "))


def _summary(moves: Sequence[str], view: Sequence[Block]) -> list[str]:
    """The moves to list. All those that one row's `pick` spells become one pattern."""
    listed = list(moves)
    for row in view:
        if "pick" in row:
            others = [move for move in listed if picked(move, row) is None]
            if len(listed) - len(others) > 1:
                listed = [_pick_pattern(row), *others]
    return _shortened(listed)


def _shortened(listed: list[str]) -> list[str]:
    if len(listed) > _MOST_MOVES_LISTED:
        first = listed[: _MOST_MOVES_LISTED - _LAST_MOVES_LISTED]
        return [*first, "...", *listed[-_LAST_MOVES_LISTED:]]
    return listed


def _pick_pattern(row: Block) -> str:
    """For example, "pass (3 of 2C 5D 9H QS)"."""
    pieces = " ".join(piece["move"] for piece in row["row"] if "move" in piece)
    fewest = row["pick"][0]
    most = row["pick"][-1]
    count = str(most) if fewest == most else f"{fewest}-{most}"
    return f"{row['move']} ({count} of {pieces})".strip()


def _clock(state: State) -> str:
    left = state.seconds_left
    if left is None:
        return ""
    return f" ({left} s)" if left < 1000 else f" ({duration(left)})"
