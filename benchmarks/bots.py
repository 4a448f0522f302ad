"""How well the searching bot plays, and what its thinking costs the others."""

import random
import time
from contextlib import suppress
from threading import Thread

from benchmarks import rig
from tests.clients import Native
from tests.processes import EXAMPLES
from twisted_games.client.load import Result

THINKING = 20
_GAME = "game", EXAMPLES / "connect_four.py"


def _at_random(seed):
    """As the easy bot plays."""
    luck = random.Random(seed)
    return lambda state: luck.choice(state["moves"])


def strength(args):
    wins = 0
    with rig.ours(*_GAME) as server:
        easy = Native(server.port)
        for match in range(100):
            # A rematch changes seats, so each side starts half of the matches.
            easy.send("REMATCH" if match else "BOT hard")
            end = easy.play_out(_at_random(match))
            wins += end["winners"] == [1 - easy.latest["start"]["seat"]]
    yield f"hard won {wins} of 100 against easy, at least 95: {rig.verdict(wins >= 95)}"


def thinking(args):
    def keep_a_bot_busy(seed):
        with suppress(OSError):
            player = Native(server.port)
            while True:
                player.send("BOT hard")
                player.play_out(_at_random(seed))

    with rig.ours(*_GAME) as server:
        for seed in range(THINKING):
            Thread(target=keep_a_bot_busy, args=[seed], daemon=True).start()
        pinger, waits, before = Native(server.port), [], server.cpu()
        began = time.perf_counter()
        while (asked := time.perf_counter()) < began + 20:
            pinger.do("PING", "pong")
            waits.append(time.perf_counter() - asked)
            time.sleep(0.01)
        busy = (server.cpu() - before) / 20
    p99 = Result(20, sorted(waits)).percentile(99) * 1000
    yield (
        f"PING beside {THINKING} hard bots (server {busy:.0%} busy): "
        f"p99 {p99:.1f} ms, under 50 ms: {rig.verdict(p99 < 50)}"
    )
