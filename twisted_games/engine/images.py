"""
Finds the images in a game's folder, and the one that a name means.

Only the files that `image_files` lists are ever served. A name from a view or from a
request is looked up among those, and is never joined to a path.
"""

import unicodedata
from collections.abc import Iterable
from pathlib import Path

#: The content type of each kind of image, by its suffix in small letters.
CONTENT_TYPES = {
    ".svg": "image/svg+xml",
    ".png": "image/png",
    ".jpg": "image/jpeg",
    ".jpeg": "image/jpeg",
    ".webp": "image/webp",
}

MEGABYTE = 1_000_000
#: A server keeps its images in memory. These limit one image, and all of a game's.
LARGEST_IMAGE = 4 * MEGABYTE
LARGEST_FOLDER = 100 * MEGABYTE


def image_files(folder: Path) -> list[Path]:
    """
    List the images that lie directly in `folder`, by name. Raises OSError.

    Hidden files are left out. So is a symbolic link, unless it leads to an image inside
    the folder.
    """
    real_folder = folder.resolve()
    files = []
    for file in sorted(folder.iterdir()):
        if not _is_image(file):
            continue
        target = file.resolve()
        if _is_image(target) and target.is_relative_to(real_folder):
            files.append(file)
    return files


def _is_image(file: Path) -> bool:
    is_hidden = file.name.startswith(".")
    return file.suffix.lower() in CONTENT_TYPES and not is_hidden and file.is_file()


class ImageNames:
    """
    The names of a folder's images.

    Some file systems ignore case, and some store "é" as two characters. A game must
    work wherever it is copied to, so neither matters here, unless two files differ in
    nothing else.
    """

    def __init__(self, names: Iterable[str]) -> None:
        self._by_folded_name: dict[str, list[str]] = {}
        for name in names:
            self._by_folded_name.setdefault(_folded(name), []).append(name)

    def find(self, wanted: str) -> str | None:
        """Return the name of the file that `wanted` means, or None."""
        alike = self._by_folded_name.get(_folded(wanted), [])
        if wanted in alike:
            return wanted
        if len(alike) > 1:
            alike = [name for name in alike if _composed(name) == _composed(wanted)]
        return alike[0] if alike else None


def _composed(name: str) -> str:
    return unicodedata.normalize("NFC", name)


def _folded(name: str) -> str:
    return _composed(_composed(name).casefold())
