import html
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markupsafe import Markup

from fever_pipeline import Claim, Excerpt, Label, Result, Sentence, Span, Statement, Verdict
from fever_pipeline.report.findings import Findings
from fever_pipeline.report.marking import Stretch, formatted, replacement
from fever_pipeline.report.wording import meaning

_SIGNS = [*"*_`[]()<>|#-\\&\n \t", "**", "\n\n", "\r\n", "1. ", "```", "&amp;", "](x)", "\n|-|-|\n"]


def shown(text, wrong):
    start = text.rindex(wrong)
    whole = Statement(0, len(text), text, spans=(Span(start, start + len(wrong)),))
    return "".join(
        "".join(f"[{words}]" if is_wrong else words for words, is_wrong in each.pieces)
        if isinstance(each, Stretch)
        else each
        for each in formatted(text, [whole])
    )


@pytest.mark.parametrize(
    ("text", "wrong", "expected"),
    [
        ("**Paris** is in Spain.", "Spain", "<p><strong>Paris</strong> is in [Spain].</p>"),
        ("[A](http://b.c/5) 5", "5", "<p><cite>A</cite> [5]</p>"),
        ("1. 1", "1", '<ol><li value="1">[1]</li></ol>'),
        ("It is 2*3*4 &amp; 5", "5", "<p>It is 2*3*4 & [5]</p>"),
        ("> a\r\n> b", "b", "<blockquote><p>a\n[b]</p></blockquote>"),
        ("![a 5](5.png) 5", "5", "<p>a 5 [5]</p>"),
    ],
)
def test_wrong_words_are_marked_in_formatted_text(text, wrong, expected):
    assert shown(text, wrong) == expected


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from([*_SIGNS, "word", "<script>", "<img src=x>"]), max_size=25))
def test_only_our_own_tags_are_markup(pieces):
    text = "".join(pieces)
    markup = "".join(each for each in formatted(text, []) if isinstance(each, Markup))
    ours = r'</?(p|em|strong|s|cite|code|pre|h\d|[ou]l|li( value="\d+")?|t[a-z]+|blockquote|[bh]r)>'
    assert not html.unescape(re.sub(ours, "", markup))


@pytest.mark.parametrize(
    ("text", "source", "corrected"),
    [
        (
            "It costs [5 million] pounds.",
            "At [3 million pounds] it is dear.",
            "It costs 3 million pounds.",
        ),
        ("It lasts [five years].", "For [three] years.", "It lasts three years."),
        ("It costs $[5].", "Pay [$3].", "It costs $3."),
        ("Open [in May] only.", "We open in [June].", "Open in June only."),
        ("Up [5%] now.", "It rose [3]%.", "Up 3% now."),
        ("It is [5** kg].", "It is [3 kg].", None),
    ],
)
def test_the_sources_words_double_and_lose_none(text, source, corrected):
    (text, *span), (source, start, end) = (
        (re.sub(r"[][]", "", each), each.index("["), each.index("]") - 1) for each in (text, source)
    )
    verdict = Verdict(Label.REFUTES, {}, source_says=Excerpt(0, start, end, source[start:end]))
    result = Result(Claim(1, text), (), (Sentence("a", 0, source),), verdict)
    fix = replacement(Statement(0, len(text), text, result, spans=(Span(*span),)))
    assert (fix and text[: fix.span.start] + fix.words + text[fix.span.end :]) == corrected


@pytest.mark.parametrize(("share", "words"), [(0.98, "says otherwise."), (0.42, "close call")])
def test_a_close_call_is_not_worded_like_a_sure_one(share, words):
    shares = dict.fromkeys(Label, (1 - share) / 2) | {Label.REFUTES: share}
    result = Result(Claim(1, "A."), (), (Sentence("a", 0, "B."),), Verdict(Label.REFUTES, shares))
    assert words in meaning(result, Findings([result], "a"), True, False).words
