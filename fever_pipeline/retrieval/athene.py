"""The paper's stage 1: Athene's entity linking (Hanselowski et al. 2018)."""

import os
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from fever_pipeline.core.digest import digest
from fever_pipeline.core.errors import FeverError
from fever_pipeline.core.records import Claim
from fever_pipeline.corpus.index import Index
from fever_pipeline.corpus.pages import page_id, split_title
from fever_pipeline.corpus.wiki.corpus import WikiCorpus
from fever_pipeline.retrieval.wiki_linker import stored_pages
from fever_pipeline.text.normal_forms import stems
from fever_pipeline.text.settings import in_setting

if TYPE_CHECKING:
    from spacy.language import Language

_HITS = 7


class AtheneRetriever:
    def __init__(self, wiki: WikiCorpus, index: Index | None) -> None:
        self._wiki = wiki
        self._index = index
        self._model = os.environ.get("FEVER_SPACY_MODEL") or "en_core_web_sm"

    @property
    def fingerprint(self) -> str:
        index = self._index and self._index.fingerprint
        return digest("athene", 1, self._model, self._wiki.fingerprint, index)

    def retrieve(self, claims: Sequence[Claim]) -> list[list[str]]:
        return [self._pages(in_setting(claim)) for claim in claims]

    def mentions(self, claim: str) -> list[str]:
        """Every noun phrase, the words before the main verb, and the whole claim."""
        parse = self._parser(claim)
        root = next(token for token in parse if token.dep_ == "ROOT")
        verb = min([root.i, *(child.i for child in root.lefts if child.dep_ in ("aux", "auxpass"))])
        found = [parse[:verb].text, *(phrase.text for phrase in parse.noun_chunks), claim]
        return [mention for mention in dict.fromkeys(found) if mention]

    def _pages(self, claim: str) -> list[str]:
        mentions, claimed = self.mentions(claim), set(_stems(claim))
        titles = list(self._wiki.resolve(mentions).values())
        for mention in mentions:
            for title in self._wiki.search(mention, _HITS):
                name = _stems(split_title(title)[0])
                if name and claimed.issuperset(name):
                    titles.append(title)
        titles = list(dict.fromkeys(titles))
        if self._index:
            return [page.id for page in stored_pages(titles, self._index)]
        return list(map(page_id, titles))

    @cached_property
    def _parser(self) -> "Language":
        import spacy

        try:
            return spacy.load(self._model, exclude=["ner", "lemmatizer"])
        except OSError as error:
            raise FeverError(
                f"The athene retriever needs the spaCy model {self._model}. "
                "Install it with `python -m spacy download en_core_web_sm`."
            ) from error


def _stems(text: str) -> list[str]:
    return stems(text.replace(".", ""))
