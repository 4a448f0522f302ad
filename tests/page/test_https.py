"""A browser plays over HTTPS: on the server's own TLS port, and through Caddy."""

import re
import select
import socket
import socketserver
import threading
from contextlib import ExitStack, contextmanager, suppress

import pytest

from tests.hosting import Host, addresses_on, blocks_under, connect
from tests.page.conftest import Tab
from tests.page.test_accounts import play, sign_up, start
from tests.processes import linux_only

pytestmark = linux_only  # Elsewhere 127.0.0.1 is the only loopback address.


@contextmanager
def relay(port, source):
    """A port that leads to `port` from `source`, which a browser cannot choose."""

    class Handler(socketserver.BaseRequestHandler):
        def handle(self):
            with suppress(OSError), connect(port, source) as onward:
                onward.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                other = {self.request: onward, onward: self.request}
                while True:
                    ready = select.select(list(other), [], [])[0][0]
                    if not (data := ready.recv(65536)):
                        return
                    other[ready].sendall(data)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler) as server:
        server.daemon_threads = True
        threading.Thread(target=server.serve_forever, args=[0.05]).start()
        try:
            yield server.server_address[1]
        finally:
            server.shutdown()


@pytest.fixture
def host(tmp_path, serve, spawn):
    return Host(tmp_path, serve, spawn)


@pytest.fixture
def visit_from(browser):
    with ExitStack() as stack:

        def open_tab(source, port):
            relayed = stack.enter_context(relay(port, source))
            context = stack.enter_context(browser.new_context(ignore_https_errors=True))
            tab = Tab(context.new_page(), touch=False)
            tab.page.goto(f"https://localhost:{relayed}/")
            tab.is_online()
            return tab

        yield open_tab


def assert_plays_a_rated_match(visit_from, server, port):
    ann = sign_up(visit_from("127.0.0.2", port), "Ann")
    bob = sign_up(visit_from("127.0.0.3", port), "Bob")
    start(ann, bob)
    play([ann, bob], "A1 B1 A2 B2 A3")
    ann.sees(re.compile(r"Your rating: 11\d\d \(\+1\d\d\)"))
    assert addresses_on(server) == {"Ann": "127.0.0.2", "Bob": "127.0.0.3"}
    assert ann.errors + bob.errors == []


def test_a_rated_match_on_the_servers_own_tls_port(host, visit_from):
    command, _ = blocks_under("TLS")
    server = host.twistd(command)
    assert_plays_a_rated_match(visit_from, server, server.ports["web"])


@pytest.mark.slow
def test_a_rated_match_through_caddy(host, visit_from):
    command, site = blocks_under("On the internet, with Caddy")
    server = host.twistd(command)
    assert_plays_a_rated_match(visit_from, server, host.caddy(site, server))
