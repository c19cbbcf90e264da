"""`fever train recipe`: a model's whole training, from one file."""

import shlex
import subprocess
import sys
import tomllib
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Exit, Option

from fever_pipeline.core.errors import FeverError


def recipe(
    file: Annotated[Path, Argument(metavar="FILE", help="A recipe, such as recipes/default.toml.")],
    *,
    out: Annotated[Path, Option(metavar="DIR", help="Gets a model folder for each step.")],
    path: Annotated[
        list[str] | None,
        Option(metavar="NAME=PATH", help="What {NAME} stands for in the recipe. May be repeated."),
    ] = None,
    show: Annotated[bool, Option("--show", help="Print the commands, and run none.")] = False,
) -> None:
    """Run each step of a recipe. The same command resumes, and skips the steps that are done."""
    places = {"out": str(out), "here": str(file.parent)}
    places |= {name: value for name, _, value in (each.partition("=") for each in path or ())}
    try:
        steps = [
            _arguments(step, places) for step in tomllib.loads(file.read_text("utf-8"))["step"]
        ]
    except (tomllib.TOMLDecodeError, KeyError, TypeError, AttributeError, ValueError) as error:
        raise FeverError(
            f"{file} is no recipe ({error}). Give each [[step]] a `train`, its `files` and `flags`."
        ) from error
    for arguments in steps:
        folder = arguments[arguments.index("--out") + 1] if "--out" in arguments else None
        if folder and Path(folder, "config.json").exists():
            continue
        print(shlex.join(["fever", *arguments]), file=sys.stdout if show else sys.stderr)
        # A process for each step, since accelerate keeps its settings for a process's life.
        command = [sys.executable, "-m", "fever_pipeline", *arguments]
        if not show and (status := subprocess.run(command, check=False).returncode):
            raise Exit(status)


def _arguments(step: dict[str, Any], places: dict[str, str]) -> list[str]:
    arguments = ["train", step["train"], *step["files"]]
    for name, given in step["flags"].items():
        for value in given if isinstance(given, list) else [given]:
            mix = isinstance(value, dict) and ",".join(f"{k}={n}" for k, n in value.items())
            arguments += [f"--{name}"] if value is True else [f"--{name}", mix or str(value)]
    try:
        return [each.format(**places) for each in arguments]
    except KeyError as error:
        name = error.args[0]
        raise FeverError(f"The recipe needs {{{name}}}. Add --path {name}=FOLDER.") from error
