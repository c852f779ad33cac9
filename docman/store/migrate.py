"""Create a database, or bring an older one up to this release's schema."""

import sqlite3
import threading
import time

from sqlalchemy import Connection
from sqlalchemy.exc import OperationalError

from docman.config import packaged
from docman.errors import StoreError
from docman.store.database import Database

APPLICATION_ID = 0x646F636D  # "docm"
PAGE_SIZE = 16_384  # texts waste less of a large page, and are written in fewer calls

_alembic_lock = threading.Lock()  # Alembic keeps its context in module globals


def known_versions() -> list[str]:
    """Schema versions, oldest first, from the file names: Alembic is too slow to load on every start."""
    return sorted(
        path.name.partition("_")[0] for path in (packaged("migrations") / "versions").glob("[0-9]*.py")
    )


def stored_version(database: Database, db: Connection) -> str | None:
    """The database's schema version; None if it is empty."""
    if db.exec_driver_sql("PRAGMA application_id").scalar() != APPLICATION_ID:
        if db.exec_driver_sql("SELECT count(*) FROM sqlite_master").scalar():
            raise StoreError(f"{database.path} is another program's database. Choose another folder.")
        return None
    version: str = db.exec_driver_sql("SELECT version_num FROM alembic_version").scalar_one()
    if version not in known_versions():
        raise StoreError(
            f"{database.path} was written by a newer release of docman. Upgrade docman to open it."
        )
    return version


def prepare(database: Database) -> None:
    """Make sure that the schema is the latest. An upgrade is all or nothing."""
    with database.read() as db:
        if stored_version(database, db) == known_versions()[-1]:
            return
    with _alembic_lock, database.connection() as db:
        db.exec_driver_sql(f"PRAGMA page_size = {PAGE_SIZE}")  # only a new database takes it
        _switch_to_wal(database, db)
        # With foreign keys on, altering a table by copying it would delete or orphan child rows.
        db.exec_driver_sql("PRAGMA foreign_keys = OFF")
        try:
            db.exec_driver_sql("BEGIN IMMEDIATE")
            if stored_version(database, db) != known_versions()[-1]:  # another process may have been first
                _upgrade(database, db)
            db.commit()
        finally:
            db.invalidate()  # the next connection has foreign keys on again


def _upgrade(database: Database, db: Connection) -> None:
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": db})
    config.set_main_option("script_location", str(packaged("migrations")).replace("%", "%%"))
    command.upgrade(config, "head")
    db.exec_driver_sql(f"PRAGMA application_id = {APPLICATION_ID}")
    if db.exec_driver_sql("PRAGMA foreign_key_check").first():
        raise StoreError(f"Upgrading {database.path} would break its references, so it was left as it is.")


def _switch_to_wal(database: Database, db: Connection) -> None:
    deadline = time.monotonic() + database.wait_seconds
    while True:
        try:
            db.exec_driver_sql("PRAGMA journal_mode = WAL")
            return
        except OperationalError as error:  # this statement can ignore the busy timeout
            busy = getattr(error.orig, "sqlite_errorcode", 0) & 0xFF == sqlite3.SQLITE_BUSY
            if not busy or time.monotonic() > deadline:
                raise
            time.sleep(0.02)
