"""Clients over real sockets, written from the protocols' pages."""

import json
import socket
import struct

from wsproto import ConnectionType, WSConnection
from wsproto import events as ws

from tests.processes import PATIENCE
from twisted_games.protocols.drawing import draw


class Lines:
    def __init__(self, port=None, *, over=None):
        self.socket = over or socket.create_connection(("127.0.0.1", port), PATIENCE)
        self.transcript = []
        self._input = self.socket.makefile("rb")

    def send(self, *lines):
        self.socket.sendall("".join(f"{line}\n" for line in lines).encode())

    def read(self):
        """The next line, or None once the server has closed."""
        line = self._input.readline()
        self.transcript.append(line)
        return line.decode().rstrip("\r\n") if line else None

    def ask(self, line):
        self.send(line)
        return self.read()

    def until(self, text):
        """The next line that holds `text`."""
        while text not in (line := self._must_read()):
            pass
        return line

    def _must_read(self):
        line = self.read()
        if line is None:
            raise ConnectionError(f"closed after {self.transcript[-5:]}")
        return line

    def rest(self):
        return list(iter(self.read, None))

    def close(self):
        self._input.close()
        self.socket.close()

    def reset(self):
        self.socket.setsockopt(
            socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0)
        )
        self.close()


class Native(Lines):
    """A program on a native port. It keeps the latest event of each kind."""

    def __init__(self, port=None, name=None, **options):
        super().__init__(port, **options)
        self.latest = {}
        self.token = self.do("JSON", "hello")["token"]
        if name:
            self.do(f"NAME {name}", "named")

    def event(self):
        while not (line := self._must_read()).startswith("{"):
            pass
        event = json.loads(line)
        self.latest[event["event"]] = event
        return event

    def expect(self, *kinds, **fields):
        """The next event of one of these kinds. An error on the way is a failure."""
        while True:
            event = self.event()
            if event["event"] in kinds and fields.items() <= event.items():
                return event
            assert event["event"] != "error", event

    def do(self, line, *kinds, **fields):
        self.send(line)
        return self.expect(*kinds, **fields)

    def news(self):
        """The events up to now. A pong comes after all that has been saved."""
        self.send("PING")
        return list(iter(self.event, {"event": "pong"}))

    def resume(self, token):
        self.token = self.do(f"RESUME {token}", "hello")["token"]
        return self

    def play_out(self, choose):
        """Move whenever it is this seat's turn, and return the `end` event."""
        while (event := self.expect("state", "end"))["event"] == "state":
            if self.latest["start"]["seat"] in event["to_move"]:
                self.send(f"MOVE {choose(event)}")
        return event


def seat_all(players, create="CREATE"):
    """Put the players in a new room, start its match, and return the room's code."""
    code = players[0].do(create, "room")["room"]
    for player in players[1:]:
        player.do(f"JOIN {code}", "room", room=code)
    players[0].send("START")
    for player in players:
        player.expect("state")
    return code


def take_turns(players, moves):
    """Make each move for whoever is to move, and wait until all have seen it."""
    for move in moves.split() if isinstance(moves, str) else moves:
        state = players[0].latest["state"]
        seats = {player.latest["start"]["seat"]: player for player in players}
        seats[state["to_move"][0]].send(f"MOVE {move}")
        for player in players:
            player.expect("state", step=state["step"] + 1)


class Hangman(Lines):
    """A program on hangman's own port."""

    def __init__(self, port, name=None):
        super().__init__(port)
        if name:
            self.id = self.do(f"user register {name}", "PlayerCreated")["data"]["uid"]

    def expect(self, event):
        """The very next document, which must be this event or error."""
        document = json.loads(self._must_read())
        assert document.get("event", document.get("error")) == event, document
        return document

    def do(self, line, event):
        self.send(line)
        return self.expect(event)


class WebSocket(Native):
    """The native protocol at /ws."""

    def __init__(self, port=None, name=None, *, origin=None, **options):
        self._wire = WSConnection(ConnectionType.CLIENT)
        self._host, self._messages, self._part = f"127.0.0.1:{port}", [], ""
        self._headers = [(b"origin", origin.encode())] if origin else []
        self._open, self.pings = False, 0
        super().__init__(port, name, **options)

    def send(self, *lines):
        if not self._open:
            self.send_event(ws.Request(self._host, "/ws", extra_headers=self._headers))
            while not self._open:
                self._receive()
        for line in lines:
            self.send_event(ws.TextMessage(line))

    def send_event(self, event):
        self.socket.sendall(self._wire.send(event))

    def pinged(self, ping):
        self.pings += 1
        self.send_event(ping.response())

    def read(self):
        while not self._messages:
            self._receive()
        self.transcript.append(self._messages[0])
        return self._messages.pop(0)

    def _receive(self):
        self._wire.receive_data(self.socket.recv(65536) or None)
        for event in self._wire.events():
            if isinstance(event, ws.RejectConnection):
                self.close()
                raise ConnectionRefusedError(event.status_code)
            self._open = True
            if isinstance(event, ws.CloseConnection):
                self._messages.append(None)
            elif isinstance(event, ws.Ping):
                self.pinged(event)
            elif isinstance(event, ws.TextMessage):
                self._part += event.data
                if event.message_finished:
                    self._messages.append(self._part)
                    self._part = ""


def assert_covers(new, old):
    """
    The same, but that objects may have gained keys, and states blocks and notes.

    A view that has become a picture must read the same at a terminal, and so must a
    row that has become seats.
    """
    if isinstance(old, dict) and "row" in old and "seats" in new:
        assert draw([new]) == draw([old])
    elif isinstance(old, dict):
        for key in old:
            now, before = new[key], old[key]
            if key == "view" and any("picture" in block for block in now):
                now, before = draw(now), draw(before)
            gained = key in ("view", "notes")
            assert_covers(now[: len(before)] if gained else now, before)
    elif isinstance(old, list):
        for pair in zip(new, old, strict=True):
            assert_covers(*pair)
    else:
        assert new == old
