"""A whole text as claims, and their results as that text's statements."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from fever_pipeline.core.errors import FeverError
from fever_pipeline.core.records import Label, Result, Statement, TextResult, Verdict
from fever_pipeline.corpus.readers.blocks import Block, Kind
from fever_pipeline.corpus.readers.evidence import row_parts
from fever_pipeline.corpus.readers.pasted import pasted_blocks
from fever_pipeline.text.alignment import Aligner
from fever_pipeline.text.claims import MAX_CLAIM_CHARACTERS, claim_problem
from fever_pipeline.text.names import subject_of
from fever_pipeline.text.normal_forms import terms, tidy
from fever_pipeline.text.sentences import split_sentences
from fever_pipeline.text.statements import clauses, is_label, lead_words, reason_to_skip, unframed
from fever_pipeline.text.subjects import Subjects

_SKIPPED_KINDS = {Kind.HEADING: "heading", Kind.CODE: "code"}
_LABEL_LEVEL = 7


class Piece(NamedTuple):
    """A part of a text, with the `claim` that it makes or why it is `skipped`."""

    start: int
    end: int
    claim: str = ""
    skipped: str | None = None
    is_unclear: bool = False


def pieces(text: str) -> list[Piece]:
    """Every word of the text is in one of them."""
    if any("\ud800" <= character <= "\udfff" for character in text):
        raise FeverError("The text holds bytes that are not text. Save or type it as UTF-8.")
    aligner = Aligner(text)
    found = [
        Piece(*aligner.find(words), claim, skipped, is_unclear)
        for words, claim, skipped, is_unclear in _parts(list(pasted_blocks(text)))
    ]
    spans = [(piece.start, piece.end) for piece in found]
    unread = [Piece(*span, skipped="not running text") for span in aligner.uncovered(spans)]
    return sorted([*found, *unread], key=lambda piece: piece.start)


def claims_of(found: Sequence[Piece]) -> list[str]:
    """For commands and requests, in which a text with nothing to check is a mistake."""
    if claims := [piece.claim for piece in found if piece.claim]:
        return claims
    if any(piece.skipped == "too long" for piece in found):
        raise FeverError(
            f"The text's sentences are over {MAX_CLAIM_CHARACTERS} characters long. Split them."
        )
    raise FeverError("The text has no statement to check. Give it at least one whole sentence.")


def text_result(
    text: str, found: Sequence[Piece], results: Sequence[Result], threshold: float | None = None
) -> TextResult:
    """`results` are those of the pieces' claims, in order."""
    remaining, statements = iter(results), []
    for piece in found:
        result = None
        if piece.claim:
            result = next(remaining)
            if piece.is_unclear and _is_about_another(result, text[: piece.end]):
                result = replace(result, verdict=_undecided(result.verdict))
            elif threshold is not None:
                result = replace(result, verdict=_at_threshold(result.verdict, threshold))
        words = text[piece.start : piece.end]
        statements.append(
            Statement(piece.start, piece.end, words, result, piece.skipped, piece.is_unclear)
        )
    return TextResult(tuple(statements))


def _parts(blocks: Sequence[Block]) -> Iterator[tuple[str, str, str | None, bool]]:
    """The words as written, the claim, the reason to skip, and whether the subject is unclear."""
    subjects, lead = Subjects(), ""
    for position, block in enumerate(blocks):
        words = tidy(block.text)
        is_last = position == len(blocks) - 1
        if block.kind is Kind.PARAGRAPH and not is_last and is_label(words):
            block = block._replace(kind=Kind.HEADING, level=_LABEL_LEVEL)
        if block.kind is Kind.HEADING:
            subjects.heading(words, block.level)
            lead = words.rstrip(":") if unframed(f"({words.rstrip(':')})") else ""
        if block.kind in _SKIPPED_KINDS:
            yield words, "", _SKIPPED_KINDS[block.kind], False
        elif block.kind is Kind.ROW:
            claim = "; ".join(part for part, _ in row_parts(block))
            yield (
                (words, "", "too long", False)
                if claim_problem(claim)
                else (words, claim, None, False)
            )
        else:
            for sentence in (part for whole in split_sentences(words) for part in _fitting(whole)):
                is_item = block.kind is Kind.ITEM
                yield (
                    sentence,
                    *_claim(sentence, subjects, is_item, lead if sentence == words else ""),
                )
                if not is_item:
                    lead = lead_words(sentence)


def _claim(
    sentence: str, subjects: Subjects, is_item: bool, lead: str
) -> tuple[str, str | None, bool]:
    claim = unframed(sentence)
    reason = reason_to_skip(claim)
    if reason and not (claim and is_item and lead and reason == "not a statement"):
        return "", reason, False
    filled, is_unclear = subjects.filled(claim, is_item)
    # A bare item, such as "Warsaw", says something only with the words that lead to it.
    if is_item and lead and filled == claim and is_label(claim) and not is_unclear:
        filled = f"{lead}: {claim}"
    return (claim if claim_problem(filled) else filled).rstrip(":"), None, is_unclear


def _fitting(sentence: str) -> list[str]:
    return clauses(sentence) if claim_problem(sentence) else [sentence]


def _is_about_another(result: Result, text_so_far: str) -> bool:
    """Whether the deciding sentence is about someone or something that the text has not named."""
    if not result.evidence:
        return False
    deciding = max(result.evidence, key=lambda sentence: sentence.deciding or 0)
    subject = subject_of(deciding.text)
    about = set(terms(deciding.title or (subject.text if subject else "")))
    named = set(terms(text_so_far.removesuffix(result.claim.text)))
    return bool(about) and not about & named


def _undecided(verdict: Verdict) -> Verdict:
    certain = {label: float(label is Label.NOT_ENOUGH_INFO) for label in Label}
    return replace(verdict, label=Label.NOT_ENOUGH_INFO, probabilities=certain)


def _at_threshold(verdict: Verdict, threshold: float) -> Verdict:
    shares = verdict.probabilities
    other = max((Label.NOT_ENOUGH_INFO, Label.REFUTES), key=shares.__getitem__)
    return replace(verdict, label=Label.SUPPORTS if shares[Label.SUPPORTS] >= threshold else other)
