"""Each load is served in full, beside a polite client and in bounded memory."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest

from tests.clients import Native
from tests.loads import GAMES, LOADS
from tests.processes import linux_only

pytestmark = [pytest.mark.slow, linux_only]


@pytest.mark.parametrize("load", LOADS)
def test_a_load(serve, load):
    server, round = load(partial(serve, *GAMES, "--store", "games.db"))
    polite, before = Native(server.port), server.memory()
    with ThreadPoolExecutor() as pool:
        rounds = pool.submit(lambda: [round() for _ in range(3)])
        while not rounds.done():
            polite.do("PING", "pong")
        rounds.result()
    assert server.memory() - before < 30 * 1024
