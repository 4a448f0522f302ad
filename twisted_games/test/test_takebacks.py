"""Takebacks: who must agree, what comes back, and that the store tells the truth."""

from random import Random

from twisted_games.engine.match import this_thread
from twisted_games.engine.steps import current_line
from twisted_games.lobby import referee
from twisted_games.test.games import Auction, Nim, Race
from twisted_games.test.harness import WorldCase, alternate, kinds


def stones(peer):
    return peer.last("state")["view"][0]["facts"]["stones"]


def take_back(asker, *others):
    for peer in asker, *others:
        peer.send("/UNDO")
    return asker.last("state")


class Timed(Nim):
    def play(self, seat, move):
        super().play(seat, move)
        self.set_timer(10 * int(move))


class Forgetful(Nim):
    """It breaks the promise to repeat itself: only its first match has stones."""

    piles = []

    def setup(self):
        self.stones = self.piles.pop()


class AgreementTests(WorldCase):
    def test_the_position_before_the_askers_last_move_comes_back_as_a_new_step(self):
        ann, bob = peers = self.world(Nim).match()
        self.assertHas(ann.last("start"), takebacks=True)
        alternate(peers, "1 2 3 1")
        ann.send("/UNDO")
        self.assertEqual(bob.read(), [{"event": "undo", "asked": ["Ann"]}])
        agreed, state, over = bob.send("/UNDO")
        self.assertEqual(agreed, {"event": "undo", "asked": ["Ann", "Bob"]})
        self.assertHas(state, step=5, back_to=2, last=None, to_move=[0])
        self.assertHas(state, notes=["Ann's last move was taken back."])
        self.assertEqual(over, {"event": "undo", "asked": []})
        self.assertEqual(stones(ann), 18)
        self.assertHas(ann.send("MOVE 1")[0], step=6, back_to=None)
        self.assertEqual(stones(bob), 17)

    def test_each_further_takeback_goes_further_back_until_no_move_is_left(self):
        ann, bob = peers = self.world(Nim).match()
        alternate(peers, "1 2 3")
        self.assertHas(take_back(ann, bob), back_to=2)
        self.assertHas(take_back(ann, bob), back_to=0)
        self.assertEqual(stones(ann), 21)
        self.assertEqual(ann.refusal("/UNDO"), "no_takeback")
        self.assertEqual(bob.refusal("/UNDO"), "no_takeback")

    def test_every_person_must_agree_even_one_who_has_not_moved(self):
        ann, bob, cy = self.world(Nim).match("Ann", "Bob", "Cy")
        ann.send("MOVE 2")
        self.assertHas(take_back(ann, bob, bob), step=1)
        self.assertHas(take_back(cy), step=2, back_to=0)

    def test_a_request_lapses_at_the_next_move(self):
        ann, bob = self.world(Nim).match()
        ann.send("MOVE 1", "/UNDO")
        bob.read()
        state, lapsed = bob.send("MOVE 1")
        self.assertHas(state, step=2)
        self.assertEqual(lapsed, {"event": "undo", "asked": []})
        self.assertEqual(bob.send("/UNDO"), [{"event": "undo", "asked": ["Bob"]}])

    def test_an_agreement_that_comes_too_late_is_no_new_request(self):
        ann, bob = peers = self.world(Nim).match()
        alternate(peers, "1 1")
        ann.send("/UNDO 2", "MOVE 1")
        self.assertEqual(bob.refusal("/UNDO 2"), "stale")

    def test_a_request_that_crosses_another_is_no_agreement(self):
        ann, bob = peers = self.world(Nim).match()
        alternate(peers, "1 1")
        ann.send("/UNDO 2 0")
        bob.read()
        self.assertEqual(bob.refusal("/UNDO 2 1"), "stale")
        bob.send("/UNDO 2 0")
        self.assertHas(bob.last("state"), step=3, back_to=0)

    def test_a_move_for_a_position_that_was_taken_back_is_stale(self):
        ann, bob = peers = self.world(Nim).match()
        alternate(peers, "1 1")
        take_back(ann, bob)
        self.assertEqual(ann.refusal("/AT 2 3"), "stale")
        self.assertEqual(ann.refusal("/AT 0 3"), "stale")
        self.assertHas(ann.send("/AT 3 3")[0], step=4)

    def test_bots_agree_at_once_and_play_on(self):
        ann = self.world(Nim).program("Ann")
        ann.send("BOT easy", "MOVE 1")
        self.assertHas(ann.last("state"), step=2)
        self.assertHas(take_back(ann), step=3, back_to=0)
        ann.send("MOVE 1")
        self.assertHas(ann.last("state"), step=5, to_move=[0])

    def test_an_offer_of_a_draw_lapses_with_the_position(self):
        ann, bob = self.world(Nim).match()
        ann.send("MOVE 1", "/DRAW")
        take_back(ann, bob)
        self.assertHas(bob.last("draw"), asked=[])

    def test_a_person_is_told_in_words(self):
        world = self.world(Nim)
        [ann] = world.room("Ann")
        bob = world.person()
        bob.send(f"JOIN {ann.code}")
        ann.send("START", "MOVE 3")
        bob.read()
        ann.send("/UNDO")
        self.assertEqual(
            bob.read(),
            [
                "Ann asks to take back their last move.",
                "Type /UNDO to agree, or play on.",
            ],
        )
        told = bob.send("/undo")
        self.assertEqual(told[1:3], ["Ann's last move was taken back.", "stones: 21"])
        self.assertNotIn("lapsed", "".join(told))
        ann.send("MOVE 3", "/UNDO")
        self.assertEqual(bob.send("1")[-1], "The request for a takeback has lapsed.")

    def test_one_who_returns_is_told_who_asks_and_how_to_agree(self):
        world = self.world(Nim)
        ann, bob, cy = world.match("Ann", "Bob", "Cy")
        ann.send("MOVE 1")
        take_back(ann, bob)
        told = world.person().send(f"RESUME {cy.token}")
        self.assertIn("Ann asks to take back their last move. Agreed: Bob.", told)
        self.assertIn("Type /UNDO to agree, or play on.", told)


