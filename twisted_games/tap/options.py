"""The flags that every server command takes."""

import getopt
import math
import os
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import chain, count
from typing import Any, NoReturn

from twisted.internet.endpoints import quoteStringArgument
from twisted.python import usage

from twisted_games.store.address import is_address, without_passwords
from twisted_games.store.interface import MEMORY, StoreError
from twisted_games.store.sqlite.lock import lock
from twisted_games.text import clean
from twisted_games.transports.proxies import NETWORK_WANTED, parse_network

#: A number, or a Twisted endpoint description.
Port = int | str


def read_port(text: str) -> Port:
    if ":" in text:
        return text
    if not (text.isascii() and text.isdigit() and len(text) < 6 and int(text) < 65536):
        raise ValueError("a number from 0 to 65535, or an endpoint such as unix:PATH")
    return int(text)


def _private_socket(text: str) -> str:
    kind, _, path = text.partition(":")
    if kind != "unix" or not path or ":" in path:
        raise ValueError("unix:PATH")
    return f"unix:{quoteStringArgument(path)}:mode=600"


def _amount(text: str) -> float:
    try:
        if math.isfinite(value := float(text)) and value >= 0:
            return value
    except ValueError:
        pass
    raise ValueError("a number, 0 or more")


def _days(text: str) -> float:
    with suppress(ValueError):
        if days := _amount(text):
            return days
    raise ValueError("a number of days above 0 (without it, all matches are kept)")


def _count(text: str) -> int:
    if not (text.isascii() and text.isdigit()):
        raise ValueError("a whole number, 0 or more")
    return int(text)


def _network(text: str) -> str:
    try:
        return str(parse_network(text))
    except ValueError:
        raise ValueError(NETWORK_WANTED) from None


def one_of(*words: str) -> Callable[[str], str]:
    def read(text: str) -> str:
        if text.lower() not in words:
            raise ValueError(" or ".join(words))
        return text.lower()

    return read


