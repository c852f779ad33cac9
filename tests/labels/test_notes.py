"""A document's own note, and what becomes of a session's notes when its category goes."""

import pytest
from samples import make_documents

import docman
from docman.errors import InputError, NotFoundError


def test_a_note_is_replaced_removed_and_undone(collection):
    for text in ("paid", " paid in May "):
        collection.set_note("space-1", text)
    assert (collection.note("space-1"), collection.note("space-2")) == ("paid in May", "")
    collection.undo()
    assert collection.note("space-1") == "paid"
    collection.set_note("space-1", "")
    assert (collection.note("space-1"), collection.sessions(), collection.labels()) == ("", [], [])


def test_a_bad_note_changes_nothing(collection):
    with pytest.raises(NotFoundError):
        collection.set_note("nobody", "paid")
    with pytest.raises(InputError, match="Shorten it"):
        collection.set_note("space-1", "long " * 30_000)
    assert collection.history() == []


@pytest.fixture
def bills(collection):
    collection.label(["space-3"], "invoices")
    session = collection.isolate("bills", like=["space-1"])
    session.note("space-1", "late")
    session.note("space-2", "unsure")
    collection.set_note("space-1", "paid")
    return session


@pytest.mark.parametrize("change", ["delete", "merge"])
def test_notes_outlast_their_category_in_one_step(collection, bills, change):
    steps = len(collection.history(None))
    with collection.recording() as numbers:
        if change == "delete":
            collection.delete_category("bills")
        else:
            collection.merge_category("bills", "invoices")
    assert [collection.note(id) for id in ("space-1", "space-2")] == ["paid / bills: late", "bills: unsure"]
    assert (len(numbers), len(collection.history(None))) == (1, steps + 1)
    collection.undo()
    assert [collection.note(id) for id in ("space-1", "space-2")] == ["paid", ""]
    assert bills.notes() == {"space-1": "late", "space-2": "unsure"}
    collection.redo()
    assert collection.note("space-2") == "bills: unsure"
    assert collection.check().problems == ()


def test_a_merged_session_hands_its_notes_to_the_other(collection, bills):
    invoices = collection.isolate("invoices")
    invoices.note("space-1", "copy")
    collection.merge_category("bills", "invoices")
    assert invoices.notes() == {"space-1": "copy / late", "space-2": "unsure"}
    assert collection.note("space-1") == "paid"


def test_a_dump_carries_notes_and_asks_before_replacing_one(collection, bills, tmp_path):
    collection.delete_category("bills")
    collection.backup(tmp_path / "labels.jsonl")
    with docman.open(tmp_path / "other", create=True) as other:
        other.add(make_documents())
        other.set_note("space-2", "mine")
        (conflict,) = other.apply_dump(tmp_path / "labels.jsonl").conflicts
        assert conflict.id == "space-2"
        assert [other.note(id) for id in ("space-1", "space-2")] == ["paid / bills: late", "mine"]


def test_notes_in_the_terminal(collection, run):
    assert run("note", "space-1", "Paid", "in", "May").stdout == "Note on space-1: Paid in May\n"
    assert "your note:  Paid in May" in run("show", "space-1").stdout
    assert run("note", "space-1", "").stdout == "space-1 has no note.\n"
