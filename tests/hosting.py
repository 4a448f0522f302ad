"""
Runs the commands and configurations of docs/hosting.rst, from the page's own text.

Only ports, the domain name and the certificates' folder are substituted. Every port
moves to loopback, and a client stands for a player by binding an address in 127/8.
"""

import os
import re
import shlex
import socket
import ssl
import time
from contextlib import suppress
from textwrap import dedent

import trustme

from tests.clients import Native
from tests.postgres import free_port
from tests.processes import PATIENCE, ROOT
from tests.terminals import program

PAGE = ROOT / "docs" / "hosting.rst"
KEYS = "privateKey=privkey.pem:certKey=cert.pem:extraCertChain=chain.pem"
#: An endpoint for the files that `issue_certificate` writes.
TLS = f"ssl:0:interface=127.0.0.1:{KEYS}"

_CADDY_ALONE = """
{
    admin off
    auto_https off
    default_bind 127.0.0.1
}
"""
_NGINX_ALONE = """
daemon off;
master_process off;
pid nginx.pid;
events {}
"""
_NGINX_TEMPORARIES = "client_body", "proxy", "fastcgi", "uwsgi", "scgi"
_NGINX_STREAM_MODULE = "/usr/lib/nginx/modules/ngx_stream_module.so"


def blocks_under(heading):
    """The code blocks between that heading and the next."""
    parts = re.split(r"(?m)^(.+)\n[-~]{3,}\n", PAGE.read_text())
    section = parts[parts.index(heading) + 1]
    found = re.findall(r"\.\. code:: \w+\n\n((?: {4}.*\n|\n)+)", section)
    return [dedent(block).strip() + "\n" for block in found]


def has_ipv6():
    with suppress(OSError), socket.create_server(("::1", 0), family=socket.AF_INET6):
        return True
    return False


def issue_certificate(folder):
    """Write the files that certbot would for localhost, and their root as ca.pem."""
    root = trustme.CA()
    issued = root.create_child_ca().issue_cert("localhost")
    certificate, chain = (pem.bytes() for pem in issued.cert_chain_pems)
    root.cert_pem.write_to_path(folder / "ca.pem")
    issued.private_key_pem.write_to_path(folder / "privkey.pem")
    (folder / "cert.pem").write_bytes(certificate)
    (folder / "chain.pem").write_bytes(chain)
    (folder / "fullchain.pem").write_bytes(certificate + chain)


def connect(port, source="127.0.0.1"):
    host = "::1" if ":" in source else "127.0.0.1"
    return socket.create_connection((host, port), PATIENCE, (source, 0))


def start_tls(plain, folder, offers=("h2", "http/1.1")):
    """Verify the server's certificate. By default, offer what a browser does."""
    context = ssl.create_default_context(cafile=folder / "ca.pem")
    context.set_alpn_protocols(offers)
    return context.wrap_socket(plain, server_hostname="localhost")


def addresses_on(server):
    """What WHO shows: each player's name, and their address."""
    local = socket.socket(socket.AF_UNIX)
    local.settimeout(PATIENCE)
    local.connect(str(server.folder / "admin.sock"))
    admin = Native(over=local)
    players = admin.do("/WHO", "who")["players"]
    admin.close()
    return {player["name"]: player.get("address") for player in players}


class Host:
    """Someone who follows the page. Each proxy's method returns its public port."""

    def __init__(self, folder, serve, spawn):
        self.folder = folder
        self._serve = serve
        self._spawn = spawn
        issue_certificate(folder)

    def twistd(self, command):
        """Start the server on free ports, and with an admin's socket for WHO."""
        command = command.replace("\\\n", " ")
        command = re.sub(r"(--web|--ssh|--metrics) \d+", r"\1 0", command)
        command = re.sub(
            r"(tcp|ssl):\d+(:interface=127\.0\.0\.1)?",
            r"\1:0:interface=127.0.0.1",
            command,
        )
        twistd, foreground, *words = shlex.split(command)
        assert (os.path.basename(twistd), foreground) == ("twistd", "-n")
        return self._serve(*words, "--admin", "unix:admin.sock")

    def caddy(self, site, server):
        port = free_port()
        site = site.replace(":4080", f":{server.ports['web']}")
        site = site.replace(
            "games.example.org {",
            f"localhost:{port} {{\n    tls fullchain.pem privkey.pem",
        )
        (self.folder / "Caddyfile").write_text(_CADDY_ALONE + site)
        homes = dict.fromkeys(("HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"), self.folder)
        caddy = self._spawn(program("caddy"), "run", "--config", "Caddyfile", env=homes)
        return _once_listening(caddy, port)

    def nginx(self, block, upstream):
        port = free_port()
        block = re.sub(r"127\.0\.0\.1:\d+", f"127.0.0.1:{upstream}", block)
        block = re.sub(r"listen \d+", f"listen 127.0.0.1:{port}", block)
        block = re.sub(r"\[::\]:\d+", _second_address(port), block)
        block = block.replace("games.example.org", "localhost")
        block = block.replace("/etc/games", str(self.folder))
        if not block.startswith("stream"):
            paths = "".join(f"{kind}_temp_path {kind};" for kind in _NGINX_TEMPORARIES)
            text = f"{_NGINX_ALONE} http {{ access_log off; {paths} {block} }}"
        elif os.path.exists(_NGINX_STREAM_MODULE):
            text = f"load_module {_NGINX_STREAM_MODULE}; {_NGINX_ALONE} {block}"
        else:
            text = _NGINX_ALONE + block
        (self.folder / "nginx.conf").write_text(text)
        flags = "-p", self.folder, "-c", "nginx.conf", "-e", "stderr"
        nginx = self._spawn(program("nginx", "/usr/sbin/nginx"), *flags)
        return _once_listening(nginx, port)

    def haproxy(self, section, upstream):
        port = free_port()
        section = re.sub(r"127\.0\.0\.1:\d+", f"127.0.0.1:{upstream}", section)
        section = re.sub(r"bind :\d+", f"bind 127.0.0.1:{port}", section)
        section = re.sub(r"\[::\]:\d+", _second_address(port), section)
        (self.folder / "haproxy.cfg").write_text("global\nmaxconn 50\n" + section)
        flags = "-db", "-f", "haproxy.cfg"
        haproxy = self._spawn(program("haproxy", "/usr/sbin/haproxy"), *flags)
        return _once_listening(haproxy, port)


def _second_address(port):
    return f"[::1]:{port}" if has_ipv6() else f"127.0.0.9:{port}"


def _once_listening(proxy, port):
    deadline = time.monotonic() + PATIENCE
    while proxy.process.poll() is None and time.monotonic() < deadline:
        with suppress(ConnectionRefusedError), connect(port):
            return port
        time.sleep(0.02)
    raise AssertionError(f"the proxy did not start:\n{proxy.output}")
