"""What a person says of a statement, having read the evidence."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from fever_pipeline.core.digest import digest
from fever_pipeline.core.records import Setting, Statement


@dataclass(frozen=True)
class Mark:
    verdict: Literal["fine", "wrong", ""] = ""
    note: str = ""


def mark_keys(statements: Sequence[Statement], scope: str) -> list[str]:
    """A statement keeps its key, and so its mark, while the text around it is edited."""
    seen: Counter[str] = Counter()
    keys = []
    for part in statements:
        seen[part.text] += 1
        setting = part.result.claim.setting if part.result else Setting()
        identity = part.text, seen[part.text], setting.question, setting.headings
        keys.append(digest(scope, identity)[:16])
    return keys
