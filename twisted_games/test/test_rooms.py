"""Rooms for a group of friends, and moves that are played once."""

from twisted_games.games.hangman.rules import Hangman
from twisted_games.test.games import Auction, Nim
from twisted_games.test.harness import WorldCase, kinds


class WaitingRoomTests(WorldCase):
    def test_it_says_what_one_is_joining_and_survives_a_restart(self):
        world = self.world(Nim, path=(path := self.path()))
        create = "CREATE stones=5 clock=90 private"
        ann, bob, _ = world.room("Ann", "Bob", "Cat", create=create)
        ann.send("KICK Cat", "BOT easy", "HOST Bob")
        before = bob.last("room")
        self.assertHas(before, options={"stones": "5"}, clock=90, private=True)
        world.crash()
        world = self.world(Nim, path=path, seed=1)
        bob = world.resume(bob)
        self.assertEqual(bob.last("room"), before)
        self.assertHas(bob.send("START")[0], players=before["players"], host="Bob")

    def test_its_link_lives_15_minutes_with_nobody_connected(self):
        world = self.world()
        [ann] = world.room("Ann")
        code = ann.code
        for _ in range(2):
            ann.drop()
            world.wait(899)
            ann = world.resume(ann)
            self.assertHas(ann.last("room"), room=code, host="Ann")
        ann.drop()
        world.wait(900)
        self.assertEqual(world.program().refusal(f"JOIN {code}"), "unknown_room")

    def test_when_its_host_keeps_a_person_waiting_that_person_hosts(self):
        world = self.world(Nim)
        [ann] = world.room("Ann")
        ann.send("BOT")
        ann.drop()
        world.wait(300)
        bob = world.program("Bob")
        _, away = bob.send(f"JOIN {ann.code}")
        self.assertHas(away, player="Ann", connected=False, seconds_left=600)
        world.wait(60)
        self.assertHas(bob.last("room"), host="Bob")
        self.assertEqual(kinds(bob.send("START"))[:2], ["start", "state"])

    def test_a_slow_one_keeps_its_hosts_seat_but_not_the_hosting_or_an_unused_link(
        self,
    ):
        world = self.world()
        ann, bob = world.room("Ann", "Bob", create="CREATE clock=86400")
        ann.drop()
        world.wait(2000)
        self.assertHas(bob.last("room"), host="Bob", players=["Ann", "Bob"])
        bob.drop()
        world.wait(900)
        self.assertEqual(world.lobby.rooms.by_id, {})

    def test_only_the_host_hands_it_over_and_only_to_a_person_with_a_seat(self):
        world = self.world(Nim)
        ann, bob = world.room("Ann", "Bob")
        world.program("Cat").send(f"WATCH {ann.code}")
        bot = ann.send("BOT")[-1]["players"][-1]
        self.assertEqual(bob.refusal("/HOST Bob"), "not_host")
        for name in "Ann", "Cat", "Dan", bot:
            self.assertEqual(ann.refusal(f"/HOST {name}"), "bad_arguments")
        ann.send("/host bob", "LEAVE")
        self.assertHas(bob.last("room"), host="Bob", players=["Bob", bot])

    def test_a_name_can_change_in_it_but_not_during_a_match(self):
        ann, bob = self.world().room("Ann", "Bob")
        self.assertEqual(bob.refusal("/RENAME ann"), "name_taken")
        self.assertEqual(kinds(ann.send("/RENAME Anna")), ["named", "room"])
        self.assertHas(bob.last("room"), host="Anna", players=["Anna", "Bob"])
        ann.send("START")
        self.assertEqual(bob.refusal("/RENAME Bobby"), "busy")

    def test_a_kick_holds_for_watching_too_and_over_a_return(self):
        world = self.world()
        ann, bob = world.room("Ann", "Bob")
        ann.send("KICK Bob")
        bob.drop()
        bob = world.resume(bob)
        bob.send("NAME Robert")
        for verb in "JOIN", "WATCH":
            self.assertEqual(bob.refusal(f"{verb} {ann.code}"), "kicked")


