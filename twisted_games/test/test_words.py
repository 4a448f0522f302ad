from pathlib import Path

from twisted_games.games.hangman import words
from twisted_games.test.harness import WorldCase


class WordTests(WorldCase):
    def read(self, data):
        path = self.path("words.txt")
        Path(path).write_bytes(data)
        return words.read_file(path)

    def test_a_file_is_read_however_it_was_saved(self):
        lines = ["# Fruit", "Maçã", "", "  d’água  # a comment", "MAÇÃ", "ice cream"]
        for encoding in "utf-8", "utf-8-sig", "utf-16", "cp1252":
            for ending in "\n", "\r\n", "\r":
                self.assertEqual(
                    self.read(ending.join(lines).encode(encoding)),
                    (("MAÇÃ", "D'ÁGUA", "ICE CREAM"), []),
                )

    def test_an_entry_that_cannot_be_played_is_skipped_with_its_line(self):
        found, warnings = self.read(b"apple\nr2d2\n---\n")
        self.assertEqual(found, ("APPLE",))
        self.assertEqual([w.split(":")[1] for w in warnings], ["2", "3"])

    def test_a_file_with_no_word_is_refused(self):
        for data in b"", b"# none\n", b"\x00\x01\x02":
            self.assertRaises(words.BadWordFile, self.read, data)

    def test_the_bundled_words_are_long_enough_and_fit_for_class(self):
        for language, unfit in ("english", "WEAPON"), ("portuguese", "PISTOLA"):
            found = words.bundled(language)
            self.assertGreater(len(found), 1000)
            self.assertEqual(min(map(len, found)), 5)
            self.assertNotIn(unfit, found)
