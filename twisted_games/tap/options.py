"""
The flags that every server command takes, and the files that follow from them.

Several servers may run in one folder. So unless the host says otherwise, each names its
store after its command and its first port, as in `arcade-4000.db`. A daemon names its
log and its pidfile in the same way, if twistd's usual ones are in use.

A mistake in a flag ends the process with one line, through `ServerOptions.fail`.
"""

import getopt
import math
import os
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any, NoReturn, TypeVar

from twisted.internet.endpoints import quoteStringArgument
from twisted.python import usage

from twisted_games.store.address import is_address, without_passwords
from twisted_games.store.interface import MEMORY, StoreError
from twisted_games.store.sqlite.lock import is_locked, lock
from twisted_games.store.sqlite.reading import reading
from twisted_games.tap.listeners import Port
from twisted_games.text import check_title, clean
from twisted_games.transports.proxies import NETWORK_WANTED, parse_network

T = TypeVar("T")

# A reader turns a flag's text into its value. If it cannot, it raises a ValueError that
# says what it wants, in words that follow "--flag takes".


def _port(text: str) -> Port:
    if ":" in text:
        return text
    if not re.fullmatch("[0-9]{1,5}", text) or int(text) > 65535:
        raise ValueError("a number from 0 to 65535, or an endpoint such as unix:PATH")
    return int(text)


def _private_socket(text: str) -> str:
    kind, _, path = text.partition(":")
    if kind != "unix" or not path or ":" in path:
        raise ValueError("unix:PATH")
    return f"unix:{quoteStringArgument(path)}:mode=600"


def _amount(text: str) -> float:
    with suppress(ValueError):
        amount = float(text)
        if math.isfinite(amount) and amount >= 0:
            return amount
    raise ValueError("a number, 0 or more")


def _days(text: str) -> float:
    with suppress(ValueError):
        days = _amount(text)
        if days > 0:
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
    """Make a reader that takes one of these words in any case, and lowers it."""

    def read(text: str) -> str:
        if text.lower() not in words:
            raise ValueError(" or ".join(words))
        return text.lower()

    return read


