"""Check claims against Wikipedia or your own documents.

The names below are the public API. Every submodule is internal, and may change.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from fever_pipeline.core import privacy as _privacy
from fever_pipeline.core.errors import FeverError
from fever_pipeline.core.records import (
    Answer,
    Citation,
    Claim,
    Excerpt,
    Explanation,
    Label,
    Misquote,
    Outcome,
    Result,
    Sentence,
    Setting,
    Span,
    Stance,
    Statement,
    TextResult,
    Verdict,
)
from fever_pipeline.core.stages import Corpus, Explainer, Retriever, Selector, Verifier

if TYPE_CHECKING:
    from fever_pipeline.corpus.indexing import build_index
    from fever_pipeline.corpus.wiki.settings import Wiki
    from fever_pipeline.pipeline.pipeline import Pipeline

__all__ = [
    "Answer",
    "Citation",
    "Claim",
    "Corpus",
    "Excerpt",
    "Explainer",
    "Explanation",
    "FeverError",
    "Label",
    "Misquote",
    "Outcome",
    "Pipeline",
    "Result",
    "Retriever",
    "Selector",
    "Sentence",
    "Setting",
    "Span",
    "Stance",
    "Statement",
    "TextResult",
    "Verdict",
    "Verifier",
    "Wiki",
    "build_index",
]

# Here, so that it also holds in a worker, whichever module that imports first.
_privacy.switch_off_telemetry()

# Imported on first use, so that `fever --help` starts at once.
_LAZY = {
    "Pipeline": "pipeline.pipeline",
    "Wiki": "corpus.wiki.settings",
    "build_index": "corpus.indexing",
}


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_LAZY[name]}"), name)
