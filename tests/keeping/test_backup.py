import json
import os
import shutil
import threading

import pytest
from hosts.paperless_server import PaperlessServer
from keeping.states import execute, rows, standing, work_on
from samples import make_documents

import docman
from docman.importing import writing
from docman.store import backups


def database(collection):
    return collection.folder / "docman.db"


def test_a_backup_brings_back_every_row_and_the_settings(collection, tmp_path):
    work_on(collection)
    (collection.folder / "config.toml").write_text("[filing]\nprecision = 0.9\n")
    made = collection.backup("all.db")
    assert (made.documents, made.categories, made.sessions) == (160, 4, 1)
    assert sorted(path.name for path in tmp_path.iterdir()) == [".docman", "all.db"]

    assert docman.restore("all.db", "new/place") == docman.Restored(made, None)
    assert rows("new/place/docman.db") == rows(database(collection))
    with docman.open("new/place") as restored:
        assert restored.config.filing.precision == 0.9
        assert restored.sessions() == collection.sessions()


def test_a_backup_is_of_one_moment_while_others_write(collection):
    collection.label(["space-0"], "space")
    before, waiting = rows(database(collection)), make_documents(each=5, start=40)

    def write_meanwhile(task, done, total):
        if waiting:
            collection.label(collection.add([waiting.pop()]).ids, "later")

    with docman.open(collection.folder, progress=write_meanwhile) as other:
        other.backup("all.db")
    docman.restore("all.db", "copy")
    assert collection.count() > 165
    assert rows("copy/docman.db") == before


def test_a_backup_put_in_place_by_hand_works(collection, tmp_path):
    (tmp_path / "copy").mkdir()
    collection.backup("all.db")
    shutil.copy("all.db", "copy/docman.db")
    with docman.open("copy") as copy:
        copy.label(["space-0"], "space")
        assert (tmp_path / "copy/docman.db-wal").exists()
        assert copy.backup("again.db").labeled == 1


@pytest.mark.parametrize("name", ["all.db", "labels.jsonl"])
def test_a_file_is_overwritten_only_when_asked(collection, tmp_path, run, name):
    (tmp_path / name).write_text("precious")
    assert "--overwrite" in run("backup", name, status=1).stderr
    assert (tmp_path / name).read_text() == "precious"
    run("backup", name, "--overwrite")
    assert b"precious" not in (tmp_path / name).read_bytes()


@pytest.mark.parametrize(
    "name", [".docman/docman.db", ".docman/config.toml", ".docman/cache/x.db", "notes.jsonl", ".", "no/x.db"]
)
def test_a_backup_never_takes_the_place_of_something_needed(collection, tmp_path, name):
    (tmp_path / "notes.jsonl").write_text('{"text": "a source"}\n')
    collection.add_files("notes.jsonl")
    with pytest.raises(docman.DocmanError, match=r"Choose another|Name a file|folder exists"):
        collection.backup(name, overwrite=True)
    assert collection.count() == 161 and "a source" in (tmp_path / "notes.jsonl").read_text()


def test_a_damaged_database_does_not_replace_a_good_backup(collection):
    collection.label(["space-0"], "space")
    collection.backup("all.db")
    good = rows("all.db")
    execute(database(collection), "DELETE FROM actions")
    with pytest.raises(docman.StoreError, match=r"docman\.db is damaged"):
        collection.backup("all.db", overwrite=True)
    assert rows("all.db") == good


def test_restoring_over_a_collection_must_be_asked_for_and_keeps_it(collection, run):
    collection.label(["space-0"], "space")
    run("backup", "all.db")
    collection.label(["space-1"], "space")
    assert "--replace" in run("restore", "all.db", status=1).stderr
    assert len(collection.labels()) == 2

    kept = json.loads(run("restore", "all.db", "--replace", "--json").stdout)["kept"]
    assert len(collection.labels()) == 1
    assert "labels of 2 documents" in run("restore", kept, "--replace").stdout
    assert len(collection.labels()) == 2


def test_an_open_collection_follows_a_restore_and_its_cache_forgets(collection):
    collection.backup("all.db")
    collection.add([docman.Document(id="new", text="zebra orbit")])
    collection.label(["space-0"], "space")
    assert (
        collection.search("zebra") and collection.similar(["new"]) and collection.categories()[0].labeled == 1
    )
    cached = {path for path in (collection.folder / "cache").rglob("*.*") if path.suffix != ".lock"}

    docman.restore("all.db", collection.folder, replace=True)
    assert cached and not any(path.exists() for path in cached)
    with docman.open(collection.folder) as other:  # a history as long as the old one, but another
        other.reject(["space-1"], "space")
    assert not collection.search("zebra")
    assert collection.categories() == [docman.Category("space", "default", 0, 1)]


