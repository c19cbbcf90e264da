"""Files as people save them give the clean file's result; bad ones, a message with the fix."""

import csv
import gzip
import json
import resource
import zipfile

import openpyxl
import pytest

from fever_pipeline import FeverError
from fever_pipeline.formats import parsers
from fever_pipeline.formats.claim_file import ClaimFile, ReadOptions
from fever_pipeline.formats.output import write_rows as write_output
from fever_pipeline.scoring.parsers import gold as gold_row
from tests.support import CASES, CHEAP, fever, read_rows, refusal, write_rows

CLAIMS = [(7, "Zoë, a poet; wrote “Ode”."), ("007", 'He said "no".')]
JSONL = "".join(json.dumps({"id": i, "claim": c}, ensure_ascii=False) + "\n" for i, c in CLAIMS)
CSV = 'id,claim\n7,"Zoë, a poet; wrote “Ode”."\n007,"He said ""no""."\n'
TSV = "id\tclaim\n" + "".join(f"{i}\t{c}\n" for i, c in CLAIMS)


def read(path, parse=parsers.claim, **options):
    return [parsed for _, parsed in ClaimFile(path, parse, ReadOptions(**options))]


def saved(tmp_path, name, content):
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return tmp_path / name


SAVED_AS = {
    "clean.jsonl": JSONL,
    "windows.jsonl": ("\n" + JSONL + " \n").replace("\n", "\r\n").encode("utf-8-sig"),
    "powershell.jsonl": JSONL.encode("utf-16"),
    "keys.jsonl": JSONL.replace('"claim"', '"Claim "').replace('"id"', '"ID"'),
    "packed.jsonl.gz": gzip.compress(JSONL.encode()),
    "array.json": json.dumps([{"id": i, "claim": c} for i, c in CLAIMS], indent=2),
    "no-suffix": JSONL,
    "clean.csv": CSV,
    "excel.csv": CSV.replace("\n", "\r\n").encode("cp1252"),
    "mac.CSV": CSV.replace("\n", "\r"),
    "german.csv": 'sep=;\nid;claim\n7;"Zoë, a poet; wrote “Ode”."\n;\n007;"He said ""no""."\n',
    "titled.csv": "Claims to check, March\n,\n" + CSV.replace("id,claim", " ID , Claim,,") + ",,\n",
    "raw.tsv": TSV,
    "unicode-text.txt": TSV.encode("utf-16"),
}


@pytest.mark.parametrize("name", SAVED_AS)
def test_every_form_reads_the_same(name, tmp_path):
    assert [(c.id, c.text) for c in read(saved(tmp_path, name, SAVED_AS[name]))] == CLAIMS


def test_workbook(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["notes only"])
    sheet = book.create_sheet("March")
    for row in (
        ["Claims"],
        [],
        [None, "Ref No", "Statement"],
        [None, 7.0, CLAIMS[0][1]],
        [],
        [None, 7, CLAIMS[1][1]],
    ):
        sheet.append(row)
    sheet["B6"].number_format = "000"
    book.save(tmp_path / "claims.xlsx")
    options = {"claim_column": "statement", "id_column": "ref_no"}
    assert [(c.id, c.text) for c in read(tmp_path / "claims.xlsx", **options)] == CLAIMS
    book.copy_worksheet(sheet)
    book.save(tmp_path / "claims.xlsx")
    with pytest.raises(FeverError, match="several sheets"):
        read(tmp_path / "claims.xlsx", **options)


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        (
            "lines.txt",
            'One, two.\n\n"Three" is four.\n',
            [(1, "One, two."), (2, '"Three" is four.')],
        ),
        ("quotes.tsv", 'id\tclaim\n1\t"Heroes" is a song.\n', [(1, '"Heroes" is a song.')]),
        ("one.csv", 'claim\n"One, two."\nThree.\n', [(1, "One, two."), (2, "Three.")]),
        ("semicolon-locale.csv", "claim\nOne, two.\n", [(1, "One, two.")]),
        ("gaps.csv", "id,claim\n,A.\n1,B.\n,C.\n", [(4, "A."), (1, "B."), (3, "C.")]),
    ],
)
def test_ids_are_numbered_and_text_is_kept(name, content, expected, tmp_path):
    assert [(c.id, c.text) for c in read(saved(tmp_path, name, content))] == expected


@pytest.mark.parametrize(
    "spelling", ["Not Enough Info", "NOT_ENOUGH_INFO", "NEI", " nei ", "SUPPORTED"]
)
def test_label_spellings(spelling, tmp_path):
    (gold,) = read(write_rows(tmp_path / "gold.jsonl", [{"label": spelling}]), gold_row)
    assert gold.label == ("SUPPORTS" if spelling == "SUPPORTED" else "NOT ENOUGH INFO")


