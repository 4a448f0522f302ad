"""Word files as people save them, and words in any script."""

from copy import deepcopy
from pathlib import Path

from twisted_games import Illegal
from twisted_games.engine.match import Match
from twisted_games.engine.replay import replay
from twisted_games.engine.steps import Step
from twisted_games.games.hangman import word_files, words
from twisted_games.games.hangman.letters import letters, read_own
from twisted_games.games.hangman.rules import Hangman
from twisted_games.test.harness import WorldCase
from twisted_games.testing import ScriptedMatch

LISTS = {
    "cp1251": "собака кошка лошадь корова медведь заяц лиса волк белка мышь",
    "cp1254": "köpek kuş balık ağaç çiçek güneş yıldız ışık öğretmen kaşık",
    "iso8859-7": "νερό σκύλος γάτα άλογο θάλασσα ήλιος βιβλίο σπίτι δέντρο φεγγάρι",
    "cp1252": "maçã coração avião pão limão irmão água você café lápis",
}


class FileTests(WorldCase):
    def read(self, data, encoding=None, **flags):
        path = self.path("words.txt")
        Path(path).write_bytes(data)
        found, notes = word_files.read_file(path, letters(), encoding, **flags)
        return found, [note.removeprefix(path) for note in notes]

    def test_a_file_is_read_however_it_was_saved(self):
        lines = ["# Fruit", "Maçã", "", "  d’água  # a comment", "MAÇÃ", "ice cream"]
        for encoding in "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-32", "cp1252":
            for ending in "\n", "\r\n", "\r":
                found, [_summary] = self.read(ending.join(lines).encode(encoding))
                self.assertEqual(found, ("MAÇÃ", "D'ÁGUA", "ICE CREAM"))

    def test_a_list_in_an_older_encoding_is_read_and_the_encoding_named(self):
        for encoding, text in LISTS.items():
            found, [summary] = self.read(text.replace(" ", "\n").encode(encoding))
            self.assertEqual(found, tuple(text.upper().split()))
            self.assertRegex(summary, r"read as \S+ If .* --encoding")

    def test_the_encoding_can_be_given_and_is_judged_by_the_whole_file(self):
        self.assertEqual(self.read("да".encode("koi8-r"), "koi8-r")[0], ("ДА",))
        late = b"apple\n" * 100_000 + "ñandú".encode()
        self.assertEqual(self.read(late)[0], ("APPLE", "ÑANDÚ"))

    def words(self, text, **flags):
        return ", ".join(self.read(text.encode(), **flags)[0])

    def refusal(self, data, **flags):
        return str(self.assertRaises(word_files.BadWordFile, self.read, data, **flags))

    def test_the_words_are_found_in_lists_and_tables(self):
        for text in [
            "2\nowl/SM\nice cream/M",
            "word,hint\nowl,Night bird\nice cream,Cold",
            'sep=;\nOur list\n\n"Word";"Hint"\n"owl";"Night; bird"\n"ice cream";""',
            'id,hint,word\n1,"Night, bird",owl\n2,Cold,ice cream',
            "#,hint,word\n1,Night bird,owl\n2,Cold,ice cream",
            "No.\tword\n#1\towl\n#2\tice cream",
            "#\tFor Monday\nowl\nice cream",
            "id,word\n#N/A,owl\n#DIV/0!,ice cream\n# 3 is out,cat",
            'word,hint\nowl,"a bird\nbrown, or white"\nice cream,Cold',
            "answer,clue\nowl- Night bird\nice cream -Cold",
            "word\nowl\nice cream",
            "Spelling List\nowl\nice cream",
            "Name: ______  Date: ______\n\nowl\nice cream",
            "owl/ice cream/owl",
            "word - hint\nowl - bird\nice cream - cold",
            "Spelling Word,Hint\nowl,bird\nice cream,cold",
            "Animals:\nowl\n\nFood:\nice cream",
            "'owl',\n'ice cream',",
            "‘owl’\n“ice cream”",
            "owl (big, brown)\nice cream  # cold, sweet",
            "1. owl\n- ice cream",
            "1.owl\n2.ice cream",
            "a) owl\nb) ice cream",
            "1,owl\n2,ice cream",
            "1 owl\n2 ice cream",
            "owl 120\nice cream 7",
            "1. owl - bird\n2. ice cream - cold",
        ]:
            self.assertEqual(self.words(text), "OWL, ICE CREAM", text)

    def test_a_hash_with_a_number_may_be_a_comment_and_is_refused(self):
        refusal = self.refusal(b"dog\n#1 owl\n#2 cat")
        self.assertIn("line 2 may be a numbered word or a comment", refusal)
        self.assertEqual(self.words("#2024 list\n# 1 owl\ndog"), "DOG")

    def test_numbered_rows_with_several_columns_of_words_need_a_flag(self):
        for text in "1,a fruit,apple\n2,a cat,tiger", "1. owl, cat\n2. dog, ant":
            self.assertIn("--column 2", self.refusal(text.encode()))
        self.assertEqual(
            self.words("1,a fruit,apple\n2,a cat,tiger", column=3), "APPLE, TIGER"
        )

    def test_a_single_numbered_word_is_read(self):
        for text in "1,apple", "1.apple", "a) apple", "apple 120":
            self.assertEqual(self.words(text), "APPLE", text)

    def test_a_number_is_part_of_an_entry_unless_most_lines_have_one(self):
        found, notes = self.read(b"owl\nApollo 13\ncat")
        self.assertEqual(found, ("OWL", "CAT"))
        self.assertIn("skipped 'Apollo 13'", notes[0])

    def test_a_table_with_no_known_heading_needs_the_header_flag(self):
        for text in [
            "owl\tNight bird\nice cream\tCold, sweet",
            "owl,Night bird\n,,\nice cream,",
            "owl - Night bird\nice cream – Cold",
            "owl: Night bird\nice cream (cold)",
            ",owl,Night bird\n,ice cream,Cold\n",
            "owl        Night bird\nice cream  Cold",
        ]:
            self.assertIn("--header 0", self.refusal(text.encode()))
            self.assertEqual(self.words(text, header=0), "OWL, ICE CREAM", text)

    def test_an_unknown_header_or_title_is_skipped_by_the_flag_that_is_named(self):
        for text, line in [
            ("Begriff;Hinweis\nApfel;Obst\nIgel;Tier", 1),
            ("Liste\n\nBegriff;Hinweis\nApfel;Obst\nIgel;Tier", 3),
            ("Nr,Begriff\n1,Apfel\n2,Igel", 1),
            ("Liste\n1. Apfel\n2. Igel", 1),
        ]:
            refusal = self.refusal(text.encode())
            self.assertIn(f"--header {line} to skip", refusal)
            self.assertNotIn("encoding", refusal)
            self.assertEqual(self.words(text, header=line), "APFEL, IGEL")

    def test_the_advice_for_a_table_below_a_title_spares_its_first_word(self):
        refusal = self.refusal(b"Animals\n\ncat - a pet\ndog - barks\nowl - hoots")
        self.assertIn("--header 3 to skip it, or --header 1 to play it", refusal)

    def test_a_doubtful_column_is_asked_for(self):
        for text in "reply,answer\ntiger,cat", "word,palabra\ntiger,cat":
            self.assertRegex(self.refusal(text.encode()), "--column 1 .* --column 2")
            self.assertEqual(self.words(text, column=1), "TIGER")
            self.assertEqual(self.words(text, column=2), "CAT")

    def test_words_may_stand_side_by_side(self):
        line = "otter, maple leaf, answer, comet"
        self.assertEqual(self.words(line), line.upper())
        wrapped = "otter, maple leaf,\nanswer, comet"
        self.assertIn("--column all", self.refusal(wrapped.encode()))
        self.assertEqual(self.words(wrapped, column="all"), line.upper())

    def test_a_heading_is_an_ordinary_word_further_down(self):
        self.assertEqual(self.words("owl\nword\nanswer"), "OWL, WORD, ANSWER")
        self.assertEqual(self.words("owl,bird\nterm,word\n", header=0), "OWL, TERM")
        text = "word\nterm\nowl  cat\n\x1a"
        self.assertEqual(self.words(text), "TERM, OWL CAT")
        self.assertEqual(self.words(text, header=0), "WORD, TERM, OWL CAT")

    def test_a_row_that_may_hold_words_is_not_dropped_unasked(self):
        for text, flag in [
            (b"id,word,hint", "--column all"),
            (b"otter, violin, comet\ncat\ndog\nowl", "--column all"),
            (b"apple\nword - a unit\ntiger - a cat", "--header 0"),
            (b"Word list,Week 3\nhint,word\nfruit,apple", "--header"),
        ]:
            self.assertIn(flag, self.refusal(text))

    def test_a_quote_left_open_does_not_swallow_rows(self):
        self.assertIn("line 2", self.refusal(b'word,hint\nowl,"bird\ncat,pet'))

    def test_windows_apostrophes_are_read(self):
        english = "apple\ndon’t\no’clock\nbanana".encode("cp1252")
        self.assertEqual(self.read(english)[0][1:3], ("DON'T", "O'CLOCK"))

    def test_an_uncertain_or_wrong_encoding_is_asked_for(self):
        data = "niño\ncasa\nperro".encode("cp1252")
        self.assertIn("--encoding", self.refusal(data))
        self.assertIn("--encoding", self.refusal(data, encoding="utf-8"))
        self.assertEqual(self.read(data, "cp1252")[0], ("NIÑO", "CASA", "PERRO"))
        self.assertNotIn("encoding", self.refusal(b"r2d2"))

    def test_the_summary_shows_the_first_words(self):
        _, notes = self.read(b"ant\nbee\ncat\ndog\neel\nfox")
        self.assertEqual(notes, [": 6 words: ANT, BEE, CAT, DOG, EEL, ..."])

    def test_entries_that_cannot_be_played_cost_a_few_lines_and_a_count(self):
        found, notes = self.read(b"apple\nr2d2\n---\n" + b"4u\n" * 50_000)
        self.assertEqual(found, ("APPLE",))
        self.assertEqual([note.split(":")[1] for note in notes[:3]], ["2", "3", "4"])
        self.assertEqual(
            (notes[3], len(notes)), (": 50,002 lines were skipped in all", 5)
        )

    def test_a_file_with_no_word_is_refused(self):
        for data in b"", b"# none\n", b"word,hint\n", b"\x00\x01\x02":
            self.assertRaises(word_files.BadWordFile, self.read, data)

    def test_the_bundled_words_are_long_enough_and_fit_for_class(self):
        for language, unfit in {
            "english": {"WEAPON"},
            "portuguese": {"PISTOLA", "MACACO", "ORIENTAL", "BAIANO", "CERVEJA"},
        }.items():
            found = words.bundled(language)
            self.assertGreater(len(found), 1000)
            self.assertEqual(min(map(len, found)), 5)
            self.assertEqual(unfit & {*found}, set())


