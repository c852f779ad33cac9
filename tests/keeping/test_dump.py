import csv
import json
import shutil
from pathlib import Path

import pytest
from keeping.states import rows, standing, work_on
from samples import SUBJECTS, make_documents, subject_of

import docman


@pytest.fixture
def rebuilt(_templates, tmp_path):
    with docman.open(shutil.copytree(_templates / "empty", tmp_path / "rebuilt")) as collection:
        yield collection


def as_seen(collection):
    session = collection.session("medicine")
    return (
        set(collection.labels()),
        [set(collection.categories(group=group.name)) for group in collection.groups()],
        *(session.status(), session.answers(), session.notes(), session.queries()),
        [hit.id for hit in session.skipped()],
    )


def write_table(path, records):
    Path(path).parent.mkdir(exist_ok=True)
    with Path(path).open("w", newline="") as file:
        numbered = [(number, *record) for number, record in enumerate(records, 1)]
        csv.writer(file).writerows([("id", "title", "text"), *numbered])


def by_text(collection):
    present = [hit.id for hit in collection.search("*", limit=None)]
    return {collection.document(label.id).text: label.category for label in collection.labels(present)}


@pytest.mark.parametrize("name", ["labels.jsonl", "labels.jsonl.gz"])
def test_a_rebuilt_collection_gets_all_the_work_with_its_authors(collection, rebuilt, name):
    work_on(collection)
    collection.backup(name)
    rebuilt.add(reversed(make_documents()))
    applied = rebuilt.apply_dump(name)
    assert (applied.categories, applied.sessions, applied.conflicts, applied.missing) == (4, 1, (), ())
    assert as_seen(rebuilt) == as_seen(collection)

    before = rows(rebuilt.folder / "docman.db")
    assert rebuilt.apply_dump(name) == docman.Applied(0, applied.decisions, (), (), 0, 0)
    assert rows(rebuilt.folder / "docman.db") == before


def test_one_undo_takes_it_all_back(collection, rebuilt):
    work_on(collection)
    collection.backup("labels.jsonl")
    rebuilt.add(make_documents())
    rebuilt.label(["football-9"], "mine")
    rebuilt.apply_dump("labels.jsonl")
    assert [action.kind for action in rebuilt.history()] == ["restore", "label"]
    rebuilt.undo()
    assert standing(rebuilt) == {("football-9", "default", "mine", "is")}
    assert [category.name for category in rebuilt.categories()] == ["mine", "medicine"]  # it has a session
    rebuilt.apply_dump("labels.jsonl")
    rebuilt.unlabel(["football-9"])
    assert standing(rebuilt) == standing(collection)
    assert rebuilt.session("medicine").status() == collection.session("medicine").status()


def test_a_session_makes_no_claim_about_documents_that_it_never_had(collection, rebuilt):
    work_on(collection)
    collection.backup("labels.jsonl")
    newer = make_documents(each=2, seed=1, start=40)
    collection.add(newer)
    rebuilt.add([*make_documents(), *newer])
    rebuilt.apply_dump("labels.jsonl")
    assert rebuilt.session("medicine").status() == collection.session("medicine").status()
    assert rebuilt.session("medicine").status().added_since == 8


def test_differing_decisions_stay_unless_replaced_and_the_others_add_up(collection, run):
    collection.label(["space-0", "space-1"], "space")
    collection.label(["space-0"], "urgent", group="tags")
    run("backup", "labels.jsonl")
    collection.undo()
    collection.label(["space-0"], "cooking")
    collection.label(["space-0"], "old", group="tags")

    result = run("restore", "labels.jsonl")
    assert "space-0: is cooking here; is space in the dump" in result.stderr and "--replace" in result.stderr
    assert {label.category for label in collection.labels(["space-0"])} == {"cooking", "old", "urgent"}
    run("restore", "labels.jsonl", "--replace")
    assert {label.category for label in collection.labels(["space-0"])} == {"space", "old", "urgent"}


