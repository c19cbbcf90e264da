"""Other tools' rows, as they write them."""

import csv
import json
from functools import partial

import pyarrow
import pyarrow.parquet
import pytest

from fever_pipeline.corpus.context_items import Passage, context_items
from fever_pipeline.formats.answers import ANSWER_COLUMNS, answer, field_names
from fever_pipeline.formats.claim_file import ClaimFile, ReadOptions
from tests.support import CASES, write_rows

PASSAGES = ["It's red.", "Ice floats."]
CHAT = [
    {"role": "system", "content": PASSAGES[0]},
    {"role": "user", "content": "Hello"},
    {"role": "assistant", "content": "An earlier answer."},
    {"role": "user", "content": [{"type": "text", "text": "Why?"}, {"type": "image_url"}]},
    {"role": "assistant", "content": None, "tool_calls": [{"id": "1"}]},
]
ROWS = {
    "ragas": {"user_input": "Why?", "response": "So.", "retrieved_contexts": PASSAGES},
    "older ragas": {"question": "Why?", "answer": "So.", "contexts": PASSAGES},
    "deepeval": {
        "input": "Why?",
        "actual_output": "So.",
        "context": ["Gold."],
        "retrieval_context": PASSAGES,
    },
    "deepeval, joined": {
        "input": "Why?",
        "actual_output": "So.",
        "retrieval_context": "|".join(PASSAGES),
    },
    "langchain": {
        "question": "Why?",
        "answer": "So.",
        "context": [{"page_content": p} for p in PASSAGES],
    },
    "chat": {
        "messages": [
            *CHAT,
            {"role": "tool", "content": PASSAGES[1]},
            {"role": "assistant", "content": "So."},
        ]
    },
    "chat, results as parts": {
        "messages": [
            *CHAT,
            {"role": "user", "content": [{"type": "tool_result", "content": PASSAGES[1]}]},
            {"role": "assistant", "content": [{"type": "text", "text": "So."}]},
        ]
    },
}


def read(path, names=None, header=ANSWER_COLUMNS):
    ((_, found),) = ClaimFile(path, partial(answer, names=names), ReadOptions(), header)
    return found.question, found.text, [each.text for each in context_items(found.context)]


@pytest.mark.parametrize("name", ROWS)
def test_rows_as_json_and_as_a_table(name, tmp_path):
    with (tmp_path / "a.csv").open("w", newline="") as file:
        cells = [v if isinstance(v, str) else json.dumps(v) for v in ROWS[name].values()]
        csv.writer(file).writerows([ROWS[name], cells])
    for path in (write_rows(tmp_path / "a.jsonl", [ROWS[name]]), tmp_path / "a.csv"):
        assert read(path) == ("Why?", "So.", PASSAGES)


def test_parquet(tmp_path):
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist([ROWS["ragas"]]), tmp_path / "a.parquet")
    assert read(tmp_path / "a.parquet") == ("Why?", "So.", PASSAGES)


@pytest.mark.parametrize("cell", [str(PASSAGES), "[\"It's red.\"\n 'Ice floats.']"])
def test_a_list_as_pandas_writes_it(cell):
    assert answer({"answer": "So.", "context": cell}).context == PASSAGES
    rows = ClaimFile(CASES / "numpy-context.csv", answer, ReadOptions(), ANSWER_COLUMNS)
    assert [len(found.context) for _, found in rows] == [3, 3]


def test_any_other_name_can_be_mapped(tmp_path):
    row = {"Bot Reply": "So.", "trace": {"docs": PASSAGES}, "q": "Why?", "answer": "The gold one."}
    names = field_names(["answer=bot reply", "context=trace.docs", "question=q"])
    assert read(write_rows(tmp_path / "a.jsonl", [row]), names) == ("Why?", "So.", PASSAGES)


def test_a_passage_keeps_its_id_title_and_source():
    document = {"page_content": "A.", "id": 7, "metadata": {"title": "T", "source": "a.md"}}
    assert context_items(document) == [Passage("A.", "T", "7", "a.md")]
