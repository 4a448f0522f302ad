"""
What an entrant may read of its own folder.

It gets a copy, made before the first match, of its file and of the files beside and
below it. So a file that appears later, such as the store, is never in it, and neither
is a socket or a pipe. A symbolic link is copied as a link, which the sandbox resolves,
so it leads only to what the entrant could read anyway.

Other entrants, stores, reports, logs and dot files are always left out, as is the whole
of a subfolder that holds another entrant. How much more is left out depends on whose
folder it is, which `Owner` lists.
"""

import os
import re
import shutil
import stat
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from enum import Enum, auto
from pathlib import Path
from typing import NamedTuple

from twisted_games.store.sqlite.schema import APPLICATION_ID
from twisted_games.text import clean
from twisted_games.tournament.field import has_choose, is_python
from twisted_games.tournament.logs import LOG_MARK
from twisted_games.tournament.processes import MIB

MOST_FILES = 10_000
MOST_BYTES = 512 * MIB

#: How the names end of the files that a store keeps beside itself.
_BESIDE_A_STORE = "-wal", "-shm", "-lock", "-journal"
#: Backups and archives may hold a rival's code, under a name that is no entrant's.
_BACKUPS = "~", ".bak", ".orig", ".pyc"
_ARCHIVES = ".zip", ".tar", ".tgz", ".tar.gz", ".7z", ".rar"
#: The heading of the standings as CSV or as text, or the start of the JSON.
_REPORT = re.compile(rb'place[, ]+entrant[, ]+points|\A\{"game":"[^"]*","standings"')
_HEAD_BYTES = 4096
#: Where an SQLite file's header says which program it belongs to.
_APPLICATION_ID_BYTES = slice(68, 72)
#: Tools leave files whose names start like this. No entrant misses them.
_LEFT_BY_TOOLS = "__pycache__", ".git", ".venv", ".DS_Store"


class Owner(Enum):
    """Whose folder an entrant is in, which decides how much of it is shown."""

    #: The folder holds one entrant, and the rest is taken to be that entrant's.
    ENTRANT = auto()
    #: It holds several. Archives, backups and bots that did not enter are left out.
    SEVERAL = auto()
    #: It is the current folder, or above that. Only Python modules and packages are
    #: shown, and no bots.
    TEACHER = auto()
    #: It is the home folder or the temporary one, or above those. Nothing is shown.
    PRIVATE = auto()


#: What an entrant was not shown in each kind of folder, and what to do about that.
_ADVICE = {
    Owner.ENTRANT: (
        "The sandbox hid files beside it that are unreadable or start with a dot. "
        "If it needs one, rename it or make it readable."
    ),
    Owner.SEVERAL: (
        "The sandbox hid some files beside it, as it shares its folder with other "
        "entrants. If it needs them, give it a folder of its own."
    ),
    Owner.TEACHER: (
        "The sandbox hid the files beside it, except Python modules, as the tournament "
        "was run from within its folder. If it needs them, give it a subfolder, "
        "or run the tournament from outside its folder."
    ),
    Owner.PRIVATE: (
        "The sandbox hid the files beside it, as it is in or above the home or "
        "temporary folder. If it needs them, give it a folder of its own."
    ),
}
_ADVICE_ON_A_RIVAL = (
    "The sandbox hid {name}, which entered too. "
    "If that is part of this entrant, name the entrants' files and not their folder."
)


class CannotCopy(Exception):
    """Why an entrant's files are not copied, so that it cannot play."""


class Copy(NamedTuple):
    """An entrant's copied folder or, if it may see nothing else, its copied file."""

    #: Where the copy really is.
    copy: Path
    #: The path that the sandbox shows it under.
    place: Path


