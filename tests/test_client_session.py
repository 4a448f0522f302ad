"""A remote session through drops: its chat, its draws, and how long it tries."""

import pytest
from msgspec.structs import replace
from twisted.internet.defer import succeed
from twisted.internet.error import ConnectionDone
from twisted.internet.task import Clock
from twisted.internet.testing import StringTransport
from twisted.python.failure import Failure

from twisted_games import commands, events
from twisted_games.client import connect, link
from twisted_games.codec import encode
from twisted_games.lobby import absences
from twisted_games.protocols.narrator import WELCOME

HELLO = events.Hello(events.PROTOCOL, "Ann", "token", ("nim",), events.REVISION)
ROOM = events.Room("KXQTB", "nim", "Ann", ("Ann", "Bob"))
START = events.Start("match", "KXQTB", "nim", ("Ann", "Bob"), 0)
WATCHING = events.Start("match", "KXQTB", "nim", ("Bob", "Cat"), None)


class Server:
    """An endpoint whose side of the conversation is written by the test."""

    def __init__(self, *told):
        self.clock = Clock()
        self.heard = []
        opened = connect(self, self.heard.append, reactor=self.clock, patience=None)
        opened.addCallback(lambda session: setattr(self, "session", session))
        self.tell(HELLO, *told)
        self.lines()

    def connect(self, factory):
        self.protocol = factory.buildProtocol(None)
        self.transport = StringTransport()
        self.protocol.makeConnection(self.transport)
        return succeed(self.protocol)

    def tell(self, *told):
        lines = [WELCOME.encode(), *map(encode, told), b""]
        self.protocol.dataReceived(b"\n".join(lines))

    def lines(self):
        sent = self.transport.value().decode().splitlines()
        self.transport.clear()
        return [line for line in sent if line != "PING"]

    def drop(self):
        self.protocol.connectionLost(Failure(ConnectionDone()))

    def take_back(self, *told):
        self.clock.advance(1)
        assert self.lines() == ["JSON", "RESUME token"]
        self.tell(HELLO, HELLO, START, *told, events.Pong())

    def codes(self):
        return [event.code for event in self.heard if hasattr(event, "code")]


def test_chat_that_was_lost_is_sent_again_for_the_same_seats():
    server = Server(START)
    server.session.send(commands.Say("psst", begun_for=(0, 3)))
    assert server.lines() == ["/ASIDE 0,3 psst"]
    server.drop()
    server.take_back()
    assert server.lines() == ["/ASIDE 0,3 psst"]


def test_chat_for_some_seats_that_was_heard_is_not_sent_again():
    server = Server(START)
    server.session.send(commands.Say("psst", begun_for=(0, 3)))
    server.drop()
    server.take_back(events.Story(chat=(events.Chat("Ann", "psst", aside=True),)))
    assert server.lines() == []
    assert server.codes() == ["dropped"]


def test_a_draw_that_is_in_doubt_is_not_offered_in_a_later_position():
    server = Server(START)
    server.session.send(commands.Draw())
    assert server.lines() == ["/DRAW"]
    server.drop()
    server.take_back()
    assert server.lines() == []
    assert "may not have been done" in server.heard[-1].message


@pytest.mark.parametrize(
    ("told", "seconds"),
    [
        ((), link.PATIENCE),
        ((ROOM,), absences.WAITING_ROOM_SECONDS),
        ((ROOM, START), absences.ABANDONED_MATCH_SECONDS),
        ((START, events.End((0,), "finished")), link.PATIENCE),
        ((replace(START, clock=7200), events.End((0,), "finished")), 7200),
        ((WATCHING,), link.PATIENCE),
    ],
    ids=["nowhere", "waiting room", "match", "after a match", "slow", "spectator"],
)
def test_it_tries_for_as_long_as_the_server_may_keep_the_seat(told, seconds):
    server = Server(*told)
    server.drop()
    server.clock.advance(seconds - 1)
    assert "lost" not in server.codes()
    server.clock.advance(1)
    assert "lost" in server.codes()
