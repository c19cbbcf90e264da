"""Flags that several commands share."""

import dataclasses
import functools
import inspect
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from fever_pipeline.core.errors import FeverError
from fever_pipeline.core.records import Label

if TYPE_CHECKING:
    from fever_pipeline.formats.claim_file import ReadOptions
    from fever_pipeline.pipeline.pipeline import Pipeline

AsJson = Annotated[bool, Option("--json", help="Print JSON.")]
Html = Annotated[Path | None, Option(metavar="FILE", help="Also write a self-contained page.")]
Explain = Annotated[
    bool,
    Option(
        "--explain", help="Add each sentence's stance and weight, the attention and the routing."
    ),
]
MinConfidence = Annotated[
    float | None, Option(min=0, max=1, help="Flag verdicts below this probability for review.")
]
FailOn = Annotated[
    list[str] | None,
    Option(
        metavar="LABEL",
        help="Exit with status 1 on this verdict: refutes, nei or supports. May be repeated.",
    ),
]
Threshold = Annotated[
    float | None,
    Option(
        min=0,
        max=1,
        help="A statement is supported at this probability or more. Higher misses fewer errors.",
    ),
]
FAIL_ON_STATUS = 1
Device = Annotated[str, Option(help="auto, cpu, cuda or mps.")]
SelectorChoice = Annotated[
    str, Option(help="bert, untrained, a model folder or hub name, or module:factory.")
]


@dataclass(frozen=True)
class PipelineFlags:
    index: Annotated[Path | None, Option(metavar="DIR", help="A folder made by `fever index`.")] = (
        None
    )
    wiki: Annotated[
        str | None, Option(metavar="API_URL", help="A live MediaWiki; `en` is Wikipedia.")
    ] = None
    contact: Annotated[
        str, Option(envvar="FEVER_CONTACT", help="Your email or URL, for the wiki's operators.")
    ] = ""
    wiki_rate: Annotated[float | None, Option(help="The most requests a minute.")] = None
    wiki_max_age: Annotated[float, Option(help="The most seconds to reuse a wiki's reply.")] = (
        86_400
    )
    wiki_timeout: Annotated[float, Option(help="The most seconds to wait for a reply.")] = 20
    retriever: Annotated[str, Option(help="linker, athene, or module:factory.")] = "linker"
    selector: SelectorChoice = "bert"
    verifier: Annotated[
        str,
        Option(help="hgrga, a preset's model alone, a folder or hub name, or module:factory."),
    ] = "hgrga"
    preset: Annotated[str, Option(help="default, fast or accurate.")] = "default"
    device: Device = "auto"
    runtime: Annotated[str, Option(help="On a CPU: int8, onnx (float32) or torch.")] = "int8"
    no_cache: Annotated[bool, Option("--no-cache", help="Neither read nor write the cache.")] = (
        False
    )

    def settings(self) -> dict[str, Any]:
        """The arguments of `Pipeline`."""
        from fever_pipeline.corpus.wiki.settings import Wiki

        manners = self.contact, self.wiki_rate, self.wiki_max_age, self.wiki_timeout
        same = ("index", "retriever", "selector", "verifier", "preset", "device", "runtime")
        return {name: getattr(self, name) for name in same} | {
            "wiki": None if self.wiki is None else Wiki(self.wiki, *manners),
            "cache": not self.no_cache,
        }

    def pipeline(self) -> "Pipeline":
        from fever_pipeline.pipeline.pipeline import Pipeline
        from fever_pipeline.pipeline.plug_ins import runs_users_code
        from fever_pipeline.text.words import hide_torch_from_spacy

        if not runs_users_code(self.settings()):
            hide_torch_from_spacy()
        return Pipeline(**self.settings())


@dataclass(frozen=True)
class InputFlags:
    claim_column: Annotated[str, Option(help="The column or field that holds the claim.")] = "claim"
    id_column: Annotated[str, Option(help="The column or field that holds the id.")] = "id"
    skip_invalid: Annotated[
        bool, Option("--skip-invalid", help="List bad rows and go on without them.")
    ] = False

    def read_options(self) -> "ReadOptions":
        from fever_pipeline.formats.claim_file import ReadOptions

        return ReadOptions(self.claim_column, self.id_column, self.skip_invalid)


def failing_labels(fail_on: list[str] | None) -> set[Label]:
    from fever_pipeline.formats.fields import RowError, parse_label

    try:
        return {parse_label(label, "--fail-on") for label in fail_on or ()}
    except RowError as error:
        raise FeverError(str(error)) from error


def expand_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Let a command take a dataclass of flags as one parameter, which typer cannot."""
    parameters: list[inspect.Parameter] = []
    groups: dict[str, Any] = {}
    for name, parameter in inspect.signature(command).parameters.items():
        if dataclasses.is_dataclass(parameter.annotation):
            groups[name] = parameter.annotation
            parameters += inspect.signature(groups[name]).parameters.values()
        else:
            parameters.append(parameter)

    @functools.wraps(command)
    def expanded(**values: Any) -> None:
        for name, group in groups.items():
            values[name] = group(**{f.name: values.pop(f.name) for f in dataclasses.fields(group)})
        command(**values)

    keywords = [each.replace(kind=inspect.Parameter.KEYWORD_ONLY) for each in parameters]
    expanded.__signature__ = inspect.Signature(keywords)  # type: ignore[attr-defined]
    expanded.__annotations__ = {each.name: each.annotation for each in keywords}
    return expanded
