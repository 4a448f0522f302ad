"""Coming back after a drop."""

from twisted_games.test.games import Auction, Nim
from twisted_games.test.harness import WorldCase, alternate, kinds


class ReturnTests(WorldCase):
    def test_the_story_has_only_what_that_player_would_have_had(self):
        world = self.world(Auction)
        ann, bob, _ = world.match("Ann", "Bob", "Cat")
        [note] = bob.last("state")["notes"]
        dan = world.program("Dan")
        bob.send("MOVE 5")
        bob.drop()
        ann.send("MOVE 7", "SAY hurry")
        dan.send(f"WATCH {ann.code}", "SAY he has gone")
        story = world.resume(bob).last("story")
        self.assertHas(story, notes=[note], moved=1)
        self.assertEqual([line["text"] for line in story["chat"]], ["hurry"])
        moves = [step["last"]["move"] for step in story["steps"][1:]]
        self.assertEqual(moves, ["5", None])
        story = world.resume(dan).last("story")
        self.assertEqual([line["text"] for line in story["chat"]], ["he has gone"])
        self.assertNotIn("notes", story)

    def test_a_person_is_told_in_words_what_happened_meanwhile(self):
        world = self.world(Nim)
        ann, bob, cat = world.match("Ann", "Bob", "Cat")
        ann.send("MOVE 1")
        ann.drop()
        bob.send("MOVE 2", "SAY hello?")
        cat.send("MOVE 3")
        self.assertEqual(
            world.person().send(f"RESUME {ann.token}")[-4:],
            ["Earlier:", "You played 1.", "Bob played 2.", "<Bob> hello?"],
        )

    def test_who_is_out_gone_or_asking_is_back_after_a_restart(self):
        path = self.path()
        world = self.world(Nim, path=path)
        ann, bob, cat = world.match("Ann", "Bob", "Cat")
        cat.send("LEAVE")
        bob.send("RESIGN", "REMATCH")
        world.crash()
        again = self.world(Nim, path=path, seed=1).resume(ann)
        self.assertHas(again.last("state"), out=[1, 2])
        self.assertHas(again.last("room"), players=["Ann", "Bob"], started=True)
        self.assertHas(again.last("rematch"), asked=["Bob"])
        self.assertHas(again.last("presence"), player="Bob", connected=False)

    def test_one_who_was_sent_out_meanwhile_is_told_once(self):
        world = self.world()
        ann, bob = world.room("Ann", "Bob")
        bob.drop()
        ann.send("KICK Bob")
        again = world.resume(bob)
        self.assertHas(again.last("left"), reason="kicked")
        self.assertNotIn("left", world.resume(again).latest)
        ann, bob = world.room("Cat", "Dan")
        ann.send("KICK Dan")
        bob.send("PING")
        self.assertNotIn("left", world.resume(bob).latest)

    def test_a_dropped_player_resumes_and_the_other_is_told(self):
        world = self.world()
        ann, bob = peers = world.match()
        alternate(peers, "A1")
        bob.drop()
        self.assertEqual(
            ann.read(),
            [
                {
                    "event": "presence",
                    "player": "Bob",
                    "connected": False,
                    "seconds_left": 60,
                }
            ],
        )
        world.wait(59)
        again = world.program()
        hello, start, state, _ = again.send(f"RESUME {bob.token}")
        self.assertEqual((hello["name"], start["seat"], state["step"]), ("Bob", 1, 1))
        self.assertTrue(ann.last("presence")["connected"])
        world.wait(60)
        self.assertEqual(kinds(again.send("MOVE B2")), ["state"])

    def test_when_grace_runs_out_the_player_has_left(self):
        world = self.world(grace=5)
        ann, bob = world.match()
        ann.send("MOVE B2")
        bob.drop()
        self.assertEqual(world.program().refusal("NAME Bob"), "name_taken")
        world.wait(5)
        self.assertHas(ann.last("end"), winners=[0], reason="left")
        self.assertEqual(
            world.program("Bob").refusal(f"RESUME {bob.token}"), "unknown_token"
        )

    def test_with_no_grace_a_drop_on_ones_turn_is_leaving(self):
        ann, bob = self.world(grace=0).match()
        ann.send("MOVE B2")
        bob.drop()
        self.assertEqual(kinds(ann.read()), ["state", "end"])

    def test_a_half_close_is_a_drop(self):
        ann, bob = self.world().match()
        bob.protocol.readConnectionLost()
        self.assertEqual(kinds(ann.read()), ["presence"])

    def test_resuming_closes_the_old_connection(self):
        world = self.world()
        ann, bob = world.match()
        world.program().send(f"RESUME {bob.token}")
        self.assertEqual(bob.read(), [{"event": "left", "reason": "replaced"}])
        self.assertTrue(bob.closed)
        bob.drop()
        world.wait(100)
        self.assertEqual(ann.read(), [])

    def test_a_waiting_room_is_resumed(self):
        world = self.world()
        ann, _ = world.room("Ann", "Bob")
        ann.drop()
        events = world.program().send(f"RESUME {ann.token}", "START")
        self.assertEqual(kinds(events), ["hello", "room", "start", "state"])

    def test_a_match_that_ended_meanwhile_is_shown_with_its_end(self):
        world = self.world()
        ann, bob = world.match()
        bob.drop()
        ann.send("RESIGN")
        events = world.program().send(f"RESUME {bob.token}")
        self.assertEqual(kinds(events), ["hello", "start", "state", "end", "story"])

    def test_one_who_only_waited_is_removed_at_once(self):
        world = self.world()
        ann = world.program("Ann")
        ann.send("PLAY")
        ann.drop()
        self.assertEqual(
            kinds(world.program().send("NAME Ann", "PLAY")), ["named", "waiting"]
        )

    def test_a_shutdown_tells_a_person_in_a_match_how_to_play_on(self):
        world = self.world()
        seated, idle = world.person(), world.person()
        [hint] = [line for line in seated.send("BOT") if "RESUME" in line]
        world.service.stopService()
        self.assertEqual(seated.read()[-1].split()[-2:], hint.split()[-2:])
        self.assertEqual(idle.read()[-1], "The server is shutting down.")

    def test_a_shutdown_is_announced(self):
        world = self.world()
        ann, _ = world.match()
        world.service.stopService()
        self.assertHas(ann.last("notice"), code="shutdown")
        self.assertTrue(ann.closed)
        self.assertEqual(world.reactor.getDelayedCalls(), [])
