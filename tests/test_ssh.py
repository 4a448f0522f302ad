"""The SSH port, with the OpenSSH client."""

import struct
import subprocess
from types import SimpleNamespace

import pytest
from twisted.conch.ssh.common import NS
from twisted.conch.ssh.connection import MSG_CHANNEL_WINDOW_ADJUST
from twisted.conch.ssh.session import packRequest_pty_req
from twisted.internet.address import IPv4Address
from twisted.internet.testing import StringTransport

from tests.clients import Native
from tests.processes import PATIENCE, one_line_failure, run
from tests.terminals import program, ssh_command
from twisted_games.test.harness import World
from twisted_games.transports import host_key
from twisted_games.transports.ssh import SSHFactory


@pytest.fixture
def server(serve):
    return serve("tictactoe", "--ssh", "0")


def ssh(server, *flags, after=(), input=""):
    command = [*ssh_command(server.ports["ssh"], "ann", *flags), *after]
    return subprocess.run(
        command, input=input, capture_output=True, text=True, timeout=PATIENCE
    )


def test_a_terminal_has_echo_backspace_colour_and_keeps_a_half_typed_line(
    server, terminal
):
    ann = terminal(*ssh_command(server.ports["ssh"], "ann"))
    ann.shows("You are ann.")
    ann.answer(">", "play")
    ann.shows("Waiting for an opponent")
    ann.type("say olá 世界x\x7f\x7f\x1b[D")
    ann.ends_with("> say olá 世")
    bob = Native(server.port, "Bob")
    bob.do("PLAY", "state")
    ann.ends_with("C3\n> say olá 世")
    assert ann.text.count("say olá") == 1
    ann.type("!\r")
    assert bob.expect("chat") == {"event": "chat", "from": "ann", "text": "olá 世!"}
    ann.answer(">", "b2")
    bob.expect("state", step=1)
    assert b"\x1b[32m" in ann.raw
    ann.type("half\x03")
    assert ann.wait() == 0
    assert bob.expect("end")["reason"] == "left"


def test_a_taken_name_becomes_a_guests_and_ctrl_d_leaves(server, terminal):
    holder = Native(server.port, "Ann")
    ann = terminal(*ssh_command(server.ports["ssh"], "ann"))
    ann.shows("You are guest-")
    ann.type("\x04")
    assert ann.wait() == 0
    holder.do("PING", "pong")


def test_with_no_pty_it_is_plain_lines(server):
    result = ssh(server, "-T", input="BOT\n" + "PING\n" * 5000 + "LOOK")
    assert (result.returncode, result.stderr) == (0, "")
    assert result.stdout.count("PONG\n") == 5000
    assert result.stdout.endswith("Your move: A1 A2 A3 B1 B2 B3 C1 C2 C3\n")
    assert "\x1b" not in result.stdout


def test_commands_subsystems_and_forwarding_are_refused(server):
    own_port = f"127.0.0.1:{server.port}"
    for result in (
        ssh(server, after=["echo hello"]),
        ssh(server, "-s", after=["sftp"]),
        ssh(server, "-W", own_port),
        ssh(server, "-oExitOnForwardFailure=yes", "-NR", f"0:{own_port}"),
    ):
        assert (result.returncode, result.stdout) == (255, "")
    assert "Traceback" not in server.output


def test_the_host_key_is_private_and_used_again(server):
    def scan():
        command = [program("ssh-keyscan"), "-p", str(server.ports["ssh"]), "127.0.0.1"]
        return subprocess.run(command, capture_output=True, timeout=PATIENCE).stdout

    first = scan()
    assert b"ssh-ed25519" in first
    assert (server.folder / "ssh_host_key").stat().st_mode & 0o777 == 0o600
    server.stop()
    assert "Warning" not in server.output
    server.start_again()
    assert scan() == first


def test_a_bad_host_key_is_one_line(tmp_path):
    (tmp_path / "ssh_host_key").write_text("not a key")
    flags = "--port", "0", "--ssh", "0", "--interface", "127.0.0.1"
    assert "ssh_host_key" in one_line_failure(
        run("twistd", "-n", "arcade", *flags, cwd=tmp_path)
    )


def test_a_stalled_login_is_dropped_after_30_seconds(tmp_path):
    world, transport = World(), StringTransport()
    factory = SSHFactory(
        world.service.scheduler,
        world.service.factory(),
        host_key.load(str(tmp_path / "key")),
    )
    factory.doStart()
    factory.buildProtocol(IPv4Address("TCP", "192.0.2.1", 1)).makeConnection(transport)
    world.wait(29)
    assert not transport.disconnecting
    world.wait(1)
    assert transport.disconnecting
    world.crash()


def test_keys_get_no_more_window_while_their_echo_is_not_read():
    world, sent = World(), []
    wire = SimpleNamespace(
        shell=None,
        is_full=False,
        transport=StringTransport(),
        factory=SimpleNamespace(
            scheduler=world.service.scheduler, lines=world.service.factory()
        ),
        avatar=SimpleNamespace(name="ann", password=""),
        login_timer=world.reactor.callLater(30, print),
        sendPacket=lambda kind, payload: sent.append(kind),
        logPrefix=str,
    )
    service = SSHFactory.services[b"ssh-connection"]()
    service.transport = wire
    service.ssh_CHANNEL_OPEN(NS(b"session") + struct.pack(">3L", 0, 10, 32768))
    wire.shell.request_pty_req(packRequest_pty_req(b"xterm", (24, 80, 0, 0), b""))
    wire.shell.request_shell(b"")
    for _ in range(40):
        service.ssh_CHANNEL_DATA(struct.pack(">L", 0) + NS(b"x" * 200))
    assert MSG_CHANNEL_WINDOW_ADJUST not in sent
    service.ssh_CHANNEL_WINDOW_ADJUST(struct.pack(">2L", 0, 1 << 20))
    world.turn()
    assert MSG_CHANNEL_WINDOW_ADJUST in sent
    world.crash()
