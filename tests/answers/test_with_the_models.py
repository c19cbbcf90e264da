"""Whole texts and answers, with the shipped models."""

import json

import pytest

from fever_pipeline import Label, Outcome, Pipeline, build_index
from tests.support import CASES, ROOT, fever, read_rows

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("case", read_rows(CASES / "must-not-pass.jsonl"), ids=lambda c: c["id"])
def test_a_false_answer_does_not_pass(case, pipeline):
    outcome = pipeline.check_text(case["answer"], case["context"]).outcome
    assert outcome not in (Outcome.SUPPORTED, Outcome.DECLINED)


@pytest.mark.parametrize("case", read_rows(CASES / "texts.jsonl"), ids=lambda case: case["case"])
def test_ordinary_texts(case, pipeline):
    statements = pipeline.check_text(case["text"]).statements
    for words, expected in case["expected"].items():
        (found,) = [each for each in statements if words in each.text]
        said = found.result.verdict.label if found.result else "skipped"
        if case["case"] == "a table" and said is Label.NOT_ENOUGH_INFO:
            pytest.xfail("flagged, but not as refuted")
        # "not SUPPORTS" takes either other verdict, and never a statement that was passed over.
        allowed = set(Label) - {expected[4:]} if expected.startswith("not ") else {expected}
        assert said in allowed


def test_the_demo_article():
    article = ROOT / "data/demo-article.md"
    problem, uncovered, tally = fever(
        "check", "--text", article, "--fail-on", "refutes", status=1
    ).stdout.splitlines()
    line, column = (int(each) for each in problem.removeprefix(f"{article}:").split(":")[:2])
    assert article.read_text().splitlines()[line - 1][column - 1 :].startswith("Lisbon")
    assert 'refuted: "Lisbon"; Marie Curie says "Warsaw' in problem
    assert "unsupported: " in uncovered and "tortoise" in uncovered
    assert tally.startswith("According to the built-in demo corpus: ")
    rows = map(json.loads, fever("check", "--text", article, "--json").stdout.splitlines())
    assert {row["text"]: row["predicted_label"] for row in rows}[
        "It was completed in 1889."
    ] == "SUPPORTS"


@pytest.mark.parametrize(
    ("claim", "source"),
    [
        (
            "Credit hours are paid out when an employee leaves.",
            ["Credit hours never expire.", "Unused comp time is paid out when an employee leaves."],
        ),
        (
            "The ferry runs on Sundays.",
            ["The ferry runs every day but Monday.", "Bicycles go free."],
        ),
        ("Tickets cost $9.", ["Tickets cost $12.", "Children pay $9."]),
    ],
)
@pytest.mark.parametrize("name", ["source.txt", "leave-policy.md"])
def test_the_same_evidence_gives_one_verdict_by_every_route(
    claim, source, name, pipeline, tmp_path
):
    (file := tmp_path / name).write_text(" ".join(source))
    build_index(file, tmp_path / "index")
    verdicts = [
        *(pipeline.check(claim, context=each).verdict for each in (" ".join(source), source, file)),
        pipeline.check_text(claim, source).statements[0].result.verdict,
        Pipeline(tmp_path / "index").check(claim).verdict,
        *Pipeline(verifier="default").verify(claim, [source]),
    ]
    assert len({each.label for each in verdicts}) == 1
    for label in Label:
        shares = [each.probabilities[label] for each in verdicts]
        assert max(shares) - min(shares) <= 0.15


@pytest.mark.parametrize(
    ("question", "answer", "wrong", "says"),
    [
        ("Can I bring my dog?", "Yes.", "Yes", "not allowed"),
        ("Can I bring my dog?", "No.", None, None),
        ("What is the fare for a child?", "$12", "$12", "$5"),
        ("What is the fare for a child?", "$5", None, None),
        (None, "## Children\n\n- **Fare:** $12", "$12", "$5"),
        (None, "## Adults\n\n- **Fare:** $12", None, None),
        (None, "| Who | Fare |\n|---|---|\n| Adults | $12 |\n| Children | $7 |", "$7", "$5"),
        (None, "The crossing takes half an hour.", None, None),
    ],
)
def test_a_statement_is_read_in_its_setting_and_its_wrong_words_are_marked(
    question, answer, wrong, says, pipeline
):
    context = [
        "Dogs are **not allowed** on the ferry. The crossing takes 30 minutes.",
        "The fare is $12 for adults. For children it is $5.",
    ]
    result = pipeline.check_text(answer, context, question=question)
    flagged = [each for each in result.statements if each.spans]
    assert [answer[s.start : s.end] for each in flagged for s in each.spans] == [wrong] * bool(
        wrong
    )
    assert (result.risk > 0.5) is bool(wrong)
    for each in flagged:
        words = each.result.verdict.source_says
        assert (words.sentence, context[words.passage][words.start : words.end]) == (0, words.text)
        assert says in words.text


