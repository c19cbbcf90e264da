"""Documents as a person reads them."""

import io
import zipfile

import docx
import pptx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from fpdf import FPDF

from fever_pipeline import FeverError
from fever_pipeline.corpus import sources
from fever_pipeline.documents.pdf import reader as pdf_reader
from fever_pipeline.documents.pdf.hyphens import Hyphens
from tests.support import CASES

BODY = "Body sentence is here."


def read(path, warnings=None):
    pages = sources.read_files([path], ([] if warnings is None else warnings).append)
    return [page.sentence(line) for page in pages for line in page.lines]


def texts(path):
    return [sentence.text for sentence in read(path)]


EXPECTED = {
    "tracked.docx": [BODY, "The warranty does not cover water damage."],
    "control.docx": [
        BODY,
        "The warranty lasts three years.",
        "Block control text is here.",
        "It was signed on 3 May 2024.",
    ],
    "footnote.docx": [BODY, "All parts are covered.", "Footnote says batteries are excluded."],
    "textbox.docx": [BODY, "Text box says returns are free."],
    "table.docx": [
        BODY,
        "Model: X1; Warranty: 3 years; Price: $100",
        "Merged cell is one sentence.",
        "Nested table text is here.",
    ],
    "rowspan.html": [
        "Country: Norvia; Office: Askel; Staff: 40; Desks: 55",
        "Country: Norvia; Office: Brint; Staff: 18; Desks: 30",
        "Country: Ostrel; Office: Corra; Staff: 9; Desks: 14",
    ],
    "shop.html": [
        "It holds 10^3 ml and was made in 1903.",
        "It is red.",
        "It boils.",
        "The price is $20.",
        "1 Main St",
        "Is it safe",
        "Yes it is.",
        "Line one",
        "Line two",
        "Model: X1; Warranty: 3 years",
    ],
    "windows-1252.html": ["The price is \u00a350 for the kettle."],
    "columns.pdf": [
        "This abstract runs across the whole width of the page, as abstracts of two-column papers "
        "usually do in print.",
        "The company was founded by Marie Curie in the city of Paris in the spring of 1903.",
        "It sells kettles.",
        "The warranty lasts three years in all countries.",
    ],
    "page-break.pdf": [
        "The firm was founded in the years 1990-1992 by a well-known and long-serving Anglo-French "
        "engineer.",
        "It is not true that the warranty covers water damage.",
    ],
    "front-matter.md": [
        "It boils in two minutes.",
        "Model: X1; Warranty: 3 years",
        "First item",
        "First item: nested item",
        "Done item",
        "x = 1",
        "The price is $20.",
        "Footnote text is here.",
    ],
    "leading-rule.md": ["The warranty lasts three years.", "Returns are free."],
    "inline-tag.md": [
        "Put the page name in the <title> element.",
        "The warranty lasts three years.",
        "Returns are free.",
    ],
    "wrapped-cell.csv": ["The warranty does not cover water damage."],
}


@pytest.mark.parametrize("name", EXPECTED)
def test_files_that_once_were_misread(name):
    assert texts(CASES / "documents" / name) == EXPECTED[name]


