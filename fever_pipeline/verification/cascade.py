"""A small verifier reads every claim, and a larger one only those that it is unsure of."""

from collections.abc import Sequence

from fever_pipeline.core.digest import digest
from fever_pipeline.core.records import Claim, Sentence, Verdict
from fever_pipeline.verification.verifier import HgrgaVerifier


class Cascade:
    """The first model's verdict stands from the confidence `sure_from`. A verdict, its
    probabilities and its explanation are all one model's."""

    def __init__(self, first: HgrgaVerifier, second: HgrgaVerifier, sure_from: float) -> None:
        self._first, self._second, self._sure_from = first, second, sure_from
        self.fingerprint = digest("cascade", 1, first.fingerprint, second.fingerprint, sure_from)

    def load(self) -> None:
        self._first.load()
        self._second.load()

    def verify(
        self, claims: Sequence[Claim], evidence: Sequence[Sequence[Sentence]]
    ) -> list[Verdict]:
        return self._decided(claims, evidence, explain=False)

    def explain(
        self, claims: Sequence[Claim], evidence: Sequence[Sequence[Sentence]]
    ) -> list[Verdict]:
        return self._decided(claims, evidence, explain=True)

    def _decided(
        self, claims: Sequence[Claim], evidence: Sequence[Sequence[Sentence]], explain: bool
    ) -> list[Verdict]:
        verdicts = dict(enumerate(self._first.verify(claims, evidence)))
        sure = [i for i, verdict in verdicts.items() if verdict.confidence >= self._sure_from]
        unsure = sorted(verdicts.keys() - sure)
        work = [(self._second.verify, unsure)]
        if explain:
            work = [(self._first.explain, sure), (self._second.explain, unsure)]
        for judge, positions in work:
            if positions:
                given = [claims[i] for i in positions], [evidence[i] for i in positions]
                verdicts.update(zip(positions, judge(*given), strict=True))
        return list(verdicts.values())
