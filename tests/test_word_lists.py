"""Debian's lists of words, as they are installed."""

from pathlib import Path

import pytest

from tests.clients import Hangman as HangmanClient
from tests.processes import one_line_failure, run
from twisted_games.games.hangman.letters import letters
from twisted_games.games.hangman.rules import Hangman
from twisted_games.games.hangman.word_files import read_file
from twisted_games.testing import ScriptedMatch

#: Each list, and a word that is in it.
LISTS = {
    "american-english": "ÉCLAIR",
    "bulgarian": "КУЧЕ",
    "french": "ÉLÈVE",
    "ngerman": "ÄPFEL",
    "spanish": "AÑO",
    "swedish": "SMÖRGÅS",
}


@pytest.mark.parametrize("name", LISTS)
@pytest.mark.slow
def test_it_loads_with_a_few_lines_and_its_words_can_be_won(name):
    path = Path("/usr/share/dict", name)
    if not path.exists():
        pytest.skip(f"needs {path}")
    found, notes = read_file(str(path), letters())
    assert len(notes) <= 6
    assert len(found) > 0.9 * len({*path.read_bytes().lower().split()})
    assert LISTS[name] in found
    game = type("Listed", (Hangman,), {"word_list": found})
    for seed in range(100):
        match = ScriptedMatch(game, players=1, seed=seed)
        wanted = letters().in_word(match.rules.word)
        match.play(*[move for move in match.moves(0) if move in wanted])
        assert match.winners == [0], match.rules.word


def test_the_flags_reach_the_games_own_port(serve, tmp_path):
    (tmp_path / "words.txt").write_bytes("A;B\nyear;año".encode("cp850"))
    flags = "--words", "words.txt", "--encoding", "cp850", "--letters", "ñ"
    server = serve("hangman", *flags, "--header", "1", "--column", "2")
    assert "1 word, read as cp850" in server.output
    ann = HangmanClient(server.port, "Ann")
    room = ann.do(f"room create R {ann.id} easy", "RoomCreated")["data"]["uid"]
    game = ann.do(f"room start_game {room} {ann.id}", "GameStarted")["data"]["uid"]
    for letter, shown in ("n", "   "), ("ñ", " Ñ "):
        changed = ann.do(f"game guess_letter {game} {ann.id} {letter}", "GameChanged")
        assert changed["data"]["hidden_word"] == shown
    for flag in "--encoding", "--letters", "--header", "--column":
        result = run("twistd", "-n", "hangman", "--port", "0", flag, "1?", cwd=tmp_path)
        assert f"{flag} takes" in one_line_failure(result)
