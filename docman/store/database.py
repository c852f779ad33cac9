"""Connections and transactions."""

import os
import sqlite3
import stat
import threading
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import Any
from weakref import WeakSet

from sqlalchemy import Connection, QueuePool, create_engine
from sqlalchemy.exc import DBAPIError

from docman.errors import StoreError

FILE_NAME = "docman.db"
OLDEST_SQLITE = (3, 35, 0)  # the first with RETURNING
NEW_ACTIONS = "new actions"  # in `Connection.info`: the numbers of the actions that this transaction began

_PRAGMAS = """
    PRAGMA foreign_keys = ON;
    PRAGMA synchronous = FULL;
    PRAGMA fullfsync = ON;
    PRAGMA secure_delete = ON;
    PRAGMA trusted_schema = OFF;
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
    sqlite3.SQLITE_CORRUPT: "is damaged. Bring a sound backup back with `docman restore FILE --replace`",
    sqlite3.SQLITE_TOOBIG: "cannot hold a value of over 1 GB. Split the document",
}


class UnusableError(StoreError):
    """The file's content is at fault: it is damaged, no docman database, or from a newer release."""


def error_code(error: BaseException) -> int:
    """SQLite's primary result code, from a driver's error or from SQLAlchemy's wrapper around one."""
    driver_error = error.orig if isinstance(error, DBAPIError) else error
    extended_code: int = getattr(driver_error, "sqlite_errorcode", 0)
    return extended_code & 0xFF


def explained(path: Path, code: int) -> StoreError:
    kind = UnusableError if code in (sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_CORRUPT) else StoreError
    return kind(f"{path} {_EXPLANATIONS[code]}.")


@contextmanager
def explaining(path: Path) -> Iterator[None]:
    """Turn the failures that a user can do something about into messages about this file."""
    try:
        yield
    except (DBAPIError, sqlite3.Error) as error:
        if error_code(error) not in _EXPLANATIONS:
            raise
        raise explained(path, error_code(error)) from error


def emptied(path: Path) -> UnusableError:
    return UnusableError(
        f"{path} is empty, so what it held is lost. Bring a backup back with `docman restore FILE --replace`, "
        "or delete the file to start anew."
    )


@contextmanager
def write_lock(path: Path, seconds: float) -> Iterator[None]:
    """Keep every other thread and process from writing to this database, or checkpointing it.

    SQLite's own lock does not do that: the checkpoint after a commit runs once it is released. Before SQLite 3.51.3,
    a checkpoint that overlaps another connection's write can lose pages (sqlite.org/wal.html, "The WAL-Reset Bug").
    The only other checkpoint is that of the last connection to close, which has the file to itself.
    """
    from filelock import FileLock, Timeout

    lock = FileLock(f"{path}-writing", mode=0o600)
    try:
        lock.acquire(timeout=seconds, poll_interval=0.002)
    except Timeout:
        raise explained(path, sqlite3.SQLITE_BUSY) from None
    except OSError as error:
        raise StoreError(f"Cannot write in {path.parent}: {error.strerror}. Make it writable.") from None
    try:
        yield
    finally:
        lock.release()


def _make_side_files_writable(path: Path) -> None:
    """Opening a read-only database leaves read-only -wal and -shm files, which block writes ever after."""
    for side_file in (Path(f"{path}-wal"), Path(f"{path}-shm")):
        with suppress(OSError):
            mode = side_file.stat().st_mode
            if not mode & stat.S_IWUSR and os.access(path, os.W_OK):
                side_file.chmod(mode | stat.S_IWUSR)


