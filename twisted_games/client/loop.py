"""A reactor for the length of one call, for programs that have none."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine
from typing import Any, TypeVar

from twisted.internet.asyncioreactor import AsyncioSelectorReactor
from twisted.internet.defer import Deferred, ensureDeferred

T = TypeVar("T")


def run(main: Callable[[Any], Awaitable[T]]) -> T:
    """
    Run an asyncio coroutine, which is given a reactor on its own event loop.

    The global reactor is left alone, so any thread may do this, and do it again.
    """
    loop = asyncio.SelectorEventLoop()
    reactor = AsyncioSelectorReactor(loop)
    # The loop is run and not the reactor, which would claim to be the process's one.
    resolvers = reactor.getThreadPool()
    resolvers.start()
    try:
        return loop.run_until_complete(main(reactor))
    finally:
        if tasks := asyncio.all_tasks(loop):
            for task in tasks:
                task.cancel()
            loop.run_until_complete(asyncio.wait(tasks))
        reactor.disconnectAll()
        reactor.removeReader(reactor.waker)
        reactor.waker.connectionLost(None)
        resolvers.stop()
        loop.close()


def wait(work: Deferred[T] | Coroutine[Deferred[Any], Any, T]) -> "asyncio.Future[T]":
    """Twisted's work, as something that an asyncio coroutine can await."""
    return ensureDeferred(work).asFuture(asyncio.get_running_loop())
