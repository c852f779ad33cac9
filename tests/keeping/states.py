"""What the tests of keeping data compare, and how they fill a collection."""

import os
import sqlite3
from contextlib import closing
from pathlib import Path

import docman

FIXTURES = Path(__file__).parent / "fixtures"
LONG = bool(os.environ.get("LONG_TESTS"))  # 200 kills, and many more random examples
STEPS = 40 if LONG else 30  # in one random history


def standing(collection):
    """Every decision, as a set of (document, group, category, verdict)."""
    return {(label.id, label.group, label.category, label.verdict) for label in collection.labels()}


def rows(path):
    """All that a database file holds, table by table."""
    with closing(sqlite3.connect(path)) as db:
        tables = [name for (name,) in db.execute("SELECT name FROM sqlite_master WHERE type = 'table'")]
        return {name: sorted(db.execute(f'SELECT * FROM "{name}"'), key=repr) for name in tables}


def execute(path, script):
    with closing(sqlite3.connect(path)) as db:
        db.executescript(script)


def work_on(collection):
    """An afternoon's work on `samples.make_documents()`, with every kind of decision in it."""
    ann, bob = collection.acting_as("ann"), collection.acting_as("bob")
    ann.label(["space-0", "space-1", "cooking-0"], "space")
    bob.label(["cooking-0", "cooking-1"], "food")
    bob.label(["cooking-2"], "recipes")
    bob.merge_category("recipes", "food")
    bob.rename_category("food", "cooking")
    ann.label(["space-2"], "space")
    ann.label(["space-2"], "mistake")
    ann.delete_category("mistake")
    ann.label(["football-0"], None)
    ann.reject(["football-1"], "space")
    bob.label(["space-0", "football-0"], "urgent", group="tags")
    bob.label(["space-3"], "undone")
    bob.undo()
    ann.label(["space-4"], "space")
    ann.unlabel(["space-4"])

    session = ann.isolate("medicine", query="patient")
    for _ in range(12):
        (hit,) = session.next()
        session.mark(hit.id, hit.id.startswith("medicine"))
    session.skip(session.next()[0].id)
    session.note("medicine-1", "Ask about the dose")
    session.search("vaccine")
    session.accept(5)
    return session


def contents(collection):
    """What a collection holds, as JSON data, without anything that a model has computed."""
    sessions = [collection.session(one.name, group=one.group) for one in collection.sessions()]
    return docman.as_json(
        {
            "documents": {
                hit.id: collection.document(hit.id).title for hit in collection.search("*", limit=None)
            },
            "memo": [(memo := collection.document("memo")).text, memo.metadata],
            "labels": sorted(
                f"{one.id} {one.verdict} {one.group}/{one.category} {one.who}"
                for one in collection.labels()
                if not one.shared_from
            ),
            "accepted": [one.id for one in collection.predictions(status="accepted")],
            "history": [(action.at, action.summary, action.undone) for action in collection.history(None)],
            "answers": [
                [(one.id, one.relevant, one.reason) for one in session.answers()] for session in sessions
            ],
            "notes": [session.notes() for session in sessions],
            "queries": [[query.text for query in session.queries()] for session in sessions],
            "skipped files": [one.file for one in collection.skipped()],
            "host": collection.connection().kind,
        }
    )
