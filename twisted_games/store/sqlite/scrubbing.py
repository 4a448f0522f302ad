"""
Removing the last traces of deleted rows from a store's files.

With `secure_delete`, SQLite writes zeros over a row that it deletes. Two kinds of copy
survive that. The write-ahead log holds old versions of pages. And when SQLite moves
rows to another page, it leaves their bytes behind in the old page's unused middle,
between the page's list of rows and the rows themselves.

VACUUM would remove both, but it rewrites the whole store while every player waits. So
this empties the log, and then reads the file once and zeroes each unused middle. SQLite
gives those bytes no meaning, so neither a reader nor a crash can be harmed by that.
The layout of a page is in https://www.sqlite.org/fileformat2.html, section 1.6.

The commit that deletes an account adds a row to `unscrubbed`, and a finished scrub
removes it. So a scrub that a reader or a crash has prevented is made up for.
"""

import os
import sqlite3
import struct
from io import FileIO

#: The size of a page's header, by its first byte, for the pages that hold rows.
_HEADER_SIZES = {2: 12, 5: 12, 10: 8, 13: 8}
#: The other pages begin with a page's number, which from here on could look the same.
_MOST_PAGES = 2 << 24
_PAGES_AT_ONCE = 256
#: In a page's header: its number of rows, and where the first of them begins.
_ROWS_AND_START = struct.Struct(">3xHH")


def owe(db: sqlite3.Connection) -> None:
    """The caller holds the transaction that deletes an account."""
    db.execute("INSERT OR IGNORE INTO unscrubbed VALUES (1)")


def is_owed(db: sqlite3.Connection) -> bool:
    return bool(db.execute("SELECT 1 FROM unscrubbed").fetchall())


def scrub(db: sqlite3.Connection, file: FileIO) -> bool:
    """
    Returns False if another connection is in the way. The caller rolls back on errors.

    `file` is the store's. It must stay open for as long as `db` does, because closing
    any descriptor of a file gives up all of the process's locks on it.
    """
    if not _empty_the_log(db):
        return False
    page_size, pages, has_page_maps = db.execute(
        "SELECT * FROM pragma_page_size, pragma_page_count, pragma_auto_vacuum"
    ).fetchone()
    if has_page_maps or pages >= _MOST_PAGES:  # Its pages cannot be told apart.
        db.execute("VACUUM")
        if not _empty_the_log(db):
            return False
        db.execute("DELETE FROM unscrubbed")
        return True
    db.execute("BEGIN IMMEDIATE")  # With an empty log, nobody else can now write.
    if os.path.getsize(f"{os.path.realpath(file.name)}-wal"):
        db.execute("ROLLBACK")
        return False
    _zero_unused_middles(file, page_size, pages)
    db.execute("PRAGMA shrink_memory")  # Else cached pages would bring them back.
    db.execute("DELETE FROM unscrubbed")
    db.execute("COMMIT")
    return True


def _empty_the_log(db: sqlite3.Connection) -> bool:
    is_blocked, _, _ = db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
    return not is_blocked


def _zero_unused_middles(file: FileIO, page_size: int, pages: int) -> None:
    zeros = bytes(page_size)
    # The first page has the file's header, and only the schema.
    for offset in range(page_size, pages * page_size, _PAGES_AT_ONCE * page_size):
        file.seek(offset)
        chunk = file.read(_PAGES_AT_ONCE * page_size)
        for page in range(0, len(chunk), page_size):
            if (header_size := _HEADER_SIZES.get(chunk[page])) is None:
                continue
            rows, end = _ROWS_AND_START.unpack_from(chunk, page)
            start = header_size + 2 * rows
            if not start < end <= page_size:
                continue
            unused = zeros[: end - start]
            if chunk.startswith(unused, page + start):
                continue
            places = struct.unpack_from(f">{rows}H", chunk, page + header_size)
            if min(places, default=end) >= end:  # Else the header is damaged.
                file.seek(offset + page + start)
                file.write(unused)
    os.fsync(file.fileno())
