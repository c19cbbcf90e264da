"""Headless Chromium, and the server as a real process."""

import re
import shutil
import signal
from contextlib import contextmanager

import pytest

from tests.support import start
from tests.wikis import require

HOSTILE = '</script></textarea><img src=x onerror="document.title=1">'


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


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    require(chromium, "Chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=chromium,
            args=["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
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
