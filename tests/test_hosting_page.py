"""Each configuration in docs/hosting.rst works as it is written."""

import re
import shlex
from configparser import ConfigParser
from dataclasses import replace
from http.client import HTTPConnection

import pytest
from wsproto import events as ws

from tests.clients import Lines, Native, WebSocket
from tests.hosting import (
    PAGE,
    Host,
    addresses_on,
    blocks_under,
    connect,
    has_ipv6,
    start_tls,
)
from tests.processes import linux_only, run

pytestmark = linux_only  # Elsewhere 127.0.0.1 is the only loopback address.

SIGN_UP = "/REGISTER plum tree lantern"
FORGED = [(b"x-forwarded-for", b"192.0.2.66"), (b"x-forwarded-proto", b"http")]


class Browser(WebSocket):
    """It sends its page's origin, and any other `headers`."""

    def __init__(self, over, name, headers=(), path="/ws"):
        self._request = {
            "host": "localhost",
            "target": path,
            "extra_headers": [(b"origin", b"https://localhost"), *headers],
        }
        super().__init__(name=name, over=over)

    def send_event(self, event):
        if isinstance(event, ws.Request):
            event = replace(event, **self._request)
        super().send_event(event)


@pytest.fixture
def host(tmp_path, serve, spawn):
    return Host(tmp_path, serve, spawn)


def https(host, port, source):
    return start_tls(connect(port, source), host.folder, ["http/1.1"])


def get(over, path):
    client = HTTPConnection("localhost")
    client.sock = over
    client.request("GET", path)
    return client.getresponse().read()


def assert_serves_browsers(host, server, port, path="/"):
    """The page loads, a password is taken, and nobody can choose their address."""
    assert b"Twisted Games" in get(https(host, port, "127.0.0.1"), path)
    ann = Browser(https(host, port, "127.0.0.2"), "Ann", path=f"{path}ws")
    bob = Browser(https(host, port, "127.0.0.3"), "Bob", FORGED, f"{path}ws")
    assert "insecure" not in bob.latest["hello"]
    assert ann.do(SIGN_UP, "account")["name"] == "Ann"
    assert addresses_on(server) == {"Ann": "127.0.0.2", "Bob": "127.0.0.3"}


@pytest.mark.slow
def test_caddy(host):
    command, site = blocks_under("On the internet, with Caddy")
    server = host.twistd(command)
    assert_serves_browsers(host, server, host.caddy(site, server))


@pytest.mark.slow
@pytest.mark.parametrize("path", ["/", "/games/"])
def test_nginx(host, path):
    command, _ = blocks_under("On the internet, with Caddy")
    [block] = blocks_under("With nginx")
    server = host.twistd(command)
    block = block.replace("location / ", f"location {path} ")
    assert_serves_browsers(host, server, host.nginx(block, server.ports["web"]), path)


def test_the_systemd_units_command(host):
    [text] = blocks_under("A systemd unit")
    unit = ConfigParser()
    unit.read_string(text)
    server = host.twistd(unit["Service"]["ExecStart"])
    assert b"Twisted Games" in get(connect(server.ports["web"]), "/")
    assert get(connect(server.ports["metrics"]), "/healthz") == b"ok\n"
    assert Lines(server.ports["ssh"]).read().startswith("SSH-2.0")
    Native(server.port).do("PING", "pong")


def test_nginx_adds_tls_to_the_native_protocol(host):
    command, block, _, _ = blocks_under("The PROXY protocol")
    server = host.twistd(command)
    port = host.nginx(block, server.port)
    source = "::1" if has_ipv6() else "127.0.0.2"
    ann = Native(name="Ann", over=start_tls(connect(port, source), host.folder, []))
    ann.do(SIGN_UP, "account")
    assert addresses_on(server)["Ann"] == source


def test_haproxy_passes_https_on(host):
    _, _, command, section = blocks_under("The PROXY protocol")
    server = host.twistd(command)
    port = host.haproxy(section, server.ports["web"])
    assert b"Twisted Games" in get(start_tls(connect(port), host.folder), "/")
    ann = Browser(https(host, port, "127.0.0.2"), "Ann")
    ann.do(SIGN_UP, "account")
    assert addresses_on(server) == {"Ann": "127.0.0.2"}


@pytest.mark.slow
def test_tls_with_no_proxy(host):
    command, client = blocks_under("TLS")
    server = host.twistd(command)
    browser = start_tls(connect(server.ports["web"]), host.folder)
    assert b"Twisted Games" in get(browser, "/")
    client = client.replace("games.example.org 4443", f"localhost {server.port}")
    flags = "--bot", "--ca", "ca.pem"
    played = run(*shlex.split(client), *flags, input="B2\n", cwd=host.folder)
    assert "Your opponent played" in played.stdout


def test_the_page_has_no_other_configuration():
    tested = (
        "On the internet, with Caddy",
        "With nginx",
        "A systemd unit",
        "The PROXY protocol",
        "TLS",
    )
    blocks = re.findall(r"(?m)^\.\. code::|::$", PAGE.read_text())
    assert len(blocks) == sum(len(blocks_under(heading)) for heading in tested)
