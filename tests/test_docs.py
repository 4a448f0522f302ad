"""The docs are well formed, and their code runs."""

import importlib
import re
import shutil
from urllib.request import urlopen

import pytest
from docutils.core import publish_doctree

from tests.clients import Lines, Native
from tests.processes import BIN, EXAMPLES, ROOT, run
from twisted_games import commands, events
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
    for target in re.findall(r"<(\S+\.rst)(?:#\S+)?>`_|image:: (\S+)", text):
        assert (page.parent / "".join(target)).exists()


def test_the_tutorials_game_tests_and_bot_work(serve, tmp_path):
    rules, parse, imports, tests, bot, *_ = python_blocks(DOCS / "tutorial.rst")
    (tmp_path / "pig.py").write_text(imports + rules + parse)
    (tmp_path / "test_pig.py").write_text(tests)
    assert "2 passed" in run("pytest", cwd=tmp_path).stdout
    played = run(
        "twisted-games", "play", "--local", "pig.py", input="hold\n", cwd=tmp_path
    )
    assert "You have nothing to hold yet." in played.stdout
    bot = bot.replace("4000", str(serve("game", "pig.py").port))
    assert run("python", "-c", bot).stdout in ("won\n", "lost\n")


def test_the_tutorials_protocol_works_after_each_step(serve, tmp_path):
    blocks = python_blocks(DOCS / "tutorial.rst")
    rules, parse, imports, _, _, protocol, plugin, on_line, on_event, test = blocks
    (tmp_path / "pig.py").write_text(imports + rules + parse)
    (tmp_path / "twisted/plugins").mkdir(parents=True)
    (tmp_path / "twisted/plugins/pig_plugin.py").write_text(plugin)

    def connect_with(methods):
        code = protocol.replace("class PigFactory", f"{methods}class PigFactory")
        (tmp_path / "pig_protocol.py").write_text(code)
        server = serve("pig", "--store", "memory", env={"PYTHONPATH": "."})
        assert f"nc 127.0.0.1 {server.port}" in server.output
        client = Lines(server.port)
        assert client.read().startswith("HELLO Type PLAY")
        return client

    assert connect_with("").ask("hello") == "You said hello"

    ann = connect_with(on_line)
    ann.send("BOT", "DANCE", "QUIT")
    assert ann.rest() == ["ERROR Type PLAY, BOT, ROLL, HOLD or QUIT."]

    ann = connect_with(on_line + on_event)
    assert ann.ask("BOT") == "YOUR_TURN 0"
    assert ann.ask("HOLD") == "ERROR You have nothing to hold yet."
    assert re.fullmatch(r"NEWS .* rolls a [1-6]\.", ann.ask("ROLL"))
    while (line := ann.until("YOU")).startswith("YOUR_TURN"):
        ann.send("HOLD" if int(line.split()[1]) >= 20 else "ROLL")
    assert line in ("YOU_WON", "YOU_LOST")

    (tmp_path / "test_pig_protocol.py").write_text(test)
    assert "1 passed" in run("pytest", cwd=tmp_path).stdout


def test_guess_the_number_is_played_with_no_server():
    [code] = python_blocks(DOCS / "protocols" / "guess.rst")
    summary = run("python", "-c", code).stdout
    assert summary == "Your best score this session: 2 attempts\n"


def test_the_readmes_game_passes_the_check(tmp_path):
    game, _ = python_blocks(ROOT / "README.rst")
    (tmp_path / "nim.py").write_text(game)
    assert "no fault" in run("twisted-games", "check", tmp_path / "nim.py").stdout


def test_the_librarys_protocol_server_client_and_test_work(spawn, tmp_path):
    protocol, tac, client, test = python_blocks(DOCS / "library.rst")
    example = shutil.copy(EXAMPLES / "nim.py", tmp_path / "nim.py").read_text()
    assert protocol[protocol.index("class") :].strip() in example
    assert tac.strip() in (EXAMPLES / "club.tac").read_text()
    (tmp_path / "test_nim.py").write_text(test)
    assert "1 passed" in run("pytest", cwd=tmp_path).stdout

    (tmp_path / "club.tac").write_text(
        re.sub(r"tcp:\d+", "tcp:0:interface=127.0.0.1", tac)
    )
    server = spawn(BIN / "twistd", "-ny", "club.tac")
    ports = server.wait_for("(?s)" + r"starting on (\d+).*" * 3).groups()
    native, own, web = map(int, ports)
    assert (
        "The winners: ("
        in run("python", "-c", client.replace("4000", str(native))).stdout
    )
    server.wait_for(r"MatchEntry\(.*reason='finished'")
    ann, bob = Native(native), Lines(own)
    ann.do("PLAY", "waiting")
    bob.send("PLAY")
    ann.expect("state")
    ann.send("MOVE 2")
    assert bob.until("YOUR_TURN") == "YOUR_TURN 19"
    page = urlopen(f"http://127.0.0.1:{web}/play")
    assert page.url.endswith("/play/")
    assert b"Twisted Games" in page.read()
    assert server.stop() in (0, -15)
    assert "Traceback" not in server.output


def test_every_flag_command_and_public_name_is_documented():
    hosting = (DOCS / "hosting.rst").read_text()
    for flag in set(ServerOptions("arcade", 0).longOpt) - {"help", "version"}:
        assert f"``--{flag.rstrip('=')} " in hosting
    native = (DOCS / "protocols" / "native.rst").read_text()
    assert [word for word in COMMANDS if not re.search(f"``/?{word}", native)] == []
    public = (DOCS / "architecture.rst").read_text().partition("What is public")[2]
    rows = re.findall(r"^``(twisted_games[.\w]*)`` +(.*)", public, re.M)
    assert len(rows) == 10
    for module, names in rows:
        listed = sorted(re.findall(r"\w+", names))
        assert listed == sorted(importlib.import_module(module).__all__)
    words = set(re.findall(r"\w+", (DOCS / "library.rst").read_text()))
    assert {*commands.__all__, *events.__all__} - words == set()
