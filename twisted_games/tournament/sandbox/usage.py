"""
Limits what all of an entrant's processes use together.

The kernel's limits and shares are for each process, so an entrant that forks could
take them many times over. Only a control group limits a sum, and most users cannot
make one. So the processes are measured several times a second:

- An entrant that is over the cap on memory is ended. It can be over by as much as it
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
from pathlib import Path

from twisted_games.server.cores import cores
from twisted_games.tournament.processes import MIB, Process
from twisted_games.tournament.sandbox import kernel_memory

#: A process's id, and the id of one of its threads.
Thread = tuple[int, int]

_INTERVAL = 0.2
#: In KiB. Pages of programs and libraries do not count, as the kernel can drop them.
_HELD = re.compile(rb"^(?:RssAnon|RssShmem|VmPTE|VmSwap):\s*(\d+)", re.MULTILINE)
#: A process's id in each namespace that it is in, from the outermost.
_IDS = re.compile(rb"^NStgid:(.*)", re.MULTILINE)
#: Beyond one for each core. An honest runtime has some for compiling and collecting.
_SPARE_BUSY_THREADS = 4
_LOWEST_PRIORITY = 19


def can_be_measured() -> bool:
    return os.path.exists("/proc/thread-self/children")


async def enforce(process: Process, most_memory: int) -> None:
    """Watch the process and its descendants, for as long as it runs."""
    most_busy = cores() + _SPARE_BUSY_THREADS
    while not process.has_exited:
        family = [*_family(process.pid)]
        threads = [thread for member in family for thread in member]
        if sum(map(_memory_of, family)) + _held_by_kernel(threads) > most_memory:
            process.expel(f"used over {most_memory // MIB:,} MiB of memory")
            return
        if len(threads) > most_busy and sum(map(_is_busy, threads)) > most_busy:
            for _, thread_id in threads:
                with suppress(OSError):  # It has just ended.
                    os.setpriority(os.PRIO_PROCESS, thread_id, _LOWEST_PRIORITY)
        await asyncio.sleep(_INTERVAL)


def _family(ancestor: int) -> Iterator[list[Thread]]:
    """The threads of a process, and those of each of its descendants."""
    waiting = [ancestor]
    while waiting:
        pid = waiting.pop()
        try:
            threads = [(pid, int(name)) for name in os.listdir(f"/proc/{pid}/task")]
        except OSError:  # It has just ended.
            continue
        for thread in threads:
            waiting += map(int, _read(thread, "children").split())
        yield threads


def _memory_of(threads: list[Thread]) -> int:
    # A process's threads share one memory, but a thread that has ended shows none.
    for thread in threads:
        if amounts := _HELD.findall(_read(thread, "status")):
            return 1024 * sum(map(int, amounts))
    return 0


def _held_by_kernel(threads: list[Thread]) -> int:
    held = sum(kernel_memory.of_descriptors(_folder(thread)) for thread in threads)
    for thread in filter(_is_confined, threads):
        with suppress(OSError):  # It has just ended, so the next one is asked.
            return held + kernel_memory.of_sandbox(_folder(thread))
    return held


def _is_confined(thread: Thread) -> bool:
    """
    Whether it is the entrant's own, and so sees the sandbox's network and /tmp.

    The wrappers see the teacher's. So does process 1, while it builds the sandbox.
    """
    ids = _ids(thread)
    own_ids = _ids((os.getpid(), os.getpid()))
    return len(ids) > len(own_ids) and ids[-1] != 1


def _ids(thread: Thread) -> list[int]:
    found = _IDS.search(_read(thread, "status"))
    return [*map(int, found[1].split())] if found else []


def _is_busy(thread: Thread) -> bool:
    return b"\nState:\tR" in _read(thread, "status")


def _folder(thread: Thread) -> Path:
    pid, thread_id = thread
    return Path(f"/proc/{pid}/task/{thread_id}")


def _read(thread: Thread, name: str) -> bytes:
    try:
        with open(_folder(thread) / name, "rb", buffering=0) as file:
            return file.read()
    except OSError:
        return b""
