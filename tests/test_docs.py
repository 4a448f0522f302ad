"""The docs are well formed, and their code runs."""

import importlib
import re

import pytest
from docutils.core import publish_doctree

from tests.processes import ROOT, run
from twisted_games.protocols.grammar import COMMANDS
from twisted_games.tap.options import ServerOptions

DOCS = ROOT / "docs"
PAGES = [ROOT / "README.rst", *sorted(DOCS.rglob("*.rst"))]


def python_blocks(page):
    found = re.findall(r"code:: python\n\n((?: {4}.*\n|\n)+)", page.read_text())
    return [re.sub(r"(?m)^ {4}", "", block) for block in found]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_each_page_is_valid_and_its_links_lead_somewhere(page):
    text = page.read_text()
    publish_doctree(text, settings_overrides={"halt_level": 2})
    for target in re.findall(r"<(\S+\.rst)>`_|image:: (\S+)", text):
        assert (page.parent / "".join(target)).exists()


def test_the_tutorials_game_tests_and_bot_work(serve, tmp_path):
    rules, parse, imports, tests, bot = python_blocks(DOCS / "tutorial.rst")
    (tmp_path / "pig.py").write_text(imports + rules + parse)
    (tmp_path / "test_pig.py").write_text(tests)
    assert "2 passed" in run("pytest", cwd=tmp_path).stdout
    played = run(
        "twisted-games", "play", "--local", "pig.py", input="hold\n", cwd=tmp_path
    )
    assert "You have nothing to hold yet." in played.stdout
    bot = bot.replace("4000", str(serve("game", "pig.py").port))
    assert run("python", "-c", bot).stdout in ("won\n", "lost\n")


def test_the_readmes_game_passes_the_check(tmp_path):
    [game] = python_blocks(ROOT / "README.rst")
    (tmp_path / "nim.py").write_text(game)
    assert "no fault" in run("twisted-games", "check", tmp_path / "nim.py").stdout


def test_every_flag_command_and_public_name_is_documented():
    hosting = (DOCS / "hosting.rst").read_text()
    for flag in set(ServerOptions("arcade", 0).longOpt) - {"help", "version"}:
        assert f"``--{flag.rstrip('=')} " in hosting
    native = (DOCS / "protocols" / "native.rst").read_text()
    assert [word for word in COMMANDS if f"``{word}" not in native] == []
    public = (DOCS / "architecture.rst").read_text().partition("What is public")[2]
    rows = re.findall(r"^``(twisted_games[.\w]*)`` +(.*)", public, re.M)
    assert len(rows) == 5
    for module, names in rows:
        listed = sorted(re.findall(r"\w+", names))
        assert listed == sorted(importlib.import_module(module).__all__)
