import csv
import datetime as dt
import gzip
import io
import json
import re

import files
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from reader_calls import causes, items, records, triples

from docman.readers import decoding
from docman.readers.fields import Fields
from docman.types.files import Cause, Columns, Remark, Skipped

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
        ("a.csv", f"```csv\n{CSV}```\n"),
        (
            "a.csv",
            "|id|title|text|date|\n|---|:---|---|---|\n|1|Moss|Grün, on walls|2024-03-25|\n|2|Bees|Pears||",
        ),
        ("a.jsonl", f"```jsonl\n{LINES}```"),
        ("a.json", f"```json\n{json.dumps(OBJECTS, indent=2)}\n```\n"),
        ("a.csv", f"{CSV}Total,,,\n"),
        ("a.xlsx", files.xlsx(data=[*ROWS, ["", "Subtotal", "", 3], ["", "Total (EUR):", "", 4.5]])),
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


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.lists(st.text(alphabet='ab ,;"\n\t', max_size=12), min_size=1, max_size=4), st.sampled_from(",;\t"))
def test_any_table_that_a_program_writes_reads_back(texts, separator):
    buffer = io.StringIO()
    rows = [[n, f"x{text}x", "end"] for n, text in enumerate(texts)]
    csv.writer(buffer, delimiter=separator).writerows([["id", "text", "note"], *rows])
    assert triples("a.csv", buffer.getvalue()) == [(str(n), "", text) for n, text, _ in rows]


def as_csv(rows):
    buffer = io.StringIO()
    csv.writer(buffer).writerows(rows)
    return buffer.getvalue()


FORMATS = pytest.mark.parametrize(
    ("name", "save"),
    [("a.csv", as_csv), ("a.xlsx", lambda rows: files.xlsx(sheet=rows))],
    ids=["csv", "xlsx"],
)


@FORMATS
@pytest.mark.parametrize("above", [[], [["Feedback"], ["Exported by", "Ann"], []]])
def test_a_data_row_of_column_names_is_not_the_header(name, save, above):
    rows = [["Customer", "Type", "Text"], ["Ann", "praise", "Quick"], ["Summary", "comment", "Message"]]
    assert [text for *_, text in triples(name, save([*above, *rows]))] == ["Quick", "Message"]


def test_unknown_headings_are_asked_about_although_a_row_looks_like_a_header():
    table = "Who,Kind,Story\nAnn,praise,Quick\nBob,comment,Slow\nCy,praise,Kind\n"
    [unclear] = items("a.csv", table, Skipped)
    assert "the columns are Who, Kind, Story" in unclear.detail
    assert len(records("a.csv", table, columns=Columns(text=("story",)))) == 3


@FORMATS
def test_rows_above_the_header_are_mentioned(name, save):
    content = save([["Exported by", "Ann"], ["Title", "Text"], ["Moss", "On walls"]])
    assert triples(name, content) == [(None, "Moss", "On walls")]
    assert "the header is in line 2" in items(name, content, Remark)[-1].message


@FORMATS
def test_line_breaks_in_headings(name, save):
    [record] = records(
        name, save([["Title", "Date\nreceived", "Full\ntext"], ["Moss", "2024-01-05", "Walls"]])
    )
    assert (record.title, record.text, record.metadata) == ("Moss", "Walls", {"date_received": "2024-01-05"})


def test_a_single_column_may_hold_commas():
    assert [text for *_, text in triples("a.csv", "text\nYes, please\nNo, thanks\nWell, maybe\n")] == [
        "Yes, please",
        "No, thanks",
        "Well, maybe",
    ]


@pytest.mark.parametrize("sample_bytes", [1000, 4_000_000])
@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1252", "Kündigung für März, schöne Grüße"),
        ("cp1252", "Café déjà payé à Noël"),
        ("cp1252", "Müller"),
        ("cp1252", "São João"),
        ("cp1250", "Zażółć gęślą jaźń, płatność"),
        ("cp1251", "Счёт за электричество оплачен вовремя"),
        ("utf-8", "Grüße"),
    ],
)
def test_the_first_accent_may_come_late(monkeypatch, sample_bytes, encoding, text):
    monkeypatch.setattr(decoding, "_SAMPLE_BYTES", sample_bytes)
    table = "id;text\n" + "".join(f"{n};plain words in row {n}\n" for n in range(300)) + f"x;{text}\ny;end\n"
    assert [record.text for record in records("a.csv", table.encode(encoding))[-2:]] == [text, "end"]


def test_sections_are_not_merged_and_amounts_are_numbers():
    table = "text,section,price\na,1.1,1.10\nb,1.10,2.25\n"
    assert [record.metadata for record in records("a.csv", table)] == [
        {"section": 1.1, "price": 1.1},
        {"section": "1.10", "price": 2.25},
    ]


def test_labels_stay_as_they_were_written():
    written = ["1.1", "1.10", "1.0", "TRUE", "1/2/2024", "007", "-1"]
    table = "text,code\n" + "".join(f"a,{label}\n" for label in written)
    assert [
        str(record.metadata["code"]) for record in records("a.csv", table, label_column="code")
    ] == written


@FORMATS
def test_a_list_of_expenses_is_one_document(name, save):
    [record] = records(name, save([["Shop", "Amount"], ["Hollowmere", 12.5]]))
    assert re.split(r"\W+", record.text) == ["Shop", "Amount", "Hollowmere", "12", "5"]
    assert record.line is None


def test_an_invoice_is_one_document_although_a_column_is_called_description():
    invoice = [["Invoice 17"], ["Roofers Ltd"], [], ["Description", "Price"], ["Gutter", 80], ["Total", 80]]
    content = files.xlsx(invoice=invoice, terms=[["Pay within a month"]])
    text = "Invoice 17\nRoofers Ltd\nDescription Price\nGutter 80\nTotal 80\n\nPay within a month"
    assert triples("a.xlsx", content) == [(None, "Invoice 17", text)]
    by_row = records("a.xlsx", content, columns=Columns(text=("description",)))
    assert [record.text for record in by_row] == ["Gutter"]


def test_a_sheet_of_prose_under_an_unknown_heading_is_asked_about():
    content = files.xlsx(sheet=[["Who", "Story"], ["Ann", "word " * 40]])
    assert causes("a.xlsx", content) == [("sheet", None, Cause.UNCLEAR)]


def test_a_placeholder_is_no_abstract_but_may_be_an_answer():
    assert triples("a.csv", "title,abstract\nMoss,[No abstract available]\n") == [(None, "Moss", "")]
    assert triples("a.csv", "title,text\nAny pets?,None\n") == [(None, "Any pets?", "None")]


def test_only_totals_at_the_end_are_passed_over_and_that_is_said():
    table = 'title,text,paid\nTotal,,1\nCode,"a\n```\nb",2\nTotal,Diesel,3\nTotal recall,,4\nTotal: 4 rows,,10 EUR\n'
    found = [(record.title, record.text) for record in records("a.csv", table)]
    assert found[1:] == [("Code", "a\n```\nb"), ("Total", "Diesel"), ("Total recall", "")]
    assert found[0][0] == "Total"
    assert items("a.csv", table, Remark)[-1].message == "line 8 holds totals, and is passed over"
