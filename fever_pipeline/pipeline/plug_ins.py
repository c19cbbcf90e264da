"""Stages of the user's own: objects, classes, and factories named `module:factory`."""

import importlib
import inspect
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from fever_pipeline.core.batching import as_list
from fever_pipeline.core.errors import FeverError
from fever_pipeline.core.records import Sentence
from fever_pipeline.corpus.pages import PageSource
from fever_pipeline.pipeline.cached_stages import Stage

Factory = Callable[..., Any]


class _Corpus:
    """The public `Corpus`."""

    def __init__(self, source: PageSource) -> None:
        self._source = source

    def search(self, text: str, limit: int = 5) -> list[str]:
        return self._source.matching(text, limit)

    def sentences(self, pages: str | Sequence[str]) -> list[Sentence]:
        found = self._source.pages(as_list(pages))
        return [page.sentence(line) for page in found for line in page.lines]


def is_plug_in(choice: str | Path) -> bool:
    if isinstance(choice, Path) or Path(choice).exists():
        return False
    module, _, factory = choice.partition(":")
    return all(name.isidentifier() for name in (*module.split("."), factory))


def plug_in(choice: Any, protocol: Any, corpus: Callable[[], PageSource]) -> Stage[Any]:
    """Make the stage if `choice` is a factory, and check that it keeps the `protocol`."""
    stage, source = choice, None
    if isinstance(choice, str | type) or inspect.isfunction(choice):
        factory = _imported(choice) if isinstance(choice, str) else choice
        needed = required_parameters(factory)
        if needed not in ([], ["corpus"]):
            raise FeverError(
                f"The stage {choice} needs the arguments {', '.join(needed)}. A factory takes "
                "none, or one named `corpus`."
            )
        source = corpus() if needed else None
        stage = factory(corpus=_Corpus(source)) if source else factory()
    if not isinstance(stage, protocol):
        raise FeverError(
            f"{type(stage).__name__} is not a {protocol.__name__}. Give it a `fingerprint` and the "
            f"method that fever_pipeline.{protocol.__name__} describes."
        )
    load = getattr(stage, "load", None)
    return Stage(stage, source, load if callable(load) and not required_parameters(load) else None)


def required_parameters(function: Callable[..., Any]) -> list[str]:
    try:
        parameters = inspect.signature(function).parameters.values()
    except ValueError:  # Some built-in callables have no signature.
        return []
    open_ended = (inspect.Parameter.VAR_POSITIONAL, inspect.Parameter.VAR_KEYWORD)
    return [p.name for p in parameters if p.default is p.empty and p.kind not in open_ended]


def _imported(name: str) -> Any:
    module, _, factory = name.partition(":")
    try:
        return getattr(importlib.import_module(module), factory)
    except (ImportError, AttributeError) as error:
        raise FeverError(
            f"Cannot load the stage {name} ({error}). Install its module or put it on PYTHONPATH."
        ) from error


def runs_users_code(*stages: str | Path) -> bool:
    """For stages by their names. The athene retriever runs the user's spaCy model."""
    return "athene" in stages or any(map(is_plug_in, stages))
