"""The code beside each picture in the docs draws. With SCREENSHOTS, it is redrawn."""

import os
import re

from playwright.sync_api import expect

from tests.processes import ROOT
from tests.test_docs import python_blocks

GALLERY = """
import ast
from twisted_games import *

def part(code):
    *statements, last = ast.parse(code).body
    exec(compile(ast.Module(statements, []), "docs", "exec"), globals())
    return eval(compile(ast.Expression(last.value), "docs", "eval"))

class Gallery(Rules, images="art"):
    name, players, parts = "gallery", 1, [part(code) for code in {codes!r}]

    def setup(self): self.shown = 0
    def parse(self, seat, text): return text
    def legal_moves(self, seat): return {moves!r}.get(self.shown, [])
    def play(self, seat, move): self.shown = int(move)
    def view(self, seat): return self.parts[self.shown]
"""
IMAGES = {
    "sea.svg": """<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 100 40">
        <path d="M0 0h100v40H0z" fill="#cfe8fa"/>
        <circle cx="80" cy="10" r="5" fill="#f6c926"/>
        <path d="M0 26q10-4 20 0t20 0t20 0t20 0t20 0v14H0z" fill="#2f7fc1"/>
    </svg>""",
    "ship.svg": """<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 20 20">
        <path d="M1 14h18l-4 5H5z" fill="#7a4a21"/>
        <path d="M10 1v12H3zM11 4l6 9h-6z" fill="#fff" stroke="#555" stroke-width=".3"/>
    </svg>""",
}


def save(target, name):
    if folder := os.environ.get("SCREENSHOTS"):
        target.screenshot(path=f"{folder}/{name}.png", animations="disabled")


def test_each_part_of_a_view(serve, visit, tmp_path):
    page = ROOT / "docs" / "views.rst"
    names = re.findall(r"pictures/(\w+)\.png", page.read_text())
    codes = python_blocks(page)
    assert len(names) == len(codes) > 0
    moves = {names.index("picture"): ["road 7", "town 3"]}
    (tmp_path / "gallery.py").write_text(GALLERY.format(codes=codes, moves=moves))
    (tmp_path / "art").mkdir()
    for name, image in IMAGES.items():
        (tmp_path / "art" / name).write_text(image)
    ann = visit(serve("game", "gallery.py", "--web", "0"))
    ann.page.set_viewport_size({"width": 440, "height": 520})
    ann.play_now()
    for number, name in enumerate(names):
        ann.type_move(str(number))
        ann.sees(f"You played {number}.")
        drawn = ann.page.locator(".top-bar:has(.asking), #view > *")
        expect(drawn).to_be_visible()
        for image in drawn.locator("img").all():
            expect(image).not_to_have_js_property("naturalWidth", 0)
        save(drawn, name)
