"""Running the real command, and reading what it wrote."""

import json
import subprocess
import sys
import time
from pathlib import Path

from fever_pipeline.formats.schema import ClaimRow

ROOT = Path(__file__).parent.parent
DEMO_CLAIMS = ROOT / "data/demo-claims.jsonl"
FIXTURES = Path(__file__).parent / "fixtures"
CASES = FIXTURES / "cases"
FEVER = [sys.executable, "-m", "fever_pipeline"]
CHEAP_MODELS = ["--selector", "tests.doubles:Stages", "--verifier", "tests.doubles:Stages"]
CHEAP = ["--retriever", "tests.doubles:Stages", *CHEAP_MODELS]


def fever(*arguments, status=0, **options):
    done = subprocess.run(
        [*FEVER, *map(str, arguments)], capture_output=True, text=True, timeout=600, **options
    )
    assert done.returncode == status, done.stderr
    assert "Traceback" not in done.stderr
    return done


def refusal(*arguments, **options):
    """The one line that a failing command ends with."""
    last = fever(*arguments, status=2, **options).stderr.strip().splitlines()[-1]
    assert last.startswith("Error: ")
    return last


def start(*arguments, **options):
    return subprocess.Popen(
        [*FEVER, *map(str, arguments)], stderr=subprocess.PIPE, text=True, **options
    )


def wait_until(condition, process=None):
    deadline = time.monotonic() + 300
    while not (value := condition()):
        assert process is None or process.poll() is None, process.stderr.read()
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return value


def claim_row(result):
    return ClaimRow.of_result(result).row()


def read_rows(path):
    with Path(path).open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def write_rows(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    return path


def numbered_claims(path, count):
    return write_rows(path, ({"id": n, "claim": f"Claim {n} is here."} for n in range(count)))
