"""A remote session against a scripted server: its ids, its drops and its patience."""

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


def state(step, mover=None):
    last = None if mover is None else events.Last(mover, "1")
    return events.State(step, last, (0,), ("1",), (), [])


class Server:
    """An endpoint whose side of the conversation is written by the test."""

    def __init__(self, *told, hello=HELLO):
        self.clock = Clock()
        self.heard = []
        self.session = self.failure = self.latest_id = None
        opened = connect(self, self.heard.append, reactor=self.clock, patience=None)
        opened.addCallbacks(
            lambda session: setattr(self, "session", session),
            lambda failure: setattr(self, "failure", failure.value),
        )
        self.tell(hello, *told)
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
        """What the client has sent since the last look, without the ids."""
        lines = []
        for line in self.transport.value().decode().splitlines():
            if line.startswith("/ID "):
                _, self.latest_id, line = line.split(" ", 2)
            lines.append(line)
        self.transport.clear()
        return lines

    def answer(self, *told):
        self.tell(*told, events.Done(self.latest_id))

    def drop(self):
        self.protocol.connectionLost(Failure(ConnectionDone()))

    def reconnect(self):
        self.clock.advance(1)
        assert self.lines() == ["JSON", "RESUME token"]

    def take_back(self, *told, carried_out=False, place=(START,)):
        last_id = self.latest_id if carried_out else ""
        self.reconnect()
        self.answer(HELLO, replace(HELLO, last_command_id=last_id), *place, *told)

    def do(self, command):
        """A list that gains None, or the code of the refusal, once it is settled."""
        result = []
        settled = self.session.do(command)
        settled.addErrback(lambda failure: failure.value.code).addCallback(
            result.append
        )
        return result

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
    server.lines()
    server.drop()
    story = events.Story(chat=(events.Chat("Ann", "psst", aside=True),))
    server.take_back(story, carried_out=True)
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


def test_a_command_is_settled_by_its_own_done_which_the_user_is_not_shown():
    server = Server()
    named = server.do(commands.Name("Bob"))
    joined = server.do(commands.Join("BBBBB"))
    assert server.lines() == ["NAME Bob"]
    server.tell(events.Named("Bob"), events.Done("another"))
    assert (named, server.lines()) == ([], [])
    server.answer()
    assert (named, server.lines()) == ([None], ["JOIN BBBBB"])
    refusal = events.Error("unknown_room", "There is no room BBBBB.")
    server.answer(refusal)
    assert joined == ["unknown_room"]
    assert server.heard == [HELLO, events.Named("Bob"), refusal]


def test_a_move_is_one_line_even_when_it_ends_the_match():
    server = Server(START, state(0))
    moved = server.do(commands.Move("1"))
    assert server.lines() == ["/AT 0 1"]
    server.answer(replace(state(1, mover=0), to_move=()), events.End((0,), "finished"))
    assert (moved, server.lines()) == ([None], [])


@pytest.mark.parametrize("given", ["", "mine-1"])
def test_hello_shows_only_an_id_that_the_user_gave(given):
    server = Server(START)
    drawn = server.do(commands.Draw(command_id=given))
    server.lines()
    server.drop()
    server.take_back(carried_out=True)
    hellos = [event for event in server.heard if isinstance(event, events.Hello)]
    assert hellos[-1].last_command_id == given
    assert (drawn, server.lines()) == ([None], [])


def test_an_id_that_the_wire_cannot_carry_is_refused_and_not_sent():
    server = Server()
    assert server.do(commands.Ping(command_id="a\nQUIT")) == ["bad_arguments"]
    assert server.lines() == []


def test_two_sessions_use_different_ids():
    servers = Server(), Server()
    for server in servers:
        server.do(commands.Ping())
        server.lines()
    assert servers[0].latest_id != servers[1].latest_id


def test_a_question_whose_answer_was_lost_is_asked_again():
    server = Server(START)
    server.do(commands.Rename("Cat"))
    server.lines()
    server.drop()
    server.take_back(carried_out=True)
    assert server.lines() == ["/RENAME Cat"]


def test_a_leave_whose_answer_was_lost_still_brings_its_event():
    server = Server(ROOM)
    left = server.do(commands.Leave())
    server.lines()
    server.drop()
    server.take_back(carried_out=True, place=())
    assert (left, server.heard[-1]) == ([None], events.Left("left"))


def test_nothing_is_sent_as_the_guest_when_the_return_is_refused():
    server = Server(START)
    server.drop()
    server.do(commands.Say("hello"))
    server.reconnect()
    server.answer(HELLO, events.Error("not_saved", "Please try again."))
    assert server.lines() == []
    assert server.transport.disconnecting


def test_an_older_server_is_refused_in_one_line():
    server = Server(hello=replace(HELLO, revision=events.REVISION - 1))
    server.clock.advance(0)
    server.drop()
    assert server.failure.code == "old_server"
    assert "too old for this client" in server.failure.message


def test_a_server_that_comes_back_older_ends_the_session():
    server = Server(START)
    server.drop()
    server.reconnect()
    server.tell(replace(HELLO, revision=1))
    assert server.heard[-1].code == "lost"
    assert "too old for this client" in server.heard[-1].message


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
