"""What the searching bot's thinking costs the others."""

import time
from contextlib import suppress
from threading import Thread

from benchmarks import rig
from benchmarks.strength import at_random
from tests.clients import Native
from tests.processes import EXAMPLES
from twisted_games.client.load import Result

THINKING = 20
_GAME = "game", EXAMPLES / "connect_four.py"


def thinking(args):
    def keep_a_bot_busy(seed):
        with suppress(OSError):
            player = Native(server.port)
            while True:
                player.send("BOT hard")
                player.play_out(at_random(seed))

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
