"""
What every entrant may read: the system's programs and libraries, and this Python.

Folders are shown by name, and never a whole prefix. A virtual environment may have
been made in a project's own folder, a Python may be installed straight into a home
folder, and containers keep people's work in /usr/src. For the same reason an editable
install of this project shows its package, and not the folder that holds the package.
"""

import os
import site
import sys
from collections.abc import Iterator
from pathlib import Path

import twisted_games

#: What is shown of /usr and /usr/local.
_SYSTEM_PATTERNS = "bin", "sbin", "lib*", "share", "include"
#: What is shown of each of Python's prefixes.
_PYTHON_NAMES = "bin", "lib", "lib64", "pyvenv.cfg"
#: What the loader and the usual languages need of /etc. The rest may hold secrets.
_ETC_PATTERNS = (
    *("alternatives", "ld.so.*", "localtime", "passwd", "group", "nsswitch.conf"),
    *("crypto-policies", "java*", "mono", "perl", "php*", "python3*", "R"),
)
_MOST_LINKS = 40


class SystemFiles:
    """The files that every sandbox shows, as they are found on this machine."""

    def __init__(self) -> None:
        #: Each is shown whole. None lies within another.
        self.paths: list[Path] = []
        #: The arguments of bwrap that show them.
        self.mounts: list[str] = []
        for path in sorted({*_system_paths(), *_python_paths()}):
            if path.exists() and not self._covers(path):
                self.paths.append(path)
                self.mounts += ["--ro-bind", str(path), str(path)]
        for link in _links_to_python():
            if not self._covers(link):
                self.paths.append(link)
                self.mounts += ["--symlink", os.path.realpath(link), str(link)]
        programs = os.path.dirname(sys.executable), "/usr/local/bin", "/usr/bin", "/bin"
        #: The environment variables with which an entrant finds them.
        self.environment = {"PATH": os.pathsep.join(programs)}
        if site.ENABLE_USER_SITE:
            self.environment["PYTHONUSERBASE"] = site.getuserbase()

    def shows(self, path: Path) -> bool:
        """Whether `path`, and whatever it is a link to, is shown in every sandbox."""
        return self._covers(path) and self._covers(path.resolve())

    def _covers(self, path: Path) -> bool:
        return any(map(path.is_relative_to, self.paths))


def _system_paths() -> Iterator[Path]:
    for prefix in "/usr", "/usr/local":
        for pattern in _SYSTEM_PATTERNS:
            yield from Path(prefix).glob(pattern)
    for name in "bin", "sbin", "lib", "lib32", "lib64":
        yield Path("/", name)
    for pattern in _ETC_PATTERNS:
        yield from Path("/etc").glob(pattern)


def _python_paths() -> Iterator[Path]:
    prefixes = sys.prefix, sys.exec_prefix, sys.base_prefix, sys.base_exec_prefix
    paths = [Path(prefix, name) for prefix in prefixes for name in _PYTHON_NAMES]
    paths += [Path(sys.executable).resolve(), Path(twisted_games.__file__).parent]
    if site.ENABLE_USER_SITE:
        paths.append(Path(site.getusersitepackages()))
    for path in paths:
        # Python knows its folders by either name, if there is a link on the way.
        yield path
        yield path.resolve()


def _links_to_python() -> Iterator[Path]:
    """Each link from `sys.executable` to the real program, and that program."""
    path = Path(sys.executable)
    for _ in range(_MOST_LINKS):
        yield path
        if not path.is_symlink():
            return
        path = Path(os.path.normpath(path.parent / path.readlink()))