class RefusalTests(WorldCase):
    def test_there_is_none_in_a_rated_match_or_a_game_with_secrets(self):
        world = self.world(Nim, Auction)
        accounts = map(world.registered, ["Ann", "Bob"])
        rated, _ = world.match(*accounts, create="CREATE nim")
        secret, _ = world.match("Cy", "Di", create="CREATE auction")
        for peer in rated, secret:
            peer.send("MOVE 1")
            self.assertNotIn("takebacks", peer.last("start"))
            self.assertEqual(peer.refusal("/UNDO"), "no_takeback")

    def test_neither_a_spectator_nor_a_finished_match_has_one(self):
        world = self.world(Nim)
        ann, bob = world.match(create="CREATE stones=5")
        ann.send("MOVE 3", "/UNDO")
        watcher = world.program()
        self.assertIn("undo", kinds(watcher.send(f"WATCH {ann.code}")))
        self.assertEqual(watcher.refusal("/UNDO"), "not_playing")
        self.assertEqual(kinds(bob.send("MOVE 2"))[-2:], ["state", "end"])
        self.assertEqual(bob.refusal("/UNDO"), "not_playing")
        self.assertNotIn("undo", kinds(world.program().send(f"RESUME {ann.token}")))

    def test_none_brings_back_a_player_who_went_out(self):
        ann, bob, cy = self.world(Nim).match("Ann", "Bob", "Cy")
        ann.send("MOVE 1")
        cy.send("RESIGN")
        self.assertEqual(ann.refusal("/UNDO"), "no_takeback")
        bob.send("MOVE 1")
        self.assertHas(take_back(bob, ann), back_to=2, out=[2], to_move=[1])

    def test_their_number_and_the_length_of_the_match_are_limited(self):
        self.patch(referee, "TAKEBACK_BUDGET", 3)
        world = self.world(Nim)
        ann, bob = world.match()
        for _ in range(2):
            ann.send("MOVE 1")
            take_back(ann, bob)
        ann.send("MOVE 1")
        self.assertEqual(ann.refusal("/UNDO"), "no_takeback")
        self.patch(referee, "TAKEBACK_BUDGET", 100)
        self.patch(referee, "LONGEST_TAKEBACK", 8)
        cy, _ = peers = world.match("Cy", "Di")
        alternate(peers, "1 " * 8)
        self.assertEqual(cy.refusal("/UNDO"), "no_takeback")

    def test_a_game_that_cannot_be_replayed_goes_on_as_it_was(self):
        self.patch(Forgetful, "piles", [0, 21])
        ann, bob = peers = self.world(Forgetful).match()
        alternate(peers, "1 2")
        bob.send("/UNDO")
        self.assertEqual(ann.refusal("/UNDO"), "no_takeback")
        self.assertHas(ann.send("MOVE 3")[0], step=3)


