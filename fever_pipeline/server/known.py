"""Results that the page holds already, so the server keeps none and checks nothing twice."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict
from typing import Any

from pydantic import TypeAdapter, ValidationError

from fever_pipeline.answers.check import Check
from fever_pipeline.core.digest import digest
from fever_pipeline.core.records import Result
from fever_pipeline.corpus.query import Query

_RESULT = TypeAdapter(Result)


class Known:
    """Fills a check with the results that still hold: those of the same statement, in the same
    setting, from the same sources and models."""

    def __init__(self, check: Check, given: Mapping[str, Any], fingerprint: str) -> None:
        self._check = check
        self._keys = [_key(query, fingerprint) for query in check.queries]
        self._unsent: dict[str, Result] = {}
        self.missing: list[int] = []
        self.has_outdated = not given.keys() <= set(self._keys)
        for position, key in enumerate(self._keys):
            with suppress(KeyError, ValidationError):
                self.put(position, _RESULT.validate_python(given[key]))
                continue
            self.missing.append(position)

    def put(self, position: int, result: Result) -> None:
        self._check.put(position, result)
        self._unsent[self._keys[position]] = result

    def news(self) -> dict[str, Result]:
        """The results since the last call, by key."""
        news, self._unsent = self._unsent, {}
        return news


def as_json(results: Mapping[str, Result]) -> dict[str, Any]:
    return {key: _RESULT.dump_python(each, mode="json") for key, each in results.items()}


def _key(query: Query, fingerprint: str) -> str:
    sources = query.context and query.context.fingerprint
    return digest(fingerprint, sources, query.claim.text, asdict(query.claim.setting))[:24]
