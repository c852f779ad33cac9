"""Whatever happens to the cache, answers are those of a fresh one. `check` finds the damage that is silent."""

import gc
import json
import os
import re
import shutil
import sqlite3
import time
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from keeping.states import execute, rows
from samples import SUBJECTS, make_documents

import docman
from docman.space import array_cache
from docman.space.weights import FOLDS_FROM

keeps_mapped_files = pytest.mark.skipif(os.name != "posix", reason="Windows lets nobody change a mapped file")


def teach(collection):
    for subject in SUBJECTS:
        collection.label([f"{subject}-0", f"{subject}-1"], subject)


def answers(collection):
    return (
        [(hit.id, round(hit.score, 4)) for hit in collection.search("orbit OR zebra", limit=None)],
        [hit.id for hit in collection.similar(["space-3"], limit=10)],
        [(one.id, one.best, one.status) for one in collection.predictions()],
        [hit.id for hit in collection.isolate("medicine").ranked(5)],
    )


def fresh_answers(collection, place):
    copy = docman.restore(collection.backup(f"{place}.db").path, place)
    with docman.open(place) as fresh:
        assert fresh.count() == copy.backup.documents
        return answers(fresh)


def cached_files(collection):
    return [path for path in (collection.folder / "cache").rglob("*.*") if path.suffix != ".lock"]


def each(pattern, change):
    return lambda cache: [change(path) for path in cache.rglob(pattern) if path.is_file()]


def halve(path):
    os.truncate(path, path.stat().st_size // 2)


def overwrite_at_the_same_length(path):
    """As a faulty program would, which also keeps the time of the last change."""
    status = path.stat()
    with path.open("r+b") as file:
        file.write(b"\x7f" * status.st_size)
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))


def change_a_shape(path):
    path.write_text(re.sub(r'", \[[2-9]', '", [1', path.read_text()))


SPOILERS = {
    "arrays overwritten": each(
        "*", lambda path: path.suffix == ".json" or overwrite_at_the_same_length(path)
    ),
    "digits changed in manifests": each("*.json", change_a_shape),
    "deleted": shutil.rmtree,
    "emptied": each("*", lambda path: os.truncate(path, 0)),
    "arrays cut short": each("*", lambda path: path.suffix == ".json" or halve(path)),
    "manifests cut short": each("*.json", halve),
    "values deleted": each("*.values.*", os.remove),
    "manifests of nonsense": each("*.json", lambda path: path.write_text("[1]")),
}


@keeps_mapped_files
@pytest.mark.parametrize("how", SPOILERS)
def test_a_spoilt_cache_is_rebuilt_unasked(collection, how):
    teach(collection)
    collection.classify()
    expected = answers(collection)
    SPOILERS[how](collection.folder / "cache")
    assert answers(collection) == expected  # in a program that had it open
    SPOILERS[how](collection.folder / "cache")
    with docman.open(collection.folder) as reopened:
        assert answers(reopened) == expected


@keeps_mapped_files
def test_a_large_array_is_verified_again_only_once_its_file_was_touched(tmp_path, monkeypatch):
    saved = array_cache.save(tmp_path / "part", [{"large": np.arange(100_000)}], {})
    with monkeypatch.context() as patch:
        patch.delattr(array_cache, "_checksum")
        assert array_cache.load(tmp_path / "part")
    assert array_cache.load(shutil.copytree(tmp_path / "part", tmp_path / "copy"))
    time.sleep(0.02)  # the clock of file times ticks coarsely
    overwrite_at_the_same_length(Path(saved.path("large")))
    assert not saved.intact() and array_cache.load(tmp_path / "part") is None


def test_an_earlier_cache_put_back_is_not_believed(collection):
    teach(collection)
    collection.classify()
    earlier = answers(collection)
    shutil.copytree(collection.folder / "cache", "earlier")
    collection.add([docman.Document("space-3", text=f"zebra {SUBJECTS['cooking']}")])
    collection.remove(["space-5"])
    collection.label(["space-0", "space-1"], "football")
    answers(collection)
    collection.close()
    shutil.rmtree(collection.folder / "cache")
    shutil.copytree("earlier", collection.folder / "cache")
    with docman.open(collection.folder) as reopened:
        assert answers(reopened) == fresh_answers(reopened, "fresh") != earlier


def test_check_prints_versions_and_finds_no_fault_in_a_sound_collection(collection, run):
    teach(collection)
    answers(collection)
    checked = json.loads(run("check", "--json").stdout)
    assert (checked["ok"], checked["problems"], checked["remarks"]) == (True, [], [])
    assert checked["versions"]["SQLite"] == sqlite3.sqlite_version
    assert all(
        word in run("check").stdout for word in ("docman", "schema", sqlite3.sqlite_version, "is sound")
    )


