"""What every port accepts, and its limits."""

from twisted_games.games.guess.protocol import GuessFactory
from twisted_games.games.guess.rules import Guess
from twisted_games.games.hangman.plugin import HangmanFactory
from twisted_games.games.hangman.rules import Hangman
from twisted_games.games.tictactoe.protocol import TicTacToeFactory
from twisted_games.games.tictactoe.rules import TicTacToe
from twisted_games.test.harness import Peer, WorldCase, kinds
from twisted_games.transports.framing import decode

PUTTY = bytes.fromhex("fffb1f fffb20 fffb18 fffb27 fffd01 fffb03 fffd03")
REFUSALS = bytes.fromhex("fffe1f fffe20 fffe18 fffe27 fffc01 fffe03 fffc03")


class EveryPort:
    """`LINE` is answered by one line that holds `ANSWER`."""

    BEFORE = b""

    def connect(self):
        self.place = self.world(self.game)
        peer = Peer(self.place, self.factory(None, self.place.service))
        peer.raw()
        return peer

    def outcome(self, *reads):
        peer = self.connect()
        for data in reads:
            peer.write(data)
        return peer.raw(), peer.closed

    def both_ways(self, data):
        """The answer, which is the same whether bytes come together or singly."""
        whole = self.outcome(data)
        self.assertEqual(self.outcome(*(bytes([byte]) for byte in data)), whole)
        return whole

    def assertClean(self, line, ending=b"\n", reply=b"\n"):
        expected, _ = self.outcome((self.BEFORE + self.LINE + b"\n") * 2)
        self.assertEqual(expected.count(self.ANSWER), 2)
        data = (self.BEFORE.replace(b"\n", ending) + line + ending) * 2
        self.assertEqual(self.both_ways(data), (expected.replace(b"\n", reply), False))

    def test_any_ending_is_one_line_and_sets_the_servers_own(self):
        for ending in b"\r\n", b"\r\0", b"\r":
            self.assertClean(self.LINE, ending, b"\r\n")

    def test_case_spaces_and_a_byte_order_mark_make_no_difference(self):
        spaced = self.LINE.swapcase().replace(b" ", b" \t ")
        self.assertClean(b"\xef\xbb\xbf \t" + spaced + b"\t ")

    def test_subnegotiation_and_escape_sequences_are_dropped(self):
        for noise in b"\xff\xfa\x18\x00x\xff\xf0", b"\x1b[A", b"\x1bOP", b"\x1b[1;5C":
            self.assertClean(self.LINE[:2] + noise + self.LINE[2:])

    def test_backspace_erases_a_whole_character(self):
        self.assertClean(
            b"\x08" + self.LINE + "x\x7f€\x08😀\x7f".encode() + b"\xe9\x08"
        )

    def test_telnet_options_are_refused(self):
        data = self.BEFORE + self.LINE + b"\n"
        self.assertEqual(
            self.both_ways(PUTTY + data), (REFUSALS + self.outcome(data)[0], False)
        )

    def test_ctrl_c_in_telnet_is_answered_and_quits(self):
        answer, closed = self.both_ways(b"\xff\xf4\xff\xfd\x06")
        self.assertEqual((answer, closed), (b"\xff\xfc\x06" + self.FAREWELL, True))

    def test_ctrl_d_quits_only_on_an_empty_line(self):
        for key in b"\x04", b"\xff\xec":
            self.assertEqual(self.both_ways(key), (self.FAREWELL, True))
            self.assertClean(self.LINE + key)

    def test_a_last_line_with_no_ending_is_answered_before_the_close(self):
        peer = self.connect()
        peer.write(self.BEFORE + self.LINE)
        peer.protocol.readConnectionLost()
        self.assertIn(self.ANSWER, peer.raw())
        self.assertTrue(peer.closed)

    def test_bytes_that_are_not_utf_8_get_an_answer(self):
        answer, closed = self.both_ways(b"caf\xe9 \x81\n")
        self.assertEqual((answer.decode().count("\n"), closed), (1, False))

    def test_a_line_may_have_4096_bytes(self):
        self.assertClean(self.LINE.ljust(4096))

    def test_a_longer_line_gets_one_error_and_the_connection_goes_on(self):
        data = self.LINE.ljust(4097) + b"\n" + self.BEFORE + self.LINE + b"\n"
        answer, closed = self.both_ways(data)
        error, reply = answer.splitlines()
        self.assertIn(self.TOO_LONG, error)
        self.assertIn(self.ANSWER, reply)
        self.assertFalse(closed)

    def test_a_thousand_refusals_in_a_row_close_the_connection(self):
        good = self.BEFORE + self.LINE + b"\n"
        self.assertFalse(self.outcome(b"?\n" * 999 + good + b"?\n" * 999)[1])
        answer, closed = self.outcome(b"?\n" * 2000)
        self.assertEqual((answer.count(b"\n"), closed), (1001, True))

    def test_silence_outside_a_room_closes_after_30_minutes(self):
        peer = self.connect()
        self.place.wait(30 * 60)
        self.assertFalse(peer.closed)
        self.place.wait(60)
        [line] = peer.read()
        self.assertIn("30 idle minutes", line)
        self.assertTrue(peer.closed)

    def test_a_flood_gets_a_bounded_share_of_a_turn(self):
        peer = self.connect()
        peer.write((self.BEFORE + self.LINE + b"\n") * 2000)
        self.assertEqual(peer.transport.producerState, "paused")
        self.assertLess(len(peer.protocol.session.unsettled), 100)
        self.assertLess(peer.transport.value().count(self.ANSWER), 100)
        self.assertEqual(peer.raw().count(self.ANSWER), 2000)
        self.assertEqual(peer.transport.producerState, "producing")

    def test_input_waits_while_output_is_not_read(self):
        peer = self.connect()
        peer.transport.producer.pauseProducing()
        peer.write(self.BEFORE + self.LINE + b"\n")
        self.assertEqual((peer.raw(), peer.transport.producerState), (b"", "paused"))
        peer.transport.producer.resumeProducing()
        self.assertIn(self.ANSWER, peer.raw())


