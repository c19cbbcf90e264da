"""Coverage-guided fuzzing of our own parsers, outside CI. Only FeverError may come out.

pip install atheris
python -m tests.fuzz claims|dump|pointers -max_total_time=600
"""

import io
import json
import logging
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["fever_pipeline"]):
    from fever_pipeline import FeverError
    from fever_pipeline.corpus.record_pages import record_pages, streamed_rows
    from fever_pipeline.corpus.treebank import restore
    from fever_pipeline.formats import parsers
    from fever_pipeline.formats.claim_file import ClaimFile, ReadOptions
    from fever_pipeline.scoring import parsers as scoring

FOLDER = tempfile.TemporaryDirectory()
SEEDS = {
    "claims": [
        b'\0{"id": 1, "claim": "A.", "sentences": ["B."]}',
        b'\1id,claim\n1,"A."\n',
        b"\2A, b.\n",
    ],
    "dump": [
        rb'{"id": "A", "lines": "0\tA -LRB- b .\tb\tB"}',
        b'{"namespace": 0, "title": "A", "text": "B.", "redirect": [{"namespace": 0}]}',
        b'{"_id": 1, "title": "A", "text": ["B. C."]}',
    ],
    "pointers": [b'[[[1, 2, "A", 0]]]', b'[["A", 0]]', b'[{"text": "A.", "line": 1}]'],
}


def read(name, content, *parses):
    path = Path(FOLDER.name, name)
    path.write_bytes(content)
    for parse in parses:
        with suppress(FeverError):
            list(ClaimFile(path, parse, ReadOptions()))


def claims(data):
    suffix = ("jsonl", "csv", "txt", "tsv", "json")[sum(data[:1]) % 5]
    read(f"claims.{suffix}", data[1:], parsers.claim, parsers.with_sentences)


def dump(data):
    with suppress(FeverError):
        rows = streamed_rows(io.StringIO(data.decode(errors="replace")))
        for page in record_pages(rows, "dump", ""):
            for line in page.lines:
                restore(line.text)


def pointers(data):
    row = json.dumps({"claim": "A.", "label": "SUPPORTS", "predicted_label": "NEI"})[:-1].encode()
    for field in (b"evidence", b"predicted_evidence", b"predicted_pages", b"sentences"):
        read("rows.jsonl", b'%s, "%s": %s}' % (row, field, data), scoring.gold, scoring.prediction)


if __name__ == "__main__":
    logging.disable()
    target, corpus = sys.argv.pop(1), Path(FOLDER.name, "corpus")
    corpus.mkdir()
    for number, seed in enumerate(SEEDS[target]):
        (corpus / str(number)).write_bytes(seed)
    atheris.Setup([*sys.argv, str(corpus)], globals()[target])
    atheris.Fuzz()
