import os
import signal
from itertools import filterfalse
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from xdist import is_xdist_worker

from tests.cluster import Cluster
from tests.postgres import PASSWORD, Postgres
from tests.processes import Process, Server
from tests.terminals import Terminal

MOST_WORKERS = 12

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=200,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")
# A shell's background job ignores Ctrl-C, and the programs under test would too.
signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_addoption(parser):
    parser.addoption(
        "--slow", action="store_true", help="run the slow tests, not the quick ones"
    )


def pytest_xdist_auto_num_workers():
    """Three for each core, because a test spends much of its time waiting."""
    return min(3 * os.cpu_count(), MOST_WORKERS)


def pytest_collection_modifyitems(config, items):
    """Keep the quick tests or the slow ones, and all in a file that was named."""
    named = {Path(argument.partition("::")[0]).resolve() for argument in config.args}

    def is_wanted(item):
        is_slow = item.get_closest_marker("slow") is not None
        return is_slow == config.getoption("slow") or item.path in named

    config.hook.pytest_deselected(items=[*filterfalse(is_wanted, items)])
    items[:] = filter(is_wanted, items)


def pytest_sessionfinish(session):
    """With CI set, a skip fails the run."""
    if is_xdist_worker(session):
        return  # The controller has every worker's reports.
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if os.environ.get("CI") and reporter.stats.get("skipped"):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED


@pytest.fixture
def serve(tmp_path):
    """Starts servers. None may log a mistake of its own."""
    servers = []

    def start(*args, **options):
        servers.append(Server(tmp_path, *args, **options))
        return servers[-1]

    yield start
    for server in servers:
        server.kill()
    for server in servers:
        assert "#critical]" not in server.output, server.output


@pytest.fixture(scope="session")
def postgres():
    """Each worker has its own. No test cuts the power, so it need not sync."""
    with Postgres(fsync="off", autovacuum="off") as server:
        yield server


@pytest.fixture
def cluster(postgres, tmp_path):
    with Cluster(postgres, tmp_path) as made:
        yield made
    for server in made.servers:
        assert "#critical]" not in server.output, server.output
        assert PASSWORD not in server.output


@pytest.fixture
def spawn(tmp_path):
    processes = []

    def start(*command, **options):
        processes.append(Process(command, cwd=tmp_path, **options))
        return processes[-1]

    yield start
    for process in processes:
        process.kill()


@pytest.fixture
def terminal(tmp_path):
    terminals = []

    def start(*command, **env):
        terminals.append(Terminal(command, tmp_path, **env))
        return terminals[-1]

    yield start
    for opened in terminals:
        opened.close()


@pytest.fixture
def words(tmp_path):
    """Flags that make BANANA the only word."""
    (tmp_path / "words.txt").write_text("banana\n")
    return "--words", "words.txt"
