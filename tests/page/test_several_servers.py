"""A rolling restart behind HAProxy, which is set up as the docs say, in Chromium."""

import re
from textwrap import dedent
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from tests.cluster import eventually, is_healthy
from tests.page.test_coming_back import ECHO, face_bob
from tests.postgres import free_port
from tests.processes import ROOT
from tests.terminals import program


def balancer(spawn, folder, servers):
    page = (ROOT / "docs/cluster.rst").read_text()
    config = dedent(re.search(r"(?s)    defaults\n.*?\n\n(?=\S)", page)[0])
    config = re.sub("bind .*", f"bind 127.0.0.1:{(port := free_port())}", config)
    for number, server in enumerate(servers, 1):
        config = config.replace(
            f"10.0.0.{number}:4080 port 9400",
            f"127.0.0.1:{server.ports['web']} port {server.ports['metrics']}",
        )
    (folder / "haproxy.cfg").write_text(config)
    haproxy = program("haproxy", "/usr/sbin/haproxy")
    spawn(haproxy, "-db", "-f", "haproxy.cfg", "-d").wait_for("polling mechanism")
    return SimpleNamespace(ports={"web": port})


@pytest.mark.slow
def test_a_match_goes_on_while_each_server_in_turn_is_restarted(
    cluster, spawn, visit, tmp_path
):
    places = [f"haproxy:tcp:{free_port()}:interface=127.0.0.1" for _ in range(3)]
    servers = [cluster.add("tictactoe", "--web", place) for place in places]
    site = balancer(spawn, tmp_path, servers)
    ann, bob = tabs = [visit(site), visit(site)]
    ann.play_now()
    ann.sees("Waiting for an opponent")
    bob.play_now()
    for server, (noughts, crosses) in zip(
        servers, (("A1", "B1"), ("A2", "B2"), ("C3", "C1")), strict=True
    ):
        ann.cell(noughts).click()
        bob.status_is("Your move.")
        assert server.stop() == 0
        bob.cell(crosses).click()
        ann.status_is("Your move.")
        server.start_again()
        eventually(lambda server=server: is_healthy(server))
    ann.cell("A3").click()
    for tab in tabs:
        expect(tab.button(re.compile(r"[ABC]\d, empty"))).to_have_count(2)
        tab.sees("Rematch")
        tab.forget_failed_connections()


@pytest.mark.slow
def test_a_tab_keeps_its_connection_while_a_frozen_leader_is_replaced(cluster, visit):
    leader, other = cluster.add("tictactoe"), cluster.add("tictactoe", "--web", "0")
    ann, sockets = visit(other), []
    ann.page.on("websocket", sockets.append)
    ann.play_now()
    bob = visit(other)
    bob.play_now()
    ann.status_is("Your move.")
    cluster.freeze(leader)
    ann.cell("A1").click()
    bob.status_is("Your move.")
    ann.is_online()
    assert sockets == []


@pytest.mark.slow
def test_a_tab_learns_its_clock_again_and_drops_its_complaint(cluster, visit):
    server = cluster.add("tictactoe", "--web", "0", "--move-time", "3000")
    ann = visit(server)
    _bob = face_bob(ann, server)
    ann.sees(re.compile("49:(5[0-4]|[0-4])"))
    cluster.postgres.stop()
    try:
        server.wait_for("Moves wait")
        ann.cell("A1").click()
        ann.sees("cannot reach its store")
    finally:
        cluster.postgres.start()
    ann.sees(re.compile("50:00|49:5[5-9]"))
    expect(ann.page.get_by_text("cannot reach its store")).to_have_count(0)


@pytest.mark.slow
def test_a_tab_gets_back_a_seat_that_one_leader_had_set_aside(cluster, visit, tmp_path):
    for version in 1, 2:
        rules = ECHO.format(version=version, label="moves")
        (tmp_path / f"echo{version}.py").write_text(rules)
    first = cluster.add("game", "echo1.py")
    second = cluster.add("game", "echo2.py", "--web", "0")
    ann = visit(second)
    _bob = face_bob(ann, second)
    first.stop()
    ann.sees("is set aside")
    ann.is_online()
    first.start_again()
    cluster.freeze(second)
    first.wait_for("This server leads")
    cluster.thaw(second)
    ann.status_is("Your move.")
    ann.forget_failed_connections()
