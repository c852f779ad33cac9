"""A collection, a backup and a dump that an earlier release wrote open whole. `make_release.py` packs them."""

import json
import tarfile
from pathlib import Path

import pytest
from keeping.make_release import DOCUMENTS, decisions
from keeping.states import standing

import docman


@pytest.fixture(params=sorted(Path(__file__).with_name("releases").iterdir()), ids=lambda path: path.name)
def decided(request):
    with tarfile.open(request.param) as archive:
        archive.extraction_filter = getattr(tarfile, "data_filter", None)  # Python 3.11.4 added it
        archive.extractall()
    return json.loads(Path("decisions.json").read_text())


@pytest.mark.parametrize("restored", [False, True], ids=["collection", "backup"])
def test_a_collection_and_its_backup(decided, restored):
    if restored:
        docman.restore("backup.db", "restored")
    with docman.open("restored" if restored else "collection") as collection:
        assert decisions(collection) == decided
        assert [collection.document(one.id).text for one in DOCUMENTS] == [one.text for one in DOCUMENTS]
        assert collection.search("orbit") and collection.conflicts() == []
        assert collection.check().problems == ()


def test_a_dump(decided, empty):
    empty.add(DOCUMENTS)
    assert empty.apply_dump("dump.jsonl").missing == ()
    assert decisions(empty) == decided


def test_its_steps_can_be_undone_out_of_order_and_redone(decided):
    with docman.open("collection") as collection:
        steps = {step.kind: step.number for step in collection.history(None)}
        for kind in ("merge", "rename", "delete"):
            collection.undo(steps[kind])
        assert {
            ("cooking-2", "default", "recipes", "is"),
            ("cooking-1", "default", "food", "is"),
        } <= standing(collection)
        for _ in range(3):
            collection.redo()
        assert decisions(collection) == decided
