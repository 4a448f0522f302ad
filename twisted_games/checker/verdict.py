"""The whole check, and its report."""

import warnings
from random import Random

from twisted_games.checker import hash_seeds
from twisted_games.checker.playout import Fault, Playout, Script, first_difference
from twisted_games.checker.purity import Auditor
from twisted_games.engine.catalogue import validate
from twisted_games.engine.rules import Rules
from twisted_games.loading import explain_fault
from twisted_games.text import printable

#: No further match is begun after this many moves, so long games stay quick.
_ENOUGH_MOVES = 5_000
_HASH_SEEDS = (1, 2, 3)
_ACTIONS_SHOWN = 500
_SCREENFUL = 15


class CheckFailed(AssertionError):
    """A game has a fault. The message names it, and gives the moves that show it."""


def check(game: type[Rules], *, matches: int = 100, seed: int = 0) -> None:
    """Play up to `matches` random matches, and raise CheckFailed at the first fault."""
    validate(game)
    if hash_seeds.IS_CHILD:
        return
    try:
        scripts = _play(game, matches, Random(seed))
        _repeat_elsewhere(game, scripts)
    except Fault as fault:
        raise CheckFailed(_report(game, fault)) from fault.__cause__


def _play(game: type[Rules], matches: int, luck: Random) -> list[Script]:
    auditor, scripts, moves = Auditor(game, luck), list[Script](), 0
    while len(scripts) < matches and moves < _ENOUGH_MOVES:
        script = Playout(game, auditor, luck).play()
        _require_same(
            script,
            first_difference(game, script),
            "when it is played again, so it uses randomness from outside "
            "self.random, or the time, or state that matches share",
        )
        scripts.append(script)
        moves += len(script.actions)
    return scripts


def _repeat_elsewhere(game: type[Rules], scripts: list[Script]) -> None:
    for hash_seed in _HASH_SEEDS:
        try:
            found = hash_seeds.differences(game, scripts, hash_seed)
        except hash_seeds.OutOfReach as why:
            warnings.warn(
                f"{game.name} was not tried under another PYTHONHASHSEED, "
                f"since a new process cannot import it: {why}",
                stacklevel=3,
            )
            return
        for script, count in zip(scripts, found, strict=True):
            _require_same(
                script,
                count,
                f"under PYTHONHASHSEED={hash_seed}, so it depends on the order of a "
                "set (sort it first), or on something made at import",
            )


def _require_same(script: Script, count: int | None, when: str) -> None:
    if count is not None:
        del script.actions[count:]
        raise Fault(f"the match goes differently {when}", script)


def _report(game: type[Rules], fault: Fault) -> str:
    script, cause = fault.script, fault.__cause__
    lines = [f"{game.name}: {fault}"]
    if cause is not None:
        lines.append(f"  {explain_fault(cause, game)}")
    finding = list(lines)
    options = f", options={script.options}" if script.options else ""
    lines += [
        "These moves lead to it:",
        f"    match = ScriptedMatch({game.__name__}, players={script.players}"
        f"{options}, seed={script.seed})",
        *(
            f"    match.leave({seat})"
            if text is None
            else f"    match.move({seat}, {text!r})"
            for seat, text in script.actions[:_ACTIONS_SHOWN]
        ),
    ]
    if len(script.actions) > _ACTIONS_SHOWN:
        lines.append(f"    # and {len(script.actions) - _ACTIONS_SHOWN:,} more")
    if len(script.actions) > _SCREENFUL:
        lines += finding
    return printable("\n".join(lines))
