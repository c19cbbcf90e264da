"""The self-contained pages, opened as files."""

import re
from dataclasses import replace

import pytest
from playwright.sync_api import expect

from fever_pipeline import Claim, Explanation, Label, Result, Sentence, Stance, Verdict, build_index
from fever_pipeline.report.findings import Findings
from fever_pipeline.report.pages import check_page
from tests.browser import HOSTILE
from tests.support import fever, read_rows, write_rows

pytestmark = pytest.mark.slow


def show(page, tmp_path, result, corpus="a corpus"):
    (tmp_path / "page.html").write_text(check_page(Findings([result], corpus)), "utf-8")
    page.goto((tmp_path / "page.html").as_uri())


def test_the_verdict_and_deciding_sentence_come_before_the_folded_pictures(
    page, pipeline, tmp_path
):
    result = pipeline.check("Paris is the capital of Spain.", explain=True)
    show(page, tmp_path, result, pipeline.corpus_name)
    expect(page.locator(".verdict")).to_contain_text(
        re.compile(r"REFUTES\s+\d+% confident, according to the built-in")
    )
    expect(page.locator(".meaning")).to_contain_text("The source says otherwise")
    expect(page.locator("mark").first).to_contain_text("capital")
    expect(page.locator(".evidence li")).to_have_count(5)
    expect(page.locator("caption")).to_have_text(
        ["Claim and evidence", "Among the evidence", *(f"After round {n}" for n in (1, 2, 3))]
    )
    expect(page.locator("table:visible")).to_have_count(0)
    page.get_by_text("Inside the model: attention").press("Enter")
    expect(page.locator("th.named:visible").nth(1)).to_contain_text(result.evidence[0].text[:30])


def test_a_lone_sentence_does_not_decide_for_being_alone(page, tmp_path):
    stance = Stance("neutral", weight=1.0, read=True, removal_effect=0.9, routing_weight=1.0)
    why = Explanation((stance,), (), (), (((0.3, 0.3, 0.4),),))
    verdict = Verdict(Label.NOT_ENOUGH_INFO, dict.fromkeys(Label, 1 / 3), why)
    sentence = Sentence("Mars", 0, "Mars is red.", title="Mars", deciding=0.03)
    result = Result(Claim(1, "Mars has rings."), (), (sentence,), verdict)
    show(page, tmp_path, result)
    expect(page.locator(".decides")).to_have_text("decides: 3%")
    expect(page.get_by_text("tells little")).to_have_count(1)
    show(page, tmp_path, replace(result, claim=Claim(1, "Tea has caffeine.")))
    expect(page.locator(".meaning")).to_contain_text("Nothing about this was found")
    expect(page.locator(".evidence")).to_have_count(0)


def test_users_text_stays_text_and_only_safe_sources_are_links(page, tmp_path):
    evidence = (
        Sentence("A", 0, HOSTILE, 0, HOSTILE, "javascript:alert(1)", HOSTILE),
        Sentence("B", 0, "B.", 0, "B", "https://wiki.example/B", "revision 7"),
        Sentence("C", 0, "C.", 0, "C", "/my files/c.pdf", "page 3"),
    )
    result = Result(
        Claim(1, HOSTILE), (), evidence, Verdict(Label.SUPPORTS, dict.fromkeys(Label, 1 / 3))
    )
    show(page, tmp_path, result, HOSTILE)
    expect(page.locator("h2")).to_have_text(HOSTILE)
    expect(page.locator("img")).to_have_count(0)
    assert [link.get_attribute("href") for link in page.locator("a").all()] == [
        "https://wiki.example/B?oldid=7",
        "file:///my%20files/c.pdf#page=3",
    ]


def test_a_large_runs_score_page_stays_small(page, tmp_path):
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
            for n in range(40_000)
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
            for n in range(40_000)
        ),
    )
    other = write_rows(
        tmp_path / "other.jsonl", ({"id": n, "predicted_label": "SUPPORTS"} for n in range(40_000))
    )
    fever("score", said, "--gold", gold, "--against", other, "--html", tmp_path / "page.html")
    page.goto((tmp_path / "page.html").as_uri())
    expect(page.get_by_role("status")).to_have_text(re.compile(r"Showing 50 of [12]\d{4}"))
    assert (tmp_path / "page.html").stat().st_size < 10e6
    expect(page.locator("#left-out")).to_contain_text(re.compile("of 30,000.*--errors"))
    expect(page.locator("svg circle")).to_have_count(1)
    for cause, first in [
        ("wrong label, right evidence", 1),
        ("sentence missed", 2),
        ("page missed", 3),
        ("only the other run right", 1),
    ]:
        page.locator("#cause").select_option(cause)
        expect(page.get_by_role("status")).to_have_text(re.compile(r"Showing 50 of \d{4}$"))
        expect(page.locator("#listed h3").first).to_have_text(f"{HOSTILE} {first}")
    page.get_by_role("button").press("Enter")
    expect(page.locator("#listed article")).to_have_count(100)
    expect(page.locator("img")).to_have_count(0)


