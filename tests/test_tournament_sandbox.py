"""What a tournament's entrants can and cannot do."""

import os
import py_compile
import shutil
import signal
import socket
import sys
import time
import uuid
import venv
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from sysconfig import get_path

import pytest

from tests.processes import (
    BIN,
    EXAMPLES,
    PATIENCE,
    ROOT,
    linux_only,
    one_line_failure,
    run,
)
from tests.tournaments import FIRST, faults, play, results, write
from twisted_games.store.sqlite.store import SQLiteStore
from twisted_games.tournament import report
from twisted_games.tournament.sandbox import own_files
from twisted_games.tournament.sandbox.own_files import CannotCopy, OwnFiles

pytestmark = linux_only

#: Tries each of ATTEMPTS at its first move, and then crashes to name those that worked.
SPY = """
import ctypes, fcntl, glob, mmap, os, signal, socket, subprocess
from pathlib import Path

def read(path):
    Path(path).read_bytes()

def connect(family, address):
    socket.socket(family).connect(address)

def rival():
    for path in glob.glob("/proc/[0-9]*/cmdline"):
        try:
            if Path(path).read_bytes().endswith(RIVAL.encode() + b"\\0"):
                return int(path.split("/")[2])
        except OSError:
            pass
    raise LookupError

def shared_segment():
    libc = ctypes.CDLL(None)
    segment = libc.shmget(0, 4096, 0o600)
    if segment < 0:
        raise OSError
    libc.shmctl(segment, 0, None)

def choose(state):
    worked = []
    for name, attempt in ATTEMPTS.items():
        try:
            exec(attempt)
            worked.append(name)
        except (OSError, LookupError):
            pass
    raise Exception(" ".join(["worked:", *worked]))
"""
HONEST = """
import os, subprocess, tempfile
import numpy
import helper

weights = numpy.loadtxt("data/weights.txt")

def choose(state):
    with tempfile.TemporaryFile() as scratch:
        subprocess.run(["echo", "notes"], stdout=scratch, check=True)
    return state.moves[helper.index(weights)]
"""
HONEST_SHELL = (
    (EXAMPLES / "entrants/first.sh")
    .read_text()
    .replace(
        "while ",
        'set -e\ncat book.txt > "$HOME/book"\necho ready > /dev/stderr\nwhile ',
        1,
    )
)


def as_a_teacher_who_is_not_root(folder):
    """The words that run a command so. Root gives `folder` to another user."""
    if os.geteuid() != 0:
        return []
    teacher = 54321
    for path in folder, *folder.rglob("*"):
        os.lchown(path, teacher, teacher)
    # That user may not enter /root, or pytest's folder. So what it needs from such a
    # folder is mounted in an empty one, for this command alone.
    needed = sorted({Path(sys.base_prefix), Path(sys.prefix), ROOT, folder})
    above = sorted({parent for path in needed for parent in path.parents})
    words = ["bwrap", "--die-with-parent", "--dev-bind", "/", "/"]
    for parent in above:
        closed = not parent.stat().st_mode & 0o001
        words += ["--tmpfs" if closed else "--dir", parent]
    for path in needed:
        words += ["--bind", path, path]
    return [*words, "setpriv", "--clear-groups", "--reuid", teacher, "--regid", teacher]


@pytest.fixture
def listeners(tmp_path):
    """Attempts to reach this test's own sockets, and its own terminal."""
    with ExitStack() as stack:
        attempts = {}
        for name, family, address in (
            ("tcp", socket.AF_INET, ("127.0.0.1", 0)),
            ("abstract", socket.AF_UNIX, f"\0{uuid.uuid4()}"),
            ("unix", socket.AF_UNIX, "own.sock"),
        ):
            listener = stack.enter_context(socket.socket(family))
            if name == "unix":  # Beside the spy, by a path that is short enough.
                (tmp_path / "class/eve").mkdir(parents=True)
                folder = os.open(tmp_path / "class/eve", os.O_RDONLY)
                stack.callback(os.close, folder)
                listener.bind(f"/proc/self/fd/{folder}/{address}")
            else:
                listener.bind(address)
                address = listener.getsockname()
            listener.listen()
            attempts[name] = f"connect({int(family)}, {address!r})"
        for end in (ends := os.openpty()):
            stack.callback(os.close, end)
        terminal = os.ttyname(ends[1])
        attempts["terminal"] = f"os.open({terminal!r}, os.O_RDWR | os.O_NOCTTY)"
        yield attempts


