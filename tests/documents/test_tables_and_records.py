"""Spreadsheets, JSON, numbered clauses and charts as sources."""

import datetime
import json
import zipfile

import docx
import openpyxl
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from fever_pipeline.corpus.context import ContextPages
from fever_pipeline.formats.number_formats import as_shown
from fever_pipeline.report.findings import citation
from tests.documents.test_readers import read, texts
from tests.support import CASES

ROWS = ["Item: Caf\u00e9 chair; Price: 24,50", "Item: Tray, oak; Price: 38"]


@pytest.mark.parametrize(
    "data",
    [
        'Item,Price\nCaf\u00e9 chair,"24,50"\n"Tray, oak",38\n'.encode(),
        "Item;Price;;\r\nCaf\u00e9 chair;24,50;;\r\n;;;\r\nTray, oak;38;;\r\n".encode("cp1252"),
        "Item\tPrice\r\nCaf\u00e9 chair\t24,50\r\nTray, oak\t38".encode("utf-16"),
        "sep=;\nItem;Price\nCaf\u00e9 chair;24,50\nItem;Price\nTray, oak;38\n".encode("utf-8-sig"),
    ],
)
def test_a_table_as_people_save_it(data, tmp_path):
    (tmp_path / "prices.csv").write_bytes(data)
    assert texts(tmp_path / "prices.csv") == ROWS


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("Item,Price,Mass\n,$,kg", "Item: Tray; Price $: 38; Mass kg: 2"),
        ("Item,Net,\n,Price,Mass", "Item: Tray; Net Price: 38; Net Mass: 2"),
    ],
)
def test_a_header_of_two_rows(header, row, tmp_path):
    (tmp_path / "a.csv").write_text(f"{header}\nTray,38,2\n")
    assert texts(tmp_path / "a.csv") == [row]


def test_a_workbooks_rows_have_their_sheet_title_and_place(tmp_path):
    book = openpyxl.Workbook()
    sheet = book.active
    sheet.title = "Spring"
    lines = [
        ["Price list"],
        [],
        ["Item", "Price"],
        ["Apron", 24.5],
        [],
        ["Staff"],
        ["Name", "Since"],
    ]
    for cells in [*lines, ["Ann", datetime.date(2024, 3, 9)]]:
        sheet.append(cells)
    sheet["B4"].number_format, sheet["B8"].number_format = '"\u00a3"#,##0.00', "d mmm yyyy"
    hidden = book.create_sheet("Old")
    hidden.append(["Apron", 9])
    hidden.sheet_state = "hidden"
    book.save(tmp_path / "shop.xlsx")
    rows = [each for each in read(tmp_path / "shop.xlsx") if each.quote]
    assert [each.titled_text for each in rows] == [
        "shop > Spring > Price list: Item: Apron; Price: \u00a324.50",
        "shop > Spring > Staff: Name: Ann; Since: 9 Mar 2024",
    ]
    assert citation(rows[0]).endswith("shop.xlsx, sheet Spring, row 4")


@pytest.mark.parametrize(
    ("value", "code", "shown"),
    [
        (0.15, "0.0%", "15.0%"),
        (0.07, "General", "0.07"),
        (1234.5, '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\);_("$"* "-"??_)', "$1,234.50"),
        (-5, "#,##0;(#,##0)", "(5)"),
        (-5, "0;[Red]0", "-5"),
        (2.5, "0", "3"),
        (9.9, "#,##0.00\\ [$\u20ac-407]", "9.90 \u20ac"),
        (7, "000", "007"),
        (2_400_000, '0.0,,"M"', "2.4M"),
        (datetime.datetime(2024, 3, 9), "mm-dd-yy", "9 March 2024"),
        (datetime.datetime(2024, 3, 9, 14, 5), "yyyy-mm-dd h:mm AM/PM", "2024-03-09 2:05 PM"),
        (datetime.time(9, 30), "hh:mm", "09:30"),
    ],
)
def test_a_figure_is_read_as_its_cell_shows_it(value, code, shown):
    assert as_shown(value, code) == shown


SHOPS = {
    "shops": [
        {"name": "Ash", "opening_hours": {"Monday": "9-5"}, "OutdoorSeating": True, "music": None},
        {"name": "Elm", "tags": ["tea", "cake"], "rating": 4.5},
    ]
}


