"""Draws by agreement, and what else can end a match from outside its moves."""

from twisted_games.games.guess.protocol import GuessProtocol
from twisted_games.games.guess.rules import Guess
from twisted_games.games.hangman.protocol import HangmanProtocol
from twisted_games.games.hangman.rules import Hangman
from twisted_games.test.games import Nim
from twisted_games.test.harness import JSONPeer, Peer, WorldCase, alternate, kinds
from twisted_games.testing import ScriptedMatch


class AgreementTests(WorldCase):
    def test_it_is_a_tie_that_is_rated_listed_and_replayed(self):
        world = self.world()
        ann, bob = peers = world.match(*map(world.registered, ["Ann", "Bob"]))
        alternate(peers, "A1 B2")
        ann.send("/DRAW")
        self.assertEqual(bob.read(), [{"event": "draw", "asked": ["Ann"]}])
        self.assertEqual(kinds(bob.send("/DRAW")), ["draw", "state", "end"])
        end = ann.last("end")
        self.assertHas(end, winners=[], reason="agreed", tie=True)
        self.assertEqual(end["ratings"][0], end["ratings"][1])
        [listed] = ann.send("HISTORY")[0]["matches"]
        self.assertHas(listed, reason="agreed", tie=True)
        [replay] = ann.send(f"REPLAY {listed['match']}")
        self.assertHas(replay, reason="agreed", tie=True, why=None)
        self.assertHas(ann.send("/PROFILE")[0]["games"][0], matches=1, ties=1)

    def test_an_offer_outlasts_ones_own_move_and_lapses_at_anothers(self):
        ann, bob = self.world().match()
        self.assertEqual(kinds(ann.send("/DRAW", "MOVE A1")), ["draw", "state"])
        bob.read()
        self.assertEqual(bob.send("MOVE B2")[-1], {"event": "draw", "asked": []})
        self.assertEqual(bob.send("/DRAW"), [{"event": "draw", "asked": ["Bob"]}])

    def test_it_takes_all_who_are_still_in_and_lapses_when_one_goes(self):
        ann, bob, cy = self.world(Nim).match("Ann", "Bob", "Cy")
        ann.send("/DRAW")
        bob.send("/DRAW")
        cy.send("RESIGN")
        self.assertHas(ann.last("draw"), asked=[])
        self.assertEqual(cy.refusal("/DRAW"), "not_playing")
        ann.send("/DRAW")
        self.assertHas(bob.send("/DRAW")[-1], reason="agreed")

    def test_there_is_none_against_a_bot_or_alone(self):
        world = self.world(Nim, Guess)
        for line in "BOT nim easy", "PLAY guessgame":
            (peer := world.program()).send(line)
            self.assertEqual(peer.refusal("/DRAW"), "bad_arguments")

    def test_an_offer_and_a_result_survive_a_restart(self):
        world = self.world(path=(path := self.path()))
        ann, bob = world.match()
        ann.send("/DRAW")
        for seed, line in enumerate(["/DRAW", "LOOK"], 1):
            world.crash()
            world = self.world(path=path, seed=seed)
            again = world.resume(bob)
            again.send(line)
            self.assertHas(again.latest["end"], reason="agreed", tie=True)

    def test_a_draw_that_is_not_saved_has_not_happened(self):
        world = self.world()
        ann, bob = world.match()
        ann.send("/DRAW")
        world.store.broken = True
        self.assertEqual(bob.refusal("/DRAW"), "not_saved")
        world.store.broken = False
        self.assertHas(bob.send("/DRAW")[-1], reason="agreed")

    def test_people_are_told_in_words(self):
        world = self.world()
        ann, bob = world.person(), world.person()
        for peer in ann, bob:
            peer.send("PLAY")
        ann.send("/draw")
        self.assertEqual(bob.read()[-1], "Type /DRAW to accept, or play on.")
        told = bob.send("/draw")
        self.assertIn("The players agreed to a draw.", told)
        self.assertNotIn("Time ran out.", told)


class Merciful(Nim):
    """Running out of time is a tie once few stones are left."""

    def on_out_of_time(self, seat):
        if self.stones < 20:
            self.finish()
        else:
            self.on_leave(seat)


class OutOfTimeTests(WorldCase):
    def test_the_game_may_call_it_a_tie(self):
        world = self.world(Merciful)
        peers = world.match(*map(world.registered, ["Ann", "Bob"]))
        alternate(peers, "1 1")
        world.wait(300)
        end = peers[0].last("end")
        self.assertHas(end, winners=[], reason="timeout", tie=True)
        self.assertEqual(end["ratings"][0], end["ratings"][1])

    def test_a_seat_that_the_game_lets_win_is_rated_as_the_winner(self):
        class Ahead(Nim):
            def on_out_of_time(self, seat):
                self.finish(scores=[9, 1])

        world = self.world(Ahead)
        peers = world.match(*map(world.registered, ["Ann", "Bob"]))
        alternate(peers, "1 1")
        world.wait(300)
        end = peers[0].last("end")
        self.assertHas(end, winners=[0], reason="timeout", tie=None)
        self.assertEqual([one["change"] > 0 for one in end["ratings"]], [True, False])

    def test_otherwise_the_seat_is_out_as_ever(self):
        match = ScriptedMatch(Merciful)
        match.run_out_of_time(0)
        self.assertEqual(match.winners, [1])

    def test_it_is_not_asked_about_leaving(self):
        match = ScriptedMatch(Merciful)
        match.play("1", "1")
        match.leave(0)
        self.assertEqual(match.winners, [1])


class ClosingTests(WorldCase):
    def close(self, world):
        [code] = world.lobby.rooms.by_code
        world.admin().send(f"CLOSE {code}")

    def test_no_move_is_told_twice(self):
        world = self.world()
        ann, bob = world.match()
        ann.send("MOVE A1")
        bob.read()
        self.close(world)
        self.assertHas(bob.last("state"), step=1, last=None, to_move=[])

    def test_guess_the_number_sends_no_unasked_answer(self):
        world = self.world(Guess)
        peer = Peer(world, world.service.factory(GuessProtocol))
        self.assertEqual(peer.send("START", "GUESS 0"), ["TOO_LOW"])
        self.close(world)
        self.assertEqual(peer.read(), [])

    def test_hangman_calls_no_wrong_guess_correct(self):
        world = self.world(Hangman)
        peer = JSONPeer(world, world.service.factory(HangmanProtocol))
        player = peer.send("user register Ann")[0]["data"]["uid"]
        room = peer.send(f"room create Fun {player} easy")[0]["data"]["uid"]
        game = peer.send(f"room start_game {room} {player}")[0]["data"]["uid"]
        peer.send(f"game guess_letter {game} {player} Q")
        self.close(world)
        changes = peer.last("GameFinished")["changes"]
        self.assertEqual(changes, [{"type": "game_ended", "winner": None}])
