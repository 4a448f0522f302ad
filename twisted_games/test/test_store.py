"""Commits, restarts, history, and a store in trouble."""

import os
import sqlite3
from contextlib import closing
from pathlib import Path

from twisted_games.games.hangman.rules import Hangman
from twisted_games.store.interface import StoreError
from twisted_games.store.sqlite.store import SQLiteStore
from twisted_games.test.games import Auction, Nim, Race
from twisted_games.test.harness import WorldCase, alternate, kinds


class CommitTests(WorldCase):
    def test_a_turns_moves_share_one_commit_and_nobody_hears_before_it(self):
        world = self.world()
        pairs = [world.match(f"a{n}", f"b{n}") for n in range(5)]
        before = world.store.commits
        for first, _ in pairs:
            first.write(b"MOVE A1\n")
        self.assertEqual({p.transport.value() for pair in pairs for p in pair}, {b""})
        self.assertEqual([kinds(second.read()) for _, second in pairs], [["state"]] * 5)
        self.assertEqual(world.store.commits, before + 1)

    def test_a_move_that_is_not_saved_is_refused_and_seen_by_nobody(self):
        world = self.world(Race)
        ann, bob = peers = world.match()
        alternate(peers, "roll roll")
        before = ann.latest["state"]
        world.store.broken = True
        for line in "MOVE roll", "RESIGN", "LEAVE":
            self.assertEqual(ann.refusal(line), "not_saved")
        self.assertEqual((bob.read(), ann.send("LOOK")), ([], [before]))
        world.store.broken = False
        self.assertHas(ann.send("MOVE creep")[0], step=3)

    def test_what_needs_no_saving_works_in_the_same_turn(self):
        world = self.world()
        ann, bob = world.match()
        world.store.broken = True
        ann.write(b"MOVE A1\n")
        bob.write(b"SAY hurry\nPING\n")
        self.assertEqual(kinds(ann.read()), ["error", "chat"])
        self.assertEqual(kinds(bob.read()), ["chat", "pong"])

    def test_a_quit_that_is_not_saved_leaves_the_connection_working(self):
        world = self.world()
        ann, _ = world.match()
        world.store.broken = True
        self.assertEqual(kinds(ann.send("QUIT\nPING")), ["error", "pong"])
        world.store.broken = False
        self.assertEqual(kinds(ann.send("MOVE A1", "QUIT")), ["state", "bye"])

    def test_a_long_match_is_not_replayed_for_each_of_many_unsaved_moves(self):
        setups = []

        class Long(Nim):
            def setup(self):
                setups.append(self)
                self.stones = 1000

            def next_turn(self):
                pass

        world = self.world(Long)
        ann, _ = world.match()
        ann.send(*["MOVE 1"] * 200)
        world.store.broken, world.store.probe = True, bool  # A small write still fits.
        self.assertEqual(kinds(ann.send("MOVE 1\n" * 10)), ["error"])
        self.assertEqual(len(setups), 2)
        world.store.broken = False
        world.wait(1)
        self.assertEqual((ann.last("state")["step"], len(setups)), (209, 2))

    def test_timers_and_bots_try_again(self):
        world = self.world(Nim, grace=2)
        ann, bob = world.match()
        [cat] = world.room("Cat")
        cat.send("BOT easy", "START")
        ann.send("MOVE 1")
        bob.drop()
        ann.read()
        cat.write(b"MOVE 1\n")
        commit = world.store.commit

        def commit_and_break(changes):
            commit(changes)
            world.store.broken = True

        world.store.commit = commit_and_break
        world.wait(10)
        self.assertEqual((ann.read(), cat.last("state")["step"]), ([], 1))
        world.store.commit, world.store.broken = commit, False
        world.wait(2)
        self.assertEqual(
            (ann.last("end")["reason"], cat.last("state")["step"]), ("left", 2)
        )


