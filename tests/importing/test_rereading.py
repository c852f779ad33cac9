"""Files are read again when the readers have improved, or when a spreadsheet's text column is named."""

import json
import sqlite3
import tarfile
from contextlib import closing
from pathlib import Path

import files
import pytest

import docman
from docman import readers
from docman.importing import from_files
from docman.readers import markup


@pytest.fixture
def misread(empty, monkeypatch):
    """The id of a labelled file that older readers made gibberish of."""
    Path("a.txt").write_text("The caretaker will inspect the boiler")
    with monkeypatch.context() as older:
        older.setattr(readers, "VERSION", readers.VERSION - 1)
        older.setattr(markup, "decode", lambda data: data.decode()[::-1])
        empty.add_files("a.txt")
    [hit] = empty.search("reliob")
    empty.label([hit.id], "house")
    return hit.id


def test_a_file_is_read_once_more_and_keeps_its_label(empty, misread):
    imported = empty.add_files("a.txt")
    assert (imported.updated, imported.added, imported.unsure) == (1, 0, 0)
    assert [hit.id for hit in empty.search("boiler label:house")] == [misread]


def test_it_is_not_read_a_third_time(empty, misread, monkeypatch):
    empty.add_files("a.txt")
    monkeypatch.setattr(markup, "decode", lambda data: "read again")
    assert empty.add_files("a.txt").unchanged == 1


def test_an_interruption_does_not_part_it_from_its_label(empty, misread, monkeypatch):
    def interrupt(*arguments):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(from_files, "batches", interrupt)
        empty.add_files("a.txt")
    assert empty.add_files("a.txt").unsure == 0
    assert [hit.id for hit in empty.search("boiler label:house")] == [misread]


def test_naming_a_column_turns_one_document_into_rows(empty):
    Path("a.xlsx").write_bytes(files.xlsx(sheet=[["Shop", "Amount"], ["Dairy", 3], ["Bakery", 4]]))
    assert empty.add_files("a.xlsx").added == 1
    empty.add_files("a.xlsx", columns=docman.Columns(text=("shop",)), remove_gone=True)
    assert sorted(empty.document(hit.id).text for hit in empty.search("*")) == ["Bakery", "Dairy"]


def test_the_upgrade_renames_the_day_on_which_a_stored_pdf_was_generated():
    with tarfile.open(Path(__file__).parents[1] / "keeping" / "releases" / "0.1.0.tar.xz") as archive:
        archive.extraction_filter = getattr(tarfile, "data_filter", None)
        archive.extractall()
    dated = json.dumps({"date": "2024-03-05"})
    with closing(sqlite3.connect("collection/docman.db")) as db, db:
        for key, source in ((1, "/in/a.PDF"), (2, "/in/b.md")):
            db.execute("UPDATE documents SET source = ?, metadata = ? WHERE key = ?", (source, dated, key))
            db.execute("INSERT INTO source_files VALUES (?, ?, '1 1 1', '{}', NULL)", (key, source.encode()))
            db.execute("INSERT INTO source_records VALUES (?, ?, '', NULL, 0)", (key, key))
        pdf, note = (id for (id,) in db.execute("SELECT id FROM documents WHERE key <= 2 ORDER BY key"))
    with docman.open("collection") as collection:
        assert collection.document(pdf).metadata == {"created": "2024-03-05"}
        assert collection.document(note).metadata == {"date": "2024-03-05"}
        assert [hit.id for hit in collection.search("created:2024")] == [pdf]
