"""Real servers, whose clocks jump and whose clients fall silent."""

import subprocess
from pathlib import Path

import pytest

from tests.clients import Native, WebSocket, seat_all, take_turns
from tests.processes import linux_only
from tests.proxy import Proxy
from tests.terminals import program

#: A game whose moves set the server's clocks, or hold it up.
TIME_MACHINE = """
import time
from twisted.internet import reactor
from twisted_games import Rules
from twisted_games.transports import keepalive

keepalive._TICK = 0.3
real, offset = reactor.seconds, [0]
reactor.seconds = lambda: real() + offset[0]

def step(seconds):
    offset[0] += seconds

class Machine(Rules):
    name = "machine"
    def setup(self): pass
    def parse(self, seat, text): return text
    def view(self, seat): return "time"
    def play(self, seat, move):
        verb, seconds = move.split()
        (step if verb == "step" else time.sleep)(float(seconds))
        self.next_turn()
"""


@pytest.fixture
def machine(serve, tmp_path):
    (tmp_path / "machine.py").write_text(TIME_MACHINE)
    return lambda *flags: serve("game", "machine.py", *flags)


def pair(server, create="CREATE"):
    players = [Native(server.port), Native(server.port)]
    seat_all(players, create)
    return players


def test_steps_of_the_system_clock_cost_no_match_and_stop_no_timer(machine):
    server = machine()
    waiting, stepping, short = (
        pair(server),
        pair(server),
        pair(server, "CREATE clock=2"),
    )
    take_turns(stepping, ["step 600", "step -1200"])
    assert short[0].expect("end")["reason"] == "timeout"
    take_turns(waiting, ["step 0"])


@pytest.mark.slow
def test_a_stall_is_not_charged(machine):
    server = machine()
    stalling, waiting = pair(server), pair(server, "CREATE clock=3")
    take_turns(stalling, ["sleep 4"])
    take_turns(waiting, ["step 0"])


@pytest.mark.slow
def test_the_grace_begins_when_a_slow_start_has_ended(machine):
    server = machine("--store", "games.db", "--grace", "2")
    players = pair(server)
    take_turns(players, ["sleep 3"])
    server.kill()
    server.start_again()
    assert Native(server.port).resume(players[0].token).expect("state")["to_move"] == [
        1
    ]


def test_a_websocket_that_falls_silent_is_dropped_and_one_that_answers_is_not(machine):
    server = machine("--web", "0")
    with Proxy(server.ports["web"]) as proxy:
        ann = WebSocket(server.ports["web"])
        bob = WebSocket(proxy.port, "Bob")
        seat_all([ann, bob])
        proxy.go_silent()
        ann.expect("presence", player="Bob", connected=False)
    assert ann.pings
    ann.do("PING", "pong")


@pytest.mark.slow
def test_so_is_an_ssh_client(machine, spawn):
    server = machine("--ssh", "0")
    ann = Native(server.port)
    code = ann.do("CREATE clock=3", "room")["room"]
    with Proxy(server.ports["ssh"]) as proxy:
        options = "StrictHostKeyChecking=no", "UserKnownHostsFile=/dev/null"
        flags = [word for option in options for word in ("-o", option)]
        address = "-p", proxy.port, "bob@127.0.0.1"
        bob = spawn(
            program("ssh"), "-F", "none", "-T", *flags, *address, stdin=subprocess.PIPE
        )
        bob.type(f"JOIN {code}\n")
        ann.expect("room")
        # It is idle for many pings, and answers them.
        assert ann.do("START", "end", "presence")["event"] == "end"
        proxy.go_silent()
        ann.expect("presence", player="bob", connected=False)


@linux_only
def test_the_kernel_gives_up_on_a_silent_tcp_peer_within_45_seconds(serve):
    server = serve("tictactoe")
    client = Native(server.port)
    ends = f"0100007F:{server.port:04X} 0100007F:{client.socket.getsockname()[1]:04X}"
    client.do("PING", "pong")
    timer = ""
    while not timer.startswith("02"):  # The keepalive timer, once all is acknowledged.
        rows = Path("/proc/net/tcp").read_text().splitlines()
        timer = next(row for row in rows if ends in row).split()[5]
    assert int(timer[3:], 16) <= 10 * 100
