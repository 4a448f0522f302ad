"""Hangman's own wire format."""

from twisted_games import events
from twisted_games.events import Refused
from twisted_games.games.hangman.plugin import HangmanFactory
from twisted_games.games.hangman.requests import read_request
from twisted_games.games.hangman.rules import Hangman
from twisted_games.test.harness import JSONPeer, WorldCase, kinds


class Banana(Hangman):
    word_list = ("BANANA",)


class HangmanCase(WorldCase):
    def setUp(self):
        self.file = self.path()
        self.place = self.world(Banana, path=self.file)

    def connect(self):
        return JSONPeer(self.place, HangmanFactory(None, self.place.service))

    def register(self, name):
        peer = self.connect()
        peer.id = peer.send(f"user register {name}")[0]["data"]["uid"]
        return peer

    def room(self, *names, difficulty="hard"):
        host, *others = peers = [self.register(name) for name in names]
        [created] = host.send(f"room create Our room {host.id} {difficulty}")
        for peer in peers:
            peer.room = f"{created['data']['uid']} {peer.id}"
        for other in others:
            other.send(f"room join {other.room}")
        for peer in peers:
            peer.read()
        return peers

    def game(self, *names):
        peers = self.room(*names)
        peers[0].send(f"room start_game {peers[0].room}")
        for peer in peers:
            peer.game = f"{peer.last('GameStarted')['data']['uid']} {peer.id}"
        return peers

    def guess(self, peer, text):
        peer.read()
        kind = "letter" if len(text) == 1 else "word"
        return peer.send(f"game guess_{kind} {peer.game} {text}")


def lives(name, left, state):
    change = {"type": "player_state_changed", "player": name}
    return {**change, "remaining_chances": left, "state": state}


def turn(name):
    return {"type": "current_player_changed", "player": name}


class RoomTests(HangmanCase):
    def test_registering_gives_a_secret_id_and_logging_out_frees_the_name(self):
        ann = self.register("Ann Lee")
        self.assertRegex(ann.id, "^[A-Za-z0-9]{16}$")
        self.assertEqual(self.connect().refusal("player register ann lee"), "NameTaken")
        self.assertEqual(
            ann.send(f"player logout {ann.id}"),
            [{"event": "PlayerLoggedOut", "data": {}}],
        )
        self.assertEqual(kinds(ann.send("user register ann lee")), ["PlayerCreated"])

    def test_a_room_lists_its_creator_last(self):
        ann, bob = self.room("Ann", "Bob", difficulty="MÉDIO")
        cat, uid = self.register("Cat"), ann.room[:16]
        room = {"name": "Our room", "uid": uid, "difficulty": "Medio", "max_players": 6}
        self.assertEqual(
            cat.send("room list all")[0]["data"], [{**room, "current_count": 2}]
        )
        changed = {
            "event": "RoomChanged",
            "data": {**room, "players": ["Bob", "Cat", "Ann"]},
            "changes": [{"type": "player_joined", "player": "Cat"}],
        }
        self.assertEqual(cat.send(f"room join {uid} {cat.id}"), [changed])
        self.assertEqual((ann.read(), bob.read()), ([changed], [changed]))

    def test_kick_exit_and_the_creators_exit(self):
        ann, bob, cat, dan = self.room("Ann", "Bob", "Cat", "Dan")
        [changed] = ann.send(f"room kick {ann.room} 1")
        self.assertEqual(
            changed["changes"], [{"type": "player_kicked", "player": "Cat"}]
        )
        self.assertEqual(cat.read(), [{"event": "RoomDeleted", "data": {}}])
        self.assertEqual(
            bob.send(f"room exit {bob.room}")[1:],
            [{"event": "RoomExited", "data": {"success": True}}],
        )
        self.assertEqual(
            ann.read()[0]["changes"], [{"type": "player_left", "player": "Bob"}]
        )
        ann.send(f"user logout {ann.id}")
        self.assertEqual(kinds(dan.read())[-1], "RoomDeleted")

    def test_errors_have_their_names_in_their_order(self):
        ann, bob = self.room("Ann", "Bob")
        cat, uid, unknown = self.register("Cat"), ann.room[:16], "x" * 16
        full = self.room(*"UVWXYZ")[0].room[:16]
        for peer, line, error in [
            (cat, "dance", "InvalidCommand"),
            (cat, "room dance", "InvalidRequest"),
            (cat, f"room join {uid}", "InvalidRequest"),
            (cat, f"room create {'n' * 41} {cat.id} easy", "InvalidRequest"),
            (cat, f"room create n {unknown} brutal", "InvalidDifficulty"),
            (cat, f"room join {unknown} {unknown}", "PlayerNotFound"),
            (cat, f"room join {unknown} {cat.id}", "RoomNotFound"),
            (cat, f"room join {full} {cat.id}", "RoomFull"),
            (cat, f"room exit {uid} {cat.id}", "PlayerNotInTheRoom"),
            (cat, f"room exit {ann.room}", "PlayerOccupied"),
            (cat, "user register Other", "PlayerOccupied"),
            (cat, f"game exit {unknown} {cat.id}", "GameNotFound"),
            (bob, f"room create n {bob.id} easy", "PlayerOccupied"),
            (bob, f"room start_game {bob.room}", "UnauthorizedRequest"),
            (bob, f"room kick {bob.room} 0", "UnauthorizedRequest"),
            (ann, f"room kick {ann.room} 1", "InvalidIndex"),
            (ann, f"room kick {ann.room} -1", "InvalidIndex"),
            (ann, f"room kick {ann.room} one", "InvalidRequest"),
            (ann, f"room send_msg {ann.room} {'x' * 501}", "TooLong"),
        ]:
            self.assertEqual(peer.refusal(line), error, line)

    def test_a_started_room_is_gone_except_for_chat(self):
        ann, bob = self.game("Ann", "Bob")
        self.assertEqual(ann.send("room list all")[0]["data"], [])
        self.assertEqual(ann.refusal(f"room exit {ann.room}"), "RoomNotFound")
        ann.send(f"room send_msg {ann.room} good  luck")
        self.assertEqual(
            bob.read()[0]["data"], {"owner": "Ann", "message": "good  luck"}
        )


