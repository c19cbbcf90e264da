"""What a reader keeps in mind while going through a text."""

from fever_pipeline.core.records import Setting
from fever_pipeline.text.normal_forms import shortened
from fever_pipeline.text.settings import has_pronoun

# A setting is copied to every statement under it, so its parts are kept short.
_PART_CHARACTERS = 400
# A bold line of its own is a heading below all others.
BOLD_LEVEL = 7


class Surroundings:
    def __init__(self, question: str) -> None:
        self._question = shortened(question, _PART_CHARACTERS)
        self._headings: dict[int, str] = {}
        self._lead_ins: dict[int, str] = {}
        self._anchor = self._last = ""
        self._before_list: tuple[str, str] | None = None

    def setting(self, label: str = "") -> Setting:
        """`label` is that of the item that the statement is a later sentence of."""
        return Setting(
            self._question,
            tuple(filter(None, [*self._headings.values(), label])),
            shortened(": ".join(self._lead_ins.values()), _PART_CHARACTERS),
            " ".join(dict.fromkeys(filter(None, [self._anchor, self._last]))),
        )

    def start_section(self, level: int) -> None:
        """Forget what a heading of this level ends. A lower level is a higher heading."""
        self._headings = {rank: words for rank, words in self._headings.items() if rank < level}
        self._lead_ins, self._before_list = {}, None
        self._anchor = self._last = ""

    def note_heading(self, words: str, level: int) -> None:
        self._headings[level] = shortened(words.rstrip(":"), _PART_CHARACTERS)

    def start_block(self, depth: int, is_item: bool) -> None:
        """`depth` counts the lists or tables round the block. An item leans on what came before its
        list, and not on the item above it. A bold label holds until its list ends."""
        self._lead_ins = {own: words for own, words in self._lead_ins.items() if own < depth}
        if is_item:
            self._before_list = self._before_list or (self._anchor, self._last)
            self._anchor, self._last = self._before_list
            return
        if self._before_list and not depth:
            self._headings.pop(BOLD_LEVEL, None)
        self._before_list = None

    def note_lead_in(self, words: str, depth: int) -> None:
        self._lead_ins[depth] = shortened(words.rstrip(":"), _PART_CHARACTERS)
        self._last = ""
        self._anchor = self._anchor if has_pronoun(words) else ""

    def note_sentence(self, words: str) -> None:
        """A sentence with a pronoun may be about the last one that had none."""
        self._last = shortened(words, _PART_CHARACTERS)
        if not (self._anchor and has_pronoun(words)):
            self._anchor = self._last
