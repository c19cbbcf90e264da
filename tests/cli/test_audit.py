"""Answers checked against their own contexts."""

import csv
import json
import os
import resource
import signal
import stat
from xml.etree import ElementTree

import openpyxl
import pytest

from fever_pipeline import FeverError, Label, Pipeline
from tests.doubles import Stages
from tests.support import CASES, fever, read_rows, refusal, start, wait_until, write_rows

pytestmark = pytest.mark.slow
STAND_IN = ["--verifier", "tests.doubles:Stages"]
CONTEXT = [
    "Orders ship **within two days**.",
    {"id": "r7", "title": "Returns", "text": "Intro.\n\nReturns are free for 30 days."},
]
ANSWERS = [
    {"id": "good", "answer": "Sure! Orders ship within two days.", "context": CONTEXT},
    {
        "id": "bad",
        "answer": "Orders ship within two days. Returns are free for 90 days.",
        "context": CONTEXT,
    },
    {"id": "silent", "answer": "We sell <b>otters</b> in Paris.", "context": "Orders ship soon."},
]


def numbered(path, count, wrong=()):
    """The stand-in refutes a statement with "not" in it."""
    answers = (f"Claim {n} is {'not ' * (n in wrong)}here." for n in range(count))
    return write_rows(
        path, ({"id": n, "answer": a, "context": "A secret."} for n, a in enumerate(answers))
    )


def test_audit(pipeline, tmp_path):
    answers, out = write_rows(tmp_path / "a.jsonl", ANSWERS), tmp_path / "out.jsonl"
    done = fever("audit", answers, "--out", out, "--fail-on", "refutes", status=1)
    rows = read_rows(out)
    assert [(row["outcome"], row["predicted_label"], row["supported_share"]) for row in rows] == [
        ("supported", "SUPPORTS", 1),
        ("refuted", "REFUTES", 0.5),
        ("unsupported", "NOT ENOUGH INFO", 0),
    ]
    assert rows[0]["statements"][0] == {
        "start": 0,
        "end": 5,
        "text": "Sure!",
        "skipped": "asserts nothing",
    }
    assert all(
        row["answer"][s["start"] : s["end"]] == s["text"] for row in rows for s in row["statements"]
    )
    best = rows[1]["statements"][1]["sentences"][0]
    assert best["passage_id"] == "r7"
    assert (
        CONTEXT[best["passage"]]["text"][best["start"] : best["end"]]
        == "Returns are free for 30 days."
    )
    assert 'refuted: "90' in done.stderr
    assert "Failed: --fail-on REFUTES, in bad." in done.stderr

    assert fever("audit", answers, "--engine", "ray", "--workers", 1).stdout == out.read_text()
    strict = fever("audit", answers, "--threshold", 1, "--fail-on", "supports").stdout
    assert [row["outcome"] for row in map(json.loads, strict.splitlines())] == [
        "unsupported",
        "refuted",
        "unsupported",
    ]


def test_files_as_the_context_of_a_text(pipeline):
    files = [CASES / "documents" / name for name in ("plans.md", "tracked.docx")]
    text = "# Terms\n\nThe warranty covers water damage."
    row = json.loads(
        fever("check", "--text", "-", "--json", "--context", *files, input=text).stdout
    )
    assert (row["predicted_label"], row["sentences"][0]["source"]) == ("REFUTES", str(files[1]))
    assert row["skipped_parts"] == [{"start": 2, "end": 7, "text": "Terms", "skipped": "heading"}]


def test_a_context_takes_the_corpuss_place(pipeline):
    claim = "Mars has two moons."
    assert pipeline.check(claim, context="Mars has five moons.").verdict.label is Label.REFUTES
    assert pipeline.check(claim, context=[]).evidence == ()
    with pytest.raises(FeverError, match="A context is a string"):
        pipeline.check(claim, context=[7])


@pytest.mark.parametrize("is_asked", [False, True])
def test_the_cache_keeps_nothing_of_a_context_unless_asked(is_asked, home, tmp_path):
    Pipeline(retriever=Stages()).retrieve("The cache is in use.")
    Pipeline(verifier=Stages(), cache_contexts=is_asked).check("A claim.", context="A secret.")
    flags = [*STAND_IN, *["--cache-contexts"] * is_asked]
    fever("audit", numbered(tmp_path / "a.jsonl", 2), *flags, "--out", tmp_path / "out.jsonl")
    kept = b"".join(path.read_bytes() for path in home.glob("cache.sqlite*"))
    assert b"retrieve:" in kept
    assert (b"A secret" in kept, b"verify:" in kept) == (is_asked, is_asked)


def test_our_files_are_private(home, tmp_path):
    (home / "cache.sqlite").touch(0o644)
    fever("check", "Mars is red.", *STAND_IN, preexec_fn=lambda: os.umask(0o022))
    own = [*home.rglob("*"), *(home / "onnx").resolve().rglob("*")]
    assert {"cache.sqlite", "index.json", "weights.bin"} <= {path.name for path in own}
    assert [path for path in own if stat.S_IMODE(path.stat().st_mode) & 0o077] == []


@pytest.mark.parametrize("suffix", ["jsonl", "xlsx"])
def test_a_killed_audit_carries_on_from_its_own_output(suffix, tmp_path):
    (scratch := tmp_path / "tmp").mkdir()
    (log := tmp_path / "log").touch()
    environment = os.environ | {"DOUBLE_LOG": str(log), "TMPDIR": str(scratch)}
    asked = [
        "audit",
        numbered(tmp_path / "a.jsonl", 150),
        *STAND_IN,
        "--out",
        tmp_path / f"o.{suffix}",
    ]
    process = start(*asked, env=environment | {"DOUBLE_DELAY": "0.02"})
    wait_until(lambda: log.read_text().count("\n") > 60, process)
    process.send_signal(signal.SIGKILL)
    process.communicate()
    assert not list(scratch.iterdir())
    assert "150 answers: 150 supported" in fever(*asked, env=environment).stderr
    assert log.read_text().count("\n") <= 150 + 32
    assert not list(tmp_path.glob(".*"))