TYPED = {
    "lead-in.md": (
        "You must not:\n\n- smoke\n- run. It is unsafe.\n",
        ["You must not:", "You must not: smoke", "You must not: run.", "It is unsafe."],
    ),
    "lead-in.txt": (
        "Bring:\n* a pen\n* a valid\n  passport\n",
        ["Bring:", "Bring: a pen", "Bring: a valid passport"],
    ),
    "no-lead-in.md": ("It rains a lot.\n\n- Ice floats.\n", ["It rains a lot.", "Ice floats."]),
    "terms.html": ("<dl><dt>-s</dt><dd><p>Use SHA-1.</p></dd></dl>", ["-s:", "-s: Use SHA-1."]),
    "keys.html": (
        "<table><tr><th>Default:</th><td>5</td></tr><tr><th>Unit</th><td>s</td></table>",
        ["Default: 5", "Unit: s"],
    ),
    "two-headers.html": (
        "<table><tr><th rowspan=2>Team<th colspan=2>Sales<tr><th>2022<th>2023"
        "<tr><td>A<td>1<td>2</table>",
        ["Team: A; Sales 2022: 1; Sales 2023: 2"],
    ),
    "hidden.html": (
        '<p>It is <span style="display: none">not </span><s>blue </s>red.</p><p hidden>No.</p>'
        '<p><a href="/">Home</a> | <a href="/x">Shop</a></p>',
        ["It is red."],
    ),
    "koi8.html": (
        "<meta charset=koi8-r><p>\u0414\u043e\u043c is a house.".encode("koi8-r"),
        ["\u0414\u043e\u043c is a house."],
    ),
    "power.txt": ("It holds 10\u00b3 ml.[1] It is red.", ["It holds 10^3 ml.", "It is red."]),
    "block-tag.md": (
        "<script> tags run code.\n\nReturns are free.",
        ["<script> tags run code.", "Returns are free."],
    ),
    "rule-and-colon.md": ("---\n\nNote: it is red.\n\n---\n", ["Note: it is red."]),
    "unused-note.md": ("Red.\n\n[^a]: It fades.\n", ["Red.", "It fades."]),
    "template.md": (
        'See [the desk]({% page "/x" %}) or `{% raw %}`.',
        ["See the desk or {% raw %}."],
    ),
    "page.mdx": (
        'import Tabs from "@theme/Tabs";\n\n<Tabs group="a">\n'
        "    It is **red**. {/* Or blue. */}\n</Tabs>\n",
        ["It is red."],
    ),
    "lone-heading.md": (
        "# Shop\n\n## Returns are free\n\n## Hours\n\nNine.",
        ["Returns are free", "Nine."],
    ),
}


@pytest.mark.parametrize("name", TYPED)
def test_typed_documents(name, tmp_path):
    content, expected = TYPED[name]
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    assert texts(tmp_path / name) == expected


def test_titles_lines_and_own_words():
    plans = read(CASES / "documents/plans.md")
    assert [(s.title, s.place, s.source_line) for s in plans] == [
        ("Acme > Free plan > Storage", "Storage", 7),
        ("Acme > Pro plan > Storage", "Storage", 13),
    ]
    row = read(CASES / "documents/front-matter.md")[1]
    assert (row.title, row.quote, row.source_line) == ("Acme Kettle", "X1 | 3 years", 10)


def test_a_wide_row_is_split_and_keeps_its_key_and_caption(tmp_path):
    cells = [f"value number {n} of this row" for n in range(30)]
    (tmp_path / "wide.html").write_text(
        f"<table><caption>Pumps</caption><tr><th>Pump{''.join(f'<th>C{n}' for n in range(30))}"
        f"<tr><td>P7<td>{'<td>'.join(cells)}</table>"
    )
    parts = read(tmp_path / "wide.html")
    assert len(parts) > 2
    assert all(s.text.startswith("Pump: P7; ") and s.title == "wide > Pumps" for s in parts)
    assert all(any(f"C{n}: {cell}" in s.text for s in parts) for n, cell in enumerate(cells))


def test_what_word_hides_strikes_or_shifts(tmp_path):
    word = docx.Document()
    word.sections[0].header.paragraphs[0].text = "Running header"
    word.add_heading("Terms", 0)
    paragraph = word.add_paragraph("It is ")
    paragraph.add_run("not ").font.hidden = True
    paragraph.add_run("never ").font.strike = True
    deleted = "<w:r><w:delText>hardly </w:delText></w:r>"
    paragraph._p.append(parse_xml(f'<w:del {nsdecls("w")} w:id="1" w:author="a">{deleted}</w:del>'))
    paragraph.add_run("10")
    paragraph.add_run("3").font.superscript = True
    paragraph.add_run(" ml.")
    table = word.add_table(2, 3)
    for cell, text in zip(table._cells, ["Team", "Staff", "Desks", "", "18", "30"], strict=True):
        cell.text = text
    row = table.rows[1]._tr
    row.remove(row.tc_lst[0])
    row.get_or_add_trPr().append(parse_xml(f'<w:gridBefore {nsdecls("w")} w:val="1"/>'))
    word.save(tmp_path / "a.docx")
    assert texts(tmp_path / "a.docx") == ["It is 10^3 ml.", "Staff: 18; Desks: 30"]
    assert read(tmp_path / "a.docx")[0].title == "Terms"


