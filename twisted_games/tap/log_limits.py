"""Holds the lines that Twisted itself logs to the limits of the server's own."""

from twisted.application.service import Service
from twisted.logger import LogEvent, LogLevel, LogPublisher, globalLogPublisher

from twisted_games.server.log import RateLimitedLog

#: Twisted logs for a subclass of ours under that subclass's name.
_SOURCES = ("twisted.", "log_legacy", "twisted_games.transports.", "twisted_games.tap.")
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
        source = str(event.get("log_namespace"))
        kind = "faults" if event.get("log_level") in _FAULTS else "lines"
        if not source.startswith(_SOURCES) or self._log.admits(f"{kind} from Twisted"):
            self._publish(event)
