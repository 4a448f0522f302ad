"""The site of --metrics: /metrics for Prometheus, and /healthz for a load balancer."""

from collections import Counter
from collections.abc import Iterator, Mapping

from prometheus_client import (
    CollectorRegistry,
    Histogram,
    ProcessCollector,
    generate_latest,
)
from prometheus_client.core import (
    CounterMetricFamily,
    GaugeMetricFamily,
    Metric,
)
from prometheus_client.registry import Collector
from twisted.web.resource import Resource
from twisted.web.server import Request, Site

from twisted_games.server.metrics import durations
from twisted_games.service import GameService
from twisted_games.transports.http import QuietSite
from twisted_games.transports.limits import ConnectionLimits

_PREFIX = "twisted_games_"
#: How often a timer is set, to see how late it fires.
_LAG_TIMER_SECONDS = 0.25


class _ServerFigures(Collector):
    """Reads the server's figures afresh each time that Prometheus asks for them."""

    def __init__(self, service: GameService, limits: ConnectionLimits) -> None:
        self._service = service
        self._limits = limits
        self._lag = durations("reactor_lag_seconds", "How late a timer fires.")
        # The time until the reactor's first turn is the start, and is not lag.
        service.reactor.callLater(0, self._set_lag_timer)

    def _set_lag_timer(self) -> None:
        reactor = self._service.reactor
        due = reactor.seconds() + _LAG_TIMER_SECONDS
        reactor.callLater(_LAG_TIMER_SECONDS, self._measure_lag, due)

    def _measure_lag(self, due: float) -> None:
        self._lag.observe(max(0.0, self._service.reactor.seconds() - due))
        self._set_lag_timer()

    def collect(self) -> Iterator[Metric]:
        metrics = self._service.metrics
        lobby = self._service.lobby
        rooms = list(lobby.rooms.by_id.values()) if lobby else []
        open_rooms = self._by_game(Counter(room.game.name for room in rooms))
        playing = [room for room in rooms if room.playing]
        running = self._by_game(Counter(room.game.name for room in playing))
        finished = self._by_game(metrics.matches)
        refusals = metrics.refusals + Counter(server_full=self._limits.turned_away)

        yield _gauge("connections", "Open connections.", "way", self._limits.by_way)
        yield _gauge("rooms", "Open rooms.", "game", open_rooms)
        yield _gauge("running_matches", "Matches in play.", "game", running)
        yield _counter("matches", "Finished matches.", "game", finished)
        yield _counter("moves", "Saved moves.", "game", self._by_game(metrics.moves))
        yield _counter("refusals", "Refused commands.", "code", refusals)
        yield _histogram(metrics.commits)
        yield _histogram(self._lag)
        if self._service.store.is_shared:
            yield from self._collect_for_cluster()

    def _collect_for_cluster(self) -> Iterator[Metric]:
        metrics = self._service.metrics
        yield GaugeMetricFamily(
            f"{_PREFIX}leader",
            "1 while this server runs the lobby.",
            int(self._service.lobby is not None),
        )
        yield CounterMetricFamily(
            f"{_PREFIX}takeovers",
            "Times that this server has begun to lead.",
            metrics.takeovers,
        )
        yield _histogram(metrics.link)

    def _by_game(self, counts: Counter[str]) -> dict[str, int]:
        """The count for every game that is served, even if it is 0."""
        return {game.name: counts[game.name] for game in self._service.games}


def _gauge(name: str, meaning: str, label: str, values: Mapping[str, int]) -> Metric:
    family = GaugeMetricFamily(_PREFIX + name, meaning, labels=[label])
    for key, value in values.items():
        family.add_metric([key], value)
    return family


def _counter(name: str, meaning: str, label: str, values: Mapping[str, int]) -> Metric:
    family = CounterMetricFamily(_PREFIX + name, meaning, labels=[label])
    for key, value in values.items():
        family.add_metric([key], value)
    return family


def _histogram(histogram: Histogram) -> Metric:
    """Its buckets, count and sum, without the time at which it was made."""
    [family] = histogram.collect()
    family.samples = [
        sample for sample in family.samples if not sample.name.endswith("_created")
    ]
    return family


class _Metrics(Resource):
    def __init__(self, service: GameService, limits: ConnectionLimits) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        self._registry = CollectorRegistry()
        self._registry.register(_ServerFigures(service, limits))
        ProcessCollector(registry=self._registry)

    def render_GET(self, request: Request) -> bytes:
        request.setHeader("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
        return generate_latest(self._registry)


class _Health(Resource):
    def __init__(self, service: GameService) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        self._service = service

    def render_GET(self, request: Request) -> bytes:
        request.setHeader("Content-Type", "text/plain")
        trouble = self._service.trouble
        if trouble:
            request.setResponseCode(503)
        return f"{trouble or 'ok'}\n".encode()


def metrics_site(service: GameService, limits: ConnectionLimits) -> Site:
    """Make the site, and begin to measure how late the reactor's timers fire."""
    root = Resource()
    root.putChild(b"metrics", _Metrics(service, limits))
    root.putChild(b"healthz", _Health(service))
    return QuietSite(root, service.scheduler)
