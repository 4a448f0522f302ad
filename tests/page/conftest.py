import os
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.terminals import program

TOOLS = Path(__file__).parent / "node_modules"

expect.set_options(timeout=30_000)


class Tab:
    """A browser tab, driven by what a person sees."""

    def __init__(self, page):
        self.page = page
        self.errors = []
        page.on("console", lambda m: m.type == "error" and self.errors.append(m.text))
        page.on("pageerror", lambda error: self.errors.append(str(error)))
        page.on("dialog", lambda dialog: dialog.accept())

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=isinstance(name, str))

    def click(self, name):
        self.button(name).click()

    def cell(self, name, mark="empty"):
        return self.button(f"{name}, {mark}")

    def fill(self, label, text):
        self.page.get_by_label(label, exact=True).fill(text)

    def enter(self, label, text):
        self.fill(label, text)
        self.page.keyboard.press("Enter")

    def sees(self, text):
        expect(
            self.page.get_by_text(text).locator("visible=true").first
        ).to_be_visible()

    def status_is(self, text):
        expect(self.page.locator("#status")).to_have_text(text)

    def forget_failed_connections(self):
        """Chromium itself logs each try that finds no server."""
        self.errors[:] = [e for e in self.errors if "WebSocket connection" not in e]

    def is_usable(self, screen):
        """
        At both widths and in both schemes: no sideways scrolling, and nothing that
        axe objects to. Set SCREENSHOTS to a folder to get a picture of each.
        """
        page = self.page
        page.evaluate((TOOLS / "axe-core" / "axe.min.js").read_text())
        for width, scheme in (
            (360, "light"),
            (360, "dark"),
            (1100, "dark"),
            (1100, "light"),
        ):
            page.set_viewport_size({"width": width, "height": 720})
            page.emulate_media(color_scheme=scheme)
            if folder := os.environ.get("SCREENSHOTS"):
                path = f"{folder}/{screen}-{width}-{scheme}.png"
                page.screenshot(path=path, full_page=True)
            assert page.evaluate("document.documentElement.scrollWidth") <= width
            found = page.evaluate("axe.run({preload: false})")["violations"]
            assert [(v["id"], v["nodes"][0]["html"]) for v in found] == []


@pytest.fixture(scope="package", autouse=True)
def tools():
    if not TOOLS.exists():
        pytest.skip("needs npm, with which scripts/test installs the page's tools")


@pytest.fixture(scope="package")
def browser():
    with sync_playwright() as playwright:
        path = program("chromium", "chromium-browser", "google-chrome")
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def visit(browser):
    """Opens tabs, each with its own storage. None may have a console error."""
    tabs = []

    def open_tab(server, fragment=""):
        tabs.append(Tab(browser.new_page()))
        tabs[-1].page.goto(f"http://127.0.0.1:{server.ports['web']}/{fragment}")
        expect(tabs[-1].page.locator("#banner")).to_be_hidden()
        return tabs[-1]

    yield open_tab
    for tab in tabs:
        tab.page.context.close()
    assert [error for tab in tabs for error in tab.errors] == []
