"""A PostgreSQL server of the tests' own, on a free port."""

import os
import shutil
import signal
from glob import glob
from itertools import count
from pathlib import Path
from tempfile import mkdtemp

import psycopg
import pytest

from tests.processes import Process, reserve_port, succeed
from twisted_games.store.postgres.schema import TABLES
from twisted_games.store.postgres.store import PostgresStore
from twisted_games.test.harness import Breakable

PASSWORD = "s3cret-w0rd"


class Store(Breakable, PostgresStore):
    """A database for a lone hub with no cluster, on a clock that the test turns."""

    is_shared = False

    def dump(self):
        return repr([self.db.execute(f"TABLE {name}").fetchall() for name in TABLES])

    def close(self):
        if self.db is not None:  # A restart must not race the end of its backend.
            self.db.execute("SELECT pg_advisory_unlock_all()")
        super().close()


def free_port():
    return reserve_port(0)


def _programs():
    """Return the folder of PostgreSQL's programs, or skip the test."""
    found = shutil.which("initdb") or max(
        glob("/usr/lib/postgresql/*/bin/initdb"), default=None
    )
    if found is None:
        pytest.skip("needs PostgreSQL's server")
    return Path(found).resolve().parent


class Postgres:
    """Its databases belong to the role `club`, which has no special rights."""

    def __init__(self, **settings):
        self._settings = [f"--{name}={value}" for name, value in settings.items()]
        self._bin = _programs()
        self._numbers = count()
        self.port = free_port()
        self.folder = mkdtemp(prefix="postgres")
        self._process_options = {"cwd": self.folder}
        if os.getuid() == 0:  # It refuses to run as root.
            self._process_options["user"] = "nobody"
            shutil.chown(self.folder, "nobody")
        flags = "-U postgres -E UTF8 --no-locale --no-sync"
        flags += " --auth-local=trust --auth-host=scram-sha-256"
        succeed(self._bin / "initdb", "data", *flags.split(), **self._process_options)
        self.start()
        self.sql(f"CREATE ROLE club LOGIN PASSWORD '{PASSWORD}'")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.crash()
        shutil.rmtree(self.folder)

    def start(self):
        flags = ["-D", "data", "-h", "127.0.0.1", "-p", self.port, "-k", self.folder]
        flags += self._settings
        self.process = Process(
            [self._bin / "postgres", *flags], **self._process_options
        )
        self.process.wait_for("ready to accept connections")

    def stop(self):
        self.process.stop(signal.SIGINT)

    def crash(self):
        """It writes nothing more, and recovers from its log at the next start."""
        self.process.stop(signal.SIGQUIT)

    def connect(self, url="/postgres"):
        """As the superuser, to the database of this URL."""
        return psycopg.connect(
            host=self.folder,
            port=self.port,
            user="postgres",
            dbname=url.rpartition("/")[2],
            options="-c search_path=twisted_games",
            autocommit=True,
        )

    def sql(self, statement, url="/postgres"):
        with self.connect(url) as db:
            cursor = db.execute(statement)
            return cursor.fetchall() if cursor.description else None

    def new_database(self, how=""):
        name = f"games{next(self._numbers)}"
        self.sql(f"CREATE DATABASE {name} OWNER club {how}")
        return f"postgresql://club:{PASSWORD}@127.0.0.1:{self.port}/{name}"