class OwnFiles:
    """
    Makes each entrant's copy in the folder `copies`, and remembers what it left out.

    `withheld` are files that no entrant may read, and `mounted` is what the sandbox
    shows anyway. None of the paths may have a link among its folders.
    """

    def __init__(
        self,
        entrants: Sequence[Path],
        withheld: Sequence[Path],
        copies: Path,
        mounted: Sequence[Path],
    ) -> None:
        #: Sentences for the teacher, on the folders of which little is shown.
        self.notes: list[str] = []
        self._entrants = set(entrants)
        self._copies = copies
        self._mounted = mounted
        #: For each folder, how many entrants are in it or below it.
        self._entrants_in = Counter(
            folder for entrant in set(entrants) for folder in entrant.parents
        )
        #: These are never copied, and neither is anything below them.
        self._hidden = {*entrants, *self._entrants_in, *withheld, *mounted, copies}
        self._hidden.update([Path.cwd(), Path.home().resolve()])
        #: For each folder, what its entrants see besides themselves.
        self._shared: dict[Path, list[Path]] = {}
        #: For each folder in which files were hidden, what its entrants are told.
        self._advice: dict[Path, str] = {}
        #: Each file's first copy. The others are hard links to it.
        self._copied: dict[Path, Path] = {}

    def copy(self, entrant: Path) -> Copy:
        """
        Copy what the entrant may read.

        Raises CannotCopy if the entrant is to blame, and OSError if it is not, as when
        the disk is full.
        """
        if entrant.is_symlink():  # It may lead to a rival, or to the teacher's file.
            raise CannotCopy(f"{entrant} is a symbolic link, and not the file itself")
        if not os.access(entrant, os.R_OK):
            raise CannotCopy(f"{entrant} cannot be read: Permission denied")
        folder = entrant.parent
        owner = self._owner(folder)
        if folder not in self._shared:
            self._survey(folder, owner)
        files = [entrant, *self._shared[folder]]
        if sum(file.lstat().st_size for file in files) > MOST_BYTES:
            raise CannotCopy(f"{folder} holds over {MOST_BYTES // MIB} MiB")
        copy = Path(tempfile.mkdtemp(dir=self._copies))
        for file in files:
            self._copy_file(file, copy / file.relative_to(folder))
        self._make_mount_points(folder, copy)
        for made, _, _ in os.walk(copy):
            os.chmod(made, 0o755)
        if owner is Owner.PRIVATE:  # Showing all of /tmp would cover the writable one.
            return Copy(copy / entrant.name, entrant)
        return Copy(copy, folder)

    def advice(self, entrant: Path, fault: str) -> str:
        """What was hidden that may have caused its fault, and what to do; or ""."""
        for rival in sorted(self._entrants - {entrant}):
            if rival.is_relative_to(entrant.parent) and _is_missed(rival, fault):
                return _ADVICE_ON_A_RIVAL.format(name=clean(rival.name))
        return self._advice.get(entrant.parent, "")

    def _survey(self, folder: Path, owner: Owner) -> None:
        """Decide what is shown of a folder, once for all the entrants in it."""
        try:
            self._shared[folder] = self._files_to_show(folder, owner)
        except (OSError, RecursionError) as error:
            raise CannotCopy(f"{folder} cannot be read: {error}") from None
        if self._hides_files(folder):
            self._advice[folder] = _ADVICE[owner]

    def _hides_files(self, folder: Path) -> bool:
        """Whether anything is left out but entrants, results and what tools leave."""
        shown = set(self._shared[folder])
        partly_shown = {parent for file in shown for parent in file.parents}
        waiting = [folder]
        while waiting:
            path = waiting.pop()
            try:
                if path == folder or path in partly_shown:
                    waiting += filter(self._may_be_needed, set(path.iterdir()) - shown)
                elif _is_worth_mentioning(path):
                    return True
            except OSError:  # What cannot be read was not copied either.
                return True
        return False

    def _may_be_needed(self, path: Path) -> bool:
        return path not in self._hidden and not path.name.startswith(_LEFT_BY_TOOLS)

    def _owner(self, folder: Path) -> Owner:
        private = Path.home(), Path(tempfile.gettempdir()), Path("/tmp")
        if any(path.resolve().is_relative_to(folder) for path in private):
            return Owner.PRIVATE
        if Path.cwd().is_relative_to(folder):
            return Owner.TEACHER
        return Owner.SEVERAL if self._entrants_in[folder] > 1 else Owner.ENTRANT

    def _files_to_show(self, folder: Path, owner: Owner) -> list[Path]:
        if owner is Owner.PRIVATE:
            self.notes.append(f"Entrants in {folder} see no file beside them.")
            return []
        if owner is Owner.TEACHER:
            self.notes.append(f"Entrants in {folder} see only Python modules there.")
        chosen: list[Path] = []
        for entry in folder.iterdir():
            files = []
            for file in self._files(entry, owner):
                files.append(file)
                if len(chosen) + len(files) > MOST_FILES:
                    raise CannotCopy(f"{folder} holds over {MOST_FILES:,} files")
            # A bot that did not enter is somebody's work too, as is its subfolder.
            if owner is Owner.ENTRANT or not any(map(_is_a_bot, files)):
                chosen += files
        return chosen

    def _files(self, path: Path, owner: Owner) -> Iterator[Path]:
        """The files and links that may be shown, at `path` or below it."""
        if path in self._hidden or path.name.startswith((".", "__pycache__")):
            return
        if path.is_symlink():
            # No mount point may be made through a link, which could lead anywhere.
            on_the_way = any(mount.is_relative_to(path) for mount in self._mounted)
            if owner is not Owner.TEACHER and not on_the_way:
                yield path
        elif not os.access(path, os.R_OK):
            return
        elif path.is_dir():
            if owner is not Owner.TEACHER or (path / "__init__.py").exists():
                for entry in path.iterdir():
                    yield from self._files(entry, owner)
        elif path.is_file() and _may_show_file(path, owner):
            yield path

    def _copy_file(self, file: Path, copy: Path) -> None:
        copy.parent.mkdir(parents=True, exist_ok=True)
        if file.is_symlink():
            copy.symlink_to(file.readlink())
        elif file in self._copied:
            os.link(self._copied[file], copy)
        else:
            shutil.copyfile(file, copy)
            copy.chmod(0o755 if file.stat().st_mode & stat.S_IXUSR else 0o644)
            self._copied[file] = copy

    def _make_mount_points(self, folder: Path, copy: Path) -> None:
        """
        Make an empty place for each of the system's paths that lies below the folder.

        A virtual environment often does, and bwrap cannot add to a read-only copy.
        """
        for path in self._mounted:
            if path.is_relative_to(folder):
                point = copy / path.relative_to(folder)
                point.parent.mkdir(parents=True, exist_ok=True)
                if path.is_dir():
                    point.mkdir(exist_ok=True)
                else:
                    point.touch()


