import csv
import datetime as dt
import gzip
import io
import json
import shutil
from dataclasses import replace

import files
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from docman.readers import Options, Record, Source, scans
from docman.readers.fields import Fields
from docman.readers.reading import read
from docman.types.files import Cause, Columns, Remark, Skipped

OPTIONS = Options(1024, 16384, 256, 8, 120, "")
needs_tesseract = pytest.mark.skipif(not shutil.which("tesseract"), reason="Tesseract is not installed")


def items(name, content, kind, **options):
    content = content.encode() if isinstance(content, str) else content
    found = read(Source(name, content, replace(OPTIONS, **options), name))
    return [item for item in found if isinstance(item, kind)]


def records(name, content, **options):
    return items(name, content, Record, **options)


def causes(name, content, **options):
    return [(item.part, item.line, item.cause) for item in items(name, content, Skipped, **options)]


def triples(name, content, **options):
    assert causes(name, content, **options) == []
    return [(record.id, record.title, record.text) for record in records(name, content, **options)]


LETTER = "Kündigung des Mietvertrags\nHiermit kündige ich die Wohnung zum 31. März."
RTF = r"{\rtf1\ansi{\fonttbl{\f0 Arial;}}K\'fcndigung des Mietvertrags\par "
RTF += r"Hiermit k\u252?ndige ich die Wohnung zum 31. M\'e4rz.}"
HTML = "<h1>K&uuml;ndigung des\n Mietvertrags</h1><script>x()</script>"
HTML += "Hiermit <b>k</b>ündige ich die Wohnung zum 31. März."


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", LETTER),
        ("A.TXT", LETTER.replace("\n", "\r\n").encode("utf-16")),
        ("a.txt", LETTER.encode("cp1252")),
        ("a.md", LETTER.encode("utf-8-sig")),
        ("letter", LETTER),
        ("letter.2024", LETTER),
        ("a.txt.gz", gzip.compress(LETTER.encode())),
        ("a.html", HTML),
        ("a.htm", f'<meta charset="windows-1252">{HTML}'.encode("cp1252")),
        ("a.rtf", RTF),
        ("a.doc", RTF),
        ("a.docx", files.docx(*LETTER.splitlines())),
        ("a.pptx", files.pptx(*LETTER.splitlines())),
        ("a.odt", files.odt("<text:h>{}</text:h><text:p>{}</text:p>".format(*LETTER.splitlines()))),
        ("a.zip", files.archive({"in/a.txt": LETTER, "__MACOSX/._a.txt": "x", ".hidden": "x"})),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 12 else "",
)
def test_every_format_gives_the_same_letter(name, content):
    assert triples(name, content) == [(None, "Kündigung des Mietvertrags", LETTER)]


@pytest.mark.parametrize("text", ["Moss " + "澳竿棘稗" * 30 + " über", "Set charset=iso-8859-1 for Grüße"])
def test_valid_utf8_is_always_read_as_that(text):
    assert records("a.txt", text)[0].text == text


@pytest.mark.parametrize(
    "text",
    [
        "Two references for you:\n@book{a, title = {Moss}}\nBest wishes",
        "A long letter. " * 30 + "\nTY  - JOUR\nTI  - Moss\nER  -",
        "_\bM_\bo_\bs_\bs " * 9 + "underlined",
        "Subject: moss\n\nOnly a heading",
    ],
    ids=["bibtex", "ris", "backspaces", "no mail"],
)
def test_text_that_looks_like_something_else_is_read_whole(text):
    assert [record.text for name in ("a.txt", "a") for record in records(name, text)] == [text, text]


def test_markdown_front_matter_gives_title_and_metadata():
    [record] = records("a.md", '---\ntitle: "Moss"\ndate: 2024-03-05\n---\n# Walls\n')
    assert (record.title, record.metadata) == ("Moss", {"date": "2024-03-05"})


def test_html_cells_and_blocks_do_not_run_together():
    [record] = records(
        "a.html", "<title>T</title><table><tr><td>a<td>b<tr><td>c</table>d<br>e<style>p{}</style>"
    )
    assert (record.title, record.text) == ("T", "a b\nc\nd\ne")


