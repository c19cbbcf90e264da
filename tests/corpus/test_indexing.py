"""Every kind of source, and what the index does with it."""

import bz2
import json
import shutil
import zipfile

import docx
import pytest
from fpdf import FPDF

from fever_pipeline import Claim, FeverError, Label, Pipeline, build_index
from fever_pipeline.corpus.index import Index
from fever_pipeline.corpus.pages import Line
from fever_pipeline.corpus.treebank import restore
from tests.support import CASES, fever, refusal, write_rows

DUMP = [
    {"id": "", "text": "", "lines": ""},
    {"id": "Empty", "text": "", "lines": "0\t"},
    {
        "id": "Zoë_-LRB-film-RRB-",
        "text": "",
        "lines": "0\tZoë is a film .\n1\t\nstray\n2\tIt won -LRB- twice -RRB- .\twon\tprize\todd",
    },
    {"id": "Prize", "text": "", "lines": "0\tA prize is an award for merit ."},
]
FACT = "The café opens at nine."


def sentences(index):
    opened = Index(index)
    pages = map(opened.store.page, range(1, opened.search.size + 1))
    return [page.sentence(line) for page in pages for line in page.lines]


def write_pdf(path, pages):
    pdf = FPDF()
    pdf.set_font("helvetica")
    for text in pages:
        pdf.add_page()
        pdf.multi_cell(0, 8, text)
    pdf.output(str(path))


@pytest.mark.parametrize("form", ["file", "folder", "zip"])
def test_fevers_dump(form, tmp_path):
    (tmp_path / "wiki-pages").mkdir()
    file = write_rows(tmp_path / "wiki-pages/wiki-001.jsonl", DUMP)
    with zipfile.ZipFile(tmp_path / "wiki-pages.zip", "w") as archive:
        archive.write(file, "wiki-pages/wiki-001.jsonl")
        archive.writestr("__MACOSX/wiki-pages/._wiki-001.jsonl", b"\0\5\xff")
        archive.writestr("license.html", "<p>Terms.</p>")
    source = {"file": file, "folder": file.parent, "zip": tmp_path / "wiki-pages.zip"}[form]
    assert (
        "Indexed 1 file, 2 pages, 3 sentences"
        in fever("index", source, "--out", tmp_path / "index").stderr
    )
    assert json.loads((tmp_path / "index/index.json").read_text())["format"] == 2
    (page,) = Index(tmp_path / "index").pages(["Zo\u00eb_-LRB-film-RRB-"])
    assert (page.id, page.title) == ("Zoe\u0308_-LRB-film-RRB-", "Zo\u00eb (film)")
    assert page.lines == [Line(0, "Zoë is a film.", []), Line(2, "It won (twice).", ["prize"])]


def test_the_second_hop_follows_links(tmp_path):
    build_index(write_rows(tmp_path / "dump.jsonl", DUMP), tmp_path / "index")
    (evidence,) = Pipeline(tmp_path / "index").select(
        [Claim(1, "Zoë won an award.")], [[DUMP[2]["id"]]]
    )
    assert "Prize" in [sentence.page for sentence in evidence]


def test_the_second_hop_follows_a_title_in_lower_case(tmp_path):
    pages = [
        {"title": "Acme Kettle", "text": "The Acme Kettle comes with the standard warranty."},
        {"title": "Standard warranty", "text": "Faults are repaired free for three years."},
    ]
    build_index(write_rows(tmp_path / "pages.jsonl", pages), tmp_path / "index")
    pipeline, claims = Pipeline(tmp_path / "index"), [Claim(1, "The Acme Kettle is covered.")]
    (evidence,) = pipeline.select(claims, [pipeline.retrieve(claims)[0][:1]])
    assert [sentence.title for sentence in evidence] == ["Acme Kettle", "Standard warranty"]


@pytest.mark.parametrize(
    ("tokenised", "plain"),
    [
        (
            "Ann -LRB- -LSB- -RSB- ; 1900 -- 1950 -RRB- did n't sing .",
            "Ann (1900 \u2013 1950) didn't sing.",
        ),
        (
            "Her parents ' song `` Go '' cost $ 5 , or 3 % .",
            'Her parents\' song "Go" cost $5, or 3%.',
        ),
        ("It 's a .22 called ` Bob ' .", "It's a .22 called 'Bob'."),
    ],
)
def test_spelling_is_restored(tokenised, plain):
    assert restore(tokenised) == plain


