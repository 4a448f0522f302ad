"""One random match, played with an eye on everything that the rules do."""

import random
import re
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from random import Random
from string import ascii_lowercase
from zlib import crc32

from msgspec import Struct, field

from twisted_games.checker.purity import Auditor, Impure
from twisted_games.codec import encode
from twisted_games.engine.catalogue import sizes, writes
from twisted_games.engine.match import GAME_ERRORS, Match, Stuck, stand_ins
from twisted_games.engine.rules import Rules
from twisted_games.events import Refused
from twisted_games.text import clean

LONGEST = 10_000
#: CPU time for one step.
STEP_SECONDS = 10.0
# Blind guesses at free-form moves may never finish a match, so their player leaves.
_LONGEST_BLIND = 100
_PARSED = 20
_NONSENSE = ("?", "0", "-1", "9" * 30, "1.5", "²", "a b c", "é", "x" * 200, "1,1")
_GUESSES = (*map(str, range(21)), "50", "100", *ascii_lowercase, "a1", "yes", "pass")


class Script(Struct):
    """How a match was played, and how it went."""

    players: int
    options: dict[str, str]
    seed: int
    #: A seat, and what it typed, or None where it left.
    actions: list[tuple[int, str | None]] = field(default_factory=list)
    #: A checksum for the set-up, and one for each action.
    marks: list[int] = field(default_factory=list)

    def new_match(self, game: type[Rules]) -> Match:
        return Match(game, stand_ins(self.players), self.options, Random(self.seed))


class Fault(Exception):
    """What is wrong. Its cause, if it has one, is the game's own exception."""

    def __init__(self, problem: str, script: Script) -> None:
        super().__init__(problem)
        self.script = script


class Playout:
    def __init__(self, game: type[Rules], auditor: Auditor, luck: Random) -> None:
        self._game, self._auditor, self._luck = game, auditor, luck
        options = {name: luck.choice(values) for name, values in game.choices.items()}
        self._script = Script(luck.choice(sizes(game)), options, luck.randrange(10**6))
        self._match = self._script.new_match(auditor.game)
        self._leaving = luck.choice((0, 0, 0.02, 0.2))
        self._blind_moves = 0

    def play(self) -> Script:
        """Play to the end, or raise a Fault."""
        match, outside = self._match, random.getstate()
        self._auditor.new_match()
        with watchdog():
            match.begin()
            self._inspect()
        while match.end is None:
            self._auditor.new_step()
            with watchdog():
                self._step()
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

    @contextmanager
    def _blame(self, problem: str) -> Iterator[None]:
        try:
            yield
        except GAME_ERRORS as error:
            raise self._fault(problem) from error

    def _step(self) -> None:
        match, luck, game = self._match, self._luck, self._game
        if luck.random() < self._leaving:
            self._leave(luck.choice(match.context.active))
            return
        seat = luck.choice(match.to_move)
        state = match.state(seat)
        if luck.random() < 0.2 and self._try(seat, luck.choice(_NONSENSE)) is None:
            return
        if writes(game, "bot") and (not state.moves or luck.random() < 0.2):
            with self._blame("its bot fails"):
                move = match.ask_bot(seat, state, luck)
            self._insist(seat, move, "the bot's move")
        elif state.moves:
            moves = sorted(state.moves)
            self._insist(seat, self._doubtful(seat, moves), "the listed move")
        elif writes(game, "parse"):
            self._guess(seat, re.findall(r"\w+", encode(state.view).decode()))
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
            except GAME_ERRORS:
                break
        return move

    def _insist(self, seat: int, move: str, whose: str) -> None:
        refusal = self._try(seat, clean(move))
        if refusal is not None:
            self._script.actions.append((seat, move))
            raise self._fault(f"{whose} {move!r} is refused: {refusal}")

    def _guess(self, seat: int, words: list[str]) -> None:
        self._blind_moves += 1
        guesses = [*_GUESSES, *words] if self._blind_moves < _LONGEST_BLIND else []
        self._luck.shuffle(guesses)
        if all(self._try(seat, text) for text in guesses):
            self._leave(seat)

    def _try(self, seat: int, text: str) -> Refused | None:
        if not text:
            return Refused("illegal_move", "nobody can type it")
        try:
            self._match.move(seat, text)
        except Refused as refusal:
            return refusal
        self._script.actions.append((seat, text))
        return None

    def _leave(self, seat: int) -> None:
        self._script.actions.append((seat, None))
        self._match.depart(seat, "left")


def mark(match: Match) -> int:
    """A checksum of the latest step: its draws, and what anyone is shown."""
    moves = [sorted(match.state(seat).moves) for seat in match.to_move]
    data = [match.state(seat).data for seat in range(len(match.context.names))]
    public = match.state(None)
    seen = (match.steps[-1:], moves, data, public.view, public.data, bool(match.fault))
    return crc32(ascii(seen).encode())


def first_difference(game: type[Rules], script: Script) -> int | None:
    """Play a script again, and return how many actions it takes to go differently."""
    match = script.new_match(game)
    for count, expected in enumerate(script.marks):
        with watchdog():
            if count == 0:
                match.begin()
            else:
                seat, text = script.actions[count - 1]
                try:
                    match.depart(seat, "left") if text is None else match.move(
                        seat, text
                    )
                except Refused:
                    return count
            match.inspect()
        if mark(match) != expected:
            return count
    return None


@contextmanager
def watchdog() -> Iterator[None]:
    """Raise TimeoutError in an endless loop, where signals can."""
    on_main_thread = threading.current_thread() is threading.main_thread()
    if not (on_main_thread and hasattr(signal, "setitimer")):
        yield
        return

    def bark(*_: object) -> None:
        raise TimeoutError(f"one step takes more than {STEP_SECONDS:g} seconds")

    # CPU time, which leaves the ordinary alarm to test runners.
    before = signal.signal(signal.SIGVTALRM, bark)
    signal.setitimer(signal.ITIMER_VIRTUAL, STEP_SECONDS)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, before)