class SpectatorTests(WorldCase):
    def test_the_room_is_told_who_watches_at_most_once_a_second(self):
        world = self.world()
        ann, _ = world.match()
        crowd = [world.program(f"fan{number}") for number in range(60)]
        for fan in crowd:
            fan.send(f"WATCH {ann.code}")
        self.assertEqual(
            ann.read(), [{"event": "watchers", "count": 1, "names": ["fan0"]}]
        )
        crowd[0].drop()
        world.wait(5)
        [later] = ann.read()
        self.assertHas(later, count=59, names=[f"fan{n}" for n in range(1, 51)])

    def test_a_view_that_fails_for_them_costs_only_them(self):
        class Shy(Nim):
            def view(self, seat):
                return ["first", "second"][seat] if self.stones < 21 else "start"

        world, log = self.world(Shy), self.log()
        ann, bob = world.match()
        early = world.program()
        early.send(f"WATCH {ann.code}")
        ann.send("MOVE 1")
        self.assertIn("cannot show", early.last("state")["view"][0]["text"])
        self.assertEqual(world.program().refusal(f"WATCH {ann.code}"), "unwatchable")
        self.assertHas(bob.send("MOVE 1")[-1], step=2, to_move=[0])
        self.assertIn("TypeError", log[0])


class BetweenMatchesTests(WorldCase):
    def test_a_spectator_takes_a_free_seat_and_plays_the_rematch(self):
        world = self.world()
        ann, bob = world.match()
        cat = world.program("Cat")
        cat.send(f"WATCH {ann.code}")
        bob.send("RESIGN")
        self.assertEqual(cat.refusal(f"JOIN {ann.code}"), "room_full")
        bob.send("LEAVE")
        cat.read()
        self.assertHas(cat.send(f"JOIN {ann.code}")[0], players=["Ann", "Cat"])
        self.assertNotIn("start", world.resume(cat).latest)
        ann.send("REMATCH")
        cat = world.resume(cat)
        self.assertHas(cat.send("REMATCH")[1], players=["Cat", "Ann"], seat=0)

    def test_a_rematch_waits_for_one_who_asked_and_dropped(self):
        world = self.world()
        ann, bob = world.match()
        ann.send("RESIGN", "REMATCH")
        ann.drop()
        self.assertEqual(kinds(bob.send("REMATCH"))[-1], "rematch")
        world.store.broken = True
        self.assertIn("end", world.resume(ann).latest)
        world.store.broken = False
        world.wait(1)
        self.assertEqual(kinds(bob.read()), ["presence", "start", "state"])

    def test_a_departure_withdraws_all_requests(self):
        ann, bob = self.world(Hangman).match()
        bob.send("RESIGN")
        ann.send("RESIGN", "REMATCH")
        bob.send("LEAVE")
        withdrawn, room = ann.read()
        self.assertEqual((withdrawn["asked"], room["players"]), ([], ["Ann"]))


class AtTests(WorldCase):
    def test_a_move_sent_again_after_a_drop_is_stale(self):
        class Greedy(Nim):
            def next_turn(self):
                pass

        world = self.world(Greedy)
        ann, _ = world.match()
        ann.send("/AT 0 1")
        ann = world.resume(ann)
        for step in 0, 2, -1:
            self.assertEqual(ann.refusal(f"/AT {step} 1"), "stale")
        self.assertHas(ann.send("at 1 1")[0], step=2)

    def test_the_moves_of_others_at_the_same_time_do_not_make_it_stale(self):
        ann, bob, cat = self.world(Auction).match("Ann", "Bob", "Cat")
        ann.send("/AT 0 5")
        cat.send("RESIGN")
        self.assertHas(bob.send("/AT 0 6")[-1], winners=[1])

    def test_it_is_stale_once_the_seat_has_stopped_being_to_move(self):
        class Snap(Nim):
            def setup(self):
                super().setup()
                self.to_move = {0, 1}

            def next_turn(self):
                self.to_move = {0} if 1 in self.to_move else {0, 1}

        ann, bob = self.world(Snap).match()
        ann.send("MOVE 1")
        self.assertEqual(bob.refusal("/AT 1 1"), "not_your_turn")
        ann.send("MOVE 1")
        self.assertEqual(bob.refusal("/AT 0 1"), "stale")

    def test_it_needs_a_step_and_a_move(self):
        ann, _ = self.world().match()
        for line in "/AT", "/AT 0", "/AT A1", "/AT x A1", f"/AT {'9' * 99} A1":
            self.assertEqual(ann.refusal(line), "bad_arguments")

    def test_new_commands_take_no_word_from_a_game(self):
        class Echo(Nim):
            def parse(self, seat, text):
                return text

            def play(self, seat, move):
                pass

        person = self.world(Echo).person()
        person.send("BOT")
        for text in "at 0 home", "host Bob", "rename it":
            self.assertEqual(person.send(text)[0], f"You played {text}.")
        self.assertEqual(person.send("/at 3 home")[0], "You played home.")
