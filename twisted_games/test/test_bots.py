from queue import Queue
from random import Random
from threading import current_thread

from twisted_games.engine.bots import own_move
from twisted_games.engine.match import Match
from twisted_games.engine.search import Search
from twisted_games.games.hangman.rules import Hangman
from twisted_games.server.bots import turns as thinking
from twisted_games.test.games import Nim, Race
from twisted_games.test.harness import WorldCase, kinds


def begun(game, source=None, **options):
    match = Match(game, ("Ann", "Bob"), options, source or Random(0))
    match.begin()
    return match


class BotTests(WorldCase):
    def test_the_default_bot_searches_and_finds_the_winning_line(self):
        for seed in range(5):
            ann = self.world(Nim, seed=seed).program()
            ann.send("BOT stones=5", "MOVE 2")
            self.assertEqual(ann.latest["end"]["winners"], [1])

    def test_a_host_adds_bots_and_they_agree_to_a_rematch(self):
        [ann] = self.world(Nim).room("Ann")
        self.assertEqual(len(ann.send("BOT easy", "BOT easy")[1]["players"]), 3)
        ann.send("START", "RESIGN")
        self.assertEqual(ann.latest["end"]["reason"], "finished")
        self.assertEqual(kinds(ann.send("REMATCH"))[:3], ["rematch", "start", "state"])

    def test_a_match_with_no_person_left_ends(self):
        world = self.world(Nim)
        [ann] = world.room("Ann")
        ann.send("BOT easy", "BOT easy", "START", "QUIT")
        self.assertEqual(
            (world.lobby.rooms.by_id, world.lobby.roster.by_name), ({}, {})
        )
        [past] = world.program().send("HISTORY")[0]["matches"]
        self.assertEqual(past["reason"], "left")

    def test_a_search_neither_sees_nor_uses_up_the_matchs_draws(self):
        source = Random(1)
        match = begun(Race, source)
        match.move(0, "roll")
        before, places = source.getstate(), list(match.rules.places)
        search = Search(match, 1, Random(2))
        for _ in search.run(300):
            pass
        self.assertEqual(search.best(), "roll")
        self.assertEqual((source.getstate(), match.rules.places), (before, places))
        self.assertEqual(match.context.dice.drawn, 0)

    def test_a_games_own_bot_gets_what_a_network_bot_gets(self):
        states = []

        class Own(Nim):
            @staticmethod
            def bot(state, random):
                states.append(state)
                return "3"

        world = self.world(Own)
        ann = world.program()
        ann.send("CREATE clock=30", "BOT", "START", "MOVE 1")
        world.reactor.wait_for_thread()
        self.assertEqual(ann.last("state")["last"], {"seat": 1, "move": "3"})
        self.assertHas(
            vars(states[0]),
            seat=1,
            seconds_left=30,
            step=1,
            last={"seat": 0, "move": "1"},
            moves=["1", "2", "3"],
            view=[{"facts": {"stones": 20}}],
        )

    def test_an_own_bot_in_an_endless_loop_is_stopped(self):
        class Endless(Nim):
            @staticmethod
            def bot(state, random):
                threads.put(current_thread())
                while True:
                    pass

        threads = Queue()
        world = self.world(Endless)
        ann = world.program()
        ann.send("BOT", "MOVE 1")
        self.assertEqual(kinds(ann.send("PING")), ["pong"])
        thread = threads.get(timeout=60)
        world.wait(int(thinking.BOT_SECONDS))
        self.assertEqual(ann.last("end")["reason"], "error")
        thread.join(60)
        self.assertFalse(thread.is_alive())

    def test_many_players_who_leave_their_bots_thinking_stop_nobody_elses(self):
        world = self.world()
        world.program().send(*["BOT", "MOVE A1", "LEAVE"] * 500)
        ann = world.program()
        ann.send("BOT", "MOVE A1")
        while ann.last("state")["step"] < 2:
            world.reactor.wait_for_thread()
        self.assertEqual(ann.latest["state"]["last"], {"seat": 1, "move": "B2"})

    def test_a_bot_still_moves_if_what_ended_its_turn_is_not_saved(self):
        world = self.world(Nim)
        ann = world.program()
        ann.send("BOT")
        commit = world.store.commit

        def resign_while_the_bot_thinks():
            world.store.broken = True
            ann.write(b"RESIGN\n")

        def commit_once(changes):
            commit(changes)
            world.store.commit = commit
            world.reactor.callLater(0, resign_while_the_bot_thinks)

        world.store.commit = commit_once
        self.assertEqual(ann.send("MOVE 1")[-1]["code"], "not_saved")
        world.store.broken = False
        world.wait(2)
        self.assertEqual(ann.last("state")["step"], 2)

    def test_hangmans_bot_picks_by_frequency_among_the_words_that_fit(self):
        class Few(Hangman):
            word_list = (
                "BAKE",
                "CAKE",
                "LAKE",
                "SALT",
                "QUIZZED",
                "QUIZZES",
                "QUIZZER",
            )

            def setup(self):
                super().setup()
                self.word = "CAKE"

        match = begun(Few, difficulty="easy")
        self.assertEqual(own_move(Few, 0, match.state(0), Random(0)), "A")
        match.move(0, "A")
        self.assertIn(own_move(Few, 0, match.state(0), Random(0)), ["K", "E"])