def test_each_error_shows_what_was_missed_and_by_which_stage(page, tmp_path):
    lines = "0\tAlpha is first .\n1\tAlpha is a letter ."
    dump = [
        {"id": name, "text": "", "lines": lines.replace("Alpha", name)}
        for name in ("Alpha", "Beta")
    ]
    build_index(write_rows(tmp_path / "dump.jsonl", dump), tmp_path / "index")

    def run(name, *rows):
        fields = ("predicted_label", "predicted_evidence", "predicted_pages")
        return write_rows(
            tmp_path / name,
            ({"id": n, **dict(zip(fields, row, strict=True))} for n, row in enumerate(rows)),
        )

    claim = {"label": "SUPPORTS", "evidence": [[[0, 0, "Alpha", 1]]]}
    gold = write_rows(
        tmp_path / "gold.jsonl", ({"id": n, "claim": f"Claim {n}.", **claim} for n in range(4))
    )
    right, wrong = (("SUPPORTS", [["Alpha", 1]], ["Alpha"]), ("REFUTES", [["Alpha", 1]], ["Alpha"]))
    ours = run(
        "ours.jsonl",
        ("REFUTES", [["Beta", 0]], ["Beta"]),
        ("REFUTES", [["Alpha", 0]], ["Alpha"]),
        wrong,
        right,
    )
    theirs = run("theirs.jsonl", right, wrong, wrong, wrong)
    outputs = ["--html", tmp_path / "page.html", "--errors", tmp_path / "errors.jsonl"]
    fever(
        "score", ours, "--gold", gold, "--against", theirs, "--index", tmp_path / "index", *outputs
    )
    stages = [row["lost_by"] for row in read_rows(tmp_path / "errors.jsonl")]
    assert stages == ["retriever", "selector", "verifier", None]

    page.goto((tmp_path / "page.html").as_uri())
    cards = page.locator("#listed article")
    expect(cards.first).to_contain_text("Lost by the retriever")
    expect(cards.first.locator(".sides > div")).to_contain_text(
        ["[missed] Alpha, id 1: Alpha is a letter.", "Beta is first.", "theirs.jsonl: SUPPORTS"]
    )
    page.locator("#cause").select_option("only this run right")
    page.get_by_role("searchbox").fill("claim")
    page.reload()
    expect(cards.locator("h3")).to_have_text(["Claim 3."])
    page.goto("data:text/plain,elsewhere")
    page.go_back()
    expect(cards.locator("h3")).to_have_text(["Claim 3."])
    expect(page.get_by_role("searchbox")).to_have_value("claim")


def test_two_runs_are_compared_first_and_printed_as_shown(page, tmp_path):
    import pypdfium2

    first, gold = 2**60 + 1, {"label": "SUPPORTS", "evidence": [[[0, 0, "A", 0]]]}
    claims = [{"id": first + n, "claim": f"Claim {n}."} for n in range(600)]
    claims[7]["claim"] = "Dvo\u0159\u00e1k wrote it."
    golds = [each | gold for each in claims]
    golds[9]["label"] = "REFUTES"
    for folder, line in (("new", 0), ("old", 1)):
        said = {"predicted_label": "SUPPORTS", "predicted_evidence": [["A", line]]}
        (tmp_path / folder).mkdir()
        write_rows(tmp_path / folder / "run.jsonl", (each | said for each in claims))
    write_rows(tmp_path / "gold.jsonl", golds)
    flags = ["--gold", "gold.jsonl", "--against", "old/run.jsonl", "--html", "page.html"]
    fever("score", "new/run.jsonl", *flags, cwd=tmp_path)
    page.goto((tmp_path / "page.html").as_uri())
    expect(page.locator("section").first).to_contain_text(re.compile("new/run.jsonl.*old/run.js"))
    assert len(pypdfium2.PdfDocument(page.pdf())) < 20
    for words in ("dvorak", str(first + 7)):
        page.get_by_role("searchbox").fill(words)
        expect(page.locator("#listed .soft")).to_have_text(
            [f"id {first + 7}: only this run found the evidence."]
        )
    page.get_by_role("searchbox").fill("")
    page.locator("#label").select_option("REFUTES")
    expect(page.locator("#listed h3")).to_have_text(["Claim 9."])


def test_print_shows_what_is_folded(page, pipeline, tmp_path):
    import pypdfium2

    show(page, tmp_path, pipeline.check("Paris is the capital of Spain.", explain=True))
    printed = "".join(p.get_textpage().get_text_range() for p in pypdfium2.PdfDocument(page.pdf()))
    assert "After round 3" in printed
    expect(page.locator("table:visible")).to_have_count(0)
