"""The system calls that namespaces leave open, and that an entrant is refused."""

import errno
import mmap
import socket
from pathlib import Path

_REFUSED = (
    # These hold memory that counts towards no process, and so towards no cap.
    *("memfd_create", "memfd_secret", "shmget", "msgget", "semget", "io_uring_setup"),
    # The teacher's session keyring is inherited, and no namespace hides it.
    *("add_key", "keyctl", "request_key"),
    # The sandbox's first process is bubblewrap's, which ends all the others.
    *("ptrace", "process_vm_writev"),
    # The scheduler may give each session a share of the cores, whatever its priority.
    "setsid",
)


def write_filter(path: Path) -> None:
    """Write a filter for bwrap's --seccomp. RuntimeError: there is no libseccomp."""
    import pyseccomp  # Only Linux has it, and the import loads the library.

    rules = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
    refuse = pyseccomp.ERRNO(errno.EPERM)
    for call in _REFUSED:
        # An old libseccomp does not know the newest calls, and gives -1 for them.
        if pyseccomp.resolve_syscall(pyseccomp.Arch.NATIVE, call) != -1:
            rules.add_rule(refuse, call)
    # Anonymous shared memory outlives its pages' mappings, so it escapes the cap too.
    shared = mmap.MAP_SHARED | mmap.MAP_ANONYMOUS
    flags = pyseccomp.Arg(3, pyseccomp.MASKED_EQ, shared, shared)
    rules.add_rule(refuse, "mmap", flags)
    # A virtual machine's sockets to its host belong to no network namespace.
    family = pyseccomp.Arg(0, pyseccomp.MASKED_EQ, 0xFFFFFFFF, socket.AF_VSOCK)
    rules.add_rule(refuse, "socket", family)
    with open(path, "wb") as file:
        rules.export_bpf(file)
