"""The web port, without a browser."""

from urllib.error import HTTPError
from urllib.request import urlopen

import pytest
from wsproto import events as ws

from tests.clients import Lines, Native, WebSocket, seat_all, take_turns
from tests.processes import linux_only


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
