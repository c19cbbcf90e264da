"""A run with the models on disk, watched at the level of system calls."""

import os
import re
import shutil
import subprocess

import pytest
from huggingface_hub.constants import HF_HOME

from tests.support import DEMO_CLAIMS, FEVER, fever
from tests.wikis import require

pytestmark = pytest.mark.slow

WRITES = re.compile(r"^\d+ +(?:open\w*\(.*O_(?:WRONLY|RDWR|CREAT)|(?:mkdir|rename|creat)\w*\()")


def test_nothing_is_sent_and_nothing_is_written_elsewhere(
    pipeline, home, exported_models, tmp_path
):
    require(shutil.which("strace"), "strace")
    user, out, trace = tmp_path / "user", tmp_path / "out/verdicts.jsonl", tmp_path / "trace"
    (scratch := user / "tmp").mkdir(parents=True)
    # CI's own variables, and those that this process has set, could switch telemetry off too.
    environment = {name: os.environ[name] for name in ("PATH", "PYTHONPATH", "FEVER_HOME")}
    environment |= {
        "HOME": str(user),
        "TMPDIR": str(scratch),
        "HF_HOME": HF_HOME,
        "PYTHONDONTWRITEBYTECODE": "1",
    }
    watch = ["strace", "-f", "--seccomp-bpf", "-o", trace, "-e", "trace=%file,connect,sendto"]
    subprocess.run([*watch, *FEVER, "run", DEMO_CLAIMS, "--out", out], env=environment, check=True)

    calls = trace.read_text().splitlines()
    assert not [call for call in calls if "AF_INET" in call]
    written = {
        path
        for call in calls
        if WRITES.match(call) and " = -1" not in call
        for path in re.findall(r'"(/.*?)"', call)
    }
    assert str(home / "cache.sqlite") in written
    allowed = tuple(map(str, (home, exported_models, out.parent, scratch, "/dev/")))
    assert [path for path in written if not path.startswith(allowed)] == []
    assert list(user.rglob("*")) == [scratch]


def test_workers_have_telemetry_off(tmp_path):
    names = ["ORT_DISABLE_TELEMETRY", "HF_HUB_DISABLE_TELEMETRY", "RAY_USAGE_STATS_ENABLED"]
    environment = {name: value for name, value in os.environ.items() if name not in names}
    stages = [f"--{kind}=tests.doubles:Stages" for kind in ("selector", "verifier")]
    claim = " ".join(names)
    done = fever(
        "run",
        "-",
        "--engine=ray",
        "--retriever=tests.doubles:Variables",
        *stages,
        input=claim,
        env=environment,
    )
    assert '"predicted_pages": ["1", "1", "0"]' in done.stdout
