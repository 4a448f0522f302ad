"""A class's tournament, a large club's standings, and a flood of logins."""

import os
import socket
import time
from contextlib import ExitStack, closing
from pathlib import Path
from random import Random

from benchmarks import rig
from tests.clients import Native
from tests.processes import BIN, EXAMPLES, succeed
from twisted_games.lobby.records import AccountRecord, Changes, Results
from twisted_games.store.sqlite.store import SQLiteStore

_ENTRANT = "import random\ndef choose(state):\n    return random.choice(state.moves)\n"
_PASSWORD = "correct horse"


def pupils(args):
    seconds = []
    for _ in range(args.rounds):
        with rig.scratch() as folder:
            files = [Path(folder, f"student{number}.py") for number in range(30)]
            for file in files:
                file.write_text(_ENTRANT)
            began = time.perf_counter()
            report = succeed(
                *(BIN / "twisted-games", "tournament", EXAMPLES / "connect_four.py"),
                *files,
                cwd=folder,
                preexec_fn=lambda: os.sched_setaffinity(0, rig.CORES),
            )
            seconds.append(time.perf_counter() - began)
        assert "870 matches" in report and "Faults" not in report, report
    met = rig.verdict(max(seconds) < 60)
    yield f"30 entrants, 870 matches: {rig.spread(seconds, 1)} s, under 60: {met}"


def _club(stack, accounts):
    """A server with so many rated accounts, and a member who has five slow games."""
    path = Path(stack.enter_context(rig.scratch()), "club.db")
    changes, luck = Changes(), Random(0)
    for number in range(accounts):
        id, mu = f"{number:016x}", luck.gauss(25, 5)
        name = f"member {number}"
        changes.accounts[id] = AccountRecord(id, name, "$" * 97, (id * 4,))
        results = Results(id, name, "tictactoe", 9, skill=(mu, 3), rank=mu)
        changes.results.append(results)
    with closing(store := SQLiteStore(str(path))):
        store.open()
        store.commit(changes)
    began = time.perf_counter()
    server = stack.enter_context(rig.ours("tictactoe", store=path))
    seconds = time.perf_counter() - began
    member = stack.enter_context(closing(Native(server.port, "Ann")))
    member.do(f"/REGISTER {_PASSWORD}", "account")
    for _ in range(5):
        member.do("CREATE clock=86400", "room")
    return server, member, seconds


def _cost(server, member, word):
    """By the process's own count, which includes threads that have ended."""
    began = _ticks(server)
    for _ in range(3000 if word == "top" else 10_000):
        member.do(f"/{word}", word)
    return _ticks(server) - began


def _ticks(server):
    fields = Path(f"/proc/{server.pid}/stat").read_text().rpartition(")")[2].split()
    return int(fields[11]) + int(fields[12])


def accounts(args):
    with ExitStack() as stack:
        (*few, _), (*many, seconds) = _club(stack, 100), _club(stack, 100_000)
        memory = many[0].memory() >> 10
        yield f"100,000 accounts: a start takes {seconds:.1f} s, and {memory} MiB"
        for word in "top", "mine":
            found = [_cost(*many, word) / _cost(*few, word) for _ in range(args.rounds)]
            yield f"/{word.upper()} at 100,000 against 100: {rig.spread(found)}"


def logins(args):
    """The hashing shares the server's one core, so any delay is the server's own."""
    with ExitStack() as stack:
        server = stack.enter_context(rig.ours("tictactoe"))
        Native(server.port, "Ann").do(f"/REGISTER {_PASSWORD}", "account")
        load = stack.enter_context(
            rig.loaded(server.port, rig.tictactoe(100), pace=0.1)
        )
        calm, flooded, seconds = [], [], []
        for round in range(args.rounds):
            flood = [
                _connect_from(stack, server, f"127.1.{round}.{n % 4 + 1}")
                for n in range(200)
            ]
            load.run(1)  # Works off the moves that fell due meanwhile.
            calm.append(load.run(2))
            began = time.perf_counter()
            for member in flood:
                member.send(f"/LOGIN Ann:{_PASSWORD}")
            flooded.append(load.run(2))
            for member in flood:
                member.expect("account")
            seconds.append(time.perf_counter() - began)
    yield f"200 passwords are all checked in {rig.spread(seconds, 1)} s"
    for percent in 50, 99:
        during, before = (
            rig.spread([result.percentile(percent) * 1000 for result in results], 1)
            for results in (flooded, calm)
        )
        yield f"p{percent} of a move: {during} ms in the flood, and {before} before it"


def _connect_from(stack, server, address):
    line = socket.create_connection(("127.0.0.1", server.port), 60, (address, 0))
    return stack.enter_context(closing(Native(over=line)))