def test_docx_keeps_footnotes_and_drops_deleted_and_repeated_text():
    body = (
        "<w:p><w:r><w:t>Mo</w:t></w:r><w:r><w:t>ss</w:t><w:tab/><w:t>grows</w:t></w:r>"
        "<w:del><w:r><w:delText>gone</w:delText></w:r></w:del><Fallback><w:t>twice</w:t></Fallback></w:p>"
    )
    parts = {"word/document.xml": body, "word/footnotes.xml": "<w:p><w:t>Note</w:t></w:p>"}
    content = files.archive({name: f"<w:d {files.W}>{xml}</w:d>" for name, xml in parts.items()})
    assert records("a.docx", content)[0].text == "Moss\tgrows\nNote"


def test_slides_come_in_their_shown_order_with_notes():
    assert records("a.pptx", files.pptx("one", "two", notes="aside"))[0].text == "one\ntwo\naside"


def test_pdf_pages():
    [record] = records("a.pdf", files.pdf("Moss cover\non walls", "Second page"))
    assert (record.title, record.text) == ("Moss cover", "Moss cover\non walls\n\nSecond page")


@needs_tesseract
def test_scans_are_recognised():
    assert records("a.pgm", files.picture("Invoice for lanterns"))[0].text == "Invoice for lanterns"
    mixed = files.scanned_pdf("Invoice for lanterns", typed_page="Cover note")
    assert records("a.pdf", mixed)[0].text == "Cover note\n\nInvoice for lanterns"


def test_without_tesseract_scans_are_reported(monkeypatch):
    monkeypatch.setattr(scans, "can_recognize", lambda: False)
    mixed = files.scanned_pdf("Invoice", typed_page="Cover note")
    for name, content in [
        ("a.pgm", files.picture("Invoice")),
        ("a.pdf", files.scanned_pdf("x")),
        ("a.pdf", mixed),
    ]:
        assert causes(name, content) == [("", None, Cause.NEEDS_OCR)]
    assert records("a.pdf", mixed)[0].text == "Cover note"


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.txt", b"", Cause.EMPTY),
        ("a.txt", b" \r\n", Cause.EMPTY),
        ("a.pdf", files.pdf(""), Cause.EMPTY),
        ("a.csv", "title,text\n", Cause.EMPTY),
        ("a.json", "[]", Cause.EMPTY),
        ("a.pdf", files.locked_pdf(), Cause.ENCRYPTED),
        ("a.docx", files.compound({"EncryptedPackage": b"x"}), Cause.ENCRYPTED),
        ("a.xlsx", files.compound({"EncryptedPackage": b"x"}), Cause.ENCRYPTED),
        ("a.odt", files.odt("", manifest="<encryption-data/>"), Cause.ENCRYPTED),
        ("a.eml", "From: a@b.c\nContent-Type: application/pkcs7-mime\n\nMIAG", Cause.ENCRYPTED),
        ("a.pdf", files.pdf("Moss")[:60], Cause.DAMAGED),
        ("a.docx", files.docx("Moss")[:-30], Cause.DAMAGED),
        ("a.xlsx", b"PK\x03\x04 cut", Cause.DAMAGED),
        ("a.zip", b"PK\x03\x04 cut", Cause.DAMAGED),
        ("a.txt.gz", gzip.compress(b"moss " * 99)[:-12], Cause.DAMAGED),
        ("a.ris", "Only a note.", Cause.DAMAGED),
        ("a.bib", "Only a note.", Cause.DAMAGED),
        ("a.msg", "Only a note.", Cause.DAMAGED),
        ("a.png", "other.png\n", Cause.DAMAGED),
        ("a.doc", files.compound({"WordDocument": b"x"}), Cause.UNSUPPORTED),
        ("a.py", "print('moss')", Cause.UNSUPPORTED),
        ("program", bytes(range(256)) * 9, Cause.UNSUPPORTED),
        ("a.csv", "item,price\nmoss,3\n", Cause.UNCLEAR),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 12 else "",
)
def test_true_cause(name, content, cause):
    assert causes(name, content) == [("", None, cause)]
    assert records(name, content) == []


