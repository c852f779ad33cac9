"""Keep a collection's space in `cache/`, in step with its documents.

A few new documents are *folded in*: embedded with the existing weights and topics, and appended. After many
changes the space is fitted anew. The facts stored beside the arrays say what they were derived from:

- `number`, `stamp`, `slots` and `language`: the revision of the documents;
- `complete`: False if removals were erased at that revision but additions not yet folded in;
- `retired`: the number of removed documents and earlier versions;
- `fitted` and `changes_at_fit`: the number of documents, and of additions and removals ever, at the last fit.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from docman.arrays import Arrays
from docman.space import array_cache, building, metadata
from docman.space.array_cache import CachedArrays
from docman.space.parts import PARTS
from docman.space.snapshot import Snapshot
from docman.space.space import Space
from docman.space.stored_source import StoredSource
from docman.space.weights import FOLDS_FROM
from docman.store import Database, beginnings, blocks, documents, revisions, vocabulary
from docman.store.revisions import Revision
from docman.types.documents import Progress

MOST_CHANGE = 0.1  # the share of documents that may come or go before the space is fitted anew


@dataclass(frozen=True)
class _Current:
    snapshot: Snapshot
    mapped: list[CachedArrays]  # the files that the snapshot reads, which a user may delete at any time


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
                and all(map(CachedArrays.intact, current.mapped))
            ):
                return current.snapshot
            cached = array_cache.load(self._folder)
            if cached and cached.facts["stamp"] == revision.stamp and cached.facts["complete"]:
                return self._publish(cached, revision, blocks.retired(db), documents.exact_copies(db))
        return array_cache.exclusively(self._folder, self._refresh)

    def forget_removed(self) -> None:
        """Erase what the cache holds of removed documents, without bringing the rest up to date."""

        def forget() -> None:
            with self._database.read() as db:
                revision, retired, cached = revisions.latest(db), blocks.retired(db), self._load_ancestor()
            if cached is None or cached.facts["fitted"] < FOLDS_FROM:
                array_cache.discard([self._folder])
            else:
                self._forget(cached, revision, retired)

        array_cache.exclusively(self._folder, forget)

    def _forget(self, cached: CachedArrays, revision: Revision, retired: NDArray[np.int64]) -> CachedArrays:
        """The facts change first, so that erased arrays never pass for those of an earlier revision."""
        self._discard_outdated_metadata(cached, retired)
        facts = {**cached.facts, "number": revision.number, "stamp": revision.stamp, "complete": False}
        cached = array_cache.commit(cached, facts)
        self._erase(cached, retired)
        return cached

    def _refresh(self) -> Snapshot:
        with self._database.read() as db:
            revision, retired, cached = revisions.latest(db), blocks.retired(db), self._load_ancestor()
            copies, layout = documents.exact_copies(db), blocks.layout(db, revision)
            if cached and not _can_fold(cached, revision, len(retired)):
                cached = None
            slots, keys = documents.slots_and_keys(db, cached.facts["slots"] if cached else 0)
            words = None if cached else building.Vocabulary(*vocabulary.everything(db), revision.language)
        facts: dict[str, Any] = {**revision._asdict(), "complete": True, "retired": len(retired)}
        if words:
            arrays = self._fit(words, layout, slots)
            facts |= {"fitted": len(slots), "changes_at_fit": revision.slots + len(retired)}
            cached = array_cache.save(self._folder, [arrays, {"slots": slots, "keys": keys}], facts)
            array_cache.discard(self._folder / name for name in PARTS)
        elif cached:
            # Before folding, so that no new document is linked to a removed one.
            if cached.facts["retired"] != len(retired):
                cached = self._forget(cached, revision, retired)
            else:
                self._discard_outdated_metadata(cached, retired)
            if len(slots):
                cached = self._fold(cached, layout, slots, keys)
            cached = array_cache.commit(cached, {**cached.facts, **facts})
        assert cached is not None
        return self._publish(cached, revision, retired, copies)

    def _discard_outdated_metadata(self, cached: CachedArrays, retired: NDArray[np.int64]) -> None:
        """A document keeps its row when its metadata or its file's place changes. Only its block is marked."""
        if (part := self._load_part(cached, "metadata")) is None:
            return
        slots = cached.arrays["slots"][: part.facts["rows"]]
        with self._database.read() as db:
            layout = blocks.layout(db, revisions.latest(db))
            marked = layout.slots_in(np.flatnonzero(layout.revisions > cached.facts["number"]))
            rows = np.flatnonzero(np.isin(slots, np.setdiff1d(marked, retired)))
            provenances = beginnings.provenances(db, slots[rows].tolist())
        if len(rows) and not metadata.is_current(part.arrays, rows, provenances):
            array_cache.discard([self._folder / "metadata"])

    def _load_ancestor(self) -> CachedArrays | None:
        """The cached space, if it was derived from this database as it is or once was."""
        if (cached := array_cache.load(self._folder)) is None:
            return None
        with self._database.read() as db:
            stamps = revisions.stamps(db, [cached.facts["number"]])
        return cached if cached.facts["stamp"] in stamps.values() else None

    def _fit(self, words: building.Vocabulary, layout: blocks.Layout, slots: NDArray[np.int64]) -> Arrays:
        steps = count()

        def report() -> None:
            self._report("Learning the collection's topics", next(steps), building.STEPS, len(slots))

        report()
        return building.fit(StoredSource(self._database, layout, slots).tokens, words, report)

    def _fold(
        self, cached: CachedArrays, layout: blocks.Layout, slots: NDArray[np.int64], keys: NDArray[np.int64]
    ) -> CachedArrays:
        space = Space(cached.arrays)
        batches = StoredSource(self._database, layout, slots).tokens()
        vectors = (building.fold_vectors(space, tokens) for tokens in batches)
        cached = array_cache.append(cached, vectors)
        links = building.fold_links(Space(cached.arrays), len(space))
        return array_cache.append(cached, [links, {"slots": slots, "keys": keys}])

    def _publish(
        self, cached: CachedArrays, revision: Revision, retired: NDArray[np.int64], copies: list[list[int]]
    ) -> Snapshot:
        """Make these arrays the current snapshot, whose parts are loaded or built on first use."""
        mapped, rows = [cached], len(cached.arrays["slots"])

        # It must not refer to the space: a cycle would keep every mapped file open until garbage is collected.
        def load_part(name: str) -> Arrays:
            part = self._load_part(cached, name)
            if part is None or part.facts["rows"] < rows:
                part = array_cache.exclusively(self._folder, lambda: self._refresh_part(cached, name))
            mapped.append(part)
            return part.arrays

        space = Space(cached.arrays, load_part)
        self._current = _Current(Snapshot(space, revision, cached.generation, retired, copies), mapped)
        return self._current.snapshot

    def _load_part(self, space: CachedArrays, name: str) -> CachedArrays | None:
        part = array_cache.load(self._folder / name)
        return part if part and part.facts["space"] == space.generation else None

    def _refresh_part(self, cached: CachedArrays, name: str) -> CachedArrays:
        with self._database.read() as db:
            layout = blocks.layout(db, revisions.latest(db))
        slots, part = cached.arrays["slots"], self._load_part(cached, name)
        if part and part.facts["rows"] >= len(slots):  # another process was first
            return part
        space = Space(cached.arrays, lambda _: part.arrays if part else {})
        first = part.facts["rows"] if part else 0
        facts = {"space": cached.generation, "rows": len(slots)}
        pieces = PARTS[name].build(space, StoredSource(self._database, layout, slots), first)
        if part:
            return array_cache.commit(array_cache.append(part, pieces), facts)
        self._report(PARTS[name].task, 0, 1, len(slots))
        part = array_cache.save(self._folder / name, pieces, facts)
        self._report(PARTS[name].task, 1, 1, len(slots))
        return part

    def _report(self, task: str, done: int, total: int, size: int) -> None:
        if size >= FOLDS_FROM:
            self._progress(task, done, total)

    def _erase(self, cached: CachedArrays, retired: NDArray[np.int64]) -> None:
        """Overwrite the vectors of removed documents with zeros."""
        rows = np.flatnonzero(np.isin(cached.arrays["slots"], retired))
        if not len(rows):
            return
        _erase_matrices(cached, ("topics", "terms"), rows)
        for name, definition in PARTS.items():
            if part := self._load_part(cached, name):
                _erase_matrices(part, definition.matrices, rows[rows < part.facts["rows"]])
            else:
                array_cache.discard([self._folder / name])


