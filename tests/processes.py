"""Real servers and commands, for the tests and the benchmarks."""

import os
import re
import signal
import socket
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
EXAMPLES = ROOT / "examples"
BIN = Path(sys.executable).parent
PATIENCE = 60

#: Opens games.db as a server does, and kills itself at its nth statement.
KILLED = """
import os, sqlite3, sys
from twisted_games.store.sqlite.store import SQLiteStore

left, connect = [int(sys.argv[1])], sqlite3.connect

def count(statement):
    left[0] -= 1
    if not left[0]:
        os.kill(os.getpid(), 9)

def traced(path, **options):
    db = connect(path, **options)
    db.execute("PRAGMA cache_size = 1")  # So that what is half done reaches the disk.
    db.set_trace_callback(None if "uri" in options else count)
    return db

sqlite3.connect = traced
SQLiteStore("games.db").open()
os.kill(os.getpid(), 15)
"""

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")

_LISTENING = re.compile(r"Listening on \S+:(\d+)(?: \((\w+)\))?")


def run(program, *args, bin=BIN, **options):
    """Run one of the virtual environment's programs to its end."""
    options.setdefault("timeout", 2 * PATIENCE)
    if "input" not in options:
        options.setdefault("stdin", subprocess.DEVNULL)
    command = [bin / program, *map(str, args)]
    return subprocess.run(command, capture_output=True, text=True, **options)


def succeed(*command, **options):
    result = subprocess.run(
        [*map(str, command)], capture_output=True, text=True, **options
    )
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def one_line_failure(result):
    """The only line that a failed command printed."""
    lines = (result.stdout + result.stderr).splitlines()
    assert result.returncode != 0
    assert len(lines) == 1, lines
    return lines[0]


def reserve_port(port):
    """
    Keep a port for a server that is about to start, and return its number.

    A connection that has just closed holds its port for a minute. A server that names
    the port can listen on it, but another test that asks for any port is not given it.
    """
    with socket.create_server(("127.0.0.1", port)) as listener:
        address = listener.getsockname()
        with socket.create_connection(address):
            listener.accept()[0].close()
    return address[1]


def cpu_of(pid):
    """Seconds on a core so far, by the clock that clock_getcpuclockid names."""
    return time.clock_gettime(~pid << 3 | 2)


class Process:
    """A program whose output can be waited for."""

    def __init__(self, command, **options):
        options.setdefault("stdin", subprocess.DEVNULL)
        self.process = subprocess.Popen(
            [*map(str, command)],
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            **options,
        )
        self.pid = self.process.pid
        self._output = b""
        self._ended = False
        self._grown = threading.Condition()
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def _read(self):
        with self.process.stdout as stdout:
            while not self._ended:
                data = stdout.read1()
                with self._grown:
                    self._output += data
                    self._ended = not data
                    self._grown.notify_all()

    @property
    def output(self):
        return self._output.decode(errors="replace")

    def wait_for(self, pattern):
        with self._grown:
            self._grown.wait_for(
                lambda: self._ended or re.search(pattern, self.output), PATIENCE
            )
        found = re.search(pattern, self.output)
        assert found, f"{pattern!r} is not in:\n{self.output}"
        return found

    def type(self, text):
        self.process.stdin.write(text.encode())
        self.process.stdin.flush()

    def wait(self):
        status = self.process.wait(PATIENCE)
        self._reader.join(PATIENCE)
        if self.process.stdin:
            self.process.stdin.close()
        return status

    def stop(self, how=signal.SIGTERM):
        self.process.send_signal(how)
        return self.wait()

    def kill(self):
        return self.stop(signal.SIGKILL)

    def memory(self):
        """Resident KiB."""
        status = Path(f"/proc/{self.pid}/status").read_text()
        return int(re.search(r"VmRSS:\s*(\d+)", status)[1])

    def cpu(self):
        return cpu_of(self.pid)


class Server(Process):
    """`twistd -n`, on loopback. With no --port, it takes a free one."""

    def __init__(self, folder, *args, bin=BIN, **options):
        self.folder, self._options = Path(folder), {"bin": bin, **options}
        self._args = [*map(str, args), *([] if "--port" in args else ["--port", "0"])]
        command = [bin / "twistd", "-n", *self._args, "--interface", "127.0.0.1"]
        options["env"] = {**os.environ, **options.get("env", {})}
        super().__init__(command, cwd=folder, **options)
        self.wait_for("Serving " if "--console" not in args else "Listening.*\n")
        self.ports = {
            way or "port": int(port) for port, way in _LISTENING.findall(self.output)
        }
        self.port = self.ports.get("port")

    def start_again(self):
        """Once it has ended, start it on the same ports."""
        args = list(self._args)
        for way, port in self.ports.items():
            if args[at := args.index(f"--{way}") + 1] == "0":
                args[at] = reserve_port(port)
        self.__init__(self.folder, *args, **self._options)
