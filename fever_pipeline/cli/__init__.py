"""The `fever` command. Each command imports what it needs when it runs."""

import errno
import functools
import logging
import os
import signal
import sys
import traceback
from collections.abc import Callable, Mapping
from importlib import import_module

import typer

from fever_pipeline.cli.options import expand_groups
from fever_pipeline.core.errors import FeverError
from fever_pipeline.core.garbage import collect_seldom
from fever_pipeline.report.terminal import printable

ERROR_STATUS = 2
_BROKEN_PIPE_STATUS = 141
# Each command, and the module that has it.
_COMMANDS = {
    "check": "check",
    "audit": "audit",
    "index": "index",
    **dict.fromkeys(("run", "retrieve", "select", "verify"), "stages"),
    "score": "score",
    "download": "download",
    "serve": "serve",
}
_TRAIN_COMMANDS = {
    **dict.fromkeys(("selector", "verifier", "calibration"), "train"),
    "recipe": "recipe",
    "ablation": "train",
}
_CACHE_COMMANDS = dict.fromkeys(("info", "clear"), "cache")
_SYSTEM_FIXES = {
    errno.ENOSPC: "Free some disk space, and run the command again",
    errno.EDQUOT: "Free some disk space, and run the command again",
    errno.EFBIG: "Write to a disk that takes larger files",
}


def _ending_quietly(command: Callable[..., None]) -> Callable[..., None]:
    """When the reader of the output has gone, as `head` does, stop as other Unix tools do."""

    @functools.wraps(command)
    def run(**values: object) -> None:
        try:
            try:
                command(**values)
            finally:
                sys.stdout.flush()
        except BrokenPipeError:
            # Python flushes again at exit, and would complain.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            sys.exit(_BROKEN_PIPE_STATUS)

    return run


def _group(help_text: str, commands: Mapping[str, str]) -> typer.Typer:
    group = typer.Typer(
        help=help_text,
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
    )
    # Without a callback, typer would take a lone command for the whole program.
    group.callback()(lambda: None)
    for name, module in commands.items():
        command = getattr(import_module(f"{__name__}.{module}"), name)
        group.command()(_ending_quietly(expand_groups(command)))
    return group


def program(asked: str = "") -> typer.Typer:
    """With only the command that is `asked` for, if one is: setting up all would slow its start."""
    purpose = "Check claims against Wikipedia or your own documents, and see the evidence."
    if asked in _COMMANDS:
        return _group(purpose, {asked: _COMMANDS[asked]})
    app = _group(purpose, _COMMANDS)
    training = "Train a selector or a verifier, fit a calibration, or rerun the paper's ablation."
    app.add_typer(_group(training, _TRAIN_COMMANDS), name="train")
    caching = "Look at or empty the cache of stage results."
    app.add_typer(_group(caching, _CACHE_COMMANDS), name="cache")
    return app


class _Notices(logging.Handler):
    """The library's log, a line each on standard error, clear of any progress bar."""

    def emit(self, record: logging.LogRecord) -> None:
        from tqdm import tqdm

        tqdm.write(printable(record.getMessage()), file=sys.stderr)


def main() -> None:
    collect_seldom()
    log = logging.getLogger("fever_pipeline")
    log.setLevel(logging.INFO)
    log.addHandler(_Notices())
    log.propagate = False
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")  # type: ignore[union-attr]
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        program(*sys.argv[1:2])(prog_name="fever")
    except FeverError as error:
        _fail(str(error))
    except OSError as error:
        fix = _SYSTEM_FIXES.get(error.errno or 0, "Check the path and its permissions")
        where = f" ({error.filename})" if error.filename else ""
        _fail(f"{error.strerror or error}{where}. {fix}.")
    except Exception:
        # Python's own status would be 1, which says that a gate was not passed.
        traceback.print_exc()
        sys.exit(ERROR_STATUS)


def _fail(message: str) -> None:
    print(f"Error: {printable(message)}", file=sys.stderr)
    sys.exit(ERROR_STATUS)
