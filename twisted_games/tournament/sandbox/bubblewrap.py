"""
Starts each entrant in a sandbox of its own, which bubblewrap builds.

An entrant is a stranger's code, and the teacher who runs it has files, a network and
other processes. The kernel keeps them apart, and this module only says what is wanted:

- Namespaces give the entrant no network but its own loopback, and no processes but
  its own to see or signal. When its first process ends, all the others do.
- Its file system starts empty. `system_files` adds the system and Python, and
  `own_files` a copy of the entrant's files, all read-only and under their usual
  paths. Only /tmp can be written to. It is held in memory, and has a fixed size.
- Resource limits cap the number of its processes, and the memory of each. `usage`
  limits their sum, and `system_calls` refuses the ways around that.

The command is a chain of programs, each of which sets something up and runs the next:

    choom -> [bwrap -> setpriv ->] bwrap -> prlimit -> the entrant

The part in brackets is for a teacher who is root. The kernel exempts root from the
limit on processes, so the entrant must run as the user `nobody`. That user cannot
reach a Python in /root, so a first bwrap gathers the files while it is still root.

`prlimit` comes after the last bwrap, since the kernel counts processes for each user
namespace. So one entrant's fork bomb uses up no other entrant's allowance.
"""

import os
import resource
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from twisted_games.client.link import Failed
from twisted_games.text import clean
from twisted_games.tournament.entrants import Fault
from twisted_games.tournament.processes import MIB, Process, Reaper
from twisted_games.tournament.programs import python_command
from twisted_games.tournament.sandbox import system_calls, usage
from twisted_games.tournament.sandbox.own_files import CannotCopy, Copy, OwnFiles
from twisted_games.tournament.sandbox.system_files import SystemFiles

SCRATCH_BYTES = 64 * MIB
#: For all of one entrant. A thread counts as a process.
MOST_PROCESSES = 64
#: For each of its processes.
MOST_OPEN_FILES = 256

_SCRATCH = "/tmp"
_NOBODY = "65534"
#: The programs of the chain, and the packages that they come in.
_PACKAGES = {
    "bwrap": "bubblewrap",
    "choom": "util-linux",
    "prlimit": "util-linux",
    "setpriv": "util-linux",
}
_NAMESPACES = "--unshare-all", "--unshare-user", "--disable-userns"
#: Each device in the sandbox, and the real one behind it. Mapping /dev/zero would give
#: shared memory, which no limit counts. /dev/full reads the same, and cannot be mapped.
_DEVICES = {
    "/dev/null": "/dev/null",
    "/dev/zero": "/dev/full",
    "/dev/random": "/dev/random",
    "/dev/urandom": "/dev/urandom",
}
_DEVICE_LINKS = {
    "/dev/fd": "/proc/self/fd",
    "/dev/stdin": "/proc/self/fd/0",
    "/dev/stdout": "/proc/self/fd/1",
    "/dev/stderr": "/proc/self/fd/2",
    "/dev/shm": _SCRATCH,
}
#: The pipes belong to root. Without this, `nobody` could not open /dev/stderr.
_SHARE_PIPES = 'chmod a+rw /proc/$$/fd/0 /proc/$$/fd/1 /proc/$$/fd/2 && exec "$@"'


class Unavailable(Failed):
    """This machine cannot confine entrants."""

    def __init__(self, cause: str, remedy: str) -> None:
        super().__init__(
            f"Entrants cannot be confined: {cause}. {remedy}, "
            "or give --no-sandbox to run them with all of your rights."
        )


