"""In a document, the sentence that another depends on, or that qualifies it."""

import re
from collections.abc import Sequence
from dataclasses import replace

from fever_pipeline.core.records import Sentence
from fever_pipeline.corpus.pages import Origin, Page
from fever_pipeline.models.hop_scores import hop_score

_LEANS_BACK = re.compile(
    r"(?:This|These|That|Those|It|Its|They|Their|Such|Both|He|She|His|Her|However|Otherwise|But|"
    r"Instead|Except|The (?:only )?exceptions?|The (?:former|latter|same|default)|If (?:so|not)|"
    r"In (?:this|that|these|those|such) |After that|Yes|No)\b"
)


def neighbours(best: Sequence[Sentence], pages: Sequence[Page]) -> list[Sentence]:
    """The sentence before one that leans back, and the one after if that does; scored just
    below the sentence that brought them in."""
    by_id = {page.id: page for page in pages if page.origin is not Origin.ARTICLE}
    found: list[Sentence] = []
    for sentence in best:
        if page := by_id.get(sentence.page):
            lines = {line.number: line for line in page.lines}
            before, after = lines.get(sentence.line - 1), lines.get(sentence.line + 1)
            near = [before] if before and _LEANS_BACK.match(sentence.text) else []
            if after and (_LEANS_BACK.match(after.text) or sentence.text.endswith("?")):
                near.append(after)
            score = hop_score(sentence.score, sentence.score)
            found += (replace(page.sentence(line), score=score) for line in near)
    return found