def test_check_discards_a_cache_file_with_one_changed_bit(collection):
    teach(collection)
    expected = answers(collection)
    for name in ("topics", "counts"):
        path = next(path for path in cached_files(collection) if path.stem == name)
        with path.open("r+b") as file:
            first = file.read(1)[0]
            file.seek(0)
            file.write(bytes([first ^ 1]))
    checked = collection.check()
    assert checked.ok and [("damaged" in remark) for remark in checked.remarks] == [True, True]
    assert answers(collection) == expected and collection.check().remarks == ()


def test_a_cache_that_was_appended_to_and_erased_from_is_sound(empty):
    empty.add(make_documents(each=FOLDS_FROM // 4))
    teach(empty)
    answers(empty)
    fitted = [path for path in cached_files(empty) if path.stem == "topics"]
    empty.add(make_documents(each=2, seed=1, start=1000))
    answers(empty)
    empty.remove(["space-7", "cooking-1001"])
    assert empty.check().remarks == () and fitted[0].exists()


def overwrite(path, old, new):
    content = path.read_bytes()
    assert old in content
    path.write_bytes(content.replace(old, new))


def wipe_index(path):
    with closing(sqlite3.connect(path)) as db:
        (page,) = db.execute("SELECT rootpage FROM sqlite_master WHERE name = 'ix_words_stem'").fetchone()
        (size,) = db.execute("PRAGMA page_size").fetchone()
    with path.open("r+b") as file:
        file.seek((page - 1) * size)
        file.write(bytes(size))


@pytest.mark.parametrize(
    ("damage", "finding"),
    [
        (lambda path: overwrite(path, b"A zebra, grazing", b"A zebra; grazing"), "1 of the documents: odd"),
        (
            lambda path: overwrite(path, b"A zebra, grazing", b"A zebra\xff grazing"),
            "1 of the documents: odd",
        ),
        (lambda path: execute(path, "UPDATE words SET word = 'zebu' WHERE word = 'zebra'"), "have changed"),
        (
            lambda path: execute(path, "UPDATE blocks SET tokens = x'010203' WHERE first_slot > 0"),
            "have changed",
        ),
        (lambda path: execute(path, "DELETE FROM texts WHERE key = 1"), "text is missing"),
        (lambda path: execute(path, "DELETE FROM blocks WHERE first_slot = 0"), "have changed"),
        (lambda path: execute(path, "DELETE FROM categories"), "rows of labels refer to categories"),
        (lambda path: execute(path, "DROP TABLE session_notes"), "session_notes"),
        (wipe_index, "SQLite reports|is damaged"),
    ],
)
def test_check_finds_damage_in_the_database_and_changes_nothing(collection, run, damage, finding):
    collection.add([docman.Document("odd", text="A zebra, grazing")])
    collection.label(["odd"], "animals")
    collection.close()
    damage(path := collection.folder / "docman.db")
    content = path.read_bytes()
    assert re.search(finding, run("check", status=1).stdout)
    assert path.read_bytes() == content


@pytest.mark.skipif(os.name != "posix", reason="Windows has no permission bits")
def test_check_says_when_others_can_read_the_collection(collection):
    collection.folder.chmod(0o755)
    (collection.folder / "docman.db").chmod(0o644)
    (remark,) = collection.check().remarks
    assert "Other users" in remark and "docman.db" in remark


def test_a_removed_text_is_in_no_file_after_every_kind_of_use(collection):
    secret = "Xylophagous quokka " * 3000  # long enough to overflow a page
    teach(collection)
    collection.add([docman.Document("gone", "Zymurgy", secret, {"note": "Wombat"})])
    collection.add([docman.Document("gone", "Zymurgy", f"orbit {secret[:900]}", {"note": "Wombat"})])
    answers(collection)
    collection.queue(None)
    collection.label(["gone"], "space")
    collection.classify()
    collection.remove(["gone"])
    collection.backup("all.db")
    for path in filter(os.path.isfile, collection.folder.parent.rglob("*")):
        assert not re.search(rb"(?i)xylophag|quokka|zymurg|wombat", path.read_bytes()), path
    assert ("gone",) in [row[1:2] for row in rows("all.db")["documents"]]


@pytest.mark.skipif(not Path("/dev/fd").is_dir(), reason="open files are counted in /dev/fd")
def test_the_files_of_an_earlier_space_are_closed_at_once(collection):
    """A server would otherwise gather hundreds, and macOS allows a process 256."""

    def open_files_after_adding(number):
        collection.add(make_documents(each=1, seed=number, start=number))
        answers(collection)
        collection.topics(k=3, tree=True)
        return len(list(Path("/dev/fd").iterdir()))

    teach(collection)
    gc.disable()
    try:
        first, second = map(open_files_after_adding, (100, 101))
    finally:
        gc.enable()
    assert second < first + 10
