"""Several processes at work on one collection lose nothing, and never see a lock error."""

import pytest
from keeping.processes import Child, context
from keeping.states import LONG, standing
from samples import SUBJECTS, make_documents
from sqlalchemy.exc import IntegrityError

import docman

ROUNDS = 30 if LONG else 4


def work(number, subject, everyone):
    everyone.wait()
    with docman.open("archive", create=True, who=subject) as collection:
        everyone.wait()
        for round in range(ROUNDS):
            ids = collection.add(
                make_documents(3, [subject], seed=1000 * number + round, start=3 * round)
            ).ids
            collection.label(ids[:1], subject)
            collection.label(ids[:2], "shared", group="tags")
            collection.label(ids[2:], subject)
            assert collection.undo().ids == ids[2:]
            if not round:
                everyone.wait()  # classifying needs several categories
            assert collection.classify().documents >= 3 * (round + 1)
            assert [one.status for one in collection.predictions(ids[:1])] == ["labeled"]
            assert collection.search(f'id:"{ids[0]}"').total == 1
            collection.queue(2)
            if round % 3 == number:
                collection.remove(ids[2:])
                collection.backup(f"{subject}.db", overwrite=True)
                collection.add(make_documents(3, [subject], seed=1000 * number + round, start=3 * round))


def test_four_processes_create_add_label_and_classify_at_once():
    everyone = context.Barrier(len(SUBJECTS), timeout=120)
    for child in [Child(work, number, subject, everyone) for number, subject in enumerate(SUBJECTS)]:
        child.result()
    expected = set()
    for subject in SUBJECTS:
        for first in range(0, 3 * ROUNDS, 3):
            expected.add((f"{subject}-{first}", "default", subject, "is"))
            expected |= {(f"{subject}-{first + at}", "tags", "shared", "is") for at in (0, 1)}
    with docman.open("archive") as collection:
        assert standing(collection) == expected
        assert collection.count() == len(collection.predictions()) == 3 * ROUNDS * len(SUBJECTS)
        checked = collection.check()
        assert (checked.problems, checked.remarks) == ((), ())


@pytest.mark.parametrize("interruption", [LookupError, KeyboardInterrupt])
def test_rows_left_unread_after_an_error_do_not_pin_a_connection_to_the_past(collection, interruption):
    database = collection._workspace.database
    with pytest.raises(interruption), database.read() as db:
        unfinished = db.exec_driver_sql("SELECT id FROM documents")
        next(unfinished)
        raise interruption
    with docman.open(collection.folder) as other:
        other.label(["space-0"], "space")
    assert len(collection.labels()) == 1
    collection.label(["space-1"], "space")


def test_a_commit_that_fails_leaves_no_lock_behind(collection):
    with pytest.raises(IntegrityError), collection._workspace.database.write() as db:
        db.exec_driver_sql("PRAGMA defer_foreign_keys = ON")
        db.exec_driver_sql("INSERT INTO texts VALUES (9999, 'of no document')")
    collection.label(["space-0"], "space")
    assert collection.check().ok
