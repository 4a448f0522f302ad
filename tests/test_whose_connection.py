"""Whose address a connection has, and whether it may carry a password."""

from types import SimpleNamespace

import pytest
from twisted.protocols.haproxy import proxyEndpoint
from twisted.web.server import Site
from wsproto import events as ws

from tests.clients import WebSocket
from tests.hosting import addresses_on, connect
from tests.memory_web import Visitor, socket_from
from tests.processes import one_line_failure, run
from twisted_games.test.harness import PASSWORD, World
from twisted_games.transports.limits import ConnectionLimits, LimitingFactory
from twisted_games.transports.proxies import TrustedProxies
from twisted_games.transports.web import WebFactory

FOR, PROTO = "X-Forwarded-For", "X-Forwarded-Proto"
#: The hosts of these networks are proxies. Those of 192.0.2.0/24 are players.
TRUSTED = ["198.51.100.0/24", "2001:db8:f::/48", "::ffff:203.0.113.9"]


@pytest.fixture
def world():
    made = World()
    yield made
    made.crash()


def site_of(world):
    """As an embedder would make it."""
    return Site(world.service.resource(trust_proxies=TRUSTED), reactor=world.reactor)


def behind_haproxy(factory):
    return proxyEndpoint(SimpleNamespace(listen=lambda made: made)).listen(factory)


def proxy_header(host):
    return f"PROXY TCP4 {host} 127.0.0.1 1234 443\r\n".encode()


def only_address(world):
    [player] = world.admin().send("/WHO")[-1]["players"]
    return player.get("address")


@pytest.mark.parametrize(
    ("peer", "values", "player"),
    [
        ("127.0.0.1", [], "127.0.0.1"),
        ("127.0.0.1", ["192.0.2.7"], "192.0.2.7"),
        ("::1", ["192.0.2.7"], "192.0.2.7"),
        ("::ffff:127.0.0.1", ["192.0.2.7"], "192.0.2.7"),
        ("unix", ["192.0.2.7"], "192.0.2.7"),
        ("198.51.100.1", ["192.0.2.7"], "192.0.2.7"),
        ("::ffff:198.51.100.1", ["192.0.2.7"], "192.0.2.7"),
        ("2001:db8:f::1", ["192.0.2.7"], "192.0.2.7"),
        ("203.0.113.9", ["192.0.2.7"], "192.0.2.7"),
        # Forged, by the peer or by the player.
        ("192.0.2.1", ["192.0.2.7"], "192.0.2.1"),
        ("192.0.2.1", ["127.0.0.1"], "192.0.2.1"),
        ("127.0.0.1", ["192.0.2.66, 192.0.2.7"], "192.0.2.7"),
        ("127.0.0.1", ["127.0.0.1, junk, 192.0.2.7"], "192.0.2.7"),
        # Several proxies.
        ("127.0.0.1", ["192.0.2.66,192.0.2.7 , 198.51.100.1"], "192.0.2.7"),
        ("127.0.0.1", ["192.0.2.66", "192.0.2.7", "198.51.100.1"], "192.0.2.7"),
        ("127.0.0.1", ["192.0.2.7, ::ffff:198.51.100.1"], "192.0.2.7"),
        ("127.0.0.1", ["198.51.100.7, 198.51.100.1"], "198.51.100.7"),
        # Other spellings.
        ("127.0.0.1", ["192.0.2.7:4711"], "192.0.2.7"),
        ("127.0.0.1", ["2001:DB8:0::7"], "2001:db8::7"),
        ("127.0.0.1", ["[2001:db8::7]"], "2001:db8::7"),
        ("127.0.0.1", ["[2001:db8::7]:4711"], "2001:db8::7"),
        ("127.0.0.1", ["[::ffff:192.0.2.7]:4711"], "192.0.2.7"),
        ("127.0.0.1", ["fe80::7%eth0"], "fe80::7"),
        ("127.0.0.1", ["192.0.2.7, ,"], "192.0.2.7"),
        # What comes before junk has no known writer.
        ("127.0.0.1", ["192.0.2.66, unknown"], "127.0.0.1"),
        ("127.0.0.1", ["192.0.2.66, é, 198.51.100.1"], "198.51.100.1"),
        ("127.0.0.1", ["192.0.2.7:x"], "127.0.0.1"),
    ],
)
def test_the_player_is_the_last_address_that_is_not_trusted(
    world, peer, values, player
):
    Visitor(world, site_of(world), socket_from(peer), [(FOR, v) for v in values])
    assert only_address(world) == player