def test_a_persons_correction_outranks_the_label_column_that_was_imported_again(empty, rebuilt, tmp_path):
    (tmp_path / "a.csv").write_text("id,text,kind\n1,apple,fruit\n2,carrot,fruit\n")
    for collection in (empty, rebuilt):
        collection.add_files("a.csv", labels="kind")
    empty.label(["2"], "vegetable")
    applied = rebuilt.apply_dump(empty.backup("labels.jsonl").path)
    assert applied.conflicts == (docman.Conflict("2", "default", "is fruit", "is vegetable", replaced=True),)
    assert standing(rebuilt) == standing(empty)


def test_filing_keeps_its_evidence(collection, rebuilt):
    for subject in SUBJECTS:
        collection.label([f"{subject}-0", f"{subject}-1"], subject)
    for _ in range(4):
        for item in collection.queue(10):
            collection.label([item.id], subject_of(item.id))
    rebuilt.add(make_documents())
    rebuilt.apply_dump(collection.backup("labels.jsonl").path)
    assert collection.status().precision.checks > 0
    assert rebuilt.status().precision == collection.status().precision
    assert rebuilt.predictions() == collection.predictions()


def test_missing_documents_are_named_and_get_their_labels_later(collection, rebuilt):
    collection.label(["space-0", "cooking-0"], "kept")
    collection.remove(["space-0"])
    collection.backup("labels.jsonl")
    rebuilt.add(make_documents()[1:])
    assert rebuilt.apply_dump("labels.jsonl").missing == ("space-0",)
    rebuilt.add(make_documents())
    assert rebuilt.apply_dump("labels.jsonl").decisions == 1
    assert standing(rebuilt) == standing(collection)


def test_labels_follow_content_when_ids_depend_on_the_order_of_import(empty, rebuilt):
    write_table("a.csv", [("A", "apple"), ("B", "banana")])
    write_table("b.csv", [("C", "cherry"), ("D", "date")])
    for collection, order in ((empty, "ab"), (rebuilt, "ba")):
        for name in order:
            collection.add_files(f"{name}.csv")
    empty.label(["1"], "first")
    empty.backup("labels.jsonl")
    rebuilt.apply_dump("labels.jsonl")
    assert rebuilt.document("1").text == "cherry"
    assert by_text(rebuilt) == {"apple": "first"}


FRUIT = [("Invoice", "apple"), ("Invoice", "banana"), ("Letter", "cherry"), ("Note", "date")]


@pytest.mark.parametrize(
    ("now", "expected"),
    [
        ([("New", "fig"), *FRUIT], {"banana": "b", "cherry": "c"}),
        ([FRUIT[0], *FRUIT[2:]], {"cherry": "c"}),
        ([FRUIT[0], ("Invoice", "fig"), FRUIT[3]], {}),  # the rows have moved, so row 2 may be another
        ([*FRUIT[:2], ("Letter", "cherry pie"), FRUIT[3]], {"banana": "b"}),
        ([*FRUIT[:2], ("Other", "fig"), FRUIT[3]], {"banana": "b"}),
    ],
)
def test_no_label_slides_onto_another_row(empty, rebuilt, now, expected):
    write_table("fruit.csv", FRUIT)
    empty.add_files("fruit.csv")
    empty.label(["2"], "b")
    empty.label(["3"], "c")
    empty.backup("labels.jsonl")
    write_table("fruit.csv", now)
    rebuilt.add_files("fruit.csv")
    missing = rebuilt.apply_dump("labels.jsonl").missing
    assert len(missing) + len(rebuilt.unsure_pairs()) == 2 - len(expected)
    assert by_text(rebuilt) == expected


def test_the_label_of_an_overwritten_file_waits_for_an_answer(empty, rebuilt, tmp_path):
    (tmp_path / "scan.txt").write_text("An invoice")
    empty.add_files("scan.txt")
    empty.label([empty.search("*")[0].id], "bill")
    empty.backup("labels.jsonl")
    (tmp_path / "scan.txt").write_text("An invoice, paid")
    for collection in (empty, rebuilt, rebuilt):
        collection.add_files("scan.txt")
        collection.apply_dump("labels.jsonl")
    assert (empty.unsure_pairs(), by_text(rebuilt)) == ([], {})
    (pair,) = rebuilt.unsure_pairs()
    rebuilt.settle(pair.old.id, pair.new.id, same=True)
    assert by_text(rebuilt) == by_text(empty) == {"An invoice, paid": "bill"}


