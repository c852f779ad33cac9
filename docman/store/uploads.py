"""The files that were uploaded into a collection's own folder: their names, and their way through a backup.

A backup holds them in a table that only backups have. The database names source files by absolute paths, so
the folder records where it was, and the paths are rewritten when it turns up somewhere else.
"""

import filecmp
import os
import sqlite3
from collections.abc import Iterable
from contextlib import closing
from functools import partial
from pathlib import Path

from sqlalchemy import Connection, func, inspect, select, update

from docman.errors import InputError
from docman.store import backups, drafts, sources
from docman.store.database import Database
from docman.store.schema import documents
from docman.store.sql import among

FOLDER = "uploads"

_LOCATION = ".location"  # a file in the folder, which holds the folder's path as the database knows it
_TABLE = "backup_uploads"
_CHUNK_BYTES = 8 << 20  # one value in SQLite cannot exceed a gigabyte


def folder_of(collection_folder: Path) -> Path:
    return (collection_folder / FOLDER).resolve()


def is_ours(folder: Path) -> bool:
    """Whether docman made this folder. Someone else's of that name is neither backed up nor deleted from."""
    return (folder / _LOCATION).is_file()


def make_folder(folder: Path) -> None:
    if is_ours(folder):
        return
    if folder.exists() and any(folder.iterdir()):
        raise InputError(
            f"Uploads would be kept in {folder}, but that holds other files. Rename that folder."
        )
    folder.mkdir(mode=0o700, exist_ok=True)
    (folder / _LOCATION).write_bytes(os.fsencode(folder))


def follow_move(database: Database) -> None:
    """After the collection has been moved, copied or restored elsewhere, point its documents to its own uploads."""
    folder = folder_of(database.path.parent)
    if not is_ours(folder) or (old := (folder / _LOCATION).read_bytes()) == (new := os.fsencode(folder)):
        return
    files = sources.files
    with database.write() as db:
        for path, file in sources.files_under(db, os.fsdecode(old)).items():
            moved = new + os.fsencode(path).removeprefix(old)
            db.execute(update(files).prefix_with("OR IGNORE").where(files.c.id == file.id).values(path=moved))
        old_source, new_source = (path.decode(errors="replace") + os.sep for path in (old, new))
        is_inside = func.substr(documents.c.source, 1, len(old_source)) == old_source
        moved_source = new_source + func.substr(
            documents.c.source, len(old_source) + 1, type_=documents.c.source.type
        )
        db.execute(update(documents).where(is_inside).values(source=moved_source))
    with drafts.replacing_privately(folder / _LOCATION) as draft:
        draft.write_bytes(new)


def without_documents(db: Connection, folder: Path, removed_keys: Iterable[int]) -> list[Path]:
    """The uploads that these documents came from, and that no document in the collection still needs."""
    if not is_ours(folder):
        return []
    records = sources.records
    touched = set(
        db.scalars(select(records.c.file_id).where(records.c.document_key.in_(among(removed_keys))))
    )
    return [
        Path(path)
        for path, file in sources.files_under(db, str(folder)).items()
        if file.id in touched and file.records == file.removed
    ]


def pack(folder: Path, backup: Path) -> None:
    """Put the uploads into a backup."""
    if not is_ours(folder):
        return
    with closing(sqlite3.connect(backup)) as copy, copy:
        copy.execute(f"CREATE TABLE {_TABLE} (path BLOB NOT NULL, chunk BLOB NOT NULL)")
        insert = f"INSERT INTO {_TABLE} VALUES (?, ?)"
        for path in [folder / _LOCATION, *_uploaded(folder)]:
            name = os.fsencode(path.relative_to(folder).as_posix())
            with path.open("rb") as file:
                copy.execute(insert, (name, file.read(_CHUNK_BYTES)))  # an empty file has a row too
                copy.executemany(
                    insert, ((name, chunk) for chunk in iter(partial(file.read, _CHUNK_BYTES), b""))
                )


def _uploaded(folder: Path) -> list[Path]:
    """Hidden names are left out: no upload has one, and drafts do."""
    files = (path for path in folder.rglob("*") if path.is_file() and not path.is_symlink())
    return sorted(
        path for path in files if not any(part.startswith(".") for part in path.relative_to(folder).parts)
    )


def restore(backup: Database, collection_folder: Path) -> None:
    """Move the uploads out of a copy of a backup, into the collection's folder."""
    folder = folder_of(collection_folder)
    with backup.read() as db:
        if not inspect(db).has_table(_TABLE):
            return
        make_folder(folder)
        with drafts.beside(folder) as unpacked:
            _unpack(db, unpacked)
            _put_back(unpacked, collection_folder)
    with backup.write() as db:
        db.exec_driver_sql(f"DROP TABLE {_TABLE}")
    with backup.connection() as db:
        db.exec_driver_sql("VACUUM")  # or the database would stay as large as the backup


def _unpack(db: Connection, target: Path) -> None:
    for name, chunk in db.exec_driver_sql(f"SELECT path, chunk FROM {_TABLE} ORDER BY rowid"):
        path = (target / os.fsdecode(name)).resolve()
        if not path.is_relative_to(target.resolve()):
            raise InputError(f"The backup names a file outside its uploads, {name!r}. Try another backup.")
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("ab") as file:
            file.write(chunk)


def _put_back(unpacked: Path, collection_folder: Path) -> None:
    """A different file of the same name is kept among the collection's backups."""
    folder = folder_of(collection_folder)
    kept: Path | None = None
    for path in _uploaded(unpacked):
        name = path.relative_to(unpacked)
        if (folder / name).exists() and not filecmp.cmp(path, folder / name, shallow=False):
            kept = kept or backups.kept_path(collection_folder, "uploads-before-restore")
            _move(folder / name, kept / name)
        _move(path, folder / name)
    _move(unpacked / _LOCATION, folder / _LOCATION)


def _move(path: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    drafts.put_in_place(path, target)
