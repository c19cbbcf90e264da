"""A dump of any size in FEVER's format, with the slice's real pages inside it.

It is hard in the ways the real one is. Text is Zipf-distributed over the slice's vocabulary. Every
frequent word and word pair is a title. Each real title has up to 30 namesakes, which open by
naming themselves. Like the real one, it averages 4.6 sentences and 1.3 KB a page.
"""

import json
import random
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise
from pathlib import Path
from typing import Any

import numpy as np

from fever_pipeline.corpus.pages import page_id, page_title, split_title

FILES = 109
_NAMESAKES = 30
_SENTENCE_WORDS = (10, 30)
_MEAN_SENTENCES = 4.6
_LINKS = 2
_KINDS = [
    "film",
    "album",
    "song",
    "band",
    "novel",
    "TV series",
    "play",
    "video game",
    "musician",
    "footballer",
    "politician",
    "actor",
    "singer",
    "writer",
    "book",
    "magazine",
    "ship",
    "comics",
    "disambiguation",
    "soundtrack",
    "EP",
    "company",
    "character",
    "musical",
    "opera",
    *(f"{year} film" for year in range(1950, 2017, 6)),
]


def generate(real: Sequence[dict[str, Any]], pages: int, folder: Path) -> None:
    tokens = [token for page in real for token in page["text"].split()]
    vocabulary = [word for word, _ in Counter(tokens).most_common()]
    titles = list(islice(_titles(real, tokens, vocabulary), pages - len(real)))
    random.Random(0).shuffle(titles)
    draw = np.random.default_rng(0)
    words = np.array(vocabulary, object)
    odds = 1 / np.arange(1, len(words) + 1)
    # Drawing from a table of ranks is many times faster than searching the distribution.
    ranks = np.repeat(
        np.arange(len(words), dtype=np.int32), np.rint(odds / odds[-1] * 4).astype(int)
    )
    folder.mkdir(parents=True, exist_ok=True)
    for part in range(FILES):
        its_titles = titles[part::FILES]
        counts = draw.geometric(1 / _MEAN_SENTENCES, len(its_titles))
        ends = np.cumsum(draw.integers(*_SENTENCE_WORDS, counts.sum())).tolist()
        text = words[ranks[draw.integers(len(ranks), size=ends[-1])]].tolist()
        sentences = (text[start:end] for start, end in pairwise([0, *ends]))
        with (folder / f"wiki-{part + 1:03}.jsonl").open("w", encoding="utf-8") as file:
            file.writelines(json.dumps(page) + "\n" for page in real[part::FILES])
            for title, count in zip(its_titles, counts.tolist(), strict=True):
                file.write(json.dumps(_page(title, list(islice(sentences, count)))) + "\n")


def _page(title: str, sentences: list[list[str]]) -> dict[str, str]:
    name, kind = split_title(title)
    texts = [" ".join(words) + " ." for words in sentences]
    texts[0] = f"{name} is a {kind} {texts[0]}"
    rows = [
        f"{number}\t{text}\t" + "\t".join(words[: 2 * _LINKS])
        for number, (text, words) in enumerate(zip(texts, sentences, strict=True))
    ]
    return {
        "id": page_id(title),
        "text": " ".join(texts),
        "lines": "\n".join([*rows, f"{len(rows)}\t"]),
    }


def _titles(
    real: Sequence[dict[str, Any]], tokens: list[str], vocabulary: list[str]
) -> Iterator[str]:
    """Distinct titles, the hardest kinds first, so that a small dump has them too."""
    real_titles = [page_title(page["id"]) for page in real]
    draw = random.Random(0)
    words = [word for word in vocabulary if word.isalpha()]

    def candidates() -> Iterator[str]:
        for name in dict.fromkeys(split_title(title)[0] for title in real_titles):
            yield name
            yield from (
                f"{name} ({kind})" for kind in draw.sample(_KINDS, draw.randint(0, _NAMESAKES))
            )
        yield from words
        pairs = Counter(pair for pair in pairwise(tokens) if all(map(str.isalpha, pair)))
        yield from (" ".join(pair) for pair, _ in pairs.most_common())
        while True:
            ranks = (int(len(words) * draw.random() ** 3) for _ in range(draw.randint(2, 3)))
            yield " ".join(words[rank].capitalize() for rank in ranks)

    taken = set(real_titles)
    for candidate in candidates():
        if (title := candidate[0].upper() + candidate[1:]) not in taken:
            taken.add(title)
            yield title
