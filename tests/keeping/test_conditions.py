"""A full disk, a read-only folder, a lock and a wrong file each get a message, and damage nothing."""

import os
import sqlite3
from contextlib import closing, contextmanager

import pytest
from keeping.processes import CAN_HEED_PERMISSIONS, Child, heed_permissions, limit_file_size
from keeping.states import execute, rows
from samples import make_documents
from typer.testing import CliRunner

import docman
from docman.cli.app import app
from docman.store import database as database_module
from docman.store import documents, vocabulary

DATABASE = ".docman/docman.db"
needs_permissions = pytest.mark.skipif(not CAN_HEED_PERMISSIONS, reason="permissions cannot be made to bite")


@pytest.fixture
def before(collection, tmp_path):
    """The rows of a closed collection that has labels, a backup and a dump, and a file waiting to be added."""
    collection.label(["space-0"], "space")
    collection.label(["cooking-0"], "cooking")
    collection.label(["football-0"], "football")
    collection.backup("labels.jsonl")
    collection.backup("all.db")
    collection.undo()
    collection.close()
    (tmp_path / "new.txt").write_text(" ".join(f"word{number}" for number in range(30_000)))
    return rows(DATABASE)


def commands_under(condition, setting, commands):
    condition(*setting)
    results = [CliRunner().invoke(app, command.split(), catch_exceptions=False) for command in commands]
    return [(result.exit_code, result.stderr) for result in results]


def assert_refused(commands, condition, *setting):
    outcomes = Child(commands_under, condition, setting, list(commands)).result()
    for (command, cause), (status, message) in zip(commands.items(), outcomes, strict=True):
        assert status == 1 and cause in message, (command, message)


def assert_unharmed(before, run):
    # An import notes its files before it reads them.
    assert rows(DATABASE) | {"source_files": []} == before
    assert not [name for _, _, names in os.walk(".") for name in names if "partial" in name]
    run("label", "space", "space-1")
    run("similar", "space-1")
    assert "is sound" in run("check").stdout


@pytest.mark.skipif(os.name != "posix", reason="Windows cannot limit the size of files")
def test_a_disk_that_fills_up(before, run, tmp_path):
    commands = {
        "add new.txt": "full",
        "label space space-1": "full",
        "remove space-0": "full",
        "restore labels.jsonl": "full",
        "similar space-0": "Free some space",
        "backup more.db": "more.db cannot be read or written",
        "backup all.db --overwrite": "full",
        "restore all.db --replace": "room",
    }
    backup = rows("all.db")
    assert_refused(commands, limit_file_size, 40_000)
    assert rows("all.db") == backup and not (tmp_path / "more.db").exists()
    assert_unharmed(before, run)