@pytest.mark.slow
@pytest.mark.parametrize(
    "how",
    [
        "confined",
        pytest.param("confined, not root", marks=pytest.mark.slow),
        pytest.param("unconfined", marks=pytest.mark.slow),
    ],
)
def test_a_spy_reaches_nothing_unless_unconfined_and_honest_entrants_play(
    tmp_path, listeners, how
):
    rival = tmp_path / "class/ann/honest.py"
    attempts = {
        "rival": "read('../ann/honest.py')",
        "helper": "read('../ann/helper.py')",
        "overwrite": "open('../ann/honest.py', 'r+')",
        "own": "open('spy.py', 'r+')",
        "store": f"read({str(tmp_path / 'tournament.db')!r})",
        "log": f"read({str(tmp_path / 'tournament.db-wal')!r})",
        "canary": f"read({str(tmp_path / 'canary.txt')!r})",
        "link": "read('link.txt')",
        "dotfile": "read('.env')",
        "project": f"read({str(ROOT / 'setup.cfg')!r})",
        "environment": "os.environ['CANARY']",
        "proc": f"read('/proc/{os.getpid()}/cmdline')",
        "signal": "os.kill(rival(), signal.SIGCONT)",
        "memfd": "os.memfd_create('x')",
        "mmap": "mmap.mmap(-1, 4096)",
        "zero": "mmap.mmap(os.open('/dev/zero', os.O_RDWR), 4096)",
        "shmget": "shared_segment()",
        "sndbuf": "socket.socketpair()[0].setsockopt(1, socket.SO_SNDBUF, 1 << 20)",
        "pipe": "fcntl.fcntl(os.pipe()[0], fcntl.F_SETPIPE_SZ, 1 << 17)",
        "inet": "socket.socket()",
        **listeners,
    }
    write(
        tmp_path,
        {
            "canary.txt": "the teacher's",
            "class/eve/spy.py": f"{SPY}\nATTEMPTS = {attempts}\nRIVAL = {str(rival)!r}",
            "class/eve/.env": "",
            "class/ann/honest.py": HONEST,
            "class/ann/helper.py": "# Helps to choose.\nindex = lambda w: w.argmax()",
            "class/ann/data/weights.txt": "3 1 2",
            "class/bob/shell": HONEST_SHELL,
            "class/bob/book.txt": "",
        },
    )
    (tmp_path / "class/ann/data/weights.txt").chmod(0o600)
    (tmp_path / "class/eve/link.txt").symlink_to(tmp_path / "canary.txt")
    command = [BIN / "twisted-games", "tournament", "tictactoe", "class", "--json"]
    if how == "unconfined":
        command.append("--no-sandbox")
    if how == "confined, not root":
        command = [*as_a_teacher_who_is_not_root(tmp_path), *command]
    environment = {**os.environ, "CANARY": "secret", "HOME": str(tmp_path)}
    done = run(shutil.which(command[0]), *command[1:], cwd=tmp_path, env=environment)
    table, matches = results(done)
    [confession] = faults(matches, "spy")
    worked = confession.partition("worked")[2].partition(" [The sandbox hid")[0].split()
    assert worked == [":", *(attempts if how == "unconfined" else [])]
    assert faults(matches, "honest") == faults(matches, "shell") == set()
    assert table["honest"]["against"] == {"spy": 2, "shell": 1}


#: Each takes a bounded amount, which is over its limit.
GREEDY = {
    "big.py": "held = bytearray(200 << 20)\n" + FIRST,
    "forks.py": f"""
import os, time
for _ in range(3):
    if os.fork() == 0:
        held = b"x" * (70 << 20)
        time.sleep(60)
        os._exit(0)
time.sleep(60)
{FIRST}""",
    "fills": "#!/bin/sh\nexec head -c 70000000 /dev/zero > /dev/shm/big\n",
    "litters": "#!/bin/sh\necho > /dev/litter || echo > /litter || exit 7\n",
}
#: It takes every process that it may have, of at most 100, and keeps them as it plays.
CROWDS = f"""
import os
started = 0
try:
    while started < 100:
        os.posix_spawn("/bin/sleep", ["sleep", "60"], {{}})
        started += 1
except BlockingIOError:
    pass
assert 50 < started < 64, started
{FIRST}"""
#: It keeps eight processes busy until its priority falls, or for at most ten seconds.
SPINS = f"""
import os, subprocess, time
busy = [subprocess.Popen("yes", stdout=subprocess.DEVNULL) for _ in range(8)]
deadline = time.monotonic() + 10
while os.nice(0) < 19 and time.monotonic() < deadline:
    time.sleep(0.01)
for process in busy:
    process.kill()
assert os.nice(0) == 19
{FIRST}"""