class RestartTests(WorldCase):
    def setUp(self):
        self.file = self.path()

    def restart(self, world, *games, **settings):
        world.crash()
        return self.world(*games, path=self.file, seed=99, **settings)

    def test_a_match_is_back_with_its_secrets_and_a_fresh_clock_and_grace(self):
        world = self.world(Auction, path=self.file)
        ann, bob = world.match(create="CREATE clock=100")
        bob.send("MOVE 5")
        start, state = ann.latest["start"], ann.last("state")
        world.wait(50)
        world = self.restart(world, Auction)
        world.wait(59)
        again = world.program()
        self.assertEqual(
            again.send(f"RESUME {ann.token}")[1:-1],
            [
                start,
                {**state, "seconds_left": 100},
                {"event": "presence", "player": "Bob", "connected": False},
            ],
        )
        self.assertHas(again.send("MOVE 6")[1], winners=[0])

    def test_a_rematch_is_back_in_its_own_seats(self):
        world = self.world(path=self.file)
        ann, bob = world.match()
        ann.send("RESIGN", "REMATCH")
        bob.send("REMATCH", "MOVE B2")
        again = self.restart(world).program()
        _, start, state, _, _ = again.send(f"RESUME {ann.token}")
        self.assertEqual((start, state["to_move"]), (ann.last("start"), [1]))
        self.assertEqual(again.send("RESIGN", "KICK Bob")[-1]["host"], "Ann")

    def test_a_hidden_pick_from_a_list_that_has_changed_is_not_resumed(self):
        class Picky(Nim):
            cards = [(1,), (2,)]

            def setup(self):
                super().setup()
                self.card = self.random.choice(self.cards)

        world = self.world(Picky, path=self.file)
        ann, _ = world.match()
        Picky.cards = [(0,), (1,), (2,)]
        again = self.restart(world, Picky).program()
        self.assertEqual(again.refusal(f"RESUME {ann.token}"), "set_aside")

    def test_a_bot_is_back_and_plays_on(self):
        world = self.world(Race, path=self.file)
        ann = world.program()
        ann.send("BOT easy", "MOVE roll")
        again = self.restart(world, Race).program()
        self.assertEqual(again.send(f"RESUME {ann.token}")[2], ann.latest["state"])
        self.assertEqual(again.send("MOVE roll")[-1]["step"], 4)

    def test_the_word_outlives_the_word_list(self):
        before = type("Before", (Hangman,), {"word_list": ("APPLE", "AMPLE")})
        after = type("After", (Hangman,), {"word_list": ("ZEBRA",)})
        world = self.world(before, path=self.file)
        ann = world.program()
        ann.send("PLAY", "MOVE a", "MOVE l")
        again = self.restart(world, after).program()
        again.send(f"RESUME {ann.token}", "MOVE m", "MOVE p", "MOVE e")
        self.assertEqual(again.latest["end"]["winners"], [0])


class FileTests(WorldCase):
    def setUp(self):
        self.file = self.path()

    def test_the_file_is_private_and_holds_no_token(self):
        world = self.world(path=self.file)
        ann, _ = world.match()
        files = list(Path(self.file).parent.iterdir())
        self.assertEqual({file.stat().st_mode & 0o777 for file in files}, {0o600})
        stored = b"".join(file.read_bytes() for file in files)
        self.assertIn(b"Ann", stored)
        self.assertNotIn(ann.token.encode(), stored)

    def assertRefused(self, cause):
        before = Path(self.file).read_bytes()
        error = self.assertRaises(StoreError, SQLiteStore(self.file).claim)
        self.assertIn(cause, str(error))
        self.assertEqual(Path(self.file).read_bytes(), before)

    def sql(self, statement):
        with closing(sqlite3.connect(self.file)) as db, db:
            db.execute(statement)

    def test_a_file_that_cannot_be_used_is_left_untouched(self):
        Path(self.file).write_text("my notes")
        self.assertRefused("not a Twisted Games store")
        os.remove(self.file)
        self.sql("CREATE TABLE other (x)")
        self.assertRefused("not a Twisted Games store")
        os.remove(self.file)
        world = self.world(path=self.file)
        world.match()
        self.assertRefused("in use by another server")
        world.crash()
        whole = Path(self.file).read_bytes()
        for row in "accounts VALUES ('a', 'a', '[1')", "bans VALUES ('a', 'ban', 7)":
            self.sql(f"INSERT INTO {row}")
            self.assertRefused("damaged")
            Path(self.file).write_bytes(whole)
        self.sql("PRAGMA user_version = 999")
        self.assertRefused("newer")
        Path(self.file).write_bytes(whole[:4096] + b"\xa5" * (len(whole) - 4096))
        self.assertRefused("damaged")