def test_cirrus_dump_with_redirects_as_aliases(tmp_path):
    records = [
        {
            "namespace": 0,
            "title": "Mark Twain",
            "wiki": "enwiki",
            "version": 5,
            "text": "All of it.",
            "opening_text": "He wrote. He died.",
            "redirect": [{"namespace": 0, "title": "Samuel Clemens"}],
        },
        {"namespace": 0, "title": "Samuel Pepys", "text": "Samuel kept a diary."},
        {"namespace": 1, "title": "Talk", "text": "No article."},
    ]
    lines = "".join(f'{{"index": {{"_id": 1}}}}\n{json.dumps(record)}\n' for record in records)
    (tmp_path / "enwiki_content-00000.json.bz2").write_bytes(bz2.compress(lines.encode()))
    build_index(tmp_path, tmp_path / "index")
    assert [s.text for s in sentences(tmp_path / "index")] == [
        "He wrote.",
        "He died.",
        "Samuel kept a diary.",
    ]
    assert (
        Pipeline(tmp_path / "index").retrieve([Claim(1, "Samuel Clemens lied.")])[0][0]
        == "Mark_Twain"
    )


def test_each_kind_of_document_cites_its_file_and_place(tmp_path, caplog):
    folder = tmp_path / "documents"
    (folder / "sub").mkdir(parents=True)
    (folder / "a_note.txt").write_bytes("The café opens\r\nat nine.".encode("cp1252"))
    (folder / "b.md").write_text(
        "---\nkey: value\n---\n# Guide\n\n## Hours\n\nThe **café** opens at [nine](x).", "utf-16"
    )
    (folder / "c.html").write_bytes(
        f"<meta charset=latin-1><title>Site</title><nav>Menu</nav>"
        f"<script>x()</script><h1>Guide</h1><h2>Hours</h2><p>{FACT}".encode("latin-1")
    )
    write_pdf(folder / "d.pdf", ["", FACT])
    word = docx.Document()
    word.add_heading("Guide", 0)
    word.add_heading("Hours")
    word.add_paragraph(FACT)
    word.save(folder / "e.docx")
    (folder / "f.csv").write_text(f"Title;Text\nGuide;{FACT}\n", "utf-8-sig")
    write_rows(folder / "sub/g.jsonl", [{"_id": "007", "title": "", "text": FACT, "metadata": {}}])
    unreadable = {
        "broken.pdf": b"%PDF-1.4 cut",
        "broken.docx": b"PK",
        "photo.png": b"\x89PNG",
        "empty.txt": b"",
    }
    for name, content in unreadable.items():
        (folder / name).write_bytes(content)

    build_index(folder, tmp_path / "index")
    found = sentences(tmp_path / "index")
    assert {sentence.text for sentence in found} == {FACT}
    assert [(s.page, s.title, s.source.removeprefix(f"{folder}/"), s.place) for s in found] == [
        ("a_note.txt", "a note", "a_note.txt", ""),
        ("b.md", "Guide > Hours", "b.md", "Hours"),
        ("c.html", "Guide > Hours", "c.html", "Hours"),
        ("d.pdf", "d", "d.pdf", "page 2"),
        ("e.docx", "Guide > Hours", "e.docx", "Hours"),
        ("Guide", "Guide", "f.csv", "line 2"),
        ("007", "", "sub/g.jsonl", "line 1"),
    ]
    assert all(f"Skipped {folder / name}" in caplog.text for name in unreadable)


def test_the_first_of_several_equal_headings_is_not_the_title(tmp_path):
    (tmp_path / "staff.md").write_text("# Ann\n\nShe cooks.\n\n# Bo\n\nHe drives.")
    build_index(tmp_path, tmp_path / "index")
    assert [s.title for s in sentences(tmp_path / "index")] == ["staff > Ann", "staff > Bo"]


def test_a_long_pdf_that_no_claim_names(tmp_path):
    pages = [
        f"Pump {n} is inspected every week. Its filter is changed by the day shift. " * 8
        for n in range(300)
    ]
    pages[216] += "The reserve boiler was installed in 1987."
    write_pdf(tmp_path / "scan_0042.pdf", pages)
    build_index(tmp_path / "scan_0042.pdf", tmp_path / "index")
    result = Pipeline(tmp_path / "index").check("The reserve boiler was installed in 2005.")
    assert (result.verdict.label, result.evidence[0].place) == (Label.REFUTES, "page 217")