@pytest.mark.parametrize(
    ("peer", "tls", "addresses", "schemes", "secure"),
    [
        ("127.0.0.1", False, None, None, True),
        ("unix", False, None, None, True),
        ("192.0.2.1", False, None, None, False),
        ("192.0.2.1", True, None, None, True),
        ("198.51.100.1", False, None, None, False),
        # An untrusted peer's word changes nothing.
        ("192.0.2.1", False, "127.0.0.1", "https", False),
        ("192.0.2.1", True, "192.0.2.7", "http", True),
        # A trusted proxy's does.
        ("127.0.0.1", False, "192.0.2.7", "https", True),
        ("198.51.100.1", False, "192.0.2.7", "HTTPS", True),
        ("127.0.0.1", False, "192.0.2.7", "http", False),
        ("unix", False, "192.0.2.7", "http", False),
        ("127.0.0.1", True, "192.0.2.7", "http", False),
        ("127.0.0.1", False, "192.0.2.7", None, False),
        ("127.0.0.1", True, "192.0.2.7", None, True),
        ("127.0.0.1", False, None, "http", False),
        ("127.0.0.1", False, "unknown", None, False),
        # A player is local only if the whole way is.
        ("127.0.0.1", False, "127.0.0.2", "http", True),
        ("198.51.100.1", False, "127.0.0.1", "http", False),
        ("127.0.0.1", False, "127.0.0.1, 198.51.100.7", "http", False),
        # The proxy that met the player decides.
        ("127.0.0.1", False, "192.0.2.7", "https, http", False),
        ("127.0.0.1", False, "192.0.2.7, 198.51.100.1", "https, http", True),
        ("127.0.0.1", False, "192.0.2.7, 198.51.100.1", "http, https", False),
        ("127.0.0.1", False, "192.0.2.7, 198.51.100.1", "https", True),
    ],
)
def test_a_websocket_is_secure_only_if_the_players_own_way_is(
    world, peer, tls, addresses, schemes, secure
):
    headers = [(FOR, addresses), (PROTO, schemes)]
    sent = [(name, value) for name, value in headers if value]
    ann = Visitor(world, site_of(world), socket_from(peer, tls), sent)
    assert ann.hello.get("insecure", False) is not secure


def test_a_password_through_a_plain_proxy_is_refused(world):
    headers = [(FOR, "192.0.2.7"), (PROTO, "http")]
    ann = Visitor(world, site_of(world), socket_from("127.0.0.1"), headers)
    ann.send("NAME Ann")
    assert ann.send(f"/REGISTER {PASSWORD}")[0]["code"] == "insecure"


@pytest.mark.parametrize(
    ("named", "player"), [("192.0.2.1", "192.0.2.1"), ("198.51.100.1", "192.0.2.7")]
)
def test_behind_haproxy_the_peer_is_the_one_that_it_names(world, named, player):
    factory = behind_haproxy(site_of(world))
    socket = socket_from("127.0.0.1")
    ann = Visitor(world, factory, socket, [(FOR, "192.0.2.7")], proxy_header(named))
    assert only_address(world) == player
    assert "insecure" not in ann.hello


