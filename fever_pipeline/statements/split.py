"""Splits a text into its parts. Every word of the text is in one of them."""

import re
from collections.abc import Iterator, Sequence

from fever_pipeline.core.errors import FeverError
from fever_pipeline.core.records import Setting
from fever_pipeline.documents.blocks import Block, Kind
from fever_pipeline.documents.evidence import row_parts
from fever_pipeline.documents.json_records import json_values
from fever_pipeline.documents.pasted import pasted_blocks
from fever_pipeline.statements.asides import without_asides
from fever_pipeline.statements.citation_marks import MARK, SOURCES_LABEL, without_citations
from fever_pipeline.statements.parts import Part, Role
from fever_pipeline.statements.surroundings import BOLD_LEVEL, Surroundings
from fever_pipeline.text.alignment import Aligner
from fever_pipeline.text.claims import claim_problem, has_half_a_character
from fever_pipeline.text.normal_forms import tidy
from fever_pipeline.text.sentences import ends_sentence, split_sentences

_LABEL_WORDS = 8
_OWN_LABEL = re.compile(r"[^:.]{2,60}(?=: )")
_BOLD_OPENING = re.compile(r"(?:\*\*|__|<b>|<strong>)$")
_BOLD_CLOSING = re.compile(r"(?:\*\*|__|</b>|</strong>):?")
_CLAUSE_END = re.compile(
    r"(?<=;) |(?<=,) (?=(?:but|and|while|whereas|although) (?:the|it|its|he|she|they|there)\b)"
)
_NUMBERS_FIRST = re.compile(r"(?:\[\d[\d, ]{0,20}\] ?){1,9}(?![ a-z\[])")
_MARKED_STOP = re.compile(r"(?<=[a-z)%\d][.!?])(?=(?:\[\d[\d, ]{0,20}\]){1,9} [A-Z])")
_FOOTNOTE_MARKS = re.compile(r"(?: ?\[\^\w{1,20}\]){1,9}(?!:)[.!?]?")
_RECORD_END = re.compile(r"(?<=[}\]]),")
_LINK_DEFINITION = re.compile(r"[^\]\n]{0,100}\]: *<?https?://\S+\s*")
YES_OR_NO = re.compile(r"(?i)(?:yes|no|yeah|yep|nope|true|false|correct|incorrect)\W*")


def split(text: str, question: str = "") -> list[Part]:
    if has_half_a_character(text + question):
        raise FeverError("The text holds bytes that are not text. Save or type it as UTF-8.")
    visible, asides = without_asides(text)
    parts = _Splitter(visible, tidy(question)).parts()
    return sorted([*parts, *_not_inside(asides, parts)], key=lambda part: part.start)


