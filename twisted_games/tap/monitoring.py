"""/metrics for Prometheus, and /healthz."""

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

_LAG_PROBE = 0.25


class _Collector(Collector):
    def __init__(self, service: GameService, limits: ConnectionLimits) -> None:
        self._service = service
        self._limits = limits
        self._lag = durations("reactor_lag_seconds", "How late a timer fires.")
        service.reactor.callLater(0, self._probe, None)

    def _probe(self, expected: float | None) -> None:
        now = self._service.reactor.seconds()
        if expected is not None:
            self._lag.observe(max(0.0, now - expected))
        self._service.reactor.callLater(_LAG_PROBE, self._probe, now + _LAG_PROBE)

    def collect(self) -> Iterator[Metric]:
        metrics, lobby = self._service.metrics, self._service.lobby
        opened = [*lobby.rooms.by_id.values()] if lobby else []
        rooms = Counter(room.game.name for room in opened)
        running = Counter(room.game.name for room in opened if room.playing)
        refusals = metrics.refusals + Counter(server_full=self._limits.turned_away)

        def by_game(counts: Counter[str]) -> dict[str, int]:
            return {game.name: counts[game.name] for game in self._service.games}

        gauge, counter = GaugeMetricFamily, CounterMetricFamily
        yield _family(
            gauge, "connections", "Open connections.", "way", self._limits.by_way
        )
        yield _family(gauge, "rooms", "Open rooms.", "game", by_game(rooms))
        yield _family(
            gauge, "running_matches", "Matches in play.", "game", by_game(running)
        )
        yield _family(
            counter, "matches", "Finished matches.", "game", by_game(metrics.matches)
        )
        yield _family(counter, "moves", "Saved moves.", "game", by_game(metrics.moves))
        yield _family(counter, "refusals", "Refused commands.", "code", refusals)
        yield _histogram(metrics.commits)
        yield _histogram(self._lag)
        if self._service.store.is_shared:
            leads = "1 while this server runs the lobby."
            yield gauge("twisted_games_leader", leads, int(lobby is not None))
            taken = "Times that this server has begun to lead."
            yield counter("twisted_games_takeovers", taken, metrics.takeovers)
            yield _histogram(metrics.link)


def _family(
    kind: type[GaugeMetricFamily | CounterMetricFamily],
    name: str,
    meaning: str,
    label: str,
    values: Mapping[str, int],
) -> Metric:
    family = kind(f"twisted_games_{name}", meaning, labels=[label])
    for key, value in values.items():
        family.add_metric([key], value)
    return family


def _histogram(histogram: Histogram) -> Metric:
    """Its buckets, count and sum, without the time at which it was made."""
    [family] = histogram.collect()
    family.samples = [
        one for one in family.samples if not one.name.endswith("_created")
    ]
    return family


class _Metrics(Resource):
    def __init__(self, service: GameService, limits: ConnectionLimits) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        self._registry = CollectorRegistry()
        self._registry.register(_Collector(service, limits))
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
        if trouble := self._service.trouble:
            request.setResponseCode(503)
        return f"{trouble or 'ok'}\n".encode()


def metrics_site(service: GameService, limits: ConnectionLimits) -> Site:
    root = Resource()
    root.putChild(b"metrics", _Metrics(service, limits))
    root.putChild(b"healthz", _Health(service))
    return QuietSite(root, service.scheduler)
