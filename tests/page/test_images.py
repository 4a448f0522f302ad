"""A game's images in Chromium."""

import pytest
from playwright.sync_api import expect

GAME = """
from twisted_games import Piece, Row
from twisted_games.test.games import Nim

class Stones(Nim, images="art"):
    players = 1

    def view(self, seat):
        return Row([Piece("stone", image="a stone.svg")])
"""
SCRIPTED = """\
<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 9 9" onload="localStorage.a = 1">
  <style>circle { fill: rgb(0, 128, 0) }</style>
  <circle cx="4" cy="4" r="4"/>
  <script>document.querySelector("circle").remove(); localStorage.b = 1</script>
</svg>
"""


@pytest.mark.slow
def test_an_svg_keeps_its_styles_and_runs_no_script(serve, visit, tmp_path):
    (tmp_path / "stones.py").write_text(GAME)
    (tmp_path / "art").mkdir()
    (tmp_path / "art" / "a stone.svg").write_text(SCRIPTED)
    ann = visit(serve("game", "stones.py", "--web", "0"))
    ann.play_now()
    image = ann.page.locator("#view img")
    assert image.evaluate("image => image.decode().then(() => image.naturalWidth)") > 0

    alone = ann.page.context.new_page()
    address = image.evaluate("image => image.src")
    assert "/images/nim/" in address
    assert alone.goto(address).ok
    expect(alone.locator("circle")).to_have_css("fill", "rgb(0, 128, 0)")
    assert alone.evaluate("origin") == "null"
    assert ann.page.evaluate("[localStorage.a, localStorage.b]") == [None, None]
