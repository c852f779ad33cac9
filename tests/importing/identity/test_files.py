"""Labels never slide onto another document, whatever happens to the files."""

import random
from concurrent.futures import ThreadPoolExecutor

import files
import pytest

MOSS = "Moss cover was measured on forty garden walls over two winters"
BEES = "Hives near pear trees held more foragers than hives near plums"
FROST = "Raised beds thawed earlier than the open ground beside them did"
LAMPS = "Paper lanterns were counted at dusk along both of the canals"


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "in").mkdir()
    return tmp_path / "in"


def table(path, *rows, header="id,title,text"):
    path.write_text("\n".join([header, *(",".join(map(str, row)) for row in rows)]))


def numbered(path, *texts):
    table(path, *enumerate(texts, 1), header="id,text")


def ids(collection):
    """The id of each text."""
    return {collection.document(hit.id).text: hit.id for hit in collection.search("id:*", limit=None)}


def counts(imported):
    return imported.added, imported.updated, imported.unchanged, imported.duplicates, len(imported.gone)


def test_an_edited_and_then_moved_file_keeps_id_and_label(empty, folder):
    (folder / "a.txt").write_text(MOSS)
    empty.add_files(folder)
    id = ids(empty)[MOSS]
    empty.label([id], "plants")
    (folder / "a.txt").write_text(f"{MOSS}. {BEES}")
    assert counts(empty.add_files(folder)) == (0, 1, 0, 0, 0)
    elsewhere = (folder / "a.txt").rename(folder.parent / "b.md")
    moved = empty.add_files(elsewhere)
    assert (counts(moved), moved.moved) == ((0, 1, 0, 0, 0), 1)
    assert ids(empty) == {f"{MOSS}. {BEES}": id}
    assert (empty.document(id).source, empty.original(id)) == (str(elsewhere), elsewhere)
    assert [label.id for label in empty.labels()] == [id]
    assert counts(empty.add_files(folder)) == (0, 0, 0, 0, 0)


@pytest.mark.parametrize(
    ("after", "expected"),
    [
        ({"a.txt": BEES, "b.txt": MOSS}, {BEES: BEES, MOSS: MOSS}),
        ({"a.txt": FROST, "b.txt": BEES, "old.txt": MOSS}, {FROST: None, MOSS: MOSS}),
        ({"a.txt": f"{MOSS} again", "b.txt": BEES, "0.txt": MOSS}, {f"{MOSS} again": MOSS, MOSS: None}),
        ({"a.txt": MOSS, "b.txt": BEES, "0.txt": MOSS}, {BEES: BEES}),
        ({"sub/a.txt": f"{MOSS} again", "b.txt": BEES}, {f"{MOSS} again": MOSS}),
        ({"sub/a.txt": FROST, "b.txt": BEES}, {FROST: None}),
        ({"a.txt": BEES}, {BEES: BEES}),
    ],
    ids=["swapped", "rotated", "backed up", "copied", "moved and edited", "namesake", "overwritten"],
)
def test_files_that_change_places(empty, folder, after, expected):
    (folder / "a.txt").write_text(MOSS)
    (folder / "b.txt").write_text(BEES)
    empty.add_files(folder)
    before = ids(empty)
    for name in ("a.txt", "b.txt"):
        (folder / name).unlink()
    for name, text in after.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text)
    empty.add_files(folder, remove_gone=True)
    was = {id: text for text, id in before.items()}
    assert {text: was.get(ids(empty)[text]) for text in expected} == expected
    assert empty.count() == len(after)


def test_a_new_file_under_the_name_of_a_deleted_one_is_new(empty, folder):
    (folder / "scan.txt").write_text(MOSS)
    empty.add_files(folder)
    (folder / "scan.txt").unlink()
    empty.add_files(folder)
    (folder / "scan.txt").write_text(BEES)
    assert counts(empty.add_files(folder)) == (1, 0, 0, 0, 1)


def test_a_drive_that_was_away_comes_back_with_edits(empty, folder):
    (folder / "a.txt").write_text(MOSS)
    numbered(folder / "b.csv", BEES, FROST)
    empty.add_files(folder)
    away = folder.rename(folder.with_name("away"))
    assert len(empty.add_files(folder).gone) == 3
    away.rename(folder)
    (folder / "a.txt").write_text(f"{MOSS} again")
    numbered(folder / "b.csv", BEES, f"{FROST} again")
    assert counts(empty.add_files(folder)) == (0, 2, 1, 0, 0)


def test_two_imports_at_once_add_each_record_once(empty, folder):
    numbered(folder / "a.csv", MOSS, BEES)
    with ThreadPoolExecutor(3) as threads:
        assert sorted(one.added for one in threads.map(empty.add_files, [folder] * 3)) == [0, 0, 2]
    assert empty.count() == 2


def test_two_tables_numbered_from_one(empty, folder):
    numbered(folder / "a.csv", MOSS, BEES)
    numbered(folder / "b.csv", FROST, LAMPS)
    assert counts(empty.add_files(folder)) == (4, 0, 0, 0, 0)
    found = ids(empty)
    assert (found[MOSS], found[BEES], len(found[FROST]), len(set(found.values()))) == ("1", "2", 8, 4)
    assert counts(empty.add_files(folder, reread=True)) == (0, 0, 4, 0, 0)


