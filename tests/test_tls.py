import socket
import ssl

import pytest
import trustme

from tests.clients import Native, WebSocket, seat_all, take_turns
from tests.processes import PATIENCE, one_line_failure, run


@pytest.fixture
def server(serve, tmp_path):
    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    issued = authority.issue_cert("localhost")
    issued.private_key_and_cert_chain_pem.write_to_path(tmp_path / "server.pem")
    endpoint = "ssl:0:interface=127.0.0.1:privateKey=server.pem"
    return serve("tictactoe", "--port", endpoint, "--web", endpoint)


def test_lines_and_websockets_play_over_tls(server):
    context = ssl.create_default_context(cafile=server.folder / "ca.pem")

    def connect(way):
        plain = socket.create_connection(("127.0.0.1", server.ports[way]), PATIENCE)
        return context.wrap_socket(plain, server_hostname="localhost")

    players = [Native(over=connect("port")), WebSocket(over=connect("web"))]
    seat_all(players)
    take_turns(players, "A1 B1 A2 B2 A3")
    for player in players:
        assert player.expect("end")["winners"] == [0]
        player.do("QUIT", "bye")
        assert player.read() is None


def test_the_client_verifies_the_certificate(server):
    def play(host, *flags):
        command = "play", "tictactoe", host, server.port, "--bot", "--tls", *flags
        return run("twisted-games", *command, input="B2\n", cwd=server.folder)

    trusted = play("localhost", "--ca", "ca.pem")
    assert trusted.returncode == 0
    assert "Your opponent played" in trusted.stdout
    assert "not trusted" in one_line_failure(play("localhost"))
    assert "mismatch" in one_line_failure(play("127.0.0.1", "--ca", "ca.pem"))
    assert "missing.pem" in one_line_failure(play("localhost", "--ca", "missing.pem"))
