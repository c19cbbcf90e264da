"""Lists from what callers pass: streams cut into batches, and lone items."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any, TypeVar

Item = TypeVar("Item")


def batched(items: Iterable[Item], size: int) -> Iterator[list[Item]]:
    remaining = iter(items)
    while batch := list(islice(remaining, size)):
        yield batch


def as_list(items: Any, *lone: type) -> list[Any]:
    """A list of the items. A string, or a value of one of the `lone` types, is a single item."""
    return [items] if isinstance(items, (str, *lone)) else list(items)
