"""Keep a collection's space in `cache/`, in step with its documents."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from docman.space import array_cache, building, parts
from docman.space.array_cache import CachedArrays
from docman.space.arrays import Arrays
from docman.space.snapshot import Snapshot
from docman.space.space import Space
from docman.space.weights import FOLDS_FROM
from docman.store import Database, blocks, documents, revisions, vocabulary
from docman.store.revisions import Revision
from docman.text import Tokens
from docman.text.encoding import select_documents
from docman.types.documents import Progress

MOST_CHANGE = 0.1  # the share of documents that may come or go before the space is fitted anew


@dataclass(frozen=True)
class _Current:
    snapshot: Snapshot
    shelves: list[CachedArrays]


class SpaceCache:
    def __init__(self, database: Database, cache: Path, progress: Progress) -> None:
        self._database, self._progress = database, progress
        self._folder = cache / "space"
        self._current: _Current | None = None

    def snapshot(self) -> Snapshot:
        """The space of the documents as they are now."""
        with self._database.read() as db:
            revision = revisions.latest(db)
            current = self._current
            if (
                current
                and current.snapshot.revision == revision
                and all(map(CachedArrays.intact, current.shelves))
            ):
                return current.snapshot
            shelved = array_cache.load(self._folder)
            if shelved and shelved.facts["stamp"] == revision.stamp and shelved.facts["complete"]:
                return self._publish(shelved, revision, blocks.retired(db), documents.exact_copies(db))
        return array_cache.exclusively(self._folder, self._refresh)

    def forget_removed(self) -> None:
        """Erase what the cache holds of removed documents, without bringing the rest up to date."""

        def forget() -> None:
            with self._database.read() as db:
                revision, retired, shelved = revisions.latest(db), blocks.retired(db), self._load_ancestor()
            if shelved is None or shelved.facts["fitted"] < FOLDS_FROM:
                array_cache.discard([self._folder])
            else:
                facts = {
                    **shelved.facts,
                    "number": revision.number,
                    "stamp": revision.stamp,
                    "complete": False,
                }
                self._erase(array_cache.commit(shelved, facts), retired)

        array_cache.exclusively(self._folder, forget)

    def _refresh(self) -> Snapshot:
        with self._database.read() as db:
            revision, retired, shelved = revisions.latest(db), blocks.retired(db), self._load_ancestor()
            copies, layout = documents.exact_copies(db), blocks.layout(db, revision)
            if shelved and not _can_fold(shelved, revision, len(retired)):
                shelved = None
            slots, keys = documents.slots_and_keys(db, shelved.facts["slots"] if shelved else 0)
            words = None if shelved else building.Vocabulary(*vocabulary.everything(db), revision.language)
        facts: dict[str, Any] = {**revision._asdict(), "complete": True}
        if words:
            arrays = self._fit(words, layout, slots)
            facts |= {"fitted": len(slots), "changes_at_fit": revision.slots + len(retired)}
            shelved = array_cache.save(self._folder, [arrays, {"slots": slots, "keys": keys}], facts)
            array_cache.discard(self._folder / name for name in parts.BUILDERS)
        elif shelved:
            if len(slots):
                shelved = self._fold(shelved, layout, slots, keys)
            shelved = array_cache.commit(shelved, {**shelved.facts, **facts})
            self._erase(shelved, retired)
        assert shelved is not None
        return self._publish(shelved, revision, retired, copies)

    def _load_ancestor(self) -> CachedArrays | None:
        """The cached space, if it was derived from this database as it is or once was."""
        if (shelved := array_cache.load(self._folder)) is None:
            return None
        with self._database.read() as db:
            stamps = revisions.stamps(db, [shelved.facts["number"]])
        return shelved if shelved.facts["stamp"] in stamps.values() else None

    def _fit(self, words: building.Vocabulary, layout: blocks.Layout, slots: NDArray[np.int64]) -> Arrays:
        steps = count()

        def report() -> None:
            self._report("Learning the collection's topics", next(steps), building.STEPS, len(slots))

        report()
        return building.fit(lambda: self._tokens(layout, slots), words, report)

    def _fold(
        self, shelved: CachedArrays, layout: blocks.Layout, slots: NDArray[np.int64], keys: NDArray[np.int64]
    ) -> CachedArrays:
        space = Space(shelved.arrays)
        vectors = (building.fold_vectors(space, tokens) for tokens in self._tokens(layout, slots))
        shelved = array_cache.append(shelved, vectors)
        links = building.fold_links(Space(shelved.arrays), len(space))
        return array_cache.append(shelved, [links, {"slots": slots, "keys": keys}])

    def _publish(
        self, shelved: CachedArrays, revision: Revision, retired: NDArray[np.int64], copies: list[list[int]]
    ) -> Snapshot:
        shelves = [shelved]

        def load_part(name: str) -> Arrays:
            part = self._load_part(shelved, name)
            if part is None or part.facts["rows"] < len(space):
                part = array_cache.exclusively(self._folder, lambda: self._refresh_part(shelved, name))
            shelves.append(part)
            return part.arrays

        space = Space(shelved.arrays, load_part)
        self._current = _Current(Snapshot(space, revision, shelved.generation, retired, copies), shelves)
        return self._current.snapshot

    def _load_part(self, space: CachedArrays, name: str) -> CachedArrays | None:
        part = array_cache.load(self._folder / name)
        return part if part and part.facts["space"] == space.generation else None

    def _refresh_part(self, shelved: CachedArrays, name: str) -> CachedArrays:
        with self._database.read() as db:
            layout = blocks.layout(db, revisions.latest(db))
        slots, part = shelved.arrays["slots"], self._load_part(shelved, name)
        if part and part.facts["rows"] >= len(slots):  # another process was first
            return part
        space = Space(shelved.arrays, lambda _: part.arrays if part else {})
        first, facts = part.facts["rows"] if part else 0, {"space": shelved.generation, "rows": len(slots)}
        pieces = parts.BUILDERS[name](space, lambda rows: self._tokens(layout, slots[rows]), first)
        if part:
            return array_cache.commit(array_cache.append(part, pieces), facts)
        self._report(parts.TASKS[name], 0, 1, len(slots))
        part = array_cache.save(self._folder / name, pieces, facts)
        self._report(parts.TASKS[name], 1, 1, len(slots))
        return part

    def _report(self, task: str, done: int, total: int, size: int) -> None:
        if size >= FOLDS_FROM:
            self._progress(task, done, total)

    def _tokens(self, layout: blocks.Layout, slots: NDArray[np.int64]) -> Iterator[Tokens]:
        """The documents in these slots, in batches, each read in a transaction of its own."""
        if not len(slots):
            yield np.zeros(0, np.int32)
        for numbers in layout.batches(np.unique(layout.holding(slots))):
            with self._database.read() as db:
                tokens = blocks.read(db, layout.slots[numbers].tolist())
            wanted = np.isin(
                layout.slots_in(numbers), slots[np.searchsorted(slots, layout.slots[numbers[0]]) :]
            )
            yield tokens if wanted.all() else select_documents(tokens, np.flatnonzero(wanted))

    def _erase(self, shelved: CachedArrays, retired: NDArray[np.int64]) -> None:
        rows = np.flatnonzero(np.isin(shelved.arrays["slots"], retired))
        if not len(rows):
            return
        _erase_dense(shelved, "topics", rows)
        _erase_sparse(shelved, "terms", rows)
        for name, erase in (("pairs", _erase_sparse), ("context", _erase_dense)):
            if part := self._load_part(shelved, name):
                erase(part, name, rows[rows < part.facts["rows"]])
            else:
                array_cache.discard([self._folder / name])


def _can_fold(shelved: CachedArrays, revision: Revision, retired: int) -> bool:
    facts = shelved.facts
    changes = revision.slots + retired - facts["changes_at_fit"]
    allowed = MOST_CHANGE * facts["fitted"] if facts["fitted"] >= FOLDS_FROM else 0
    return bool(facts["language"] == revision.language and changes <= allowed)


def _erase_dense(shelved: CachedArrays, name: str, rows: NDArray[np.intp]) -> None:
    unerased = rows[shelved.arrays[name][rows].any(axis=1)]
    array_cache.zero(shelved, name, unerased, unerased + 1)


def _erase_sparse(shelved: CachedArrays, matrix: str, rows: NDArray[np.intp]) -> None:
    lengths = shelved.arrays[f"{matrix}.lengths"]
    rows = rows[lengths[rows] > 0]
    ends = np.cumsum(lengths, dtype=np.int64)[rows]
    unerased = shelved.arrays[f"{matrix}.values"][ends - 1] != 0
    for part in ("columns", "values"):
        array_cache.zero(shelved, f"{matrix}.{part}", (ends - lengths[rows])[unerased], ends[unerased])
