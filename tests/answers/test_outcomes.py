"""Nothing passes unchecked. The verifier is a stand-in that supports whatever it is given."""

import pytest

from fever_pipeline import Answer, FeverError, Label, Outcome, Pipeline, Setting, Verdict
from tests.doubles import Stages

pytestmark = pytest.mark.slow
CONTEXT = "The shop is in Berlin."


@pytest.fixture(scope="module")
def lenient(exported_models):
    return Pipeline(verifier=Stages(), cache=False)


def checked(result):
    return [each.result.claim.text for each in result.statements if each.result]


@pytest.mark.parametrize(
    "text",
    [
        "Hi there! Thanks for reaching out.",
        "Sorry, I couldn't find that in the handbook. Is there anything else I can do?",
        "Insufficient information to answer.",
        "That isn't something the material I was given covers.",
        "The passages do not say. You may want to ask the shop directly.",
    ],
)
def test_an_answer_that_only_refuses_or_greets_is_declined(lenient, text):
    result = lenient.check_text(text, CONTEXT)
    assert (result.outcome, result.label, result.supported_share) == (Outcome.DECLINED, None, None)


@pytest.mark.parametrize(
    "text",
    [
        "\u4fdd\u4fee\u671f\u4e3a\u5341\u5e74\u3002",
        "Die Garantie gilt zehn Jahre und die R\u00fcckgabe ist kostenlos.",
        "The shop is in Berlin. La garant\u00eda dura diez a\u00f1os para todos los modelos.",
        "The shop is in Berlin. It sells " + "x, " * 600 + "and more.",
        "Here you go:\n```python\nprint(years(10))\n```",
        "<think>It is in Paris.</think>",
        "\U0001f44d",
    ],
)
def test_an_answer_with_something_that_cannot_be_checked_is_unchecked(lenient, text):
    result = lenient.check_text(text, CONTEXT)
    assert (result.outcome, result.label, result.supported_share) == (Outcome.UNCHECKED, None, None)


@pytest.mark.parametrize(
    ("text", "claim"),
    [
        ("Paris.", "Paris."),
        ("**Paris**\n\nHope that helps!", "Paris"),
        ("Gabriel Garc\u00eda M\u00e1rquez", "Gabriel Garc\u00eda M\u00e1rquez"),
        ("# Returns are free\n\nAnything else?", "Returns are free"),
        (
            "The warranty lasts ten years and covers the following:\n- Parts",
            "The warranty lasts ten years and covers the following:",
        ),
        ("The context does not say, but the shop is large.", None),
        ("I'm happy to confirm that the shop is large.", None),
        ("Feel free to take up to 400 mg a day.", None),
        ("I'm sorry, lawnmower hire was discontinued.", None),
    ],
)
def test_what_asserts_something_is_checked(lenient, text, claim):
    assert (claim or text) in checked(lenient.check_text(text, CONTEXT))


def test_courtesy_headings_and_sources_do_not_count_against_an_answer(lenient):
    text = (
        "Good news! Here is what the handbook says:\n\n## Location\n\nThe shop is in Berlin "
        "[1].\n\n"
        "Let me know if I can help further.\n\nSources:\n[1] Shop handbook, shop.md"
    )
    result = lenient.check_text(text, CONTEXT)
    assert (result.outcome, checked(result)) == (Outcome.SUPPORTED, ["The shop is in Berlin."])


def test_sure_answers_a_question_and_only_opens_a_reply_to_a_request(lenient):
    asked = {"Is the shop open on Sundays?": ["Sure!"], "Tell me about the shop.": []}
    assert {q: checked(lenient.check_text("Sure!", CONTEXT, question=q)) for q in asked} == asked


def test_a_bare_yes_is_supported_only_with_its_question(lenient):
    bare = lenient.check_text("Yes.", CONTEXT)
    assert bare.outcome is Outcome.UNSUPPORTED
    assert bare.statements[0].result.verdict.probabilities[Label.SUPPORTS] == 0.8
    assert (
        lenient.check_text(Answer("Yes.", "Is it in Berlin?", CONTEXT)).outcome is Outcome.SUPPORTED
    )


def test_a_setting_reaches_every_stage_and_the_cache_key():
    seen = []

    class Noting(Stages):
        def retrieve(self, claims):
            seen.append(claims[0].setting)
            return super().retrieve(claims)

        def select(self, claims, pages):
            seen.append(claims[0].setting)
            return super().select(claims, pages)

        def verify(self, claims, evidence):
            seen.append(claims[0].setting)
            return super().verify(claims, evidence)

    pipeline = Pipeline(retriever=Noting, selector=Noting, verifier=Noting)
    for heading in ("Spain", "France", "Spain"):
        pipeline.check_text(f"# {heading}\nCapital: Paris", question="Where?")
    assert seen == [Setting("Where?", (name,)) for name in ("Spain", "France") for _ in range(3)]


@pytest.mark.parametrize(
    ("shares", "options", "label"),
    [
        ((0.6, 0.3, 0.1), {"threshold": 0.7}, Label.NOT_ENOUGH_INFO),
        ((0.3, 0.6, 0.1), {"threshold": 0.7}, Label.REFUTES),
        ((0.3, 0.6, 0.1), {"threshold": 0.2}, Label.SUPPORTS),
        ((0.6, 0.3, 0.1), {"max_risk": 0.3}, Label.NOT_ENOUGH_INFO),
        ((0.3, 0.6, 0.1), {"max_risk": 0.8}, Label.SUPPORTS),
    ],
)
def test_a_rule_decides_the_label_and_leaves_the_probabilities(shares, options, label):
    probabilities = dict(zip(Label, shares, strict=True))

    class Fixed(Stages):
        def verify(self, claims, evidence):
            return [Verdict(max(Label, key=probabilities.get), probabilities) for _ in claims]

    text = "The shop is large."
    (statement,) = Pipeline(verifier=Fixed).check_text(text, CONTEXT, **options).statements
    verdict = statement.result.verdict
    assert (verdict.label, verdict.probabilities) == (label, probabilities)
    assert [text[s.start : s.end] for s in statement.spans] == [text] * (label != Label.SUPPORTS)
    assert bool(verdict.source_says) is (label is Label.REFUTES)


def test_a_result_says_what_it_was_checked_against(lenient):
    assert lenient.check_text("Mars is red.").checked_against == "the built-in demo corpus"
    empty = lenient.check_text("Mars is red.", [])
    assert (empty.checked_against, empty.outcome) == ("no context", Outcome.UNSUPPORTED)
    with pytest.raises(FeverError, match="empty"):
        lenient.check_text(" ", CONTEXT)