REFUSED = {
    "broken.jsonl": (
        JSONL + '{"claim": "x\n',
        r"broken.jsonl, line 3: this is not valid JSON.*Write one",
    ),
    "empty-claim.jsonl": ('{"claim": " "}', "line 1: the claim is empty"),
    "twice.csv": ("id,claim\n1,A.\n1,B.\n", "line 3: the id 1 is a duplicate"),
    "pages.jsonl": ('{"id": "A", "lines": ""}', "fever index"),
    "other.jsonl": ('{"text": "A."}', "--claim-column"),
    "headless.csv": ("1,A claim.\n", "no column named `claim`"),
    "two.csv": ("claim,Claim\nA.,B.\n", "two fields"),
    "wide.csv": ("id,claim\n1,A, b.\n", "line 2: the row has 3 cells"),
    "open.csv": ('id,claim\n1,"A.\n2,B.\n', "line 2: the row cannot be split"),
    "long.txt": ("word " * 300, "limit is 1000"),
    "symbols.txt": ("1 + " * 240, "too many symbols"),
    "deep.jsonl": ('{"claim": "A.", "x": ' + "[" * 40 + "]" * 40 + "}", "nested over 32"),
    "deeper.json": ("[" * 100_000, "nested over 32"),
    "half.jsonl": ('{"claim": "\\ud83d"}', "not text"),
    "nothing.csv": ("", "no usable rows"),
    "binary.txt": (b"\x89PNG\0\0", "known encoding"),
    "cut.jsonl.gz": (gzip.compress(JSONL.encode())[:-9], "damaged gzip"),
    "cut.xlsx": (b"PK\x03\x04 and no more", "not a readable xlsx"),
    "newer.jsonl": ('{"claim": "A.", "fever_format": 2}', "Upgrade"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_refusals_name_the_cause(name, tmp_path):
    content, message = REFUSED[name]
    with pytest.raises(FeverError, match=message):
        read(saved(tmp_path, name, content))


@pytest.mark.parametrize("kind", ["gzip", "xlsx", "line"])
def test_huge_input_is_refused_within_a_memory_and_time_cap(kind, tmp_path):
    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (600 << 20, 600 << 20))
        resource.setrlimit(resource.RLIMIT_CPU, (30, 30))

    path = tmp_path / "claims"
    if kind == "gzip":
        path.write_bytes(gzip.compress(b" " * (1 << 24)) * 200)
    elif kind == "xlsx":
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("xl/sharedStrings.xml", b" " * (1 << 26))
    else:
        path.write_text('{"claim": "' + "a" * (50 << 20) + '"}')
    assert ("line is over" if kind == "line" else "unpacks to") in refusal(
        "run", path, preexec_fn=cap
    )


def test_the_whole_file_is_checked_before_any_stage_loads(tmp_path):
    claims, out = (
        saved(tmp_path, "claims.jsonl", '{"claim": "A."}\n' * 2000 + "oops\n"),
        tmp_path / "out.jsonl",
    )
    done = fever("run", claims, "--retriever", "no_such:stage", "--out", out, status=2)
    assert done.stderr.count("\n") == 1
    assert "claims.jsonl, line 2001" in done.stderr
    assert list(tmp_path.iterdir()) == [claims]
    assert "Left out" in fever("run", claims, *CHEAP, "--out", out, "--skip-invalid").stderr
    assert len(read_rows(out)) == 2000


@pytest.mark.parametrize(
    ("command", "earlier"), [("select", "fever retrieve"), ("verify", "fever select")]
)
def test_a_file_from_the_wrong_stage(command, earlier, tmp_path):
    assert earlier in refusal(command, saved(tmp_path, "claims.jsonl", JSONL))


def test_standard_streams_and_own_sentences():
    row = {"claim": "A.", "sentences": ["Mine."], "label": "REFUTES", "evidence": [], "note": 1}
    written = json.loads(
        fever("verify", "-", *CHEAP, "--min-confidence", 0.9, input=json.dumps(row)).stdout
    )
    assert written.keys() == {
        "id",
        "claim",
        "sentences",
        "note",
        "predicted_label",
        "probabilities",
        "needs_review",
        *("close_call", "spans", "source_says"),
    }
    assert (written["sentences"], written["needs_review"]) == (["Mine."], True)


def test_a_table_shows_a_misquotation_in_any_row(tmp_path):
    verdict = {"predicted_label": "REFUTES", "probabilities": {"REFUTES": 1.0}}
    write_output(tmp_path / "out.csv", [verdict, verdict | {"misquoted": "speaker"}], [])
    rows = csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines())
    assert [row["misquoted"] for row in rows] == ["", "speaker"]


