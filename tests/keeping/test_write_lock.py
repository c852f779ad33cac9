"""No checkpoint of the log overlaps another connection's write, which older versions of SQLite cannot bear."""

import pytest
from filelock import FileLock, Timeout

import docman
from docman.store import database


def test_every_commit_and_checkpoint_holds_the_lock(tmp_path, monkeypatch):
    checked, unlocked = set(), []

    def connect(self):
        def trace(statement):
            nonlocal is_writing
            is_writing = statement == "BEGIN IMMEDIATE" or (is_writing and statement != "BEGIN")
            if "wal_checkpoint" in statement or (is_writing and statement == "COMMIT"):
                checked.add(statement)
                try:
                    with FileLock(f"{self.path}-writing", timeout=0):
                        unlocked.append(statement)
                except Timeout:
                    pass

        is_writing, connection = False, real_connect(self)
        connection.set_trace_callback(trace)
        return connection

    real_connect = database.Database._connect
    monkeypatch.setattr(database.Database, "_connect", connect)
    with docman.open("new", create=True) as collection:
        collection.add([docman.Document("1", text="moss")])
        collection.label(["1"], "plants")
        collection.remove(["1"])
    assert len(checked) == 2 and unlocked == []


def test_a_restore_waits_for_the_lock(collection):
    collection.backup("all.db")
    (collection.folder / "config.toml").write_text("[store]\nwait_seconds = 0.05\n")
    with FileLock(collection.folder / "docman.db-writing"), pytest.raises(docman.StoreError, match="locked"):
        docman.restore("all.db", collection.folder, replace=True)
