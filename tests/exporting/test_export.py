import csv
import errno
import json
import os
import zipfile
from pathlib import Path

import pytest
from python_calamine import CalamineWorkbook

import docman
from docman import Document
from docman.exporting import tables

HOSTILE = [
    "=1+1",
    "+cmd",
    "-2 degrees",
    "@SUM(A1)",
    "\t=1",
    "<r><t>x</t></r>",
    "a\x1b[2Jb\x9bc",
    "a\nER  - \nTY  - X",
]


def read_csv(path):
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def read_lines(path):
    return [json.loads(line) for line in Path(path).read_text(encoding="utf-8").splitlines()]


@pytest.fixture
def small(empty):
    metadata = {"label": "old", "status": "draft", "authors": ["Ng, A.", "Roe, B."], "year": "2024//"}
    empty.add(
        [
            Document("1", "Moss", "Moss grows on north walls", metadata),
            Document("2", "Bees", "Bees forage near pear trees"),
            Document("3", "Lichen", "Lichen and moss share old walls"),
            Document("4", "Moss", "Moss grows on north walls"),
        ]
    )
    empty.acting_as("ann").label(["1"], "plants")
    empty.acting_as("bob").reject(["2"], "plants")
    return empty


def test_every_document_with_its_prediction_and_who_decided(collection):
    ids = [prediction.id for prediction in collection.predictions()]
    for category, id in zip("abc", ids, strict=False):
        collection.acting_as("ann").label([id], category)
    collection.acting_as("bob").accept("a", [ids[5]])
    collection.label([ids[0]], "urgent", group=docman.TAGS)
    assert collection.export("out.csv").documents == collection.export("out.jsonl").documents == len(ids)
    expected = {one.id: (one.best, one.status) for one in collection.predictions()}
    rows = {row["id"]: row for row in read_lines("out.jsonl")}
    assert {id: (row["category"], row["status"]) for id, row in rows.items()} == expected
    assert {row["id"]: (row["category"] or None, row["status"]) for row in read_csv("out.csv")} == expected
    assert [rows[ids[at]]["decided_by"] for at in (0, 5, 6)] == ["ann", "bob", "docman"]
    assert (rows[ids[0]]["tags"], rows[ids[0]]["text"]) == (["urgent"], collection.document(ids[0]).text)


def test_a_query_and_nothing_at_all(small, run):
    assert run("export", "out.csv", "--query", "lichen").stdout == "Exported 1 document to out.csv.\n"
    assert [row["id"] for row in read_csv("out.csv")] == ["3"]
    assert small.export("none.xlsx", query="zebra").documents == 0


def test_a_screening_has_only_people_s_decisions_and_no_column_named_label(small):
    small.export("out.csv")
    rows = read_csv("out.csv")
    assert [(row["included"], row["decided_by"]) for row in rows] == [
        ("1", "ann"),
        ("0", "bob"),
        ("", "docman"),
        ("1", "ann"),
    ]
    first = rows[0]
    assert "label" not in first
    assert (first["original_label"], first["original_status"], first["authors"]) == (
        "old",
        "draft",
        "Ng, A.; Roe, B.",
    )
    assert first["abstract"] == "Moss grows on north walls"


@pytest.mark.parametrize("extension", tables.WRITERS)
def test_a_screening_reads_back(small, extension):
    small.add([Document("5", "=Frost", "-2 degrees", {"year": "in press"})])
    small.export(f"out.{extension}")
    with docman.open("other", create=True) as other:
        assert not other.add_files(f"out.{extension}", labels="asreview").failed
        for id in "12345":
            assert (other.document(id).title, other.document(id).text) == (
                small.document(id).title,
                small.document(id).text,
            )
        if extension != "jsonl":
            assert [other.document(id).metadata.get("year") for id in "15"] == [2024, None]
        assert sorted((one.id, one.verdict) for one in other.labels()) == [
            ("1", "is"),
            ("2", "is not"),
            ("4", "is"),
        ]


def test_text_stays_text(empty):
    empty.add(Document(f"={n}", text, text, {"=field": text}) for n, text in enumerate(HOSTILE))
    empty.label(["=0"], "=category")
    for extension in tables.WRITERS:
        empty.export(f"out.{extension}")
    rows = read_csv("out.csv")
    assert not any(cell.strip().startswith(tuple("=+-@")) for row in rows for cell in (*row, *row.values()))
    assert b"<f>" not in zipfile.ZipFile("out.xlsx").read("xl/worksheets/sheet1.xml")
    sheet = CalamineWorkbook.from_path("out.xlsx").get_sheet_by_index(0, load_merged_cells=False).to_python()
    assert [row[1].strip() for row in sheet[1:7]] == [text.strip() for text in HOSTILE[:6]]
    assert [row["title"] for row in read_lines("out.jsonl")] == HOSTILE
    assert Path("out.ris").read_text(encoding="utf-8").count("\nER  -") == len(HOSTILE)
    for extension in ("csv", "jsonl", "ris"):
        assert not {"\x1b", "\x9b"} & set(Path(f"out.{extension}").read_text(encoding="utf-8"))


def test_cells_beyond_excel_s_limit_are_counted(empty):
    empty.add([Document("1", "Long", "moss " * 7000)])
    assert empty.export("out.xlsx").cut == 1


