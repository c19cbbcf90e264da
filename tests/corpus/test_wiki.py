"""The protocol against a real MediaWiki, and its faults against a stub."""

import json
import os
import time
from urllib.parse import parse_qs, urlsplit

import pytest

from fever_pipeline import Claim, FeverError, Label, Pipeline, Wiki
from fever_pipeline.core.cache import Cache
from fever_pipeline.corpus.demo import demo_index
from fever_pipeline.corpus.wiki import client as mediawiki
from fever_pipeline.corpus.wiki.client import MediaWiki
from fever_pipeline.corpus.wiki.corpus import WikiCorpus
from fever_pipeline.corpus.wiki.extracts import extract_sentences
from fever_pipeline.retrieval.athene import AtheneRetriever
from tests.support import DEMO_CLAIMS, fever, read_rows, refusal, write_rows
from tests.wikis import free_port, require

pytestmark = pytest.mark.slow

EMPTY = (200, b'{"batchcomplete": true}')


def quick(url, **settings):
    return Wiki(url, **{"rate": 1e6, "max_age": 1e10} | settings)


def corpus(url, cache=None, waits=None, **settings):
    cache = cache or Cache(None)
    return WikiCorpus(
        MediaWiki(quick(url, **settings), cache, (waits if waits is not None else []).append), cache
    )


def test_live_verdicts_cite_a_revision_in_six_requests_or_fewer(real_wiki, demo_rows):
    pipeline = Pipeline(wiki=quick(real_wiki.url), cache=False)
    client = pipeline._chain.builder.live_wiki.client
    for row in [row for row in demo_rows if row["label"] != Label.NOT_ENOUGH_INFO][:8]:
        before = client.requests_sent
        result = pipeline.check(row["claim"])
        assert client.requests_sent - before <= 6
        assert result.verdict.label == row["label"], row["claim"]
        assert result.evidence[0].source.startswith(real_wiki.url.removesuffix("api.php"))
        assert result.evidence[0].place.removeprefix("revision ").isdecimal()


def test_live_sentences_get_no_evidence_figures_but_an_indexs_do(real_wiki, tmp_path):
    claims, out = (
        write_rows(tmp_path / "claims.jsonl", read_rows(DEMO_CLAIMS)[:2]),
        tmp_path / "out.jsonl",
    )
    flags = ["--verifier", "tests.doubles:Stages", "--out", out]
    fever("run", claims, "--wiki", real_wiki.url, *flags)
    done = fever("score", out, "--gold", claims, "--json")
    assert json.loads(done.stdout)["evidence_recall"] is None
    assert "live wiki" in done.stderr
    fever("run", claims, "--wiki", real_wiki.bare_url, "--index", demo_index().folder, *flags)
    assert (
        json.loads(fever("score", out, "--gold", claims, "--json").stdout)["evidence_recall"] == 1
    )


def test_redirects_spellings_and_titles_that_are_none(real_wiki):
    names = [
        "madame Curie",
        "Gabriel Garci\u0301a Ma\u0301rquez",
        "Nowhere",
        "Paris|Mars",
        "Special:Random",
        ":",
        "x" * 300,
    ]
    assert corpus(real_wiki.url).resolve(names) == {
        names[0]: "Marie Curie",
        names[1]: "Gabriel García Márquez",
    }


def test_continuation_gathers_every_extract(real_wiki):
    client = corpus(real_wiki.url).client
    pages = client.query(
        titles="|".join(real_wiki.titles[:25]), prop="extracts", exintro=1, exlimit="max"
    )["pages"]
    assert client.requests_sent == 2
    assert sum(bool(page["extract"]) for page in pages) == 25


def test_a_page_without_a_lead_is_still_read(real_wiki):
    assert (
        corpus(real_wiki.url)
        .pages(["Lisbon"])[0]
        .lines[0]
        .text.startswith("Lisbon is the capital of Portugal.")
    )


def test_a_wiki_without_text_extracts(real_wiki):
    assert "TextExtracts" in refusal("check", "Mars is red.", "--wiki", real_wiki.bare_url)


def test_real_maxlag_is_waited_for_then_reported(real_wiki, monkeypatch):
    monkeypatch.setattr(mediawiki, "MAX_LAG", -2)
    waits = []
    with pytest.raises(FeverError, match="maxlag"):
        corpus(real_wiki.url, waits=waits).search("Mars", 1)
    assert [wait for wait in waits if wait > 1] == [5, 5, 5]


def test_athene(real_wiki):
    require(os.environ.get("FEVER_SPACY_MODEL"), "FEVER_SPACY_MODEL")
    retriever = AtheneRetriever(corpus(real_wiki.url), None)
    claim = "Madame Curie was born in Warsaw."
    assert retriever.mentions(claim) == ["Madame Curie", "Warsaw", claim]
    curie, titanic = retriever.retrieve([Claim(1, claim), Claim(2, "Titanic sank.")])
    assert {"Marie_Curie", "Warsaw"} <= set(curie) <= {"Marie_Curie", "Warsaw", "Madame_Curie"}
    assert titanic == ["Titanic", "Titanic_-LRB-1997_film-RRB-"]


def test_a_missing_spacy_model_gives_its_command(stub_server, monkeypatch):
    monkeypatch.setenv("FEVER_SPACY_MODEL", "not_installed")
    with pytest.raises(FeverError, match="python -m spacy download en_core_web_sm"):
        Pipeline(wiki=stub_server.url, retriever="athene").check("Mars is red.")


