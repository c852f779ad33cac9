"""An open collection: its settings, its database, and what is derived from it."""

import copy
import os
import threading
from collections.abc import Callable, Hashable, Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from docman import config
from docman.errors import NotFoundError
from docman.store import Database, categories, documents, labels, migrate
from docman.store.database import FILE_NAME
from docman.store.labels import Ledger
from docman.types.documents import Progress
from docman.types.labels import DEFAULT_GROUP
from docman.workspace.arguments import id_list
from docman.workspace.folder import create_files

if TYPE_CHECKING:
    from docman.search.index import IndexCache
    from docman.space.cache import SpaceCache
    from docman.space.snapshot import Snapshot

Value = TypeVar("Value")


class Workspace:
    """Safe to share between threads. Whatever it hands out is immutable and up to date when asked for."""

    def __init__(self, folder: Path, *, create: bool, who: str, progress: Progress) -> None:
        self.folder, self.who, self.progress = folder, who, progress
        self.cache = folder / "cache"
        if create:
            create_files(folder)
        elif not os.access(folder / FILE_NAME, os.F_OK):
            raise NotFoundError(
                f"There is no collection in {folder}. `docman add` makes one, as does create=True."
            )
        self.config = config.load(folder)
        self.database = Database(folder / FILE_NAME, self.config.store.wait_seconds)
        self._memoized: dict[Hashable, list[tuple[Hashable, Any]]] = {}  # stamps and values, latest last
        self._locks: dict[Hashable, threading.RLock] = {}
        self._ledgers: dict[int, Ledger] = {}
        try:
            migrate.prepare(self.database)
        except BaseException:
            self.database.close()
            raise

    def acting_as(self, who: str) -> "Workspace":
        """The same workspace, whose actions are recorded under another name."""
        other = copy.copy(self)
        other.who = who
        return other

    def close(self) -> None:
        self._memoized.clear()
        self.database.close()

    def memoize(self, name: Hashable, stamp: Hashable, make: Callable[[], Value], *, keep: int = 1) -> Value:
        """A derived value, made again only for a stamp that is not among the `keep` last used."""
        with self._locks.setdefault(name, threading.RLock()):
            kept = self._memoized.get(name, [])
            entry = next((one for one in kept if one[0] == stamp), None) or (stamp, make())
            others = [one for one in kept if one is not entry]
            self._memoized[name] = [*others, entry][-keep:]
            value: Value = entry[1]
            return value

    @property
    def spaces(self) -> "SpaceCache":
        from docman.space.cache import SpaceCache  # SciPy takes as long to load as most commands run

        return self.memoize("spaces", None, lambda: SpaceCache(self.database, self.cache, self.progress))

    @property
    def indexes(self) -> "IndexCache":
        from docman.search.index import IndexCache

        return self.memoize("indexes", None, lambda: IndexCache(self.cache, self.progress))

    def snapshot(self) -> "Snapshot":
        """The vectors of all documents. It may take long, so call it outside any transaction."""
        return self.spaces.snapshot()

    def ledger(self, group: str | None) -> Ledger:
        """A group's categories and labels; None is the default group. Only new labels are read."""
        in_transaction = self.database.in_transaction
        with self.database.read() as db:
            found = categories.get_group(db, group or DEFAULT_GROUP)
            ledger = labels.ledger(db, found, None if in_transaction else self._ledgers.get(found.id))
        if not in_transaction:  # what a caller's transaction sees may yet be rolled back
            self._ledgers[found.id] = ledger
        return ledger

    def keys(self, ids: Iterable[str]) -> list[int]:
        """The keys of documents that are in the collection, or an error that names one that is not."""
        with self.database.read() as db:
            return documents.keys_of(db, id_list(ids))

    def ids(self, keys: Sequence[int]) -> list[str]:
        with self.database.read() as db:
            return documents.ids_of(db, keys)