class HistoryTests(WorldCase):
    def test_a_finished_match_is_listed_and_replayed_as_a_spectator_saw_it(self):
        world = self.world(Auction, move_time=0)
        ann, bob = world.room("Ann", "Bob")
        cat = world.program()
        cat.send(f"WATCH {ann.code}")
        match = ann.send("START", "MOVE 7")[1]["match"]
        self.assertEqual(bob.refusal(f"REPLAY {match}"), "unknown_match")
        bob.write(b"MOVE 3\nHISTORY\n")
        result = {"game": "auction", "players": ["Ann", "Bob"], "winners": [0]}
        result |= {"match": match, "reason": "finished"}
        self.assertEqual(
            bob.last("history")["matches"],
            [{**result, "ended": "1970-01-01T00:00:00Z"}],
        )
        seen = [event for event in cat.read() if event["event"] == "state"]
        replay, _ = ann.send(f"REPLAY {match}\nPING")[-2:]
        self.assertEqual(replay, {"event": "replay", **result, "states": seen})

    def test_private_rooms_are_left_out_of_the_history(self):
        ann, _ = self.world().match(create="CREATE private")
        self.assertEqual(ann.send("RESIGN", "HISTORY")[-1]["matches"], [])

    def test_mine_has_ones_own_private_matches_and_no_namesakes(self):
        world = self.world(Nim, Race)
        ann, _ = world.match(create="CREATE nim private")
        ann.send("RESIGN", "BOT race", "RESIGN")
        for line, games in {
            "HISTORY": ["race"],
            "HISTORY nim": [],
            "HISTORY mine": ["race", "nim"],
            "history MINE Nim": ["nim"],
            f"HISTORY mine before={ann.latest['start']['match']}": ["nim"],
        }.items():
            [answer] = ann.send(line)
            self.assertEqual([past["game"] for past in answer["matches"]], games)
        self.assertEqual(ann.refusal("HISTORY chess"), "unknown_game")
        self.assertEqual(ann.refusal("HISTORY before=nothing"), "unknown_match")
        ann.send("QUIT")
        self.assertEqual(world.program("Ann").send("HISTORY mine")[0]["matches"], [])

    def test_history_says_how_a_match_ended(self):
        world = self.world()
        ann, bob = peers = world.match()
        alternate(peers, "A1 A2 A3 B2 B1 B3 C2 C1 C3")
        bob.send("REMATCH")
        ann.send("REMATCH", "RESIGN")
        self.assertEqual(
            [line.rpartition("  ")[2] for line in world.person().send("HISTORY")[-2:]],
            ["Bob won. It ended by resignation.", "A tie."],
        )

    def test_history_holds_the_newest_hundred(self):
        ann = self.world().program()
        ann.send(*["BOT easy", "RESIGN"] * 105)
        matches = ann.send("HISTORY")[0]["matches"]
        self.assertEqual(
            (len(matches), matches[0]["match"]), (100, ann.latest["start"]["match"])
        )
        self.assertTrue(ann.latest["history"]["more"])
        [rest] = ann.send(f"HISTORY before={matches[-1]['match']}")
        self.assertEqual(len({m["match"] for m in matches + rest["matches"]}), 105)
        self.assertEqual((len(rest["matches"]), "more" in rest), (5, False))

    def test_keep_prunes_only_old_finished_matches(self):
        world = self.world(keep=300 / 86400, move_time=0)
        cat, _ = world.match("Cat", "Dan")
        ann = world.program()
        ann.send("BOT easy", "RESIGN", "LEAVE")
        world.wait(200)
        ann.send("BOT easy", "RESIGN", "LEAVE")
        world.wait(200)
        cat.send("RESIGN")
        self.assertEqual(
            [past["match"] for past in ann.send("HISTORY")[0]["matches"]],
            [peer.latest["start"]["match"] for peer in (cat, ann)],
        )