@pytest.mark.parametrize(
    ("claim", "evidence"),
    [
        ("Saturn is a gas giant.", {"title": "Jupiter", "text": "It is a gas giant."}),
        ("It has an airport.", "It is a village in the hills."),
        ("The Pro plan costs $30.", "The Basic plan costs $10."),
    ],
)
def test_evidence_about_something_else_neither_supports_nor_refutes(claim, evidence, pipeline):
    assert pipeline.check(claim, context=evidence).verdict.label is Label.NOT_ENOUGH_INFO


def test_a_false_sentence_does_not_spoil_the_next(pipeline, tmp_path):
    (tmp_path / "terms.txt").write_text("Returns\n\nDelivery takes four days.")
    context = [
        "The shop opens at nine.\n\nWe sell kettles. The warranty lasts three years. "
        "Keep your receipt.",
        CASES / "documents/table.docx",
        tmp_path / "terms.txt",
    ]
    text = "The warranty lasts five years. Delivery takes four days."
    labels = [each.result.verdict.label for each in pipeline.check_text(text, context).statements]
    assert labels == [Label.REFUTES, Label.SUPPORTS]


def test_an_unclear_statement_is_not_settled_by_someone_else(pipeline):
    (statement,) = pipeline.check_text("He was born in Ulm.").statements
    assert statement.unclear_subject
    assert statement.result.evidence[0].page == "Albert_Einstein"
    assert statement.result.verdict.label is Label.NOT_ENOUGH_INFO
    assert (
        statement.result.verdict.probabilities
        == pipeline.check(statement.text).verdict.probabilities
    )


def test_a_long_sentence_with_one_false_clause_does_not_pass(pipeline):
    context = "The shop opens at nine. It sells bread and cheese. It is closed on Sundays."
    text = "The shop opens at nine, and it sells bread and cheese, but it is closed on {}."
    labels = [
        pipeline.check_text(text.format(day), context).label for day in ("Sundays", "Mondays")
    ]
    assert labels[0] is Label.SUPPORTS is not labels[1]


def test_a_record_is_never_cut_from_its_name(pipeline):
    cases = [row for row in read_rows(CASES / "answer-kinds.jsonl") if row["kind"] == "query-rows"]
    for case in cases:
        for context in (case["context"], json.loads(case["context"][0])):
            result = pipeline.check_text(case["answer"], context, question=case["question"])
            assert (result.outcome is Outcome.SUPPORTED) is case["faithful"], case["answer"]


@pytest.mark.parametrize(
    ("mark", "passage", "status", "other"),
    [
        ("[2]", 1, "supports", None),
        ("[1]", 0, "does not support", 1),
        ("[doc1]", 0, "does not support", 1),
        ("[7]", None, "no such passage", 1),
        ("(Source: leave.md)", 1, "supports", None),
        ("(Source: travel.md)", None, "no such passage", 1),
        ("([policy](https://example.org/pay))", 0, "does not support", 1),
        ("[^a]", 1, "supports", None),
    ],
)
def test_citations_are_judged_apart_from_facts(mark, passage, status, other, pipeline):
    context = [
        {"text": "Salaries are paid monthly.", "url": "https://example.org/pay"},
        {"page_content": "Sick leave has no cap.", "metadata": {"source": "hr/leave.md"}},
    ]
    result = pipeline.check_text(f"Sick leave has no cap {mark}.\n\n[^a]: leave.md", context)
    (citation,) = result.statements[0].citations
    assert (citation.passage, citation.status, citation.supported_by) == (passage, status, other)
    assert result.outcome is Outcome.SUPPORTED
