"""Tries the hooks that no move calls: those for chat, and those for the search."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from random import Random

from msgspec.structs import replace

from twisted_games.checker.purity import Auditor, Impure
from twisted_games.checker.scripts import Finding, Script
from twisted_games.engine.candidates import shortlist, worth
from twisted_games.engine.catalogue import can_search, has_hook, writes
from twisted_games.engine.forms import without_order
from twisted_games.engine.match import GAME_ERRORS, Match, pass_on_ctrl_c
from twisted_games.engine.position import (
    Position,
    frozen_view,
    imagined_by,
    legal_moves,
    position_of,
)
from twisted_games.engine.rules import Rules
from twisted_games.engine.search import Search
from twisted_games.events import Refused

#: A search or a shortlist is slow, so only this share of the tries includes one.
_CHANCE_OF_SEARCH = 0.2
_CHAT = ("hello", "?", "é 1", "x" * 200)
#: This many calls of `on_resample` without any change show that it does nothing.
_ENOUGH_IDLE_RESAMPLES = 20


class HookTester:
    """Tries a game's hooks, and remembers across matches what they have done."""

    def __init__(self, auditor: Auditor, source: Random) -> None:
        self._auditor = auditor
        self._source = source
        self._idle_resamples = 0
        self._has_resampled = False
        self._finding_of_search: Finding | None = None

    def try_hooks(self, match: Match, script: Script) -> None:
        """Call each hook in a running match, and raise a Finding if one is at fault."""
        game = match.game
        source = self._source
        if has_hook(game, "on_chat"):
            seat = source.randrange(script.players)
            text = source.choice(_CHAT)
            with blame(f"on_chat({seat}, {text!r})", script), suppress(Refused):
                match.hearers(seat, text)
        if has_hook(game, "on_evaluate"):
            seat = source.choice(match.context.active)
            with blame(f"on_evaluate({seat})", script):
                worth(position_of(match.rules, source), seat)
        if has_hook(game, "on_shortlist") and source.random() < _CHANCE_OF_SEARCH:
            seat = source.choice(match.to_move)
            with blame(f"on_shortlist({seat})", script):
                shortlist(position_of(match.rules, source), seat, source)
        if has_hook(game, "on_resample"):
            self._try_resample(match, script)
        if can_search(game) and not writes(game, "bot"):
            self._try_search(match, script)

    def conclude(self) -> None:
        """After the last match, raise any Finding that has had to wait until now."""
        if self._finding_of_search is not None:
            raise self._finding_of_search
        if not self._has_resampled and self._idle_resamples >= _ENOUGH_IDLE_RESAMPLES:
            raise Finding(
                "on_resample never changes anything, so the search would peek"
            )

    def _try_search(self, match: Match, script: Script) -> None:
        """A fault here is kept for last, since real moves may yet show it better."""
        if self._finding_of_search or self._source.random() >= _CHANCE_OF_SEARCH:
            return
        seat = self._source.choice(match.to_move)
        so_far = replace(script, actions=list(script.actions))
        try:
            with blame("the search, which passes listed moves to play,", so_far):
                for _ in Search(match, seat, self._source).run(playouts=1):
                    pass
        except Finding as finding:
            self._finding_of_search = finding

    def _try_resample(self, match: Match, script: Script) -> None:
        seat = self._source.choice(match.to_move)
        call = f"on_resample({seat})"
        with blame(call, script):
            real = position_of(match.rules, self._source)
            imagined = imagined_by(real, seat, self._source)
            known_before = _known_to(seat, real)
            known_after = _known_to(seat, imagined)
        for part in known_before:
            if known_before[part] != known_after[part]:
                raise Finding(f"{call} changes {part}, which that seat knows", script)

        real_state = self._auditor.attributes_of(real.rules)
        if real_state == self._auditor.attributes_of(imagined.rules):
            self._idle_resamples += 1
        else:
            self._has_resampled = True


def _known_to(seat: int, position: Position[Rules]) -> dict[str, object]:
    """Return what a seat is told, by the words that an error uses for each part."""
    moves, forms = legal_moves(position, seat)
    return {
        "its view": frozen_view(position, seat),
        "its legal moves": sorted(moves),
        "its forms": without_order(forms),
        "who is to move": set(position.rules.to_move),
    }


@contextmanager
def blame(call: str, script: Script) -> Iterator[None]:
    """Turn whatever the block raises into a Finding, which says that `call` fails."""
    try:
        yield
    except Impure as error:
        raise Finding(str(error), script) from None
    except GAME_ERRORS as error:
        pass_on_ctrl_c(error)
        raise Finding(f"{call} fails", script) from error