def test_limits():
    big = "moss " * 500_000
    assert causes("a.pdf", files.pdf("Moss"), max_file_mb=1e-4) == [("", None, Cause.TOO_LARGE)]
    assert causes("a.docx", files.docx(big), max_text_mb=1) == [("", None, Cause.TOO_LARGE)]
    assert causes("a.zip", files.archive({"a.txt": big}), max_unpacked_mb=1) == [("", None, Cause.TOO_LARGE)]
    assert causes("a.gz", gzip.compress(big.encode()), max_unpacked_mb=1) == [("", None, Cause.TOO_LARGE)]
    assert causes("a.csv", f"text\n{big}", max_text_mb=1) == [("", 2, Cause.TOO_LARGE)]
    nested = files.archive({"b.zip": files.archive({"c.txt": "moss"})})
    assert causes("a.zip", nested, max_nesting=1) == [("b.zip/c.txt", None, Cause.TOO_LARGE)]
    assert [record.part for record in records("a.zip", nested, max_nesting=2)] == ["b.zip/c.txt"]


def test_inner_archives_share_the_limit_on_unpacked_size():
    inner = files.archive({"a.txt": "moss " * 150_000})
    outer = files.archive({f"{n}.zip": inner for n in range(3)})
    assert {cause for *_, cause in causes("a.zip", outer, max_unpacked_mb=1)} == {Cause.TOO_LARGE}
    assert len(records("a.zip", outer, max_unpacked_mb=3)) == 3


def test_one_bad_member_leaves_the_rest_of_an_archive():
    content = files.archive({"a.pdf": "no", "b.txt": "moss"})
    assert causes("a.zip", content) == [("a.pdf", None, Cause.DAMAGED)]
    assert [record.text for record in records("a.zip", content)] == ["moss"]


@pytest.mark.parametrize("name", ["a.eml", "1709.M1P2.host:2,S", "1709.M1P2.example", "17"])
def test_mail_with_attachments(name):
    attachments = {
        "a.docx": files.docx("Inside"),
        "b.csv": b"item,price\nlantern,3",
        "c.pdf": files.locked_pdf(),
    }
    content = files.mail("Grüße", "Hello", attachments)
    [record] = records(name, content)
    assert (record.title, record.text) == ("Grüße", "Hello\n\nInside\n\nitem,price\nlantern,3")
    assert record.metadata == {
        "from": "Zoë <zoe@example.org>",
        "date": "2024-03-05",
        "attachments": [*attachments],
    }
    assert causes(name, content) == [("c.pdf", None, Cause.ENCRYPTED)]


def test_mail_in_html_with_a_wrong_charset_and_raw_headers():
    content = "From: a@b.c\nSubject: 苔 =?utf-8?q?Gr=C3=BC=C3=9Fe?=\nContent-Type: text/html; charset=no\n\n<p>März</p>"
    assert triples("a.eml", content) == [(None, "苔 Grüße", "März")]


@pytest.mark.parametrize("name", ["a.mbox", "Inbox"])
def test_mbox_is_split_only_where_a_message_starts(name):
    first = files.mail("One", "From 2020 on, moss.\nNote: it grew.\n>From here too.")
    found = records(name, files.mbox(first, files.mail("Two", "Bees")))
    assert [(record.line, record.title, record.text) for record in found] == [
        (1, "One", "From 2020 on, moss.\nNote: it grew.\nFrom here too."),
        (13, "Two", "Bees"),
    ]


def test_outlook_message_in_a_chinese_code_page():
    assert triples("a.msg", files.msg("格式測試", "中文內容", 950)) == [(None, "格式測試", "中文內容")]


