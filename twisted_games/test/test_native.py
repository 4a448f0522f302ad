"""The native protocol's commands."""

from twisted_games.games.guess.rules import Guess
from twisted_games.games.tictactoe.rules import TicTacToe
from twisted_games.test.games import Nim
from twisted_games.test.harness import WorldCase, alternate, kinds


class ArrivalTests(WorldCase):
    def test_connecting_joins_nothing(self):
        world = self.world()
        world.person()
        self.assertEqual(
            world.program().send("PLAY"), [{"event": "waiting", "game": "tictactoe"}]
        )

    def test_hello_names_the_guest_and_the_games(self):
        ann = self.world(TicTacToe, Nim).program()
        self.assertHas(
            ann.latest["hello"], protocol=1, name="guest-1", games=["tictactoe", "nim"]
        )

    def test_games_lists_players_and_choices(self):
        nim, guess = self.world(Nim, Guess).program().send("GAMES")[0]["games"]
        self.assertEqual(
            nim,
            {
                "game": "nim",
                "description": "Take one to three stones.",
                "players": [2, 3, 4],
                "choices": {"stones": ["21", "5"]},
                "levels": ["easy", "hard"],
            },
        )
        self.assertIs(guess["bots"], False)

    def test_mistakes_get_their_codes(self):
        ann = self.world(TicTacToe, Nim, Guess).program()
        for line, code in {
            "A1": "unknown_command",
            "PLAY": "bad_arguments",
            "PLAY go": "unknown_game",
            "PLAY nim stones=6": "bad_arguments",
            "PLAY nim size=5": "bad_arguments",
            "CREATE nim clock=soon": "bad_arguments",
            "BOT guessgame": "bad_arguments",
            "JOIN": "bad_arguments",
            "PING twice": "bad_arguments",
            "JOIN AAAAA": "unknown_room",
            "REPLAY nothing": "unknown_match",
            **dict.fromkeys(["LEAVE", "SAY hi", "LOOK", "MOVE A1"], "not_playing"),
        }.items():
            self.assertEqual(ann.refusal(line), code, line)

    def test_help_ping_and_quit(self):
        ann = self.world().program()
        self.assertEqual(
            kinds(ann.send("", "/help", "ping", "QUIT")), ["help", "pong", "bye"]
        )
        self.assertTrue(ann.closed)


def done(id):
    return {"event": "done", "id": id}


