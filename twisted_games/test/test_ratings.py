"""Which matches are rated, and what they do to the standings."""

from openskill.models import BradleyTerryFull

from twisted_games import Rules
from twisted_games.games.guess.rules import Guess
from twisted_games.lobby.absences import ABANDONED_MATCH_SECONDS
from twisted_games.test.games import Nim
from twisted_games.test.harness import WorldCase, alternate


class Claim(Rules):
    """Each seat in turn may pass, or say everyone's score."""

    name = "claim"
    players = range(2, 5)

    def setup(self):
        pass

    def parse(self, seat, text):
        return text

    def legal_moves(self, seat):
        return ["1 1 1 1"]

    def play(self, seat, move):
        if move == "pass":
            self.next_turn()
        else:
            self.finish(scores=map(int, move.split()))

    def view(self, seat):
        return ""


class Golf(Claim, lowest_wins=True):
    pass


class Pairs(Claim, teams=("Odd", "Even"), bots_stand_in=True):
    players = 4


class RatingTests(WorldCase):
    def begin(self, *games, names=("Ann", "Bob"), create="CREATE", **settings):
        self.server = self.world(*games, **settings)
        return self.server.match(*map(self.server.registered, names), create=create)

    def changes(self, peer):
        return [one["change"] for one in peer.last("end").get("ratings", ())]

    def top(self, peer):
        return peer.ask_the_store("/TOP")["players"]

    def test_a_result_moves_both_as_openskill_says_and_outlives_a_restart(self):
        ann, bob = peers = self.begin(path=(path := self.path()))
        alternate(peers, "A1 B1 A2 B2 A3")
        model = BradleyTerryFull()
        after = model.rate([[model.rating()], [model.rating()]])
        high, low = (round(1000 + 40 * one.ordinal()) for [one] in after)
        told = [{"rating": n, "change": n - 1000} for n in (high, low)]
        self.assertEqual(bob.last("end")["ratings"], told)
        self.server.crash()
        ann = self.world(path=path, seed=1).resume(ann)
        self.assertEqual(ann.latest["end"]["ratings"], told)
        self.assertEqual(
            self.top(ann),
            [
                {"name": "Ann", "matches": 1, "rating": high},
                {"name": "Bob", "matches": 1, "rating": low},
            ],
        )
        self.assertEqual(
            ann.send("/PROFILE bob")[0]["games"],
            [{"game": "tictactoe", "matches": 1, "wins": 0, "ties": 0, "rating": low}],
        )

    def test_a_match_is_still_rated_after_a_restart(self):
        peers = self.begin(path=(path := self.path()))
        self.server.crash()
        ann, bob = map(self.world(path=path, seed=1).resume, peers)
        ann.send("MOVE B2", "RESIGN")
        self.assertEqual([change > 0 for change in self.changes(bob)], [False, True])

    def test_a_result_that_is_not_saved_moves_nobody(self):
        ann, bob = self.begin()
        alternate([ann, bob], "A1 B2")
        self.server.store.broken = True
        self.assertEqual(ann.refusal("RESIGN"), "not_saved")
        self.server.store.broken = False
        self.assertEqual(ann.send("/PROFILE")[0]["games"], [])
        bob.send("RESIGN")
        self.assertEqual([one["matches"] for one in self.top(ann)], [1, 1])

    def test_results_of_one_moment_are_listed_in_the_order_they_were_rated(self):
        ann, _ = self.begin()
        cat, _ = self.server.match(*map(self.server.registered, ["Cat", "Dan"]))
        cat.send("RESIGN")
        ann.send("RESIGN")
        [history] = ann.send("HISTORY")
        self.assertEqual([m["players"][0] for m in history["matches"]], ["Ann", "Cat"])

    def test_playing_alone_at_a_game_for_several_is_not_rated(self):
        class Alone(Claim):
            players = range(1, 3)

        [ann] = self.begin(Alone, names=["Ann"])
        ann.send("MOVE 7")
        self.assertHas(ann.latest["end"], winners=[0], ratings=None)

    def test_a_tie_is_counted_as_one(self):
        ann, _ = peers = self.begin()
        alternate(peers, "A1 B2 A2 A3 C1 B1 B3 C2 C3")
        self.assertEqual(len(set(self.changes(ann))), 1)
        self.assertHas(ann.send("/PROFILE")[0]["games"][0], wins=0, ties=1)

    def test_a_guest_a_bot_an_error_or_nobody_left_is_not_rated(self):
        ann, bob = self.begin(Claim)
        ann.send("MOVE nonsense")
        self.assertHas(bob.last("end"), reason="error", ratings=None)
        for peer in self.server.match(ann, "Cy")[0], bob:
            peer.send("BOT easy", "MOVE 2 1")
            self.assertHas(peer.last("end"), winners=[0], ratings=None)
        for peer in self.server.match(ann, bob):
            peer.drop()
        self.server.pass_time(ABANDONED_MATCH_SECONDS)
        watcher = self.server.program()
        self.assertEqual(len(watcher.send("HISTORY")[0]["matches"]), 4)
        self.assertEqual(self.top(watcher), [])

    def test_scores_give_the_order(self):
        for game, order in (Claim, [1, 2, 0]), (Golf, [0, 2, 1]):
            ann, *_ = self.begin(game, names=["Ann", "Bob", "Cy"])
            ann.send("MOVE 10 30 20")
            changes = self.changes(ann)
            self.assertEqual([changes.index(n) for n in sorted(changes)[::-1]], order)

    def test_whoever_leaves_comes_after_those_who_lose(self):
        ann, bob, cy = self.begin(
            Nim, names=["Ann", "Bob", "Cy"], create="CREATE stones=5"
        )
        alternate([ann, bob, cy], "1 1 1")
        cy.send("LEAVE")
        alternate([ann, bob], "1 1")
        second, first, last = self.changes(ann)
        self.assertTrue(first > second > last)

    def test_a_team_moves_together_but_for_one_whose_bot_won(self):
        names = ["Ann", "Bob", "Cy", "Di"]
        ann, *_ = self.begin(Pairs, names=names)
        ann.send("MOVE 2 1 2 1")
        won, lost, *others = self.changes(ann)
        self.assertEqual((won > 0 > lost, others), (True, [won, lost]))
        ann, _, cy, _ = peers = self.begin(Pairs, names=names)
        alternate(peers, "pass pass pass pass")
        cy.send("RESIGN")
        ann.send("MOVE 2 1 2 1")
        self.assertEqual(self.changes(ann)[:2], [won, lost])
        self.assertLess(self.changes(ann)[2], 0)

    def test_a_game_of_one_has_best_scores(self):
        world = self.world(Guess)
        ann, bob, cy = map(world.registered, ["Ann", "Bob", "Cy"])
        for peer, guesses in (ann, 3), (bob, 2), (ann, 2), (ann, 5), (cy, 1):
            world.wait(1)
            room = world.lobby.rooms.by_code[peer.send("PLAY")[0]["room"]]
            secret = room.match.rules.secret
            peer.send(*[f"MOVE {(secret + 1) % 500}"] * (guesses - 1), f"MOVE {secret}")
        cy.send("PLAY", "RESIGN")
        self.assertEqual(
            [[*one.values()] for one in self.top(ann)],
            [["Cy", 1, 1], ["Bob", 1, 2], ["Ann", 3, 2]],
        )

    def test_a_person_reads_them(self):
        ann, _ = self.begin()
        person = self.server.person()
        person.send(f"LOGIN Ann:{ann.key}")
        self.assertRegex(
            person.send("mine")[0], r"tictactoe +Ann, Bob +YOUR MOVE, 5 minutes"
        )
        told = person.send(f"JOIN {ann.code}", "B2", "RESIGN")
        self.assertRegex(told[-2], r"Ratings: Ann 9\d\d \(-\d+\), Bob 11\d\d \(\+\d+\)")
        self.assertRegex(person.send("/top")[1], r"1\. +Bob +11\d\d +1")
        self.assertRegex(person.send("/profile bob")[1], r"tictactoe +11\d\d +1 +1 +0")