def test_slides(tmp_path):
    deck, warnings = pptx.Presentation(), []
    for title, body in [("Prices", "Tea costs $3."), ("", ""), ("Hours", "We open at nine.")]:
        slide = deck.slides.add_slide(deck.slide_layouts[1])
        slide.shapes.title.text, slide.placeholders[1].text = title, body
    deck.save(tmp_path / "deck.pptx")
    assert [(s.title, s.text, s.place) for s in read(tmp_path / "deck.pptx", warnings)] == [
        ("deck > Prices", "Tea costs $3.", "slide 1"),
        ("deck > Hours", "We open at nine.", "slide 3"),
    ]
    assert "slide 2 has no text" in warnings[0]


def test_a_slides_shapes_are_read_from_the_top_and_its_notes_last(tmp_path):
    deck = pptx.Presentation()
    slide = deck.slides.add_slide(deck.slide_layouts[1])
    slide.notes_slide.notes_text_frame.text = "Ask about seats."
    slide.placeholders[1].text = "Regions:"
    item = slide.placeholders[1].text_frame.add_paragraph()
    item.text, item.level = "South fell\vby 2%", 1
    group = slide.shapes.add_group_shape()
    group.shapes.add_textbox(0, 6_000_000, 9, 9).text_frame.text = "Prices include tax."
    table = slide.shapes.add_table(3, 2, 0, 5_000_000, 900, 900).table
    for cell, text in zip(table.iter_cells(), ["Plan", "Fee", "A", "$5", "B", ""], strict=True):
        cell.text = text
    table.cell(1, 1).merge(table.cell(2, 1))
    sheet = CASES / "documents/sheet-prices.xlsx"
    slide.shapes.add_ole_object(str(sheet), pptx.enum.shapes.PROG_ID.XLSX, 0, 6_500_000)
    deck.save(tmp_path / "deck.pptx")
    assert texts(tmp_path / "deck.pptx") == [
        *("Regions:", "Regions: South fell by 2%", "Plan: A; Fee: $5", "Plan: B; Fee: $5"),
        *("Prices include tax.", *texts(sheet), "Ask about seats."),
    ]


def new_pdf():
    pdf = FPDF()
    pdf.set_font("helvetica", size=11)
    pdf.add_page()
    return pdf


def test_a_pdfs_table_keeps_its_header_on_the_next_page(tmp_path):
    pdf = new_pdf()
    with pdf.table(repeat_headings=0) as table:
        for row in [
            ("Pump", "Site", "Flow"),
            *((f"P{n}", f"S{n * 7}", f"{n}0") for n in range(45)),
        ]:
            table.row(row)
    pdf.output(str(tmp_path / "a.pdf"))
    rows = read(tmp_path / "a.pdf")
    assert [s.text for s in rows] == [f"Pump: P{n}; Site: S{n * 7}; Flow: {n}0" for n in range(45)]
    assert rows[-1].place == "page 2"