class _Splitter:
    def __init__(self, text: str, question: str) -> None:
        self._text = text
        self._question = question
        self._aligner = Aligner(text)
        self._around = Surroundings(question)
        self._is_in_sources = False

    def parts(self) -> list[Part]:
        is_data = json_values(self._text)
        blocks = [Block(Kind.CODE, self._text)] if is_data else list(pasted_blocks(self._text))
        found: list[Part] = []
        for position, block in enumerate(blocks):
            following = blocks[position + 1] if position + 1 < len(blocks) else None
            own = self._of_block(block, following, is_first=not found)
            found += (part for part in own if part.start < part.end)
        return [*found, *self._left_over(found)]

    def _of_block(self, block: Block, following: Block | None, is_first: bool) -> Iterator[Part]:
        words = tidy(block.text)
        if block.kind is Kind.HEADING:
            self._around.start_section(block.level)
            self._is_in_sources = not is_first and bool(SOURCES_LABEL.fullmatch(words))
            # With nothing under it, a heading is all that is said.
            yield self._part(words, Role.HEADING if following else Role.SENTENCE)
            self._around.note_heading(without_citations(words), block.level)
        elif block.kind is Kind.ROW:
            self._around.start_block(block.level + 1, is_item=True)
            said = "; ".join(without_citations(part) for part, _ in row_parts(block))
            yield self._part(words, Role.ROW)._replace(words=said)
        elif block.kind is Kind.CODE and json_values(block.text):
            for record in _RECORD_END.split(words):
                said = (
                    tidy(re.sub(r'[{}\[\]"_]', " ", record)).replace(" :", ":").replace(" ,", ";")
                )
                yield self._part(record.strip(), Role.ROW)._replace(words=said)
        elif block.kind is Kind.CODE:
            yield Part(*self._aligner.find(words), Role.CODE)
        else:
            yield from self._of_prose(block, words, following, is_first)

    def _of_prose(
        self, block: Block, words: str, following: Block | None, is_first: bool
    ) -> Iterator[Part]:
        around, is_item = self._around, block.kind is Kind.ITEM
        around.start_block(block.level, is_item)
        if not is_first and (label := SOURCES_LABEL.match(words)):
            self._is_in_sources = label.end() == len(words)
            yield self._part(words, Role.REFERENCE)
            return
        role = Role.ITEM if is_item else Role.SENTENCE
        if self._is_in_sources or block.kind is Kind.NOTE:
            role = Role.REFERENCE
        sentences = self._sentences(words)
        own_label = _OWN_LABEL.match(sentences[0]) if sentences else None
        for position, sentence in enumerate(sentences):
            part = self._part(sentence, role, own_label[0] if position and own_label else "")
            is_last = position == len(sentences) - 1
            if following and not (position or is_item) and is_last and self._is_bold_label(part):
                around.start_section(BOLD_LEVEL)
                part = part._replace(role=Role.HEADING, setting=around.setting())
                around.note_heading(part.words, BOLD_LEVEL)
            elif following and is_last and _leads_in(part.words, block, following):
                part = part if ends_sentence(part.words) else part._replace(role=Role.LEAD_IN)
                around.note_lead_in(part.words, block.level)
            else:
                around.note_sentence(part.words)
            yield part

    def _sentences(self, words: str) -> list[str]:
        sentences: list[str] = []
        for sentence in (s for piece in _MARKED_STOP.split(words) for s in split_sentences(piece)):
            # With no question to answer, a bare yes or no belongs to what follows it.
            is_bare = sentences and not self._question and YES_OR_NO.fullmatch(sentences[-1])
            # A mark after a full stop belongs to the sentence before it.
            if sentences and (mark := MARK.match(sentence) or _NUMBERS_FIRST.match(sentence)):
                sentences[-1] += f" {mark[0].strip()}"
                sentence = sentence[mark.end() :].strip()
            if not sentence:
                continue
            if is_bare:
                sentences[-1] += f" {sentence}"
            elif claim_problem(sentence):
                sentences += filter(None, _CLAUSE_END.split(sentence))
            else:
                sentences.append(sentence)
        return sentences

    def _part(self, words: str, role: Role, label: str = "") -> Part:
        start, end = self._aligner.find(words)
        if self._text.count("**", start, end) % 2:  # A bold label's opening belongs with it.
            start -= 2 * self._text.endswith("**", 0, start)
        if notes := _FOOTNOTE_MARKS.match(self._text, end):  # The Markdown reader drops them.
            end, words = notes.end(), re.sub(r" (?=[.!?]$)", "", words)
        said = without_citations(words)
        role = role if any(map(str.isalnum, said)) else Role.REFERENCE
        return Part(start, end, role, said, self._around.setting(label))

    def _is_bold_label(self, part: Part) -> bool:
        if len(part.words.split()) > _LABEL_WORDS or ends_sentence(part.words):
            return False
        before = self._text[max(part.start - 8, 0) : part.start]
        written = self._text[part.start : part.end + 10].partition("\n")[0].rstrip()
        closing = _BOLD_CLOSING.search(written)
        return bool(_BOLD_OPENING.search(before) and closing and closing.end() == len(written))

    def _left_over(self, found: Sequence[Part]) -> Iterator[Part]:
        """What the reader of Markdown passed over is checked too, unless it is known to be none of
        the text's claims. A person may well see it, since not every chat renders HTML."""
        after = iter(found)
        following = next(after, None)
        for start, end in self._aligner.uncovered([(each.start, each.end) for each in found]):
            while following and following.start < end:
                following = next(after, None)
            written = self._text[start:end]
            if following and following.role is Role.ROW:
                yield Part(start, end, Role.COLUMN_NAMES)
            else:
                role = Role.REFERENCE if _LINK_DEFINITION.match(written) else Role.SENTENCE
                words = tidy(re.sub(r"<[^<>]*>", " ", written))
                yield Part(start, end, role, words, Setting(self._question))


def _leads_in(words: str, block: Block, following: Block) -> bool:
    opens_a_list = following.kind in (Kind.ROW, Kind.CODE) or following.level > block.level
    if following.kind is Kind.HEADING or not opens_a_list:
        return words.endswith(":")
    is_label = len(words.split()) <= _LABEL_WORDS and not ends_sentence(words)
    return words.endswith(":") or is_label or block.kind is Kind.ITEM


def _not_inside(asides: Sequence[Part], parts: Sequence[Part]) -> Iterator[Part]:
    """Words that are struck out in the middle of a sentence stay in its part."""
    others = iter(sorted(parts, key=lambda part: part.start))
    other = next(others, None)
    for aside in asides:
        while other and other.end <= aside.start:
            other = next(others, None)
        if other is None or aside.end <= other.start:
            yield aside
