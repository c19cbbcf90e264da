"""The pages in headless Chromium, and the server as a real process."""

import re
import shutil
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest
import requests
from playwright.sync_api import expect, sync_playwright

from fever_pipeline import Claim, Label, Result, Sentence, Verdict
from fever_pipeline.report.findings import Findings
from fever_pipeline.report.pages import check_page
from tests.support import CHEAP, fever, start, wait_until, write_rows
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


@pytest.fixture(scope="module")
def server(exported_models):
    with serving("--no-cache") as url:
        yield url


@pytest.fixture(scope="module")
def browser():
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
        lambda r: r.url.startswith(("file:", "data:", "http://127.0.0.1")) or faults.append(r.url),
    )
    opened.on("pageerror", faults.append)
    yield opened
    assert not faults
    assert opened.evaluate("document.documentElement.scrollWidth") <= 360
    opened.close()


def test_check_page(page, pipeline, tmp_path):
    result = pipeline.check("Paris is the capital of Spain.", explain=True)
    (tmp_path / "page.html").write_text(
        check_page(Findings([result], pipeline.corpus_name)), "utf-8"
    )
    page.goto((tmp_path / "page.html").as_uri())
    expect(page.locator(".verdict")).to_contain_text(
        re.compile(r"REFUTES\s+\d+% confident, according to the built-in")
    )
    expect(page.locator(".evidence li")).to_have_count(5)
    expect(page.locator("caption")).to_have_text(
        ["Claim and evidence", "Among the evidence", *(f"After round {n}" for n in (1, 2, 3))]
    )
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.locator("caption").first).to_be_hidden()
    page.keyboard.press("Enter")


def test_users_text_stays_text_and_only_safe_sources_are_links(page, tmp_path):
    evidence = (
        Sentence("A", 0, HOSTILE, 0, HOSTILE, "javascript:alert(1)", HOSTILE),
        Sentence("B", 0, "B.", 0, "B", "https://wiki.example/B", "revision 7"),
        Sentence("C", 0, "C.", 0, "C", "/my files/c.pdf", "page 3"),
    )
    result = Result(
        Claim(1, HOSTILE), (), evidence, Verdict(Label.SUPPORTS, dict.fromkeys(Label, 1 / 3))
    )
    (tmp_path / "page.html").write_text(check_page(Findings([result], HOSTILE)), "utf-8")
    page.goto((tmp_path / "page.html").as_uri())
    expect(page.locator("h2")).to_have_text(HOSTILE)
    expect(page.locator("img")).to_have_count(0)
    assert [link.get_attribute("href") for link in page.locator("a").all()] == [
        "https://wiki.example/B?oldid=7",
        "file:///my%20files/c.pdf#page=3",
    ]


def test_score_page_at_twenty_thousand_claims(page, tmp_path):
    kinds = [
        ("SUPPORTS", ["A", 0]),
        ("REFUTES", ["A", 0]),
        ("SUPPORTS", ["A", 1]),
        ("SUPPORTS", ["B", 0]),
    ]
    shares = dict.fromkeys(Label, 0.7)
    gold = write_rows(
        tmp_path / "gold.jsonl",
        (
            {
                "id": n,
                "claim": f"{HOSTILE} {n}",
                "label": "SUPPORTS",
                "evidence": [[[0, 0, "A", 0]]],
            }
            for n in range(20_000)
        ),
    )
    said = write_rows(
        tmp_path / "said.jsonl",
        (
            {
                "id": n,
                "predicted_label": kinds[n % 4][0],
                "predicted_evidence": [kinds[n % 4][1]],
                "probabilities": shares,
            }
            for n in range(20_000)
        ),
    )
    other = write_rows(
        tmp_path / "other.jsonl", ({"id": n, "predicted_label": "SUPPORTS"} for n in range(20_000))
    )
    fever("score", said, "--gold", gold, "--against", other, "--html", tmp_path / "page.html")
    page.goto((tmp_path / "page.html").as_uri())
    expect(page.get_by_role("status")).to_have_text("Showing 50 of 15000")
    expect(page.locator("svg circle")).to_have_count(1)
    for cause, first in [
        ("wrong label, right evidence", 1),
        ("sentence missed", 2),
        ("page missed", 3),
        ("only the other run right", 1),
    ]:
        page.get_by_role("combobox").select_option(cause)
        expect(page.get_by_role("status")).to_have_text("Showing 50 of 5000")
        expect(page.locator("#cases h3").first).to_have_text(f"{HOSTILE} {first}")
    page.get_by_role("button").press("Enter")
    expect(page.locator("#cases article")).to_have_count(100)
    expect(page.locator("img")).to_have_count(0)


