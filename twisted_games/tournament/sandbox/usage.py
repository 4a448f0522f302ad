"""
Limits what all of an entrant's processes use together.

The kernel's limits and shares are for each process, so an entrant that forks could
take them many times over. Only a control group limits a sum, and most users cannot
make one. So the processes are measured several times a second:

- An entrant that is over the limit on memory is killed. It can be over by as much as it
  can fill between two measurements. What `kernel_memory` estimates counts too.
- An entrant with many more busy threads than there are cores gets the lowest priority,
  which it cannot raise again. All the threads that it may have then weigh about as
  much as one of its rival's.
"""

import asyncio
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from twisted_games.server.cores import cores
from twisted_games.tournament.processes import MIB, Process
from twisted_games.tournament.sandbox import kernel_memory

_INTERVAL_SECONDS = 0.2
#: In KiB. Pages of programs and libraries do not count, as the kernel can drop them.
_HELD = re.compile(rb"^(?:RssAnon|RssShmem|VmPTE|VmSwap):\s*(\d+)", re.MULTILINE)
#: A process's id in each namespace that it is in, from the outermost.
_IDS = re.compile(rb"^NStgid:(.*)", re.MULTILINE)
#: How many more busy threads than cores are allowed. An honest runtime has a few for
#: compiling and for collecting garbage.
_SPARE_BUSY_THREADS = 4
_LOWEST_PRIORITY = 19


class _Thread(NamedTuple):
    """One thread, as /proc shows it. It may end at any moment."""

    process_id: int
    id: int

    @property
    def folder(self) -> Path:
        return Path(f"/proc/{self.process_id}/task/{self.id}")

    def read(self, name: str) -> bytes:
        """One of the files in its folder, or nothing if the thread has ended."""
        try:
            with open(self.folder / name, "rb", buffering=0) as file:
                return file.read()
        except OSError:
            return b""


def can_be_measured() -> bool:
    """Whether this kernel lists a thread's children, as `enforce` needs."""
    return os.path.exists("/proc/thread-self/children")


async def enforce(process: Process, most_memory: int) -> None:
    """Hold the process and its descendants to the limits, for as long as it runs."""
    most_busy = cores() + _SPARE_BUSY_THREADS
    while not process.has_exited:
        processes = list(_threads_by_process(process.pid))
        threads = list(chain.from_iterable(processes))
        memory = sum(map(_memory_of_process, processes)) + _held_by_kernel(threads)
        if memory > most_memory:
            process.kill_for(f"used over {most_memory // MIB:,} MiB of memory")
            return
        _lower_priority_if_too_busy(threads, most_busy)
        await asyncio.sleep(_INTERVAL_SECONDS)


def _lower_priority_if_too_busy(threads: list[_Thread], most_busy: int) -> None:
    if len(threads) <= most_busy:  # This saves reading each thread's state.
        return
    if sum(map(_is_busy, threads)) > most_busy:
        for thread in threads:
            with suppress(OSError):  # It has just ended.
                os.setpriority(os.PRIO_PROCESS, thread.id, _LOWEST_PRIORITY)


def _threads_by_process(ancestor: int) -> Iterator[list[_Thread]]:
    """Yield the threads of a process, and then those of each of its descendants."""
    waiting = [ancestor]
    while waiting:
        process_id = waiting.pop()
        try:
            names = os.listdir(f"/proc/{process_id}/task")
        except OSError:  # It has just ended.
            continue
        threads = [_Thread(process_id, int(name)) for name in names]
        for thread in threads:
            waiting += map(int, thread.read("children").split())
        yield threads


def _memory_of_process(threads: list[_Thread]) -> int:
    # A process's threads share one memory, but a thread that has ended shows none.
    for thread in threads:
        kibibytes = _HELD.findall(thread.read("status"))
        if kibibytes:
            return 1024 * sum(map(int, kibibytes))
    return 0


def _held_by_kernel(threads: list[_Thread]) -> int:
    held = sum(kernel_memory.of_descriptors(thread.folder) for thread in threads)
    for thread in filter(_is_confined, threads):
        with suppress(OSError):  # It has just ended, so the next one is asked.
            return held + kernel_memory.of_sandbox(thread.folder)
    return held


def _is_confined(thread: _Thread) -> bool:
    """
    Whether the thread is the entrant's own, and so sees the sandbox's network and /tmp.

    The wrappers see the teacher's. So does the sandbox's process 1, while it builds
    the sandbox.
    """
    ids = _ids_by_namespace(thread)
    tournaments_ids = _ids_by_namespace(_Thread(os.getpid(), os.getpid()))
    return len(ids) > len(tournaments_ids) and ids[-1] != 1


def _ids_by_namespace(thread: _Thread) -> list[int]:
    found = _IDS.search(thread.read("status"))
    return [int(word) for word in found[1].split()] if found else []


def _is_busy(thread: _Thread) -> bool:
    return b"\nState:\tR" in thread.read("status")
