"""The files and folders of a context."""

from collections.abc import Callable, Sequence
from pathlib import Path

from fever_pipeline.core.errors import FeverError
from fever_pipeline.core.records import Answer
from fever_pipeline.corpus.pages import Page
from fever_pipeline.corpus.sources import (
    NoSourceError,
    SkippedError,
    SourceFile,
    file_pages,
    source_files,
)
from fever_pipeline.formats.decoding import decode


def context_pages(
    paths: Sequence[Path], note_gap: Callable[[str], None], answer: Answer | None
) -> list[Page]:
    """A file that cannot be read is noted, and the others still serve. With none left, or with a
    folder that gives nothing, it is an error: every verdict would be NOT ENOUGH INFO."""
    pages: list[Page] = []
    read: list[Path] = []
    reasons: dict[Path, str] = {}
    for file in source_files(paths):
        try:
            pages += source_pages(file, note_gap, answer)
            read.append(file.path.resolve())
        except (SkippedError, FeverError) as error:
            reasons[file.path] = f"Cannot read {file.path}: {error}"
            is_missed = not isinstance(error, NoSourceError) or file.is_named
            if is_missed and not _is_the_text(file, answer):
                note_gap(reasons[file.path])
    for path in paths:
        is_empty = not any(each.is_relative_to(path.resolve()) for each in read)
        if is_empty and (path.is_dir() or not pages):
            why = next((each for file, each in reasons.items() if file.is_relative_to(path)), "")
            nothing = f"The folder {path} has nothing to check against. {why or 'Add the sources.'}"
            raise FeverError(nothing if path.is_dir() else why)
    return pages


def source_pages(
    file: SourceFile, note_gap: Callable[[str], None], answer: Answer | None
) -> list[Page]:
    if _is_the_text(file, answer):
        raise NoSourceError("it is the text that is being checked. Give the sources of that text.")
    return list(file_pages(file, lambda gap: note_gap(f"In {file.path}, {gap}."), lambda _: None))


def _is_the_text(file: SourceFile, answer: Answer | None) -> bool:
    """Its own file, or a copy that was only found in a folder. One that is named is taken as
    meant."""
    if answer is None or not file.path.is_file():
        return False
    if answer.path and answer.path.exists() and file.path.samefile(answer.path):
        return True
    # No encoding takes more than four bytes for a character.
    if file.is_named or file.path.stat().st_size > 4 * len(answer.text) + 100:
        return False
    try:
        return decode(file.path.read_bytes(), file.name).split() == answer.text.split()
    except FeverError:
        return False
