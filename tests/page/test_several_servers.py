"""A rolling restart behind HAProxy, which is set up as the docs say, in Chromium."""

import re
from textwrap import dedent
from types import SimpleNamespace

from playwright.sync_api import expect

from tests.cluster import eventually, is_healthy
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


def test_a_match_goes_on_while_each_server_in_turn_is_restarted(
    cluster, spawn, visit, tmp_path
):
    places = [f"haproxy:tcp:{free_port()}:interface=127.0.0.1" for _ in range(3)]
    servers = [cluster.add("tictactoe", "--web", place) for place in places]
    site = balancer(spawn, tmp_path, servers)
    ann, bob = tabs = [visit(site), visit(site)]
    ann.click("Play now")
    ann.sees("Waiting for an opponent")
    bob.click("Play now")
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


def test_a_tab_keeps_its_connection_while_a_frozen_leader_is_replaced(cluster, visit):
    leader, other = cluster.add("tictactoe"), cluster.add("tictactoe", "--web", "0")
    ann, sockets = visit(other), []
    ann.page.on("websocket", sockets.append)
    ann.click("Play now")
    bob = visit(other)
    bob.click("Play now")
    ann.status_is("Your move.")
    cluster.freeze(leader)
    ann.cell("A1").click()
    bob.status_is("Your move.")
    ann.is_online()
    assert sockets == []
