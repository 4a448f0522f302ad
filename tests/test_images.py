"""A game's folder of images, and what the web port serves from it."""

import os
from http.client import HTTPConnection
from random import Random
from urllib.parse import quote

import pytest
from twisted.internet.testing import StringTransport

from twisted_games.engine import catalogue
from twisted_games.engine.catalogue import BadGame, validate
from twisted_games.engine.images import LARGEST_FOLDER, LARGEST_IMAGE, ImageNames
from twisted_games.loading import load_file
from twisted_games.test.games import Nim
from twisted_games.test.harness import World
from twisted_games.transports.web import WebFactory

RULES = """
from twisted_games.test.games import Nim

class Stones(Nim, images="art"):
    name = "Stones"
"""
LARGE = Random(0).randbytes(LARGEST_IMAGE)


@pytest.fixture
def art(tmp_path):
    """The folder of the game in stones.py, which is beside it."""
    (tmp_path / "stones.py").write_text(RULES)
    (tmp_path / "art").mkdir()
    return tmp_path / "art"


@pytest.fixture
def connect(serve, art):
    """Starts a server of that game, and returns a connection to its web port."""
    connections = []

    def start():
        server = serve("game", art.parent / "stones.py", "--web", "0")
        connections.append(HTTPConnection("127.0.0.1", server.ports["web"]))
        return connections[-1]

    yield start
    for connection in connections:
        connection.close()


def fetch(connection, path, method="GET", headers=()):
    connection.request(method, path, headers=dict(headers))
    response = connection.getresponse()
    return response.status, response.headers, response.read()


def with_images(folder):
    return type("Stones", (Nim,), {}, images=folder)


def test_the_folder_is_beside_the_file_that_declares_it(art, monkeypatch):
    monkeypatch.chdir(art.parent)
    [game] = load_file("stones.py")
    monkeypatch.chdir(art)

    class Variant(game, title="Variant"):
        pass

    assert catalogue.images(game) == catalogue.images(Variant) == art


def test_an_attribute_called_images_is_the_authors_own(art):
    class Own(Nim):
        images = "missing"

    class Both(Own, images=art):
        pass

    validate(Own)
    assert catalogue.images(Own) is None
    assert (catalogue.images(Both), Both.images) == (art, "missing")


def test_a_missing_folder_is_one_line_that_names_it(art):
    art.rmdir()
    with pytest.raises(BadGame) as caught:
        load_file(str(art.parent / "stones.py"))
    [line] = str(caught.value).splitlines()
    assert line.endswith(f"has its images in {art}, but there is no such folder")
    with pytest.raises(BadGame, match="must name a folder"):
        validate(with_images(["a.svg"]))


