"""Flags that several commands share."""

import dataclasses
import functools
import inspect
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

if TYPE_CHECKING:
    from fever_pipeline.answers.finish import Rules
    from fever_pipeline.formats.claim_file import ReadOptions
    from fever_pipeline.pipeline.choices import Choices
    from fever_pipeline.pipeline.stage_chain import StageChain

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
        Option(
            help="hgrga, a preset's name, a folder or hub name, a chat server's address, or "
            "module:factory."
        ),
    ] = "hgrga"
    verifier_model: Annotated[
        str | None, Option(metavar="NAME", help="The model to ask a chat server for.")
    ] = None
    verifier_labels: Annotated[
        str,
        Option(
            metavar="A,B[,C]", help="What a classifier's labels mean, if their names do not say."
        ),
    ] = ""
    second_look: Annotated[
        str | None, Option(metavar="MODEL", help="Another verifier, for the doubtful claims.")
    ] = None
    second_look_model: Annotated[
        str | None, Option(metavar="NAME", help="Its chat model, if not --verifier-model.")
    ] = None
    preset: Annotated[str, Option(help="default, fast, accurate or multilingual.")] = "default"
    device: Device = "auto"
    runtime: Annotated[str, Option(help="On a CPU: int8, onnx (float32) or torch.")] = "int8"
    no_cache: Annotated[bool, Option("--no-cache", help="Neither read nor write the cache.")] = (
        False
    )
    cache_contexts: Annotated[
        bool, Option("--cache-contexts", help="Let the cache keep evidence from contexts too.")
    ] = False

    def choices(self) -> "Choices":
        from fever_pipeline.corpus.wiki.settings import Wiki
        from fever_pipeline.pipeline.choices import Choices

        limits = self.wiki_rate, self.wiki_max_age, self.wiki_timeout
        wiki = None if self.wiki is None else Wiki(self.wiki, self.contact, *limits)
        alike: dict[str, Any] = {
            f.name: vars(self).get(f.name) for f in dataclasses.fields(Choices)
        }
        labels = tuple(filter(None, self.verifier_labels.split(",")))
        own: dict[str, Any] = {"wiki": wiki, "cache": not self.no_cache, "verifier_labels": labels}
        return Choices(**alike | own)

    def chain(self) -> "StageChain":
        from fever_pipeline.pipeline.stage_chain import StageChain

        return StageChain(self.choices())

    def inputs(self) -> list[Path]:
        """What no output may replace: the index, the files that it was made from, and models."""
        from fever_pipeline.corpus.index import Index

        models = filter(None, (self.selector, self.verifier, self.second_look))
        folders = [Path(each) for each in models if Path(each).is_dir()]
        return [*folders, *([self.index, *Index(self.index).source_files()] if self.index else [])]


@dataclass(frozen=True)
class RuleFlags:
    threshold: Annotated[
        float | None,
        Option(
            min=0,
            max=1,
            help="A statement is supported at this probability or more. Higher misses fewer "
            "errors.",
        ),
    ] = None
    max_risk: Annotated[
        float | None,
        Option(
            min=0, max=1, help="Flag a text exactly when its risk is higher. See `fever score`."
        ),
    ] = None

    def rules(self) -> "Rules":
        from fever_pipeline.answers.finish import Rules

        return Rules(self.threshold, self.max_risk)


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
