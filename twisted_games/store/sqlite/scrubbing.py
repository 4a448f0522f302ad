"""
Removing the last traces of deleted rows from a store's files.

With `secure_delete`, SQLite writes zeros over a row that it deletes. Two kinds of copy
survive that. The write-ahead log holds old versions of pages. And when SQLite moves
rows to another page, it leaves their bytes behind in the old page's *gap*:

    | header | an offset for each row |      the gap      | the rows |

VACUUM would remove both, but it rewrites the whole store while every player waits. So a
scrub empties the log, and then reads the file once and writes zeros into each gap. The
layout of a page is in https://www.sqlite.org/fileformat2.html, section 1.6.

This writes to the file behind SQLite's back. That is safe for these reasons:

- SQLite gives the bytes of a gap no meaning. So a reader may see the old bytes or the
  zeros, and a crash may leave any part of them written. A power cut does not harm the
  bytes beside a write, which is what SQLite itself assumes ("powersafe overwrite").
- The scrub holds the write lock, and the log is empty. So no commit and no checkpoint
  can change a page between the reading of its header and the write.
- A page with rows is known by its first byte. Where another kind of page could begin
  with the same byte, VACUUM is used after all.
- A page whose header contradicts its offsets is damaged, and is left as it is.

The commit that deletes an account adds a row to `unscrubbed`, and a finished scrub
removes it. So a scrub that a reader or a crash has prevented is made up for later.
"""

import os
import sqlite3
import struct
from io import FileIO

#: The size of a page's header, by its first byte, for the pages that hold rows.
_HEADER_SIZES = {2: 12, 5: 12, 10: 8, 13: 8}
#: In such a header: the number of rows, and the offset at which the gap ends.
_ROW_COUNT_AND_GAP_END = struct.Struct(">3xHH")
#: An offset has two bytes, so the end of the largest page is written as 0.
_LARGEST_PAGE_SIZE = 65536
#: Other pages begin with a page's number. From here on, its first byte could be a 2.
_MOST_PAGES = 2 << 24
_PAGES_PER_READ = 256


def mark_as_owed(db: sqlite3.Connection) -> None:
    """Note that a scrub is needed, within the transaction that deletes an account."""
    db.execute("INSERT OR IGNORE INTO unscrubbed VALUES (1)")


def is_owed(db: sqlite3.Connection) -> bool:
    """Whether an account has been deleted since the last finished scrub."""
    return bool(db.execute("SELECT 1 FROM unscrubbed").fetchall())


def scrub(db: sqlite3.Connection, file: FileIO) -> bool:
    """
    Scrub the store and return True, or return False if another connection prevents it.

    `file` is the store's, opened by its real path. It must stay open for as long as
    `db` does, because closing any descriptor of a file gives up all of the process's
    locks on it. After OSError or sqlite3.Error, the caller must roll back.
    """
    if not _empty_the_log(db):
        return False
    db.execute("BEGIN IMMEDIATE")
    if os.path.getsize(f"{file.name}-wal"):  # Another program has just committed.
        db.execute("ROLLBACK")
        return False

    page_size, page_count, has_pointer_maps = db.execute(
        "SELECT * FROM pragma_page_size, pragma_page_count, pragma_auto_vacuum"
    ).fetchone()
    if has_pointer_maps or page_count >= _MOST_PAGES:
        db.execute("ROLLBACK")
        return _scrub_by_vacuum(db)

    _zero_gaps(file, page_size, page_count)
    db.execute("PRAGMA shrink_memory")  # Or cached pages would bring the bytes back.
    db.execute("DELETE FROM unscrubbed")
    db.execute("COMMIT")
    return True


def _scrub_by_vacuum(db: sqlite3.Connection) -> bool:
    db.execute("VACUUM")
    if not _empty_the_log(db):
        return False
    db.execute("DELETE FROM unscrubbed")
    return True


def _empty_the_log(db: sqlite3.Connection) -> bool:
    is_blocked, _, _ = db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
    return not is_blocked


def _zero_gaps(file: FileIO, page_size: int, page_count: int) -> None:
    # Page 0 is left out. It begins with the file's header, and holds only the schema.
    for first in range(1, page_count, _PAGES_PER_READ):
        size = min(_PAGES_PER_READ, page_count - first) * page_size
        file.seek(first * page_size)
        pages = file.read(size)
        if len(pages) != size:
            raise OSError("the file could not be read to its end")

        for start in range(0, size, page_size):
            gap = _gap_to_zero(pages[start : start + page_size])
            if gap:
                file.seek(first * page_size + start + gap.start)
                if file.write(bytes(len(gap))) != len(gap):
                    raise OSError("a gap could not be written to its end")
    os.fsync(file.fileno())


def _gap_to_zero(page: bytes) -> range | None:
    """Return a page's gap, unless it has none, is clean already, or is damaged."""
    header_size = _HEADER_SIZES.get(page[0])
    if header_size is None:
        return None
    row_count, end = _ROW_COUNT_AND_GAP_END.unpack_from(page)
    end = end or _LARGEST_PAGE_SIZE
    start = header_size + 2 * row_count
    if not start < end <= len(page):
        return None
    if page.startswith(bytes(end - start), start):
        return None
    row_offsets = struct.unpack_from(f">{row_count}H", page, header_size)
    if min(row_offsets, default=end) < end:
        return None
    return range(start, end)
