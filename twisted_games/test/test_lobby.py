"""The lobby's own bookkeeping: ids of commands, rollbacks, and stored rooms."""

import json

from msgspec.json import decode

from twisted_games import commands, events
from twisted_games.codec import encode
from twisted_games.games.tictactoe.rules import TicTacToe
from twisted_games.lobby.records import (
    ClockReading,
    RoomRecord,
    TallyRow,
    ViewsChecksum,
)
from twisted_games.test.games import Nim
from twisted_games.test.harness import WorldCase, alternate, kinds


class CommandIdTests(WorldCase):
    def setUp(self):
        self.server = self.world(Nim)
        self.heard = []
        self.session = self.server.service.session(self.heard.append)
        self.send(commands.Create())

    def send(self, *requests):
        for request in requests:
            self.session.send(request)
            self.server.turn()

    def last_command_id(self):
        self.send(commands.Json())
        return self.heard[-1].last_command_id

    def test_hello_has_the_id_of_the_latest_command_that_changed_something(self):
        self.assertEqual(self.last_command_id(), "")
        for command in (
            commands.Rename("Ann", command_id="rename"),
            commands.Say("hello", command_id="say"),
            commands.Bot(level="easy", command_id="bot"),
            commands.Start(command_id="start"),
            commands.Move("1", command_id="move"),
        ):
            self.send(command)
            self.assertEqual(self.last_command_id(), command.command_id)

    def test_a_question_a_refusal_and_a_command_with_no_id_leave_it(self):
        self.send(commands.Bot(level="easy"), commands.Start(command_id="start"))
        self.send(
            commands.Look(command_id="look"),
            commands.Ping(command_id="ping"),
            commands.Move("no such move", command_id="refused"),
            commands.Say("hello"),
        )
        self.assertEqual(self.last_command_id(), "start")

    def test_a_command_that_was_not_saved_leaves_it(self):
        self.send(commands.Bot(level="easy", command_id="bot"))
        self.server.store.broken = True
        self.send(commands.Start(command_id="start"))
        self.assertIsInstance(self.heard[-1], events.Error)
        self.assertEqual(self.last_command_id(), "bot")

    def test_a_player_who_comes_back_is_told_it(self):
        ann = self.server.program("Ann")
        ann.protocol.session.send(commands.Create(command_id="create"))
        self.server.turn()
        ann.drop()
        self.assertHas(self.server.resume(ann).last("hello"), last_command_id="create")


class RollbackTests(WorldCase):
    def test_a_refused_move_in_a_failed_batch_leaves_a_finished_match_over(self):
        world = self.world()
        ann, bob = world.match("Ann", "Bob")
        cat, _ = world.match("Cat", "Dan")
        ann.send("DRAW")
        bob.send("DRAW")
        ann.read()

        world.store.broken = True
        ann.write(b"MOVE A1\n")
        cat.write(b"MOVE A1\n")
        self.assertEqual(kinds(cat.read()), ["error"])
        world.store.broken = False
        ann.read()
        self.assertEqual(ann.refusal("MOVE A1"), "not_playing")

    def test_a_win_that_is_taken_back_is_not_tallied_if_the_replay_fails(self):
        class Fickle(Nim):
            mood = "calm"

            def view(self, seat):
                return Fickle.mood

        world = self.world(Fickle)
        ann, bob = world.match("Ann", "Bob")
        alternate([ann, bob], "3 3 3 3 3 3")
        Fickle.mood = "cross"
        world.store.broken = True
        ann.send("MOVE 3")
        self.assertHas(bob.last("end"), reason="error", winners=[], tally=None)
        self.flushLoggedErrors()


class StoredRoomTests(WorldCase):
    def test_its_named_records_keep_the_keys_and_arrays_of_the_stored_format(self):
        stored = {
            "id": "05jcJAUMe1wTQtIb",
            "code": "BRQTH",
            "name": "BRQTH",
            "game": "nim",
            "options": {},
            "host": "ann",
            "players": [["ann", 0], ["bob", None]],
            "asked": ["ann"],
            "redrawn": [3, 12345],
            "used": [7, 4, 60.5],
            "tally": {"ann": [2, None], "bob": [0, 17]},
            "arranged": True,
        }
        room = decode(json.dumps(stored), type=RoomRecord)
        self.assertEqual(room.rematch_requests, ("ann",))
        self.assertEqual(room.updated_views, ViewsChecksum(3, checksum=12345))
        self.assertEqual(room.clock_reading, ClockReading(7, 4, seconds_used=60.5))
        self.assertEqual(room.tally["bob"], TallyRow(wins=0, best_score=17))
        self.assertEqual(json.loads(encode(room)), stored)


class TallyTests(WorldCase):
    def test_a_room_that_begins_anew_keeps_none_of_its_wins(self):
        class Changed(TicTacToe, version=2):
            pass

        world = self.world(path=(path := self.path()))
        ann, bob = world.match()
        bob.send("RESIGN", "REMATCH")
        ann.send("REMATCH")
        bob.send("RESIGN")
        world.crash()
        world = self.world(Changed, path=path, seed=1)
        ann, bob = world.resume(ann), world.resume(bob)
        ann.send("START", "RESIGN")
        wins = {row["player"]: row["wins"] for row in ann.last("end")["tally"]}
        self.assertEqual(wins, {"Ann": 0, "Bob": 1})
