"""What the SSH port offers, and that OpenSSH agrees to it."""

import re
import subprocess
from contextlib import closing

import pytest
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import dsa
from twisted.conch.ssh.common import getNS

from tests.hosting import connect
from tests.processes import PATIENCE, one_line_failure, run, succeed
from tests.terminals import program, ssh_command

WEAK = re.compile(r"cbc|3des|md5|sha1|^ssh-rsa$|^ssh-dss$|zlib").search


def make_key(path, kind):
    succeed(program("ssh-keygen"), "-q", "-N", "", "-t", kind, "-f", path)


def offered_by(port):
    """The eight lists of algorithms in the server's KEXINIT (RFC 4253, 7.1)."""
    with closing(connect(port)) as client, client.makefile("rb") as stream:
        stream.readline()
        packet = stream.read(int.from_bytes(stream.read(4), "big"))
    *lists, _ = getNS(packet[18:], 8)
    return [names.decode().split(",") for names in lists]


@pytest.mark.parametrize("kind", ["ed25519", "ecdsa", "rsa"])
def test_nothing_weak_is_offered_or_agreed_to(serve, tmp_path, kind):
    make_key(tmp_path / "key", kind)
    port = serve("tictactoe", "--ssh", "0", "--host-key", "key").ports["ssh"]
    lists = offered_by(port)
    assert [name for names in lists for name in names if WEAK(name)] == []
    assert lists[-2:] == [["none"], ["none"]]

    def ssh(*flags):
        return subprocess.run(
            ssh_command(port, "ann", "-T", *flags),
            input="PING\n",
            capture_output=True,
            text=True,
            timeout=PATIENCE,
        )

    assert "PONG" in ssh("-C").stdout
    for weak in (
        "Ciphers=aes128-cbc",
        "MACs=hmac-sha1",
        "KexAlgorithms=diffie-hellman-group14-sha1",
        "HostKeyAlgorithms=ssh-rsa",
    ):
        assert "no matching" in ssh("-oLogLevel=INFO", f"-o{weak}").stderr


@pytest.mark.filterwarnings("ignore:.*DSA")
def test_a_dsa_host_key_is_refused(tmp_path):
    key = dsa.generate_private_key(1024).private_bytes(
        serialization.Encoding.PEM,
        serialization.PrivateFormat.TraditionalOpenSSL,
        serialization.NoEncryption(),
    )
    (tmp_path / "key").write_bytes(key)
    flags = "--port", "0", "--ssh", "0", "--interface", "127.0.0.1", "--host-key", "key"
    result = run("twistd", "-n", "tictactoe", *flags, cwd=tmp_path)
    assert "is a DSA key" in one_line_failure(result)
