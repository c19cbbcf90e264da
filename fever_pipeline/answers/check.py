"""One text's check, from its plan to its result. Every command and route checks a text by this."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from fever_pipeline.answers.citations import Citable, passage_groups, with_citations
from fever_pipeline.answers.finish import Rules, finish
from fever_pipeline.answers.plan import Plan
from fever_pipeline.core.records import Result, TextResult
from fever_pipeline.corpus.context import ContextPages
from fever_pipeline.corpus.query import Query


class Check:
    """Run its `queries`, and `add` their results in order, or `put` each in its place. The first
    are one for each claim of the plan, and the rest are for citations."""

    def __init__(
        self,
        plan: Plan,
        context: ContextPages | None,
        checked_against: str,
        risk_of: Callable[[Sequence[float]], float],
        rules: Rules,
    ) -> None:
        self.plan = plan
        self.context = context
        self._checked_against = checked_against
        self._risk_of = risk_of
        self.rules = rules
        self._results: dict[int, Result] = {}
        citable = Citable(plan.answer)
        self._cited = [citable.cited(p.statement.text) if p.claim else [] for p in plan.parts]
        self._groups = [passage_groups(cited, citable.count) for cited in self._cited]
        self.queries = [Query(claim, context, plan.answer.path) for claim in plan.claims]
        self._claim_count = len(self.queries)
        self.queries += (
            Query(part.claim, context.only(group))
            for part, groups in zip(plan.parts, self._groups, strict=True)
            for group in groups
            if part.claim and context
        )

    @property
    def is_done(self) -> bool:
        return len(self._results) == len(self.queries)

    def add(self, results: Iterable[Result]) -> None:
        for result in results:
            self.put(len(self._results), result)

    def put(self, position: int, result: Result) -> None:
        is_ordered = self.context is not None
        self._results[position] = result if is_ordered else result.deciding_first()

    def result(self) -> TextResult:
        """So far. Until it `is_done`, some statements are unchecked and none has citations."""
        own = list(map(self._results.get, range(self._claim_count)))
        whole = finish(self.plan, own, self.rules, self._risk_of, self.context is not None)
        statements = whole.statements
        if self.is_done:
            again = (self._results[i] for i in range(self._claim_count, len(self.queries)))
            statements = tuple(
                with_citations(statement, cited, {group: next(again) for group in groups})
                for statement, cited, groups in zip(
                    statements, self._cited, self._groups, strict=True
                )
            )
        gaps = tuple(self.context.gaps) if self.context else ()
        return replace(
            whole, statements=statements, checked_against=self._checked_against, gaps=gaps
        )