def test_output_never_overwrites_the_input(tmp_path):
    claims = saved(tmp_path, "claims.jsonl", JSONL)
    (tmp_path / "link.jsonl").symlink_to(claims)
    assert "overwritten" in refusal("run", claims, *CHEAP, "--out", tmp_path / "link.jsonl")
    assert claims.read_text() == JSONL


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
def test_tables_keep_columns_and_keep_formulas_as_text(suffix, tmp_path):
    claims = saved(
        tmp_path,
        "claims.csv",
        "id,claim,Owner,label\n007,=1+1 is two.,@sam,SUPPORTS\n8,-5 is not big.,+1,NEI\n",
    )
    out = tmp_path / f"out.{suffix}"
    fever("run", claims, *CHEAP, "--out", out)
    if suffix == "csv":
        header, first, _ = csv.reader(out.read_text("utf-8-sig").splitlines())
        assert first[:5] == ["007", "'=1+1 is two.", "'@sam", "SUPPORTS", "SUPPORTS"]
    else:
        header, first, _ = openpyxl.load_workbook(out).active.iter_rows()
        assert [(c.value, c.data_type) for c in first[:3]] == [
            ("007", "s"),
            ("=1+1 is two.", "s"),
            ("@sam", "s"),
        ]
        header = [cell.value for cell in header]
    assert header[:5] == ["id", "claim", "Owner", "input_label", "predicted_label"]
    assert (
        json.loads(fever("score", out, "--gold", claims, "--json").stdout)["label_accuracy"] == 0.5
    )
    assert (
        json.loads(fever("verify", out, *CHEAP).stdout.splitlines()[0])["claim"] == "=1+1 is two."
    )


def test_submission_zip(tmp_path):
    fever(
        "run", saved(tmp_path, "claims.txt", "Mars is red."), *CHEAP, "--out", tmp_path / "out.zip"
    )
    gold = saved(tmp_path, "gold.jsonl", '{"id": 1, "claim": "Mars is red.", "label": "SUPPORTS"}')
    scored = fever("score", tmp_path / "out.zip", "--gold", gold, "--json")
    assert json.loads(scored.stdout)["label_accuracy"] == 1
    row = json.loads(zipfile.ZipFile(tmp_path / "out.zip").read("predictions.jsonl"))
    assert row == {"id": 1, "predicted_label": "SUPPORTS", "predicted_evidence": [["Mars", 0]]}


@pytest.mark.parametrize(
    ("name", "count"), [("commas-1.txt", 5), ("commas-2.txt", 4), ("claim-as-a-value.csv", 3)]
)
def test_a_header_is_known_by_where_it_stands(name, count):
    claims = read(CASES / "claim-files" / name)
    assert len(claims) == count
    assert all(claim.text.endswith(".") for claim in claims)


def test_a_cell_that_says_claim_is_no_header(tmp_path):
    with pytest.raises(FeverError, match="no column named `claim`"):
        read(
            saved(tmp_path, "a.csv", "id,type,text\n\n1,claim,Ice floats\n\n2,claim,Mars is red\n")
        )
    text = "Premium, claim, and deductible are terms.\nIce floats, and so on, for ever.\n"
    assert [claim.text for claim in read(saved(tmp_path, "a.txt", text))] == text.splitlines()


def test_faulty_cells_are_reported_by_row(caplog):
    with pytest.raises(FeverError, match=r"row 3: .* never calculated"):
        read(CASES / "claim-files/nocache.xlsx")
    claims = read(CASES / "claim-files/multi.xlsx", skip_invalid=True)
    assert "row 5: `Claim` is the error #N/A" in caplog.text
    assert "1.10" in [claim.id for claim in claims]
    assert any("\n" in claim.text for claim in claims)
    assert not any("_x000D_" in claim.text or "#N/A" in claim.text for claim in claims)


@pytest.mark.parametrize("name", ["readme-sheet.xlsx", "sidenote.xlsx"])
def test_notes_in_a_workbook_stop_nothing(name):
    claims = read(CASES / "claim-files" / name)
    assert claims
    assert all(claim.text.endswith(".") for claim in claims)


def test_text_too_long_for_excel_is_not_cut(tmp_path):
    claims = write_rows(tmp_path / "a.jsonl", [{"claim": "A.", "note": "\U0001f600" * 17_000}])
    assert "32,767 characters" in refusal("run", claims, *CHEAP, "--out", tmp_path / "out.xlsx")
    assert not (tmp_path / "out.xlsx").exists()


def test_output_keeps_a_files_permissions_and_follows_the_umask(tmp_path):
    claims, old, new = (
        saved(tmp_path, "a.txt", "A."),
        saved(tmp_path, "old.csv", ""),
        tmp_path / "new.csv",
    )
    old.chmod(0o604)
    for out in (old, new):
        fever("run", claims, *CHEAP, "--out", out, umask=0o027)
    assert [out.stat().st_mode & 0o777 for out in (old, new)] == [0o604, 0o640]