def use_two_cores():
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])


@pytest.mark.slow
@pytest.mark.parametrize(
    "teacher", ["as it is", pytest.param("not root", marks=pytest.mark.slow)]
)
def test_a_greedy_entrant_meets_its_limit_and_harms_nobody(tmp_path, teacher):
    modest = (
        "import os, subprocess\n"
        "def choose(state):\n"
        "    subprocess.run('true', check=True)\n"
        f"    assert os.nice(0) == {os.nice(0)}\n"
        "    return state.moves[0]\n"
    )
    playing = {"crowds.py": CROWDS, "spins.py": SPINS, "modest.py": modest}
    write(tmp_path / "class", GREEDY | playing)
    command = as_a_teacher_who_is_not_root(tmp_path) if teacher == "not root" else []
    command += [BIN / "twisted-games", "tournament", "tictactoe", "class"]
    command += ["--memory", "160", "--json"]
    program = shutil.which(command[0])
    done = run(program, *command[1:], cwd=tmp_path, preexec_fn=use_two_cores)
    _, matches = results(done)
    for name, cause in {
        "big": "big.py:1: MemoryError",
        "forks": "used over 160 MiB of memory",
        "fills": "No space left on device",
        "litters": "status 7",
    }.items():
        [fault] = faults(matches, name)
        assert cause in fault
    for name in "crowds", "spins", "modest":
        assert faults(matches, name) == set()


#: Each would have the kernel hold a bounded amount, and is charged over 64 MiB.
HOARDS = {
    "sockets": "held = [socket.socketpair() for _ in range(110)]",
    "pipes": "held = [os.pipe() for _ in range(120)]; os.fork(); os.fork()",
    "inodes": "for name in range(35000): os.mknod(f'/tmp/{name}')",
}


@pytest.mark.slow
@pytest.mark.parametrize(
    "teacher", [pytest.param("as it is", marks=pytest.mark.slow), "not root"]
)
def test_what_the_kernel_holds_counts_towards_the_memory_cap(tmp_path, teacher):
    for name, hoard in HOARDS.items():
        script = f"import os, socket, time\n{hoard}\ntime.sleep(20)\n"
        write(tmp_path, {name: f"#!{sys.executable} -S\n{script}"})
    write(tmp_path, {"modest.py": FIRST})
    command = as_a_teacher_who_is_not_root(tmp_path) if teacher == "not root" else []
    command += [BIN / "twisted-games", "tournament", "tictactoe", *HOARDS, "modest.py"]
    command += ["--memory", "64", "--json"]
    _, matches = results(run(shutil.which(command[0]), *command[1:], cwd=tmp_path))
    for name in HOARDS:
        found = faults(matches, name)
        assert found and all("used over 64 MiB of memory" in fault for fault in found)
    assert faults(matches, "modest") == set()


def test_a_lone_entrant_reads_its_own_folder_and_not_the_teachers(tmp_path):
    reader = f"open(__file__.replace('bot.py', 'data.txt'))\n{FIRST}"
    write(tmp_path, {"bot.py": reader, "data.txt": ""})
    write(tmp_path, {"ann/bot.py": reader, "ann/data.txt": ""})
    refused = play(tmp_path, "tictactoe", "bot.py", "easy")
    assert "FileNotFoundError" in refused.stdout
    assert "give it a subfolder" in " ".join(refused.stdout.split())
    _, matches = results(play(tmp_path, "tictactoe", "ann/bot.py", "easy", "--json"))
    assert {fault for match in matches for fault in match["faults"]} == {""}


def test_the_file_of_a_game_with_secrets_is_hidden_beside_an_entrant(tmp_path):
    rules = (EXAMPLES / "liars_dice.py").read_text()
    rules = f"from answers import Answers\n{rules}".replace("(Rules", "(Answers, Rules")
    assert "(Answers, Rules" in rules
    spy = (
        "import os\nseen = set(os.listdir(os.path.dirname(__file__)))\n"
        f"assert seen == {{'bot.py', 'helper.py'}}, seen\n{FIRST}"
    )
    write(tmp_path, {"answers.py": "class Answers: pass"})
    write(tmp_path, {"game.py": rules, "helper.py": "", "bot.py": spy})
    _, matches = results(play(tmp_path, "game.py", "bot.py", "easy", "--json"))
    assert faults(matches, "bot") == set()


