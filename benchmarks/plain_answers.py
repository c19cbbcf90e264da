"""The baseline for an answer's speed: DeBERTa's own classifier in torch float32, with each sentence
against the whole context."""

from benchmarks.plain_script import Classifier
from fever_pipeline.models.spec import DEBERTA
from fever_pipeline.text.sentences import split_sentences


class PlainChecker:
    def __init__(self) -> None:
        self._judge = Classifier(DEBERTA, "cpu")

    def check_text(self, text: str, context: str) -> list[str]:
        # One at a time, which on a CPU is no slower than a batch.
        names = self._judge.model.config.id2label
        return [names[int(self._judge([context], [s]).argmax())] for s in split_sentences(text)]