def test_requests_name_their_sender_and_wait_when_told(stub_server):
    stub_server.replies = [(429, b"<html>Slow down", {"Retry-After": 7}), (503, b""), EMPTY]
    waits = []
    wiki = corpus(stub_server.url, waits=waits, contact="me@example.org")
    assert wiki.search('intitle:"Mars" OR -moon*', 7) == wiki.search("long " * 61, 7) == []
    assert [wait for wait in waits if wait > 0.1] == [7, 1]
    *_, request = stub_server.seen
    sent = parse_qs(urlsplit(request.path).query)
    assert (len(stub_server.seen), sent["gsrsearch"], sent["gsrwhat"], sent["maxlag"]) == (
        3,
        ["intitle mars or moon"],
        ["text"],
        ["5"],
    )
    assert request.headers["User-Agent"].startswith("fever-pipeline/")
    assert "(me@example.org)" in request.headers["User-Agent"]


def test_requests_are_spaced(stub_server):
    stub_server.replies, waits = [EMPTY], []
    wiki = corpus(stub_server.url, waits=waits, rate=0.1)
    assert wiki.search("one", 1) == wiki.search("two", 1)
    assert waits == [pytest.approx(600, abs=30)]


def test_cached_replies_expire(stub_server, monkeypatch):
    stub_server.replies, counts = [EMPTY], []
    pipeline = Pipeline(wiki=quick(stub_server.url, max_age=100))
    for now in (1000, 1050, 1100):
        monkeypatch.setattr(time, "time", lambda now=now: now)
        pipeline.retrieve([Claim(1, "Mars is red.")])
        counts.append(len(stub_server.seen))
    assert counts == [counts[0], counts[0], 2 * counts[0]] != [0, 0, 0]


def stall(request):
    request.server.ended.wait()


def trickle(request):
    request.answer(200, b"", {"Content-Length": 10_000})
    while not request.server.ended.wait(0.05):
        request.wfile.write(b" ")


@pytest.mark.parametrize(
    ("reply", "cause", "tries"),
    [
        ((500, b""), "HTTP 500", 4),
        ((429, b"<html>", {"Retry-After": 3600}), "in 3600 seconds", 1),
        ((403, b""), "--contact", 1),
        ((200, b"<html>Log in</html>"), "not the API's JSON", 1),
        ((200, b"{}"), "not the API's JSON", 1),
        ((200, b'{"error": {"code": "readapidenied", "info": "No."}}'), "readapidenied", 1),
        ((200, b'{"error": {"code": "cirrussearch-backend-error"}}'), "Try again", 4),
        ((200, b'{"continue": {"again": 1}}'), "never ends", 60),
        (stall, "timed out", 4),
        (trickle, "timed out", 4),
    ],
)
def test_a_fault_is_an_error_and_is_not_cached(reply, cause, tries, stub_server):
    stub_server.replies = [reply]
    wiki = corpus(stub_server.url, Cache.at_home(), timeout=0.3 if callable(reply) else 20)
    with pytest.raises(FeverError, match=cause):
        wiki.search("Mars", 1)
    assert wiki.client.requests_sent == tries
    stub_server.replies = [(200, b'{"query": {"pages": [{"ns": 0, "title": "Mars"}]}}')]
    assert corpus(stub_server.url, Cache.at_home()).search("Mars", 1) == ["Mars"]


def test_an_outage_is_never_not_enough_info():
    assert "cannot be reached" in refusal(
        "check", "Mars is red.", "--wiki", f"http://127.0.0.1:{free_port()}/api.php"
    )


def test_addresses_and_contacts():
    assert Wiki("en").api_url == "https://en.wikipedia.org/w/api.php"
    assert Wiki("en").requests_per_minute < Wiki("en", "me@example.org").requests_per_minute
    for address, contact in [
        ("wikipedia.org", ""),
        ("file:///etc/hosts", ""),
        ("en", "my research project"),
        ("en", "me@"),
        ("en", "me\r\nCookie: x"),
    ]:
        with pytest.raises(FeverError):
            Wiki(address, contact)


def test_a_cut_extract_leaves_no_stump(real_wiki):
    lines = corpus(real_wiki.url).pages(["Porto"])[0].lines
    assert 10 < len(lines) < 40
    assert {line.text for line in lines} == {"It is not true that the city of Porto lies in Spain."}


def test_formulas_stay_inside_their_sentence():
    def formula(symbols, tex):
        lines = "".join(f"        {symbol}\n" for symbol in symbols)
        return f"\n  \n    \n      \n{lines}      \n    \n    {{\\displaystyle {tex}}}\n  \n"

    energy, half = formula("E=mc2", "E=mc^{2}"), formula("12", r"{\frac {1}{2}}")
    assert extract_sentences(f"It says {energy} in words. Take {half}.\nNext one.", False) == [
        "It says E=mc^2 in words.",
        "Take [formula].",
        "Next one.",
    ]


def test_all_of_wikimedias_sites_share_its_rules():
    sites = ["en.wiktionary.org", "commons.wikimedia.org", "www.wikidata.org", "de.wikipedia.org"]
    wikis = [Wiki(f"https://{site}/w/api.php", "") for site in sites]
    assert {wiki.requests_per_minute for wiki in wikis} == {10}
    assert len({id(MediaWiki(wiki, Cache(None))._pace) for wiki in wikis}) == 1
    assert (
        Wiki("https://notwikipedia.org/api.php", "https://example.org/me").requests_per_minute
        == 600
    )
