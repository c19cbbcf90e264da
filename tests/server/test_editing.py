"""From a draft to a corrected text, in a real browser."""

import csv
import json
import os
import re
from contextlib import suppress

import pytest
from playwright.sync_api import expect

from fever_pipeline.formats.own_reports import is_own_report
from tests.browser import HOSTILE, check, saved, serving
from tests.support import CHEAP, fever, read_rows

pytestmark = pytest.mark.slow

expect.set_options(timeout=60_000)
DRAFT = "One is fine.\n\nTwo is not fine.\n\nThree is fine.\n\nFour is not fine."


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def test_the_sources_words_are_taken_with_one_click(page, server, tmp_path):
    text = "# Kettles \U0001f375\n\nThe **warranty** lasts {} years in [Spain](https://a.example)."
    page.goto(server)
    source = {"name": "terms.txt", "mimeType": "text/plain"}
    source["buffer"] = b"In Spain the warranty of a kettle lasts three years."
    page.locator("#files").set_input_files(source)
    check(page, text.format("five"))
    expect(page.locator(".marked p")).to_contain_text("The warranty lasts five years in Spain.")
    expect(page.locator(".marked u")).to_have_text(re.compile("^five( years)?$"))
    expect(page.locator(".claim.chosen li").first).to_contain_text("terms.txt, line 1")
    page.get_by_role("button", name="Use \u201cthree").click()
    expect(page.locator(".position")).to_have_text("No problems")
    assert saved(page, "Save the text", tmp_path / "t").read_text("utf-8") == text.format("three")
    page.go_back()
    expect(page.locator("#text")).to_have_value(text.format("five"))


def test_an_edit_checks_only_what_changed_and_keeps_the_place(page, monkeypatch, tmp_path):
    monkeypatch.setenv("DOUBLE_LOG", str(log := tmp_path / "log"))
    with serving(*CHEAP, "--no-cache") as url:
        page.goto(url)
        check(page, DRAFT)
        press(page, "This is fine")
        press(page, "Next problem")
        expect(page.locator(".claim.chosen")).to_be_in_viewport()
        expect(page.locator(".marked a[aria-current]")).to_be_in_viewport()
        log.write_text("")
        press(page, "Edit")
        page.get_by_label("The statement").fill("Four is good.")
        page.reload()
        expect(page.get_by_label("The statement")).to_have_value("Four is good.")
        press(page, "Apply and check")
        expect(page.locator("#tally")).to_contain_text("3 SUPPORTS, 1 REFUTES")
        expect(page.locator("#tally")).to_contain_text("1 marked as fine")
        expect(page.locator(".claim.chosen h2")).to_have_text("Four is good.")
        assert [line.split(" ", 1)[1] for line in log.read_text().splitlines()] == ["Four is good."]


def test_marks_go_into_every_saved_file_and_make_labelled_rows(page, slow_server, tmp_path):
    page.goto(slow_server)
    check(page, DRAFT)
    press(page, "This is fine")
    page.get_by_role("textbox", name="Note").fill(HOSTILE)
    expect(page.locator(".position")).to_have_text("1 problem")
    press(page, "Next problem")
    press(page, "This is wrong")
    press(page, "Close")
    page.reload()
    expect(page.locator("#tally")).to_contain_text("1 marked as fine; 1 marked as wrong")
    files = [saved(page, f"Save as {k}", tmp_path / f"a.{k}") for k in ("csv", "json", "html")]
    labels = saved(page, "labelled rows", tmp_path / "labels.jsonl")
    assert all(map(is_own_report, [*files, labels]))
    with files[0].open(encoding="utf-8-sig", newline="") as file:
        for rows in (list(csv.DictReader(file)), json.loads(files[1].read_bytes())["statements"]):
            assert [row.get("mark", "") for row in rows] == ["", "fine", "", "wrong"]
            assert rows[1]["note"] == HOSTILE
    page.goto(files[2].as_uri())
    expect(page.locator("#tally")).to_contain_text("1 marked as fine; 1 marked as wrong")
    page.get_by_role("link", name="Two is not").click()
    expect(page.locator(".claim.chosen .note")).to_have_text(f"Marked as fine. {HOSTILE}")

    from fever_pipeline.formats.claim_file import ReadOptions
    from fever_pipeline.training.datasets import read_labelled

    assert [row["faithful"] for row in read_rows(labels)] == [True, False]
    assert ["SUPPORTS" in c.labels for c in read_labelled(labels, ReadOptions())] == [True, False]
    fever("audit", labels, "--out", tmp_path / "audit.jsonl", *CHEAP)
    scored = fever("score", tmp_path / "audit.jsonl", "--gold", labels, "--json")
    assert json.loads(scored.stdout)["caught"] == 1