class TimeTests(WorldCase):
    def test_the_clock_starts_again(self):
        world = self.world(Nim)
        ann, bob = peers = world.match(create="CREATE clock=60")
        alternate(peers, "1 1")
        world.wait(40)
        self.assertHas(take_back(ann, bob), seconds_left=60)

    def test_the_games_timer_is_that_of_the_earlier_position(self):
        world = self.world(Timed)
        ann, bob = peers = world.match(create="CREATE clock=0")
        alternate(peers, "3 1")
        self.assertHas(take_back(bob, ann), seconds_left=30)
        self.assertHas(take_back(ann, bob), seconds_left=None)
        world.wait(60)
        self.assertEqual(ann.read(), [])


class StoreTests(WorldCase):
    def test_a_request_and_a_takeback_outlast_a_crash(self):
        path = self.path()
        world = self.world(Nim, path=path)
        ann, bob = peers = world.match()
        alternate(peers, "1 2 3")
        take_back(ann, bob)
        bob.send("/UNDO")
        world.crash()

        ann = self.world(Nim, path=path, seed=1).resume(ann)
        self.assertHas(ann.last("state"), step=4, back_to=2)
        self.assertHas(ann.last("story")["steps"][-1], step=4, back_to=2)
        self.assertHas(ann.last("undo"), asked=["Bob"])
        self.assertNotIn("notice", ann.latest)
        self.assertHas(take_back(ann), step=5, back_to=1)
        self.assertEqual(stones(ann), 20)

    def test_the_watchdog_times_each_move_of_a_replayed_takeback_by_itself(self):
        calls = []

        class Watched(Nim):
            def play(self, seat, move):
                calls.append(this_thread.game_call)
                super().play(seat, move)

        path = self.path()
        world = self.world(Watched, path=path)
        ann, bob = peers = world.match()
        alternate(peers, "1 1 1")
        take_back(ann, bob)
        world.crash()
        calls.clear()
        self.world(Watched, path=path, seed=1)
        self.assertEqual((len(calls), len(set(calls))), (5, 5))

    def test_one_that_cannot_be_saved_has_not_happened(self):
        world = self.world(Nim)
        ann, bob = world.match()
        ann.send("MOVE 3", "/UNDO")
        world.store.broken = True
        self.assertEqual(bob.refusal("/UNDO"), "not_saved")
        world.store.broken = False
        world.wait(1)
        self.assertHas(bob.send("LOOK")[-1], step=1)
        self.assertHas(take_back(bob), step=2, back_to=0)

    def test_a_replay_shows_each_step_as_it_was_seen_with_its_dice(self):
        for seed in range(10):
            world = self.world(Race, seed=seed)
            peers = world.match()
            seen = self._play_with_takebacks(peers, Random(seed))
            match = peers[0].last("start")["match"]
            replay = peers[0].ask_the_store(f"REPLAY {match}")
            self.assertNotIn("why", replay)
            self.assertEqual([state["view"] for state in replay["states"]], seen)
            for state in replay["states"]:
                if "back_to" in state:
                    self.assertEqual(state["view"], seen[state["back_to"]])

            steps = world.store.archive.finished(match, -1)[1]
            self.assertLess(len(current_line(steps)), len(steps))

    def _play_with_takebacks(self, peers, source):
        """Return the view after each step."""
        state = peers[0].last("state")
        seen = [state["view"]]
        while state["to_move"]:
            if state["step"] == 2 or source.random() < 0.15:
                take_back(*source.sample(peers, 2))
            else:
                peers[state["to_move"][0]].send("MOVE roll")
            state = peers[0].last("state")
            seen[state["step"] :] = [state["view"]]
        return seen
