"""/metrics for Prometheus, and /healthz."""

from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import accumulate

from prometheus_client import CollectorRegistry, ProcessCollector, generate_latest
from prometheus_client.core import (
    CounterMetricFamily,
    GaugeMetricFamily,
    HistogramMetricFamily,
    Metric,
)
from prometheus_client.registry import Collector
from twisted.web.resource import Resource
from twisted.web.server import Request, Site

from twisted_games.server.hub import Hub
from twisted_games.server.metrics import BOUNDS, Durations
from twisted_games.transports.http import QuietSite
from twisted_games.transports.limits import Gate

_LAG_PROBE = 0.25


class _Figures(Collector):
    def __init__(self, hub: Hub, gate: Gate) -> None:
        self._hub = hub
        self._gate = gate
        self._lag = Durations()
        hub.reactor.callLater(0, self._probe, None)

    def _probe(self, expected: float | None) -> None:
        now = self._hub.reactor.seconds()
        if expected is not None:
            self._lag.add(max(0.0, now - expected))
        self._hub.reactor.callLater(_LAG_PROBE, self._probe, now + _LAG_PROBE)

    def collect(self) -> Iterator[Metric]:
        figures, lobby = self._hub.figures, self._hub.lobby
        rooms = Counter(room.game.name for room in lobby.rooms.by_id.values())
        running = Counter(room.game.name for room in lobby.rooms.by_match.values())
        refusals = figures.refusals + Counter(server_full=self._gate.turned_away)

        def by_game(counts: Counter[str]) -> dict[str, int]:
            return {game.name: counts[game.name] for game in lobby.games.values()}

        gauge, counter = GaugeMetricFamily, CounterMetricFamily
        yield _family(
            gauge, "connections", "Open connections.", "way", self._gate.by_way
        )
        yield _family(gauge, "rooms", "Open rooms.", "game", by_game(rooms))
        yield _family(
            gauge, "running_matches", "Matches in play.", "game", by_game(running)
        )
        yield _family(
            counter, "matches", "Finished matches.", "game", by_game(figures.matches)
        )
        yield _family(counter, "moves", "Saved moves.", "game", by_game(figures.moves))
        yield _family(counter, "refusals", "Refused commands.", "code", refusals)
        yield _histogram("commit_seconds", "Time to save one turn.", figures.commits)
        yield _histogram("reactor_lag_seconds", "How late a timer fires.", self._lag)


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


def _histogram(name: str, meaning: str, durations: Durations) -> Metric:
    bounds = [*map(str, BOUNDS), "+Inf"]
    buckets = list(zip(bounds, accumulate(durations.counts), strict=True))
    return HistogramMetricFamily(
        f"twisted_games_{name}", meaning, buckets=buckets, sum_value=durations.total
    )


class _Metrics(Resource):
    def __init__(self, hub: Hub, gate: Gate) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        self._registry = CollectorRegistry()
        self._registry.register(_Figures(hub, gate))
        ProcessCollector(registry=self._registry)

    def render_GET(self, request: Request) -> bytes:
        request.setHeader("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
        return generate_latest(self._registry)


class _Health(Resource):
    def __init__(self, hub: Hub) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        self._hub = hub

    def render_GET(self, request: Request) -> bytes:
        request.setHeader("Content-Type", "text/plain")
        if self._hub.saving:
            return b"ok\n"
        request.setResponseCode(503)
        return b"the store cannot save\n"


def metrics_site(hub: Hub, gate: Gate) -> Site:
    root = Resource()
    root.putChild(b"metrics", _Metrics(hub, gate))
    root.putChild(b"healthz", _Health(hub))
    return QuietSite(root)