def test_joins_splits_and_removals_are_carried_over(empty, rebuilt, tmp_path):
    for name in "ab":
        rows = (f"{name}{n},Paper {n},{name} text {n},10.5555/{n}" for n in range(3))
        (tmp_path / f"{name}.csv").write_text(
            "\n".join(["id,title,text,doi", *rows, f"{name},,Only {name},"])
        )
    empty.add_files(["a.csv", "b.csv"])
    rebuilt.add_files(["b.csv", "a.csv"])
    empty.split("a0")
    empty.label(["a0", "a1"], "kept")
    empty.settle("a", "b", same=True)
    empty.remove(["a2"])
    assert rebuilt.apply_dump(empty.backup("labels.jsonl").path).removed_there == ("b2",)
    assert by_text(rebuilt) == {"a text 0": "kept", "b text 1": "kept"}
    assert (rebuilt.count(), rebuilt.document("a").id) == (5, "b")


def test_files_keep_their_labels_in_a_moved_folder_even_if_copied(empty, rebuilt, tmp_path):
    (tmp_path / "old").mkdir()
    for name, text in {
        "a": "apple",
        "b": "banana",
        "c": "twin",
        "d": "twin",
        "e": "elder",
        "f": "fig",
    }.items():
        (tmp_path / "old" / f"{name}.txt").write_text(text)
    empty.add_files("old")
    for hit in empty.search("*"):
        empty.label([hit.id], Path(empty.document(hit.id).source).stem)
    empty.backup("labels.jsonl")

    new = (tmp_path / "old").rename(tmp_path / "new")
    shutil.copy(new / "b.txt", new / "another b.txt")
    rebuilt.add_files(["new/d.txt", "new"])
    assert rebuilt.apply_dump("labels.jsonl").missing == ()
    found = {Path(rebuilt.document(label.id).source).stem: label.category for label in rebuilt.labels()}
    assert found.items() >= {name: name for name in "abcdef"}.items()


def test_another_collection_with_the_same_ids_gets_no_label(collection, rebuilt):
    collection.label(["space-0"], "space")
    collection.backup("labels.jsonl")
    rebuilt.add(make_documents(seed=1))
    assert rebuilt.apply_dump("labels.jsonl").missing == ("space-0",)


def test_a_dump_holds_no_title_or_text(empty):
    empty.add([docman.Document("1", "Salary", "confidential")])
    empty.label(["1"], "kept")
    text = empty.backup("labels.jsonl").path.read_text()
    assert "Salary" not in text and "confidential" not in text


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda text: text[: text.rindex("{")], "cut short"),
        (lambda text: text[:-40], "not valid JSON"),
        (lambda text: text + text, "follow the end"),
        (lambda text: "", "not a dump"),
        (lambda text: text.replace('"version": 2', '"version": 3'), "newer release"),
        (lambda text: text.replace('"verdict": "is"', '"verdict": "maybe"'), "line 166: verdict"),
        (lambda text: text.replace('"category": 1', '"category": 8'), "has the category 8"),
        (lambda text: text.replace('"category": 1', '"category": null'), "needs a category"),
        (lambda text: text.replace('"exclusive"', '"tags"'), "of the kind"),
    ],
)
def test_a_faulty_dump_is_refused_whole(collection, tmp_path, spoil, message):
    collection.label(["space-0"], "space")
    path = collection.backup("labels.jsonl").path
    collection.undo()
    path.write_text(spoil(path.read_text()))
    before = rows(collection.folder / "docman.db")
    with pytest.raises(docman.InputError, match=message):
        collection.apply_dump(path)
    assert rows(collection.folder / "docman.db") == before


def test_a_dump_that_an_editor_has_saved_still_applies(collection):
    collection.label(["space-0"], "späce")
    path = collection.backup("labels.jsonl").path
    collection.undo()
    lines = [json.dumps(json.loads(line), ensure_ascii=False) for line in path.read_text().splitlines()]
    path.write_bytes("\r\n".join([*lines, "", ""]).encode("utf-8-sig"))
    collection.apply_dump(path)
    assert standing(collection) == {("space-0", "default", "späce", "is")}
