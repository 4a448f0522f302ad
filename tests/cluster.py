"""Real servers on one database, each by a link that can be cut."""

import signal
from contextlib import ExitStack, suppress
from threading import Event
from urllib.error import HTTPError
from urllib.request import urlopen

from tests.processes import PATIENCE, Server
from tests.proxy import Proxy


def eventually(condition):
    """For what another process gives no sign of."""
    for _ in range(PATIENCE * 20):
        if found := condition():
            return found
        Event().wait(0.05)
    raise AssertionError(f"{condition} never held")


def get(server, path):
    try:
        answer = urlopen(f"http://127.0.0.1:{server.ports['metrics']}{path}", None, 30)
    except HTTPError as error:
        answer = error
    with answer:
        return answer.status, answer.read().decode()


def metric(server, name):
    lines = get(server, "/metrics")[1].splitlines()
    found = [line for line in lines if line.startswith(f"twisted_games_{name}")]
    return sum(float(line.split()[-1]) for line in found)


def is_healthy(server):
    return get(server, "/healthz") == (200, "ok\n")


class Cluster(ExitStack):
    """The first server that is added leads."""

    def __init__(self, postgres, folder, cuttable=True):
        super().__init__()
        self.postgres, self.url = postgres, postgres.new_database()
        self.servers, self.links = [], {}
        self._folder, self._cuttable = folder, cuttable

    def add(self, *args, healthy=True, **options):
        url, link = self.url, None
        if self._cuttable:
            link = self.enter_context(Proxy(self.postgres.port))
            url = url.replace(f":{self.postgres.port}/", f":{link.port}/")
        flags = "--store", url, "--metrics", "0", "--max-per-address", "0"
        server = Server(self._folder, *args, *flags, **options)
        self.callback(server.kill)
        self.servers.append(server)
        self.links[server] = link
        if healthy:
            eventually(lambda: is_healthy(server))
        return server

    def leader(self, among=None):
        def leading():
            with suppress(OSError):
                return [s for s in among or self.servers if metric(s, "leader")]

        return eventually(leading)[0]

    def others(self, server):
        return [other for other in self.servers if other is not server]

    def is_whole(self):
        return all(map(is_healthy, self.servers))

    def sql(self, statement):
        return self.postgres.sql(statement, self.url)

    def freeze(self, server):
        server.process.send_signal(signal.SIGSTOP)

    def thaw(self, server):
        server.process.send_signal(signal.SIGCONT)
