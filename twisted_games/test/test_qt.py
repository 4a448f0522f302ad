"""The Qt client, which frames nothing."""

from twisted_games.test.harness import kinds
from twisted_games.test.test_hangman import HangmanCase


class QtTests(HangmanCase):
    def paced(self, peer, ticks=5):
        """What arrives in the next tenths of a second: one document in each at most."""
        documents = []
        for _ in range(ticks):
            arrived = peer.read()
            self.assertLessEqual(len(arrived), 1)
            documents += arrived
            self.place.reactor.advance(0.1001)
        return documents

    def click(self, peer, text):
        peer.write(text.encode())
        return self.paced(peer)

    def qt(self, name="Ann"):
        peer = self.connect()
        peer.id = self.click(peer, f"player register {name}")[0]["data"]["uid"]
        return peer

    def solo(self):
        ann = self.qt()
        room = self.click(ann, f"room create Solo {ann.id} Dificil")[0]["data"]["uid"]
        game = self.click(ann, f"room start_game {room} {ann.id}")[0]["data"]["uid"]
        ann.room, ann.game = f"{room} {ann.id}", f"{game} {ann.id}"
        return ann

    def test_a_line_ending_within_100_ms_makes_an_ordinary_connection(self):
        peer = self.connect()
        peer.write(b"player register An")
        self.place.reactor.advance(0.09)
        peer.write(b"n\nroom list all\n")
        self.assertEqual(kinds(peer.read()), ["PlayerCreated", "RoomListChanged"])

    def test_glued_clicks_are_split_and_their_answers_kept_apart(self):
        ann = self.solo()
        self.click(ann, f"game player_index {ann.game}")
        guess = f"game guess_letter {ann.game}"
        answers = self.click(ann, f"{guess} B{guess} Aroom list all")
        self.assertEqual(
            kinds(answers), ["GameChanged", "GameChanged", "RoomListChanged"]
        )

    def test_after_the_start_the_rest_waits_for_a_second(self):
        ann = self.solo()
        self.assertEqual(self.click(ann, f"game guess_letter {ann.game} B"), [])
        self.assertEqual(kinds(self.paced(ann)), ["GameChanged"])

    def test_chat_stays_whole_has_no_html_and_needs_no_room_id(self):
        [bob] = self.room("Bob")
        ann = self.qt()
        self.click(ann, f"room join {bob.room[:16]} {ann.id}")
        text = "<b>type game exit or room join now"
        [mine] = self.click(ann, f"room send_msg  {ann.id} {text}")
        self.assertEqual(mine["data"]["message"], text.replace("<", "‹"))
        self.assertEqual(bob.last("RoomMessageReceived")["data"]["message"], text)
        self.assertEqual(kinds(self.click(ann, f"room exit  {ann.id}")), ["RoomExited"])

    def test_chat_that_reads_like_a_command_stays_whole(self):
        ann = self.qt()
        self.click(ann, f"room create Ours {ann.id} Facil")
        for text in [
            "try room list all",
            "room list all",
            "the classroom list all",
            "room list allroom list all",
            "room list allplayer register Bob",
        ]:
            [said] = self.click(ann, f"room send_msg  {ann.id} {text}")
            self.assertEqual(said["data"]["message"], text)

    def test_a_click_that_carries_the_players_id_is_split_from_chat(self):
        ann = self.qt()
        self.click(ann, f"room create Ours {ann.id} Facil")
        texts = ["try room create x", "easy, or room list all"]
        chat = "".join(f"room send_msg  {ann.id} {text}" for text in texts)
        answers = self.click(ann, f"{chat}room exit  {ann.id}room list all")
        self.assertEqual([said["data"]["message"] for said in answers[:2]], texts)
        self.assertEqual(kinds(answers[2:]), ["RoomExited", "RoomListChanged"])

    def test_a_guessed_word_that_reads_like_a_command_stays_whole(self):
        ann = self.solo()
        self.click(ann, f"game player_index {ann.game}")
        [finished] = self.click(ann, f"game guess_word {ann.game} room list all")
        self.assertEqual(finished["event"], "GameFinished")

    def test_a_game_with_no_winner_is_won_by_nobody(self):
        ann = self.solo()
        self.click(ann, f"game player_index {ann.game}")
        [finished] = self.click(ann, f"game guess_word {ann.game} wrong")
        self.assertEqual(finished["data"]["winner"], "nobody")

    def test_a_stranger_who_comes_and_goes_does_not_cut_off_a_host(self):
        ann, stranger = self.qt(), self.connect()
        room = self.click(ann, f"room create Ours {ann.id} Facil")[0]["data"]["uid"]
        id = stranger.send("user register Bob")[0]["data"]["uid"]
        join = f"room join {room} {id}"
        stranger.send(*[join, f"room exit {room} {id}"] * 600, join)
        self.assertFalse(ann.closed)
        self.assertEqual(self.paced(ann, 30)[-1]["data"]["players"], ["Bob", "Ann"])
