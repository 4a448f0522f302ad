"""
One match in Firefox. Playwright drives only its own build of that browser, so the
system's is driven by Mozilla's Marionette.
"""

import json
import os
import subprocess

import pytest
from marionette_driver import By, Wait
from marionette_driver.errors import NoSuchElementException, StaleElementException
from marionette_driver.marionette import Marionette

from tests.clients import Native
from tests.processes import EXAMPLES
from tests.terminals import program

pytestmark = pytest.mark.slow

PATIENCE = 60

PREFERENCES = {
    # Firefox chooses a free port, and writes it to a file in the profile.
    "marionette.port": 0,
    # With no names resolved and no proxy, it can reach only the test's server.
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "network.trr.mode": 5,
    # These would try to call home.
    "app.normandy.enabled": False,
    "app.update.disabledForTesting": True,
    "browser.newtabpage.enabled": False,
    "browser.region.network.url": "",
    "browser.safebrowsing.malware.enabled": False,
    "browser.safebrowsing.phishing.enabled": False,
    "browser.startup.page": 0,
    "datareporting.policy.dataSubmissionEnabled": False,
    "dom.push.connection.enabled": False,
    "extensions.update.enabled": False,
    "media.gmp-manager.updateEnabled": False,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "services.settings.server": "data:,#remote-settings-dummy/v1",
}
#: Firefox is to stop rather than connect to another machine, and report no crash.
ENVIRONMENT = {
    "MOZ_DISABLE_NONLOCAL_CONNECTIONS": "1",
    "MOZ_CRASHREPORTER_DISABLE": "1",
}

RECORD_ERRORS = """
    window.errors = [];
    addEventListener("error", (event) => errors.push(event.message));
    addEventListener("unhandledrejection", (event) => errors.push(`${event.reason}`));
"""


class Firefox:
    def __init__(self, driver):
        self.driver = driver

    def wait_until(self, condition, what):
        passing = NoSuchElementException, StaleElementException
        wait = Wait(self.driver, timeout=PATIENCE, ignored_exceptions=passing)
        return wait.until(lambda _: condition(), message=what)

    def find(self, selector, by=By.CSS_SELECTOR):
        return self.wait_until(lambda: self.driver.find_element(by, selector), selector)

    def click(self, text):
        """A button or a link, by some of its text."""
        self.find(f"(//a | //button)[contains(., '{text}')]", By.XPATH).click()

    def cell(self, name):
        return self.find(f"#view [aria-label^='{name},']")

    def drag(self, origin, target):
        mouse = self.driver.actions.sequence("pointer", "mouse")
        mouse.pointer_move(0, 0, origin=self.cell(origin)).pointer_down()
        mouse.pointer_move(0, 0, origin=self.cell(target)).perform()
        assert self.find(".carried img").is_displayed()
        self.driver.actions.sequence("pointer", "mouse").pointer_up().perform()

    def run(self, script):
        return self.driver.execute_script(script, sandbox=None)


@pytest.fixture
def firefox(tmp_path):
    path = program("firefox-esr", "firefox")
    profile = tmp_path / "profile"
    profile.mkdir()
    lines = [f'user_pref("{k}", {json.dumps(v)});' for k, v in PREFERENCES.items()]
    (profile / "user.js").write_text("\n".join(lines))
    process = subprocess.Popen(
        [path, "--headless", "--marionette", "--no-remote", "--profile", profile],
        env={**os.environ, **ENVIRONMENT, "HOME": str(tmp_path)},
    )
    try:
        driver = Marionette("127.0.0.1", port=marionette_port(profile))
        driver.start_session()
        yield Firefox(driver)
        driver.delete_session()
    finally:
        process.terminate()
        process.wait(PATIENCE)


def marionette_port(profile):
    file = profile / "MarionetteActivePort"
    wait = Wait(file, timeout=PATIENCE, ignored_exceptions=FileNotFoundError)
    return int(wait.until(lambda _: file.read_text(), message="Firefox did not start"))


def test_a_match_is_played_from_the_first_screen_to_its_result(serve, firefox):
    server = serve("arcade", EXAMPLES / "chess_game.py", "--web", "0")
    firefox.driver.navigate(f"http://127.0.0.1:{server.ports['web']}/")
    firefox.run(RECORD_ERRORS)
    firefox.click("Chess")
    firefox.click("Play whoever comes")
    firefox.find("//*[contains(text(), 'Waiting for an opponent')]", By.XPATH)
    bob = Native(server.port, "Bob")
    bob.do("PLAY chess", "state")

    for turn, (mine, theirs) in enumerate(
        [("e2e4", "e7e5"), ("f1c4", "b8c6"), ("d1h5", "g8f6")]
    ):
        firefox.find(f"#view[data-step='{2 * turn}']")
        firefox.drag(mine[:2], mine[2:])
        bob.expect("state", last={"seat": 0, "move": mine})
        bob.send(f"MOVE {theirs}")
    firefox.find("#view[data-step='6']")
    firefox.cell("h5").click()
    firefox.cell("f7").click()

    assert bob.expect("end")["winners"] == [0]
    firefox.wait_until(lambda: "You won" in firefox.find("#status").text, "the result")
    assert firefox.find("//button[contains(., 'Rematch')]", By.XPATH).is_displayed()
    assert firefox.run("return window.errors") == []
    if folder := os.environ.get("SCREENSHOTS"):
        with open(f"{folder}/firefox.png", "wb") as file:
            firefox.driver.save_screenshot(file)
