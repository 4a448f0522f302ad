"""
A game's randomness, recorded draw by draw so that a match can be replayed.

A seed would not be enough. Whoever learnt it could foresee the whole match, and the
smallest change to a game or to Python would silently deal other cards from it. So the
generator that the rules get has no state. In a live match it passes each draw on to the
server's source, and records the answer with the step. In a replay it has no source, and
gives the recorded answers back.

A draw is recorded as a question and its answer, so that changed rules which ask another
question are noticed. A step's record is a JSON list of these pairs:

=============== ====================================================================
Question        Answer
=============== ====================================================================
a number n      a whole number from 0 to n - 1
"random"        a float from 0 up to 1
"gauss"         a float from the standard normal distribution
"8 bits", etc.  a whole number of that many bits
"pick"          a list of the items that were picked. A string is recorded as itself,
                so a word list may change later. Any other item is [index, length].
=============== ====================================================================
"""

import json
from collections import deque
from collections.abc import Callable, Sequence
from random import Random
from typing import Any, NamedTuple


class Diverged(Exception):
    """A replay did not go the way that the match went."""


class Unreadable(Diverged):
    """A replay failed because its record is damaged, and not because of the rules."""


class _Draw(NamedTuple):
    question: str | int
    answer: Any


class Dice(Random):
    """A generator that records the draws of `source`, or without one replays them."""

    def __init__(self, source: Random | None) -> None:
        self.source = source
        self.gauss_next = None  # Random.gauss needs this.
        self._made: list[_Draw] = []
        #: The recorded draws that have yet to be replayed, with the next one last.
        self._to_replay: list[_Draw] = []

    def __new__(cls, source: Random | None) -> "Dice":
        """Keep `source` from Random, which on Python 3.10 would take it as a seed."""
        return super().__new__(cls)

    def __reduce__(self) -> tuple[type["Dice"], tuple[Random | None]]:
        """Let a Position be pickled, so that it can go to another process."""
        return Dice, (self.source,)

    def __deepcopy__(self, memo: dict[int, object]) -> Random:
        # The copy's draws are not recorded, so a fixed seed must make them come again.
        return Random(0)

    # For the engine

    @property
    def drawn(self) -> int:
        """How many draws have been made since the last `take`."""
        return len(self._made)

    def take(self) -> str:
        """Return the record of the draws since the last call, or "" for no draws."""
        record = self.peek(len(self._made))
        self._made = []
        return record

    def peek(self, most: int) -> str:
        """Return what `take` would, but of the first `most` draws, and keep them."""
        made = self._made[:most]
        return json.dumps(made, separators=(",", ":")) if made else ""

    def load(self, record: str) -> None:
        """Answer the next draws from a record of `take`'s, or raise Unreadable."""
        try:
            draws = [_Draw(*pair) for pair in json.loads(record or "[]")[::-1]]
            is_sound = all(map(_is_possible, draws))
        except (TypeError, ValueError, KeyError):
            is_sound = False
        if not is_sound:
            raise Unreadable("a step's draws are unreadable")
        self._to_replay = draws

    # For the rules. Random builds all of its other methods on these.

    def random(self) -> float:
        """Draw a float from 0 up to 1."""
        return float(self._draw("random", lambda source: source.random()))

    def gauss(self, mu: float = 0.0, sigma: float = 1.0) -> float:
        """
        Draw from a normal distribution.

        Random's own method makes two values from one pair of draws, so a bot that knew
        the first could foretell the second. Matches in store format 2 used it.
        """
        is_recorded = self._to_replay and self._to_replay[-1].question == "gauss"
        if self.source is None and not is_recorded:
            return super().gauss(mu, sigma)
        drawn = self._draw("gauss", lambda source: source.normalvariate(0.0, 1.0))
        return mu + sigma * float(drawn)

    def getrandbits(self, k: int, /) -> int:
        """Draw a whole number of `k` bits."""
        return int(self._draw(f"{k} bits", lambda source: source.getrandbits(k)))

    def _randbelow(self, n: int) -> int:
        # Random builds randrange, randint and shuffle on this.
        return int(self._draw(n, lambda source: source.randrange(n)))

    def choice(self, seq: Any) -> Any:
        """Pick one item, and record it as a "pick"."""
        [item] = self._pick(seq, lambda source, indexes: [source.choice(indexes)])
        return item

    def choices(self, population: Any, *args: Any, **keywords: Any) -> Any:
        """Pick items that may repeat, and record them as one "pick"."""
        return self._pick(
            population,
            lambda source, indexes: source.choices(indexes, *args, **keywords),
        )

    def sample(self, population: Any, *args: Any, **keywords: Any) -> Any:
        """Pick distinct items, and record them as one "pick"."""
        return self._pick(
            population,
            lambda source, indexes: source.sample(indexes, *args, **keywords),
        )

    def seed(self, *args: object, **keywords: object) -> None:
        """Do nothing, since there is no state to seed."""

    def _draw(self, question: str | int, ask: Callable[[Random], Any]) -> Any:
        """Get an answer from the source by `ask`, or else from the record. Note it."""
        if self.source is not None:
            draw = _Draw(question, ask(self.source))
        elif self._to_replay and self._to_replay[-1].question == question:
            draw = _Draw(question, self._to_replay.pop().answer)
        else:
            raise Diverged("the rules ask for a draw that was not made")
        self._made.append(draw)
        return draw.answer

    def _pick(
        self, items: Sequence[Any], choose: Callable[[Random, range], list[int]]
    ) -> list[Any]:
        """Pick the items whose indexes `choose` draws, or those that were recorded."""
        length = len(items)

        def ask(source: Random) -> list[str | list[int]]:
            answer: list[str | list[int]] = []
            for index in choose(source, range(length)):
                item = items[index]
                answer.append(item if type(item) is str else [index, length])
            return answer

        picked = []
        for recorded in self._draw("pick", ask):
            if type(recorded) is str:
                picked.append(recorded)
                continue
            index, recorded_length = recorded
            if recorded_length != length:
                raise Diverged("a list that was picked from has another length")
            picked.append(items[index])
        return picked


