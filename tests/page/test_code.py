from tests.page.conftest import TOOLS
from tests.processes import ROOT, run


def test_the_scripts_pass_eslint():
    config = "tests/page/eslint.config.js"
    pages = "twisted_games/transports/page", "twisted_games/workbench/page"
    result = run("eslint", "-c", config, *pages, bin=TOOLS / ".bin", cwd=ROOT)
    assert result.returncode == 0, result.stdout


def test_the_scripts_types_pass_tsc():
    result = run("tsc", "-p", "tests/page", bin=TOOLS / ".bin", cwd=ROOT)
    assert result.returncode == 0, result.stdout


def test_preact_is_as_it_was_published():
    page, package = ROOT / "twisted_games/transports/page", TOOLS / "preact"
    for ours, theirs in (
        ("preact.js", "dist/preact.module.js"),
        ("preact.LICENSE.txt", "LICENSE"),
    ):
        assert (page / ours).read_bytes() == (package / theirs).read_bytes()


def test_the_page_knows_no_game_by_name():
    files = list((ROOT / "twisted_games/transports/page").iterdir())
    text = "".join(file.read_text().lower() for file in files)
    assert "websocket" in text
    assert [name for name in ("hangman", "tictactoe", "guess") if name in text] == []
