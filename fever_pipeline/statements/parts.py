"""What a text is split into."""

from enum import StrEnum
from typing import NamedTuple

from fever_pipeline.core.records import Setting


class Role(StrEnum):
    """What a part is in its text. The same words may assert something in one role and not in
    another: "Paris" is an answer as an item, and a topic as a heading."""

    SENTENCE = "sentence"
    ITEM = "item"
    ROW = "row"
    HEADING = "heading"
    LEAD_IN = "lead-in"
    REFERENCE = "reference"
    # No claim is made in these.
    CODE = "code"
    COLUMN_NAMES = "column names"
    REASONING = "reasoning"
    STRUCK_OUT = "struck out"
    COMMENT = "comment"


class Part(NamedTuple):
    """It stands at `start:end` of the text. `words` are its own without markup or citation marks,
    and are empty in a role that makes no claim."""

    start: int
    end: int
    role: Role
    words: str = ""
    setting: Setting = Setting()
