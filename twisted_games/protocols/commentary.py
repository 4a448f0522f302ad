"""A match's states, told to one person."""

import re
from collections.abc import Sequence
from textwrap import wrap

from twisted_games.engine.picks import picked
from twisted_games.engine.plain_text import Block
from twisted_games.events import State, StoryStep
from twisted_games.protocols.drawing import draw
from twisted_games.text import clean, duration, seat_name, series

_MOVES_SHOWN = 40
_WIDTH = 78
_DEPARTURES = {"resigned": "resigned", "left": "left", "timeout": "ran out of time"}


class Commentary:
    """It remembers what it has shown, so as not to repeat itself."""

    def __init__(
        self, players: Sequence[str] = (), seat: int | None = None, colour: bool = False
    ) -> None:
        self.players, self.seat = players, seat
        self._colour = colour
        self.before: State | None = None

    def deed(self, step: State | StoryStep) -> str:
        """Who did what, unless the step's notes say so."""
        last = step.last
        if last is None:
            is_last = isinstance(step, State) and not step.to_move  # The end says why.
            return "Time ran out." if step.step and not (step.notes or is_last) else ""
        seats = sorted((last.seat, *step.together), key=lambda s: s != self.seat)
        who = series(["You" if s == self.seat else self.players[s] for s in seats])
        if step.departure:
            return f"{who} {_DEPARTURES.get(step.departure, 'left')}."
        if last.by_bot:
            who = seat_name(self.players, last.seat, seats)
        if last.move is None:
            return "" if step.notes else f"{who} moved."
        name, word = self.players[last.seat], (last.move.split() or [""])[-1]
        said = re.compile(rf"{re.escape(name)} .*(?<!\w){re.escape(word)}(?!\w)")
        return "" if any(map(said.match, step.notes)) else f"{who} played {last.move}."

    def audience(self, state: State) -> str:
        """Who hears the player's chat, if that has changed. Call it before `show`."""
        hearers = state.hearers
        if hearers == (self.before.hearers if self.before else None):
            return ""
        if hearers is None:
            return "Everyone hears your chat now."
        others = [self.players[seat] for seat in hearers if seat != self.seat]
        if not others:
            return "Nobody hears your chat now."
        return f"Your chat now goes only to {series(others)}."

    def show(self, state: State) -> tuple[list[str], str]:
        """The view's lines and the turn: all for one who must act, else what is new."""
        before, self.before = self.before, state
        blocks = [b for b in state.view if "prompt" not in b]
        if state.moves or self.seat not in state.to_move:
            blocks = [block for block in blocks if not _is_keyboard(block)]
        if before is not None and state.step == before.step + 1:
            same_turn = self._whose_turn(before, "") == self._whose_turn(state, "")
            moved = state.last is not None and state.last.seat == self.seat
            asked = self.seat in state.to_move and (moved or not same_turn)
            if not asked:
                blocks = _changes(blocks, before.view, whole=not state.to_move)
                if same_turn and state.last is not None and not moved:
                    return draw(blocks, self._colour), ""
        return draw(blocks, self._colour), self._whose_turn(state, _clock(state))

    def _whose_turn(self, state: State, clock: str) -> str:
        if self.seat not in state.to_move:
            names = [seat_name(self.players, s, state.stood_in) for s in state.to_move]
            return f"Waiting for {', '.join(names)}{clock}." if names else ""
        view = state.view
        prompt = " ".join(clean(b["prompt"]) for b in view if "prompt" in b)
        prompt, moves = prompt or "Your move.", _summary(state.moves, view)
        listed = (", " if any(" " in move for move in moves) else " ").join(moves)
        words, stop = (prompt[:-1], ".") if prompt.endswith(".") else (prompt, "")
        text = f"{words}{clock}: {listed}" if moves else f"{words}{clock}{stop}"
        if moves and words[-1:] in "?!:" and not clock:
            text = f"{words} {listed}"
        return "\n".join(wrap(text, _WIDTH, subsequent_indent="  "))


def _changes(blocks: list[Block], before: list[Block], whole: bool) -> list[Block]:
    """The blocks that are new and, unless they stay `whole`, a table's new rows."""
    old_rows = [row for block in before for row in block.get("table", ())]
    changes = [block for block in blocks if block not in before]
    for block in [] if whole else changes:
        rows = [row for row in block.get("table", ()) if row not in old_rows]
        if 0 < len(rows) < len(block.get("table", ())):
            block["table"] = [*rows, ["...", *[""] * (len(rows[0]) - 1)]]
    return changes


def _is_keyboard(block: Block) -> bool:
    """Such a row only repeats the list of moves."""
    keys = block["row"] if block.keys() == {"row", "text"} else []
    return bool(keys) and all(
        "shape" not in key
        and len(text := key.get("text", "")) == 1
        and key.get("move") == text
        for key in keys
    )


def _summary(moves: Sequence[str], view: Sequence[Block]) -> list[str]:
    """The moves to list. Of those that a pick spells, one stands for all."""
    listed = list(moves)
    for row in view:
        if "pick" in row:
            alike = [move for move in listed if picked(move, row) is not None]
            if len(alike) > 1:
                pieces = [piece["move"] for piece in row["row"] if "move" in piece]
                counts = row["pick"]
                count = "-".join(map(str, dict.fromkeys(counts[:1] + counts[-1:])))
                pattern = f"{row['move']} ({count} of {' '.join(pieces)})".strip()
                listed = [pattern, *(move for move in listed if move not in alike)]
    if len(listed) > _MOVES_SHOWN:  # Moves such as "pass" are often the last.
        listed[_MOVES_SHOWN - 3 : -3] = ["..."]
    return listed


def _clock(state: State) -> str:
    if (left := state.seconds_left) is None:
        return ""
    return f" ({left} s)" if left < 1000 else f" ({duration(left)})"