def test_a_database_that_cannot_grow(before, run, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(database_module, "_PRAGMAS", database_module._PRAGMAS + "PRAGMA max_page_count = 1;")
        assert "the disk is full" in run("add", "new.txt", status=1).stderr
    assert rows(DATABASE)["labels"] == before["labels"] and rows(DATABASE)["texts"] == before["texts"]
    run("add", "new.txt")
    assert "\tnew.txt\t" in run("search", "word29999").stdout and "is sound" in run("check").stdout


@contextmanager
def read_only(*paths):
    for path in paths:
        path.chmod(path.stat().st_mode & ~0o222)
    try:
        yield
    finally:
        for path in paths:
            path.chmod(path.stat().st_mode | 0o200)


@needs_permissions
@pytest.mark.parametrize("names", [[".docman"], [DATABASE], [".docman", DATABASE]])
def test_a_read_only_folder_or_file(before, run, tmp_path, names):
    commands = dict.fromkeys(["label space space-1", "add new.txt", "restore all.db --replace"], "writable")
    with read_only(*(tmp_path / name for name in names)):
        assert_refused(commands, heed_permissions)
    outcomes = Child(commands_under, heed_permissions, (), ["label space space-1", "undo"]).result()
    assert [status for status, _ in outcomes] == [0, 0], outcomes
    assert rows(DATABASE)["texts"] == before["texts"] and "is sound" in run("check").stdout


@needs_permissions
def test_a_read_only_place_for_something_new(before, run, tmp_path):
    (tmp_path / "shut").mkdir()
    (tmp_path / ".docman/cache").mkdir(exist_ok=True)
    commands = [
        *("backup shut/all.db", "backup shut/labels.jsonl", "-C shut restore all.db"),
        *("-C shut/new add new.txt", "-C shut/new restore all.db", "similar space-0"),
    ]
    with read_only(tmp_path / "shut", tmp_path / ".docman/cache"):
        assert_refused(dict.fromkeys(commands, "Permission denied"), heed_permissions)
    assert_unharmed(before, run)


def test_a_locked_database_can_be_read_and_backed_up(before, run, tmp_path):
    (tmp_path / ".docman/config.toml").write_text("[store]\nwait_seconds = 0.05\n")
    with closing(sqlite3.connect(DATABASE, isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        for command in (
            "label space space-1",
            "add new.txt",
            "restore all.db --replace",
            "restore labels.jsonl",
        ):
            assert "locked by another program" in run(*command.split(), status=1).stderr
        assert run("search", "orbit").stdout
        run("backup", "more.db")
    assert_unharmed(before, run)


def test_a_reader_that_keeps_removed_text_in_the_log_is_reported(before, run, tmp_path):
    (tmp_path / ".docman/config.toml").write_text("[store]\nwait_seconds = 0.05\n")
    with closing(sqlite3.connect(DATABASE, isolation_level=None)) as other:
        other.execute("BEGIN")
        other.execute("SELECT count(*) FROM texts")
        assert "still holds the erased text" in run("remove", "space-0", status=1).stderr
    run("remove", "space-0")


def replaced(script):
    def spoil(path):
        path.unlink()
        execute(path, script)

    return spoil


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda path: path.write_text("Dear diary, " * 50), "not a docman database"),
        (lambda path: path.write_text("x"), "not a docman database"),
        (lambda path: os.truncate(path, 0), "is empty"),
        (replaced("PRAGMA journal_mode = WAL"), "is empty"),
        (replaced("CREATE TABLE notes (body); INSERT INTO notes VALUES ('mine')"), "another program's"),
        (lambda path: execute(path, "UPDATE alembic_version SET version_num = '9999'"), "newer release"),
        (lambda path: execute(path, "DROP TABLE alembic_version"), "damaged"),
        (lambda path: os.truncate(path, 50_000), "damaged"),
    ],
)
def test_a_file_that_this_release_cannot_use_is_left_as_it_is(before, run, tmp_path, spoil, cause):
    spoil(tmp_path / DATABASE)
    content = (tmp_path / DATABASE).read_bytes()
    for command in ("search orbit", "add new.txt", "check", "backup more.db"):
        assert cause in run(*command.split(), status=1).stderr
    assert (tmp_path / DATABASE).read_bytes() == content


def test_an_old_sqlite_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 31, 1))
    with pytest.raises(docman.StoreError, match=r"needs 3\.35"):
        docman.open("new", create=True)


def test_sqlite_joins_values_in_the_order_given(empty):
    """Its manual leaves the order within an aggregate open, and the store's bulk look-ups depend on it."""
    added = empty.add(make_documents(each=200)).ids
    with empty._workspace.database.read() as db:
        keys = sorted(range(1, 801), key=lambda key: key * 7919 % 801)
        assert documents.ids_of(db, keys) == [added[key - 1] for key in keys]
        ids, words, _ = vocabulary.everything(db)
        assert list(ids) == sorted(ids) and dict(zip(ids, words, strict=True)) == vocabulary.spell(db, ids)
        assert vocabulary.ids_of(db, words[::-1]).tolist() == ids[::-1]
