import pytest

from fever_pipeline import Claim, Label, Result, Sentence, Verdict
from fever_pipeline.report.evidence import shown_evidence
from fever_pipeline.report.findings import Findings
from fever_pipeline.report.pages import check_page


@pytest.mark.parametrize(
    ("source", "link"),
    [
        (r"\\server\folder\a b.pdf", "file://server/folder/a%20b.pdf#page=2"),
        (r"C:\folder\a.pdf", "file:///C:/folder/a.pdf#page=2"),
        ("/folder/a#1.pdf", "file:///folder/a%231.pdf#page=2"),
    ],
)
def test_a_documents_link_keeps_its_host(source, link):
    sentence = Sentence("a", 0, "Red.", source=source, place="page 2")
    verdict = Verdict(Label.SUPPORTS, dict.fromkeys(Label, 1 / 3))
    page = check_page(Findings([Result(Claim(1, "Red."), ("a",), (sentence,), verdict)], "files"))
    assert f'href="{link}"' in page
    assert source in page


def test_a_sentence_that_the_verdict_rests_on_is_shown_first(pipeline):
    first, _ = shown_evidence(pipeline.check("Mars is the largest planet.", explain=True))
    assert "Jupiter" in [shown.sentence.title for shown in first]
