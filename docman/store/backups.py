"""Whole copies of a database, through SQLite's online backup API, so that other programs can go on using it."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path

from docman import config
from docman.errors import StoreError
from docman.store import drafts
from docman.store.database import Database, error_code, explained

KEPT_FOLDER = "backups"  # in a collection's folder: copies from before an upgrade or a restore
_STEPS = 20  # a docman database has more pages than this, so that the first step is never the last
_SETTINGS = "backup_settings"  # a table that only backups have, which holds config.toml

Step = Callable[[int, int], None]  # called with the pages copied so far, and their total


@contextmanager
def backing_up(database: Database, path: Path, step: Step = lambda done, total: None) -> Iterator[Path]:
    """Copy the database as it is at one moment, with the collection's settings, into one plain file.

    The copy is given as a draft, and becomes `path` unless the caller raises.
    """
    settings = database.path.with_name(config.FILE_NAME)
    with drafts.replacing_privately(path) as draft:
        with database.connection() as db, closing(sqlite3.connect(draft, isolation_level=None)) as copy:
            db.exec_driver_sql("BEGIN")  # otherwise every write by another program would restart the copying
            source = db.connection.driver_connection
            assert source is not None
            try:
                copy.execute("PRAGMA locking_mode = EXCLUSIVE")  # a network drive has no shared memory
                _copy_pages(source, copy, path, step)
                copy.execute("PRAGMA journal_mode = DELETE")
                _put_settings(copy, settings)
            except sqlite3.Error as error:
                # It is the target's disk that is full or failing, so the message must name the target.
                if error_code(error) in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR):
                    raise explained(path, error_code(error)) from error
                raise
        yield draft


def _put_settings(copy: sqlite3.Connection, settings: Path) -> None:
    copy.execute(f"CREATE TABLE IF NOT EXISTS {_SETTINGS} (toml BLOB NOT NULL)")
    copy.execute(f"DELETE FROM {_SETTINGS}")
    if settings.exists():
        copy.execute(f"INSERT INTO {_SETTINGS} VALUES (?)", (settings.read_bytes(),))


def take_settings(database: Database) -> bytes | None:
    """Remove config.toml from a copy of a backup and return it. What remains is a collection's database."""
    with database.write() as db:
        db.exec_driver_sql(f"CREATE TABLE IF NOT EXISTS {_SETTINGS} (toml BLOB NOT NULL)")
        settings: bytes | None = db.exec_driver_sql(f"SELECT toml FROM {_SETTINGS}").scalar()
        db.exec_driver_sql(f"DROP TABLE {_SETTINGS}")
    return settings


def kept_path(folder: Path, occasion: str) -> Path:
    """A new, dated name in the collection's backups folder."""
    kept = folder / KEPT_FOLDER
    try:
        kept.mkdir(mode=0o700, exist_ok=True)
        drafts.discard_abandoned(kept)
    except OSError as error:
        raise StoreError(f"Cannot write to {kept}: {error.strerror}. Make it writable.") from error
    return kept / f"{occasion}-{datetime.now(UTC):%Y%m%d-%H%M%S-%f}"


def keep(database: Database, occasion: str) -> Path:
    """Back up into the collection's own folder. The caller holds the write lock, so that no write is missed."""
    path = kept_path(database.path.parent, occasion).with_suffix(".db")
    with backing_up(database, path):
        return path


def overwrite(database: Database, source: Database, step: Step) -> Path:
    """Replace a database's content with that of `source`, in one transaction. Returns a backup of the old."""
    kept: list[Path] = []

    def keep_old_content(done: int, total: int) -> None:
        if not kept:  # the first step has taken the write lock, and others still see the old content
            kept.append(keep(database, "before-restore"))
        step(done, total)

    with source.connection() as new, database.writing_connection() as old:
        old.exec_driver_sql("PRAGMA synchronous = FULL")
        reader, writer = new.connection.driver_connection, old.connection.driver_connection
        assert reader is not None and writer is not None
        _copy_pages(reader, writer, database.path, keep_old_content)
    return kept[0]


def _copy_pages(source: sqlite3.Connection, target: sqlite3.Connection, path: Path, step: Step) -> None:
    def report(status: int, remaining: int, total: int) -> None:
        if status == sqlite3.SQLITE_BUSY:  # the timeout has passed, yet the driver would try for ever
            raise explained(path, status)
        if status in (sqlite3.SQLITE_OK, sqlite3.SQLITE_DONE):
            step(total - remaining, total)

    (pages,) = source.execute("PRAGMA page_count").fetchone()
    source.backup(target, pages=max(1, pages // _STEPS), progress=report)