class Sandbox:
    """The Launcher that confines entrants. Call `prepare` once, before `start`."""

    def __init__(self, reaper: Reaper, most_memory: int) -> None:
        self._reaper = reaper
        self._most_memory = most_memory
        self._system = SystemFiles()
        #: For each entrant, the copy of its own files.
        self._copies: dict[Path, Copy] = {}
        #: For an entrant that has no copy, the reason.
        self._copy_failures: dict[Path, str] = {}

    def prepare(
        self, entrants: Sequence[Path], outputs: Sequence[Path], secrets: Sequence[Path]
    ) -> list[str]:
        """
        Try the sandbox and copy the entrants' files, or raise Failed.

        `outputs` are the store, the reports and the logs. The store must not be open
        yet, because closing a second descriptor of it would release SQLite's locks.
        `secrets` are left out of the entrants' folders too. Returns notes for the
        teacher.
        """
        self._tools = _find_tools()
        self._refuse_if_shown([*entrants, *outputs])
        folder = Path(tempfile.mkdtemp(prefix="twisted-games-")).resolve()
        self._reaper.remove_at_end(folder)
        self._filter_path = folder / "filter"
        try:
            system_calls.write_filter(self._filter_path)
        except (ImportError, RuntimeError) as error:
            raise Unavailable(str(error), "Install libseccomp and pyseccomp") from None
        self._try_out()
        withheld = [*outputs, *secrets]
        self._own_files = OwnFiles(entrants, withheld, folder, self._system.paths)
        for entrant in entrants:
            try:
                self._copies[entrant] = self._own_files.copy(entrant)
            except CannotCopy as error:
                self._copy_failures[entrant] = str(error)
        return self._own_files.notes

    def advice(self, entrant: Path, fault: str) -> str:
        """Say which hidden files may have caused the fault, or return ""."""
        if entrant in self._copy_failures:  # It never ran, so it missed no file.
            return ""
        return self._own_files.advice(entrant, fault)

    def find_program(self, name: str) -> str | None:
        """Look on the sandbox's PATH, among the files that the sandbox shows."""
        found = shutil.which(name, path=self._system.environment["PATH"])
        return found if found and self._system.shows(Path(found)) else None

    async def start(self, entrant: Path, command: Sequence[str]) -> Process:
        """Run `command` in a new sandbox, and watch what its processes use."""
        if entrant in self._copy_failures:
            raise Fault(self._copy_failures[entrant])
        with open(self._filter_path, "rb") as filter_file:
            own = self._copies[entrant]
            chain = self._chain(own, entrant.parent, filter_file.fileno())
            process = await Process.start(
                [*chain, *command],
                self._reaper,
                folder=Path("/"),
                environment=self._environment(),
                descriptors=[filter_file.fileno()],
            )
        process.is_wrapped = True
        process.run_alongside(usage.enforce(process, self._most_memory))
        return process

    def _refuse_if_shown(self, secrets: Iterable[Path]) -> None:
        for path in secrets:
            if self._system.shows(path.parent):
                raise Failed(
                    f"{path} is among the system's and Python's files, which every "
                    "entrant may read. Keep it in another folder."
                )

    def _try_out(self) -> None:
        """Start Python in a sandbox, so that no entrant is blamed if that fails."""
        if not usage.can_be_measured():
            raise Unavailable("/proc lists no process's children", "Use a stock kernel")
        with open(self._filter_path, "rb") as filter_file:
            chain = self._chain(None, Path("/"), filter_file.fileno())
            trial = subprocess.run(
                [*chain, *python_command(None)],
                input=b"",
                capture_output=True,
                env=self._environment(),
                pass_fds=[filter_file.fileno()],
                start_new_session=True,
            )
        if trial.returncode:
            errors = trial.stderr.decode(errors="replace").strip()
            last_line = clean(errors.split("\n")[-1]).rstrip(".")
            raise Unavailable(
                last_line or f"bwrap ended with {trial.returncode}",
                "Install bubblewrap 0.8 or later and allow it user namespaces",
            )

    def _environment(self) -> Mapping[str, str]:
        return {
            **self._system.environment,
            "HOME": _SCRATCH,
            "TMPDIR": _SCRATCH,
            "LANG": "C.UTF-8",
            "PYTHONDONTWRITEBYTECODE": "1",
            # Otherwise numpy starts a thread for each core, which may be too many.
            "OMP_NUM_THREADS": "1",
        }

    def _chain(self, own: Copy | None, folder: Path, filter_fd: int) -> list[str]:
        """The words that come before the entrant's own command."""
        # If the machine does run out of memory, the kernel ends entrants first.
        chain = [self._tools["choom"], "-n", "1000", "--"]
        if os.geteuid() == 0:
            chain += self._become_nobody(own)
        chain += [self._tools["bwrap"], "--die-with-parent", *_NAMESPACES]
        chain += ["--hostname", "sandbox", "--seccomp", str(filter_fd)]
        chain += ["--size", str(SCRATCH_BYTES), "--tmpfs", _SCRATCH]
        if own is not None:  # First, since Python may be in a folder below it.
            chain += ["--ro-bind", str(own.copy), str(own.place)]
        chain += self._system.mounts
        for place, device in _DEVICES.items():
            chain += ["--dev-bind", device, place]
        for place, target in _DEVICE_LINKS.items():
            chain += ["--symlink", target, place]
        chain += ["--proc", "/proc", "--remount-ro", "/proc", "--remount-ro", "/"]
        chain += ["--chdir", str(folder), "--"]
        return [*chain, *self._limits()]

    def _become_nobody(self, own: Copy | None) -> list[str]:
        """The words that gather the files as root, and then give up root."""
        bwrap = self._tools["bwrap"]
        chain = ["/bin/sh", "-c", _SHARE_PIPES, "sh", bwrap, "--die-with-parent"]
        chain += ["--dev", "/dev", "--bind", "/proc", "/proc"]
        # The second bwrap needs its own program and the copy, under their real paths.
        others = [Path(bwrap)]
        if own is not None:
            others.append(own.copy)
        # If bwrap made the folders above by itself, only root could enter them.
        for folder in sorted(_folders_above([*self._system.paths, *others])):
            chain += ["--dir", str(folder)]
        chain += ["--dir", "/tmp", *self._system.mounts]
        for path in others:
            chain += ["--ro-bind", str(path), str(path)]
        chain += ["--", self._tools["setpriv"], "--clear-groups"]
        return [*chain, "--reuid", _NOBODY, "--regid", _NOBODY, "--"]

    def _limits(self) -> list[str]:
        """The words that set the resource limits, never above the teacher's own."""
        # The address space has no limit: Java, Node and Go reserve gigabytes of it.
        wanted = {
            "data": (resource.RLIMIT_DATA, self._most_memory),
            "nproc": (resource.RLIMIT_NPROC, MOST_PROCESSES),
            "nofile": (resource.RLIMIT_NOFILE, MOST_OPEN_FILES),
            "core": (resource.RLIMIT_CORE, 0),
        }
        words = [self._tools["prlimit"]]
        for name, (kind, limit) in wanted.items():
            _, inherited = resource.getrlimit(kind)
            if inherited != resource.RLIM_INFINITY:
                limit = min(limit, inherited)
            words.append(f"--{name}={limit}")
        return [*words, "--"]


def _folders_above(paths: Iterable[Path]) -> set[Path]:
    return {folder for path in paths for folder in path.parents[:-1]}


def _find_tools() -> dict[str, str]:
    """The path of each program of the chain, by name. Raises Unavailable."""
    if sys.platform != "linux":
        raise Unavailable("that takes Linux", "Use Linux, perhaps in a virtual machine")
    tools = {}
    for name, package in _PACKAGES.items():
        # All but bwrap are run inside a sandbox too, so they must be the system's.
        found = shutil.which(name, path=None if name == "bwrap" else os.defpath)
        if found is None:
            remedy = f"Install it (on Debian, apt install {package})"
            raise Unavailable(f"{package} is missing", remedy)
        tools[name] = os.path.realpath(found)
    return tools
