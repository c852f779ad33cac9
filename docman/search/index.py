"""The inverted index: for each word, the slots that hold it. Derived from the store, kept in `cache/`."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from docman.arrays import Arrays, Floats
from docman.search.segments import TEXT, TITLE, invert
from docman.space import array_cache
from docman.space.array_cache import CachedArrays
from docman.store import Connection, blocks, revisions
from docman.store.revisions import Revision
from docman.text import Tokens
from docman.text.encoding import ranges
from docman.threads import in_threads
from docman.types.documents import Progress

# Tokens in a segment. Old documents lie in large ones; a change rewrites only the segment that it falls in.
SEGMENT_SIZES = (1 << 23, 1 << 21, 1 << 19)
K1, B = 1.2, 0.75  # BM25's usual parameters: term frequency saturation, and length normalisation
_MANY_WORDS = 30  # from here on, one indexed read of the postings is faster than a slice for each word


@dataclass(frozen=True, eq=False)
class Index:
    """The index at one revision. Each segment covers a run of slots, and is made by `segments.invert`."""

    revision: Revision
    layout: blocks.Layout
    segments: list[CachedArrays]
    alive: NDArray[np.bool_]  # for each slot

    def postings(
        self, words: NDArray[np.int32], weights: tuple[int, int] = (1, 1)
    ) -> tuple[NDArray[np.int32], Floats]:
        """The slots that hold these words, and the term frequency in each, times its field's weight.

        `weights` are the title's and the text's. A slot occurs once for each word and field that it matches.
        """
        slots = [np.zeros(0, np.int32)]
        counts = [np.zeros(0, np.uint8)]
        list_lengths = [np.zeros(0, np.int64)]  # of each word's postings in titles, then in texts
        for arrays, bounds in self._bounds(words):
            starts, ends = bounds[:, 0], bounds[:, 2]
            if len(words) < _MANY_WORDS:
                selections: Iterable[Any] = map(slice, starts.tolist(), ends.tolist())
            else:
                selections = [ranges(starts, ends - starts)]
            for selection in selections:
                slots.append(arrays["slots"][selection])
                counts.append(arrays["counts"][selection])
            list_lengths.append((bounds[:, 1:] - bounds[:, :-1]).ravel())
        lengths = np.concatenate(list_lengths)
        field_weights = np.tile(np.array(weights, np.float32), len(lengths) // 2).repeat(lengths)
        return np.concatenate(slots), field_weights * np.concatenate(counts)

    def holders(self, words: NDArray[np.int32]) -> NDArray[np.int64]:
        """How many titles and texts hold each word."""
        return sum(
            (bounds[:, 2] - bounds[:, 0] for _, bounds in self._bounds(words)), np.zeros(len(words), int)
        )

    def _bounds(self, words: NDArray[np.int32]) -> Iterator[tuple[Arrays, NDArray[np.int64]]]:
        """For each segment and word, where the postings of titles start, where those of texts do, and their end."""
        keys = 2 * words[:, None] + np.array([TITLE, TEXT, TEXT + 1], np.int32)
        for segment in self.segments:
            yield segment.arrays, segment.arrays["offsets"][segment.arrays["keys"].searchsorted(keys)]

    def bm25(self, slots: NDArray[np.intp], frequencies: Floats) -> Floats:
        """The scores of all the documents that hold one term."""
        idf = np.log(1 + (self.size - len(slots) + 0.5) / (len(slots) + 0.5))
        scores: Floats = np.float32(idf * (K1 + 1)) * frequencies / (frequencies + self._length_norms[slots])
        return scores

    @cached_property
    def size(self) -> int:
        return int(np.count_nonzero(self.alive))

    @cached_property
    def _length_norms(self) -> Floats:
        lengths = np.concatenate([np.zeros(0, np.int32), *(part.arrays["lengths"] for part in self.segments)])
        average = max(1.0, lengths.sum() / max(1, self.size))
        return np.asarray(K1 * (1 - B + B * lengths / average), np.float32)


class IndexCache:
    """Keeps the segments on disk in step with the store, and the latest index in memory."""

    def __init__(self, cache: Path, progress: Progress) -> None:
        self._folder, self._progress = cache / "search", progress
        self._current: Index | None = None

    def index(self, db: Connection) -> Index:
        """The index of exactly what this transaction sees."""
        revision, index = revisions.latest(db), self._current
        if index and index.revision == revision and all(map(CachedArrays.intact, index.segments)):
            return index
        layout = blocks.layout(db, revision)
        plan = self._plan(db, layout)
        segments = [segment for folder in plan if (segment := array_cache.load(folder))]
        if len(segments) < len(plan):
            segments = array_cache.exclusively(self._folder, lambda: self._build(db, layout, plan))
        alive = np.ones(revision.slots, dtype=bool)
        alive[blocks.retired(db)] = False
        self._current = Index(revision, layout, segments, alive)
        return self._current

    def forget_removed(self, db: Connection) -> None:
        """Delete the segments that hold words of removed documents."""
        plan = self._plan(db, blocks.layout(db, revisions.latest(db)))
        array_cache.exclusively(self._folder, lambda: self._discard_others(plan))

    def _plan(self, db: Connection, layout: blocks.Layout) -> dict[Path, slice]:
        """The folder of each segment, named for the blocks that it covers and their last change."""
        # Cut the token sequence into as many large segments as fit, then medium ones, then small ones.
        cuts, total = [0], layout.positions[-1]
        for size in SEGMENT_SIZES:
            cuts += range(cuts[-1] + size, total + 1, size)
        bounds = np.unique(np.searchsorted(layout.positions, [*cuts, total])).tolist()
        spans = [slice(*pair) for pair in pairwise(bounds)]
        changed = [int(layout.revisions[span].max()) for span in spans]
        stamps = revisions.stamps(db, changed)
        return {
            self._folder / f"{span.start}-{span.stop}-{stamps[number]}": span
            for span, number in zip(spans, changed, strict=True)
        }

    def _build(self, db: Connection, layout: blocks.Layout, plan: dict[Path, slice]) -> list[CachedArrays]:
        self._discard_others(plan)
        found = {folder: segment for folder in plan if (segment := array_cache.load(folder))}

        def build(job: tuple[Path, list[Tokens]]) -> CachedArrays:
            folder, batches = job
            return array_cache.save(folder, [invert(batches, int(layout.slots[plan[folder].start]))], {})

        def read(span: slice) -> list[Tokens]:
            batches = layout.batches(np.arange(span.start, span.stop))
            return [blocks.read(db, layout.slots[numbers].tolist()) for numbers in batches]

        missing = [folder for folder in plan if folder not in found]
        jobs = ((folder, read(plan[folder])) for folder in missing)
        for done, segment in enumerate(in_threads(build, jobs), 1):
            found[segment.folder] = segment
            if len(missing) > len(SEGMENT_SIZES):
                self._progress("Indexing for search", done, len(missing))
        return [found[folder] for folder in plan]

    def _discard_others(self, plan: dict[Path, slice]) -> None:
        array_cache.discard(folder for folder in self._folder.glob("*") if folder not in plan)
