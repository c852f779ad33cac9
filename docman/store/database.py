"""Connections and transactions."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from sqlalchemy import Connection, QueuePool, create_engine
from sqlalchemy.exc import DBAPIError

from docman.errors import StoreError

FILE_NAME = "docman.db"

_PRAGMAS = """
    PRAGMA foreign_keys = ON;
    PRAGMA synchronous = FULL;
    PRAGMA fullfsync = ON;
    PRAGMA secure_delete = ON;
    PRAGMA cache_size = -65536;
    PRAGMA journal_size_limit = 67108864;
"""

_EXPLANATIONS = {
    sqlite3.SQLITE_BUSY: "is locked by another program. Try again when that has finished",
    sqlite3.SQLITE_FULL: "cannot grow because the disk is full. Free some space and try again",
    sqlite3.SQLITE_READONLY: "is read-only. Make it and its folder writable, or work on a copy",
    sqlite3.SQLITE_CANTOPEN: "cannot be opened. Check that it and its folder are readable and writable",
    sqlite3.SQLITE_IOERR: "cannot be read or written. Check that the disk is local, working and not full",
    sqlite3.SQLITE_NOTADB: "is not a docman database. Choose another folder, or restore a backup",
    sqlite3.SQLITE_CORRUPT: "is damaged. Keep a copy of it, then restore a backup",
    sqlite3.SQLITE_TOOBIG: "cannot hold a value of over 1 GB. Split the document",
}


class Database:
    """A collection's SQLite file. Safe to share between threads.

    A transaction opened inside another on the same thread joins it, so that steps compose into one.
    """

    def __init__(self, path: Path, wait_seconds: float) -> None:
        self.path = path
        self.wait_seconds = wait_seconds
        self._engine = create_engine("sqlite://", creator=self._connect, poolclass=QueuePool, max_overflow=-1)
        self._current = threading.local()
        self._closed = False

    def read(self) -> AbstractContextManager[Connection]:
        """One consistent view of the database. Keep it short: never train or wait inside."""
        return self._transaction(writes=False, durable=True)

    def write(self, *, durable: bool = True) -> AbstractContextManager[Connection]:
        """All or nothing, and on disk when it ends.

        With `durable=False` a power cut may lose it, until the next durable write.
        """
        return self._transaction(writes=True, durable=durable)

    @contextmanager
    def connection(self) -> Iterator[Connection]:
        """A connection outside any transaction, whose failures are explained."""
        if self._closed:
            raise StoreError("The collection is closed. Open it again with docman.open.")
        try:
            with self._engine.connect() as connection:
                yield connection
        except (DBAPIError, sqlite3.Error) as error:
            cause = error.orig if isinstance(error, DBAPIError) else error
            explanation = _EXPLANATIONS.get(getattr(cause, "sqlite_errorcode", 0) & 0xFF)
            if explanation is None:
                raise
            raise StoreError(f"{self.path} {explanation}.") from error

    def flush_log(self) -> None:
        """Empty the write-ahead log, which would otherwise keep copies of erased text."""
        with self.connection() as connection:
            connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")

    @property
    def in_transaction(self) -> bool:
        return getattr(self._current, "connection", None) is not None

    def close(self) -> None:
        self._closed = True
        self._engine.dispose()

    def _connect(self) -> sqlite3.Connection:
        # The driver's own transaction handling would leave schema changes outside the transaction.
        connection = sqlite3.connect(
            f"{self.path.as_uri()}?mode=rw",
            uri=True,
            timeout=self.wait_seconds,
            isolation_level=None,
            check_same_thread=False,
        )
        connection.executescript(_PRAGMAS)
        return connection

    @contextmanager
    def _transaction(self, *, writes: bool, durable: bool) -> Iterator[Connection]:
        if self.in_transaction:
            if writes and not self._current.writes:
                raise RuntimeError(
                    "A read transaction cannot become a write: it would fail under contention."
                )
            yield self._current.connection
            return
        with self.connection() as connection:
            if writes:
                connection.exec_driver_sql(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")
            connection.exec_driver_sql("BEGIN IMMEDIATE" if writes else "BEGIN")
            self._current.connection, self._current.writes = connection, writes
            try:
                yield connection
                connection.commit()
            finally:
                self._current.connection = None
