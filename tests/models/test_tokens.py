import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from tokenizers import Tokenizer

from fever_pipeline import FeverError
from fever_pipeline.models import unigram
from fever_pipeline.models.spec import DEBERTA, DEBERTA_XSMALL, MDEBERTA, MINILM, EncoderSpec
from fever_pipeline.models.tokens import PairTokenizer, TextTokenizer

ENCODERS = [DEBERTA, DEBERTA_XSMALL, MDEBERTA, MINILM, "cross-encoder/nli-MiniLM2-L6-H768"]
WORDS = [
    "international",
    "isation",
    " ",
    "  ",
    "\n",
    "the",
    "3,500.25",
    "\ufb01",
    "e\u0301",
    "\u2581",
]
TEXTS = st.lists(st.sampled_from(WORDS) | st.text(max_size=6), max_size=12).map("".join)


@pytest.fixture(scope="module", params=ENCODERS)
def spec(request):
    return EncoderSpec.pinned(request.param)


@pytest.fixture(scope="module")
def published(spec):
    tokenizer = Tokenizer.from_file(str(spec.folder() / "tokenizer.json"))
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return tokenizer


@pytest.mark.parametrize("looked_up", [0, 10**9])
def test_tokens_are_those_of_the_published_tokenizer(spec, published, monkeypatch, looked_up):
    monkeypatch.setattr(unigram, "_MOST_LOOKED_UP_CHARACTERS", looked_up)
    ours = TextTokenizer(spec)

    @given(TEXTS)
    @example("\U000f0001\U000f0002 unknown\U000f0001 " + "long" * 40)
    @settings(max_examples=150, derandomize=True, deadline=None)
    def check(text):
        theirs = published.encode(text, add_special_tokens=False)
        assert ours.cut(text, 500, with_offsets=True) == (tuple(theirs.ids), theirs.offsets)

    check()


def test_pairs_are_framed_as_by_the_published_tokenizer(spec, published):
    claim, evidence = "The mill is old.", "It was built in 1790."
    ours = PairTokenizer(spec)([(claim, evidence), (claim, ""), ("", evidence)])
    theirs = published.encode_batch([(evidence, claim), claim, evidence])
    assert [each[:2] for each in ours] == [(tuple(e.ids), tuple(e.type_ids)) for e in theirs]


@pytest.mark.parametrize("looked_up", [0, 10**9])
def test_an_encoders_marks_in_a_text_are_text(spec, published, monkeypatch, looked_up):
    monkeypatch.setattr(unigram, "_MOST_LOOKED_UP_CHARACTERS", looked_up)
    marks = published.get_added_tokens_decoder()
    text = " ".join(f"{mark.content} a{mark.content}b" for mark in marks.values())
    assert marks
    assert marks.keys().isdisjoint(TextTokenizer(spec).cut(text, 5000).ids)


def test_a_short_check_does_not_prepare_the_whole_vocabulary(monkeypatch):
    sizes, prepare = [], unigram.Unigram

    def noted(pieces, unk_id):
        sizes.append(len(pieces))
        return prepare(pieces, unk_id)

    monkeypatch.setattr(unigram, "Unigram", noted)
    tokenizer = TextTokenizer(EncoderSpec.pinned(DEBERTA))
    for _ in range(3000):
        tokenizer.claim("The mill was built in 1790.")
    assert max(sizes[:-1]) < 100
    assert sizes[-1] > 100_000


@pytest.mark.parametrize("fault", ["none", "cut short", "another shape", "no folder"])
def test_a_kept_vocabulary_changes_no_token(tmp_path, monkeypatch, fault):
    monkeypatch.setenv("FEVER_HOME", str(tmp_path))
    spec, text = EncoderSpec.pinned(DEBERTA), "The watermill dates from 1790."
    first = TextTokenizer(spec).claim(text)
    (kept,) = (tmp_path / "vocabularies").iterdir()
    whole = kept.read_bytes()
    if fault == "no folder":
        monkeypatch.setenv("FEVER_HOME", str(kept / "home"))
    elif fault != "none":
        kept.write_bytes(whole[:9999] if fault == "cut short" else b"[1]")
    assert TextTokenizer(spec).claim(text) == first
    assert kept.read_bytes() == whole


def test_evidence_is_cut_and_the_claim_never():
    tokenize = PairTokenizer(EncoderSpec.pinned(MINILM))
    short, long = tokenize([("yes", ""), ("yes " * 400, "no " * 5000)])
    _, yes, _ = short.ids
    assert long.ids.count(yes) == 400
    assert len(long.ids) <= 512
    with pytest.raises(FeverError, match="limit is 448"):
        tokenize([("yes " * 500, "no")])
