"""Servers on loopback: Debian's MediaWiki, and a stub for the faults that it cannot show."""

import os
import shutil
import socket
import subprocess
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace

import pytest

from fever_pipeline.corpus.demo import demo_pages
from tests.support import wait_until

MEDIAWIKI = Path("/usr/share/mediawiki")
EXTRA_PAGES = {
    "Madame Curie": "#REDIRECT [[Marie Curie]]",
    "Lisbon": "== Overview ==\nLisbon is the capital of Portugal.",
    "Porto": "== Overview ==\n" + "It is not true that the city of Porto lies in Spain. " * 40,
}


def require(is_present, what):
    """Programs outside pip's reach are optional on a laptop, and never in CI."""
    if not is_present:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}; see .ci/run")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def _is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@pytest.fixture(scope="session")
def real_wiki(tmp_path_factory):
    """The demo corpus in a real MediaWiki: its `url`, and a `bare_url` without TextExtracts."""
    require(MEDIAWIKI.exists() and shutil.which("php"), "MediaWiki")
    folder, ports = tmp_path_factory.mktemp("wiki"), (free_port(), free_port())
    for name in ("db", "cache", "pages"):
        (folder / name).mkdir()

    def maintain(script, *arguments, **environment):
        command = ["php", MEDIAWIKI / "maintenance" / script, *arguments]
        subprocess.run(command, check=True, capture_output=True, env=os.environ | environment)

    maintain(
        "install.php",
        "--dbtype=sqlite",
        f"--dbpath={folder}/db",
        "--dbname=wiki",
        f"--confpath={folder}",
        "--scriptpath",
        "",
        f"--server=http://127.0.0.1:{ports[0]}",
        "--pass=test-only-password-1",
        "TestWiki",
        "Admin",
    )
    bare, full = folder / "LocalSettings.php", folder / "WithExtracts.php"
    bare.write_text(
        bare.read_text()
        + f"\n$wgCacheDirectory = '{folder}/cache'; $wgJobRunRate = 0; $wgPingback = false;\n"
    )
    full.write_text(bare.read_text() + "wfLoadExtension('TextExtracts');\n")
    texts = {page.title: " ".join(line.text for line in page.lines) for page in demo_pages()}
    for title, text in (texts | EXTRA_PAGES).items():
        (folder / "pages" / f"{title}.txt").write_text(text, encoding="utf-8")
    maintain(
        "importTextFiles.php",
        *(folder / "pages").iterdir(),
        MW_CONFIG_FILE=str(full),
        LC_ALL="C.UTF-8",
    )

    servers = [
        subprocess.Popen(
            ["php", "-d", "opcache.enable_cli=1", "-S", f"127.0.0.1:{port}", "-t", MEDIAWIKI],
            env=os.environ | {"MW_CONFIG_FILE": str(settings)},
            stderr=subprocess.DEVNULL,
        )
        for port, settings in zip(ports, (full, bare), strict=True)
    ]
    try:
        wait_until(lambda: all(map(_is_listening, ports)))
        url, bare_url = (f"http://127.0.0.1:{port}/api.php" for port in ports)
        yield SimpleNamespace(url=url, bare_url=bare_url, titles=list(texts))
    finally:
        for server in servers:
            server.terminate()
            server.wait()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        replies = self.server.replies
        self.server.seen.append(self)
        reply = replies.pop(0) if len(replies) > 1 else replies[0]
        with suppress(ConnectionError):
            reply(self) if callable(reply) else self.answer(*reply)

    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        self.do_GET()

    def answer(self, status, body, headers=None):
        self.send_response(status)
        for name, value in ({"Content-Length": len(body)} | (headers or {})).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def stub_server():
    """Gives its `replies` in turn, the last for ever: (status, body, headers), or a function."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
    server.replies, server.seen, server.ended = [], [], threading.Event()
    server.url = f"http://127.0.0.1:{server.server_port}"
    threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
    yield server
    server.ended.set()
    server.shutdown()
    server.server_close()