def _can_fold(cached: CachedArrays, revision: Revision, retired: int) -> bool:
    facts = cached.facts
    changes = revision.slots + retired - facts["changes_at_fit"]
    allowed = MOST_CHANGE * facts["fitted"] if facts["fitted"] >= FOLDS_FROM else 0
    return bool(facts["language"] == revision.language and changes <= allowed)


def _erase_matrices(cached: CachedArrays, names: Iterable[str], rows: NDArray[np.intp]) -> None:
    for name in names:
        erase = _erase_dense if name in cached.arrays else _erase_sparse
        erase(cached, name, rows)


def _erase_dense(cached: CachedArrays, name: str, rows: NDArray[np.intp]) -> None:
    unerased = rows[cached.arrays[name][rows].any(axis=1)]
    array_cache.zero(cached, name, unerased, unerased + 1)


def _erase_sparse(cached: CachedArrays, matrix: str, rows: NDArray[np.intp]) -> None:
    lengths = cached.arrays[f"{matrix}.lengths"]
    rows = rows[lengths[rows] > 0]
    ends = np.cumsum(lengths, dtype=np.int64)[rows]
    unerased = cached.arrays[f"{matrix}.values"][ends - 1] != 0
    for part in ("columns", "values"):
        array_cache.zero(cached, f"{matrix}.{part}", (ends - lengths[rows])[unerased], ends[unerased])
