"""For a game's own tests: scripted matches, and a search for faults."""

import json
import os
import sys
import time
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from random import Random
from typing import Any, Generic, TypeVar, cast

from twisted_games.checker.verdict import CheckFailed, check
from twisted_games.commands import BOT_LEVELS
from twisted_games.engine.bot_moves import bot_move
from twisted_games.engine.catalogue import BadGame, choose_size_and_options
from twisted_games.engine.context import seat_names
from twisted_games.engine.dice import GuidedDice, Unreadable
from twisted_games.engine.match import Match
from twisted_games.engine.rules import Illegal, Rules
from twisted_games.events import Departure, Refused
from twisted_games.loading import load_file
from twisted_games.text import clean

__all__ = ["CheckFailed", "ScriptedMatch", "check", "load_game"]

R = TypeVar("R", bound=Rules)


def load_game(file: str | os.PathLike[str], name: str) -> type[Rules]:
    """Load the game called `name` from a file as a server does, or raise BadGame."""
    # A test runner puts the folder first, where a game in chess.py would import itself.
    folder = Path(file).absolute().parent.resolve()
    search_path = list(sys.path)
    sys.path[:] = [entry for entry in sys.path if Path(entry).resolve() != folder]
    try:
        games = load_file(os.fspath(file))
    finally:
        sys.path[:] = dict.fromkeys([*search_path, *sys.path])
    for game in games:
        if game.name.lower() == name.lower():
            return game
    raise BadGame(f"{file} has no game called {name}")


class ScriptedMatch(Generic[R]):
    """
    A match with no server, played by the same engine::

        match = ScriptedMatch(Nim)
        match.play("3", "2")
        assert match.rules.stones == 16

    By default it has the fewest `players` that the game allows, and its default
    `options`. The same `seed` gives the same random draws. A spectator's seat is None.

    `names` are the players' names, by seat. `draws` are recorded draws, as the
    workbench writes them. They are used first, and then those of the seed.

    A refused move raises Illegal. Whatever the game's code raises is raised here.
    """

    def __init__(
        self,
        game: type[R],
        *,
        players: int | None = None,
        options: Mapping[str, str] | None = None,
        seed: int = 0,
        names: Sequence[str] = (),
        draws: Iterable[Sequence[Any]] = (),
    ) -> None:
        if names:
            if players not in (None, len(names)):
                raise ValueError(f"{players} players cannot have {len(names)} names")
            players = len(names)
        size, chosen = choose_size_and_options(game, players, options)
        source = Random(seed)
        self._match = Match(game, tuple(names) or seat_names(size), chosen, source)
        if draws:
            self._match.context.dice = _guided_dice(source, draws)
        self._match.begin()
        self._raise_any_fault()

    @property
    def rules(self) -> R:
        """The game's own state, which a test may read and change."""
        return cast(R, self._match.rules)

    @property
    def to_move(self) -> list[int]:
        """The seats that may move, in order. After the end there are none."""
        return list(self._match.to_move)

    @property
    def winners(self) -> list[int] | None:
        """The seats that won, or None while the match goes on."""
        end = self._match.end
        return None if end is None else list(end.winners)

    @property
    def scores(self) -> list[float] | None:
        """The scores that the rules gave to `finish`, by seat, or else None."""
        end = self._match.end
        return list(end.scores) if end and end.scores else None

    def play(self, *moves: str) -> None:
        """Make each move for the first seat that is then to move."""
        for text in moves:
            self.move(min(self._match.to_move, default=0), text)

    def move(self, seat: int, text: str) -> None:
        """Play `text` as if the player of `seat` had typed it."""
        try:
            self._match.move(seat, clean(text))
        except Refused as refusal:
            raise Illegal(refusal.message, refusal.code) from None
        self._raise_any_fault()

    def ask_bot(self, seat: int, level: str = "hard", *, seed: int = 0) -> str:
        """Return the move that a bot would choose for `seat`, without playing it."""
        if level not in BOT_LEVELS:
            raise ValueError(f"a bot is {' or '.join(BOT_LEVELS)}, not {level!r}")
        if seat not in self._match.to_move:
            raise Illegal(f"Seat {seat} is not to move.", "not_your_turn")
        return bot_move(self._match, seat, level, seed, time.monotonic)

    def leave(self, seat: int, *together: int) -> None:
        """Let these seats' players leave. Raises Illegal if one is not playing."""
        self._depart(seat, "left", together)

    def run_out_of_time(self, seat: int, *together: int) -> None:
        """Let these seats' clocks run out. Raises Illegal if one is not playing."""
        self._depart(seat, "timeout", together)

    def _depart(self, seat: int, why: Departure, together: Sequence[int]) -> None:
        for leaver in seat, *together:
            if not self._match.is_playing(leaver):
                raise Illegal(f"Seat {leaver} is not playing.", "not_playing")
        self._match.depart(seat, why, together)
        self._raise_any_fault()

    def time_out(self) -> None:
        """Let the game's timer run out. Raises Illegal if none is running."""
        if self._match.end or self._match.context.timer is None:
            raise Illegal("No timer is running.", "not_playing")
        self._match.time_out()
        self._raise_any_fault()

    def hearers(self, seat: int, text: str) -> list[int] | None:
        """Return the other seats that would hear this chat, or None for the room."""
        try:
            seats = self._match.hearers(seat, clean(text))
        except Refused as refusal:
            raise Illegal(refusal.message, refusal.code) from None
        return None if seats is None else [other for other in seats if other != seat]

    def moves(self, seat: int) -> list[str]:
        """Return the legal moves that `seat` is sent, apart from its forms."""
        return list(self._match.state(seat).moves)

    def forms(self, seat: int) -> list[dict[str, Any]]:
        """Return the forms that `seat` is sent, as in the `state` event."""
        return self._match.state(seat).forms

    def notes(self, seat: int | None) -> list[str]:
        """Return what was announced to `seat` at the latest step."""
        return list(self._match.state(seat).notes)

    def view(self, seat: int | None) -> list[dict[str, Any]]:
        """Return the blocks that `seat` is sent, as in the `state` event."""
        return self._match.state(seat).view

    def data(self, seat: int | None) -> dict[str, Any]:
        """Return the values of the `Data` that `seat` is sent."""
        return self._match.state(seat).data

    def _raise_any_fault(self) -> None:
        self._match.require_spectators_view()
        if self._match.fault:
            raise self._match.fault.error


def _guided_dice(source: Random, draws: Iterable[Sequence[Any]]) -> GuidedDice:
    dice = GuidedDice(source)
    try:
        dice.load(json.dumps(list(draws)))
    except (TypeError, Unreadable):
        raise ValueError("draws must be pairs of a question and its answer") from None
    return dice
