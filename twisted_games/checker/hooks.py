"""Calls the hooks that no move calls: those for chat, and for the search."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from random import Random

from msgspec.structs import replace

from twisted_games.checker.purity import Auditor, Impure
from twisted_games.checker.scripts import Fault, Script
from twisted_games.engine.catalogue import can_search, has_hook, writes
from twisted_games.engine.match import GAME_ERRORS, Match, pass_on_ctrl_c
from twisted_games.engine.rules import Rules
from twisted_games.engine.search import Search
from twisted_games.engine.views import freeze
from twisted_games.events import Refused

#: A playout is long, so few calls make one.
_SEARCHING = 0.2
_CHAT = ("hello", "?", "é 1", "x" * 200)
#: So many calls of `on_resample` without a change show that it does nothing.
_ENOUGH_IDLE = 20


class Hooks:
    def __init__(self, auditor: Auditor, luck: Random) -> None:
        self._auditor, self._luck = auditor, luck
        self._idle_resamples = 0
        self._has_resampled = False
        #: It is kept for last, since a match's moves show the same fault better.
        self.search_fault: Fault | None = None

    @property
    def resample_is_idle(self) -> bool:
        return not self._has_resampled and self._idle_resamples >= _ENOUGH_IDLE

    def try_out(self, match: Match, script: Script) -> None:
        """Raise a Fault, if a hook has one at this step."""
        luck = self._luck
        if has_hook(match.game, "on_chat"):
            seat, text = luck.randrange(script.players), luck.choice(_CHAT)
            with blame(f"on_chat({seat}, {text!r})", script), suppress(Refused):
                match.hearers(seat, text)
        if has_hook(match.game, "on_evaluate"):
            seat = luck.choice(match.context.active)
            with blame(f"on_evaluate({seat})", script):
                match.trial(luck).worth(seat)
        if has_hook(match.game, "on_shortlist") and luck.random() < _SEARCHING:
            seat = luck.choice(match.to_move)
            with blame(f"on_shortlist({seat})", script):
                match.trial(luck).shortlist(seat, luck)
        if has_hook(match.game, "on_resample"):
            self._resample(match, luck.choice(match.to_move), script)
        searches = can_search(match.game) and not writes(match.game, "bot")
        if searches and self.search_fault is None and luck.random() < _SEARCHING:
            self._search(match, replace(script, actions=[*script.actions]))

    def _search(self, match: Match, script: Script) -> None:
        seat = self._luck.choice(match.to_move)
        try:
            with blame("the search, which passes listed moves to play,", script):
                for _ in Search(match, seat, self._luck).run(1):
                    pass
        except Fault as fault:
            self.search_fault = fault

    def _resample(self, match: Match, seat: int, script: Script) -> None:
        call = f"on_resample({seat})"
        with blame(call, script):
            real = match.trial(self._luck)
            imagined = real.as_imagined_by(seat, self._luck)
            known, knows = _known(real.rules, seat), _known(imagined.rules, seat)
        for part in known:
            if known[part] != knows[part]:
                raise Fault(f"{call} changes {part}, which that seat knows", script)
        if self._auditor.state_of(real.rules) == self._auditor.state_of(imagined.rules):
            self._idle_resamples += 1
        else:
            self._has_resampled = True


def _known(rules: Rules, seat: int) -> dict[str, object]:
    return {
        "its view": freeze(rules.view(seat), True),
        "its legal moves": sorted(rules.legal_moves(seat)),
        "who is to move": set(rules.to_move),
    }


@contextmanager
def blame(call: str, script: Script) -> Iterator[None]:
    try:
        yield
    except Impure as error:
        raise Fault(str(error), script) from None
    except GAME_ERRORS as error:
        pass_on_ctrl_c(error)
        raise Fault(f"{call} fails", script) from error