class ServerOptions(usage.Options):
    """
    The flags of `twistd COMMAND`. After parsing, `options["grace"]` is a flag's value.

    A game with flags of its own extends this class, and adds their `readers`. Twisted
    shows the docstrings of the `opt_` methods in --help.
    """

    longdesc = ""

    optFlags = [
        [
            "plain-passwords",
            None,
            "Take passwords over unencrypted connections, on a network that you trust.",
        ],
    ]
    optParameters = [
        ["title", None, None, "The name on the page and in the terminal's greeting."],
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
    #: The reader of each flag that is not just text, and that is given at most once.
    readers: dict[str, Callable[[str], object]] = {
        "title": check_title,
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
        #: Whether the store is a file that was named after the port.
        self._has_default_store = False
        #: The file that claims a daemon's log for this process, if there is one.
        self._log_lock = ""
        for flag in ("port", "web", "ssh", "metrics", "allow-origin", "trust-proxy"):
            self[flag] = []

    def opt_port(self, port: str) -> None:
        """A number (0 picks a free one) or an endpoint. May be repeated."""
        self["port"].append(self._read("port", _port, port))

    def opt_web(self, port: str) -> None:
        """A port for browsers."""
        self["web"].append(self._read("web", _port, port))

    def opt_ssh(self, port: str) -> None:
        """A port for SSH."""
        self["ssh"].append(self._read("ssh", _port, port))

    def opt_metrics(self, port: str) -> None:
        """A port for /metrics and /healthz. A number listens on loopback only."""
        self["metrics"].append(self._read("metrics", _port, port))

    def opt_allow_origin(self, origin: str) -> None:
        """Another site whose pages may open /ws, such as https://example.org."""
        self["allow-origin"].append(origin)

    def opt_trust_proxy(self, network: str) -> None:
        """A reverse proxy's address or network, besides loopback. May be repeated."""
        self["trust-proxy"].append(self._read("trust-proxy", _network, network))

    def getSynopsis(self) -> str:
        """The first line of --help."""
        return f"Usage: twistd [-n] {self.command} [options]"

    def parseOptions(self, options: Sequence[str] | None = None) -> None:
        """Parse the words after the command, with flags and files in any order."""
        try:
            words = self._with_flags_first(options or ())
            super().parseOptions(words)  # type: ignore[no-untyped-call]
        except (getopt.GetoptError, usage.UsageError) as error:
            # twistd would answer a UsageError with several screens of help.
            self.fail(f"{error} (see twistd {self.command} --help)")

    def _with_flags_first(self, words: Sequence[str]) -> list[str]:
        """Twisted stops reading flags at the first word that is not one."""
        flags, plain = getopt.gnu_getopt(list(words), self.shortOpt, self.longOpt)
        ordered = []
        for flag, value in flags:
            ordered.append(flag)
            takes_a_value = f"{flag.removeprefix('--')}=" in self.longOpt
            if takes_a_value:
                ordered.append(value)
        return [*ordered, "--", *plain]

    def parseArgs(self, *arguments: str) -> None:
        """Refuse any word that is not a flag."""
        if arguments:
            raise usage.UsageError(f"unexpected argument {arguments[0]}")

    def postOptions(self) -> None:
        """Read the flags' values, and choose the files that the host has not named."""
        for flag, reader in self.readers.items():
            if self[flag] is not None:
                self[flag] = self._read(flag, reader, self[flag])
        self["port"] = self["port"] or [self.default_port]
        self["host-key"] = self.in_run_directory(self["host-key"])
        self._choose_store()
        if self.daemon:
            self._choose_log()
        self._choose_pidfile()

    def _read(self, flag: str, reader: Callable[[str], T], text: str) -> T:
        try:
            return reader(text)
        except ValueError as wanted:
            self.fail(f"--{flag} takes {wanted}, not {text!r}")

    def fail(self, cause: object) -> NoReturn:
        """End the process with one line that gives the cause, and no password."""
        if self._log_lock:
            os.remove(self._log_lock)
        sys.exit(f"twistd {self.command}: {without_passwords(clean(str(cause)))}")

    @property
    def twistd(self) -> Any:
        """twistd's own options, which come before the command. `twist` has fewer."""
        return self.parent or {}

    @property
    def daemon(self) -> bool:
        """Whether twistd will fork, and leave the terminal."""
        return not (self.twistd.get("nodaemon", True) or self.twistd.get("debug"))

    def in_run_directory(self, path: str) -> str:
        """Where `path` will be once twistd has changed to its --rundir."""
        return os.path.abspath(os.path.join(self.twistd.get("rundir", "."), path))

    # The server's files

    @property
    def _stem(self) -> str:
        """What this server's own files are called, without their suffixes."""
        port = self["port"][0]
        return f"{self.command}-{port}" if isinstance(port, int) else self.command

    def _choose_store(self) -> None:
        if not self["store"]:
            # A server on whichever port is free could not be found again anyway.
            self._has_default_store = self["port"][0] != 0
            self["store"] = f"{self._stem}.db" if self._has_default_store else MEMORY
        if self["store"] != MEMORY and not is_address(self["store"]):
            self["store"] = self.in_run_directory(self["store"])

    def require_no_forgotten_store(self) -> None:
        """
        Raise StoreError if the default store is new, and an unused one has accounts.

        A host who changes the first port, say to add TLS, changes the default store's
        name with it. In that new store, anyone could register a member's name.
        """
        if not self._has_default_store:
            return
        store = Path(self["store"])
        if store.exists() and store.stat().st_size:
            return
        default_name = re.compile(rf"{re.escape(self.command)}(-[0-9]+)?\.db")
        for other in sorted(store.parent.glob("*.db")):
            if default_name.fullmatch(other.name) and _is_unused_with_accounts(other):
                raise StoreError(
                    f"{other.name} has accounts, and this port's default store would "
                    f"be a new one: give --store {other.name} to keep them, or "
                    f"--store {store.name} to start afresh"
                )

    def _choose_log(self) -> None:
        """Claim a log, because daemons that share one overwrite each other's lines."""
        if any(self.twistd.get(flag) for flag in ("logfile", "syslog", "logger")):
            return
        for log in self._log_names():
            lock_file = f"{log}-lock"
            try:
                lock(lock_file, log)  # It is held until this process ends.
            except StoreError:
                if os.path.exists(lock_file):
                    continue  # Another server holds it.
                return  # The folder is read-only, but twistd's own log may not be.
            self.twistd["logfile"] = log
            self._log_lock = os.path.abspath(lock_file)
            if log != "twistd.log":
                print(f"twistd.log is in use, so this server's is {log}", flush=True)
            return

    def _log_names(self) -> Iterator[str]:
        # Another program's daemon would use twistd.log without taking our lock.
        if not _is_running("twistd.pid"):
            yield "twistd.log"
        yield f"{self._stem}.log"
        for number in count(2):
            yield f"{self._stem}-{number}.log"

    def _choose_pidfile(self) -> None:
        """Keep twistd's default pidfile from stopping a second server in the folder."""
        was_named = any(word.startswith("--pid") for word in sys.argv)
        if was_named or self.twistd.get("pidfile") != "twistd.pid":
            return
        if not self.daemon:
            self.twistd["pidfile"] = ""
        elif _is_running("twistd.pid"):
            pidfile = f"{self._stem}.pid"
            self.twistd["pidfile"] = pidfile
            print(f"twistd.pid is in use, so this server's is {pidfile}", flush=True)


def _is_unused_with_accounts(store: Path) -> bool:
    if is_locked(f"{os.path.realpath(store)}-lock"):
        return False
    try:
        with reading(str(store)) as archive:
            return archive.has_accounts()
    except StoreError:  # It is no store that this server could have been given.
        return False


def _is_running(pidfile: str) -> bool:
    """Whether the file names a live process, which may be another user's."""
    try:
        with open(pidfile) as file:
            os.kill(int(file.read()), 0)
    except PermissionError:
        return True
    except (OSError, ValueError):
        return False
    return True
