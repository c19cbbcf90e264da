"""The JSON API, on a real server."""

import json
import time
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection

import pytest
import requests
from playwright.sync_api import expect

from tests.browser import serving
from tests.support import CHEAP, wait_until

pytestmark = pytest.mark.slow


def test_a_text_against_the_requests_own_context(server):
    body = {
        "text": "Why? Mars has five moons.",
        "context": [{"title": "Mars", "text": "It has five moons."}],
    }
    reply = requests.post(f"{server}/check", json=body).json()
    assert (reply["predicted_label"], len(reply["results"])) == ("SUPPORTS", 1)
    skipped, checked = reply["statements"]
    assert skipped == {"start": 0, "end": 4, "text": "Why?", "skipped": "question"}
    assert (checked["sentences"][0]["start"], checked["sentences"][0]["end"]) == (0, 18)


def test_a_batch_of_answers_with_their_questions(server):
    context = "The shop is closed on Sundays. Returns cost $5."
    answers = [
        {"id": "a", "question": "What do returns cost?", "answer": "$5", "context": context},
        {"user_input": "Returns?", "response": "Returns cost $9.", "retrieved_contexts": [context]},
        {"answer": "Sorry, I don't know.", "context": context},
    ]
    reply = requests.post(f"{server}/audit", json={"answers": answers}).json()
    assert [(row["id"], row["outcome"]) for row in reply["results"]] == [
        ("a", "supported"),
        (2, "refuted"),
        (3, "declined"),
    ]
    assert reply["summary"]["outcomes"]["refuted"] == 1
    alone = {"text": "$5", "question": "What do returns cost?", "context": context}
    checked = requests.post(f"{server}/check", json=alone).json()
    assert checked["statements"] == reply["results"][0]["statements"]


def test_a_large_upload_holds_up_nobody(server):
    large = "".join(f"Crate {n} holds {n % 97} jars.\n\n" for n in range(330_000))
    with ThreadPoolExecutor(1) as pool:
        form = {"data": {"text": "Crate 5 holds 5 jars."}, "files": {"files": ("a.txt", large)}}
        upload, served = pool.submit(requests.post, server, **form), 0
        while not upload.done():
            claim = {"claim": f"Mars has {served} moons."}
            served += requests.post(f"{server}/check", json=claim).ok
            time.sleep(0.2)
    assert "SUPPORTS" in upload.result().text
    assert served > 5


def test_the_openapi_page_needs_no_network(page, server):
    page.goto(f"{server}/docs")
    expect(page.get_by_text("/check", exact=True)).to_be_visible(timeout=60_000)


def test_concurrent_requests_share_batches_and_get_their_own_answers(server, demo_results):
    def ask(result):
        return requests.post(f"{server}/check", json={"claim": result.claim.text}).json()[
            "results"
        ][0]

    before = requests.get(f"{server}/health").json()["batches"]
    with ThreadPoolExecutor(12) as pool:
        rows = list(pool.map(ask, demo_results[:12]))
    assert [row["probabilities"] for row in rows] == [
        result.verdict.probabilities for result in demo_results[:12]
    ]
    assert requests.get(f"{server}/health").json()["batches"] - before < 12


@pytest.mark.parametrize(
    ("request_options", "status", "cause"),
    [
        ({"json": {"claim": "A.", "index": "/etc"}}, 422, "index"),
        ({"json": {"claim": "A.", "verifier": "os:getcwd"}}, 422, "verifier"),
        ({"json": {"claim": " "}}, 422, "empty"),
        ({"json": {"claim": "A \ud83d."}}, 422, "not text"),
        ({"json": {"text": "Mars is \ud83d red."}}, 422, "half of a character"),
        ({"json": {"claim": "A.", "\ud83d": 1}}, 422, "JSON object"),
        ({"json": {"claim": "A.", "context": 5}}, 422, "`context`"),
        ({"data": "{", "headers": {"Content-Type": "application/json"}}, 422, "not valid JSON"),
        ({"data": '{"claim": "A."}'}, 422, "Content-Type"),
        ({"json": {}}, 422, "exactly one"),
        ({"json": {"claims": ["A."] * 101}}, 422, "100"),
        ({"json": {"text": "Mars is red. " * 101}}, 413, "limit is 100"),
        ({"json": {"text": "a" * 300_000}}, 413, "256 KB"),
        ({"json": {"claim": "A."}, "headers": {"Host": "elsewhere.example"}}, 400, "own machine"),
    ],
)
def test_refusals(server, request_options, status, cause):
    reply = requests.post(f"{server}/check", **request_options)
    assert reply.status_code == status
    assert cause in reply.json()["detail"]


def test_a_full_queue_is_refused(monkeypatch):
    monkeypatch.setenv("DOUBLE_DELAY", "1")
    with serving(*CHEAP, "--max-queue", 2, "--no-cache") as url, ThreadPoolExecutor() as pool:

        def ask():
            return requests.post(f"{url}/check", json={"claims": ["One is.", "Two is."]})

        running = pool.submit(ask)
        wait_until(lambda: requests.get(f"{url}/health").json()["batches"])
        waiting = pool.submit(ask)
        wait_until(lambda: requests.get(f"{url}/health").json()["waiting"])
        refused = ask()
        assert (refused.status_code, refused.headers["Retry-After"]) == (503, "5")
        assert running.result().ok and waiting.result().ok


def test_every_field_is_described_and_every_example_works(server):
    schema = requests.get(f"{server}/openapi.json").json()
    fields = schema["components"]["schemas"]["CheckRequest"]["properties"]
    assert [name for name, field in fields.items() if not field.get("description")] == []
    body = schema["paths"]["/check"]["post"]["requestBody"]["content"]["application/json"]
    examples = [each["value"] for each in body["examples"].values()]
    assert {"claim", "text", "context"} <= {name for each in examples for name in each}
    assert all(requests.post(f"{server}/check", json=each).ok for each in examples)


def test_long_requests_lock_nobody_out_and_leave_with_their_clients(monkeypatch, tmp_path):
    monkeypatch.setenv("DOUBLE_DELAY", "0.05")
    monkeypatch.setenv("DOUBLE_LOG", str(log := tmp_path / "log"))
    with serving(*CHEAP, "--no-cache") as url:
        clients = [HTTPConnection(url.removeprefix("http://")) for _ in range(6)]
        body = json.dumps({"claims": [f"Claim {n} is here." for n in range(100)]})
        for client in clients:
            client.request("POST", "/check", body, {"Content-Type": "application/json"})
        wait_until(log.exists)
        assert requests.post(f"{url}/check", json={"claim": "Another is here."}).ok
        for client in clients:
            client.close()
        wait_until(lambda: not requests.get(f"{url}/health").json()["waiting"])
        for _ in range(3):
            assert requests.post(f"{url}/check", json={"claim": "The last is here."}).ok
        checked = log.read_text().splitlines()
        assert len(checked) < 300
        assert all("The last" in line for line in checked[-2:])
