"""Seeded property tests."""

import re
import tempfile
import unicodedata
from pathlib import Path

from hypothesis import assume, given, settings
from hypothesis import strategies as st

from fever_pipeline import Claim, FeverError, Label
from fever_pipeline.corpus.pages import Line, page_id, page_title
from fever_pipeline.corpus.wikipedia import parse_lines
from fever_pipeline.formats import parsers
from fever_pipeline.formats.claim_file import ClaimFile, ReadOptions
from fever_pipeline.formats.output import write_rows
from fever_pipeline.scoring.figures import figures
from fever_pipeline.scoring.gold import Gold
from fever_pipeline.scoring.prediction import Outcome, Prediction

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=120)
cell = st.text(st.characters(codec="utf-8", exclude_characters="\t\n"), min_size=1).filter(
    str.strip
)


@seeded
@given(
    st.text(
        st.sampled_from("aé\u0301 ():-'/東") | st.characters(codec="utf-8", exclude_characters="_")
    )
)
def test_page_ids_round_trip(title):
    # FEVER's ids cannot tell a colon from a title that spells its escape out.
    assume(not re.search("-(COLON|[LR][RSC]B)-", title))
    identifier = page_id(title)
    assert page_title(identifier) == unicodedata.normalize("NFC", title)
    assert unicodedata.is_normalized("NFD", identifier)
    assert not set(identifier) & set("():")


@seeded
@given(
    st.dictionaries(st.integers(0, 999), st.tuples(cell | st.just(""), st.lists(cell, max_size=3)))
)
def test_lines_keep_their_numbers_and_links(rows):
    text = "\nno number\n".join(
        "\t".join([str(n), s, *(f"a\t{link}" for link in links)]) for n, (s, links) in rows.items()
    )
    assert parse_lines(text) == [Line(n, s, links) for n, (s, links) in rows.items() if s]


@seeded
@given(st.text("012²\t\n a"))
def test_any_lines_parse_to_distinct_sentences(text):
    lines = parse_lines(text)
    assert len({line.number for line in lines}) == len(lines)
    assert all(line.text.strip() for line in lines)


@seeded
@given(
    st.lists(
        st.text('aé東 ,;"\n\t=+@{[', min_size=1).map(str.strip).filter(bool), min_size=1, max_size=4
    ),
    st.sampled_from(["jsonl", "json", "csv", "tsv", "xlsx", "csv.gz"]),
)
def test_what_is_written_is_read_back(texts, suffix):
    claims = [Claim(f"0{n}", text) for n, text in enumerate(texts)]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / f"claims.{suffix}"
        write_rows(path, ({"id": claim.id, "claim": claim.text} for claim in claims), [])
        assert [claim for _, claim in ClaimFile(path, parsers.claim, ReadOptions())] == claims


@seeded
@given(
    st.lists(
        st.sampled_from(
            [b"claim", b"id", b"{", b"}", b"[", b"]", b'"', b":", b",", b"\n", b"1", b"\xff\xfe"]
        )
        | st.binary(max_size=3)
    ),
    st.sampled_from(["jsonl", "csv", "txt"]),
)
def test_any_bytes_are_read_or_refused_by_name(parts, suffix):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / f"claims.{suffix}"
        path.write_bytes(b"".join(parts))
        try:
            assert all(
                claim.text.strip() for _, claim in ClaimFile(path, parsers.claim, ReadOptions())
            )
        except FeverError as error:
            assert path.name in str(error)


pointers = st.tuples(st.sampled_from("AB"), st.integers(0, 2))
groups = st.lists(st.frozensets(pointers, min_size=1, max_size=2), min_size=1, max_size=2)


@seeded
@given(
    st.lists(
        st.tuples(
            st.sampled_from(Label), groups, st.sampled_from(Label), st.lists(pointers, max_size=8)
        ),
        min_size=1,
    )
)
def test_scores_equal_a_plain_count_in_any_order(rows):
    claim = Claim(0, "")
    scored = [
        Outcome(
            Gold(claim, gold, tuple(sets) * (gold is not Label.NOT_ENOUGH_INFO)),
            Prediction(claim, said, tuple(found)),
        )
        for gold, sets, said, found in rows
    ]
    strict = sum(
        gold == said
        and (gold is Label.NOT_ENOUGH_INFO or any(all(p in found[:5] for p in s) for s in sets))
        for gold, sets, said, found in rows
    )
    result = figures(scored)
    assert result == figures(scored[::-1])
    assert result["fever_score"] == strict / len(rows) <= result["label_accuracy"]