def _is_missed(file: Path, fault: str) -> bool:
    """Whether the fault is a failure to import, open or run that file."""
    if f"No module named '{file.stem}'" in fault:
        return True
    is_named = re.search(rf"[ '/]{re.escape(file.name)}[':]", fault) is not None
    return is_named and ("No such file" in fault or "not found" in fault)


def _is_worth_mentioning(hidden: Path) -> bool:
    """Whether an entrant could have had a use for this file, link or folder."""
    if hidden.is_symlink():
        return True
    if hidden.is_dir():
        return any(map(_is_worth_mentioning, hidden.iterdir()))
    return hidden.is_file() and not _holds_results(hidden)


def _may_show_file(file: Path, owner: Owner) -> bool:
    if owner is Owner.TEACHER and not is_python(file.name):
        return False
    if owner is Owner.SEVERAL and file.name.lower().endswith(_BACKUPS + _ARCHIVES):
        return False
    return not _holds_results(file)


def _is_a_bot(file: Path) -> bool:
    return is_python(file.name) and not file.is_symlink() and has_choose(file)


def _holds_results(file: Path) -> bool:
    """Whether it is a store's file, a report or a log, of any tournament."""
    if file.name.endswith(_BESIDE_A_STORE):
        return True
    with open(file, "rb") as opened:
        head = opened.read(_HEAD_BYTES)
    if head.startswith(b"SQLite format 3\0"):
        return int.from_bytes(head[_APPLICATION_ID_BYTES], "big") == APPLICATION_ID
    return head.startswith(LOG_MARK) or _REPORT.search(head) is not None
