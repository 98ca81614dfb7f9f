"""One tab in Chromium or in Firefox, with the few actions that the report's tests need."""

import os
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager

import pytest


def _installed(*names):
    program = next(filter(None, map(shutil.which, names)), None)
    if program is None:
        pytest.skip(f"needs {names[0]}")
    return program


@contextmanager
def chromium():
    api = pytest.importorskip("playwright.sync_api")
    program = _installed("chromium", "chromium-browser", "google-chrome")
    with api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@contextmanager
def firefox(folder):
    """Playwright needs a Firefox of its own build, so the installed one is driven through Marionette."""
    driver = pytest.importorskip("marionette_driver.marionette")
    program = _installed("firefox-esr", "firefox")
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    profile = folder / "firefox"
    profile.mkdir()
    (profile / "user.js").write_text(
        f'user_pref("marionette.port", {port});\nuser_pref("network.manage-offline-status", false);\n'
    )
    command = [program, "--headless", "--marionette", "--offline", "--no-remote", "--profile", profile]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, env=os.environ | {"HOME": str(profile)}, **quiet) as process:
        try:
            client = driver.Marionette("127.0.0.1", port=port)
            client.start_session()
            yield FirefoxTab(client)
            client.delete_session()
        finally:
            process.terminate()


class Tab:
    def texts(self, selector):
        return self.run(f"[...document.querySelectorAll({selector!r})].map((element) => element.textContent)")

    def expect(self, selector, texts):
        deadline = time.monotonic() + 20
        while self.texts(selector) != texts and time.monotonic() < deadline:
            time.sleep(0.02)
        assert self.texts(selector) == texts


class ChromiumTab(Tab):
    def __init__(self, page):
        self.open, self.back, self.reload = page.goto, page.go_back, page.reload
        self.run, self.click, self.type = page.evaluate, page.click, page.type


class FirefoxTab(Tab):
    def __init__(self, client):
        self._client = client
        self.open, self.back, self.reload = client.navigate, client.go_back, client.refresh

    def run(self, expression):
        return self._client.execute_script(f"return {expression}")

    def click(self, selector):
        """It is first brought to the middle, where the bar of filters does not cover it."""
        self.run(f"document.querySelector({selector!r}).scrollIntoView({{block: 'center'}})")
        self._client.find_element("css selector", selector).click()

    def type(self, selector, text):
        self._client.find_element("css selector", selector).send_keys(text)
