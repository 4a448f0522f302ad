"""A WebSocket's messages are text, and it closes as RFC 6455 says."""

import pytest
from twisted.web.server import Site

from tests.memory_web import Visitor, socket_from
from twisted_games.test.harness import World


@pytest.fixture
def ann():
    world = World()
    site = Site(world.service.resource(), reactor=world.reactor)
    yield Visitor(world, site, socket_from("127.0.0.1"))
    world.crash()


def code(number):
    return number.to_bytes(2, "big")


@pytest.mark.parametrize(
    ("message", "heard"),
    [
        ("SAY a\x03b", "ab"),
        ("SAY a\x04b", "ab"),
        ("SAY ab\x08\x7fc", "abc"),
        ("SAY a\x1bbc", "abc"),
        ("SAY a\x1b]bc", "a]bc"),
        (b"SAY a\xff\xf4b", "aÿôb"),
        (b"SAY a\xff\xfd\x01b", "aÿýb"),
    ],
)
def test_a_terminals_keys_do_nothing_in_a_message(ann, message, heard):
    ann.send("CREATE")
    assert [event.get("text") for event in ann.send(message)] == [heard]
    assert ann.send("PING") == [{"event": "pong"}]


@pytest.mark.parametrize("message", ["\x03", "\x04", b"\xff\xf4", b"\xff\xfa", "\x1b["])
def test_a_key_alone_neither_quits_nor_swallows_the_next_message(ann, message):
    ann.send("BOT easy")
    assert {event["event"] for event in ann.send(message)} <= {"error"}
    assert ann.send("MOVE B2")[0]["event"] == "state"


@pytest.mark.parametrize(
    ("payload", "answer"),
    [
        (b"", b""),
        *[(code(n), code(n)) for n in (1000, 1003, 1007, 1014, 3000, 4999)],
        (code(1001) + "adiós".encode(), code(1001)),
        *[(code(n), code(1002)) for n in (0, 999, 1004, 1005, 1006, 1015, 2999, 5000)],
        (b"\x03", code(1002)),
        (code(1000) + b"\xff", code(1007)),
    ],
)
def test_a_close_frame_is_answered(ann, payload, answer):
    masked_with_zeros = bytes([0x88, 0x80 | len(payload)]) + bytes(4) + payload
    assert ann.write(masked_with_zeros) == bytes([0x88, len(answer)]) + answer
    assert ann.socket.disconnecting
