"""Everything that states a document's labels agrees about exact copies."""

import csv
from pathlib import Path

import pytest

import docman
from docman import Document

TEXT = "We measured moss cover on forty roofs."


def found(collection, query):
    return sorted(hit.id for hit in collection.search(query, limit=None))


@pytest.fixture
def copies(empty):
    empty.add([Document("a", text=TEXT), Document("b", text=TEXT), Document("c", text="Bees on pears")])
    empty.label(["a"], "plants")
    return empty


def test_queries_counts_pages_and_exports_agree(copies, run):
    with Path(copies.export("all.csv").path).open(encoding="utf-8-sig") as file:
        exported = [row["id"] for row in csv.DictReader(file) if row["status"] == "labeled"]
    assert found(copies, "label:plants") == found(copies, "status:labeled") == exported == ["a", "b"]
    assert copies.categories()[0].labeled == copies.status().counts.labeled == 2
    assert [(label.id, label.shared_from) for label in copies.labels()] == [("a", None), ("b", "a")]
    assert copies.labels(["b"]) == copies.labels()[1:]
    assert "is plants" in run("show", "b").stdout


def test_taking_the_label_off_a_copy_takes_it_off_both(copies):
    assert copies.unlabel(["b"]) == 1
    assert copies.labels() == []


def test_a_further_answer_on_a_copy_keeps_what_it_shared(copies):
    copies.label(["a"], "green", group=docman.TAGS)
    copies.label(["b"], "soft", group=docman.TAGS)
    copies.reject(["b"], "animals")
    assert found(copies, "label:green label:soft label:plants") == ["b"]


def test_an_edited_document_leaves_its_answer_with_its_copy(copies):
    copies.add([Document("a", text=f"{TEXT} And on walls.")])
    assert found(copies, "label:plants") == ["a", "b"]


def test_the_same_words_between_other_people_are_no_copy(empty):
    senders = {"a": "Bob <bob@example.org>", "b": "BOB@example.org", "c": "carl@example.org"}
    empty.add(Document(id, "Re", "Approved.", {"from": sender}) for id, sender in senders.items())
    empty.label(["a"], "responsive")
    assert found(empty, "status:labeled") == ["a", "b"]


@pytest.mark.parametrize("rebuilt_from_dump", [False, True])
def test_a_second_download_keeps_the_answers_when_the_first_is_deleted(empty, rebuilt_from_dump):
    Path("in").mkdir()
    table = "id,text\n" + "".join(f"{n},Report number {n} on moss\n" for n in range(20))
    first = Path("in/a.csv")
    first.write_text(table)
    empty.add_files("in")
    empty.label(list(map(str, range(20))), "plants")
    Path("in/a (1).csv").write_text(table)
    assert empty.add_files("in").duplicates == 20
    dump = empty.backup("labels.jsonl").path
    first.unlink()
    with docman.open("new" if rebuilt_from_dump else empty.folder, create=True) as collection:
        collection.add_files("in", remove_gone=True)
        if rebuilt_from_dump:
            collection.apply_dump(dump)
        assert collection.count() == collection.categories()[0].labeled == 20
        collection.undo()
        assert collection.labels() == []


def test_a_check_of_a_copy_keeps_what_it_shared(copies):
    copies.label(["b"], "green", group=docman.TAGS)
    copies.label(["c"], "soft", group=docman.TAGS)
    copies.answer_checks({}, {"a": "soft"}, group=docman.TAGS)
    assert found(copies, "label:green") == ["a", "b"]


def test_a_caption_shows_shared_labels(copies):
    copies.label(["a"], "green", group=docman.TAGS)
    (caption,) = copies.captions(["b"], guesses=False)
    assert [one.category for one in caption.categories] == ["plants", "green"]


def test_an_imported_tag_on_a_copy_keeps_what_it_shared(copies):
    copies.label(["a"], "green", group=docman.TAGS)
    Path("table.csv").write_text(f"id,text,kind\nd,{TEXT},soft\n")
    copies.add_files("table.csv", labels="kind", group=docman.TAGS)
    assert sorted(label.category for label in copies.labels(["d"], group=docman.TAGS)) == ["green", "soft"]


def test_a_correction_outranks_the_label_column_of_a_second_download(empty):
    for name in ("a.csv", "a (1).csv"):
        Path(name).write_text(f"id,text,kind\n1,{TEXT},animals\n")
    empty.add_files("a.csv", labels="kind")
    empty.label(["1"], "plants")
    empty.add_files("a (1).csv", labels="kind")
    assert [label.category for label in empty.labels()] == ["plants", "plants"]


def test_a_date_that_a_copy_inherited_survives_a_dump(copies):
    copies.set_date("a", "2024-03-31")
    copies.add([Document("a", text=f"{TEXT} And on walls.")])
    dump = copies.backup("labels.jsonl").path
    with docman.open("new", create=True) as rebuilt:
        rebuilt.add([Document("a", text=f"{TEXT} And on walls."), Document("b", text=TEXT)])
        rebuilt.apply_dump(dump)
        assert [str(rebuilt.document(id).date) for id in "ab"] == ["2024-03-31"] * 2
        assert found(rebuilt, "label:plants") == ["a", "b"]
