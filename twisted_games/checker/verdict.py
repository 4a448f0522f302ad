"""
The whole check, and its report.

The check stops at its first `Finding`. It goes in this order:

1. It plays random matches, and at once plays each of them a second time.
2. It looks for the faults that only many matches can show, such as a forgotten seat.
3. It plays all of the matches again in other processes, under other hash seeds.
"""

import warnings
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from random import Random
from time import monotonic

from twisted_games.checker import hash_seeds
from twisted_games.checker.hooks import HookTester
from twisted_games.checker.images import ImageTester
from twisted_games.checker.peeking import look_for_peeking
from twisted_games.checker.playout import Playout
from twisted_games.checker.purity import Auditor
from twisted_games.checker.scripts import Finding, Script, first_difference
from twisted_games.engine.catalogue import validate
from twisted_games.engine.rules import Rules
from twisted_games.loading import explain_fault
from twisted_games.text import printable

#: The time that a check gets by default.
SECONDS = 60
#: No further match is begun after this many moves, so that long games stay quick.
_ENOUGH_MOVES = 5_000
_HASH_SEEDS = (1, 2, 3)
#: Each match is played twice here, and once under each hash seed.
_PLAYS_OF_EACH_MATCH = 2 + len(_HASH_SEEDS)
#: A seat is forgotten if it has had no turn in this many matches that had time for it.
_ENOUGH_MATCHES_WITHOUT_A_TURN = 3
_MOST_ACTIONS_SHOWN = 500
#: After a longer script than this, the report repeats its first lines at the bottom.
_ACTIONS_ON_ONE_SCREEN = 15


class CheckFailed(AssertionError):
    """A game has a fault. The message names it, and gives the moves that show it."""


@dataclass
class Depth:
    """How far a check has got."""

    matches: int = 0
    #: How many of the matches were finished by the game's own rules.
    played_out: int = 0
    moves: int = 0
    #: The most moves in one match.
    longest: int = 0

    def __str__(self) -> str:
        return (
            f"matches {self.matches:,}, played to the end {self.played_out:,}, "
            f"moves {self.moves:,}, most in one match {self.longest:,}"
        )

    def count(self, script: Script, is_played_out: bool) -> None:
        """Add one match."""
        moves = sum(action.kind == "move" for action in script.actions)
        self.matches += 1
        if is_played_out:
            self.played_out += 1
        self.moves += moves
        self.longest = max(self.longest, moves)

    def doubt(self, game: type[Rules]) -> str:
        """Say why a check that found no fault is inconclusive, or return "" if not."""
        if self.played_out:
            return ""
        return (
            f"{game.name}: inconclusive, since no match was played to its end "
            f"({self}). If its matches are just long, give it more seconds. If its "
            "moves are free text, give it a bot, since such moves are only guessed."
        )


def check(
    game: type[Rules], *, matches: int = 100, seed: int = 0, seconds: float = SECONDS
) -> None:
    """
    Play up to `matches` random matches, and raise CheckFailed at the first fault.

    It takes about `seconds` at most, and warns if no match was played to its end.
    """
    depth = examine(game, matches, seed, seconds, lambda doing: None)
    doubt = depth.doubt(game)
    if doubt and not hash_seeds.IS_CHILD:
        warnings.warn(doubt, stacklevel=2)


def examine(
    game: type[Rules],
    matches: int,
    seed: int,
    seconds: float,
    progress: Callable[[str], None],
) -> Depth:
    """
    Do what `check` does, but return how far it got in place of a warning.

    `progress` is called very often, with a few words on what the check is doing.
    """
    validate(game)
    depth = Depth()
    if hash_seeds.IS_CHILD:
        return depth
    deadline = monotonic() + seconds / _PLAYS_OF_EACH_MATCH

    def has_time() -> bool:
        progress(f"playing match {depth.matches + 1}")
        return monotonic() < deadline

    try:
        scripts = _play(game, matches, Random(seed), depth, has_time)
        _repeat_under_hash_seeds(game, scripts, progress)
    except Finding as finding:
        raise CheckFailed(_report(game, finding)) from finding.__cause__
    return depth


