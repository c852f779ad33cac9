import sqlite3
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from keeping.processes import Child
from keeping.states import rows, standing, work_on
from keeping.upgrades import LATER, later_release
from sqlalchemy import create_engine

import docman
from docman.config import packaged
from docman.store import migrate, verify


def structure(path):
    """What Alembic's comparison passes over: the conditions of indexes, and ids that are never reused."""
    with closing(sqlite3.connect(path)) as db:
        statements = db.execute(
            "SELECT type, name, sql FROM sqlite_master WHERE tbl_name != 'alembic_version'"
        )
        return {name: sql if kind == "index" else "AUTOINCREMENT" in sql for kind, name, sql in statements}


def test_the_migrations_make_the_declared_tables(empty):
    with empty._workspace.database.read() as db:
        assert compare_metadata(MigrationContext.configure(db), verify.declared()) == []
    verify.declared().create_all(engine := create_engine("sqlite:///declared.db"))
    engine.dispose()
    assert structure(empty.folder / "docman.db") == structure("declared.db")


def test_the_file_names_give_alembics_order():
    scripts = ScriptDirectory(str(packaged("migrations"))).walk_revisions()
    assert [script.revision for script in scripts] == migrate.known_versions()[::-1]


@pytest.fixture
def older(collection):
    """The rows of a collection that has been worked on, backed up and closed."""
    work_on(collection)
    collection.backup("all.db")
    collection.close()
    return rows(".docman/docman.db")


def test_an_upgrade_backs_up_first_and_keeps_every_row(older, tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(migrate, "packaged", later_release(tmp_path))
        with docman.open(".docman") as upgraded:
            assert upgraded.history()[0].who == "upgraded ann" and upgraded.check().ok
            with pytest.raises(Exception, match="FOREIGN KEY"), upgraded._workspace.database.write() as db:
                db.exec_driver_sql("DELETE FROM categories")
        docman.open(".docman").close()
    now = rows(".docman/docman.db")
    assert {name for name in now if now[name] != older.get(name)} == {"actions", "alembic_version", "moods"}

    (kept,) = (tmp_path / ".docman/backups").iterdir()
    docman.restore(kept, ".docman", replace=True)  # the way back, with the earlier release
    assert rows(".docman/docman.db") == older


def test_an_older_backup_is_upgraded_as_it_is_restored(older, tmp_path, monkeypatch):
    monkeypatch.setattr(migrate, "packaged", later_release(tmp_path))
    backup = (tmp_path / "all.db").read_bytes()
    docman.restore("all.db", "new")
    assert rows("new/docman.db")["alembic_version"] == [(LATER,)]
    assert rows("new/docman.db")["labels"] == older["labels"]
    assert (tmp_path / "all.db").read_bytes() == backup


@pytest.mark.parametrize(
    ("last_step", "cause"), [("SELECT * FROM nowhere", "no such table"), ("DELETE FROM groups", "references")]
)
def test_a_failing_upgrade_changes_nothing(older, tmp_path, monkeypatch, last_step, cause):
    monkeypatch.setattr(migrate, "packaged", later_release(tmp_path, last_step))
    with pytest.raises(docman.StoreError, match=f"{cause}.*left as it is"):
        docman.open(".docman")
    assert rows(".docman/docman.db") == older


def test_there_is_no_upgrade_without_its_backup(older, tmp_path, monkeypatch):
    monkeypatch.setattr(migrate, "packaged", later_release(tmp_path))
    (tmp_path / ".docman/backups").write_text("in the way")
    with pytest.raises(docman.StoreError, match="backups"):
        docman.open(".docman")
    assert rows(".docman/docman.db") == older


def open_and_label(release, id):
    migrate.packaged = release
    with docman.open(".docman") as collection:
        collection.label([id], "at once")


def test_programs_that_start_together_upgrade_once(older, tmp_path, monkeypatch):
    release, ids = later_release(tmp_path), [f"football-{number}" for number in range(20, 23)]
    for child in [Child(open_and_label, release, id) for id in ids]:
        child.result()
    assert len(list((tmp_path / ".docman/backups").iterdir())) == 1
    monkeypatch.setattr(migrate, "packaged", release)
    with docman.open(".docman") as collection:
        assert standing(collection) >= {(id, "default", "at once", "is") for id in ids}
