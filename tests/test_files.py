"""Serving the games in files."""

from tests.clients import Native
from tests.processes import EXAMPLES, one_line_failure, run


def served(server):
    return Native(server.port).latest["hello"]["games"]


def test_the_arcade_adds_any_number_of_files_to_what_is_installed(serve):
    server = serve(
        "arcade", EXAMPLES / "go.py", EXAMPLES / "hearts.py", EXAMPLES / "go.py"
    )
    assert served(server) == ["guessgame", "hangman", "tictactoe", "go", "hearts"]


def test_a_file_serves_what_it_imports_only_if_all_names_it(serve, tmp_path):
    (tmp_path / "club.py").write_text(
        "from twisted_games.test.games import Nim, Race\n__all__ = ['Race']\n"
    )
    assert served(serve("game", "club.py", EXAMPLES / "go.py")) == ["race", "go"]


def test_two_games_of_one_name_are_refused(tmp_path):
    (tmp_path / "other.py").write_text((EXAMPLES / "go.py").read_text())
    files = EXAMPLES / "go.py", "other.py"
    result = run("twistd", "-n", "game", "--port", "0", *files, cwd=tmp_path)
    assert "other.py both have a game called go" in one_line_failure(result)
