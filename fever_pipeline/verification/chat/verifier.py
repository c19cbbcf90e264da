"""A request for each claim. Whatever is not a whole, readable verdict is a failure."""

import json
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Any

from fever_pipeline.core.digest import digest
from fever_pipeline.core.errors import FeverError
from fever_pipeline.core.records import Claim, Sentence, Verdict
from fever_pipeline.text.claims import estimated_tokens
from fever_pipeline.verification.chat import prompt
from fever_pipeline.verification.chat.client import ChatClient
from fever_pipeline.verification.pointing import whole_sentence
from fever_pipeline.verification.reading import fitting
from fever_pipeline.verification.verdicts import NO_EVIDENCE, for_given, verdict_of

_REQUESTS_AT_ONCE = 4
# With the rest of the prompt, this is well inside the 4,096 tokens at which Ollama cuts one.
_EVIDENCE_TOKENS = 2000
_LONGEST_SENTENCE = 2000


class ChatVerifier:
    """It is its own `Room`."""

    sentences = 48

    def __init__(self, address: str, model: str | None) -> None:
        self._client = ChatClient(address)
        if not model:
            raise FeverError("A chat server needs its model's name. Add --verifier-model NAME.")
        self._model = model
        self.fingerprint = digest("chat", 1, self._client.address, model, prompt.INSTRUCTIONS)

    def verify(
        self, claims: Sequence[Claim], evidence: Sequence[Sequence[Sentence]]
    ) -> list[Verdict]:
        with ThreadPoolExecutor(_REQUESTS_AT_ONCE) as pool:
            return list(pool.map(self._verdict, claims, evidence))

    def tokens_beside(self, claim: Claim) -> int:
        return _EVIDENCE_TOKENS

    def tokens(self, evidence: Sequence[Sentence]) -> int:
        return sum(estimated_tokens(each.titled_text) for each in evidence)

    def _verdict(self, claim: Claim, given: Sequence[Sentence]) -> Verdict:
        if not (sentences := [each for each in given if each.text]):
            return NO_EVIDENCE
        read = [sentences[i] for i in fitting(claim, sentences, self)]
        cut = [replace(each, text=each.text[:_LONGEST_SENTENCE]) for each in read]
        asked = prompt.request(self._model, claim, cut)
        reply = self._client.complete(asked)
        try:
            self._check_whole(asked, reply)
            choice = reply["choices"][0]
            said = json.loads(choice["message"]["content"])
            tokens = (choice.get("logprobs") or {}).get("content") or ()
            verdict = verdict_of(prompt.shares(said["verdict"], tokens))
        except (LookupError, TypeError, ValueError, AttributeError, OverflowError):
            fix = "Use a server that keeps to a JSON schema, and a model that follows instructions"
            raise self._client.failure("gave no verdict", fix, json.dumps(reply)) from None
        number = said["sentence"] if said.get("sentence") in range(1, len(read) + 1) else 1
        says = whole_sentence(read, int(number) - 1)
        return for_given(replace(verdict, source_says=says), read, given)

    def _check_whole(self, asked: dict[str, Any], reply: Any) -> None:
        choice, failure = reply["choices"][0], self._client.failure
        if choice["message"].get("refusal") or choice.get("finish_reason") == "content_filter":
            raise failure("refused to judge a claim", "Use another model")
        if choice.get("finish_reason") == "length":
            raise failure("broke off its reply", "Use a larger context, and switch off thinking")
        # No tokenizer makes fewer tokens than there are words.
        words = sum(len(message["content"].split()) for message in asked["messages"])
        if 0 < ((reply.get("usage") or {}).get("prompt_tokens") or 0) < words:
            raise failure("cut the prompt short", "Give it a context of 4,096 tokens")
