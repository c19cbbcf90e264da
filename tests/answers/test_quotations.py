import pytest

from fever_pipeline import Label, Misquote, Pipeline
from tests.doubles import Stages

MINUTES = (
    'The mayor, Ann Holt, opened the meeting. "We could close the old pool by spring," she said. '
    '"The roof is beyond repair. Nobody wants this," Holt added. '
    'Tom Reed said: "The figures have never been made public."'
)


@pytest.fixture(scope="module")
def credulous(exported_models):
    """Its verifier supports everything here."""
    return Pipeline(verifier=Stages(), cache=False)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("text", "kind", "wrong", "instead"),
    [
        ('Holt said "we will close the old pool by spring".', Misquote.WORDS, "will", "could"),
        (
            "\u201cThe figures have been made public,\u201d said Reed.",
            Misquote.WORDS,
            "have been",
            "have never been",
        ),
        (
            '"The figures have never been made public," Holt said.',
            Misquote.SPEAKER,
            "Holt",
            "Tom Reed",
        ),
        ('Reed said "the roof is beyond repair".', Misquote.SPEAKER, "Reed", "Holt"),
        (
            'Reed said "taxes must rise next year".',
            Misquote.NOT_FOUND,
            "taxes must rise next year",
            None,
        ),
    ],
)
def test_a_misquotation_is_flagged(credulous, text, kind, wrong, instead):
    result = credulous.check_text(text, MINUTES)
    (statement,) = result.statements
    verdict = statement.result.verdict
    assert (verdict.misquoted, result.risk) == (kind, 1)
    assert [text[each.start : each.end] for each in statement.spans] == [wrong]
    says = verdict.source_says
    assert (says and MINUTES[says.start : says.end]) == instead


@pytest.mark.slow
@pytest.mark.parametrize(
    "text",
    [
        "\u201cWe could close the old pool,\u201d the mayor said.",
        'Holt said "we could close the old pool ... by spring".',
        'Holt said the council "could close the old [swimming] pool by spring".',
        'Mr Reed said: "The figures have never been made public."',
        '"The roof is beyond repair," said Ann Holt.',
        'The plan is called "Swim for All Ages Now".',
        '"The roof is beyond repair," said Assistant U.S. Attorney Ann Holt.',
        'Holt said "no body wants this" of the closure.',
        'On "Will the old pool close by spring?", the mayor says that it may.',
        "The pool's roof is beyond the council's means.",
    ],
)
def test_a_faithful_quotation_passes(credulous, text):
    result = credulous.check_text(text, MINUTES, question="Will the old pool close by spring?")
    assert result.label is Label.SUPPORTS
