"""
Estimates the memory that the kernel holds for an entrant.

Buffers and inodes are in no process's own memory, and only a control group would give
their true size. So they are counted, and each is charged as if it were full.
`system_calls` refuses the calls that would make one larger than its charge.
"""

import mmap
import os
import re
from functools import cache
from pathlib import Path

#: A descriptor may be a pipe, which has 16 pages of data and a page of bookkeeping.
_DESCRIPTOR_BYTES = 17 * mmap.PAGESIZE
#: An inode, and a directory entry with the longest name.
_INODE_BYTES = 2048
_USUAL_SEND_BUFFER = 212_992
_SOCKETS = re.compile(rb"sockets: used (\d+)")
_TABLE_SIZE = re.compile(rb"^FDSize:\s*(\d+)", re.MULTILINE)


def of_descriptors(thread: Path) -> int:
    """
    The bytes to charge for a thread's open files. `thread` is its folder in /proc.

    Each thread is charged, because a thread may have a table of descriptors of its own.
    """
    try:
        try:
            count = len(os.listdir(thread / "fd"))
        except PermissionError:  # A process can hide them, but not their table's size.
            count = _number(_TABLE_SIZE, thread / "status")
    except OSError:  # It has just ended.
        return 0
    return count * _DESCRIPTOR_BYTES


def of_sandbox(thread: Path) -> int:
    """
    The bytes to charge for the sockets and the files in /tmp of `thread`'s sandbox.

    This includes those that no descriptor refers to, such as a closed socket whose
    data is still unread. Raises OSError if the thread has ended.
    """
    sockets = _number(_SOCKETS, thread / "net/sockstat")
    scratch = os.statvfs(thread / "root/tmp")
    inodes = scratch.f_files - scratch.f_ffree
    return sockets * _socket_bytes() + inodes * _INODE_BYTES


@cache
def _socket_bytes() -> int:
    try:
        send_buffer = int(Path("/proc/sys/net/core/wmem_default").read_text())
    except OSError:  # Older kernels do not show it in a container.
        send_buffer = _USUAL_SEND_BUFFER
    # A buffer that is nearly full still takes one more message, of up to its own size.
    return 2 * send_buffer


def _number(pattern: re.Pattern[bytes], file: Path) -> int:
    found = pattern.search(file.read_bytes())
    return int(found[1]) if found else 0