def test_the_app_by_keyboard(page, server):
    page.goto(server)
    expect(page.locator("textarea")).to_be_focused()
    page.keyboard.type("Mars has two moons. It is the first planet from the Sun.")
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.locator(".marked .tag")).to_have_text(
        ["\u2713 supports", "\u2717 refutes"], timeout=60_000
    )
    page.locator("textarea").fill(f"{HOSTILE}?")
    page.get_by_role("button").click()
    expect(page.get_by_role("alert")).to_contain_text("no statement")
    expect(page.locator("textarea")).to_have_value(f"{HOSTILE}?")


def test_a_text_against_the_requests_own_context(server):
    body = {
        "text": "Why? Mars has five moons.",
        "context": [{"title": "Mars", "text": "It has five moons."}],
    }
    reply = requests.post(f"{server}/check", json=body).json()
    assert (reply["predicted_label"], len(reply["results"])) == ("SUPPORTS", 1)
    skipped, checked = reply["statements"]
    assert skipped == {"start": 0, "end": 4, "text": "Why?", "skipped": "question"}
    assert (checked["sentences"][0]["start"], checked["sentences"][0]["end"]) == (0, 18)


def test_the_openapi_page_needs_no_network(page, server):
    page.goto(f"{server}/docs")
    expect(page.get_by_text("/check", exact=True)).to_be_visible(timeout=60_000)


def test_concurrent_requests_share_batches_and_get_their_own_answers(server, demo_results):
    def ask(result):
        return requests.post(f"{server}/check", json={"claim": result.claim.text}).json()[
            "results"
        ][0]

    before = requests.get(f"{server}/health").json()["batches"]
    with ThreadPoolExecutor(12) as pool:
        rows = list(pool.map(ask, demo_results[:12]))
    assert [row["probabilities"] for row in rows] == [
        result.verdict.probabilities for result in demo_results[:12]
    ]
    assert requests.get(f"{server}/health").json()["batches"] - before < 12


@pytest.mark.parametrize(
    ("request_options", "status", "cause"),
    [
        ({"json": {"claim": "A.", "index": "/etc"}}, 422, "index"),
        ({"json": {"claim": "A.", "verifier": "os:getcwd"}}, 422, "verifier"),
        ({"json": {"claim": " "}}, 422, "empty"),
        ({"json": {"claim": "A \ud83d."}}, 422, "not text"),
        ({"json": {"text": "Mars is \ud83d red."}}, 422, "half of a character"),
        ({"json": {"claim": "A.", "\ud83d": 1}}, 422, "body"),
        ({"json": {}}, 422, "exactly one"),
        ({"json": {"claims": ["A."] * 101}}, 422, "100"),
        ({"json": {"text": "Mars is red. " * 101}}, 413, "limit is 100"),
        ({"json": {"text": "a" * 300_000}}, 413, "256 KB"),
        ({"json": {"claim": "A."}, "headers": {"Host": "elsewhere.example"}}, 400, "own machine"),
    ],
)
def test_refusals(server, request_options, status, cause):
    reply = requests.post(f"{server}/check", **request_options)
    assert reply.status_code == status
    assert cause in reply.json()["detail"]


def test_a_full_queue_is_refused(monkeypatch):
    monkeypatch.setenv("DOUBLE_DELAY", "1")
    with serving(*CHEAP, "--max-queue", 2, "--no-cache") as url, ThreadPoolExecutor() as pool:

        def ask():
            return requests.post(f"{url}/check", json={"claims": ["One is.", "Two is."]})

        running = pool.submit(ask)
        wait_until(lambda: requests.get(f"{url}/health").json()["batches"])
        waiting = pool.submit(ask)
        wait_until(lambda: requests.get(f"{url}/health").json()["waiting"])
        refused = ask()
        assert (refused.status_code, refused.headers["Retry-After"]) == (503, "5")
        assert running.result().ok and waiting.result().ok
