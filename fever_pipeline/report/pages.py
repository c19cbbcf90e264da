"""Self-contained HTML pages. Everything that a user or a corpus wrote is escaped."""

import hashlib
from base64 import b64encode
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from fever_pipeline.answers.finish import NOT_YET
from fever_pipeline.core.records import LABELS
from fever_pipeline.report import marking, wording
from fever_pipeline.report.evidence import is_routing_flat, shown_evidence, surroundings
from fever_pipeline.report.findings import SIGNS, Findings, citation, percent
from fever_pipeline.report.links import line_anchor, served_link, source_link
from fever_pipeline.text.normal_forms import whole_characters

_TEMPLATES = Path(__file__).parent / "templates"
_SCRIPTS = Path(__file__).parent / "scripts"


class _Script(NamedTuple):
    """A page's policy lets only the script with this `hash` run."""

    code: str
    hash: str


@cache
def _script(*names: str) -> _Script:
    code = "".join((_SCRIPTS / f"{name}.js").read_text("utf-8") for name in ("page", *names))
    return _Script(code, b64encode(hashlib.sha256(code.encode()).digest()).decode())


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(_TEMPLATES),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    helpers: list[Any] = [citation, is_routing_flat, shown_evidence, surroundings]
    helpers += [line_anchor, served_link, source_link, wording.is_hesitant, wording.meaning]
    helpers += [marking.formatted, marking.pieces, marking.replacement]
    helpers += [marking.source_pieces, marking.source_words]
    environment.globals |= {
        "signs": SIGNS,
        "not_yet": NOT_YET,
        "labels": LABELS,
        "script_of": _script,
    }
    environment.globals |= {helper.__name__: helper for helper in helpers}
    environment.filters |= {"percent": percent, "vars": vars}
    return environment


def render(template: str, **values: Any) -> str:
    return "".join(rendered(template, **values))


def rendered(template: str, **values: Any) -> Iterator[str]:
    return map(whole_characters, _environment().get_template(template).generate(**values))


def fragment(macro: str, *arguments: Any) -> str:
    """One element of the review screen, which takes the place of the one with its id."""
    draw = getattr(_environment().get_template("review.html").module, macro)
    return whole_characters(str(draw(*arguments)).strip())


def check_page(findings: Findings) -> str:
    return render("check.html", findings=findings)
