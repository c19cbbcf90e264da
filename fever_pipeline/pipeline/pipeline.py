"""The public face of the three stages."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from fever_pipeline.core.batching import as_list
from fever_pipeline.core.errors import FeverError
from fever_pipeline.core.records import (
    Answer,
    Claim,
    Context,
    Result,
    Sentence,
    TextResult,
    Verdict,
)
from fever_pipeline.core.stages import Retriever, Selector, Verifier
from fever_pipeline.corpus.context import ContextPages
from fever_pipeline.corpus.query import Query
from fever_pipeline.corpus.wiki.settings import Wiki
from fever_pipeline.pipeline.choices import Choices
from fever_pipeline.pipeline.plug_ins import Factory
from fever_pipeline.pipeline.stage_chain import StageChain

Claims = str | Claim | Iterable[str | Claim]


def _numbered(claims: Claims) -> Iterator[Claim]:
    several = [claims] if isinstance(claims, str | Claim) else claims
    return (c if isinstance(c, Claim) else Claim(n, c) for n, c in enumerate(several, 1))


class Pipeline:
    """Checks claims against an index, a wiki, or with neither the built-in demo corpus.

    A stage is a built-in name, a model folder or hub repository, `module:factory`, or an object.
    A verifier may also be a chat server's address.
    Wherever a list is expected, a bare string is one item.
    Nothing of a context is cached unless `cache_contexts` is set.
    Models load when first needed. Faults that a user can mend raise `FeverError`.
    """

    def __init__(
        self,
        index: str | Path | None = None,
        *,
        wiki: str | Wiki | None = None,
        retriever: str | Retriever | Factory = "linker",
        selector: str | Path | Selector | Factory = "bert",
        verifier: str | Path | Verifier | Factory = "hgrga",
        preset: str = "default",
        device: str = "auto",
        runtime: str = "int8",
        cache: bool = True,
        cache_contexts: bool = False,
        second_look: str | Path | Verifier | Factory | None = None,
        verifier_model: str | None = None,
        verifier_labels: Sequence[str] = (),
        second_look_model: str | None = None,
    ) -> None:
        choices = Choices(
            index,
            wiki,
            retriever,
            selector,
            verifier,
            preset,
            device,
            runtime,
            cache,
            cache_contexts,
            second_look,
            verifier_model,
            tuple(as_list(verifier_labels)),
            second_look_model,
        )
        self._chain = StageChain(choices)

    @property
    def corpus_name(self) -> str:
        """What verdicts are according to, in words."""
        return self._chain.builder.corpus_name

    @property
    def can_explain(self) -> bool:
        return self._chain.can_explain

    def load(self) -> None:
        """Load the stages and their models now, rather than at the first claim."""
        self._chain.load()

    def check(
        self,
        claim: str,
        *,
        explain: bool = False,
        context: Context | None = None,
        question: str | None = None,
    ) -> Result:
        return next(self.run([claim], explain=explain, context=context, question=question))

    def check_text(
        self,
        text: str | Answer,
        context: Context | None = None,
        *,
        question: str | None = None,
        explain: bool = False,
        threshold: float | None = None,
        max_risk: float | None = None,
    ) -> TextResult:
        """Check each statement of a text, which replies to `question` if there was one.

        With a `threshold`, a statement is SUPPORTS when the probability of that is at least so
        high. With `max_risk`, the text is flagged exactly when its risk is higher.
        """
        from fever_pipeline.answers.finish import Rules

        if isinstance(text, Answer) and (context is not None or question):
            raise FeverError("An Answer has its own context and question. Put them in it.")
        answer = text if isinstance(text, Answer) else Answer(text, question or "", context)
        (result,) = self._chain.check_texts([answer], Rules(threshold, max_risk), explain)
        return result

    def run(
        self,
        claims: Claims,
        *,
        explain: bool = False,
        context: Context | None = None,
        question: str | None = None,
    ) -> Iterator[Result]:
        """Stream results in the order of the claims. Strings are given ids from 1.

        A `context` takes the corpus's place: a string, a list of strings or of {"title", "text"},
        or the `Path`s of files. A `question` is one that all the claims reply to.
        """
        pages = None if context is None else ContextPages(context)
        asked = (
            replace(claim, setting=replace(claim.setting, question=question)) if question else claim
            for claim in _numbered(claims)
        )
        return self._chain.results((Query(claim, pages) for claim in asked), explain)

    def retrieve(self, claims: Claims) -> list[tuple[str, ...]]:
        return self._chain.retrieve(list(_numbered(claims)))

    def select(self, claims: Claims, pages: Sequence[Sequence[str]]) -> list[tuple[Sentence, ...]]:
        ids = [as_list(its_pages) for its_pages in as_list(pages)]
        return self._chain.select(list(_numbered(claims)), ids)

    def verify(
        self,
        claims: Claims,
        evidence: Sequence[Sequence[Sentence | str] | Sentence],
        *,
        explain: bool = False,
    ) -> list[Verdict]:
        """Evidence may be your own sentences, as strings."""
        sentences = [
            [
                s if isinstance(s, Sentence) else Sentence("", line, s)
                for line, s in enumerate(as_list(given, Sentence))
            ]
            for given in as_list(evidence)
        ]
        return self._chain.verify(list(_numbered(claims)), sentences, explain)
