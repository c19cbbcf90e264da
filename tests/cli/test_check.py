"""`fever check`: its sources, its outputs and its gate. The verifier is a stand-in."""

import json
import shutil

import pytest

from fever_pipeline import FeverError, Pipeline, build_index
from tests.doubles import Stages
from tests.support import CASES, CHEAP, fever, refusal

pytestmark = pytest.mark.slow
STAND_IN = ["--verifier", "tests.doubles:Stages"]


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(CASES / "self-context", tmp_path / "sources")


def sources_of(*arguments, **options):
    rows = map(
        json.loads, fever("check", "--json", *STAND_IN, *arguments, **options).stdout.splitlines()
    )
    return {each["source"].rpartition("/")[2] for row in rows for each in row["sentences"]}


def test_a_text_and_our_reports_are_not_their_own_source(folder, tmp_path):
    article = folder / "article.md"
    asked = ["--text", article, "--context", folder, *STAND_IN]
    for name, flags in [("report.txt", ["--all"]), ("report.jsonl", ["--json"])]:
        (folder / name).write_text(
            fever("check", *asked, *flags, "--html", folder / "report.html").stdout
        )
    shutil.copy(article, folder / "copy.md")
    assert sources_of("--text", article, "--context", folder) == {"faq.txt"}
    with article.open() as piped:
        assert sources_of("--text", "-", "--context", article, folder, stdin=piped) == {"faq.txt"}
    (statement,) = Pipeline(verifier=Stages()).check_text(article.read_text(), folder).statements
    assert {each.source for each in statement.result.evidence} == {str(folder / "faq.txt")}
    (folder / "copy.md").unlink()
    build_index(folder, tmp_path / "index")
    assert sources_of("--text", article, "--index", tmp_path / "index") == {"faq.txt"}


def test_a_folder_with_nothing_to_read_is_an_error(folder, tmp_path):
    (folder / "faq.txt").unlink()
    assert "nothing to check against" in refusal(
        "check", "--text", folder / "article.md", "--context", folder
    )
    (tmp_path / "empty").mkdir()
    with pytest.raises(FeverError, match="empty has nothing to check against"):
        Pipeline(verifier=Stages()).check("Ice floats.", context=tmp_path / "empty")


def test_an_unreadable_file_is_named_and_the_others_are_checked(folder, tmp_path):
    (cut := tmp_path / "cut.pdf").write_bytes(b"%PDF-1.4")
    asked = ["check", "Ice floats.", "--context", cut, folder, *STAND_IN]
    row = json.loads(fever(*asked, "--json", "--html", tmp_path / "page.html").stdout)
    assert row["sentences"]
    assert "Cannot read" in row["gaps"][0]
    assert "cut.pdf" in (tmp_path / "page.html").read_text("utf-8")
    assert "Not all sources were read" in refusal(*asked, "--fail-on", "refutes")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["article.md"], "use --text article.md"),
        (["drafts/article"], "use --text"),
        (["Ice floats.", "--context", "sources", "fag.txt"], "no file or folder fag.txt"),
        (["Ice floats.", "--context", "sources", "my notes.docx"], "no file or folder my notes"),
        (["--context", "sources", "sorces"], "no file or folder sorces"),
        (["Ice floats.", "--html", "-"], "--html needs the name of a file"),
        (["Ice floats.", "--context", "sources", "--html", "sources/faq.txt"], "also an input"),
        (["Ice floats.", "--index", "index", "--html", "sources/faq.txt"], "also an input"),
        ([" "], "empty"),
    ],
)
def test_refusals(arguments, cause, folder, tmp_path):
    build_index(folder, tmp_path / "index")
    before = (folder / "faq.txt").read_bytes()
    assert cause in refusal("check", *arguments, cwd=tmp_path)
    assert (folder / "faq.txt").read_bytes() == before


@pytest.mark.parametrize(
    ("text", "outcome", "status"),
    [
        ("Sorry, I don't know.", "declined", 0),
        ("\u4fdd\u4fee\u671f\u4e3a\u5341\u5e74", "unchecked", 1),
    ],
)
def test_the_gate_fails_on_unchecked_and_not_on_declined(text, outcome, status):
    done = fever(
        "check", "--text", "-", *CHEAP, "--json", "--fail-on", "nei", input=text, status=status
    )
    row = json.loads(done.stdout)
    assert (row["outcome"], row["predicted_label"], len(row["skipped_parts"])) == (outcome, None, 1)


def test_only_problems_are_shown_and_they_stay_text():
    text = "Thanks for asking! Mars is red.\n\nMars is not \x1b[2Jblue."
    problem, tally = fever("check", "--text", "-", *CHEAP, input=text).stdout.splitlines()
    assert problem.startswith('standard input:3:1: refuted: "Mars is not \\x1b[2Jblue."; ')
    assert (
        tally == "According to the built-in demo corpus: 1 SUPPORTS, 1 REFUTES, 0 NOT ENOUGH INFO."
    )
    everything = fever("check", "--text", "-", "--all", *CHEAP, input=text).stdout
    assert 'skipped (asserts nothing): "Thanks for asking!"' in everything
    assert 'supported: "Mars is red."' in everything
    assert "\x1b" not in everything