class GuessPortTests(EveryPort, WorldCase):
    game, factory = Guess, GuessFactory
    BEFORE, LINE, ANSWER = b"START\n", b"GUESS 0", b"TOO_LOW"
    TOO_LONG, FAREWELL = b"ERROR Invalid input", b"No round was won this session\r\n"

    def test_a_flood_gets_a_bounded_share_of_a_turn(self):
        peer = self.connect()
        peer.write(b"START\n" + b"GUESS 0\n" * 2000)
        self.assertEqual(peer.transport.producerState, "paused")
        self.assertEqual(peer.raw().count(self.ANSWER), 2000)


class TicTacToePortTests(EveryPort, WorldCase):
    game, factory = TicTacToe, TicTacToeFactory
    LINE, ANSWER = b"PING", b"PONG"
    TOO_LONG, FAREWELL = b"4096 bytes", b"Goodbye.\r\n"


class HangmanPortTests(EveryPort, WorldCase):
    game, factory = Hangman, HangmanFactory
    LINE, ANSWER = b"ROOM list all", b"RoomListChanged"
    TOO_LONG, FAREWELL = b"TooLong", b""


class TextTests(WorldCase):
    def test_an_old_code_page_is_read_as_windows_1252(self):
        ann = self.world().program()
        ann.write(b"NAME Jos\xe9 \x8aa\n")
        self.assertEqual(ann.last("named")["name"], "José Ša")

    def test_a_line_is_utf_8_exactly_if_all_of_it_is_valid(self):
        for text in "café", "NAME José", "JOSÉ’s café", "GIF89a é":
            for encoding in "utf-8", "cp1252":
                self.assertEqual(decode(text.encode(encoding)), text)

    def test_names_of_any_script_are_taken(self):
        ann = self.world().program()
        for name in "A", "O'Neil-Smith jr.", "李小龍", "हिन्दी", "مريم", "x_1", "é" * 24:
            self.assertEqual(
                ann.send(f"NAME {name}"), [{"event": "named", "name": name}]
            )

    def test_other_names_are_refused(self):
        ann = self.world().program()
        for name in "x" * 25, "<b>", "a\u202eb", "\u0301a", "a\u200b", "\u3164", "😀":
            self.assertEqual(ann.refusal(f"NAME {name}"), "bad_name")

    def test_names_are_unique_whatever_their_case_or_form(self):
        world = self.world()
        world.program("Zoë")
        for name in "ZOË", "zoe\u0308", "Ｚoë":
            self.assertEqual(world.program().refusal(f"NAME {name}"), "name_taken")

    def test_chat_loses_controls_escapes_and_direction_overrides(self):
        ann, bob = self.world().room("Ann", "Bob")
        ann.send("SAY a\x07\x1b[2Jb\u202e\x9b31mc\u2028\x00d\x85")
        self.assertEqual(bob.read(), [{"event": "chat", "from": "Ann", "text": "abcd"}])


class LimitTests(WorldCase):
    def test_chat_has_500_characters(self):
        [ann] = self.world().room("Ann")
        self.assertEqual(kinds(ann.send("SAY " + "é" * 500)), ["chat"])
        self.assertEqual(ann.refusal("SAY " + "é" * 501), "too_long")

    def test_chat_is_ten_at_once_and_then_two_a_second(self):
        world = self.world()
        [ann] = world.room("Ann")
        self.assertEqual(kinds(ann.send(*["SAY hi"] * 10)), ["chat"] * 10)
        self.assertEqual(ann.refusal("SAY hi"), "too_fast")
        world.wait(1)
        self.assertEqual(kinds(ann.send(*["SAY hi"] * 3)), ["chat", "chat", "error"])

    def test_a_megabyte_left_unread_counts_as_a_drop(self):
        world = self.world()
        ann, bob = world.room("Ann", "Bob")
        bob.transport.producer.pauseProducing()
        sent = 0
        while not bob.closed and sent < 2 << 20:
            world.reactor.advance(0.5)
            self.assertEqual(kinds(ann.send("SAY " + "😀" * 500)), ["chat"])
            sent += 2000
        self.assertLess(abs(sent - (1 << 20)), 40_000)

    def test_a_player_in_a_room_may_be_silent(self):
        world = self.world()
        [ann] = world.room("Ann")
        world.wait(40 * 60)
        self.assertFalse(ann.closed)