@pytest.mark.parametrize("name", ["a.csv", "moved.csv"])
@pytest.mark.parametrize("with_ids", [True, False])
def test_a_row_is_inserted_and_another_edited(empty, folder, name, with_ids):
    def write(path, *texts):
        numbered(path, *texts) if with_ids else table(path, *zip(texts), header="text")

    write(folder / "a.csv", MOSS, BEES, FROST)
    empty.add_files(folder)
    before = ids(empty)
    (folder / "a.csv").unlink()
    write(folder / name, LAMPS, f"{MOSS} again", BEES, FROST)
    assert empty.add_files(folder).gone == ()
    after = ids(empty)
    assert after.pop(LAMPS) not in before.values()
    assert after == {f"{MOSS} again": before[MOSS], BEES: before[BEES], FROST: before[FROST]}


@pytest.mark.parametrize(
    ("before", "after", "is_edit"),
    [
        ([(1, "", MOSS), (2, "", BEES)], [(1, "", MOSS), (2, "", FROST)], True),
        ([(1, "", MOSS), (2, "", BEES)], [(1, "", LAMPS), (2, "", FROST)], False),
        ([(1, "", MOSS), (2, "", BEES)], [(2, "", MOSS), (1, "", LAMPS), (3, "", FROST)], False),
        ([("x", "", MOSS), ("y", "", BEES)], [("x", "", LAMPS), ("y", "", FROST)], True),
        ([("", "Walls", MOSS), ("", "Survey", BEES)], [("", "Walls", MOSS), ("", "Survey", FROST)], True),
        ([("", "Note", MOSS), ("", "Note", BEES)], [("", "Note", MOSS), ("", "Note", FROST)], False),
        ([("x", "", MOSS), ("y", "Erratum", BEES)], [("x", "", MOSS), ("z", "Erratum", FROST)], False),
        ([("", "", f"{BEES} 1041")], [("", "", f"{BEES} 1187")], False),
    ],
    ids=[
        "same id",
        "other table",
        "renumbered",
        "lasting id",
        "title",
        "common title",
        "other id",
        "invoice",
    ],
)
def test_whether_the_last_row_is_an_edit(empty, folder, before, after, is_edit):
    table(folder / "a.csv", *before)
    empty.add_files(folder)
    id = ids(empty)[before[-1][2]]
    table(folder / "a.csv", *after)
    imported = empty.add_files(folder)
    assert empty.document(id).text == (after if is_edit else before)[-1][2]
    assert (id in imported.gone) != is_edit


def test_the_number_of_a_deleted_row_is_used_again(empty, folder):
    for texts in ([MOSS, BEES, FROST], [MOSS, BEES], [MOSS, BEES, LAMPS]):
        numbered(folder / "a.csv", *texts)
        imported = empty.add_files(folder)
    assert (imported.gone, empty.document("3").text) == (("3",), FROST)


def test_members_of_archives_and_mailboxes(empty, folder):
    def write(members, *messages):
        (folder / "a.zip").write_bytes(files.archive(members))
        mails = (files.mail("Re", text, Message_ID=f"<{name}@example.org>") for name, text in messages)
        (folder / "a.mbox").write_bytes(files.mbox(*mails))
        return empty.add_files(folder)

    write({"a.txt": MOSS, "b.txt": BEES}, ("x", FROST))
    before = ids(empty)
    assert counts(write({"c.txt": MOSS, "b.txt": "Rewritten"}, ("w", LAMPS), ("x", "Drafted anew"))) == (
        1,
        3,
        0,
        0,
        0,
    )
    assert [ids(empty)[text] for text in (MOSS, "Rewritten", "Drafted anew")] == [
        before[t] for t in (MOSS, BEES, FROST)
    ]


def test_random_changes_to_tables_move_no_label(empty, folder):
    generator = random.Random(3)

    def new_row():
        return " ".join("".join(generator.choices("abcdefgh", k=6)) for _ in range(12))

    tables = {folder / f"{n}.csv": [new_row() for _ in range(6)] for n in range(2)}
    owners = {}  # by each row's first word, which no edit touches
    for step in range(10):
        for path, rows in tables.items():
            numbered(path, *rows)
        empty.add_files(folder, remove_gone=True)
        found = {text.split()[0]: id for text, id in ids(empty).items()}
        assert found.keys() == {row.split()[0] for rows in tables.values() for row in rows}
        assert all(owners.setdefault(word, id) == id for word, id in found.items())
        assert len(set(owners.values())) == len(owners)
        (path, rows), (_, others) = generator.sample(list(tables.items()), 2)
        rows.insert(generator.randrange(len(rows)), new_row())
        rows[generator.randrange(len(rows))] += " edited"
        if step % 3 == 0:
            rows.append(others.pop(0))
            others.append(new_row())
        if step % 4 == 0:
            path.unlink()
            tables[folder / f"moved{step}.csv"] = tables.pop(path)
