"""Real processes, killed part-way."""

import hashlib
import os
import re
import resource
import signal
import subprocess
import sys

import pytest

from fever_pipeline import FeverError, build_index
from fever_pipeline.corpus.download import Published, download
from fever_pipeline.corpus.index import Index
from tests.support import (
    CHEAP,
    fever,
    numbered_claims,
    refusal,
    start,
    wait_until,
    write_rows,
)

pytestmark = pytest.mark.slow

SIGNALS = [signal.SIGINT, signal.SIGTERM, signal.SIGKILL]
CONTENT = bytes(range(256)) * 2048
FILE = Published("claims.jsonl", len(CONTENT), hashlib.sha256(CONTENT).hexdigest())


def stop(process, how):
    process.send_signal(how)
    assert "Traceback" not in process.communicate()[1]
    assert process.returncode != 0


@pytest.mark.parametrize("how", SIGNALS)
def test_run_carries_on(how, tmp_path):
    claims, out, log = (
        numbered_claims(tmp_path / "claims.jsonl", 200),
        tmp_path / "out.jsonl",
        tmp_path / "log",
    )
    log.touch()
    environment = os.environ | {"DOUBLE_LOG": str(log)}
    process = start("run", claims, *CHEAP, "--out", out, env=environment | {"DOUBLE_DELAY": "0.02"})
    wait_until(lambda: log.read_text().count("\n") > 50, process)
    stop(process, how)
    assert not out.exists()
    assert how == signal.SIGKILL or not list(tmp_path.glob(".*"))
    fever("run", claims, *CHEAP, "--out", out, env=environment)
    assert log.read_text().count("\n") <= 200 + 16
    assert out.read_text() == fever("run", claims, *CHEAP, "--no-cache").stdout
    assert not list(tmp_path.glob(".*"))


@pytest.mark.parametrize("how", SIGNALS)
def test_an_older_index_stays_whole(how, tmp_path):
    def dump(name, count):
        return write_rows(
            tmp_path / name, ({"id": f"{name}{n}", "lines": "0\tA page ."} for n in range(count))
        )

    index = tmp_path / "index"
    build_index(dump("old.jsonl", 1), index)
    process = start("index", dump("new.jsonl", 40_000), "--out", index)
    wait_until(lambda: len(list(index.glob("pages-*/search"))) == 2, process)
    stop(process, how)
    assert Index(index).pages(["old.jsonl0"])[0].lines[0].text == "A page."
    assert build_index(tmp_path / "new.jsonl", index) == 40_000
    assert len(list(index.glob("pages-*"))) == 1


def test_a_full_disk_leaves_no_output(tmp_path):
    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (30_000, 30_000))

    claims, out = numbered_claims(tmp_path / "claims.jsonl", 300), tmp_path / "out.jsonl"
    assert "too large" in refusal(
        "run", claims, *CHEAP, "--no-cache", "--out", out, preexec_fn=small_disk
    )
    assert list(tmp_path.iterdir()) == [claims]
    pages = write_rows(
        tmp_path / "pages.jsonl", ({"id": f"P{n}", "lines": "0\tA ."} for n in range(5000))
    )
    assert "disk has room" in refusal(
        "index", pages, "--out", tmp_path / "index", preexec_fn=small_disk
    )
    assert not (tmp_path / "index/index.json").exists()
    if os.path.exists("/dev/full"):  # noqa: PTH110
        assert "Free some disk space" in refusal("run", claims, *CHEAP, "--out", "/dev/full")


def serve_range(request):
    offset = int(request.headers.get("Range", "bytes=0-")[6:-1])
    request.answer(206 if offset else 200, CONTENT[offset:])


@pytest.mark.parametrize("how", SIGNALS)
def test_download_resumes(how, stub_server, tmp_path):
    def half_then_stall(request):
        request.answer(200, CONTENT[: len(CONTENT) // 2], {"Content-Length": len(CONTENT)})
        stub_server.ended.wait()

    stub_server.replies = [half_then_stall, serve_range]
    # The real command, told the size and checksum of this test's file.
    code = "from fever_pipeline import cli; from fever_pipeline.corpus import download as d; "
    code += f"d.FILES['dev'] = d.{FILE!r}; cli.main()"
    command = [
        sys.executable,
        "-c",
        code,
        "download",
        "dev",
        "--base-url",
        stub_server.url,
        "--out",
        tmp_path,
    ]
    process = subprocess.Popen(command, stderr=subprocess.PIPE, text=True)
    wait_until(lambda: any(path.stat().st_size for path in tmp_path.glob("*.partial")), process)
    stop(process, how)
    assert not (tmp_path / FILE.name).exists()
    subprocess.run(command, check=True)
    assert (tmp_path / FILE.name).read_bytes() == CONTENT
    assert stub_server.seen[1].headers["Range"] != "bytes=0-"


def test_download_from_a_server_that_ignores_ranges(stub_server, tmp_path):
    (tmp_path / f"{FILE.name}.partial").write_bytes(CONTENT[:1000])
    stub_server.replies = [(200, CONTENT)]
    for _ in range(2):
        assert download(FILE, stub_server.url, tmp_path).read_bytes() == CONTENT
    assert len(stub_server.seen) == 1


@pytest.mark.parametrize(
    ("reply", "cause"), [((200, CONTENT[::-1]), "checksum"), ((404, b""), "HTTP 404")]
)
def test_a_bad_download_never_gets_the_final_name(reply, cause, stub_server, tmp_path):
    stub_server.replies = [reply]
    with pytest.raises(FeverError, match=cause):
        download(FILE, stub_server.url, tmp_path)
    assert not (tmp_path / FILE.name).exists()


def test_a_reader_that_leaves_ends_the_run_quietly(tmp_path):
    process = start(
        "run", numbered_claims(tmp_path / "a.jsonl", 2000), *CHEAP, stdout=subprocess.PIPE
    )
    process.stdout.readline()
    process.stdout.close()
    assert not re.search("Error|Exception|Broken", process.stderr.read())
    assert process.wait() == 141
