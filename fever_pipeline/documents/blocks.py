"""The document model: every reader gives the same few blocks, each with its place."""

from collections.abc import Iterable, Sequence
from enum import Enum, auto
from typing import NamedTuple

# Inside a block's text, these mark where the source goes on to its next line or page.
LINE_BREAK, PAGE_BREAK = "\n", "\f"
# Parts the paragraphs of a table's cell.
CELL_BREAK = "\u2029"


class Kind(Enum):
    HEADING = auto()
    PARAGRAPH = auto()
    ITEM = auto()
    ROW = auto()
    NOTE = auto()
    CODE = auto()
    SHEET = auto()


class Block(NamedTuple):
    """`line` and `page` count from 1, and are 0 where the format has none.

    `level` is a heading's rank (lower is higher), or the number of lists round any other block.
    A row has `cells` of (column, value), and its table's `caption`. A sheet opens with a block
    whose `caption` is its name, and whose text is that too if someone chose it.
    """

    kind: Kind
    text: str
    line: int = 0
    page: int = 0
    level: int = 0
    cells: Sequence[tuple[str, str]] = ()
    caption: str = ""


class Document(NamedTuple):
    """`title` is one that the file declares. `gaps` name what could not be read."""

    blocks: Iterable[Block]
    title: str = ""
    gaps: Sequence[str] = ()
    page_word: str = "page"