class IdTests(WorldCase):
    def test_done_follows_all_of_a_commands_events_and_goes_only_to_its_sender(self):
        ann, bob = self.world().match()
        answer = ann.send("/ID a-1 RESIGN")
        self.assertEqual(kinds(answer), ["state", "end", "done"])
        self.assertEqual(answer[-1], done("a-1"))
        self.assertEqual(kinds(bob.read()), ["state", "end"])

    def test_a_move_and_its_done_are_one_write(self):
        ann, _ = self.world().match()
        writes = []
        ann.transport.write = writes.append
        ann.send("/ID 1 MOVE B2")
        self.assertEqual([len(data.splitlines()) for data in writes], [2])

    def test_a_line_that_has_no_other_answer_gets_done(self):
        ann = self.world().program()
        answer = ann.send("/ID 1 /PACE", "/ID 2", "/ID 3 ")
        self.assertEqual(answer, [done("1"), done("2"), done("3")])

    def test_done_follows_every_kind_of_refusal(self):
        world = self.world()
        ann, _ = world.match()
        world.store.broken = True
        for line, code in {
            "DANCE": "unknown_command",
            "/ID 8 PING": "unknown_command",
            "JOIN": "bad_arguments",
            "SAY " + "x" * 100_000: "too_long",
            "MOVE D4": "illegal_move",
            "MOVE B2": "not_saved",
            "REPLAY nothing": "unknown_match",
        }.items():
            error, last = ann.send_and_wait(f"/ID 7 {line}")
            self.assertEqual((error["code"], last), (code, done("7")))
            self.assertEqual(ann.refusal("DANCE"), "unknown_command")

    def test_lines_that_arrive_together_are_answered_in_order(self):
        ann = self.world().program()
        ann.write(b"/ID 1 HELP\n/ID 2 DANCE\nPING\n/ID 3\n/ID 4 PING\n")
        self.assertEqual(
            [event.get("id", event["event"]) for event in ann.read()],
            ["help", "1", "error", "2", "pong", "3", "pong", "4"],
        )

    def test_a_bad_id_is_refused_and_its_command_is_not_carried_out(self):
        ann = self.world().program()
        for id in "", "x" * 41, "é", 'a"b':
            self.assertEqual(ann.refusal(f"/ID {id} PING"), "bad_arguments")
        self.assertEqual(kinds(ann.send(f"/ID {'x' * 40} PING")), ["pong", "done"])

    def test_bye_is_the_last_event_even_with_an_id(self):
        ann = self.world().program()
        self.assertEqual(kinds(ann.send("/ID 1 QUIT")), ["bye"])
        self.assertTrue(ann.closed)

    def test_text_mode_has_no_ids(self):
        ann = self.world().person()
        ann.read()
        self.assertEqual(ann.send("/ID 1 PING"), ["ID is not a command. Type HELP."])

    def test_after_a_drop_hello_has_the_id_of_the_last_command_that_did_something(self):
        world = self.world()
        ann, _ = world.match()
        ann.send("/ID moved MOVE B2", "/ID said SAY hello")
        ann.send("/ID refused MOVE A1", "/ID asked PING", "SAY with no id")
        ann.drop()
        for _ in range(2):
            again = world.program()
            hello, *_, last = again.send(f"/ID back RESUME {ann.token}")
            self.assertEqual((hello["last_command_id"], last), ("said", done("back")))

    def test_a_command_that_could_not_be_saved_leaves_the_id_as_it_was(self):
        world = self.world()
        ann, _ = world.match()
        ann.send("/ID said SAY hello")
        world.store.broken = True
        ann.send("/ID moved MOVE B2")
        self.assertHas(ann.send("JSON")[0], last_command_id="said")

    def test_a_restart_forgets_the_id(self):
        path = self.path()
        world = self.world(path=path)
        ann, _ = world.match()
        ann.send("/ID moved MOVE B2")
        world.crash()
        ann = self.world(path=path, seed=1).resume(ann)
        self.assertNotIn("last_command_id", ann.last("hello"))
        self.assertEqual(ann.last("story")["moved"], 1)


class QueueTests(WorldCase):
    def test_those_who_ask_for_the_same_are_seated_in_order_of_arrival(self):
        world = self.world(Nim)
        ann, bob, cat = map(world.program, ["Ann", "Bob", "Cat"])
        ann.send("PLAY")
        self.assertEqual(kinds(bob.send("PLAY stones=5")), ["waiting"])
        start, state = cat.send("PLAY nim STONES=21")
        self.assertHas(start, game="nim", players=["Ann", "Cat"], seat=1)
        self.assertHas(state, step=0, last=None, to_move=[0], moves=[])

    def test_one_who_waits_may_leave_or_take_a_bot(self):
        ann = self.world(Nim, TicTacToe).program()
        ann.send("PLAY nim stones=5")
        self.assertEqual(ann.refusal("PLAY nim"), "busy")
        self.assertEqual(ann.send("LEAVE"), [{"event": "left", "reason": "left"}])
        _, start, state = ann.send("PLAY nim stones=5", "BOT easy")
        self.assertHas(start, game="nim", seat=0)
        self.assertEqual(state["view"], [{"facts": {"stones": 5}}])