def test_no_label_falls_between_the_kept_copy_and_the_restore(collection, monkeypatch):
    collection.backup("all.db")
    keep, labeling = backups.keep, threading.Thread(target=collection.label, args=(["space-0"], "space"))

    def keep_then_label(*arguments):
        path = keep(*arguments)
        labeling.start()
        labeling.join(0.2)
        return path

    monkeypatch.setattr(backups, "keep", keep_then_label)
    docman.restore("all.db", collection.folder, replace=True)
    labeling.join()
    assert standing(collection) == {("space-0", "default", "space", "is")}


def test_nothing_is_restored_under_a_running_import_or_sync(collection, tmp_path, monkeypatch):
    collection.backup("all.db")
    refusals = []

    def try_restoring(*_):
        with pytest.raises(docman.StoreError, match="at work") as refusal:
            docman.restore("all.db", collection.folder, replace=True)
        refusals.append(refusal)

    (tmp_path / "new.txt").write_text("zebra")
    write = writing.write
    with monkeypatch.context() as patch:
        patch.setattr(writing, "write", lambda *arguments: try_restoring() or write(*arguments))
        collection.add_files("new.txt")
    assert len(refusals) == 1
    with PaperlessServer() as server:
        monkeypatch.setenv("PAPERLESS_TOKEN", server.token)
        server.add_document("Scan", "a text")
        collection.connect("paperless", server.url)
        server.before = lambda request: request.path == "/api/documents/" and try_restoring()
        collection.sync()
    assert len(refusals) > 1 and collection.count() == 162


def test_a_restore_takes_over_nobodys_cache_folder_and_keeps_other_settings(collection, tmp_path):
    collection.backup("all.db")
    (tmp_path / "project/cache/mine").mkdir(parents=True)
    with pytest.raises(docman.InputError, match="cache folder of its own"):
        docman.restore("all.db", "project")
    (tmp_path / "project/cache/mine").rmdir()
    (tmp_path / "project/config.toml").write_text("# mine")
    assert (docman.restore("all.db", "project").kept / "config.toml").read_text() == "# mine"


def test_an_interrupted_restore_changes_nothing(collection):
    collection.backup("all.db")
    collection.label(["space-0"], "space")
    before = rows(database(collection))

    def interrupt(task, done, total):
        if done > total / 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        docman.restore("all.db", collection.folder, replace=True, progress=interrupt)
    assert rows(database(collection)) == before
    collection.label(["space-1"], "space")


@pytest.mark.parametrize("damage", [lambda data: b"junk" * 999, lambda data: data[:40_000], lambda data: b""])
def test_a_ruined_database_is_set_aside(collection, damage):
    collection.label(["space-0"], "space")
    collection.backup("all.db")
    collection.close()
    ruined = damage(database(collection).read_bytes())
    database(collection).write_bytes(ruined)
    kept = docman.restore("all.db", collection.folder, replace=True).kept
    assert (kept / "docman.db").read_bytes() == ruined
    with docman.open(collection.folder) as restored:
        assert len(restored.labels()) == 1 and restored.check().ok


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda path: path.write_text("id,label"), "not a backup"),
        (lambda path: os.truncate(path, path.stat().st_size // 2), "damaged"),
        (lambda path: execute(path, "DELETE FROM documents WHERE key = 1"), "damaged"),
        (lambda path: execute(path, "PRAGMA application_id = 7"), "another program"),
        (lambda path: execute(path, "UPDATE alembic_version SET version_num = '9999'"), "newer release"),
        (lambda path: path.unlink(), "no file"),
    ],
)
def test_a_bad_backup_is_refused_before_anything_changes(collection, tmp_path, spoil, message):
    collection.backup("all.db")
    collection.label(["space-0"], "space")
    spoil(tmp_path / "all.db")
    before = rows(database(collection))
    with pytest.raises(docman.DocmanError, match=message) as refusal:
        docman.restore("all.db", collection.folder, replace=True)
    assert "all.db" in str(refusal.value)
    assert rows(database(collection)) == before
    assert not [*collection.folder.glob("*partial*"), *collection.folder.glob("backups")]


@pytest.mark.skipif(os.name != "posix", reason="Windows has no permission bits")
def test_every_file_is_private_to_its_owner(tmp_path):
    mask = os.umask(0)
    try:
        with docman.open("archive", create=True) as collection:
            collection.add(make_documents(each=15))
            work_on(collection)
            collection.backup("all.db")
            collection.backup("labels.jsonl.gz")
            docman.restore("all.db", "copy")
            docman.restore("all.db", "archive", replace=True)
            collection.search("orbit")
            made = [*tmp_path.iterdir(), *tmp_path.glob("*/*"), *filter(os.path.isfile, tmp_path.rglob("*"))]
            assert len(made) > 20
            assert [path for path in made if path.stat().st_mode & 0o077] == []
    finally:
        os.umask(mask)
