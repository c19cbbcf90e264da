"""Headless Chromium and Firefox, and the server as a real process."""

import os
import re
import shutil
import signal
from contextlib import contextmanager

import pytest

from tests.support import CHEAP, start
from tests.wikis import require

HOSTILE = '</script></textarea><img src=x onerror="document.title=1">'
_NO_NETWORK = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"


@contextmanager
def serving(*flags):
    process = start("serve", "--port", 0, *flags)
    try:
        yield next(match[0] for line in process.stderr if (match := re.search(r"http://\S+", line)))
    finally:
        process.send_signal(signal.SIGINT)
        assert "Traceback" not in process.communicate(timeout=60)[1]


@pytest.fixture(scope="session")
def server(exported_models):
    with serving("--no-cache") as url:
        yield url


@pytest.fixture(scope="session")
def slow_server(exported_models):
    """Its verifier takes a tenth of a second for a claim, and refutes those that have "not"."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DOUBLE_DELAY", "0.1")
        with serving(*CHEAP, "--no-cache") as url:
            patch.undo()
            yield url


def check(page, text):
    from playwright.sync_api import expect

    page.locator("#text").fill(text)
    page.locator("#text").press("Control+Enter")
    expect(page.locator("#check")).to_be_enabled(timeout=120_000)


def saved(page, button, path):
    with page.expect_download() as saving:
        page.get_by_role("button", name=button).click()
    saving.value.save_as(path)
    return path


@pytest.fixture(params=["chromium", "firefox"])
def driver(request):
    """The installed browsers themselves. Playwright drives only its own build of Firefox."""
    from selenium import webdriver

    if request.param == "firefox":
        options, kind = webdriver.FirefoxOptions(), webdriver.Firefox
        programs, service = ("firefox-esr", "geckodriver"), webdriver.FirefoxService
        options.set_preference("network.dns.forceResolve", "127.0.0.1")
    else:
        options, kind = webdriver.ChromeOptions(), webdriver.Chrome
        programs, service = ("chromium", "chromedriver"), webdriver.ChromeService
        options.add_argument(_NO_NETWORK)
        if hasattr(os, "geteuid") and os.geteuid() == 0:
            options.add_argument("--no-sandbox")
    options.add_argument("--headless")
    options.binary_location, driver_program = (shutil.which(name) or "" for name in programs)
    require(options.binary_location and driver_program, " and ".join(programs))
    with kind(options, service(driver_program)) as opened:
        yield opened


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    require(chromium, "Chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=chromium,
            args=[_NO_NETWORK],
        )


@pytest.fixture
def page(browser):
    """A phone-sized page, which must need no network, raise no error, and not scroll sideways."""
    opened, faults = browser.new_page(viewport={"width": 360, "height": 740}), []
    opened.on(
        "request",
        lambda r: (
            r.url.startswith(("file:", "data:", "blob:", "http://127.0.0.1"))
            or faults.append(r.url)
        ),
    )
    opened.on("pageerror", faults.append)
    yield opened
    assert not faults
    assert opened.evaluate("document.documentElement.scrollWidth") <= 360
    opened.close()
