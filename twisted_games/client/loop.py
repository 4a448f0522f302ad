"""
A reactor for the length of one call, for programs that have none.

Twisted's global reactor can be run only once in a process, but `Bot.play` may be called
many times, and from any thread. The terminal's line editor also needs an asyncio loop.
So each call gets an asyncio loop of its own, with a Twisted reactor on top of it.
"""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine
from typing import Any, TypeVar

from twisted.internet.asyncioreactor import AsyncioSelectorReactor
from twisted.internet.defer import Deferred, ensureDeferred

T = TypeVar("T")


def run(main: Callable[[AsyncioSelectorReactor], Awaitable[T]]) -> T:
    """Run the asyncio coroutine `main(reactor)` to its end, and return its result."""
    loop = asyncio.SelectorEventLoop()
    reactor = AsyncioSelectorReactor(loop)
    # Only the loop is run. Running the reactor would make it claim the process's
    # signals and its main thread. So its threads are started and stopped here.
    resolvers = reactor.getThreadPool()
    resolvers.start()
    try:
        return loop.run_until_complete(main(reactor))
    finally:
        tasks = asyncio.all_tasks(loop)
        if tasks:
            for task in tasks:
                task.cancel()
            loop.run_until_complete(asyncio.wait(tasks))
        reactor.disconnectAll()
        reactor.removeReader(reactor.waker)
        reactor.waker.connectionLost(None)
        resolvers.stop()
        loop.close()


def wait(work: Deferred[T] | Coroutine[Deferred[Any], Any, T]) -> "asyncio.Future[T]":
    """Wrap a Deferred or a Twisted coroutine, so that asyncio code can await it."""
    return ensureDeferred(work).asFuture(asyncio.get_running_loop())
