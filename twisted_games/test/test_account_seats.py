"""An account's seats, from any of its connections."""

from twisted_games.lobby.matchmaking import MOST_ROOMS
from twisted_games.test.harness import WorldCase, alternate, kinds

SLOW = "CREATE clock=86400"


class SeatTests(WorldCase):
    def setUp(self):
        self.file = self.path()
        self.server = self.world(path=self.file)
        self.ann = self.server.registered("Ann")

    def again(self):
        return self.server.logged_in("Ann", self.ann.key)

    def rooms(self, peer):
        peer.send("/MINE")
        return [
            (room["room"], room["your_move"]) for room in peer.latest["mine"]["rooms"]
        ]

    def test_join_and_watch_take_the_seat_from_the_other_connection(self):
        holder, bob = self.server.match(self.ann, "Bob")
        bob.send("SAY hello")
        for word in "JOIN", "WATCH":
            phone = self.again()
            self.assertEqual(
                kinds(phone.send(f"{word} {bob.code}")), ["start", "state", "story"]
            )
            self.assertEqual(holder.read()[-1], {"event": "left", "reason": "replaced"})
            self.assertTrue(holder.closed)
            holder = phone
        alternate([holder, bob], "A1 B1 A2 B2 A3")
        self.assertHas(holder.latest["end"], winners=[0])

    def test_it_never_has_two_places_in_a_room_or_a_queue(self):
        [bob] = self.server.room("Bob")
        self.ann.send(f"WATCH {bob.code}")
        phone = self.again()
        self.assertHas(phone.send(f"JOIN {bob.code}")[0], players=["Bob", "Ann"])
        self.assertTrue(self.ann.closed)
        self.again().send("PLAY")
        self.assertEqual(self.again().refusal("PLAY"), "busy")

    def test_a_person_who_logs_in_is_told_of_a_seat_that_will_soon_lapse(self):
        _, bob = self.server.match(self.ann, "Bob")
        self.ann.drop()
        self.server.wait(10)
        told = f"kept for 50 s more. To play on, type: JOIN {bob.code}"
        person = self.server.person()
        self.assertIn(told, person.send(f"/LOGIN Ann:{self.ann.key}")[-1])
        program = self.again()
        self.assertNotIn("notice", program.latest)
        self.assertIn(told, program.send("/PACE")[0]["message"])

    def test_a_kick_holds_for_the_account(self):
        bob, _ = self.server.room("Bob", self.ann)
        bob.send("KICK Ann")
        self.assertEqual(self.again().refusal(f"WATCH {bob.code}"), "kicked")

    def test_one_connection_goes_between_slow_games(self):
        _, bob = self.server.match(self.ann, "Bob", create=SLOW)
        self.ann.send("MOVE A1")
        _, cy = self.server.match(self.ann, "Cy", create=SLOW)
        self.assertHas(bob.last("presence"), player="Ann", connected=False)
        self.assertEqual(self.rooms(self.ann), [(cy.code, True), (bob.code, False)])
        bob.send("MOVE B1")
        self.assertEqual(self.ann.read(), [])
        self.ann.send(f"JOIN {bob.code}", "MOVE A2")
        self.assertEqual(
            (bob.last("state")["step"], bob.latest["presence"]["connected"]), (3, True)
        )

    def test_but_not_away_from_a_quick_one(self):
        self.server.match(self.ann, "Bob")
        self.assertEqual(self.ann.refusal(SLOW), "busy")

    def test_quitting_keeps_a_slow_seat_through_a_restart_and_leaving_does_not(self):
        _, bob = self.server.match(self.ann, "Bob", create=SLOW)
        self.ann.send("QUIT")
        self.server.crash()
        self.server = self.world(path=self.file, seed=1)
        self.server.wait(3600)
        bob, ann, code = self.server.resume(bob), self.again(), bob.code
        self.assertEqual(self.rooms(ann), [(code, True)])
        ann.send(f"JOIN {code}", "MOVE A1", "LEAVE")
        self.assertHas(bob.last("end"), winners=[1], reason="left")
        self.assertEqual(self.rooms(ann), [])

    def test_a_change_of_connection_that_is_not_saved_has_not_happened(self):
        _, bob = self.server.match(self.ann, "Bob", create=SLOW)
        phone = self.again()
        self.server.store.broken = True
        self.assertEqual(phone.refusal(f"JOIN {bob.code}"), "not_saved")
        self.assertEqual(self.ann.refusal("CREATE"), "not_saved")
        self.server.store.broken = False
        self.ann.send("MOVE A1")
        self.assertEqual(kinds(bob.read()), ["state"])

    def test_it_has_seats_in_so_many_rooms_at_most(self):
        codes = [self.ann.send(SLOW)[0]["room"] for _ in range(MOST_ROOMS)]
        self.assertEqual(self.ann.refusal(SLOW), "busy")
        self.assertHas(self.ann.send(f"JOIN {codes[0]}")[0], room=codes[0])
