"""A game that changes between two runs of the server."""

from twisted_games import Rules
from twisted_games.engine.catalogue import BadGame, validate, version
from twisted_games.test.games import Nim, Race
from twisted_games.test.harness import WorldCase, alternate, kinds


class Redrawn(Nim):
    def view(self, seat):
        return {"pebbles": self.stones}


class Stingy(Nim):
    def legal_moves(self, seat):
        return ["1"]


class Second(Nim, version=2):
    pass


class Unlucky(Nim):
    def play(self, seat, move):
        self.random.random()
        super().play(seat, move)


class Hasty(Nim):
    def next_turn(self):
        self.finish()


class Misere(Nim):
    def finish(self, winners):
        super().finish({0, 1} - {*winners})


class NewRulesTests(WorldCase):
    def setUp(self):
        self.file, self.runs = self.path(), 0
        self.server = self.world(Nim, path=self.file)
        self.ann, self.bob = self.server.match(create="CREATE stones=5")
        self.match = self.ann.latest["start"]["match"]
        self.ann.send("MOVE 2")

    def restart(self, *games):
        self.server.crash()
        self.runs += 1
        self.server = self.world(*games, path=self.file, seed=self.runs)
        return self.server

    def test_a_redrawn_match_goes_on_and_players_and_log_are_told_once(self):
        log = self.log()
        bob = self.restart(Redrawn).resume(self.bob)
        self.assertHas(bob.last("state"), view=[{"facts": {"pebbles": 3}}])
        self.assertHas(bob.last("notice"), code="updated")
        self.assertNotIn("notice", self.server.resume(bob).latest)
        bob = self.restart(Redrawn).resume(self.bob)
        self.assertNotIn("notice", bob.latest)
        self.assertEqual(sum("game was updated" in line for line in log), 1)
        self.assertHas(bob.send("MOVE 3")[-1], winners=[1])
        replay = bob.ask_the_store(f"REPLAY {self.match}")
        self.assertEqual((len(replay["states"]), "why" in replay), (3, False))

    def test_a_match_that_cannot_go_on_waits_for_its_old_rules(self):
        for game in Stingy, Second, Unlucky, Hasty, Race:
            log = self.log()
            stranger = self.restart(game).program()
            self.assertIn(f"Match {self.match} of nim is set aside", log[0])
            for line in f"RESUME {self.bob.token}", f"JOIN {self.bob.code}":
                self.assertEqual(stranger.refusal(line), "set_aside")
            self.server.wait(400)
        bob = self.restart(Nim).resume(self.bob)
        self.assertHas(bob.send("MOVE 3")[-1], winners=[1])

    def test_a_waiting_room_outlives_a_start_without_its_game(self):
        [cat] = self.server.room("Cat")
        self.assertEqual(
            self.restart(Race).program().refusal(f"JOIN {cat.code}"), "set_aside"
        )
        self.assertHas(self.restart(Nim).resume(cat).last("room"), room=cat.code)

    def test_a_programs_own_token_is_kept_for_it_too(self):
        heard = []
        self.restart(Second).service.session(heard.append, token=self.bob.token)
        self.server.turn()
        self.assertNotEqual(heard[0].token, self.bob.token)
        self.assertEqual(heard[1].code, "set_aside")

    def test_it_comes_back_though_its_names_were_taken_meanwhile(self):
        [namesake] = self.restart(Second).room("Bob")
        self.restart(Nim)
        bob, namesake = self.server.resume(self.bob), self.server.resume(namesake)
        self.assertEqual(kinds(namesake.send("LOOK")), ["room"])
        self.assertHas(bob.send("MOVE 3")[-1], winners=[1])
        self.assertEqual(
            bob.refusal(f"JOIN {namesake.latest['room']['room']}"), "name_taken"
        )

    def test_a_replay_ends_with_its_stored_result_whatever_the_rules_now_say(self):
        class Endless(Nim):
            def finish(self, winners):
                self.stones = 9

        self.bob.send("MOVE 3")
        for game, steps in (Misere, [0, 1, 2]), (Endless, [0, 1, 2, 2]):
            world = self.restart(game)
            replay = world.program().ask_the_store(f"REPLAY {self.match}")
            self.assertHas(replay, winners=[1], reason="finished", why=None)
            self.assertEqual([state["step"] for state in replay["states"]], steps)
            self.assertEqual(replay["states"][-1]["to_move"], [])
            self.assertHas(world.resume(self.bob).latest["end"], winners=[1])

    def test_a_replay_that_cannot_be_played_shows_the_end_and_says_why(self):
        self.bob.send("MOVE 3")
        for game in Stingy, Second, Unlucky, Hasty, Race:
            replay = self.restart(game).program().ask_the_store(f"REPLAY {self.match}")
            self.assertHas(replay, winners=[1], reason="finished")
            [state] = replay["states"]
            self.assertHas(state, step=2, view=[{"facts": {"stones": 0}}])
            self.assertIn("The rules of nim", replay["why"])

    def test_a_room_whose_last_match_no_longer_replays_waits_for_a_new_one(self):
        self.bob.send("MOVE 3")
        self.restart(Second)
        peers = [self.server.resume(peer) for peer in (self.ann, self.bob)]
        self.assertHas(peers[0].last("notice"), code="updated")
        self.assertHas(peers[0].send("ROOMS")[-1], total=0)
        peers[0].send("START")
        alternate(peers, "2 3")
        self.assertHas(peers[0].last("end"), winners=[1])


class VersionTests(WorldCase):
    def test_it_is_inherited_and_is_no_attribute(self):
        class Child(Second):
            version = "mine"

        self.assertEqual([version(game) for game in (Nim, Second, Child)], [1, 2, 2])
        self.assertRaises(BadGame, validate, type("Odd", (Nim,), {}, version="2"))
        self.assertRaises(TypeError, type, "Odd", (Nim,), {}, versoin=2)

    def test_a_mixin_keeps_its_own_keywords(self):
        class Tagged:
            def __init_subclass__(cls, version=None):
                cls.tag = version

        class Passing:
            def __init_subclass__(cls, **keywords):
                super().__init_subclass__(**keywords)

        for bases in (Rules, Tagged), (Tagged, Rules):
            game = type("Game", bases, {}, version="beta")
            self.assertEqual((game.tag, version(game)), ("beta", 1))
        for bases in (Rules, Passing), (Passing, Rules):
            self.assertEqual(version(type("Game", bases, {}, version=3)), 3)
