"""Holds the lines that Twisted itself logs to the limits of the server's own."""

from inspect import currentframe
from traceback import walk_stack

from twisted.application.service import Service
from twisted.logger import LogEvent, LogLevel, LogPublisher, globalLogPublisher

from twisted_games.server.log import RateLimitedLog

_LOGGING = (
    "twisted.logger",
    "twisted.python.log",
    "twisted.python.threadable",
    __name__,
)
_FAULTS = (LogLevel.error, LogLevel.critical)


class LogLimits(Service):
    """twistd has chosen its observers, and offers no way to filter what they get."""

    def __init__(self, log: RateLimitedLog) -> None:
        self._log = log

    def startService(self) -> None:
        super().startService()  # type: ignore[no-untyped-call]
        self._observers = list(globalLogPublisher._observers)
        self._publish = LogPublisher(*self._observers)
        for observer in self._observers:
            globalLogPublisher.removeObserver(observer)
        globalLogPublisher.addObserver(self._observe)  # type: ignore[arg-type]

    def stopService(self) -> None:
        if self.running:
            super().stopService()  # type: ignore[no-untyped-call]
            globalLogPublisher.removeObserver(self._observe)  # type: ignore[arg-type]
            for observer in self._observers:
                globalLogPublisher.addObserver(observer)

    def _observe(self, event: LogEvent) -> None:
        kind = "faults" if event.get("log_level") in _FAULTS else "lines"
        if not _is_twisteds() or self._log.admits(f"{kind} from Twisted"):
            self._publish(event)


def _is_twisteds() -> bool:
    """By who called the logger: an event's namespace may be a subclass's, or none."""
    for frame, _ in walk_stack(currentframe()):
        module: str = frame.f_globals.get("__name__", "")
        if not module.startswith(_LOGGING):
            return module.startswith("twisted.")
    return False