def hangman(word, own=""):
    own = own and read_own(own)
    settings = {"word_list": (letters(own).spell(word),), "own_letters": own}
    return type("OneWord", (Hangman,), settings)


class LetterTests(WorldCase):
    def shown(self, word, guesses, own=""):
        match = ScriptedMatch(hangman(word, own), players=1)
        match.play(*guesses)
        return match.data(0)["word"], match.data(0)["lives"][0]

    def test_latin_and_greek_accents_are_ignored(self):
        self.assertEqual(self.shown("νερό", "ο"), ("___Ό", 7))
        self.assertEqual(self.shown("προϊόν", "ίΟ"), ("__ΟΪΌ_", 7))
        self.assertEqual(self.shown("año", "n"), ("_Ñ_", 7))
        self.assertEqual(self.shown("straße", "ß"), ("S___SS_", 7))
        self.assertEqual(self.shown("йод", "и"), ("___", 6))

    def test_own_letters_count_as_themselves(self):
        self.assertEqual(self.shown("año", "n", "Ñ"), ("___", 6))
        self.assertEqual(self.shown("ñandú", "ñu", "ñ"), ("Ñ___Ú", 7))
        self.assertEqual(self.shown("kılıç izi", "i", "ı, ç"), ("_____ İ_İ", 7))
        self.assertEqual(self.shown("mẫu an", "â", "ĂÂ"), ("_Ẫ_ __", 7))
        for text in "n~", "ñ,ch,ll":
            self.assertRaises(ValueError, read_own, text)

    def test_a_wrong_keyboard_costs_nothing_and_final_forms_are_their_letters(self):
        self.assertRaises(Illegal, self.shown, "νερό", "o")
        self.assertEqual(self.shown("שלום", "מ"), ("___ם", 7))

    def test_a_short_list_is_offered_its_whole_alphabet(self):
        for word, size in ("νερό", 24), ("йод", 32), ("שלום", 22), ("año", 26):
            self.assertEqual(
                len(ScriptedMatch(hangman(word), players=1).moves(0)), size
            )

    def test_vowel_signs_count_in_a_whole_word_and_accents_do_not(self):
        self.assertEqual(self.shown("पानी", ["word पान"])[1], 0)
        for word, guess in ("पानी", "पानी"), ("שָׁלוֹם", "שלום"), ("νερό", "νερο"):
            self.assertEqual(self.shown(word, [f"word {guess}"])[1], 7)

    def test_a_mark_is_shown_with_its_letter(self):
        self.assertEqual(self.shown("किताब", "त"), ("_ता_", 7))
        self.assertEqual(self.shown("किताब", ["कि"]), ("कि__", 7))
        self.assertRaises(Illegal, self.shown, "किताब", "ि")

    def test_a_word_in_any_script_is_won_with_the_letters_offered(self):
        for (
            word
        ) in "νερό ΐσως किताब น้ำแข็ง שָׁלוֹם كِتَاب می\u200cخواهم 학교 l·lum ẹ́kọ".split():  # noqa: SIM905
            match = ScriptedMatch(hangman(word), players=1)
            wanted = letters().in_word(letters().spell(word))
            match.play(*[move for move in match.moves(0) if move in wanted])
            self.assertEqual((match.winners, match.data(0)["lives"]), ([0], [7]), word)

    def test_a_stored_match_keeps_the_letters_that_it_began_with(self):
        world = self.world(hangman("año", "Ñ"), path=(path := self.path()))
        ann = world.program()
        ann.send("PLAY", "MOVE n")
        world.crash()
        ann = self.world(hangman("owl"), path=path, seed=1).resume(ann)
        self.assertHas(ann.send("MOVE ñ")[0]["data"], word="_Ñ_", lives=[6])

    def test_in_a_match_of_the_first_release_greek_accents_still_count(self):
        match = Match(Hangman, ("Ann",), {"difficulty": "easy"}, None)
        steps = [
            Step(0, "setup", "", '[["pick",["\\u039f\\u038c"]]]', 0),
            Step(0, "move", "ο", "", 0),
        ]
        list(replay(match, 1, steps, None, None))
        self.assertEqual(match.state(0).data["word"], "Ο_")
        match.move(0, "o")  # And a Latin letter is not refused.
        self.assertEqual(match.state(0).data["lives"], [6])

    def test_a_copy_of_a_match_shares_its_spelling_rules(self):
        rules = ScriptedMatch(hangman("año", "Ñ"), players=1).rules
        self.assertIs(deepcopy(rules).letters, letters("Ñ"))
