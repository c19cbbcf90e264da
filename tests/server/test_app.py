"""An editor's everyday jobs, in a real browser."""

import csv
import json

import pytest
import requests
from playwright.sync_api import expect

from fever_pipeline import build_index
from tests.browser import HOSTILE, check, saved, serving
from tests.support import CASES

pytestmark = pytest.mark.slow

expect.set_options(timeout=60_000)
WARRANTY = (
    "The shop opens at nine.\n\nWe sell kettles. The warranty lasts {} years. Keep your receipt.\n"
)


def test_the_first_screen_says_what_can_be_checked(page, server):
    page.goto(server)
    expect(page.locator("#corpus")).to_contain_text("demo corpus, which has 43 pages")
    page.get_by_text("See what it covers").click()
    page.get_by_label("Search the titles").fill("cur")
    expect(page.locator("#titles a")).to_have_text(
        ["Marie Curie", "Mercury (planet)", "Mercury (element)"]
    )
    page.get_by_label("Search the titles").fill("")
    expect(page.locator("#titles a")).to_have_count(43)
    assert page.locator(".titles").evaluate("list => list.scrollWidth <= list.clientWidth")
    page.get_by_role("button", name="Marie Curie won").click()
    expect(page.locator(".verdict")).to_contain_text("SUPPORTS")
    check(page, "Honey never spoils in a sealed jar.")
    expect(page.locator(".meaning")).to_contain_text("Nothing about this was found")
    expect(page.locator(".evidence")).to_have_count(0)
    expect(page.locator("#examples")).to_be_hidden()


def test_the_app_by_keyboard(page, server):
    page.goto(server)
    expect(page.locator("#text")).to_be_focused()
    page.keyboard.type("Mars has two moons. It is the first planet from the Sun.")
    page.keyboard.press("Tab")
    page.keyboard.type("What is Mars like?")
    page.keyboard.press("Enter")
    expect(page.locator(".marked .tag")).to_have_text(["\u2717 refutes"])
    expect(page.locator(".marked u")).to_contain_text("first")
    expect(page.locator(".claim.chosen q")).to_contain_text("fourth")
    page.reload()
    expect(page.locator("#question")).to_have_value("What is Mars like?")


def test_own_sources_belong_to_one_check_and_open_at_the_evidence(page, server):
    page.goto(server)
    page.get_by_text("Check against your own sources").click()
    page.get_by_label("Paste a source").fill(WARRANTY.format("three"))
    page.locator("#files").set_input_files(CASES / "documents/table.docx")
    dropped = page.evaluate_handle(
        """() => { const data = new DataTransfer();
        data.items.add(new File(["Returns\\n\\nDelivery takes four days."], "terms.txt"));
        return data; }"""
    )
    page.dispatch_event("body", "drop", {"dataTransfer": dropped})
    expect(page.locator("#chosen-files li")).to_contain_text(["table.docx", "terms.txt"])
    check(page, "Delivery takes four days. The warranty lasts five years.")
    expect(page.locator(".marked .tag")).to_have_text(["\u2717 refutes"])
    expect(page.locator("#own-sources")).to_contain_text("the pasted source, table.docx, terms.txt")
    expect(page.locator("#corpus")).to_be_hidden()
    passage = page.locator(".claim.chosen .passage").first
    expect(passage).to_contain_text("We sell kettles. The warranty lasts three years. Keep your")
    expect(passage.locator("mark")).to_have_text("The warranty lasts three years.")
    page.locator(".marked a").first.click()
    expect(page.locator(".claim.chosen li").first).to_contain_text("line 3")
    page.locator(".claim.chosen li a").first.click()
    expect(page.locator(".line.chosen")).to_contain_text("Delivery takes four days.")
    expect(page.locator(".line.chosen")).to_be_in_viewport()
    later = requests.post(f"{server}/check", json={"claim": "Delivery takes four days."})
    assert "terms.txt" not in later.text