class _CursorClosingConnection(sqlite3.Connection):
    """Closes its cursors when a transaction ends. One with unread rows would keep SQLite on the old snapshot."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._cursors: WeakSet[sqlite3.Cursor] = WeakSet()

    def cursor(self, factory: Any = sqlite3.Cursor) -> Any:
        cursor = super().cursor(factory)
        self._cursors.add(cursor)
        return cursor

    def commit(self) -> None:
        self._close_cursors()
        try:
            super().commit()
        except sqlite3.Error:
            # After a failed commit SQLite may still hold the lock, while SQLAlchemy thinks that it is released.
            super().rollback()
            raise

    def rollback(self) -> None:
        self._close_cursors()
        super().rollback()

    def close(self) -> None:
        self._close_cursors()
        super().close()

    def _close_cursors(self) -> None:
        for cursor in list(self._cursors):
            cursor.close()
        self._cursors.clear()


class Database:
    """A collection's SQLite file. Safe to share between threads.

    A transaction opened inside another on the same thread joins it, so that steps compose into one.
    """

    def __init__(
        self, path: Path, wait_seconds: float, *, shown_as: Path | None = None, is_new: bool = False
    ) -> None:
        """`shown_as` is the name that messages use, for a temporary copy of a file that the user knows."""
        if sqlite3.sqlite_version_info < OLDEST_SQLITE:
            raise StoreError(
                f"This Python has SQLite {sqlite3.sqlite_version}, but docman needs 3.35 or later. "
                "Use a newer Python, such as the one from `uv python install`."
            )
        self.path, self.shown_as = path, shown_as or path
        self.wait_seconds = wait_seconds
        # SQLite would delete an empty database's log, which may hold all that is left.
        if not is_new and not path.stat().st_size:
            raise emptied(self.shown_as)
        _make_side_files_writable(path)
        self._engine = create_engine(
            "sqlite://",
            creator=self._connect,
            poolclass=QueuePool,
            max_overflow=-1,
            hide_parameters=True,  # or a traceback would quote documents
        )
        self._current = threading.local()
        self._recordings: ContextVar[tuple[list[int], ...]] = ContextVar("recordings", default=())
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
    def recording(self) -> Iterator[list[int]]:
        """Collect the numbers of the actions that are committed in this context."""
        numbers: list[int] = []
        token = self._recordings.set((*self._recordings.get(), numbers))
        try:
            yield numbers
        finally:
            self._recordings.reset(token)

    @contextmanager
    def connection(self) -> Iterator[Connection]:
        """A connection outside any transaction, whose failures are explained."""
        if self._closed:
            raise StoreError("The collection is closed. Open it again with docman.open.")
        with explaining(self.shown_as), self._engine.connect() as connection:
            yield connection

    @contextmanager
    def writing_connection(self) -> Iterator[Connection]:
        """The same under the `write_lock`. Whatever writes or checkpoints must use this."""
        with write_lock(self.path, self.wait_seconds), self.connection() as connection:
            yield connection

    def flush_log(self) -> None:
        """Empty the write-ahead log, which would otherwise keep copies of erased text."""
        deadline = time.monotonic() + self.wait_seconds
        with self.writing_connection() as connection:
            # A blocked checkpoint says so in its result, and does not wait for another checkpoint.
            while connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar():
                if time.monotonic() > deadline:
                    raise StoreError(
                        f"The change is saved, but another program is reading {self.path}, whose log therefore "
                        "still holds the erased text. The log is emptied when the last program closes it."
                    )
                time.sleep(0.02)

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
            factory=_CursorClosingConnection,
        )
        try:
            connection.executescript(_PRAGMAS)
        except BaseException:
            connection.close()
            raise
        return connection

    @contextmanager
    def _transaction(self, *, writes: bool, durable: bool) -> Iterator[Connection]:
        if self.in_transaction:
            if writes and not self._current.writes:
                raise RuntimeError(
                    "A read transaction cannot become a write: it would fail under contention."
                )
            if writes and durable and not self._current.durable:
                raise RuntimeError("A durable write cannot join one that a power cut may lose.")
            yield self._current.connection
            return
        with self.writing_connection() if writes else self.connection() as connection:
            if writes:
                connection.exec_driver_sql(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")
            connection.exec_driver_sql("BEGIN IMMEDIATE" if writes else "BEGIN")
            self._current.connection = connection
            self._current.writes, self._current.durable = writes, durable
            new_actions = connection.info[NEW_ACTIONS] = list[int]()
            try:
                yield connection
                connection.commit()
            finally:
                self._current.connection = None
        for numbers in self._recordings.get():
            numbers.extend(new_actions)
