"""The long runs: a soak with drops and returns, and many crashes."""

import random
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

from benchmarks import rig
from tests.clients import Native, take_turns
from tests.crashes import WAITING_ROOMS, crash_and_recover

MATCHES = 100_000
CRASHES = 200
_AT_ONCE = 20


def _one_match(port, number):
    """Two new players. One drops and returns; at the end they quit or vanish."""
    luck = random.Random(number)
    ann, bob = Native(port, f"Ann {number}"), Native(port, f"Bob {number}")
    bob.do(f"JOIN {ann.do('CREATE', 'room')['room']}", "room")
    ann.do("START", "state")
    bob.expect("state")
    take_turns([ann, bob], "A1 B1")
    luck.choice([bob.close, bob.reset])()
    bob = Native(port).resume(bob.token)
    bob.expect("state")
    take_turns([ann, bob], "A2 B2 A3")
    for player in ann, bob:
        with closing(player):
            assert player.expect("end")["winners"] == [0]
            if luck.random() < 0.5:
                player.do("QUIT", "bye")


def soak(args):
    # A short grace, so that those who vanish are gone well within each tenth.
    with (
        rig.ours("tictactoe", "--grace", "5") as server,
        ThreadPoolExecutor(_AT_ONCE) as pool,
    ):
        tenth, memory = MATCHES // 10, []
        for first in range(0, MATCHES, tenth):
            numbers = range(first, first + tenth)
            list(pool.map(_one_match, [server.port] * tenth, numbers))
            memory.append(server.memory() / 1024)
    yield f"MiB after each {tenth:,} matches: " + " ".join(f"{m:.1f}" for m in memory)
    yield f"At the end against the first tenth: {memory[-1] / memory[0]:.2f}"


def crashes(args):
    seen = matches = 0
    for seed in range(CRASHES):
        with rig.scratch() as folder:
            moves, played = crash_and_recover(folder, seed)
        seen, matches = seen + moves, matches + played
    yield (
        f"{CRASHES} kills: all {seen:,} moves that had been seen were kept, "
        f"all {matches:,} matches were played to their end, "
        f"and all {CRASHES * WAITING_ROOMS} waiting rooms had all that was seen in them"
    )
