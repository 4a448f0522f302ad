"""The command and the balancer of docs/cluster.rst work, on loopback's addresses."""

import re
import shlex
import shutil
import socket
import ssl
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from tests.clients import WebSocket, seat_all, take_turns
from tests.cluster import eventually
from tests.postgres import PASSWORD, Postgres, free_port
from tests.processes import ROOT, succeed
from tests.terminals import program

pytestmark = pytest.mark.slow

PAGE = (ROOT / "docs/cluster.rst").read_text()


@pytest.fixture
def keys():
    """A folder with a certificate for 127.0.0.1 and its key, apart and together."""
    with TemporaryDirectory() as name:
        (folder := Path(name)).chmod(0o755)
        request = (
            "req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out ca.pem -subj "
            "/CN=127.0.0.1 -addext subjectAltName=IP:127.0.0.1"
        )
        succeed(program("openssl"), *request.split(), cwd=folder)
        parts = [(folder / part).read_text() for part in ("ca.pem", "key.pem")]
        (folder / "games.pem").write_text("".join(parts))
        with suppress(PermissionError):  # Under root, PostgreSQL runs as nobody.
            shutil.chown(folder / "key.pem", "nobody")
        yield folder


def test_a_match_is_played_through_the_documented_balancer(serve, spawn, keys):
    tls = {"ssl_cert_file": keys / "ca.pem", "ssl_key_file": keys / "key.pem"}
    with Postgres(ssl="on", fsync="off", **tls) as postgres:
        place = postgres.new_database().replace(f":{PASSWORD}", "")
        command = re.search(r"twistd -n ((.*\\\n)+.*)", PAGE)[1].replace("\\\n", "")
        command = command.replace("postgresql://games@db.example.org/games", place)
        command = command.replace("/etc/games", str(keys))
        command = re.sub(r"\d+:interface=10\.0\.0\.1", "0:interface=127.0.0.1", command)
        server = serve(*shlex.split(command), env={"PGPASSWORD": PASSWORD})
        server.wait_for("This server leads")
        encrypted = """SELECT DISTINCT ssl FROM pg_stat_ssl JOIN pg_stat_activity
            USING (pid) WHERE usename = 'club'"""
        assert postgres.sql(encrypted) == [(True,)]

        config = re.search(r"    defaults\n(.*\n)+?.*server three.*\n", PAGE)[0]
        config = config.replace("/etc/haproxy", str(keys))
        (keys / "haproxy.cfg").write_text(config)
        succeed(program("haproxy"), "-c", "-f", keys / "haproxy.cfg")
        port, ports = free_port(), server.ports
        config = config.replace(":::443 v4v6", f"127.0.0.1:{port}")
        own = f"127.0.0.1:{ports['web']} port {ports['metrics']}"
        config = re.sub(r"10\.0\.0\.\d:4080 port 9400", own, config)
        (keys / "haproxy.cfg").write_text(config)
        spawn(program("haproxy"), "-db", "-f", keys / "haproxy.cfg")

        def connect():
            context = ssl.create_default_context(cafile=keys / "ca.pem")
            with suppress(OSError):
                plain = socket.create_connection(("127.0.0.1", port), 60)
                secure = context.wrap_socket(plain, server_hostname="127.0.0.1")
                return WebSocket(port, over=secure)

        players = [eventually(connect), eventually(connect)]
        players[0].do("NAME Ann", "named")
        players[0].do("/REGISTER plum jam on toast", "account")
        seat_all(players, "CREATE tictactoe")
        take_turns(players, "A1 B1 A2 B2 A3")
        assert players[1].expect("end")["winners"] == [0]
        server.kill()