ROWS = [
    ["id", "title", "text", "date"],
    ["1", "Moss", "Grün, on walls", "2024-03-25"],
    ["2", "Bees", "Pears", ""],
]
OBJECTS = [dict(zip(ROWS[0], row, strict=True)) for row in ROWS[1:]]
CSV = 'id,title,text,date\n1,Moss,"Grün, on walls",2024-03-25\n2,Bees,Pears,\n'
SEMICOLONS = "".join(";".join(row) + "\n" for row in ROWS)
LINES = "".join(json.dumps(row) + "\n" for row in OBJECTS)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", CSV),
        ("a.csv", SEMICOLONS),
        ("a.csv", SEMICOLONS.replace("2024-03-25", "45376")),
        ("a.csv", "sep=;\n" + SEMICOLONS.replace("2024-03-25", "25.03.2024")),
        ("a.csv", "Title\nExported today, by hand\n\n" + SEMICOLONS.replace("\n", "\n;;;\n")),
        (
            "a.csv",
            CSV.replace("id,title,text,date", " ID , Title,TEXT,Date").replace("2024-03-25", "3/25/2024"),
        ),
        ("a.csv", CSV.replace("\n", "\r\n").encode("utf-8-sig")),
        ("a.csv", CSV.replace("Pears,", "Pears").replace("\n2", "\nid,title,text,date\n2")),
        ("a.tsv", SEMICOLONS.replace(";", "\t").encode("utf-16")),
        ("a.csv.gz", gzip.compress(CSV.encode())),
        (
            "a.xlsx",
            files.xlsx(
                notes=[["Exported"]],
                data=[["My list"], [], ROWS[0], [1, *ROWS[1][1:3], dt.date(2024, 3, 25)], ROWS[2]],
            ),
        ),
        ("a.xls", files.xls(ROWS)),
        ("a.xls", SEMICOLONS),
        ("a.jsonl", LINES),
        ("a.json", LINES),
        ("a.jsonl.gz", gzip.compress(LINES.replace("\n", "\n\n").encode())),
        ("a.json", json.dumps(OBJECTS, indent=2)),
        ("a.json", json.dumps({"count": 2, "results": OBJECTS})),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 12 else "",
)
def test_tables_as_people_save_them(name, content):
    assert triples(name, content) == [("1", "Moss", "Grün, on walls"), ("2", "Bees", "Pears")]
    assert [record.metadata for record in records(name, content)] == [{"date": "2024-03-25"}, {}]


def test_columns_are_printed_and_can_be_chosen():
    table = "Nr,Name,Story,Text\n7,Moss,On walls,x\n"
    assert items("a.csv", table, Remark)[0].message == "title: (none), text: Text, id: (none)"
    assert triples("a.csv", table, columns=Columns("name", ("story",), "nr")) == [("7", "Moss", "On walls")]
    [unclear] = items("a.csv", table, Skipped, columns=Columns(text=("body",)))
    assert "no column 'body'; the columns are Nr, Name, Story, Text" in unclear.detail


def test_prose_under_an_unknown_heading_is_not_passed_over():
    assert causes("a.csv", "title,story\nMoss," + "word " * 40) == [("", None, Cause.UNCLEAR)]


def test_a_label_column_is_never_text():
    assert triples("a.csv", "subject,text\nplants,Moss\n", label_column="Subject") == [(None, "", "Moss")]


def test_very_long_cell():
    assert len(records("a.csv", "text\n" + "m" * 300_000)[0].text) == 300_000


@pytest.mark.parametrize("title", ['"Paper" and more', '"Paper lanterns', 'Paper 5"'])
@pytest.mark.parametrize("last", ["Bees", 'The 3" bees', '"Bees"'])
def test_a_stray_quote_spoils_no_other_row(title, last):
    found = triples("a.csv", f"id;title;text\n1;{title};Dusk\n2;Moss;Walls\n3;{last};Pears\n")
    assert found[:2] == [("1", title, "Dusk"), ("2", "Moss", "Walls")]
    assert found[2][::2] == ("3", "Pears")


def test_bad_rows_are_named_by_line():
    assert causes("a.csv", 'id,text\n1,"two\nlines"\n2,a,b\n3,\n') == [
        ("", 4, Cause.DAMAGED),
        ("", 5, Cause.EMPTY),
    ]
    lines = '{"text": "a"}\n{"text": \n\n7\n{"other": "b"}\n{"Body": "c\\ud83d"}\n'
    assert causes("a.jsonl", lines) == [
        ("", 2, Cause.DAMAGED),
        ("", 4, Cause.UNSUPPORTED),
        ("", 5, Cause.UNCLEAR),
    ]
    assert [record.text for record in records("a.jsonl", lines)] == ["a", "c?"]
    assert causes("a.json", "[1, 2, 3]") == [("", 1, Cause.UNSUPPORTED)]
    assert causes("a.json", '[\n{"text": "a"},\n{"text": "b"}') == [("", 3, Cause.DAMAGED)]


def test_day_and_month_are_never_guessed():
    table = "text,date\nMoss,01/02/2024\n"
    assert records("a.csv", table)[0].metadata == {"date": "01/02/2024"}
    assert "--date-order" in items("a.csv", table, Remark)[1].message
    assert records("a.csv", table, columns=Columns(date_order="mdy"))[0].metadata == {"date": "2024-01-02"}
    assert records("a.csv", table + "Bees,13/02/2024\n")[0].metadata == {"date": "2024-02-01"}


