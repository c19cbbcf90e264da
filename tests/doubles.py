"""Cheap stages for tests of the plumbing. They go in by the real plug-in route."""

import os
import signal
import time
from pathlib import Path

from fever_pipeline import Label, Sentence, Verdict


class Stages:
    """All three stages. The environment can slow them, log their work, or kill them once."""

    def __init__(self, fingerprint="double"):
        self.fingerprint = fingerprint
        self.calls = []

    def retrieve(self, claims):
        self.calls += [("retrieve", claim.text) for claim in claims]
        return [[claim.text.split()[0]] for claim in claims]

    def select(self, claims, pages):
        self.calls += [("select", claim.text) for claim in claims]
        return [[Sentence(page, 0, f"About {page}.", 1.0, page) for page in ids] for ids in pages]

    def verify(self, claims, evidence):
        return [self._verdict(c.text, given) for c, given in zip(claims, evidence, strict=True)]

    def _verdict(self, claim, evidence):
        self.calls.append(("verify", claim))
        time.sleep(float(os.environ.get("DOUBLE_DELAY", 0)))
        if log := os.environ.get("DOUBLE_LOG"):
            with Path(log).open("a") as file:
                file.write(f"{os.getpid()} {claim}\n")
        if (fuse := os.environ.get("DOUBLE_FUSE")) and "Claim 40 " in claim and Path(fuse).exists():
            Path(fuse).unlink()
            os.kill(os.getpid(), signal.SIGKILL)
        label = Label.REFUTES if "not" in claim.split() else Label.SUPPORTS
        label = label if evidence else Label.NOT_ENOUGH_INFO
        return Verdict(label, {each: 0.8 if each is label else 0.1 for each in Label})


class Variables:
    """A retriever that answers with the environment variables that a claim names."""

    fingerprint = "variables"

    def retrieve(self, claims):
        return [[os.environ.get(name, "") for name in claim.text.split()] for claim in claims]


class EvenRanker:
    """Gives every sentence one score, and notes what it reads."""

    fingerprint = "even"

    def __init__(self, score):
        self.score, self.read = score, []

    def scores(self, groups):
        self.read += (text for group in groups for _, text in group)
        return [[self.score] * len(group) for group in groups]
