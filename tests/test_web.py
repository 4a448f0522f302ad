"""The web port, without a browser."""

import json
from urllib.error import HTTPError
from urllib.request import urlopen

import pytest
from hypothesis import given
from hypothesis import strategies as st
from twisted.internet.testing import StringTransport
from twisted.web.test.requesthelper import DummyRequest
from wsproto import Connection, ConnectionType
from wsproto import events as ws

from tests.clients import Lines, Native, WebSocket, seat_all, take_turns
from tests.processes import linux_only
from twisted_games.test.harness import World
from twisted_games.transports.proxies import Client
from twisted_games.transports.web import WebFactory
from twisted_games.transports.websocket import WebSocket as Bridge


@pytest.fixture
def server(serve):
    return serve("tictactoe", "--web", "0", "--allow-origin", "https://club.example")


def test_the_page_comes_with_a_strict_policy_and_nothing_else_is_served(server):
    root = f"http://127.0.0.1:{server.ports['web']}"
    policy = urlopen(root).headers["Content-Security-Policy"]
    assert "default-src 'none'" in policy
    assert "unsafe" not in policy
    for path, status in ("/../web.py", 404), ("/main.js/x", 404), ("/ws", 400):
        with pytest.raises(HTTPError, match=str(status)):
            urlopen(root + path)


def test_a_websocket_plays_a_tcp_client_and_resumes_over_tcp(server):
    ann, bob = WebSocket(server.ports["web"]), Native(server.port)
    seat_all([ann, bob])
    take_turns([ann, bob], "A1 B1")
    ann.reset()
    bob.expect("presence", connected=False)
    assert Native(server.port).resume(ann.token).expect("state")["step"] == 2


def test_only_the_own_origin_and_those_allowed_may_connect(server):
    port = server.ports["web"]
    for origin in f"http://127.0.0.1:{port}", "https://club.example":
        WebSocket(port, origin=origin).do("PING", "pong")
    for origin in "https://other.example", "null", "http://127.0.0.1:1":
        with pytest.raises(ConnectionRefusedError, match="403"):
            WebSocket(port, origin=origin)


def test_a_message_is_one_line_whatever_it_holds(server):
    ann = WebSocket(server.ports["web"])
    ann.do("CREATE", "room")
    assert ann.do("SAY one\r\nQUIT", "chat")["text"] == "one  QUIT"
    ann.do("PING".ljust(4096), "pong")
    assert ann.do("PING".ljust(4097), "error")["code"] == "too_long"
    ann.do("QUIT", "bye")
    assert ann.read() is None


@linux_only
def test_a_huge_message_is_not_buffered(server):
    ann = WebSocket(server.ports["web"])
    before = server.memory()
    for _ in range(50):
        ann.send_event(ws.TextMessage("x" * 1_000_000, message_finished=False))
    assert server.memory() - before < 10 * 1024
    assert ann.do("", "error")["code"] == "too_long"
    ann.do("PING", "pong")


@linux_only
def test_pings_that_are_never_read_do_not_pile_up(server):
    ann = WebSocket(server.ports["web"])
    ann.socket.settimeout(2)
    pings, before = (b"\x89\xfd\0\0\0\0" + b"x" * 125) * 1000, server.memory()
    with pytest.raises(OSError):
        for _ in range(500):
            ann.socket.sendall(pings)
    assert server.memory() - before < 10 * 1024


def test_nonsense_is_closed_without_a_word_in_the_log(server):
    log, port = server.output, server.ports["web"]
    for nonsense in b"\xff" * 100, b"\x81\x82\0\0\0\0\xff\xfe", b"\x88\x80\0\0\0\0" * 2:
        ann = WebSocket(port)
        ann.socket.sendall(nonsense)
        while ann.socket.recv(4096):
            pass
    stranger = Lines(port)
    stranger.send("PLAY\r", "\r")
    assert "400" in stranger.read()
    Native(server.port)
    assert server.output == log


def bridged(world):
    """A WebSocket in memory, after its handshake, and the client's side of it."""
    socket, wire = StringTransport(), Connection(ConnectionType.CLIENT)
    lines = world.service.factory().buildProtocol(socket.getPeer())
    client = Client.at_the_end_of(socket)
    return Bridge(socket, world.service.scheduler, lines, b"", client), socket, wire