def _is_possible(draw: _Draw) -> bool:
    """Whether `Dice` could have recorded this. A malformed draw may raise instead."""
    question, answer = draw
    if type(question) is int:
        return type(answer) is int and 0 <= answer < question
    if question == "random":
        return bool(0 <= answer < 1)
    if question == "gauss":
        return type(answer) is float
    if question == "pick":
        by_index = [item for item in answer if type(item) is not str]
        return all(0 <= index < length for index, length in by_index)
    return type(question) is str and question.endswith(" bits") and type(answer) is int


class GuidedDice(Dice):
    """
    For an author's tools: gives recorded answers where they fit, and else new ones.

    Each draw takes the earliest unused answer to the same question, so rules that have
    been edited never diverge. The source is asked even then. It thus ends up where it
    would have been without the record, and later draws do not repeat earlier ones.
    """

    def __init__(self, source: Random) -> None:
        super().__init__(source)
        self._answers: dict[str | int, deque[Any]] = {}
        #: What the pick that is under way chooses among.
        self._items: Sequence[Any] = ()

    def load(self, record: str) -> None:
        """Prefer the answers in this record from now on, or raise Unreadable."""
        super().load(record)
        self._answers = {}
        for question, answer in reversed(self._to_replay):
            self._answers.setdefault(question, deque()).append(answer)

    def _draw(self, question: str | int, ask: Callable[[Random], Any]) -> Any:
        def ask_the_record_too(source: Random) -> Any:
            new = ask(source)
            if not self._answers.get(question):
                return new
            recorded = self._answers[question].popleft()
            if question == "pick" and not _could_pick(recorded, len(new), self._items):
                return new
            return recorded

        return super()._draw(question, ask_the_record_too)

    def _pick(
        self, items: Sequence[Any], choose: Callable[[Random, range], list[int]]
    ) -> list[Any]:
        self._items = items
        return super()._pick(items, choose)


def _could_pick(recorded: list[Any], count: int, items: Sequence[Any]) -> bool:
    """Whether a pick of `count` among `items` could have had the `recorded` answer."""
    strings = {item for item in recorded if type(item) is str}
    lengths = {item[1] for item in recorded if type(item) is not str}
    if len(recorded) != count or not lengths <= {len(items)}:
        return False
    if not strings:
        return True
    if isinstance(items, range):  # It may be too long to look through.
        return False
    return strings <= {item for item in items if type(item) is str}
