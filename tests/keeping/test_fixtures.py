"""What each earlier schema version wrote still opens whole. `make_fixture.py` adds a version."""

import json
from pathlib import Path

import pytest
from keeping.states import FIXTURES, contents, execute, rows, standing

import docman
from docman.store import migrate, verify
from docman.store.dump import records

RELEASED = {"0001"}
VERSIONS = sorted(folder.name for folder in FIXTURES.iterdir())


def load(version, folder):
    Path(folder).mkdir()
    execute(f"{folder}/docman.db", (FIXTURES / version / "docman.sql").read_text(encoding="utf-8"))


def without_names(held):
    """Summaries once named documents by id, and now do by title."""
    return held | {
        "history": [[at, summary.rpartition(": ")[2], undone] for at, summary, undone in held["history"]]
    }


def test_every_released_version_has_a_fixture():
    assert RELEASED <= set(VERSIONS) <= set(migrate.known_versions())


@pytest.mark.parametrize("version", VERSIONS)
def test_a_collection_of_each_version_opens_whole_and_can_be_worked_on(version):
    load(version, "archive")
    stored = rows("archive/docman.db")
    assert stored["alembic_version"] == [(version,)]
    assert [table for table, found in stored.items() if not found] == []
    with docman.open("archive", who="ann") as collection:
        assert rows("archive/docman.db").keys() >= verify.declared().tables.keys()
        assert collection.check().problems == ()
        held = json.loads((FIXTURES / version / "contents.json").read_text())
        assert without_names(contents(collection)) == without_names(held)
        assert [hit.id for hit in collection.search("grusse 北京 year:2025")] == ["memo"]

        labels = standing(collection)
        assert collection.apply_dump(FIXTURES / version / "labels.jsonl").decisions == 0
        collection.label([collection.queue(1)[0].id], "new")
        assert collection.undo().kind == "label" and standing(collection) == labels


def test_the_manual_states_the_formats_as_they_are(empty):
    page = (Path(__file__).parents[2] / "docs/keeping-data.md").read_text(encoding="utf-8")
    versions = empty.check().versions
    assert f"| schema {versions['schema']} |" in page
    assert f"| dump | {versions['dump format']} |" in page
    assert f"| `cache/` | {versions['cache format']} |" in page
    for kind, record in records.KINDS.items():
        (line,) = (line for line in page.splitlines() if line.startswith(f"| `{kind}` |"))
        assert [field for field in record._fields if f"`{field}`" not in line] == []
