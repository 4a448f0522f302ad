"""Real servers on one database, each through a link that can be cut."""

import signal
from contextlib import ExitStack, suppress
from threading import Event
from urllib.error import HTTPError
from urllib.request import urlopen

from tests.processes import PATIENCE, Server
from tests.proxy import Proxy


def eventually(condition):
    """Poll until `condition()` is true, where a process gives no sign to wait for."""
    for _ in range(PATIENCE * 20):
        found = condition()
        if found:
            return found
        Event().wait(0.05)
    raise AssertionError(f"{condition} never held")


def get(server, path):
    """Return the status and the text of a page on the server's metrics port."""
    try:
        answer = urlopen(f"http://127.0.0.1:{server.ports['metrics']}{path}", None, 30)
    except HTTPError as error:
        answer = error
    with answer:
        return answer.status, answer.read().decode()


def metric(server, name):
    """Return a metric's value, summed over its labels."""
    lines = get(server, "/metrics")[1].splitlines()
    found = [line for line in lines if line.startswith(f"twisted_games_{name}")]
    return sum(float(line.split()[-1]) for line in found)


def is_healthy(server):
    return get(server, "/healthz") == (200, "ok\n")


class Cluster(ExitStack):
    """A new database and its servers, of which the first to be added leads."""

    def __init__(self, postgres, folder, cuttable=True):
        super().__init__()
        self.postgres = postgres
        self.url = postgres.new_database()
        self.servers = []
        #: Each server's proxy to the database, if links are `cuttable`.
        self.links = {}
        self._folder = folder
        self._cuttable = cuttable

    def add(self, *args, healthy=True, **options):
        """Start a server and, if it is to be `healthy`, wait until it has a leader."""
        url = self.url
        link = None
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
        """Wait until a server leads, and return it."""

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
