import os
import re
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.page.in_a_room import InARoom
from tests.page.in_the_lobby import InTheLobby
from tests.proxy import Proxy
from tests.terminals import program

TOOLS = Path(__file__).parent / "node_modules"

PHONE = {"width": 360, "height": 640}

_NO_SERVER = re.compile(
    "WebSocket connection"
    "|net::ERR_(CONNECTION_|SOCKET_NOT_CONNECTED|EMPTY_RESPONSE|CONTENT_LENGTH_)"
)

#: Chromium draws its address bar's menus as hidden pages, which doubles a tab's cost.
#: This list replaces Playwright's, so it repeats those that stop calls to the network
#: or change how a page loads.
_UNWANTED_FEATURES = [
    "WebUIOmniboxAimPopup",
    "WebUIOmniboxPopup",
    "AimEnabled",
    "AvoidUnnecessaryBeforeUnloadCheckSync",
    "DestroyProfileOnBrowserClose",
    "HttpsFirstBalancedModeAutoEnable",
    "HttpsUpgrades",
    "LensOverlay",
    "MediaRouter",
    "NetworkTimeServiceQuerying",
    "OptimizationHints",
    "PaintHolding",
    "PreconnectToSearch",
]
#: axe reports on every rule that passed too, which takes long to send.
_VIOLATIONS = "axe.run({preload: false}).then(results => results.violations)"

expect.set_options(timeout=30_000)


class Tab(InTheLobby, InARoom):
    """A browser tab, driven by what a person sees."""

    def __init__(self, page, touch):
        self.page = page
        self.tap_at = page.touchscreen.tap if touch else page.mouse.click
        self.errors = []
        page.on("console", lambda m: m.type == "error" and self.errors.append(m.text))
        page.on("pageerror", lambda error: self.errors.append(str(error)))
        page.on("dialog", lambda dialog: dialog.accept())

    def button(self, name):
        """A button, or a link."""
        query = {"name": name, "exact": isinstance(name, str)}
        links = self.page.get_by_role("link", **query)
        return self.page.get_by_role("button", **query).or_(links)

    def centre(self, target):
        expect(target).to_be_enabled()
        target.hover()
        box = target.bounding_box()
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    def double_tap(self, target):
        place = self.centre(target)
        self.tap_at(*place)
        self.page.wait_for_timeout(150)
        self.tap_at(*place)

    def on_a_phone(self):
        self.page.set_viewport_size(PHONE)
        return self

    def is_online(self):
        expect(self.page.locator("#banner")).to_be_attached()
        expect(self.page.locator("#banner")).to_be_hidden()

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

    def step_is(self, step):
        """The status alone is the same before one's move and after the answer to it."""
        expect(self.page.locator("#view")).to_have_attribute("data-step", str(step))

    def forget_failed_connections(self):
        """Chromium itself logs each try that finds no server, or loses it part way."""
        self.errors[:] = [e for e in self.errors if not _NO_SERVER.search(e)]

    def is_usable(self, screen):
        """
        At both widths and in both schemes: no sideways scrolling, and nothing that
        axe objects to. Set SCREENSHOTS to a folder to get a picture of each.
        """
        page, size = self.page, self.page.viewport_size
        page.evaluate((TOOLS / "axe-core" / "axe.min.js").read_text())
        for width, scheme in (
            (360, "light"),
            (360, "dark"),
            (1100, "dark"),
            (1100, "light"),
        ):
            page.set_viewport_size(
                {"width": width, "height": 640 if width < 400 else 720}
            )
            page.emulate_media(color_scheme=scheme)
            if folder := os.environ.get("SCREENSHOTS"):
                path = f"{folder}/{screen}-{width}-{scheme}.png"
                page.screenshot(path=path, full_page=True)
            assert page.evaluate("document.documentElement.scrollWidth") <= width
            found = page.evaluate(_VIOLATIONS)
            assert [(v["id"], v["nodes"][0]["html"]) for v in found] == []
        page.set_viewport_size(size)


@pytest.fixture(scope="package", autouse=True)
def tools():
    if not TOOLS.exists():
        pytest.skip("needs npm, with which scripts/test installs the page's tools")


@pytest.fixture(scope="package")
def browser():
    with sync_playwright() as playwright:
        path = program(
            "chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"
        )
        flag = f"--disable-features={','.join(_UNWANTED_FEATURES)}"
        yield playwright.chromium.launch(executable_path=path, args=[flag])


@pytest.fixture
def visit(browser):
    """Opens tabs, each with its own storage unless `beside` one. None may err."""
    tabs = []

    def open_tab(server, fragment="", beside=None, touch=False):
        phone = {"has_touch": touch, "is_mobile": touch}
        context = beside.page.context if beside else browser.new_context(**phone)
        port = server.port if isinstance(server, Proxy) else server.ports["web"]
        tabs.append(Tab(context.new_page(), touch))
        tabs[-1].page.goto(f"http://127.0.0.1:{port}/{fragment}")
        tabs[-1].is_online()
        return tabs[-1]

    yield open_tab
    for tab in tabs:
        tab.page.context.close()
    assert [error for tab in tabs for error in tab.errors] == []