@pytest.mark.slow
@given(
    st.lists(st.text("aé€😀 ", max_size=60).map("SAY x{}".format), max_size=8),
    st.randoms(use_true_random=True),
)
def test_messages_are_the_same_however_they_are_cut(messages, random):
    world = World()
    bridge, socket, wire = bridged(world)
    reads = [wire.send(ws.TextMessage(line)) for line in ("JSON", "CREATE")]
    for message in messages:
        cut = random.choice([0, random.randrange(len(message))])
        parts = [ws.TextMessage(message[:cut], message_finished=False), ws.Ping(b"?")]
        for event in [*parts * bool(cut), ws.TextMessage(message[cut:])]:
            frame = wire.send(event)
            at = random.choice([0, 0, random.randrange(len(frame))])
            reads += [frame[:at], frame[at:]]
    for read in filter(None, reads):
        bridge.dataReceived(read)
        world.turn()
    wire.receive_data(socket.value())
    texts = [e.data for e in wire.events() if isinstance(e, ws.TextMessage)]
    said = [json.loads(text)["text"] for text in texts if '"chat"' in text]
    assert said == [message[4:].strip() for message in messages]
    world.crash()


def test_a_read_that_looks_like_a_message_may_be_the_middle_of_one():
    world = World()
    bridge, socket, wire = bridged(world)
    inner = b"\x81\x84\0\0\0\0QUIT"
    for read in b"\x82\x8a\0\0\0\0", inner, wire.send(ws.TextMessage("PING")):
        bridge.dataReceived(read)
        world.turn()
    assert socket.value().endswith(b"PONG")
    world.crash()


def test_all_of_a_turn_is_one_write_and_a_close_is_answered():
    world, writes = World(), []
    bridge, socket, wire = bridged(world)
    world.turn()
    socket.write = writes.append
    for event in ws.TextMessage("BOT easy"), ws.CloseConnection(1001):
        bridge.dataReceived(wire.send(event))
        world.turn()
    assert len(writes) == 2
    wire.receive_data(b"".join(writes))
    *lines, close = wire.events()
    assert (len(lines) > 5, close.code, socket.disconnecting) == (True, 1001, True)
    world.crash()


def test_a_request_has_30_seconds_however_it_trickles():
    world, socket = World(), StringTransport()
    site = WebFactory(world.service.resource(), world.service.scheduler)
    channel = site.buildProtocol(socket.getPeer())
    channel.makeConnection(socket)
    world.wait(20)
    channel.dataReceived(b"GET / HTTP/1.1\r\nHost: localhost\r\n\r\nGET / HTTP/1.1\r\n")
    assert socket.value().startswith(b"HTTP/1.1 200")
    for _ in range(30):
        assert not socket.disconnecting
        channel.dataReceived(b"x")
        world.wait(1)
    assert socket.disconnecting
    world.crash()


def test_a_browsers_spare_connection_is_soon_closed():
    world, socket = World(), StringTransport()
    site = WebFactory(world.service.resource(), world.service.scheduler)
    channel = site.buildProtocol(socket.getPeer())
    channel.makeConnection(socket)
    channel.dataReceived(b"GET / HTTP/1.1\r\nHost: x\r\n\r\n")
    world.wait(2)
    assert not socket.disconnecting
    world.wait(1)
    assert socket.disconnecting
    world.crash()


def test_a_connection_that_does_not_finish_closing_is_cut_off():
    world, socket, aborted = World(), StringTransport(), []
    socket.abortConnection = lambda: aborted.append(world.reactor.seconds())
    site = WebFactory(world.service.resource(), world.service.scheduler)
    channel = site.buildProtocol(socket.getPeer())
    channel.makeConnection(socket)
    channel.dataReceived(b"GET / HTTP/1.1\r\nHost: x\r\nConnection: close\r\n\r\n")
    world.wait(40)
    assert aborted == [30]
    world.crash()


def test_an_upgrade_does_not_overtake_an_earlier_response(server):
    client = Lines(server.ports["web"])
    client.socket.sendall(
        b"GET /nothing HTTP/1.1\r\nHost: x\r\n\r\n"
        b"GET /ws HTTP/1.1\r\nHost: x\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
        b"Sec-WebSocket-Version: 13\r\n"
        b"Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n"
    )
    assert "404" in client.read()
    client.until("HTTP/1.1 101")


def test_the_title_names_the_page_as_text_and_is_in_the_greeting(serve):
    server = serve("tictactoe", "--web", "0", "--title", "Ann & Bob's </title> Club")
    with urlopen(f"http://127.0.0.1:{server.ports['web']}/") as answer:
        html = answer.read().decode()
    assert "<title>Ann &amp; Bob&#x27;s &lt;/title&gt; Club</title>" in html
    assert Lines(server.port).read().endswith(": Ann & Bob's </title> Club")


def test_a_resource_may_have_a_title_of_its_own():
    world = World(title="The club")
    for title, shown in ("", b"The club"), ("Juniors", b"Juniors"):
        page = world.service.resource(title=title).getChildWithDefault(b"", None)
        assert b"<title>%b</title>" % shown in page.render(DummyRequest([]))
    world.crash()
