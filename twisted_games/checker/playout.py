"""One random match, played with an eye on everything that the rules do."""

import random
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from random import Random
from string import ascii_lowercase

from twisted_games.checker.hooks import Hooks
from twisted_games.checker.purity import Auditor, Impure
from twisted_games.checker.scripts import (
    OUT_OF_TIME,
    TIME_OUT,
    Action,
    Fault,
    Script,
    act,
    mark,
    watchdog,
)
from twisted_games.codec import encode
from twisted_games.engine.bots import own_move
from twisted_games.engine.catalogue import has_hook, sizes, writes
from twisted_games.engine.match import GAME_ERRORS, Stuck, pass_on_ctrl_c
from twisted_games.engine.rules import Rules
from twisted_games.events import Refused
from twisted_games.text import clean

LONGEST = 10_000
# Blind guesses at free-form moves may never finish a match, so their player leaves.
_LONGEST_BLIND = 100
_PARSED = 20
_NONSENSE = ("?", "0", "-1", "9" * 30, "1.5", "²", "a b c", "é", "x" * 200, "1,1")
_GUESSES = (*map(str, range(21)), "50", "100", *ascii_lowercase, "a1", "yes", "pass")


class Playout:
    def __init__(
        self, game: type[Rules], auditor: Auditor, hooks: Hooks, luck: Random
    ) -> None:
        self._game, self._auditor, self._hooks, self._luck = game, auditor, hooks, luck
        options = {name: luck.choice(values) for name, values in game.choices.items()}
        self._script = Script(luck.choice(sizes(game)), options, luck.randrange(10**6))
        self._match = self._script.new_match(auditor.game)
        self._leaving = luck.choice((0, 0, 0.02, 0.2))
        self._dawdling = luck.choice((0, 0.05, 0.3))
        self.blind_moves = 0
        #: The seats that were to move while nobody had yet left.
        self.had_a_turn: set[int] = set()
        #: The moves that were made until then.
        self.moves_with_all = 0
        self._all_are_in = True

    @property
    def is_played_out(self) -> bool:
        """Whether a move or a timer ended it, by the game's own rules."""
        end = self._match.end
        return (
            end is not None and end.reason == "finished" and bool(self.moves_with_all)
        )

    def play(self, go_on: Callable[[], bool]) -> Script:
        """Play to the end, or while `go_on`. Or raise a Fault."""
        match, outside = self._match, random.getstate()
        self._auditor.new_match()
        with watchdog():
            match.begin()
            self._inspect()
        while match.end is None and go_on():
            self._auditor.new_step()
            with watchdog():
                self._step()
                if len(self._script.marks) == len(self._script.actions):
                    self._inspect()
        if random.getstate() != outside:
            raise self._fault("it uses the random module: use self.random")
        return self._script

    def _fault(self, problem: str) -> Fault:
        return Fault(problem, self._script)

    def _inspect(self) -> None:
        match, step = self._match, len(self._script.actions)
        match.inspect()
        if match.fault:
            error = match.fault[0]
            if isinstance(error, Stuck | Impure):
                raise self._fault(str(error))
            raise self._fault(
                f"its code fails at this step: {match.fault[1]}"
            ) from error
        self._script.marks.append(mark(match))
        if step >= LONGEST:
            raise self._fault(f"the match has not ended after {LONGEST:,} random moves")
        if step.bit_count() <= 1:
            with self._blame("its state cannot be deep-copied"):
                match.trial(self._luck)
        if match.end is None and (step < 2 or self._luck.random() < 0.2):
            self._hooks.try_out(match, self._script)

    @contextmanager
    def _blame(self, problem: str) -> Iterator[None]:
        try:
            yield
        except GAME_ERRORS as error:
            pass_on_ctrl_c(error)
            raise self._fault(problem) from error

    def _step(self) -> None:
        match, luck, game = self._match, self._luck, self._game
        if self._all_are_in:
            self.had_a_turn.update(match.to_move)
        if luck.random() < self._leaving:
            self._leave()
            return
        seat, timed = luck.choice(match.to_move), match.context.timer is not None
        if timed and luck.random() < self._dawdling:
            self._act(TIME_OUT)
            return
        state = match.state(seat)
        if luck.random() < 0.2 and self._try(seat, luck.choice(_NONSENSE)) is None:
            return
        if writes(game, "bot") and (not state.moves or luck.random() < 0.2):
            with self._blame("its bot fails"):
                move = own_move(match.game, seat, state, luck)
            self._insist(seat, move, "the bot's move")
        elif state.moves:
            moves = sorted(state.moves)
            self._insist(seat, self._doubtful(seat, moves), "the listed move")
        elif writes(game, "parse"):
            self._guess(seat, re.findall(r"\w+", encode(state.view).decode()))
        elif timed:
            self._act(TIME_OUT)
        else:
            raise self._fault(f"the match is stuck: seat {seat} has no legal move")

    def _doubtful(self, seat: int, moves: list[str]) -> str:
        """A listed move that `parse` does not take, or else any of them."""
        for move in self._luck.sample(moves, min(len(moves), _PARSED)):
            try:
                if writes(self._game, "parse") or clean(move) != move:
                    self._match.parse(seat, clean(move))
            except Impure as error:
                self._script.actions.append((seat, move))
                raise self._fault(str(error)) from None
            except GAME_ERRORS as error:
                pass_on_ctrl_c(error)
                break
        return move

    def _insist(self, seat: int, move: str, whose: str) -> None:
        refusal = self._try(seat, clean(move))
        if refusal is not None:
            self._script.actions.append((seat, move))
            raise self._fault(f"{whose} {move!r} is refused: {refusal}")

    def _guess(self, seat: int, words: list[str]) -> None:
        self.blind_moves += 1
        numbers = [str(self._luck.randrange(1000)) for _ in _GUESSES]
        guesses = [*_GUESSES, *numbers, *words]
        self._luck.shuffle(guesses)
        hopeless = self.blind_moves >= _LONGEST_BLIND
        if hopeless or all(self._try(seat, text) for text in guesses):
            if self._match.context.timer is None or hopeless:
                self._leave(seat)
            else:
                self._act(TIME_OUT)

    def _try(self, seat: int, text: str) -> Refused | None:
        if not text:
            return Refused("illegal_move", "nobody can type it")
        try:
            self._match.move(seat, text)
        except Refused as refusal:
            return refusal
        self._script.actions.append((seat, text))
        self.moves_with_all += self._all_are_in
        return None

    def _leave(self, seat: int | None = None) -> None:
        match, self._all_are_in = self._match, False
        if seat is None or not match.is_playing(seat):
            playing = [*filter(match.is_playing, match.context.active)]
            if not playing:  # Bots stand in for all who are left.
                return
            seat = self._luck.choice(playing)
        # A clock runs only for a seat that is to move.
        can_be_late = seat in match.to_move and has_hook(self._game, "on_out_of_time")
        if can_be_late and self._luck.random() < 0.5:
            self._act((seat, OUT_OF_TIME))
        else:
            self._act((seat, None))

    def _act(self, action: Action) -> None:
        self._script.actions.append(action)
        act(self._match, action)
