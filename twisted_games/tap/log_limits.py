"""
Limits how many lines Twisted's own code may write to the log.

Twisted logs a line, or a whole traceback, for many things that any client can cause,
such as a malformed PROXY header. Without a limit, a client could fill the host's disk.
"""

from inspect import currentframe
from traceback import walk_stack

from twisted.application.service import Service
from twisted.logger import (
    ILogObserver,
    LogEvent,
    LogLevel,
    LogPublisher,
    globalLogPublisher,
)
from zope.interface import implementer

from twisted_games.server.log import RateLimitedLog

#: The modules that an event passes through between its writer and the filter.
_LOGGING_MODULES = (
    "twisted.logger",
    "twisted.python.log",
    "twisted.python.threadable",
    __name__,
)
_FAULT_LEVELS = (LogLevel.error, LogLevel.critical)


@implementer(ILogObserver)
class LogLimits(Service):
    """
    While it runs, this filter stands between the global publisher and its observers.

    twistd chooses those observers from its flags, and offers no way to filter them.
    """

    def __init__(self, log: RateLimitedLog) -> None:
        self._log = log
        self._observers: list[ILogObserver] = []
        self._publish = LogPublisher()

    def startService(self) -> None:
        """Take the place of the observers that the global publisher has now."""
        super().startService()  # type: ignore[no-untyped-call]
        # This name is private to Twisted, which has no public list of the observers.
        self._observers = list(globalLogPublisher._observers)
        self._publish = LogPublisher(*self._observers)
        for observer in self._observers:
            globalLogPublisher.removeObserver(observer)
        globalLogPublisher.addObserver(self)

    def stopService(self) -> None:
        """Put the observers back, so that twistd can remove its own."""
        if self.running:
            super().stopService()  # type: ignore[no-untyped-call]
            globalLogPublisher.removeObserver(self)
            for observer in self._observers:
                globalLogPublisher.addObserver(observer)

    def __call__(self, event: LogEvent) -> None:
        """Pass the event on, unless it is Twisted's and over this minute's limit."""
        kind = "faults" if event.get("log_level") in _FAULT_LEVELS else "lines"
        if not _is_twisted_logging() or self._log.admits(f"{kind} from Twisted"):
            self._publish(event)


def _is_twisted_logging() -> bool:
    """
    Whether the code that has called the logger is Twisted's.

    The event cannot tell: its namespace may be that of our subclass, or be missing.
    """
    for frame, _ in walk_stack(currentframe()):
        module: str = frame.f_globals.get("__name__", "")
        if not module.startswith(_LOGGING_MODULES):
            return module.startswith("twisted.")
    return False
