"""Scoring shortlists with the ranker."""

from dataclasses import replace

from fever_pipeline.core.records import Sentence
from fever_pipeline.models.ranker import Ranker


def ranked(
    ranker: Ranker, claims: list[str], shortlists: list[list[Sentence]]
) -> list[list[Sentence]]:
    scores = ranker.scores(
        [[(c, s.titled_text) for s in group] for c, group in zip(claims, shortlists, strict=True)]
    )
    return [
        best_first([replace(s, score=score) for s, score in zip(group, its_scores, strict=True)])
        for group, its_scores in zip(shortlists, scores, strict=True)
    ]


def best_first(sentences: list[Sentence]) -> list[Sentence]:
    """Each sentence once, at its best score."""
    best: dict[tuple[str, int], Sentence] = {}
    for sentence in sorted(sentences, key=lambda sentence: -sentence.score):
        best.setdefault((sentence.page, sentence.line), sentence)
    return list(best.values())
