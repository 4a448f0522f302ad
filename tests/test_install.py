"""Installed in clean environments outside the checkout."""

import shutil
import subprocess
import sys
import tarfile
from configparser import ConfigParser
from itertools import count
from urllib.request import urlopen

import pytest

from tests.clients import Native, WebSocket, seat_all, take_turns
from tests.processes import ROOT, one_line_failure, run, succeed
from tests.terminals import program

pytestmark = pytest.mark.slow

FOLDERS = (
    "twisted",
    "twisted_games",
    "tests",
    "docs",
    "examples",
    "benchmarks",
    "scripts",
    ".ci",
)
LOOPBACK = "--port", "0", "--interface", "127.0.0.1"


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """A repository of the files as they are now, committed or not."""
    folder = tmp_path_factory.mktemp("source")
    for name in (
        "setup.cfg",
        "pyproject.toml",
        "README.rst",
        "LICENSE",
        ".gitignore",
        "MANIFEST.in",
    ):
        shutil.copy(ROOT / name, folder)
    for name in FOLDERS:
        ignored = shutil.ignore_patterns("__pycache__", "dropin.cache", "node_modules")
        shutil.copytree(ROOT / name, folder / name, ignore=ignored)
    git = program("git"), "-c", "user.name=test", "-c", "user.email=test@example.org"
    for words in ["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "All"]:
        succeed(*git, *words, cwd=folder)
    return folder


@pytest.fixture(scope="module")
def wheel(source, tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    succeed(sys.executable, "-m", "build", "--outdir", folder, source)
    return next(folder.glob("*.whl"))


@pytest.fixture
def install(tmp_path):
    succeed(sys.executable, "-m", "venv", tmp_path / "venv")

    def install(*what):
        succeed(
            tmp_path / "venv/bin/pip", "install", "--no-compile", *what, cwd=tmp_path
        )
        return tmp_path / "venv/bin"

    return install


@pytest.mark.parametrize("how", ["wheel", "git", "editable"])
def test_all_three_servers_play_and_trial_passes(
    serve, words, tmp_path, source, wheel, install, how
):
    ways = {
        "wheel": [wheel],
        "git": [f"git+file://{source}"],
        "editable": ["-e", source],
    }
    bin = install(*ways[how])
    for command, lines, ending in [
        (["guessgame"], range(501), "Correct!"),
        (["tictactoe"], ["A1", "A2", "A3", "B1", "B3", "C1"], "Your opponent won"),
        (["hangman", *words], ["Ann", "create", "start", "word banana"], "You won."),
    ]:
        address = "127.0.0.1", serve(*command, bin=bin).port
        flags = ["--bot"] * (command == ["tictactoe"])
        typed = "".join(f"{line}\n" for line in lines)
        played = run(
            "twisted-games", "play", command[0], *address, *flags, bin=bin, input=typed
        )
        assert ending in played.stdout
    assert "PASSED (successes=" in succeed(bin / "trial", "twisted_games", cwd=tmp_path)


def lowest(section, key):
    config = ConfigParser()
    config.read(ROOT / "setup.cfg")
    wanted = config[section][key].strip().splitlines()
    assert all(">=" in requirement for requirement in wanted)
    return [each.replace(">=", "==") for each in wanted]


def test_the_sdist_is_whole_and_works_with_the_lowest_versions(
    serve, terminal, tmp_path, source, wheel, install
):
    [sdist] = wheel.parent.glob("*.tar.gz")
    with tarfile.open(sdist) as archive:
        packed = {name.partition("/")[2] for name in archive.getnames()}
    assert set(succeed("git", "ls-files", cwd=source).split()) - packed == set()
    succeed("tar", "xf", sdist, cwd=tmp_path)
    unpacked = tmp_path / sdist.name.removesuffix(".tar.gz")

    bin = install("-e", unpacked, *lowest("options", "install_requires"))
    assert "PASSED (successes=" in succeed(bin / "trial", "twisted_games", cwd=unpacked)
    address = "127.0.0.1", serve("tictactoe", "--metrics", "0", bin=bin).port
    ann = terminal(bin / "twisted-games", "play", "tictactoe", *address, "--bot")
    ann.answer("Enter a move([ABC][123]):", "A1")
    ann.shows("Your opponent played")
    ann.type("\x04")
    assert ann.wait() == 0


def test_the_extras_work_in_their_lowest_versions(cluster, wheel, install):
    extras = "options.extras_require"
    bin = install(wheel, *lowest(extras, "web"), *lowest(extras, "postgres"))
    servers = [cluster.add("tictactoe", "--web", "0", bin=bin) for _ in range(2)]
    players = [WebSocket(server.ports["web"]) for server in servers]
    seat_all(players)
    take_turns(players, "A1 B1 A2 B2 A3")
    assert players[1].expect("end")["winners"] == [0]
    servers[0].kill()
    assert len(players[1].do("HISTORY", "history")["matches"]) == 1
    assert cluster.leader(servers[1:])


def test_a_flag_names_its_extra_and_with_it_the_page_is_served(
    serve, tmp_path, wheel, install
):
    bin = install(wheel)
    for extra, flags in {
        "web": ["--web", "0"],
        "ssh": ["--ssh", "0"],
        "tls": ["--port", "ssl:0:interface=127.0.0.1"],
        "postgres": ["--store", f"postgresql:///games?host={tmp_path}"],
    }.items():
        result = run("twistd", "-n", "arcade", *LOOPBACK, *flags, bin=bin, cwd=tmp_path)
        assert f"pip install 'twisted_games[{extra}]'" in one_line_failure(result)
    install("twisted_games[web]")
    port = serve("arcade", "--web", "0", bin=bin).ports["web"]
    for file in (ROOT / "twisted_games/transports/page").iterdir():
        if file.suffix in (".ts", ".txt"):
            continue
        path = "" if file.name == "index.html" else file.name
        assert urlopen(f"http://127.0.0.1:{port}/{path}").read() == file.read_bytes()
    WebSocket(port).do("PING", "pong")


def test_a_new_game_is_tested_installed_and_served(serve, tmp_path, wheel, install):
    bin = install(wheel)
    succeed(bin / "twisted-games", "new", "take-away", cwd=tmp_path)
    succeed(bin / "python", "-m", "unittest", cwd=tmp_path / "take-away")
    for flags in ["-e"], []:
        install(*flags, "./take-away")
        assert "take-away" in succeed(bin / "twisted-games", "list")
        assert (
            "take-away"
            in Native(serve("arcade", bin=bin).port).latest["hello"]["games"]
        )
        ann = Native(serve("take-away", bin=bin).port)
        ann.send("BOT easy")
        assert ann.play_out(lambda state: "1")["reason"] == "finished"


def test_a_new_game_with_a_protocol_is_tested_installed_and_played_with_netcat(
    serve, spawn, tmp_path, wheel, install
):
    bin = install(wheel)
    succeed(bin / "twisted-games", "new", "take-away", "--protocol", cwd=tmp_path)
    tested = run("python", "-m", "unittest", bin=bin, cwd=tmp_path / "take-away")
    assert tested.returncode == 0, tested.stderr
    assert "Ran 6 tests" in tested.stderr
    for flags in ["-e"], []:
        install(*flags, "./take-away")
        server = serve("take-away", "--store", "memory", bin=bin)
        assert f"nc 127.0.0.1 {server.port}" in server.output
        netcat = spawn(program("nc"), "127.0.0.1", server.port, stdin=subprocess.PIPE)
        netcat.type("BOT\n")
        for turn in count():
            told = netcat.wait_for(rf"(?s)(?:YOUR_TURN.*?){{{turn}}}(YOUR_TURN|YOU_)")
            if told[1] != "YOUR_TURN":
                break
            netcat.type("TAKE 1\n")
        netcat.wait_for("YOU_WON|YOU_LOST")
        assert "ERROR" not in netcat.output