@pytest.mark.parametrize(
    ("cell", "value"),
    [
        ("2024", 2024),
        ("007", "007"),
        ("82,10", 82.1),
        ("1.277,45", 1277.45),
        ("1,277.45", 1277.45),
        ("1.234", "1.234"),
        ("5 March 2024", "2024-03-05"),
        ("Mar 5, 2024", "2024-03-05"),
        ("2024-03-05T10:00:00Z", "2024-03-05"),
        ("2024-13-45", "2024-13-45"),
        (["a", 1, None], ["a", "1"]),
    ],
)
def test_metadata_values(cell, value):
    assert Fields().value(cell) == value


RIS = """\ufeffRecord #1 of 3
Provider: Example Press

1.
TY  -  JOUR
ID  - m1
TI  - Moss
AU  - Ng, A.
AU  - Roe, B.
SP  -
PY  - 2024///
DO  - https://doi.org/10.1234/moss
N2  - On walls,
in a second line.
N1  - Checked. ASReview_relevant
ER  -

Link to the full text: https://example.org/1
TY  - JOUR
TI  - Bees
N1  - ASReview_irrelevant
TY  - JOUR
T1  - Frost
ER  -
C1  - Database: Example Index
1 moss.mp. (120)
"""
MEDLINE = """PMID- 1
TI  - Moss
AB  - On walls,
      in a second line.
FAU - Ng, A.
FAU - Roe, B.
DP  - 2024 Apr
AID - S1 [pii]
AID - 10.1234/moss [doi]

PMID- 2
TI  - Bees
"""
WEB_OF_SCIENCE = """FN Example
VR 1.0
PT J
AU Ng, A.
   Roe, B.
TI Moss
AB On walls,
   in a second line.
PY 2024
DI 10.1234/moss
ER

PT J
TI Bees
ER
EF
"""
BIBTEX = r"""@article{m1, title = {{M}oss}, author = {Ng, A. and Roe, B.}, year = 2024,
  abstract = {On \emph{walls},
  in a second line.}, doi = {10.1234/moss}}
@book{m1, TITLE = "Bees"}
"""


@pytest.mark.parametrize("named", [True, False])
@pytest.mark.parametrize(
    ("extension", "content"),
    [("ris", RIS), ("nbib", MEDLINE), ("isi", WEB_OF_SCIENCE), ("bib", BIBTEX)],
    ids=["ris", "nbib", "isi", "bib"],
)
def test_references(extension, content, named):
    name, content = (
        (f"a.{extension}", content) if named else ("a.txt", content.replace("\n", "\r\n").encode("utf-16"))
    )
    first, second, *_ = records(name, content)
    assert (first.title, first.text, second.title) == ("Moss", "On walls, in a second line.", "Bees")
    expected = {"authors": ["Ng, A.", "Roe, B."], "year": 2024, "doi": "10.1234/moss"}
    assert expected.items() <= first.metadata.items()
    assert causes(name, content) == []


def test_ris_without_an_end_tag_and_with_decisions():
    found = [
        (record.line, record.title, record.metadata.get("asreview_label")) for record in records("a.ris", RIS)
    ]
    assert found == [(5, "Moss", 1), (19, "Bees", 0), (22, "Frost", None)]


def test_bibtex_reports_a_broken_entry_and_reads_latex():
    content = '@article{a, title = {Open\n\n@article{b, title = {M{\\"u}ller: 5% & more}}\n'
    assert causes("a.bib", content) == [("", 1, Cause.DAMAGED)]
    assert [record.title for record in records("a.bib", content)] == ["Müller: 5% & more"]


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.lists(st.text(alphabet='ab ,;"\n\t', max_size=12), min_size=1, max_size=4), st.sampled_from(",;\t"))
def test_any_table_that_a_program_writes_reads_back(texts, separator):
    buffer = io.StringIO()
    rows = [[n, f"x{text}x", "end"] for n, text in enumerate(texts)]
    csv.writer(buffer, delimiter=separator).writerows([["id", "text", "note"], *rows])
    assert triples("a.csv", buffer.getvalue()) == [(str(n), "", text) for n, text, _ in rows]
