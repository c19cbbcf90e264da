"""An article or a chatbot's answer as claims, a sentence each."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from fever_pipeline.core.errors import FeverError
from fever_pipeline.text.claims import claim_problem
from fever_pipeline.text.sentences import split_sentences
from fever_pipeline.text.words import english

_MARKDOWN_HEADING = re.compile(r"#{1,6}\s+(.*)|\*\*([^*]*[^*.!])\*\*:?$")
_LIST_MARK = re.compile(r"(?:[-*+\u2022>]|\d{1,3}[.)])\s+")
_RULE = re.compile(r"[-=*_]{3,}")
_INLINE_MARKS = re.compile(r"\[([^\[\]]+)\]\(https?://[^)\s]+\)|\*\*|__|`|\[\d+\]")
_ENDING = re.compile(r"[.!?]['\")\]\u201d\u2019]*$")
_QUESTION = re.compile(r"\?!?['\")\]]*$")
_PRONOUN = re.compile(r"(?:(He|She|It|They)('s)?|(His|Her|Its|Their))(?![\w'-])")
_EMPTY_IT = re.compile(r"It(?:'s| is| was| seems| has been) (?:\w+ ){1,2}(?:that|to) ")
_OPENING_PHRASE = re.compile(
    r"(?:In|On|At|By|After|Before|During|Since|Today|However|Later|Born|According)\b[^,]{0,60}, "
)
_NAME_PARTICLES = ("of", "the", "de", "da", "van", "von", "der", "and", "-", ".")
_HEADING_WORDS = 10
_VERBS = frozenset(["is", "are", "was", "were", "has", "have", "had"])


@dataclass(frozen=True)
class Piece:
    """A sentence or heading as written, with the `claim` that it makes or why it is `skipped`."""

    text: str
    paragraph: int
    claim: str | None = None
    skipped: str | None = None


def pieces(text: str) -> list[Piece]:
    found = []
    subject = None
    for number, (kind, paragraph) in enumerate(_paragraphs(text)):
        if kind != "prose":
            found.append(Piece(paragraph, number, skipped=kind))
            if kind == "heading" and (named := _subject(paragraph, needs_verb=False)):
                subject = named
            continue
        for sentence in split_sentences(paragraph):
            if reason := _reason_to_skip(sentence):
                found.append(Piece(sentence, number, skipped=reason))
                continue
            found.append(Piece(sentence, number, _with_subject(sentence, subject)))
            if not _PRONOUN.match(sentence):
                subject = _subject(sentence, needs_verb=True) or subject
    return found


def claims_of(found: Sequence[Piece]) -> list[str]:
    if claims := [piece.claim for piece in found if piece.claim]:
        return claims
    raise FeverError("The text has no statement to check. Give it at least one whole sentence.")


def _paragraphs(text: str) -> Iterator[tuple[str, str]]:
    """(heading, code or prose; its text), with Markdown's marks taken off."""
    blocks: list[tuple[str, str]] = []
    in_code = is_open = False
    for line in map(str.strip, text.splitlines()):
        heading, item = _MARKDOWN_HEADING.match(line), _LIST_MARK.match(line)
        if line.startswith("```"):
            in_code = not in_code
        elif not line or _RULE.fullmatch(line):
            pass
        elif in_code:
            blocks.append(("code", line))
        elif heading:
            blocks.append(("heading", heading[1] or heading[2] or ""))
        else:
            if item:
                blocks.append(("item", line[item.end() :]))
            elif is_open and not (line[0].isupper() and _is_heading(blocks[-1][1])):
                blocks[-1] = blocks[-1][0], f"{blocks[-1][1]} {line}"
            else:
                blocks.append(("prose", line))
            is_open = True
            continue
        is_open = False
    for kind, block in blocks:
        plain = block if kind == "code" else _INLINE_MARKS.sub(lambda match: match[1] or "", block)
        if kind == "prose" and len(blocks) > 1 and _is_heading(plain):
            yield "heading", plain
        elif plain.strip():
            yield "prose" if kind == "item" else kind, plain


def _is_heading(line: str) -> bool:
    words = line.split()
    return len(words) <= _HEADING_WORDS and not _ENDING.search(line) and not _VERBS & set(words)


def _reason_to_skip(sentence: str) -> str | None:
    if _QUESTION.search(sentence):
        return "question"
    if sentence.endswith(":") or len(sentence.split()) < 2:
        return "not a statement"
    return "too long" if claim_problem(sentence) else None


def _with_subject(sentence: str, subject: str | None) -> str:
    pronoun = _PRONOUN.match(sentence)
    if not (pronoun and subject) or _EMPTY_IT.match(sentence):
        return sentence
    resolved = subject + ("'s" if pronoun[2] or pronoun[3] else "") + sentence[pronoun.end() :]
    return sentence if claim_problem(resolved) else resolved


def _subject(sentence: str, needs_verb: bool) -> str | None:
    """The name that a sentence opens with, after any phrase such as 'In 1903,'."""
    opening = _OPENING_PHRASE.match(sentence)
    tokens = english().tokenizer(sentence[opening.end() if opening else 0 :])
    end = 0
    for token in tokens:
        if token.text[0].isupper() or (end and token.text.isdigit()):
            end = token.i + 1
        elif not (end and token.text in _NAME_PARTICLES):
            break
    if end == 1 and tokens[0].text == "The" and len(tokens) > 2 and needs_verb:
        # "The blue whale is ...": a common noun phrase ends at its verb.
        end = next((token.i for token in tokens[2:5] if token.text in _VERBS), 1)
    is_whole_heading = needs_verb or end == len(tokens)
    return (
        tokens[:end].text if is_whole_heading and not all(t.is_stop for t in tokens[:end]) else None
    )
