"""Words, as spaCy finds them."""

import sys
import threading
from functools import cache
from importlib.abc import MetaPathFinder
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from spacy.language import Language

_this_thread = threading.local()


class _TorchHider(MetaPathFinder):
    def find_spec(self, name: str, *_: object, **__: object) -> None:
        if name == "torch" and getattr(_this_thread, "imports_spacy", False):
            raise ModuleNotFoundError(name)


@cache
def hide_torch_from_spacy() -> None:
    """spaCy imports torch if it can, which takes half of a check's time. It cannot run a torch
    model afterwards, so this is only for processes in which no user's code runs."""
    sys.meta_path.insert(0, _TorchHider())


@cache
def english() -> "Language":
    """spaCy's rule-based tokenizer, which needs no downloaded model."""
    _this_thread.imports_spacy = True
    try:
        import spacy
    finally:
        _this_thread.imports_spacy = False

    language = spacy.blank("en")
    # spaCy's default limit guards the memory of a parser, and there is none here.
    language.max_length = 1 << 30
    return language
