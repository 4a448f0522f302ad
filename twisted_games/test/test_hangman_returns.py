"""Coming back, and not coming back, on hangman's own port."""

from twisted.internet.error import ConnectionLost
from twisted.python.failure import Failure

from twisted_games.test.harness import kinds
from twisted_games.test.test_hangman import HangmanCase


class ReturnTests(HangmanCase):
    def test_a_start_that_was_missed_is_told(self):
        ann, bob = self.room("Ann", "Bob")
        bob.drop()
        ann.send(f"room start_game {ann.room}")
        events = self.connect().send(f"room send_msg {bob.room} back")
        self.assertEqual(kinds(events), ["GameStarted", "RoomMessageReceived"])

    def test_an_end_is_told_unless_it_was_surely_seen(self):
        ann, bob, cat = self.game("Ann", "Bob", "Cat")
        bob.drop()
        self.guess(ann, "banana")
        ann.drop()
        cat.protocol.connectionLost(Failure(ConnectionLost()))
        for peer, missed in (ann, []), (bob, ["GameFinished"]), (cat, ["GameFinished"]):
            events = self.connect().send(f"room create Next {peer.id} easy")
            self.assertEqual(kinds(events), [*missed, "RoomCreated"])

    def test_a_room_that_kicked_you_is_deleted_and_not_found(self):
        ann, bob = self.room("Ann", "Bob")
        bob.drop()
        ann.send(f"room kick {ann.room} 0")
        deleted, refusal = self.connect().send(f"room join {bob.room}")
        self.assertEqual(
            (deleted["event"], refusal["error"]), ("RoomDeleted", "RoomNotFound")
        )

    def test_a_waiting_room_is_deleted_when_its_creator_goes(self):
        ann, bob = self.room("Ann", "Bob")
        [cat] = self.room("Cat")
        ann.drop()
        cat.drop()
        self.place.wait(60)
        self.assertEqual(kinds(bob.read()), ["RoomDeleted"])
        self.assertEqual(bob.send("room list all")[0]["data"], [])