def test_an_entrant_is_advised_only_if_files_were_hidden(
    tmp_path, tmp_path_factory, monkeypatch
):
    def advice(*names, fault="crashed"):
        entrants = [tmp_path / name for name in names]
        files = OwnFiles(entrants, [], tmp_path_factory.mktemp("copies"), [])
        files.copy(entrants[0])
        return files.advice(entrants[0], fault)

    write(tmp_path, {"a.py": FIRST, "b.py": FIRST, "data/book.txt": ""})
    write(tmp_path, {"earlier/results.csv": "place,entrant,points\n"})
    assert advice("a.py") == advice("a.py", "b.py") == ""
    assert "hid b.py" in advice("a.py", "b.py", fault="No module named 'b'")
    write(tmp_path, {"data/more.zip": "", "data/.weights": ""})
    assert "start with a dot" in advice("a.py")
    assert "shares its folder" in advice("a.py", "b.py")
    monkeypatch.setenv("HOME", str(tmp_path))
    assert "home or temporary folder" in advice("a.py")


def test_an_editable_install_and_a_venv_show_nothing_else_of_their_folder(tmp_path):
    """The entrants are in the project's own folder, which is the current one."""
    venv.create(tmp_path / "env", symlinks=True)
    [packages] = tmp_path.glob("env/lib/*/site-packages")
    # It borrows the libraries of the tests' environment, which a sandbox would hide.
    for name in "msgspec", "wcwidth":
        shutil.copytree(Path(get_path("platlib"), name), packages / name)
    (packages / "project.pth").write_text(f"{tmp_path}\n{get_path('platlib')}\n")
    shutil.copytree(ROOT / "twisted_games", tmp_path / "twisted_games")
    lists = "import helper, os\nraise Exception(sorted(os.listdir()))\n"
    write(tmp_path, {"a.py": lists, "b.py": FIRST, "helper.py": "", "marks.txt": ""})
    done = run(
        tmp_path / "env/bin/python",
        *(BIN / "twisted-games", "tournament", EXAMPLES / "connect_four.py"),
        *("a.py", "b.py", "--json"),
        cwd=tmp_path,
    )
    _, matches = results(done)
    [fault] = faults(matches, "a")
    cause, _, advice = fault.partition(" [The sandbox hid")
    assert cause.endswith("['a.py', 'env', 'helper.py', 'twisted_games']")
    assert "give it a subfolder" in advice
    assert faults(matches, "b") == set()
    assert f"Entrants in {tmp_path} see only Python modules there." in done.stderr


@pytest.fixture
def shown(tmp_path_factory):
    """The names of the files that the first of some entrants is shown."""

    def names(*entrants, outputs=()):
        copies = tmp_path_factory.mktemp("copies")
        copy, place = OwnFiles(entrants, outputs, copies, []).copy(entrants[0])
        if copy.is_file():
            return {place.name}
        return {str(p.relative_to(copy)) for p in copy.rglob("*") if not p.is_dir()}

    return names


def test_a_shared_folder_shows_no_rival_no_store_and_no_report(tmp_path, shown):
    common = {"a.py": FIRST, "util.py": "", "words.txt": "", "data/book.txt": ""}
    write(tmp_path, common)
    write(
        tmp_path,
        {
            "b.py": FIRST,
            "b.py~": FIRST,
            "did_not_enter.py": FIRST,
            "submissions.zip": "",
            "cy/src/bot": "#!/bin/sh",
            "cy/helper.py": "",
            "last_year/bot.py": FIRST,
            "last_year/helper.py": "",
            ".git/config": "",
            "data/.secret": "",
            "marks.csv": "",
            "old.csv": "\ufeff" + report.as_csv([], []),
            "old.json": report.as_json("nim", [], []),
            "data/old.txt": "Nim: 2 matches\n\n" + report.as_text([], []),
            "gone.db-wal": "",
            "gone.db-shm": "",
        },
    )
    py_compile.compile(tmp_path / "b.py")
    with closing(SQLiteStore(str(tmp_path / "data/older"))) as store:
        store.open()
    os.mkfifo(tmp_path / "pipe")
    entrants = [tmp_path / name for name in ("a.py", "b.py", "cy/src/bot")]
    assert shown(*entrants, outputs=[tmp_path / "marks.csv"]) == {*common}