def test_a_full_disk_under_an_xlsx_is_an_error_and_no_failed_gate(tmp_path):
    (scratch := tmp_path / "tmp").mkdir()
    claims = write_rows(tmp_path / "a.jsonl", [{"claim": f"C{n} is."} for n in range(60)])
    stages = [f"--{kind}=tests.doubles:Stages" for kind in ("retriever", "selector", "verifier")]
    for limit in (2_000, 6_000, 15_000):
        options = {
            "env": os.environ | {"TMPDIR": str(scratch)},
            "preexec_fn": lambda size=limit: resource.setrlimit(
                resource.RLIMIT_FSIZE, (size, size)
            ),
        }
        assert "too large" in refusal(
            "run", claims, *stages, "--no-cache", "--out", tmp_path / "o.xlsx", **options
        )
        assert sorted(tmp_path.rglob("*")) == [claims, scratch]


def test_a_table_has_a_row_for_each_statement(tmp_path):
    (given,) = read_rows(CASES / "long-answer.jsonl")
    wide = given | {
        "id": "wide",
        "answer": "=1+1 is not 3.",
        "context": "word " * 9000,
        "team": "b",
    }
    answers = write_rows(tmp_path / "a.jsonl", [given, wide])
    for suffix in ("xlsx", "csv"):
        fever("audit", answers, *STAND_IN, "--out", tmp_path / f"out.{suffix}")
    header, *cells = openpyxl.load_workbook(tmp_path / "out.xlsx").active.values
    rows = [dict(zip(header, each, strict=True)) for each in cells]
    assert len(rows) == 16
    assert all(given["answer"][r["start"] : r["end"]] == r["statement"] for r in rows[:15])
    last = [rows[-1][name] for name in ("team", "outcome", "verdict", "wrong_words")]
    assert last == ["b", "refuted", "REFUTES", "=1+1 is not 3."]
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        assert list(csv.DictReader(file))[-1]["statement"] == "'=1+1 is not 3."
    done = fever("audit", answers, *STAND_IN, "--against", tmp_path / "out.xlsx")
    assert "on 2 answers: 0 newly flagged, 0 mended" in done.stderr


@pytest.mark.parametrize("flag", ["--html", "--summary", "--junit", "--against"])
def test_no_output_takes_anothers_place(flag, tmp_path):
    (out := tmp_path / "x").write_text("mine")
    assert refusal(
        "audit", numbered(tmp_path / "a.jsonl", 1), "--out", out, flag, tmp_path / "." / "x"
    )
    assert out.read_text() == "mine"


def test_a_broken_row_is_reported_and_stops_nothing(tmp_path):
    good = json.dumps({"answer": "Ice floats.", "context": "Ice floats."})
    lines = f'{good}\n{{"id": "e", "answer": "", "context": "A."}}\n{{"answer": \n{good}\n'
    done = fever("audit", "-", *STAND_IN, "--fail-on", "nei", input=lines, status=1)
    rows = list(map(json.loads, done.stdout.splitlines()))
    assert [(row["id"], row["outcome"]) for row in rows] == [
        (1, "supported"),
        ("e", "unchecked"),
        (3, "unchecked"),
        (4, "supported"),
    ]
    assert "line 2: the answer is empty" in rows[1]["error"]
    assert "no `context`" in refusal("audit", "-", input='{"answer": "Ice floats."}')


def test_a_release_is_gated_by_its_rate_and_against_the_last(tmp_path):
    old, new = tmp_path / "old.jsonl", numbered(tmp_path / "b.jsonl", 20, wrong=range(1, 10))
    fever(
        "audit",
        numbered(tmp_path / "a.jsonl", 20, [0]),
        *STAND_IN,
        "--out",
        old,
        "--max-flagged",
        0.05,
    )
    outputs = ["--summary", tmp_path / "s.json", "--junit", tmp_path / "j.xml", "--against", old]
    fever("audit", new, *STAND_IN, *outputs, "--fail-on", "worse", status=1)
    summary = json.loads((tmp_path / "s.json").read_bytes())
    assert (summary["flagged_rate"], summary["outcomes"]["refuted"]) == (0.45, 9)
    assert summary["flagged_interval"] == pytest.approx([0.258, 0.658], abs=1e-3)
    assert (summary["against"]["mended"], summary["against"]["newly_flagged"]) == (
        [0],
        [*range(1, 10)],
    )
    suite = ElementTree.parse(tmp_path / "j.xml").getroot()
    assert (suite.get("tests"), len(suite.findall("testcase/failure"))) == ("20", 9)
    assert (
        "--max-flagged 0.4" in fever("audit", new, *STAND_IN, "--max-flagged", 0.4, status=1).stderr
    )
    slightly = numbered(tmp_path / "c.jsonl", 20, wrong=range(3))
    fever("audit", slightly, *STAND_IN, "--against", old, "--fail-on", "worse")
    assert "needs an earlier audit" in refusal("audit", new, "--fail-on", "worse")


def test_a_wrong_citation_fails_its_own_gate_alone():
    row = json.dumps({"answer": "Ice floats [3].", "context": ["Ice floats.", "Tea is hot."]})
    fever("audit", "-", *STAND_IN, "--fail-on", "nei", "--max-flagged", 0, input=row)
    assert (
        "citation, in 1"
        in fever("audit", "-", *STAND_IN, "--fail-on", "citation", input=row, status=1).stderr
    )