def test_json_is_read_record_by_record_however_it_is_given(tmp_path):
    (tmp_path / "result.json").write_text(json.dumps(SHOPS, indent=2), "utf-16")
    for given in (SHOPS, json.dumps(SHOPS, indent=1), str(SHOPS), tmp_path / "result.json"):
        assert [
            each.titled_text.removeprefix("result > ") for each in ContextPages(given).sentences
        ] == [
            "shops: name: Ash",
            "shops > name: Ash > opening hours: Monday: 9-5",
            "shops: name: Ash; Outdoor Seating: yes",
            "shops: name: Elm; tags: tea, cake; rating: 4.5",
        ]


def test_a_record_is_found_in_its_json():
    text = json.dumps([{"store": "Ash", "orders": 341}, {"store": "Elm", "orders": 205}])
    context = ContextPages(f"The tool returned: {text}")
    last = context.placed(context.sentences[-1])
    assert last.text == "store: Elm; orders: 205"
    assert f"The tool returned: {text}"[last.start : last.end] == '"store": "Elm", "orders": 205'


def test_json_lines_name_their_line_and_a_querys_rows_their_columns(tmp_path):
    (tmp_path / "a.jsonl").write_text('{"store": "Ash"}\n\n{"store": "Elm"}\n')
    assert [(s.text, s.source_line) for s in read(tmp_path / "a.jsonl")] == [
        ("store: Ash", 1),
        ("store: Elm", 3),
    ]
    (sentence,) = ContextPages({"columns": ["store", "orders"], "rows": [["Ash", 3]]}).sentences
    assert sentence.text == "store: Ash; orders: 3"


def test_clauses_keep_their_numbers_and_a_numbered_heading_starts_a_section():
    assert [each.titled_text for each in read(CASES / "documents/sections-staff.docx")][1:3] == [
        "Staff terms > 1 Permanent staff: 1.2 Annual leave is 28 days.",
        "Staff terms > 2 Seasonal staff: 2.1 The notice period is one week.",
    ]


def test_the_title_style_is_found_in_any_language(tmp_path):
    document = docx.Document()
    document.styles["Title"].style_id = "Titel"
    document.add_paragraph("Mietvertrag", "Title")
    document.add_paragraph("Rent is due monthly.")
    document.save(tmp_path / "a.docx")
    assert [each.titled_text for each in read(tmp_path / "a.docx")] == [
        "Mietvertrag: Rent is due monthly."
    ]


def test_a_chart_is_read_as_its_table(tmp_path):
    slides = CASES / "documents/chart-bakery.pptx"
    assert (
        read(slides)[1].titled_text
        == "Bakery review > Loaves sold per day: Tuesday; Rye: 135; Spelt: 48"
    )
    document = docx.Document()
    name = docx.opc.packuri.PackURI("/word/charts/chart1.xml")
    part = docx.opc.part.Part(
        name, "application/xml", zipfile.ZipFile(slides).read("ppt/charts/chart1.xml")
    )
    link = document.part.relate_to(part, docx.opc.constants.RELATIONSHIP_TYPE.CHART)
    drawing = f'<w:drawing {nsdecls("w", "c", "r")}><c:chart r:id="{link}"/></w:drawing>'
    document.add_paragraph("Sales were good.").add_run().element.append(parse_xml(drawing))
    document.save(tmp_path / "a.docx")
    assert texts(tmp_path / "a.docx") == ["Sales were good.", *texts(slides)]


def test_a_page_that_declares_utf_16_over_ascii_is_read_as_browsers_read_it(tmp_path):
    (tmp_path / "a.html").write_bytes(
        '<meta charset="utf-16"><p>The caf\u00e9 is open.</p>'.encode()
    )
    assert texts(tmp_path / "a.html") == ["The caf\u00e9 is open."]


def test_chunks_joined_by_rules_lose_no_text():
    joined = "---\nFee: ten pounds\n---\nReturns are free.\n---\nDelivery takes a day."
    assert [each.titled_text for each in ContextPages(joined).sentences] == [
        "Fee: ten pounds",
        "Returns are free.",
        "Delivery takes a day.",
    ]
