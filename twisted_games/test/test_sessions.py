"""Sessions in the server's own process."""

from twisted_games import Data, commands, events
from twisted_games.events import Refused
from twisted_games.lobby.referee import Referee
from twisted_games.test.games import Nim
from twisted_games.test.harness import WorldCase, alternate


def types(heard):
    found = [type(event).__name__ for event in heard]
    heard.clear()
    return " ".join(found)


class SessionTests(WorldCase):
    def open(self, world):
        heard = []
        session = world.service.session(heard.append)
        world.turn()
        return session, heard

    def test_it_begins_as_a_guest(self):
        _, [hello] = self.open(self.world(Nim))
        self.assertEqual(hello, events.Hello(1, "guest-1", hello.token, ("nim",), 3))

    def test_do_fires_after_the_commit_and_the_events(self):
        world = self.world(Nim)
        session, heard = self.open(world)
        heard.clear()
        done = session.do(commands.Bot("nim"))
        done.addCallback(lambda _: (world.store.commits, types(heard)))
        self.assertNoResult(done)
        world.turn()
        self.assertEqual(self.successResultOf(done), (1, "Start State"))

    def test_a_refusal_is_an_event_and_fails_only_its_own_deferred(self):
        world = self.world(Nim)
        session, heard = self.open(world)
        refused, named = session.do(commands.Start()), session.do(commands.Name("Ann"))
        world.turn()
        error = self.failureResultOf(refused, Refused).value
        self.successResultOf(named)
        self.assertEqual(error.code, "not_playing")
        self.assertEqual(
            heard[1:], [events.Error(error.code, error.message), events.Named("Ann")]
        )

    def test_answers_from_the_store_keep_their_order(self):
        world = self.world(Nim)
        session, heard = self.open(world)
        for command in commands.History(), commands.Ping(), commands.Help():
            session.send(command)
        world.turn()
        self.assertEqual(types(heard), "Hello History Pong Help")

    def test_close_keeps_the_place_and_refuses_more(self):
        world = self.world(Nim)
        session, heard = self.open(world)
        session.send(commands.Create("nim"))
        session.close()
        closed = self.failureResultOf(session.do(commands.Ping()), Refused)
        self.assertEqual(closed.value.code, "closed")
        again, told = self.open(world)
        again.send(commands.Resume(heard[0].token))
        world.turn()
        self.assertEqual((types(heard), types(told)), ("Hello", "Hello Hello Room"))
        self.assertEqual(world.service.session_count, 1)

    def test_what_is_not_a_command_is_a_type_error(self):
        session, _ = self.open(self.world(Nim))
        self.assertRaises(TypeError, session.send, "PLAY")
        self.assertRaises(TypeError, session.send, commands.Play)
        self.assertRaises(TypeError, commands.Move, 3)

    def test_a_receiver_that_raises_costs_nobody_else_an_event(self):
        world = self.world(Nim)
        world.service.session(lambda event: 1 / 0).send(commands.Play())
        world.turn()
        other = world.program()
        self.assertEqual(other.send("PLAY")[-1]["step"], 0)
        self.assertEqual(len(self.flushLoggedErrors(ZeroDivisionError)), 4)

    def test_a_command_that_raises_by_mistake_is_taken_back_alone(self):
        world, show = self.world(), Referee.show
        ann, bob = world.match("Ann", "Bob")
        others = world.match("Cat", "Dan") + world.match("Eve", "Fay")

        def faulty(referee, room, match):
            show(referee, room, match)
            if "Ann" in room.names:
                raise KeyError("after the move, its record and its events")

        patch = self.patch(Referee, "show", faulty)
        for peer in others[0], ann, others[2]:
            peer.write(b"MOVE B2\n")
        self.assertEqual([e["code"] for e in ann.read()], ["server_error"])
        self.assertEqual(bob.read(), [])
        for peer in others:
            self.assertEqual([state["step"] for state in peer.read()], [1])
        self.assertEqual(len(self.flushLoggedErrors(KeyError)), 1)
        patch.restore()
        alternate([ann, bob], "A1 B2 A2 B1 A3")
        [replay] = ann.send(f"REPLAY {ann.last('start')['match']}")
        self.assertEqual(replay["states"][1]["last"], {"seat": 0, "move": "A1"})

    def test_on_result_gets_each_saved_match_as_the_history_lists_it(self):
        results = []
        world = self.world(on_result=results.append)
        ann, _ = world.match()
        world.store.broken = True
        ann.send("RESIGN")
        self.assertEqual(results, [])
        world.store.broken = False
        ann.send("RESIGN")
        session, heard = self.open(world)
        session.send(commands.History())
        world.turn()
        self.assertEqual([result.winners for result in results], [(1,)])
        self.assertEqual(heard[-1], events.History(tuple(results)))

    def test_a_stop_from_within_a_delivery_loses_nothing(self):
        results, stopped = [], []
        world = self.world(Nim, on_result=results.append)
        (ann, _), (bob, heard) = self.open(world), self.open(world)
        for session in ann, bob:
            session.send(commands.Play())
        world.turn()
        heard.clear()
        pinged, resigned = ann.do(commands.Ping()), bob.do(commands.Resign())
        pinged.addCallback(lambda _: world.service.stopService())
        pinged.addCallback(stopped.append)
        world.turn()
        self.successResultOf(resigned)
        self.assertEqual((len(results), stopped), (1, [None]))
        self.assertEqual(types(heard), "State End Notice")

    def test_a_token_is_one_player_even_if_transient(self):
        world, heard = self.world(Nim), []
        for _ in range(2):
            world.service.session(heard.append, transient=True, token="mine")
            world.turn()
        self.assertEqual(types(heard), "Hello Left Hello")

    def test_no_receiver_can_change_what_another_gets(self):
        world = self.world(Nim)
        for _ in range(2):
            session, heard = self.open(world)
            session.send(commands.Games())
            world.turn()
            self.assertEqual(heard[-1].games[0].choices.pop("stones"), ("21", "5"))


class ViewTests(WorldCase):
    def test_data_is_merged_never_drawn_and_as_secret_as_the_view(self):
        class Secretive(Nim):
            def view(self, seat):
                return [Data(stones=self.stones), "Nim", Data(mine={"seat": [seat]})]

        world = self.world(Secretive)
        for seat, peer in enumerate(world.match()):
            data = {"stones": 21, "mine": {"seat": [seat]}}
            self.assertHas(peer.last("state"), view=[{"text": "Nim"}], data=data)
        self.assertNotIn("stones", "".join(world.person().send("BOT")))

    def test_with_no_data_the_key_is_left_out(self):
        self.assertNotIn("data", self.world(Nim).match()[0].last("state"))

    def test_rules_may_assign_their_view(self):
        class Phased(Nim):
            def setup(self):
                super().setup()
                self.view = self.own_view

            def own_view(self, seat):
                return f"seat {seat}"

        views = [peer.last("state")["view"] for peer in self.world(Phased).match()]
        self.assertEqual(views, [[{"text": "seat 0"}], [{"text": "seat 1"}]])