class RoomTests(WorldCase):
    def test_joining_tells_every_member(self):
        world = self.world()
        [ann] = world.room("Ann")
        room = {
            "event": "room",
            "room": ann.code,
            "game": "tictactoe",
            "host": "Ann",
            "players": ["Ann", "Bob"],
            "title": "Tic-tac-toe",
            "rated": False,
            "unrated": "guest",
        }
        self.assertEqual(world.program("Bob").send(f"join {ann.code.lower()}"), [room])
        self.assertEqual(ann.read(), [room])
        self.assertEqual(world.program().refusal(f"JOIN {ann.code}"), "room_full")

    def test_only_the_host_starts_and_kicks(self):
        ann, bob = self.world().room("Ann", "Bob")
        for line in "START", "KICK Ann", "BOT":
            self.assertEqual(bob.refusal(line), "not_host")
        self.assertEqual(bob.refusal("NAME Robert"), "busy")
        self.assertEqual(ann.refusal("KICK Ann"), "bad_arguments")
        self.assertEqual(ann.send("KICK bob")[0]["players"], ["Ann"])
        self.assertEqual(bob.read(), [{"event": "left", "reason": "kicked"}])
        self.assertEqual(ann.refusal("START"), "not_enough_players")

    def test_a_host_who_leaves_closes_a_waiting_room(self):
        ann, bob = self.world().room("Ann", "Bob")
        ann.send("LEAVE")
        self.assertEqual(bob.read(), [{"event": "left", "reason": "closed"}])
        self.assertEqual(bob.refusal(f"JOIN {ann.code}"), "unknown_room")

    def test_a_started_room_is_full_and_busy(self):
        world = self.world(Nim)
        ann, _ = world.match()
        self.assertEqual(world.program().refusal(f"JOIN {ann.code}"), "room_full")
        for line in "START", "REMATCH", "PLAY", "CREATE", "BOT":
            self.assertEqual(ann.refusal(line), "busy")

    def test_rooms_lists_the_newest_hundred_that_are_not_private(self):
        world = self.world()
        for number in range(100):
            world.room(f"host {number}")
        ann, _ = world.match()
        world.room("Cat", create="CREATE private")
        [listing] = ann.send("ROOMS")
        self.assertEqual((listing["total"], len(listing["rooms"])), (101, 100))
        self.assertEqual(
            listing["rooms"][0],
            {
                "room": ann.code,
                "game": "tictactoe",
                "players": ["Ann", "Bob"],
                "playing": True,
            },
        )


