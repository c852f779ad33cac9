"""What a killed or deleted collection leaves behind neither leaks nor stands in the way."""

import os
from pathlib import Path

import pytest
from keeping.processes import Child

import docman
from docman.backup import full_copy


def restore_and_die():
    full_copy._verified = lambda *arguments: os._exit(1)
    docman.restore("all.db", ".docman", replace=True)


def test_removing_a_document_erases_it_from_a_killed_restores_copy(empty):
    def holders():
        return [
            path
            for path in empty.folder.rglob("*")
            if path.is_file() and b"confidential" in path.read_bytes()
        ]

    empty.add([docman.Document("1", text="confidential")])
    empty.backup("all.db")
    empty.close()
    Child(restore_and_die).messages()
    assert any("partial" in str(path) for path in holders())
    with docman.open(".docman") as reopened:
        reopened.remove(["1"])
    assert holders() == []


@pytest.mark.parametrize("harm", [os.remove, lambda path: os.truncate(path, 0)])
def test_a_backup_is_restored_over_a_lost_database_whose_cache_has_no_lock_files(collection, harm):
    collection.similar(["space-1"])
    collection.backup("all.db")
    collection.close()
    for lock in Path(".docman/cache").glob("*.lock"):  # as on Windows
        lock.unlink()
    harm(".docman/docman.db")
    assert docman.restore("all.db", ".docman", replace=True).backup.documents == 160
