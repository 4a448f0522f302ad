"""
The system calls that an entrant is refused, although its namespaces would allow them.

Most of them would let it hold memory that `usage` cannot measure. A refused call fails
with EPERM. Every call that is not named here is allowed.
"""

import errno
import mmap
import socket
from pathlib import Path

_REFUSED = (
    # These hold memory that counts towards no process, and so towards no limit.
    *("memfd_create", "memfd_secret", "shmget", "msgget", "semget", "io_uring_setup"),
    *("inotify_init", "inotify_init1", "fanotify_init", "bpf"),
    # With these a pipe can hold on to larger pages than it is charged for.
    *("splice", "vmsplice"),
    # The teacher's session keyring is inherited, and no namespace hides it.
    *("add_key", "keyctl", "request_key"),
    # These could take over bubblewrap's first process, which must end all the others.
    *("ptrace", "process_vm_writev"),
    # The scheduler may give each session a share of the cores, whatever its priority.
    "setsid",
)
#: Python's fcntl has this name only on Linux.
_F_SETPIPE_SZ = 1031
#: The kernel ignores the upper half of an argument that is an int.
_INT = 0xFFFFFFFF


def write_filter(path: Path) -> None:
    """Write a filter for bwrap's --seccomp. Raises RuntimeError without libseccomp."""
    import pyseccomp  # Only Linux has it, and the import loads the library.

    rules = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
    refuse = pyseccomp.ERRNO(errno.EPERM)
    for call in _REFUSED:
        # An old libseccomp does not know the newest calls, and gives -1 for them.
        if pyseccomp.resolve_syscall(pyseccomp.Arch.NATIVE, call) != -1:
            rules.add_rule(refuse, call)
    # Anonymous shared memory outlives its pages' mappings, so no limit counts it.
    shared = mmap.MAP_SHARED | mmap.MAP_ANONYMOUS
    flags = pyseccomp.Arg(3, pyseccomp.MASKED_EQ, shared, shared)
    rules.add_rule(refuse, "mmap", flags)
    # TCP's buffers grow by themselves, and a virtual machine's sockets to its host
    # belong to no network namespace. An entrant needs no family but the local one.
    for call in "socket", "socketpair":
        rules.add_rule(refuse, call, pyseccomp.Arg(0, pyseccomp.NE, socket.AF_UNIX))
    # Buffers must keep the size that `kernel_memory` charges for them.
    level = pyseccomp.Arg(1, pyseccomp.MASKED_EQ, _INT, socket.SOL_SOCKET)
    for size in socket.SO_SNDBUF, socket.SO_RCVBUF:
        option = pyseccomp.Arg(2, pyseccomp.MASKED_EQ, _INT, size)
        rules.add_rule(refuse, "setsockopt", level, option)
    resize = pyseccomp.Arg(1, pyseccomp.MASKED_EQ, _INT, _F_SETPIPE_SZ)
    for call in "fcntl", "fcntl64":
        rules.add_rule(refuse, call, resize)
    with open(path, "wb") as file:
        rules.export_bpf(file)