def test_review_side_by_side_with_keys_and_saving(page, slow_server, tmp_path):
    page.set_viewport_size({"width": 1200, "height": 800})
    page.goto(slow_server)
    check(page, "# Notes\n\nOne is fine. Two is not fine. Three is fine. =Four is not fine.")
    left, right = (page.locator(side).bounding_box() for side in (".marked", ".claim.chosen"))
    assert left["x"] + left["width"] <= right["x"]
    expect(page.locator(".marked h3")).to_have_text("Notes")
    for key, statement, n in [("n", "=Four", 2), ("n", "Two", 1), ("p", "=Four", 2)]:
        page.keyboard.press(key)
        expect(page.locator(".claim:visible h2")).to_contain_text(statement)
        expect(page.locator(".position")).to_have_text(f"{n} of 2")
    for kind in ("HTML", "CSV", "JSON"):
        saved(page, f"Save as {kind}", tmp_path / f"saved.{kind.lower()}")
    with (tmp_path / "saved.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [row["verdict"] for row in rows] == ["", *["SUPPORTS", "REFUTES"] * 2]
    assert rows[-1]["statement"].startswith("'=Four")
    assert json.loads((tmp_path / "saved.json").read_bytes())["predicted_label"] == "REFUTES"
    page.set_viewport_size({"width": 360, "height": 740})
    page.goto((tmp_path / "saved.html").as_uri())
    expect(page.locator(".claim.chosen h2")).to_have_text("Two is not fine.")


def test_a_long_text_shows_verdicts_as_they_arrive_and_can_be_stopped(page, slow_server, tmp_path):
    page.goto(slow_server)
    posts = []
    page.on("request", lambda request: request.method == "POST" and posts.append(request))
    page.locator("#text").fill(" ".join(f"Claim {n} is here." for n in range(900)))
    for _ in range(3):
        page.locator("#text").press("Control+Enter")
    expect(page.locator(".marked a.supports").first).to_be_visible()
    expect(page.locator(".marked .tag").last).to_have_text("not checked yet")
    # Found and scrolled to in one step, since each new verdict redraws the text.
    page.evaluate("[...document.querySelectorAll('.marked .tag')].at(-1).scrollIntoView()")
    expect(page.locator("#stop")).to_be_in_viewport()
    expect(page.locator("#status")).to_contain_text("of 900")
    expect(page.locator("#check")).to_be_disabled()
    assert len(posts) == 1
    page.get_by_role("button", name="Stop").click()
    expect(page.locator("#status")).to_contain_text("Stopped after")
    whole = json.loads(saved(page, "Save as JSON", tmp_path / "part.json").read_bytes())
    assert (whole["outcome"], whole["risk"]) == ("unchecked", None)
    checked = sum("predicted_label" in part for part in whole["statements"])
    expect(page.locator("#status")).to_have_text(f"Stopped after {checked} of 900")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Mars is red. " * 24_000, "312,000 characters, and the limit is 200,000"),
        ("Mars is red. " * 1001, "1001 statements"),
    ],
    ids=["long paste", "many statements"],
)
def test_an_error_keeps_the_text_and_names_the_cause(page, slow_server, text, cause):
    page.goto(slow_server)
    check(page, text)
    expect(page.get_by_role("alert")).to_contain_text(cause)
    expect(page.locator("#text")).to_have_value(text)


@pytest.mark.parametrize(
    ("text", "tally", "tag"),
    [
        ("Sorry, I don't know.", "nothing is asserted", "skipped: asserts nothing"),
        (f"```js\nlet a = 1; {HOSTILE}\n```", "nothing was checked", "unchecked: code"),
        ("The list has " + "very " * 400 + "many words.", "1 unchecked", "unchecked: too long"),
    ],
    ids=["refusal", "code", "long claim"],
)
def test_a_text_with_no_verdict_says_why(page, slow_server, text, tally, tag):
    page.goto(slow_server)
    check(page, text)
    expect(page.locator("#tally")).to_contain_text(tally)
    expect(page.locator(".marked .tag")).to_have_text(tag)
    expect(page.get_by_role("alert")).to_be_hidden()


def test_a_file_that_cannot_be_read_is_named(page, slow_server):
    page.goto(slow_server)
    upload = {"name": "cut.pdf", "mimeType": "application/pdf", "buffer": b"%PDF-1.4"}
    page.locator("#files").set_input_files(upload)
    check(page, "One is fine.")
    expect(page.get_by_role("alert")).to_contain_text("Cannot read cut.pdf")


def test_the_form_works_without_scripts(browser, slow_server):
    with browser.new_context(java_script_enabled=False) as context:
        page = context.new_page()
        page.goto(slow_server)
        page.locator("#text").fill("One is fine. Two is not fine.")
        page.locator("#check").click()
        expect(page.locator(".claim:visible .verdict")).to_contain_text(["SUPPORTS", "REFUTES"])


def test_evidence_opens_from_the_index_as_it_is_now(page, tmp_path):
    source = tmp_path / "shop.txt"
    source.write_text(WARRANTY.format("three"))
    build_index(source, tmp_path / "index")
    with serving("--index", tmp_path / "index") as url:
        page.goto(url)
        check(page, "The warranty lasts three years.")
        expect(page.locator(".evidence li").first).to_contain_text("line 3")
        page.locator(".evidence a").first.click()
        expect(page.locator(".line.chosen")).to_have_text("3 The warranty lasts three years.")
        opened = url + page.locator(".evidence a").first.get_attribute("href")
        assert requests.get(f"{url}/source", {"page": str(source)}).status_code == 404

        source.write_text(WARRANTY.format("five"))
        build_index(source, tmp_path / "index")
        page.keyboard.press("Escape")
        page.get_by_role("button", name="Save as CSV").click()
        expect(page.get_by_role("alert")).to_contain_text("out of date")
        page.reload()
        expect(page.locator("#outdated")).to_be_visible()
        check(page, "The warranty lasts three years.")
        expect(page.locator(".verdict")).to_contain_text("REFUTES")
        expect(page.locator("mark").first).to_have_text("The warranty lasts five years.")
        page.goto(opened)
        expect(page.get_by_role("alert")).to_contain_text("no longer")