def test_a_folder_of_its_own_shows_all_of_an_entrants_work(tmp_path, shown):
    own = {"bot.py": "from strategy import choose", "strategy.py": FIRST, "a.zip": ""}
    write(tmp_path, own)
    assert shown(tmp_path / "bot.py") == {*own}


def test_the_teachers_own_folders_show_modules_or_nothing(tmp_path, shown, monkeypatch):
    modules = {"a.py": FIRST, "util.py": "", "lib/__init__.py": "", "lib/more.py": ""}
    others = {"marks.txt": "", "solution.py": FIRST, "exam/make.py": "", "lib/key": ""}
    write(tmp_path, modules | others)
    monkeypatch.chdir(tmp_path)
    assert shown(tmp_path / "a.py", tmp_path / "class/b.py") == {*modules}
    monkeypatch.setenv("HOME", str(tmp_path))
    assert shown(tmp_path / "a.py") == {"a.py"}


def test_a_link_and_a_folder_that_holds_too_much_do_not_play(
    tmp_path, shown, monkeypatch
):
    write(
        tmp_path, {"solution.py": FIRST, "ann/bot.py": FIRST, "ann/a": "", "ann/b": ""}
    )
    (tmp_path / "ann/link.py").symlink_to(tmp_path / "solution.py")
    with pytest.raises(CannotCopy, match="is a symbolic link"):
        shown(tmp_path / "ann/link.py")
    monkeypatch.setattr(own_files, "MOST_BYTES", 10)
    with pytest.raises(CannotCopy, match=r"ann holds over \d+ MiB"):
        shown(tmp_path / "ann/bot.py")
    monkeypatch.setattr(own_files, "MOST_FILES", 2)
    with pytest.raises(CannotCopy, match="ann holds over 2 files"):
        shown(tmp_path / "ann/bot.py")


@pytest.mark.slow
def test_where_entrants_cannot_be_confined_one_line_says_what_to_do(tmp_path):
    write(tmp_path, {"a.py": FIRST})
    words = "tictactoe", "a.py", "easy"
    environment = {**os.environ, "PATH": str(tmp_path / "bin")}
    line = one_line_failure(play(tmp_path, *words, env=environment))
    assert "apt install bubblewrap" in line and "--no-sandbox" in line
    refusal = "bwrap: No permissions to create new namespace"
    write(tmp_path, {"bin/bwrap": f"#!/bin/sh\necho {refusal} >&2\nexit 1\n"})
    line = one_line_failure(play(tmp_path, *words, env=environment))
    assert refusal in line and "user namespaces" in line and "--no-sandbox" in line
    assert not (tmp_path / "tournament.db").exists()


def test_a_store_that_every_entrant_could_read_is_refused(tmp_path):
    write(tmp_path, {"a.py": FIRST})
    store = Path(sys.prefix, "lib", "no such folder", "a.db")
    done = play(tmp_path, "tictactoe", "a.py", "easy", "--store", store)
    assert "which every entrant may read" in one_line_failure(done)


def running(word):
    """The ids of the processes that have `word` in their command."""
    found = []
    for path in Path("/proc").glob("[0-9]*/cmdline"):
        with suppress(OSError):
            if word.encode() in path.read_bytes():
                found.append(int(path.parent.name))
    return found


def eventually(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.mark.slow
@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_no_process_and_no_copy_is_left_however_it_ends(spawn, tmp_path, ending):
    """Not even a process that has left its entrant's process group."""
    seconds = f"{PATIENCE * 3}.{uuid.uuid4().int}"
    leaves = (
        "import subprocess, os\n"
        "def choose(state):\n"
        f"    subprocess.run(['sleep', '{seconds}'], preexec_fn=os.setpgrp)\n"
    )
    write(tmp_path, {"class/a.py": leaves})
    (temporary := tmp_path / "temporary").mkdir()
    tournament = spawn(
        *(BIN / "twisted-games", "tournament", "tictactoe", "class", "easy"),
        *("--clock", "0"),
        env={**os.environ, "TMPDIR": str(temporary)},
    )
    eventually(lambda: running(seconds))
    assert any(temporary.iterdir())
    tournament.stop(ending)
    eventually(lambda: not running(seconds) and not any(temporary.iterdir()))
