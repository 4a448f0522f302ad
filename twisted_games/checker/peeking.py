"""
Finds a secret that `on_resample` forgets to deal again.

A match is played twice with the same moves, and one draw is changed the second time.
A seat that is sent exactly the same in both cannot know any value in which the two
states differ. So `on_resample` must deal that value again. If it always leaves the
value as it is, in both matches, then the search is reading a secret.
"""

from collections.abc import Iterator, Sequence
from random import Random

from msgspec.structs import replace

from twisted_games.checker.hooks import blame
from twisted_games.checker.scripts import Fault, Script, act, watchdog
from twisted_games.engine.catalogue import has_hook
from twisted_games.engine.context import seat_names
from twisted_games.engine.match import Match
from twisted_games.engine.rules import Rules
from twisted_games.events import Refused

_TRIES_PER_MATCH = 4
_MOST_MATCHES = 30
_MOST_ACTIONS = 100
#: A value that is dealt again survives this many deals in both matches by a chance
#: of at most one in 4**16.
_RESAMPLES = 16
_DEEPEST = 6

#: An attribute's name, and then the keys and indexes that lead to a value in it.
_Path = tuple[str, ...]


class _Source(Random):
    """Draws as `Random(seed)` does, except at the draw with the number `changed`."""

    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        self.draws = 0
        self.changed: int | None = None
        self._other = Random(seed + 1)

    def _is_changed(self) -> bool:
        self.draws += 1
        return self.draws - 1 == self.changed

    def random(self) -> float:
        usual = super().random()
        return self._other.random() if self._is_changed() else usual

    def getrandbits(self, k: int, /) -> int:
        usual = super().getrandbits(k)
        return self._other.getrandbits(k) if self._is_changed() else usual


def look_for_peeking(
    game: type[Rules], scripts: Sequence[Script], luck: Random
) -> None:
    """Raise a Fault if the search can read a drawn value that its seat cannot."""
    if not has_hook(game, "on_resample"):
        return
    for script in scripts[:_MOST_MATCHES]:
        counter = _Source(script.seed)
        for _ in _steps(game, script, counter):
            pass
        tries = min(counter.draws, _TRIES_PER_MATCH)
        for draw in luck.sample(range(counter.draws), tries):
            _compare(game, script, draw, luck)


def _steps(game: type[Rules], script: Script, source: Random) -> Iterator[Match]:
    """The match after each step, for as long as it can follow the script."""
    match = Match(game, seat_names(script.players), script.options, source)
    with watchdog():
        match.begin()
    for action in script.actions[:_MOST_ACTIONS]:
        if match.end:
            return
        yield match
        try:
            with watchdog():
                act(match, action)
        except Refused:
            return


def _compare(game: type[Rules], script: Script, draw: int, luck: Random) -> None:
    source = _Source(script.seed)
    source.changed = draw
    pairs = zip(
        _steps(game, script, Random(script.seed)),
        _steps(game, script, source),
        strict=False,
    )
    #: The seats that cannot tell the two matches apart, and have not been tried.
    unaware = set(range(script.players))
    for count, (real, other) in enumerate(pairs):
        unaware = {seat for seat in unaware if real.state(seat) == other.state(seat)}
        if not unaware:
            return
        if source.draws <= draw:
            continue
        so_far = replace(script, actions=script.actions[:count])
        for seat in sorted(unaware.intersection(real.to_move)):
            unaware.remove(seat)
            with blame(f"on_resample({seat})", so_far), watchdog():
                secrets = _forgotten(real, other, seat, luck)
            if secrets:
                raise Fault(
                    f"on_resample({seat}) never deals {_as_code(secrets[0])} again, "
                    "which is drawn and not shown to that seat, "
                    "so the search would peek",
                    so_far,
                )


def _forgotten(real: Match, other: Match, seat: int, luck: Random) -> list[_Path]:
    """Where the two states differ, and `on_resample` changes neither."""
    states = [_values(real.rules), _values(other.rules)]
    shared = [path for path in states[0] if path in states[1]]
    paths = [path for path in shared if states[0][path] != states[1][path]]
    for match, state in zip((real, other), states, strict=True):
        for _ in range(_RESAMPLES):
            if not paths:
                return []
            imagined = _values(match.trial(luck).as_imagined_by(seat, luck).rules)
            paths = [path for path in paths if imagined.get(path, ...) == state[path]]
    return paths


def _values(rules: Rules) -> dict[_Path, object]:
    """Each number, string and set in the state, by where it is."""
    found: dict[_Path, object] = {}
    visited = {id(rules), id(rules.__match__), id(rules.__match__.dice)}

    def visit(path: _Path, value: object) -> None:
        if value is None or isinstance(value, str | int | float | set | frozenset):
            found[path] = value
        elif len(path) < _DEEPEST and id(value) not in visited:
            visited.add(id(value))
            for key, part in _parts(value):
                visit((*path, key), part)

    for name, value in vars(rules).items():
        visit((f".{name}",), value)
    return found


def _parts(value: object) -> list[tuple[str, object]]:
    """What a value holds, each with the code that selects it."""
    if isinstance(value, dict):
        return [(f"[{key!r}]", part) for key, part in value.items()]
    if isinstance(value, Sequence):
        return [(f"[{index}]", part) for index, part in enumerate(value)]
    attributes = getattr(value, "__dict__", {})
    return [(f".{name}", part) for name, part in attributes.items()]


def _as_code(path: _Path) -> str:
    return "self" + "".join(path)