def _play(
    game: type[Rules],
    matches: int,
    source: Random,
    depth: Depth,
    has_time: Callable[[], bool],
) -> list[Script]:
    """Do all of the check that needs no other process, and return its scripts."""
    auditor = Auditor(game, source)
    hooks = HookTester(auditor, source)
    images = ImageTester(game)
    scripts: list[Script] = []
    had_a_turn: set[int] = set()
    matches_with_time_for: Counter[int] = Counter()
    while len(scripts) < matches and depth.moves < _ENOUGH_MOVES and has_time():
        playout = Playout(game, auditor, hooks, images, source)
        script = playout.play(has_time)
        _require_no_difference(
            script,
            first_difference(game, script),
            "when it is played again, so it uses randomness from outside "
            "self.random, or the time, or state that matches share",
        )
        scripts.append(script)
        depth.count(script, playout.is_played_out)
        had_a_turn |= playout.had_a_turn
        if playout.had_time_for_every_seat:
            matches_with_time_for.update(range(script.players))

    for seat, count in matches_with_time_for.items():
        if count >= _ENOUGH_MATCHES_WITHOUT_A_TURN and seat not in had_a_turn:
            raise Finding(f"seat {seat} never gets a turn: is next_turn() missing?")
    hooks.conclude()
    look_for_peeking(game, scripts, source)
    return scripts


def _repeat_under_hash_seeds(
    game: type[Rules], scripts: list[Script], progress: Callable[[str], None]
) -> None:
    for hash_seed in _HASH_SEEDS:
        progress(f"playing them again under PYTHONHASHSEED={hash_seed}")
        try:
            differences = hash_seeds.differences(game, scripts, hash_seed)
        except hash_seeds.CannotImport as why:
            warnings.warn(
                f"{game.name} was not tried under another PYTHONHASHSEED, "
                f"since a new process cannot import it: {why}",
                stacklevel=4,  # The caller of `check`.
            )
            return
        for script, difference in zip(scripts, differences, strict=True):
            _require_no_difference(
                script,
                difference,
                f"under PYTHONHASHSEED={hash_seed}, so it depends on the order of a "
                "set (sort it first), or on something made at import",
            )


def _require_no_difference(script: Script, difference: int | None, when: str) -> None:
    """Raise a Finding if the script has a `first_difference`, and cut it off there."""
    if difference is not None:
        del script.actions[difference:]
        raise Finding(f"the match goes differently {when}", script)


def _report(game: type[Rules], finding: Finding) -> str:
    """Write the message of a CheckFailed: the problem, and code that reproduces it."""
    summary = [f"{game.name}: {finding}"]
    if finding.__cause__ is not None:
        summary.append(f"  {explain_fault(finding.__cause__, game)}")

    lines = list(summary)
    if finding.script is not None:
        lines.append("These moves lead to it:")
        lines += [f"    {line}" for line in _as_code(game, finding.script)]
        if len(finding.script.actions) > _ACTIONS_ON_ONE_SCREEN:
            lines += summary
    return printable("\n".join(lines))


def _as_code(game: type[Rules], script: Script) -> list[str]:
    arguments = [game.__name__, f"players={script.players}"]
    if script.options:
        arguments.append(f"options={script.options}")
    arguments.append(f"seed={script.seed}")

    lines = [f"match = ScriptedMatch({', '.join(arguments)})"]
    lines += [action.as_code() for action in script.actions[:_MOST_ACTIONS_SHOWN]]
    not_shown = len(script.actions) - _MOST_ACTIONS_SHOWN
    if not_shown > 0:
        lines.append(f"# and {not_shown:,} more")
    return lines