def test_indexing_again_follows_the_files_and_the_cache_follows_it(tmp_path):
    def evidence():
        build_index(tmp_path, tmp_path / "index")
        pipeline, claims = Pipeline(tmp_path / "index"), [Claim(1, "The shop opens early.")]
        return {sentence.text for sentence in pipeline.select(claims, pipeline.retrieve(claims))[0]}

    (tmp_path / "a.txt").write_text("The shop opens at six.")
    assert evidence() == {"The shop opens at six."}
    (tmp_path / "a.txt").write_text("The shop opens at ten.")
    (tmp_path / "b.txt").write_text("The shop sells bread.")
    assert evidence() == {"The shop opens at ten.", "The shop sells bread."}
    (tmp_path / "a.txt").unlink()
    assert evidence() == {"The shop sells bread."}


def test_a_bad_line_in_a_dump_stops_the_index(tmp_path):
    dump = write_rows(tmp_path / "dump.jsonl", DUMP)
    dump.write_text(dump.read_text() + '{"id": "cut')
    assert "dump.jsonl, line 5" in refusal("index", tmp_path, "--out", tmp_path / "index")
    with pytest.raises(FeverError, match="is not an index"):
        Index(tmp_path / "index")


def test_a_users_folder_is_never_taken_for_the_index(tmp_path):
    (tmp_path / "a.txt").write_text("Mine.")
    with pytest.raises(FeverError, match="Choose a new folder"):
        build_index(tmp_path, tmp_path)


def test_rows_that_share_an_id_are_all_kept(tmp_path):
    build_index(CASES / "documents/two-csvs", tmp_path / "index")
    assert [(s.page, s.text) for s in sentences(tmp_path / "index")] == [
        ("1", "The kettle is red."),
        ("policy.csv:1", "The warranty lasts three years."),
    ]


def test_a_beir_sets_queries_are_no_evidence(tmp_path, caplog):
    write_rows(tmp_path / "corpus.jsonl", [{"_id": "d1", "title": "", "text": FACT}])
    write_rows(tmp_path / "queries.jsonl", [{"_id": "q1", "text": "The caf\u00e9 never opens."}])
    build_index(tmp_path, tmp_path / "index")
    assert [s.text for s in sentences(tmp_path / "index")] == [FACT]
    assert "queries.jsonl: it holds a BEIR set's queries" in caplog.text


def test_update_reads_only_what_changed_and_equals_a_fresh_index(tmp_path):
    folder = shutil.copytree(CASES / "documents", tmp_path / "documents")
    (folder / "photo.png").write_bytes(b"PNG")
    fever("index", folder, "--out", tmp_path / "index")
    (folder / "plans.md").write_text("The limit is 6 GB.")
    (folder / "two-csvs/faq.csv").unlink()
    summary = fever("index", folder, "--out", tmp_path / "index", "--update").stderr.splitlines()[
        -1
    ]
    assert "Indexed 22 files" in summary
    assert "1 read, 21 unchanged, 1 dropped. No text on 2 pages. Skipped 1 file: fever" in summary
    build_index(folder, tmp_path / "fresh")
    assert Index(tmp_path / "index").fingerprint == Index(tmp_path / "fresh").fingerprint


def test_show_prints_a_files_sentences():
    shown = fever("index", "--show", CASES / "documents/plans.md").stdout.splitlines()
    assert shown[:2] == [
        "Acme > Free plan > Storage [plans.md, Storage]",
        "     7  The limit is 5 GB.",
    ]


def test_a_cut_manifest_can_be_built_over(tmp_path):
    build_index(CASES / "documents/plans.md", tmp_path)
    (tmp_path / "index.json").write_text('{"format": 2, "da')
    assert build_index(CASES / "documents/plans.md", tmp_path, update=True) == 2
    assert len(sentences(tmp_path)) == 2


def test_a_sentence_deep_in_a_document_comes_with_its_exception(tmp_path):
    filler = [f"Uploads from office {n} are limited to images." for n in range(150)]
    rule = ["Each attachment may be at most 25 MB.", "This does not apply to administrators."]
    (tmp_path / "guide.txt").write_text(" ".join([*filler[:130], *rule, *filler[130:]]))
    build_index(tmp_path / "guide.txt", tmp_path / "index")
    pipeline, claim = Pipeline(tmp_path / "index"), "Uploads are limited to 25 MB an attachment."
    (evidence,) = pipeline.select(claim, pipeline.retrieve(claim))
    assert [sentence.text for sentence in evidence[:2]] == rule