class GameTests(HangmanCase):
    def test_a_right_letter_keeps_the_turn_and_a_wrong_one_passes_it(self):
        ann, bob = self.game("Ann", "Bob")
        guessed = {"type": "player_guessed", "player": "Ann"}
        [right] = self.guess(ann, "á")
        self.assertEqual(
            right["changes"], [{**guessed, "letter": "A", "correct": True}]
        )
        [wrong] = self.guess(ann, "z")
        self.assertEqual(
            wrong,
            {
                "event": "GameChanged",
                "data": {
                    "uid": ann.game[:16],
                    "players": [
                        {"player": "Ann", "remaining_chances": 2},
                        {"player": "Bob", "remaining_chances": 3},
                    ],
                    "hidden_word": " A A A",
                    "letters_guessed": "AZ",
                    "current_player": 1,
                    "winner": None,
                },
                "changes": [
                    {**guessed, "letter": "Z", "correct": False},
                    lives("Ann", 2, "playing"),
                    turn("Bob"),
                ],
            },
        )
        self.assertEqual(bob.read(), [right, wrong])

    def test_refused_guesses_cost_nothing(self):
        ann, bob = self.game("Ann", "Bob")
        cat = self.register("Cat")
        self.guess(ann, "a")
        for peer, line, error in [
            (ann, f"game guess_letter {ann.game} Á", "LetterAlreadyGuessed"),
            (ann, f"game guess_letter {ann.game} ab", "InvalidRequest"),
            (ann, f"game guess_letter {ann.game} 7", "InvalidRequest"),
            (ann, f"game guess_word {ann.game} 123", "InvalidRequest"),
            (bob, f"game guess_letter {bob.game} b", "InvalidPlay"),
            (cat, f"game exit {ann.game[:16]} {cat.id}", "PlayerNotInTheGame"),
        ]:
            self.assertEqual(peer.refusal(line), error, line)
        self.assertEqual(
            self.guess(ann, "n")[0]["data"]["players"][0]["remaining_chances"], 3
        )

    def test_a_wrong_word_makes_a_spectator_and_the_last_player_must_still_win(self):
        ann, bob = self.game("Ann", "Bob")
        changed, out = self.guess(ann, "cabana")
        self.assertEqual(
            changed["changes"][1:], [lives("Ann", 0, "spectator"), turn("Bob")]
        )
        self.assertEqual(out, {"event": "PlayerEliminated", "data": {}})
        self.assertEqual(
            bob.send(f"game player_index {bob.game}")[-1]["data"], {"player_index": 1}
        )
        [finished] = self.guess(bob, "Ba-na na")
        self.assertHas(finished["data"], winner="Bob", hidden_word="BANANA")
        self.assertEqual(
            finished["changes"][-1], {"type": "game_ended", "winner": "Bob"}
        )
        self.assertEqual(ann.read(), [finished])
        self.assertEqual(
            kinds(bob.send(f"room create x {bob.id} easy")), ["RoomCreated"]
        )
        self.assertEqual(ann.read(), [])

    def test_with_nobody_left_there_is_no_winner_and_the_word_is_shown(self):
        ann, bob = self.game("Ann", "Bob")
        self.assertEqual(
            ann.send(f"game exit {ann.game}"), [{"event": "GameExited", "data": {}}]
        )
        self.assertEqual(
            bob.read()[0]["changes"], [lives("Ann", 0, "left"), turn("Bob")]
        )
        for letter in "xy":
            self.guess(bob, letter)
        [finished] = self.guess(bob, "z")
        self.assertHas(finished["data"], winner=None, hidden_word="BANANA")

    def test_an_end_is_a_whole_game_even_if_every_state_was_skipped(self):
        ann = self.register("Ann")
        ann.protocol.event_received(events.Start("G", "R", "hangman", ("Ann",), 0))
        ann.protocol.event_received(events.End((0,), "finished"))
        ann.protocol.flush()
        self.assertHas(ann.last("GameFinished")["data"], uid="G", winner="Ann")

    def test_running_out_of_time_costs_all_lives(self):
        ann, _ = self.game("Ann", "Bob")
        self.place.wait(300)
        self.assertEqual(kinds(ann.read()), ["GameChanged", "PlayerEliminated"])

    def test_punctuation_shows_from_the_start_and_accents_when_found(self):
        self.patch(Banana, "word_list", ("PÃO D'ÁGUA-X",))
        [ann] = self.game("Ann")
        self.assertEqual(
            ann.latest["GameStarted"]["data"]["hidden_word"], "   - '    - "
        )
        self.assertEqual(self.guess(ann, "a")[0]["data"]["hidden_word"], " Ã - 'Á  A- ")

    def test_any_command_with_the_id_takes_a_dropped_player_back(self):
        ann, bob = self.game("Ann", "Bob")
        again = self.connect()
        self.assertEqual(
            kinds(again.send(f"game guess_letter {ann.game} b")), ["GameChanged"]
        )
        self.assertTrue(ann.closed)
        self.place.crash()
        self.place = self.world(Banana, path=self.file, seed=99)
        [changed] = self.connect().send(f"game guess_letter {ann.game} z")
        self.assertEqual(
            changed["changes"][1:], [lives("Ann", 2, "playing"), turn("Bob")]
        )
        answers = self.connect().send(f"user resume {bob.id}")
        self.assertEqual(kinds(answers), ["PlayerCreated", "GameStarted"])
        self.assertEqual(answers[1]["data"], changed["data"])

    def test_a_game_that_ended_meanwhile_is_told_as_finished(self):
        ann, bob = self.game("Ann", "Bob")
        bob.drop()
        self.guess(ann, "banana")
        answers = self.connect().send(f"user resume {bob.id}")
        self.assertEqual(kinds(answers), ["PlayerCreated", "GameFinished"])

    def test_a_move_in_the_same_turn_as_a_return_is_told(self):
        ann, bob = self.game("Ann", "Bob")
        bob.drop()
        again = self.connect()
        again.write(f"game player_index {bob.game}\n".encode())
        ann.write(f"game guess_letter {ann.game} z\n".encode())
        self.assertEqual(kinds(again.read()), ["GameChanged", "PlayerIndexFound"])

    def test_even_a_refused_command_takes_its_player_back(self):
        ann, _ = self.game("Ann", "Bob")
        self.assertEqual(
            self.connect().refusal(f"room exit {'x' * 16} {ann.id}"), "RoomNotFound"
        )
        self.assertTrue(ann.closed)


class UsageTests(WorldCase):
    def test_a_usage_says_what_its_letters_stand_for(self):
        with self.assertRaises(Refused) as raised:
            read_request("room join")
        self.assertEqual(
            raised.exception.message,
            "Usage: room join R P. R is the room's uid. "
            "P is your uid, from user register.",
        )
