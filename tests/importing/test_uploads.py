"""Uploaded files stay in the collection's folder, and follow it through backups, moves and removals."""

import io
import shutil

import pytest
from files import mail, mbox

import docman


def upload(collection, **files):
    return collection.upload((name, io.BytesIO(content)) for name, content in files.items())


def kept(collection):
    folder = collection.uploads
    return {path.relative_to(folder).as_posix() for path in folder.rglob("[!.]*") if path.is_file()}


def original(collection, word):
    return collection.original(collection.search(word)[0].id)


def test_a_name_that_is_taken_replaces_nothing(empty):
    assert upload(empty, **{"2024/scan.txt": b"An invoice for paint"}).added == 1
    assert upload(empty, **{"2024/scan.txt": b"An invoice for paint"}).unchanged == 1
    assert upload(empty, **{"2024/scan.txt": b"A contract for a flat"}).added == 1
    assert upload(empty, **{"2024/scan.txt/inner.txt": b"A letter"}).added == 1
    assert kept(empty) == {"2024/scan.txt", "2024/scan (2).txt", "2024/scan (3).txt/inner.txt"}
    assert original(empty, "invoice").read_bytes() == b"An invoice for paint"


@pytest.mark.parametrize(
    ("name", "stored"),
    [
        ("../../docman.txt", "docman.txt"),
        ("/etc/notes.txt", "etc/notes.txt"),
        ("C:\\Scans\\a\0b.txt", "C_/Scans/a_b.txt"),
        ("é" * 300 + ".txt", "é" * 98 + ".txt"),
        ("..", "unnamed"),
    ],
)
def test_no_name_leads_out_of_the_folder(empty, name, stored):
    upload(empty, **{name: b"Some words", "folder/.DS_Store": b"clutter"})
    assert kept(empty) == {stored}


def test_someone_elses_folder_is_not_taken_over(empty):
    empty.uploads.mkdir()
    (empty.uploads / "mine.txt").write_text("My own words")
    with pytest.raises(docman.InputError, match="holds other files"):
        upload(empty, **{"a.txt": b"Words"})
    empty.add_files(empty.uploads)
    empty.remove([hit.id for hit in empty.search("words")])
    assert kept(empty) == {"mine.txt"}


def test_a_file_goes_with_the_last_of_its_documents(empty):
    box = mbox(mail("Rent", "The rent is due"), mail("Party", "Come on Friday"))
    upload(empty, **{"a.txt": b"A zeppelin", "mail.mbox": box})
    for word, left in (("zeppelin", {"mail.mbox"}), ("rent", {"mail.mbox"}), ("friday", set())):
        empty.remove([empty.search(word)[0].id])
        assert kept(empty) == left
    upload(empty, **{"a.txt": b"A zeppelin"})
    assert empty.search("zeppelin").total == 1


def test_uploads_come_back_from_a_backup_and_follow_a_moved_folder(empty, tmp_path):
    upload(empty, **{"post/a.txt": b"A zeppelin", "empty.txt": b""})
    empty.backup(tmp_path / "saved.db")
    shutil.rmtree(empty.uploads)
    docman.restore(tmp_path / "saved.db", tmp_path / "restored")
    with docman.open(tmp_path / "restored") as restored:
        assert kept(restored) == {"post/a.txt", "empty.txt"}
        assert original(restored, "zeppelin") == restored.uploads / "post/a.txt"
        assert restored.check().ok
    (tmp_path / "restored").rename(tmp_path / "moved")
    with docman.open(tmp_path / "moved") as moved:
        assert original(moved, "zeppelin").read_bytes() == b"A zeppelin"
        assert moved.document(moved.search("zeppelin")[0].id).source == str(moved.uploads / "post/a.txt")
        assert upload(moved, **{"post/a.txt": b"A zeppelin"}).added == 0


def test_a_restore_keeps_a_different_upload_of_the_same_name(empty, tmp_path):
    upload(empty, **{"a.txt": b"A zeppelin"})
    empty.backup(tmp_path / "saved.db")
    with docman.open(tmp_path / "other", create=True) as other:
        upload(other, **{"a.txt": b"A submarine"})
    docman.restore(tmp_path / "saved.db", tmp_path / "other", replace=True)
    assert (tmp_path / "other/uploads/a.txt").read_bytes() == b"A zeppelin"
    assert [path.read_bytes() for path in (tmp_path / "other/backups").rglob("a.txt")] == [b"A submarine"]


def test_the_history_names_a_scan_as_its_caption_does(empty):
    upload(empty, **{"receipt.txt": "2\\3¢\nPaint and brushes, paid in cash".encode()})
    id = empty.search("paint")[0].id
    empty.label([id], "hardware")
    assert empty.captions([id])[0].heading == "receipt.txt"
    assert empty.history()[0].summary == "“receipt.txt”: is hardware"