def test_images_that_are_too_large_are_refused_at_the_start(art):
    def make(name, size):
        (art / name).touch()
        os.truncate(art / name, size)

    make("film.mp4", 2 * LARGEST_FOLDER)
    for number in range(LARGEST_FOLDER // LARGEST_IMAGE):
        make(f"{number}.png", LARGEST_IMAGE)
    validate(with_images(art))
    make("more.png", 1)
    with pytest.raises(BadGame, match="more than 100 MB of images"):
        validate(with_images(art))
    make("more.png", LARGEST_IMAGE + 1)
    with pytest.raises(BadGame, match=r"more than 4 MB: .*more\.png"):
        validate(with_images(art))


def test_case_and_unicode_form_matter_only_between_files_that_differ_in_them():
    names = ImageNames(["K.svg", "k.svg", "E\u0301.svg", "e\u0301.svg", "Map.PNG"])
    for wanted, found in [
        ("K.svg", "K.svg"),
        ("k.svg", "k.svg"),
        ("k.SVG", None),
        ("\xe9.svg", "e\u0301.svg"),
        ("\xc9.svg", "E\u0301.svg"),
        ("e.svg", None),
        ("map.png", "Map.PNG"),
    ]:
        assert names.find(wanted) == found


def test_each_kind_of_image_is_served_with_its_type(art, connect):
    types = {
        "white knight+1.svg": "image/svg+xml",
        "pe\u0301on.png": "image/png",
        "Map.JPG": "image/jpeg",
        "map.jpeg": "image/jpeg",
        "地図.webp": "image/webp",
    }
    for name in types:
        (art / name).write_bytes(name.encode())
    (art / "link.jpg").symlink_to("map.jpeg")
    (art / "large.png").write_bytes(LARGE)
    web = connect()
    for name, content_type in types.items():
        status, headers, body = fetch(web, f"/images/stones/{quote(name)}")
        assert (status, body) == (200, name.encode())
        assert headers["Content-Type"] == content_type
        assert headers["X-Content-Type-Options"] == "nosniff"
        assert headers["Content-Security-Policy"].startswith("sandbox; default-src")
    assert fetch(web, "/images/stones/large.png")[2] == LARGE
    _, headers, _ = fetch(web, "/images/stones/large.png", "HEAD")
    assert headers["Content-Length"] == str(len(LARGE))
    assert fetch(web, "/images/stones/P%C3%89ON.png")[2] == "pe\u0301on.png".encode()
    assert fetch(web, "/images/stones/link.jpg")[2] == b"map.jpeg"


def test_nothing_else_on_the_disk_is_served(art, connect):
    (art / "inner").mkdir()
    (art / "folder.svg").mkdir()
    (art / "a.svg").write_text("<svg/>")
    for name in "../outside.svg", "inner/b.svg", "notes.txt", "a.html", ".hidden.svg":
        (art / name).write_text("secret")
    (art / "out.svg").symlink_to("../outside.svg")
    (art / "notes.svg").symlink_to("notes.txt")
    (art / "loop.svg").symlink_to("loop.svg")
    (art / "up").symlink_to("..")
    os.mkfifo(art / "pipe.svg")
    web = connect()
    assert fetch(web, "/images/stones/a.svg")[0] == 200
    names = [
        *("notes.txt", "a.html", ".hidden.svg", "pipe.svg", "folder.svg"),
        *("out.svg", "notes.svg", "loop.svg", "up/outside.svg"),
        *("inner", "inner/", "inner/b.svg", "inner%2Fb.svg", "a.svg/", "a.svg/x"),
        *("..", "../outside.svg", "../stones.py", "%2E%2E/outside.svg"),
        *("..%2Foutside.svg", "..%5Coutside.svg"),
        *("a.svg%00", "notes.txt%00.svg", "%FF.svg"),
    ]
    names.append(quote(str(art.parent / "outside.svg"), safe=""))
    paths = [f"/images/stones/{name}" for name in ["", *names]]
    for path in [*paths, "/images", "/images/", "/images/stones", "/images/nim/a.svg"]:
        status, _, body = fetch(web, path)
        assert (path, status) == (path, 404)
        assert b"secret" not in body


def test_a_browser_keeps_its_copy_until_a_restart_finds_the_file_edited(art, connect):
    path = "/images/stones/a.svg"
    (art / "a.svg").write_text("old")
    web = connect()
    _, headers, _ = fetch(web, path)
    assert headers["Cache-Control"] == "max-age=60"
    cached = {"If-None-Match": f'"other", W/{headers["ETag"]}'}
    assert fetch(web, path, headers=cached)[::2] == (304, b"")
    (art / "a.svg").write_text("new")
    assert fetch(web, path)[2] == b"old"

    world = World([with_images(art)])
    socket = request(world, f"a.svg HTTP/1.1\r\nIf-None-Match: {headers['ETag']}")
    assert socket.value().endswith(b"\r\n\r\nnew")
    world.crash()


class SlowSocket(StringTransport):
    """Like a real socket, it asks for a pause when it holds 64 KiB."""

    def write(self, data):
        super().write(data)
        if len(self.value()) > 65536:
            self.producer.pauseProducing()

    def writeSequence(self, data):
        self.write(b"".join(data))

    def read(self):
        data = self.value()
        self.clear()
        self.producer.resumeProducing()
        return data


def request(world, rest, times=1):
    socket = SlowSocket()
    site = WebFactory(world.service.resource(), world.service.scheduler)
    channel = site.buildProtocol(socket.getPeer())
    channel.makeConnection(socket)
    channel.dataReceived(f"GET /images/nim/{rest}\r\nHost: x\r\n\r\n".encode() * times)
    world.turn()
    return socket


def test_large_images_are_written_only_as_fast_as_they_are_read(art):
    image = LARGE[:500_000]
    (art / "map.png").write_bytes(image)
    world = World([with_images(art)])
    socket = request(world, "map.png HTTP/1.1", times=25)
    reads = []
    while socket.value():
        reads.append(socket.read())
        world.turn()
    assert max(map(len, reads)) < 150_000
    assert b"".join(reads).count(image) == 25
    world.crash()


@pytest.mark.parametrize("times", [1, 2])
def test_a_client_that_does_not_read_its_image_is_cut_off(art, times):
    (art / "map.png").write_bytes(LARGE[:100_000])
    world = World([with_images(art)])
    socket = request(world, "map.png HTTP/1.1", times)
    if times == 2:
        socket.read()
    world.wait(119)
    assert not socket.disconnecting
    world.wait(1)
    assert socket.disconnecting
    world.crash()