def test_a_result_that_is_out_of_date_says_so_and_cannot_be_saved(page, slow_server):
    page.goto(slow_server)
    check(page, DRAFT)
    for field in ("#text", "#question"):
        before = page.locator(field).input_value()
        page.locator(field).fill("Something else")
        expect(page.locator("#outdated")).to_be_in_viewport()
        expect(page.get_by_role("button", name="Save as HTML")).to_be_disabled()
        expect(page.get_by_role("button", name="Edit")).to_be_hidden()
        page.locator(field).fill(before)
        expect(page.get_by_role("button", name="Save as HTML")).to_be_enabled()


def test_a_file_that_changed_on_disk_is_asked_for_again(page, slow_server, tmp_path):
    (source := tmp_path / "notes.txt").write_text("One is fine.")
    page.goto(slow_server)
    page.locator("#files").set_input_files(source)
    expect(page.locator("#chosen-files li")).to_have_count(1)
    source.write_text("One is very fine.")
    os.utime(source, (0, source.stat().st_mtime + 5))
    check(page, "One is fine.")
    expect(page.get_by_role("alert")).to_contain_text("notes.txt has changed on disk")
    page.locator("#files").set_input_files(source)
    check(page, "One is fine.")
    expect(page.locator("mark")).to_have_text(["One is very fine."])


def test_a_reload_goes_on_with_a_running_check_and_clear_forgets_all(page, slow_server):
    page.goto(slow_server)
    page.locator("#text").fill(" ".join(f"Claim {n} is here." for n in range(40)))
    page.locator("#check").click()
    expect(page.locator(".marked a.supports").first).to_be_visible()
    page.reload()
    expect(page.locator("#status")).to_have_text("Checked 40 of 40")
    page.goto(f"{slow_server}/health")
    page.goto(slow_server)
    expect(page.locator("#tally")).to_contain_text("40 SUPPORTS")
    page.once("dialog", lambda dialog: dialog.accept())
    press(page, "Clear")
    expect(page.locator("#text")).to_have_value("")
    assert page.evaluate("recall()") is None


def test_back_forward_and_reload_lose_nothing(driver, slow_server, tmp_path):
    from selenium.common import TimeoutException
    from selenium.webdriver.support.wait import WebDriverWait

    def find(selector):
        return driver.find_element("css selector", selector)

    def wait_for(text, card):
        state = """const one = (selector) => document.querySelector(selector);
            return [one("#text")?.value, one("#chosen-files")?.textContent.split(" ")[0],
                one(".claim h2")?.textContent ?? "", one("#check")?.disabled]"""
        wanted = [text, "notes.txt", card, False]
        with suppress(TimeoutException):
            WebDriverWait(driver, 60).until(lambda _: driver.execute_script(state) == wanted)
        assert driver.execute_script(state) == wanted

    (source := tmp_path / "notes.txt").write_text("All are fine.")
    driver.get(f"{slow_server}/titles")
    driver.get(slow_server)
    find("#own summary").click()
    find("#files").send_keys(str(source))
    find("#text").send_keys("One is fine.")
    wait_for("One is fine.", "")
    find("#check").click()
    wait_for("One is fine.", "One is fine.")
    driver.back()
    driver.forward()
    wait_for("One is fine.", "One is fine.")
    find("#text").clear()
    find("#text").send_keys("Two is not fine.")
    find("#check").click()
    wait_for("Two is not fine.", "Two is not fine.")
    find("#text").send_keys(" Typed")
    driver.back()
    wait_for("One is fine.", "One is fine.")
    for move in (driver.forward, driver.refresh):
        move()
        wait_for("Two is not fine. Typed", "Two is not fine.")
    source.unlink()
    find("#text").clear()
    find("#text").send_keys("Three is fine.")
    find("#check").click()
    wait_for("Three is fine.", "Three is fine.")
    assert "notes.txt" in find(".verdict").text
