"""The manual's commands, run as they are printed."""

import json
import re
import shlex
from xml.etree import ElementTree

import pytest

from tests.support import ROOT, fever, read_rows

pytestmark = pytest.mark.slow


def test_every_command_on_the_chatbot_page(tmp_path):
    manual = (ROOT / "docs/chatbots.md").read_text("utf-8")
    (tmp_path / "data").symlink_to(ROOT / "data")
    commands = re.findall(r"```sh\nfever (.*)\n```", manual)
    assert len(commands) == manual.count("```sh") == 5
    audit, score, _, _, compare = (
        fever(*shlex.split(each, comments=True), status=int("# fails" in each), cwd=tmp_path)
        for each in commands
    )
    assert "16 answers" in audit.stderr
    assert "--max-risk" in score.stdout.splitlines()[-1]
    assert "beyond chance" in compare.stderr
    for row in read_rows(tmp_path / "strict.jsonl"):
        assert (row["outcome"] in ("refuted", "unsupported")) is ((row["risk"] or 0) > 0.8)
    flagged = json.loads((tmp_path / "summary.json").read_text())["flagged"]
    assert len(ElementTree.parse(tmp_path / "junit.xml").findall(".//failure")) == flagged >= 5
    assert "<u>" in (tmp_path / "review.html").read_text("utf-8")
    assert "<svg" in (tmp_path / "score.html").read_text("utf-8")
    exec(re.search(r"```python\n(.*?)```", manual, re.S)[1], {})
