"""Whether a part of a text asserts anything. A small model says; when in doubt, it does."""

import re
from collections.abc import Sequence

from fever_pipeline.models.folder import MODELS, ModelFolder
from fever_pipeline.models.ranker import Ranker
from fever_pipeline.models.runtime import Runtime
from fever_pipeline.models.spec import Pair
from fever_pipeline.statements.parts import Part, Role
from fever_pipeline.text.normal_forms import shortened

SHIPPED_MODEL = MODELS / "assertions"
# As a logit: a part is passed over only below a probability of about a quarter.
_ASSERTS_FROM = -1.0
_MARKS = {Role.ITEM: "- ", Role.HEADING: "# ", Role.LEAD_IN: "> ", Role.REFERENCE: "@ "}
_TURN = re.compile(r"[,;] (?:but|however,?|although|though|yet) |; ")
_FIGURE = re.compile(r"(?i)(?<!passage )(?<!document )(?<![\w\[])\d+")
_REPLY_WORDS = 3
_CHARACTERS = 300


def model_input(words: str, role: Role, question: str) -> Pair:
    """Only a word or two, such as "Sure!", need the question to tell what they are."""
    asked = shortened(question, _CHARACTERS) if len(words.split()) <= _REPLY_WORDS else ""
    return _MARKS.get(role, "") + shortened(words, _CHARACTERS), asked


class Assertions:
    def __init__(self, runtime: Runtime) -> None:
        self._model = Ranker.shared(ModelFolder.open(SHIPPED_MODEL, "assertions"), runtime)
        self.fingerprint = self._model.fingerprint

    def load(self) -> None:
        self._model.scores([[model_input("Hello.", Role.SENTENCE, "")]])

    def are_made(self, parts: Sequence[Part]) -> list[bool]:
        """A refusal may go on into a claim, so each clause is asked about too."""
        inputs = [[] if _surely_asserts(part) else _inputs(part) for part in parts]
        return [max(own, default=0.0) >= _ASSERTS_FROM for own in self._model.scores(inputs)]


def _inputs(part: Part) -> list[Pair]:
    clauses = _TURN.split(part.words)[1:] if part.role in (Role.SENTENCE, Role.ITEM) else []
    whole = model_input(part.words, part.role, part.setting.question)
    return [whole, *(model_input(each, Role.SENTENCE, "") for each in clauses if each)]


def _surely_asserts(part: Part) -> bool:
    """A table's row does, and so does a sentence that brings in a figure of its own."""
    if part.role not in (Role.SENTENCE, Role.ITEM):
        return part.role is Role.ROW
    asked = set(_FIGURE.findall(part.setting.question))
    return len(part.words) > _CHARACTERS or not asked.issuperset(_FIGURE.findall(part.words))
