"""Chat knows who will hear it."""

from twisted_games import Illegal
from twisted_games.test.games import Nim
from twisted_games.test.harness import WorldCase, kinds


class Plot(Nim):
    """Until the first move, seats 0 and 1 talk in secret, and the others cannot."""

    def on_chat(self, seat, text):
        if self.stones < 21 or text.startswith("all:"):
            return None
        if seat > 1:
            raise Illegal("Hush.")
        return [0, 1]


class AudienceTests(WorldCase):
    def setUp(self):
        self.server = self.world(Plot)
        self.ann, self.cy = self.server.program("Ann"), self.server.program("Cy")
        self.bob = self.server.person()
        code = self.ann.send("CREATE")[0]["room"]
        self.bob.send("NAME Bob", f"JOIN {code}")
        self.cy.send(f"JOIN {code}")
        self.ann.send("START")

    def test_each_state_says_who_would_hear(self):
        self.assertHas(self.ann.last("state"), hearers=[0, 1])
        self.assertHas(self.cy.last("state"), hearers=[])
        self.assertIn("Your chat now goes only to Ann.", self.bob.read())
        self.assertHas(self.ann.send("MOVE 1")[0], hearers=None)
        self.assertIn("Everyone hears your chat now.", self.bob.read())

    def test_a_line_that_was_begun_for_some_is_not_sent_to_more(self):
        self.assertEqual(kinds(self.ann.send("/ASIDE 0,1 in time")), ["chat"])
        self.ann.send("MOVE 1")
        self.assertEqual(self.ann.refusal("/ASIDE 0,1 too late"), "more_hearers")
        self.assertNotIn("chat", kinds(self.cy.read()))

    def test_at_a_terminal_that_is_any_line_after_the_last(self):
        self.bob.write(b"SAY we take C")
        self.ann.send("MOVE 1")
        self.assertIn("That was not sent", self.bob.send("y next")[-1])
        self.assertNotIn("chat", kinds(self.cy.read()))
        self.bob.send("SAY good morning")
        self.assertHas(self.cy.last("chat"), text="good morning")

    def test_so_it_is_when_the_match_ends_meanwhile(self):
        self.bob.write(b"SAY we take C")
        for peer in self.cy, self.ann:
            peer.send("RESIGN")
        self.assertIn("That was not sent", self.bob.send("y next")[-1])

    def test_a_later_room_is_not_held_to_it(self):
        self.bob.send("LEAVE", "CREATE")
        self.assertEqual(self.bob.send("SAY hello"), ["<Bob> hello"])

    def test_a_line_may_itself_ask_the_game_for_more_hearers(self):
        self.bob.send("SAY all: hello")
        self.assertHas(self.cy.last("chat"), text="all: hello")

    def test_a_hook_that_cannot_answer_for_no_real_text_ends_no_match(self):
        class Whisper(Nim):
            def on_chat(self, seat, text):
                return [int(text.split()[0])]

        ann, _ = self.world(Whisper).match()
        self.assertHas(ann.send("SAY 1 psst")[0], aside=True)