class ServerOptions(usage.Options):
    """A game with flags of its own extends this."""

    longdesc = ""
    #: Whether the store is a file that was named after the port.
    has_default_store = False
    _log_lock = ""

    optFlags = [
        [
            "plain-passwords",
            None,
            "Take passwords over unencrypted connections, on a network that you trust.",
        ],
    ]
    optParameters = [
        [
            "interface",
            None,
            None,
            "Where ports given as numbers listen. [default: all]",
        ],
        [
            "store",
            None,
            None,
            "An SQLite file, 'memory', or a postgresql:// URL that several servers "
            "share. [default: COMMAND-PORT.db]",
        ],
        [
            "sync",
            None,
            "full",
            "'normal' suits a slow disk, but a power cut may lose the last moves.",
        ],
        [
            "keep",
            None,
            None,
            "Days to keep finished matches, above 0. [default: for ever]",
        ],
        [
            "grace",
            None,
            "60",
            "Seconds that a dropped player may keep a person waiting.",
        ],
        [
            "move-time",
            None,
            "300",
            "Seconds for a move while another person waits; 0 is unlimited.",
        ],
        [
            "max-connections",
            None,
            None,
            "0 is unlimited. [default: what the file limit allows]",
        ],
        [
            "max-per-address",
            None,
            "500",
            "Connections from one address; 0 is unlimited.",
        ],
        ["host-key", None, "ssh_host_key", "The SSH host key, made if it is missing."],
        ["admin", None, None, "unix:PATH, a private socket for twisted-games admin."],
    ]
    #: How each flag's text is read. A reader's ValueError says what it wants.
    readers: dict[str, Callable[[str], Any]] = {
        "sync": one_of("full", "normal"),
        "keep": _days,
        "grace": _amount,
        "move-time": _amount,
        "max-connections": _count,
        "max-per-address": _count,
        "admin": _private_socket,
    }

    def __init__(self, command: str, default_port: int) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        self.command = command
        self.default_port = default_port
        for flag in ("port", "web", "ssh", "metrics", "allow-origin", "trust-proxy"):
            self[flag] = []

    def opt_port(self, port: str) -> None:
        """A number (0 picks a free one) or an endpoint. May be repeated."""
        self["port"].append(self._read("port", read_port, port))

    def opt_web(self, port: str) -> None:
        """A port for browsers."""
        self["web"].append(self._read("web", read_port, port))

    def opt_ssh(self, port: str) -> None:
        """A port for SSH."""
        self["ssh"].append(self._read("ssh", read_port, port))

    def opt_metrics(self, port: str) -> None:
        """A port for /metrics and /healthz. A number listens on loopback only."""
        self["metrics"].append(self._read("metrics", read_port, port))

    def opt_allow_origin(self, origin: str) -> None:
        """Another site whose pages may open /ws, such as https://example.org."""
        self["allow-origin"].append(origin)

    def opt_trust_proxy(self, network: str) -> None:
        """A reverse proxy's address or network, besides loopback. May be repeated."""
        self["trust-proxy"].append(self._read("trust-proxy", _network, network))

    def getSynopsis(self) -> str:
        return f"Usage: twistd [-n] {self.command} [options]"

    def parseOptions(self, options: Sequence[str] | None = None) -> None:
        # usage.Options stops at the first plain argument, and twistd answers a
        # UsageError with several screens of help.
        try:
            flags, plain = getopt.gnu_getopt(
                list(options or ()), self.shortOpt, self.longOpt
            )
            words = [
                word
                for flag, value in flags
                for word in (
                    [flag, value] if f"{flag[2:]}=" in self.longOpt else [flag]
                )
            ]
            super().parseOptions([*words, "--", *plain])  # type: ignore[no-untyped-call]
        except (getopt.GetoptError, usage.UsageError) as error:
            self.fail(f"{error} (see twistd {self.command} --help)")

    def parseArgs(self, *arguments: str) -> None:
        if arguments:
            raise usage.UsageError(f"unexpected argument {arguments[0]}")

    def postOptions(self) -> None:
        for flag, reader in self.readers.items():
            if self[flag] is not None:
                self[flag] = self._read(flag, reader, self[flag])
        self["port"] = self["port"] or [self.default_port]
        port = self["port"][0]
        stem = f"{self.command}-{port}" if isinstance(port, int) else self.command
        store = self["store"] or (MEMORY if port == 0 else f"{stem}.db")
        is_file = store != MEMORY and not is_address(store)
        self.has_default_store = is_file and not self["store"]
        self["store"] = self.in_run_directory(store) if is_file else store
        self["host-key"] = self.in_run_directory(self["host-key"])
        if self.daemon:
            self._choose_a_log(stem)
        self._share_the_folder(stem)

    def _read(self, flag: str, reader: Callable[[str], Any], text: str) -> Any:
        try:
            return reader(text)
        except ValueError as wanted:
            self.fail(f"--{flag} takes {wanted}, not {text!r}")

    def fail(self, cause: object) -> NoReturn:
        """Stop the start with one line."""
        if self._log_lock:
            os.remove(self._log_lock)
        sys.exit(f"twistd {self.command}: {without_passwords(clean(str(cause)))}")

    @property
    def twistd(self) -> Any:
        """The options before the command. Under `twist` there are fewer."""
        return self.parent or {}

    @property
    def daemon(self) -> bool:
        return not (self.twistd.get("nodaemon", True) or self.twistd.get("debug"))

    def in_run_directory(self, path: str) -> str:
        """Where `path` will be once twistd has changed to its --rundir."""
        return os.path.abspath(os.path.join(self.twistd.get("rundir", "."), path))

    def _choose_a_log(self, stem: str) -> None:
        """Daemons that share a log overwrite each other's lines."""
        if any(self.twistd.get(flag) for flag in ("logfile", "syslog", "logger")):
            return
        first = [] if _is_live("twistd.pid") else ["twistd"]
        for name in chain(first, [stem], (f"{stem}-{n}" for n in count(2))):
            try:
                lock(f"{name}.log-lock", f"{name}.log")  # Until this process ends.
            except StoreError:
                if not os.path.exists(f"{name}.log-lock"):
                    return  # twistd's own log may be writable where its folder is not.
            else:
                break
        self.twistd["logfile"] = f"{name}.log"
        self._log_lock = os.path.abspath(f"{name}.log-lock")
        if name != "twistd":
            print(f"twistd.log is in use, so this server's is {name}.log", flush=True)

    def _share_the_folder(self, stem: str) -> None:
        """Keep twistd's default pidfile from stopping a second server."""
        asked = any(word.startswith("--pid") for word in sys.argv)
        if self.twistd.get("pidfile") != "twistd.pid" or asked:
            return
        if not self.daemon:
            self.twistd["pidfile"] = ""
        elif _is_live("twistd.pid"):
            self.twistd["pidfile"] = f"{stem}.pid"
            print(f"twistd.pid is in use, so this server's is {stem}.pid", flush=True)


def _is_live(pidfile: str) -> bool:
    try:
        with open(pidfile) as file:
            os.kill(int(file.read()), 0)
    except (OSError, ValueError) as error:
        return isinstance(error, PermissionError)
    return True
