"""Whole copies of a database, made and put back while other programs use it."""

import os
import sqlite3
import tempfile
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path

from docman import config
from docman.errors import StoreError
from docman.store.database import Database, error_code, explained

KEPT_FOLDER = "backups"
_DRAFT = ".partial"
_STEPS = 20  # a docman database has more pages than this, so that the first step is never the last
_SETTINGS = "backup_settings"  # a table that only backups have

Step = Callable[[int, int], None]  # told the pages copied so far, and their total


@contextmanager
def draft_beside(path: Path) -> Iterator[Path]:
    """An empty file, private to its owner, that is deleted afterwards."""
    try:
        handle, name = tempfile.mkstemp(_DRAFT, ".docman-", path.parent)
        os.close(handle)
        try:
            yield Path(name)
        finally:
            for ending in ("", "-wal", "-shm", "-journal"):
                Path(name + ending).unlink(missing_ok=True)
    except OSError as error:
        raise StoreError(
            f"Cannot write {path}: {error.strerror}. Check that its folder exists, is writable and has room."
        ) from error


@contextmanager
def writing(path: Path) -> Iterator[Path]:
    """A draft that takes the place of `path` once it is whole and on disk."""
    with draft_beside(path) as draft:
        yield draft
        put_in_place(draft, path)


def put_in_place(draft: Path, path: Path) -> None:
    with draft.open("r+b") as file:
        os.fsync(file.fileno())
    draft.replace(path)
    with suppress(OSError):  # Windows cannot sync a folder
        folder = os.open(path.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)


def discard_drafts(folder: Path) -> None:
    """Delete what a killed process has left unfinished: it holds documents' texts."""
    for abandoned in folder.glob(f".docman-*{_DRAFT}*"):
        abandoned.unlink(missing_ok=True)


@contextmanager
def backing_up(database: Database, path: Path, step: Step = lambda done, total: None) -> Iterator[Path]:
    """Copy the database as it is at one moment, with the collection's settings, into one plain file.

    The copy is given as a draft, and becomes `path` unless the caller raises.
    """
    settings = database.path.with_name(config.FILE_NAME)
    with writing(path) as draft:
        with database.connection() as db, closing(sqlite3.connect(draft, isolation_level=None)) as copy:
            db.exec_driver_sql("BEGIN")  # otherwise every write by another program would restart the copying
            source = db.connection.driver_connection
            assert source is not None
            try:
                copy.execute("PRAGMA locking_mode = EXCLUSIVE")  # a network drive has no shared memory
                _transfer(source, copy, path, step)
                copy.execute("PRAGMA journal_mode = DELETE")
                copy.execute(f"CREATE TABLE IF NOT EXISTS {_SETTINGS} (toml BLOB NOT NULL)")
                copy.execute(f"DELETE FROM {_SETTINGS}")
                if settings.exists():
                    copy.execute(f"INSERT INTO {_SETTINGS} VALUES (?)", (settings.read_bytes(),))
            except sqlite3.Error as error:
                if error_code(error) in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR):  # of the other disk
                    raise explained(path, error_code(error)) from error
                raise
        yield draft


def take_settings(database: Database) -> bytes | None:
    """Take the settings out of a copy of a backup, which leaves a collection's database."""
    with database.write() as db:
        db.exec_driver_sql(f"CREATE TABLE IF NOT EXISTS {_SETTINGS} (toml BLOB NOT NULL)")
        settings: bytes | None = db.exec_driver_sql(f"SELECT toml FROM {_SETTINGS}").scalar()
        db.exec_driver_sql(f"DROP TABLE {_SETTINGS}")
    return settings


def kept_path(folder: Path, occasion: str) -> Path:
    """A new name for what docman keeps of a collection before it changes all of it."""
    kept = folder / KEPT_FOLDER
    try:
        kept.mkdir(mode=0o700, exist_ok=True)
        discard_drafts(kept)
    except OSError as error:
        raise StoreError(f"Cannot write to {kept}: {error.strerror}. Make it writable.") from error
    return kept / f"{occasion}-{datetime.now(UTC):%Y%m%d-%H%M%S-%f}"


def keep(database: Database, occasion: str) -> Path:
    """Back up into the collection's own folder. The caller holds the write lock, so that no write is missed."""
    path = kept_path(database.path.parent, occasion).with_suffix(".db")
    with backing_up(database, path):
        return path


def overwrite(database: Database, source: Database, step: Step) -> Path:
    """Replace all that a database holds in one transaction, and return the copy kept of it."""
    kept: list[Path] = []

    def keep_first(done: int, total: int) -> None:
        if not kept:  # the first step has taken the write lock, and others still see the old content
            kept.append(keep(database, "before-restore"))
        step(done, total)

    with source.connection() as new, database.connection() as old:
        old.exec_driver_sql("PRAGMA synchronous = FULL")
        reader, writer = new.connection.driver_connection, old.connection.driver_connection
        assert reader is not None and writer is not None
        _transfer(reader, writer, database.path, keep_first)
    return kept[0]


def _transfer(source: sqlite3.Connection, target: sqlite3.Connection, path: Path, step: Step) -> None:
    def report(status: int, remaining: int, total: int) -> None:
        if status == sqlite3.SQLITE_BUSY:  # the timeout has passed, yet the driver would try for ever
            raise explained(path, status)
        if status in (sqlite3.SQLITE_OK, sqlite3.SQLITE_DONE):
            step(total - remaining, total)

    (pages,) = source.execute("PRAGMA page_count").fetchone()
    source.backup(target, pages=max(1, pages // _STEPS), progress=report)
