"""
Finds a secret that `on_resample` forgets to deal again.

A match is played twice with the same moves, and one draw is changed the second time.
A seat that is sent exactly the same in both cannot know any value in which the two
states differ. So `on_resample` must deal that value again. If it always leaves the
value as it is, in both matches, then the search is reading a secret.
"""

import inspect
from collections.abc import Iterator, Sequence
from random import Random

from msgspec.structs import replace

from twisted_games.checker.hooks import blame
from twisted_games.checker.scripts import Finding, Script, time_limit
from twisted_games.engine.catalogue import has_hook
from twisted_games.engine.forms import Form
from twisted_games.engine.match import Match
from twisted_games.engine.position import imagined_by, position_of
from twisted_games.engine.rules import Rules
from twisted_games.events import Refused

_MOST_MATCHES = 30
_DRAWS_TRIED_PER_MATCH = 4
_MOST_ACTIONS = 100
#: A value that is dealt again survives this many deals in both matches by a chance
#: of at most one in 4**16.
_RESAMPLES = 16
#: Values that lie deeper than this in the state are not looked at.
_DEEPEST = 6
#: These are compared whole. A range may be far too long to look into.
_SIMPLE = (str, int, float, set, frozenset, range, Form)

#: The state's simple values, each by the code that selects it, such as "self.hands[0]".
_Values = dict[str, object]


class _AlteredSource(Random):
    """Draws as `Random(seed)` does, except at the draw with the number `altered`."""

    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        #: How many draws it has made.
        self.draws = 0
        self.altered: int | None = None
        self._other = Random(seed + 1)

    def random(self) -> float:
        usual = super().random()
        return self._other.random() if self._count_draw() else usual

    def getrandbits(self, k: int, /) -> int:
        usual = super().getrandbits(k)
        return self._other.getrandbits(k) if self._count_draw() else usual

    def _count_draw(self) -> bool:
        """Count one draw, and return whether it is the altered one."""
        is_altered = self.draws == self.altered
        self.draws += 1
        return is_altered


def look_for_peeking(
    game: type[Rules], scripts: Sequence[Script], source: Random
) -> None:
    """Raise a Finding if the search can read a drawn value that its seat cannot."""
    if not has_hook(game, "on_resample"):
        return
    for script in scripts[:_MOST_MATCHES]:
        draws = _count_draws(game, script)
        for draw in source.sample(range(draws), min(draws, _DRAWS_TRIED_PER_MATCH)):
            _compare_with_altered_draw(game, script, draw, source)


def _count_draws(game: type[Rules], script: Script) -> int:
    counter = _AlteredSource(script.seed)
    for _ in _follow(game, script, counter):
        pass
    return counter.draws


def _follow(game: type[Rules], script: Script, source: Random) -> Iterator[Match]:
    """Yield a match before each action, for as long as it can follow the script."""
    match = script.new_match(game, source)
    with time_limit():
        match.begin()
    for action in script.actions[:_MOST_ACTIONS]:
        if match.end:
            return
        yield match
        try:
            with time_limit():
                action.apply_to(match)
        except Refused:
            return


def _compare_with_altered_draw(
    game: type[Rules], script: Script, draw: int, source: Random
) -> None:
    altered_source = _AlteredSource(script.seed)
    altered_source.altered = draw
    side_by_side = zip(
        _follow(game, script, Random(script.seed)),
        _follow(game, script, altered_source),
        strict=False,
    )
    # The seats that cannot yet tell the two matches apart, and have not been tried.
    unaware = set(range(script.players))
    for count, (real, altered) in enumerate(side_by_side):
        unaware = {seat for seat in unaware if real.state(seat) == altered.state(seat)}
        if not unaware:
            return
        if altered_source.draws <= draw:
            continue  # The matches do not differ yet.

        so_far = replace(script, actions=script.actions[:count])
        for seat in sorted(unaware.intersection(real.to_move)):
            unaware.remove(seat)
            with blame(f"on_resample({seat})", so_far), time_limit():
                secrets = _never_dealt_again(real, altered, seat, source)
            if secrets:
                raise Finding(
                    f"on_resample({seat}) never deals {secrets[0]} again, "
                    "which is drawn and not shown to that seat, "
                    "so the search would peek",
                    so_far,
                )


def _never_dealt_again(
    real: Match, altered: Match, seat: int, source: Random
) -> list[str]:
    """Return where the two states differ, and `on_resample` changes neither."""
    real_values = _values_in(real.rules)
    altered_values = _values_in(altered.rules)
    suspects = [
        place
        for place, value in real_values.items()
        if place in altered_values and altered_values[place] != value
    ]
    for match, values in (real, real_values), (altered, altered_values):
        for _ in range(_RESAMPLES):
            if not suspects:
                return []
            position = imagined_by(position_of(match.rules, source), seat, source)
            imagined = _values_in(position.rules)
            suspects = [
                place
                for place in suspects
                if place in imagined and imagined[place] == values[place]
            ]
    return suspects


def _values_in(rules: Rules) -> _Values:
    """Find each number, string, set, range and form in the state."""
    found: _Values = {}
    visited = {id(rules), id(rules.__match__), id(rules.__match__.dice)}

    def visit(place: str, value: object, depth: int) -> None:
        if value is None or isinstance(value, _SIMPLE):
            found[place] = value
        elif depth < _DEEPEST and id(value) not in visited:
            visited.add(id(value))
            for selector, part in _parts_of(value):
                visit(place + selector, part, depth + 1)

    for name, value in vars(rules).items():
        visit(f"self.{name}", value, depth=1)
    return found


def _parts_of(value: object) -> list[tuple[str, object]]:
    """Return what a value holds, each after the text that selects it, such as "[0]"."""
    if isinstance(value, dict):
        items = [(f"[{key!r}]", part) for key, part in value.items()]
        return [*items, (".keys()", frozenset(map(repr, value)))]
    if isinstance(value, Sequence):
        items = [(f"[{index}]", part) for index, part in enumerate(value)]
        return [*items, ("'s length", len(value))]
    slots = inspect.getmembers(type(value), inspect.ismemberdescriptor)
    names = [name for name, _ in slots if not name.startswith("__")]
    attributes = {name: getattr(value, name, None) for name in names}
    attributes |= getattr(value, "__dict__", {})
    return [(f".{name}", part) for name, part in attributes.items()]
