"""Every kind of TLS port completes a handshake with its kind of client."""

import socket
from http.client import HTTPConnection

import pytest
from twisted.web import http

from tests.clients import Lines, Native, WebSocket
from tests.hosting import (
    KEYS,
    TLS,
    addresses_on,
    connect,
    has_ipv6,
    issue_certificate,
    start_tls,
)
from tests.processes import BIN
from twisted_games.test.harness import World
from twisted_games.transports.web import WebFactory

HEADERS = {
    "version 1": b"PROXY TCP4 192.0.2.7 127.0.0.1 1234 443\r\n",
    "version 2": b"\r\n\r\n\0\r\nQUIT\n\x21\x11\0\x0c"
    + socket.inet_aton("192.0.2.7")
    + socket.inet_aton("127.0.0.1")
    + bytes(4),
}

EMBEDDER = f"""
from twisted.application import service, strports
from twisted.web.server import Site
from twisted_games.games.tictactoe.rules import TicTacToe
from twisted_games.service import GameService

application = service.Application("club")
games = GameService([TicTacToe], store="memory")
games.setServiceParent(application)
strports.service("{TLS}", Site(games.resource())).setServiceParent(application)
"""


@pytest.fixture(autouse=True)
def certificate(tmp_path):
    issue_certificate(tmp_path)


def status_of(path, over):
    assert over.selected_alpn_protocol() == "http/1.1"
    client = HTTPConnection("localhost")
    client.sock = over
    client.request("GET", path)
    return client.getresponse().status


@pytest.mark.slow
@pytest.mark.parametrize("header", [None, *HEADERS])
def test_each_way_in_works_over_tls(serve, tmp_path, header):
    endpoint = f"haproxy:{TLS}" if header else TLS
    flags = "--port", endpoint, "--web", endpoint, "--metrics", endpoint
    server = serve("tictactoe", *flags, "--admin", "unix:admin.sock")

    def secured(way, *offers):
        plain = connect(server.ports[way])
        plain.sendall(HEADERS.get(header, b""))
        return start_tls(plain, tmp_path, offers)

    assert status_of("/", secured("web", "h2", "http/1.1")) == 200
    assert status_of("/healthz", secured("metrics", "h2", "http/1.1")) == 200
    ann = Native(name="Ann", over=secured("port"))
    bob = WebSocket(name="Bob", over=secured("web", "http/1.1"))
    address = "192.0.2.7" if header else "127.0.0.1"
    assert addresses_on(server) == {"Ann": address, "Bob": address}
    for player in ann, bob:
        assert "insecure" not in player.latest["hello"]
        player.do("QUIT", "bye")
        assert player.read() is None


def test_an_address_is_limited_behind_a_proxy_and_tls(serve, tmp_path):
    server = serve("tictactoe", "--port", f"haproxy:{TLS}", "--max-per-address", "1")
    clients = []
    for answer in "hello", "server_full":
        plain = connect(server.port)
        plain.sendall(HEADERS["version 1"])
        clients.append(Lines(over=start_tls(plain, tmp_path, [])))
        clients[-1].send("JSON")
        assert answer in clients[-1].until("{")


def test_with_no_interface_a_tls_port_listens_on_ipv4_and_ipv6(serve, tmp_path):
    server = serve("tictactoe", "--metrics", f"ssl:0:{KEYS}")
    for source in ["127.0.0.1", "::1"] if has_ipv6() else ["127.0.0.1"]:
        over = start_tls(connect(server.ports["metrics"], source), tmp_path)
        assert status_of("/healthz", over) == 200


def test_the_web_port_offers_no_http2_even_if_h2_is_installed(monkeypatch):
    monkeypatch.setattr(http, "H2_ENABLED", True)
    world = World()
    site = WebFactory(world.service.resource(), world.service.scheduler)
    assert site.acceptableProtocols() == [b"http/1.1"]
    world.crash()


def test_an_embedders_own_site_works_over_tls(spawn, tmp_path):
    (tmp_path / "club.tac").write_text(EMBEDDER)
    server = spawn(BIN / "twistd", "-ny", "club.tac")
    port = int(server.wait_for(r"starting on (\d+)")[1])
    assert status_of("/", start_tls(connect(port), tmp_path, ["http/1.1"])) == 200
    ann = WebSocket(over=start_tls(connect(port), tmp_path, ["http/1.1"]))
    ann.do("PING", "pong")
