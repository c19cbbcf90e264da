"""The baseline for speed: what a user would write instead of installing fever-pipeline.

BM25Okapi over all pages, 3 pages, MiniLM on all of their sentences in one batch, and DeBERTa's own
classifier on the best five joined; torch in float32, a claim at a time.
"""

import re
from pathlib import Path

import torch
import typer
from rank_bm25 import BM25Okapi
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from benchmarks.harness import read, write
from fever_pipeline.corpus.treebank import restore
from fever_pipeline.corpus.wikipedia import fever_page
from fever_pipeline.models.spec import DEBERTA, MINILM, EncoderSpec

LABELS = {"entailment": "SUPPORTS", "contradiction": "REFUTES", "neutral": "NOT ENOUGH INFO"}


def words(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())


class Classifier:
    def __init__(self, name: str, device: str) -> None:
        folder = EncoderSpec.pinned(name).folder()
        self.tokenizer = AutoTokenizer.from_pretrained(folder)
        self.model = AutoModelForSequenceClassification.from_pretrained(
            folder, dtype=torch.float32
        ).to(device)

    @torch.inference_mode()
    def __call__(self, firsts: list[str], seconds: list[str]) -> torch.Tensor:
        batch = self.tokenizer(
            firsts, seconds, padding=True, truncation=True, max_length=512, return_tensors="pt"
        )
        logits: torch.Tensor = self.model(**batch.to(self.model.device)).logits
        return logits


def main(dump: Path, claims: Path, out: Path, device: str = "cpu") -> None:
    pages = [page for record in read(dump) if (page := fever_page(record))]
    bm25 = BM25Okapi([words(" ".join([p.title, *(line.text for line in p.lines)])) for p in pages])
    ranker, judge = Classifier(MINILM, device), Classifier(DEBERTA, device)
    rows = []
    for row in read(claims):
        best_pages = bm25.get_top_n(words(row["claim"]), pages, 3)
        found = [
            (p.id, line.number, f"{p.title}: {restore(line.text)}")
            for p in best_pages
            for line in p.lines
        ]
        scores = ranker([row["claim"]] * len(found), [text for _, _, text in found])[:, 0]
        best = [found[i] for i in scores.argsort(descending=True)[:5].tolist()]
        logits = judge([" ".join(text for _, _, text in best)], [row["claim"]])
        label = LABELS[judge.model.config.id2label[int(logits.argmax())]]
        rows.append(
            {
                "id": row["id"],
                "predicted_label": label,
                "predicted_evidence": [each[:2] for each in best],
            }
        )
    write(out, rows)


if __name__ == "__main__":
    typer.run(main)