def test_nothing_is_replaced_unasked_or_left_half_written(small, monkeypatch):
    Path("source.csv").write_text("text\nFrost\n")
    small.add_files("source.csv")
    Path("out.csv").write_text("mine")
    for path, overwrite, message in [
        ("out.csv", False, "already exists"),
        ("source.csv", True, "never changed"),
        ("out.pdf", False, "must end in"),
        ("nowhere/out.csv", False, "Cannot export"),
    ]:
        with pytest.raises(docman.InputError, match=message):
            small.export(path, overwrite=overwrite)

    def disk_full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch, pytest.raises(docman.InputError, match="No space left"):
        patch.setattr(os, "fsync", disk_full)
        small.export("out.csv", overwrite=True)
    assert Path("out.csv").read_text() == "mine"
    assert sorted(path.name for path in Path().iterdir()) == [".docman", "out.csv", "source.csv"]
    small.export("out.csv", overwrite=True)
    assert len(read_csv("out.csv")) == 5


@pytest.mark.parametrize("option", ["--folders", "--links"])
def test_folders(empty, run, option):
    for name, text in {"a/Note.txt": "Moss", "b/note.txt": "Lichen"}.items():
        Path(name).parent.mkdir()
        Path(name).write_text(text)
    empty.add_files(["a", "b"])
    empty.label([hit.id for hit in empty.search("moss OR lichen")], "plants")
    empty.add(
        [
            Document("../x", "../../\x1b[2Jtitle", "Bees"),
            Document("y", "", "Frost"),
            Document("z", "", "Dusk"),
        ]
    )
    for id, category in {"../x": "../up", "y": "CON", "z": "Plants"}.items():
        empty.label([id], category)
    run("export", "out", option)
    found = {path.relative_to("out").as_posix(): path.read_text() for path in Path("out").glob("*/*")}
    assert found == {
        "plants/Note.txt": "Moss",
        "plants/note (2).txt": "Lichen",
        "_up/_x .._.._[2Jtitle.txt": "../../ [2Jtitle\n\nBees\n",
        "_CON/y.txt": "Frost\n",
        "Plants (2)/z.txt": "Dusk\n",
    }
    assert Path("out/plants/Note.txt").is_symlink() == (option == "--links")
    assert "already exists" in run("export", "out", option, status=1).stderr


def test_every_group_has_its_columns(small):
    small.label(["2"], "animals")
    small.acting_as("ann").label(["2"], "Hive Ltd", group="Sent by")
    small.acting_as("bob").label(["2"], "urgent", group="tags")
    small.accept("urgent", ["3"], group="tags")
    small.label(["2"], "x", group="title")
    small.export("out.csv")
    _, bees, lichen, _ = read_csv("out.csv")
    assert [bees[name] for name in ("title", "category", "group_title")] == ["Bees", "animals", "x"]
    assert [bees[f"sent_by{ending}"] for ending in ("", "_status", "_decided_by")] == [
        "Hive Ltd",
        "labeled",
        "ann",
    ]
    assert [bees[name] for name in ("tags", "tags_decided_by", "guessed_tags")] == ["urgent", "bob", ""]
    assert [lichen[name] for name in ("tags", "guessed_tags")] == ["", "urgent"]


def test_a_tagged_find_is_exported_as_its_finders_decision(collection):
    for tag in ("found", "urgent"):
        collection.acting_as("ann").label(["space-1"], tag, group="tags")
    collection.export("out.csv")
    (row,) = (row for row in read_csv("out.csv") if row["id"] == "space-1")
    assert (row["status"], row["decided_by"], row["tags"]) == ("labeled", "ann", "found; urgent")
    assert collection.export("one.csv", category="found").screened_for == "found"


def test_who_said_what_and_how_often_they_agreed(small, run):
    ann, bob = small.acting_as("ann"), small.acting_as("bob")
    bob.label(["1"], "plants")
    ann.label(["2", "3"], "plants")
    bob.reject(["3"], "plants", settle=True)
    assert "ann and bob agreed on 1 of 2" in run("export", "out.csv").stderr
    assert [(row["opinions"], row["agreement"]) for row in read_csv("out.csv")] == [
        ("ann: is plants; bob: is plants", "agreed"),
        ("bob: is not plants; ann: is plants", "conflict"),
        ("ann: is plants; settled by bob: is not plants", "settled"),
        ("", ""),
    ]


@pytest.mark.parametrize(("extension", "separator"), [("csv", ","), ("tsv", "\t")])
def test_any_text_reads_back_with_the_csv_module(empty, extension, separator):
    texts = ['a "b", c', "line\nbreak\ttab", '"', "Grüße; 北京", "x\ry", "é\u202ez", "\x01=1"]
    empty.add(Document(str(at), text=text, metadata={"n": at / 2}) for at, text in enumerate(texts))
    empty.export(f"out.{extension}")
    with Path(f"out.{extension}").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file, delimiter=separator, quoting=csv.QUOTE_NONNUMERIC))
    assert [row["text"] for row in rows] == [*texts[:4], "x y", "é z", "' =1"]
    assert [row["n"] for row in rows] == [at / 2 for at in range(len(texts))]
