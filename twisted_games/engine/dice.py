"""A game's randomness, kept draw by draw so that a match can be replayed."""

import json
from collections.abc import Callable
from random import Random
from typing import Any


class Diverged(Exception):
    """A replay did not go the way that the match went."""


class Unreadable(Diverged):
    """It is the record that is at fault, and not the rules."""


class Dice(Random):
    """
    A generator with no state of its own.

    Each draw comes from `source`, or in a replay from the record. A draw is kept
    with the question that it answered, so rules that ask another are noticed.
    Strings picked from a list are kept by value, so the list is free to change.
    """

    def __init__(self, source: Random | None) -> None:
        self.source = source
        self.gauss_next = None
        self._drawn: list[list[Any]] = []
        self._record: list[list[Any]] = []

    def __new__(cls, source: Random | None) -> "Dice":
        return super().__new__(cls)

    def __deepcopy__(self, memo: dict[int, Any]) -> Random:
        # A fixed seed: what the copy draws is not recorded, and must come again.
        return Random(0)

    @property
    def drawn(self) -> int:
        """How many draws have been made since the last `take`."""
        return len(self._drawn)

    def load(self, record: str) -> None:
        """Answer the next draws from `record`, which `take` returned. Or Unreadable."""
        try:
            draws = json.loads(record or "[]")[::-1]
            is_sound = all(_is_possible(question, answer) for question, answer in draws)
        except (TypeError, ValueError, KeyError):
            is_sound = False
        if not is_sound:
            raise Unreadable("a step's draws are unreadable")
        self._record = draws

    def take(self) -> str:
        """The record of the draws since the last call, or "" if there were none."""
        drawn, self._drawn = self._drawn, []
        return json.dumps(drawn, separators=(",", ":")) if drawn else ""

    def _draw(self, question: str | int, ask: Callable[[Random], Any]) -> Any:
        if self.source is not None:
            answer = ask(self.source)
        elif self._record and self._record[-1][0] == question:
            answer = self._record.pop()[1]
        else:
            raise Diverged("the rules ask for a draw that was not made")
        self._drawn.append([question, answer])
        return answer

    def _pick(self, items: Any, places: Callable[[Random, range], list[int]]) -> Any:
        def ask(source: Random) -> list[str | list[int]]:
            chosen = places(source, range(size))
            return [items[i] if type(items[i]) is str else [i, size] for i in chosen]

        size = len(items)
        picks = self._draw("pick", ask)
        if any(type(pick) is not str and pick[1] != size for pick in picks):
            raise Diverged("a list that was picked from has another length")
        return [pick if type(pick) is str else items[pick[0]] for pick in picks]

    def random(self) -> float:
        return float(self._draw("random", lambda source: source.random()))

    def getrandbits(self, k: int, /) -> int:
        return int(self._draw(f"{k} bits", lambda source: source.getrandbits(k)))

    def _randbelow(self, n: int) -> int:
        # Random builds randrange, randint and shuffle on this.
        return int(self._draw(n, lambda source: source.randrange(n)))

    def choice(self, seq: Any) -> Any:
        return self._pick(seq, lambda source, places: [source.choice(places)])[0]

    def choices(self, population: Any, *args: Any, **kw: Any) -> Any:
        return self._pick(population, lambda s, places: s.choices(places, *args, **kw))

    def sample(self, population: Any, *args: Any, **kw: Any) -> Any:
        return self._pick(population, lambda s, places: s.sample(places, *args, **kw))

    def seed(self, *args: Any, **kw: Any) -> None:
        """Do nothing: there is no state to seed."""


def _is_possible(question: Any, answer: Any) -> bool:
    """Whether `Dice` could have recorded this draw. It may raise for one of no form."""
    if type(question) is int:
        return type(answer) is int and 0 <= answer < question
    if question == "random":
        return bool(0 <= answer < 1)
    if question == "pick":
        places = [pick for pick in answer if type(pick) is not str]
        return all(0 <= place < size for place, size in places)
    return type(question) is str and question.endswith(" bits") and type(answer) is int