@pytest.mark.parametrize(
    ("peer", "way", "secure"),
    [
        ("192.0.2.1", "plain", False),
        ("2001:db8::1", "plain", False),
        ("::ffff:192.0.2.1", "plain", False),
        ("192.0.2.1", "tls", True),
        ("192.0.2.1", "haproxy", True),
        ("127.0.0.1", "plain", True),
        ("::1", "plain", True),
        ("::ffff:127.0.0.1", "plain", True),
        ("unix", "plain", True),
    ],
)
def test_an_embedders_factory_knows_which_connections_are_secure(
    world, peer, way, secure
):
    factory, first = world.service.factory(), b"JSON\n"
    if way == "haproxy":
        factory, first = behind_haproxy(factory), proxy_header("192.0.2.7") + first
    socket = socket_from(peer, tls=way == "tls")
    protocol = factory.buildProtocol(socket.getPeer())
    protocol.makeConnection(socket)
    protocol.dataReceived(first)
    world.turn()
    assert b'"hello"' in socket.value()
    assert (b'"insecure":true' in socket.value()) is not secure


def test_the_limit_for_an_address_counts_players_and_not_their_proxy(world):
    limits = ConnectionLimits(world.reactor, most=0, most_per_address=1)
    site = WebFactory(world.service.resource(), world.service.scheduler)
    factory = LimitingFactory(limits, "web", site, False, TrustedProxies())

    def visit(peer, player):
        return Visitor(world, factory, socket_from(peer), [(FOR, player)])

    first, *others = (visit("127.0.0.1", f"192.0.2.{n}") for n in (1, 2, 3))
    assert [visitor.status for visitor in (first, *others)] == [101, 101, 101]
    assert visit("127.0.0.1", "192.0.2.1").status == 503
    assert limits.turned_away == 1
    first.drop()
    assert visit("192.0.2.1", "192.0.2.66").status == 101
    assert visit("127.0.0.1", "192.0.2.1").status == 503
    assert visit("127.0.0.1", "192.0.2.66").status == 101


class Forwarded(WebSocket):
    """A player whom the proxy at `peer` forwards to a haproxy: port."""

    def __init__(self, port, name, peer, address):
        self._forwarded = [(FOR.encode(), address.encode()), (PROTO.encode(), b"http")]
        over = connect(port)
        over.sendall(proxy_header(peer))
        super().__init__(name=name, over=over)

    def send_event(self, event):
        if isinstance(event, ws.Request):
            event = ws.Request(event.host, event.target, extra_headers=self._forwarded)
        super().send_event(event)


@pytest.mark.parametrize("flags", [(), ("--plain-passwords",)])
def test_the_flags_reach_the_web_port(serve, flags):
    server = serve(
        "tictactoe",
        *("--web", "haproxy:tcp:0:interface=127.0.0.1", "--admin", "unix:admin.sock"),
        *("--trust-proxy", "198.51.100.0/24", "--trust-proxy", "203.0.113.9"),
        *("--max-per-address", "1", *flags),
    )
    port = server.ports["web"]
    players = [
        Forwarded(port, "Ann", "198.51.100.1", "192.0.2.1"),
        Forwarded(port, "Bob", "198.51.100.1", "192.0.2.2"),
        Forwarded(port, "Cat", "203.0.113.9", "192.0.2.3"),
        Forwarded(port, "Dan", "192.0.2.4", "192.0.2.1"),
    ]
    assert list(addresses_on(server).values()) == [f"192.0.2.{n}" for n in (1, 2, 3, 4)]
    assert players[0].latest["hello"].get("insecure", False) is not bool(flags)
    with pytest.raises(ConnectionRefusedError, match="503"):
        Forwarded(port, "Eve", "203.0.113.9", "192.0.2.1")


@pytest.mark.parametrize("network", ["proxy.example", "10.0.0.5/8", "10.0.0.0/33", ""])
def test_a_bad_network_is_named(world, network):
    with pytest.raises(ValueError, match=f"such as 10.0.0.5 .* not '{network}'"):
        world.service.resource(trust_proxies=[network])


def test_a_bad_flag_is_one_line(tmp_path):
    flags = "--port", "0", "--interface", "127.0.0.1", "--trust-proxy", "proxy.example"
    line = one_line_failure(run("twistd", "-n", "tictactoe", *flags, cwd=tmp_path))
    assert "--trust-proxy takes an IP address or a network" in line