class MatchTests(WorldCase):
    def test_a_move_gives_everyone_a_state(self):
        ann, bob = self.world(move_time=0).match()
        ann.send("MOVE 2 b")
        grid = [[".", ".", "."], [".", "#", "."], [".", ".", "."]]
        pieces = [[None] * 3, [None, {"shape": "cross", "text": "#"}, None], [None] * 3]
        board = {"grid": grid, "rows": [*"ABC"], "columns": [*"123"], "pieces": pieces}
        cross = {"shape": "cross", "text": "#"}
        ring = {"shape": "ring", "text": "O"}
        you = {"seats": [{"piece": cross}, {"piece": ring}], "text": "You are: O"}
        self.assertEqual(
            bob.read(),
            [
                {
                    "event": "state",
                    "step": 1,
                    "last": {"seat": 0, "move": "B2"},
                    "to_move": [1],
                    "moves": ["A1", "A2", "A3", "B1", "B3", "C1", "C2", "C3"],
                    "notes": [],
                    "view": [board, you],
                }
            ],
        )
        self.assertEqual(bob.send("LOOK"), [bob.latest["state"]])

    def test_a_wrong_move_is_told_only_to_whoever_made_it(self):
        ann, bob = peers = self.world().match()
        alternate(peers, "B2")
        self.assertEqual(ann.refusal("MOVE A1"), "not_your_turn")
        self.assertEqual(
            [(e["code"], e["message"]) for e in bob.send("MOVE b2", "MOVE D4")],
            [
                ("illegal_move", "B2 is already taken."),
                ("illegal_move", "D4 is not on the board."),
            ],
        )
        self.assertEqual(ann.read(), [])

    def test_resigning_is_a_step_and_keeps_the_room(self):
        ann, bob = self.world().match()
        state, end = ann.send("RESIGN")
        self.assertHas(state, step=1, last={"seat": 0, "move": None}, to_move=[])
        tally = [{"player": "Ann", "wins": 0}, {"player": "Bob", "wins": 1}]
        self.assertEqual(
            end, {"event": "end", "winners": [1], "reason": "resigned", "tally": tally}
        )
        self.assertEqual(kinds(bob.send("SAY gg")), ["state", "end", "chat"])
        self.assertEqual(kinds(ann.read()), ["chat"])

    def test_with_three_players_the_match_outlives_one_who_quits(self):
        ann, bob, cat = self.world(Nim).match("Ann", "Bob", "Cat")
        ann.send("QUIT")
        self.assertHas(bob.last("state"), step=1, to_move=[1])
        cat.send("LEAVE")
        self.assertHas(bob.last("end"), winners=[1], reason="left")

    def test_a_rematch_needs_everyone_and_rotates_the_seats(self):
        ann, bob = peers = self.world().match()
        first = ann.latest["start"]["match"]
        alternate(peers, "A1 B1 A2 B2 A3")
        self.assertEqual(ann.send("REMATCH"), [{"event": "rematch", "asked": ["Ann"]}])
        self.assertEqual(
            kinds(bob.send("REMATCH")), ["rematch", "rematch", "start", "state"]
        )
        self.assertHas(ann.last("start"), players=["Bob", "Ann"], seat=1, room=ann.code)
        self.assertNotEqual(ann.latest["start"]["match"], first)

    def test_after_the_end_a_player_goes_elsewhere_without_leave(self):
        ann, bob = self.world().match()
        ann.send("RESIGN")
        self.assertEqual(kinds(ann.send("PLAY")), ["waiting"])
        self.assertEqual(bob.refusal("REMATCH"), "not_enough_players")

    def test_a_spectator_sees_the_match_and_is_heard_only_by_spectators(self):
        world = self.world()
        ann, _ = world.room("Ann", "Bob")
        cat, dan = world.program("Cat"), world.program("Dan")
        self.assertEqual(kinds(cat.send(f"WATCH {ann.code}")), ["room", "watchers"])
        ann.send("START", "MOVE A1")
        start, state, *_ = dan.send(f"WATCH {ann.code}")
        self.assertEqual((start["seat"], state["step"], state["moves"]), (None, 1, []))
        self.assertEqual(cat.refusal("MOVE B2"), "not_playing")
        cat.send("SAY B2 wins")
        self.assertEqual((kinds(dan.read()), ann.read()), (["chat"], []))
        ann.send("SAY hello", "RESIGN")
        self.assertEqual(kinds(cat.send("SAY oh")), ["chat", "state", "end", "chat"])
        self.assertEqual(kinds(ann.read()), ["chat"])


class ClockTests(WorldCase):
    def test_a_player_is_warned_and_then_runs_out_of_time(self):
        world = self.world(move_time=30)
        ann, bob = world.match()
        world.wait(15)
        self.assertEqual(ann.send("MOVE A1")[0]["seconds_left"], 30)
        bob.read()
        world.wait(19)
        self.assertEqual(bob.read(), [])
        world.wait(1)
        self.assertEqual(
            bob.read(),
            [{"event": "notice", "code": "clock", "message": "10 seconds left."}],
        )
        self.assertEqual(bob.send("LOOK")[0]["seconds_left"], 10)
        world.wait(9)
        self.assertEqual(ann.read(), [])
        world.wait(1)
        self.assertHas(ann.last("end"), winners=[0], reason="timeout")

    def test_a_refused_move_gains_no_time(self):
        world = self.world()
        ann, _ = world.match(create="CREATE clock=5")
        world.wait(4)
        ann.send("MOVE Z9")
        world.wait(1)
        self.assertHas(ann.last("end"), winners=[1], reason="timeout")

    def test_no_clock_runs_while_nobody_else_waits(self):
        world = self.world(move_time=30)
        ann = world.program()
        self.assertNotIn("seconds_left", ann.send("BOT easy")[1])
        world.wait(100)
        self.assertEqual(ann.read(), [])
