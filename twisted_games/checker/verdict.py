"""The whole check, and its report."""

import warnings
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from random import Random
from time import monotonic

from twisted_games.checker import hash_seeds
from twisted_games.checker.hooks import Hooks
from twisted_games.checker.peeking import look_for_peeking
from twisted_games.checker.playout import Playout
from twisted_games.checker.purity import Auditor
from twisted_games.checker.scripts import (
    OUT_OF_TIME,
    Fault,
    Script,
    as_code,
    first_difference,
)
from twisted_games.engine.catalogue import validate
from twisted_games.engine.rules import Rules
from twisted_games.loading import explain_fault
from twisted_games.text import printable

SECONDS = 60
#: No further match is begun after this many moves, so long games stay quick.
_ENOUGH_MOVES = 5_000
_HASH_SEEDS = (1, 2, 3)
#: Each match is played again here, and under each of those.
_PLAYS = 2 + len(_HASH_SEEDS)
#: A seat that sits out so many matches, each of two rounds or more, is forgotten.
_SAT_OUT = 3
_ACTIONS_SHOWN = 500
_SCREENFUL = 15


class CheckFailed(AssertionError):
    """A game has a fault. The message names it, and gives the moves that show it."""


@dataclass
class Depth:
    """How far a check has got."""

    matches: int = 0
    played_out: int = 0
    moves: int = 0
    longest: int = 0

    def __str__(self) -> str:
        return (
            f"matches {self.matches:,}, played to the end {self.played_out:,}, "
            f"moves {self.moves:,}, most in one match {self.longest:,}"
        )

    def doubt(self, game: type[Rules]) -> str:
        """Why no fault found does not mean much, or nothing."""
        if self.played_out:
            return ""
        return (
            f"{game.name}: inconclusive, since no match was played to its end "
            f"({self}). Free-form moves are only guessed, unless the game has a bot. "
            "If its matches are just long, give it more seconds."
        )


def check(
    game: type[Rules], *, matches: int = 100, seed: int = 0, seconds: float = SECONDS
) -> None:
    """
    Play up to `matches` random matches, and raise CheckFailed at the first fault.

    It takes about `seconds` at most, and warns if no match was played to its end.
    """
    depth = examine(game, matches, seed, seconds, lambda doing: None)
    if not hash_seeds.IS_CHILD and (doubt := depth.doubt(game)):
        warnings.warn(doubt, stacklevel=2)


def examine(
    game: type[Rules],
    matches: int,
    seed: int,
    seconds: float,
    progress: Callable[[str], None],
) -> Depth:
    """`check`, which calls `progress` very often with what it is doing."""
    validate(game)
    depth, deadline = Depth(), monotonic() + seconds / _PLAYS

    def go_on() -> bool:
        progress(f"playing match {depth.matches + 1}")
        return monotonic() < deadline

    if not hash_seeds.IS_CHILD:
        try:
            scripts = _play(game, matches, Random(seed), depth, go_on)
            _repeat_elsewhere(game, scripts, progress)
        except Fault as fault:
            raise CheckFailed(_report(game, fault)) from fault.__cause__
    return depth


def _play(
    game: type[Rules],
    matches: int,
    luck: Random,
    depth: Depth,
    go_on: Callable[[], bool],
) -> list[Script]:
    auditor, scripts = Auditor(game, luck), list[Script]()
    hooks, had_a_turn, sat_out = Hooks(auditor, luck), set[int](), Counter[int]()
    while len(scripts) < matches and depth.moves < _ENOUGH_MOVES and go_on():
        playout = Playout(game, auditor, hooks, luck)
        scripts.append(script := playout.play(go_on))
        _require_same(
            script,
            first_difference(game, script),
            "when it is played again, so it uses randomness from outside "
            "self.random, or the time, or state that matches share",
        )
        moves = sum(text not in (None, OUT_OF_TIME) for _, text in script.actions)
        depth.matches += 1
        depth.played_out += playout.is_played_out
        depth.moves += moves
        depth.longest = max(depth.longest, moves)
        had_a_turn |= playout.had_a_turn
        if playout.moves_with_all >= 2 * script.players and not playout.blind_moves:
            sat_out.update(range(script.players))
    for seat, count in sat_out.items():
        if count >= _SAT_OUT and seat not in had_a_turn:
            raise Fault(f"seat {seat} never gets a turn: is next_turn() missing?")
    if hooks.search_fault:
        raise hooks.search_fault
    if hooks.resample_is_idle:
        raise Fault("on_resample never changes anything, so the search would peek")
    look_for_peeking(game, scripts, luck)
    return scripts


def _repeat_elsewhere(
    game: type[Rules], scripts: list[Script], progress: Callable[[str], None]
) -> None:
    for hash_seed in _HASH_SEEDS:
        progress(f"playing them again under PYTHONHASHSEED={hash_seed}")
        try:
            found = hash_seeds.differences(game, scripts, hash_seed)
        except hash_seeds.OutOfReach as why:
            warnings.warn(
                f"{game.name} was not tried under another PYTHONHASHSEED, "
                f"since a new process cannot import it: {why}",
                stacklevel=4,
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
    if script is None:
        return printable(lines[0])
    finding = list(lines)
    options = f", options={script.options}" if script.options else ""
    lines += [
        "These moves lead to it:",
        f"    match = ScriptedMatch({game.__name__}, players={script.players}"
        f"{options}, seed={script.seed})",
        *(f"    {as_code(action)}" for action in script.actions[:_ACTIONS_SHOWN]),
    ]
    if len(script.actions) > _ACTIONS_SHOWN:
        lines.append(f"    # and {len(script.actions) - _ACTIONS_SHOWN:,} more")
    if len(script.actions) > _SCREENFUL:
        lines += finding
    return printable("\n".join(lines))
