import pytest

from fever_pipeline.text.sentences import sentence_spans, split_sentences


@pytest.mark.parametrize(
    "sentences",
    [
        ["It is approx. 900 metres tall.", "See No. 5 in the U.S. Code, e.g. Part Two."],
        [
            'He said "Stop."',
            "Then he left (at once.)",
            "It was late.[1]",
            "We slept.[2][3]",
            "Good.",
        ],
        ['A stray " quote.', "Another sentence.", 'And " one more.', "The end."],
        ['"Why?" she asked.', "Acme Inc. sells it for 2.5 dollars.", "mod_dir is a module."],
        [
            "Table 1. Results by year",
        ],
        ["Zo\u00eb \U0001f600 came.", "She left."],
    ],
)
def test_sentences_are_whole_and_apart(sentences):
    assert split_sentences(" ".join(sentences)) == sentences
    assert split_sentences(" ".join(sentences).replace(" ", "\n")) == sentences


def test_a_text_longer_than_a_window_loses_nothing():
    sentences = [f"Pump {n} is approx. {n} years old." for n in range(3000)]
    text = " ".join(sentences)
    assert [text[start:end] for start, end in sentence_spans(text)] == sentences
