"""The search index of a collection at one revision. Derived from the store, and kept in `cache/`."""

from collections.abc import Callable, Hashable
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from docman.arrays import Floats, Integers
from docman.search.details import DetailPositions, details_part
from docman.search.positions import POSITIONS, Positions
from docman.search.postings import POSTINGS, Postings
from docman.search.segment_cache import SegmentCache
from docman.store import Connection, blocks, revisions
from docman.store.revisions import Revision
from docman.types.documents import Progress

Value = TypeVar("Value")

K1, B = 1.2, 0.75  # BM25's usual parameters: term frequency saturation, and length normalisation


class Index:
    """Its methods take a connection that sees this revision, and build the parts that are missing."""

    def __init__(self, db: Connection, revision: Revision, folder: Path, progress: Progress) -> None:
        self.revision = revision
        self.segments = SegmentCache(db, revision, folder, progress)
        self.layout = self.segments.layout
        self.alive = np.ones(revision.slots, dtype=bool)  # for each slot
        self.alive[blocks.retired(db)] = False
        self._memoized: dict[str, tuple[Hashable, Any]] = {}

    def postings(self, db: Connection) -> Postings:
        return Postings(self.segments.load(db, POSTINGS))

    def positions(self, db: Connection) -> list[Positions]:
        return [Positions(arrays) for arrays in self.segments.load(db, POSITIONS)]

    def details(self, db: Connection) -> list[DetailPositions]:
        part = details_part(self.revision.language)
        return [DetailPositions(arrays) for arrays in self.segments.load(db, part) if arrays]

    def memoize(self, name: str, make: Callable[[], Value], stamp: Hashable = None) -> Value:
        """A value that is derived from this revision, and made again only when its stamp changes."""
        entry = self._memoized.get(name)
        if entry is None or entry[0] != stamp:
            entry = self._memoized[name] = stamp, make()
        value: Value = entry[1]
        return value

    @cached_property
    def size(self) -> int:
        return int(np.count_nonzero(self.alive))

    def bm25(self, db: Connection, slots: Integers, frequencies: Floats) -> Floats:
        """The scores of all the documents that hold one term."""
        norms = self.memoize("length norms", lambda: self._length_norms(self.postings(db)))
        idf = np.log(1 + (self.size - len(slots) + 0.5) / (len(slots) + 0.5))
        scores: Floats = np.float32(idf * (K1 + 1)) * frequencies / (frequencies + norms[slots])
        return scores

    def _length_norms(self, postings: Postings) -> Floats:
        lengths = postings.document_lengths()
        average = max(1.0, lengths.sum() / max(1, self.size))
        return np.asarray(K1 * (1 - B + B * lengths / average), np.float32)


class IndexCache:
    """Keeps the latest index in memory."""

    def __init__(self, cache: Path, progress: Progress) -> None:
        self._folder, self._progress = cache / "search", progress
        self._current: Index | None = None

    def index(self, db: Connection) -> Index:
        """The index of exactly what this transaction sees."""
        revision, index = revisions.latest(db), self._current
        if index is None or index.revision != revision:
            index = self._current = Index(db, revision, self._folder, self._progress)
        return index

    def forget_removed(self, db: Connection) -> None:
        """Delete the segments that hold words of removed documents."""
        self.index(db).segments.discard_stale()