def test_a_pdfs_table_with_rules_and_no_grid_beside_a_column_of_prose(tmp_path):
    pdf = new_pdf()
    prose = [f"Trial {n} ran for a week and was stopped when the river rose." for n in range(32)]
    pdf.multi_cell(85, 5, " ".join(prose[:20]))
    pdf.set_xy(109, 68)
    pdf.multi_cell(85, 5, " ".join(prose[20:]))
    pdf.text(143, 14, "Flow")
    pdf.text(183, 14, "Cost")
    rows = [
        ("Pump", "Day", "Night", "New"),
        ("Coastal", "", "", ""),
        ("Heron", "41.5*", "30.2", "900"),
        ("Little blue", "12.0", "n/a", "450"),
        ("egret", "", "", ""),
        ("Tern", "8.25", "7.75", "120"),
    ]
    for number, row in enumerate(rows):
        for x, text in zip((110, 135, 150, 183), row, strict=True):
            pdf.text(x, 19 + 6 * number, text)
    for y in (9, 20.8, 51):
        pdf.line(108, y, 200, y)
    pdf.text(110, 58, "Table 1: Pumps on trial.")
    pdf.output(str(tmp_path / "a.pdf"))
    found = read(tmp_path / "a.pdf")
    assert [s.text for s in found if s.title.endswith("Table 1: Pumps on trial. > Coastal")] == [
        "Pump: Heron; Flow Day: 41.5*; Flow Night: 30.2; Cost New: 900",
        "Pump: Little blue egret; Flow Day: 12.0; Flow Night: n/a; Cost New: 450",
        "Pump: Tern; Flow Day: 8.25; Flow Night: 7.75; Cost New: 120",
    ]
    assert [s.text for s in found if "rial " in s.text] == prose


def test_a_pdfs_chapters_are_not_under_its_preface(tmp_path):
    pdf = new_pdf()
    for size, heading in [(26, "Guide"), (20, "Preface"), (15, "1 Boats"), (15, "2 Nets")]:
        pdf.set_font(style="B", size=size)
        pdf.cell(text=heading, new_x="LMARGIN", new_y="NEXT", h=14)
        pdf.set_font(style="", size=11)
        pdf.multi_cell(0, 5, f"This part of the book is called {heading}, and is quite short.")
        pdf.add_page()
    pdf.output(str(tmp_path / "a.pdf"))
    titles = [s.title for s in read(tmp_path / "a.pdf")]
    assert titles == ["Guide", "Guide > Preface", "Guide > 1 Boats", "Guide > 2 Nets"]


def test_a_compound_that_a_line_breaks_keeps_its_hyphen():
    broken = "A long\ufffeterm loan, a trans\ufffefer, thirty\ufffetwo days and a co\ufffeop."
    hyphens = Hyphens([broken, "A co-op's term is long."])
    for between in ("", "- "):
        assert hyphens.mended(broken.replace("\ufffe", between)) == (
            "A long-term loan, a transfer, thirty-two days and a co-op."
        )


def test_a_pdfs_powers_and_struck_words(tmp_path):
    pdf = new_pdf()
    pdf.write_html(
        "<p>The tank holds 10<sup>3</sup> litres. It costs <s>ten</s> twenty dollars.</p>"
    )
    pdf.output(str(tmp_path / "a.pdf"))
    assert texts(tmp_path / "a.pdf") == ["The tank holds 10^3 litres.", "It costs twenty dollars."]


def test_a_page_that_is_only_a_picture_is_reported():
    warnings = []
    assert len(read(CASES / "documents/partly-scanned.pdf", warnings)) == 1
    assert "partly-scanned.pdf, page 2 has no text" in warnings[0]


def test_files_past_a_limit_are_refused_by_name(tmp_path, monkeypatch):
    monkeypatch.setattr(pdf_reader, "MAX_PAGES", 1)
    with pytest.raises(FeverError, match=r"page-break\.pdf: it has 2 pages, and the limit is 1"):
        read(CASES / "documents/page-break.pdf")
    with (tmp_path / "big.txt").open("wb") as file:
        file.truncate(sources.MAX_DOCUMENT_BYTES + 1)
    with pytest.raises(FeverError, match=r"big\.txt: it is over 200 MB"):
        read(tmp_path / "big.txt")
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("ppt/presentation.xml", bytes(40 << 20))
    (tmp_path / "bomb.pptx").write_bytes(packed.getvalue())
    with pytest.raises(FeverError, match=r"bomb\.pptx unpacks to over"):
        read(tmp_path / "bomb.pptx")
