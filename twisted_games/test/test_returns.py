"""Coming back after a drop."""

from twisted_games.test.harness import WorldCase, alternate, kinds


class ReturnTests(WorldCase):
    def test_a_dropped_player_resumes_and_the_other_is_told(self):
        world = self.world()
        ann, bob = peers = world.match()
        alternate(peers, "A1")
        bob.drop()
        self.assertEqual(
            ann.read(), [{"event": "presence", "player": "Bob", "connected": False}]
        )
        world.wait(59)
        again = world.program()
        hello, start, state = again.send(f"RESUME {bob.token}")
        self.assertEqual((hello["name"], start["seat"], state["step"]), ("Bob", 1, 1))
        self.assertTrue(ann.last("presence")["connected"])
        world.wait(60)
        self.assertEqual(kinds(again.send("MOVE B2")), ["state"])

    def test_when_grace_runs_out_the_player_has_left(self):
        world = self.world(grace=5)
        ann, bob = world.match()
        bob.drop()
        self.assertEqual(world.program().refusal("NAME Bob"), "name_taken")
        world.wait(5)
        self.assertHas(ann.last("end"), winners=[0], reason="left")
        self.assertEqual(
            world.program("Bob").refusal(f"RESUME {bob.token}"), "unknown_token"
        )

    def test_with_no_grace_a_drop_is_leaving(self):
        ann, bob = self.world(grace=0).match()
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
        self.assertEqual(kinds(events), ["hello", "start", "state", "end"])

    def test_one_who_only_waited_is_removed_at_once(self):
        world = self.world()
        ann = world.program("Ann")
        ann.send("PLAY")
        ann.drop()
        self.assertEqual(
            kinds(world.program().send("NAME Ann", "PLAY")), ["named", "waiting"]
        )

    def test_a_shutdown_is_announced(self):
        world = self.world()
        ann, _ = world.match()
        world.service.stopService()
        self.assertHas(ann.last("notice"), code="shutdown")
        self.assertTrue(ann.closed)
        self.assertEqual(world.reactor.getDelayedCalls(), [])
