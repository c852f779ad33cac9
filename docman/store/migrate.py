"""Create a database, or bring an older one up to this release's schema."""

import sqlite3
import threading
import time
from contextlib import closing
from pathlib import Path

from sqlalchemy import Connection
from sqlalchemy.exc import DBAPIError, OperationalError

from docman.config import packaged
from docman.errors import StoreError
from docman.store import backups, drafts
from docman.store.database import (
    Database,
    UnusableError,
    emptied,
    error_code,
    explained,
    explaining,
    write_lock,
)

APPLICATION_ID = 0x646F636D  # "docm"
PAGE_SIZE = 16_384  # texts waste less of a large page, and are written in fewer calls
_CREATION_SECONDS = 60  # to wait for another process that is creating the same collection

_alembic_lock = threading.Lock()  # Alembic keeps its context in module globals


def known_versions() -> list[str]:
    """Schema versions, oldest first, from the file names: Alembic is too slow to load on every start."""
    return sorted(
        path.name.partition("_")[0] for path in (packaged("migrations") / "versions").glob("[0-9]*.py")
    )


def stored_version(database: Database, db: Connection) -> str:
    """The database's schema version. Raises if this release cannot use it."""
    path = database.shown_as
    tables = db.exec_driver_sql("SELECT name FROM sqlite_master").scalars().all()
    if not tables:
        if database.path.stat().st_size == 1:  # SQLite takes any single byte for an empty database
            raise explained(path, sqlite3.SQLITE_NOTADB)
        raise emptied(path)
    if db.exec_driver_sql("PRAGMA application_id").scalar() != APPLICATION_ID:
        raise UnusableError(f"{path} is another program's database, and was left as it is. Choose another.")
    query = "SELECT version_num FROM alembic_version"
    version: str | None = db.exec_driver_sql(query).scalar() if "alembic_version" in tables else None
    if version is None:
        raise UnusableError(f"{path} is damaged: it names no schema version. Restore a backup.")
    if version not in known_versions():
        raise UnusableError(f"{path} was written by a newer release of docman. Upgrade docman to open it.")
    return version


def create(path: Path) -> None:
    """Make a new database, unless another process is first. It appears whole, so an empty file is always damage."""
    with write_lock(path, _CREATION_SECONDS):
        if path.exists():
            return
        drafts.discard_abandoned(path.parent)
        with drafts.replacing(path) as draft:
            draft.touch(mode=0o600)
            with closing(Database(draft, 0, shown_as=path, is_new=True)) as database:
                _migrate(database, is_new=True, back_up=False)


def prepare(database: Database, *, back_up: bool = True) -> None:
    """Make sure that the schema is the latest. An upgrade keeps a copy first, and is all or nothing."""
    with database.read() as db:
        is_latest = stored_version(database, db) == known_versions()[-1]
        # A backup that was put in place by hand has no write-ahead log yet.
        has_log = db.exec_driver_sql("PRAGMA journal_mode").scalar() == "wal"
    if not (is_latest and has_log):
        _migrate(database, is_new=False, back_up=back_up)


def _migrate(database: Database, *, is_new: bool, back_up: bool) -> None:
    with database.writing_connection() as db, _alembic_lock:
        db.exec_driver_sql(f"PRAGMA page_size = {PAGE_SIZE}")  # only a new database takes it
        _switch_to_wal(database, db)
        # With foreign keys on, altering a table by copying it would delete or orphan child rows.
        db.exec_driver_sql("PRAGMA foreign_keys = OFF")
        try:
            db.exec_driver_sql("BEGIN IMMEDIATE")
            # Another process may have upgraded it meanwhile.
            version = None if is_new else stored_version(database, db)
            if version != known_versions()[-1]:
                if back_up:
                    backups.keep(database, f"before-upgrade-from-{version}")
                _upgrade(database, db)
            db.commit()
        finally:
            db.invalidate()  # discards this connection, whose foreign keys are off


def _upgrade(database: Database, db: Connection) -> None:
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": db})
    config.set_main_option("script_location", str(packaged("migrations")).replace("%", "%%"))
    try:
        with explaining(database.shown_as):
            command.upgrade(config, "head")
    except DBAPIError as error:
        raise _not_upgraded(database, str(error.orig)) from error
    db.exec_driver_sql(f"PRAGMA application_id = {APPLICATION_ID}")
    if db.exec_driver_sql("PRAGMA foreign_key_check").first():
        raise _not_upgraded(database, "its references would break")


def _not_upgraded(database: Database, cause: str) -> StoreError:
    return StoreError(
        f"{database.shown_as} cannot be upgraded ({cause}), and was left as it is. "
        "The release of docman that wrote it still opens it."
    )


def _switch_to_wal(database: Database, db: Connection) -> None:
    deadline = time.monotonic() + database.wait_seconds
    while True:
        try:
            mode = db.exec_driver_sql("PRAGMA journal_mode = WAL").scalar()
            break
        except OperationalError as error:  # this statement can ignore the busy timeout
            if error_code(error) != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            time.sleep(0.02)
    if mode != "wal":  # SQLite refuses by returning the old mode, not by an error
        raise StoreError(
            f"{database.path} is on a drive that cannot hold a write-ahead log. Use a local disk."
        )
