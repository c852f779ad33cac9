"""The inverted index: for each word, the slots that hold it. Derived from the store, kept in `cache/`."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from docman.space import array_cache
from docman.space.array_cache import CachedArrays
from docman.space.arrays import Arrays, Floats, count_pairs, run_starts
from docman.store import Connection, blocks, revisions
from docman.store.revisions import Revision
from docman.text import GAP, Tokens
from docman.text.encoding import field_bounds, ranges
from docman.threads import in_threads
from docman.types.documents import Progress

TITLE, TEXT = 0, 1
# Tokens in a segment. Old documents lie in large ones; a change rewrites only the segment that it falls in.
SEGMENT_SIZES = (1 << 23, 1 << 21, 1 << 19)
K1, B = 1.2, 0.75
_SLICED_WORDS = 30  # the postings of more are gathered in one step


@dataclass(frozen=True, eq=False)
class Index:
    revision: Revision
    layout: blocks.Layout
    segments: list[CachedArrays]
    alive: NDArray[np.bool_]  # for each slot

    def postings(
        self, words: NDArray[np.int32], weights: tuple[int, int] = (1, 1)
    ) -> tuple[NDArray[np.int32], Floats]:
        """The slots that hold these words, and how often, times the title's or the text's weight. Slots repeat."""
        slots, counts, sizes = [np.zeros(0, np.int32)], [np.zeros(0, np.uint8)], [np.zeros(0, np.int64)]
        for arrays, bounds in self._bounds(words):
            starts, ends = bounds[:, 0], bounds[:, 2]
            few = len(words) < _SLICED_WORDS
            for part in (
                map(slice, starts.tolist(), ends.tolist()) if few else [ranges(starts, ends - starts)]
            ):
                slots.append(arrays["slots"][part])
                counts.append(arrays["counts"][part])
            sizes.append((bounds[:, 1:] - bounds[:, :-1]).ravel())
        by_field = np.concatenate(sizes)
        factors = np.tile(np.array(weights, np.float32), len(by_field) // 2).repeat(by_field)
        return np.concatenate(slots), factors * np.concatenate(counts)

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
        rarity = np.log(1 + (self.size - len(slots) + 0.5) / (len(slots) + 0.5))
        scores: Floats = np.float32(rarity * (K1 + 1)) * frequencies / (frequencies + self._damping[slots])
        return scores

    @cached_property
    def size(self) -> int:
        return int(np.count_nonzero(self.alive))

    @cached_property
    def _damping(self) -> Floats:
        lengths = np.concatenate([np.zeros(0, np.int32), *(part.arrays["lengths"] for part in self.segments)])
        average = max(1.0, lengths.sum() / max(1, self.size))
        return np.asarray(K1 * (1 - B + B * lengths / average), np.float32)


class IndexCache:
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
            return array_cache.save(folder, [_invert(batches, int(layout.slots[plan[folder].start]))], {})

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


def _invert(batches: list[Tokens], first_slot: int) -> Arrays:
    """Postings under the key 2 × word + field, for the documents from a slot on."""
    counted, lengths = [], []
    for tokens in batches:
        sizes = np.diff(field_bounds(tokens))
        fields = np.repeat(np.arange(len(sizes), dtype=np.int32), sizes)
        keys, slots, counts = count_pairs(2 * tokens + (fields & 1), first_slot + (fields >> 1))
        gaps = keys.searchsorted(np.int32(2 * GAP + TEXT), "right")
        starts = run_starts(keys[gaps:])
        capped = np.minimum(counts[gaps:], 255).astype(np.uint8)  # BM25 has long since levelled off
        counted.append((keys[gaps:][starts], np.diff(starts, append=len(capped)), slots[gaps:], capped))
        lengths.append((sizes[::2] + sizes[1::2] - 2).astype(np.int32))
        first_slot += len(sizes) // 2

    # Each batch is in order already, so its runs are copied to their places instead of sorted again.
    keys, places = np.unique(np.concatenate([batch[0] for batch in counted]), return_inverse=True)
    totals = np.bincount(places, np.concatenate([batch[1] for batch in counted])).astype(np.int64)
    offsets = np.concatenate([[0], np.cumsum(totals)])
    all_slots, all_counts, free = (
        np.empty(offsets[-1], np.int32),
        np.empty(offsets[-1], np.uint8),
        offsets.copy(),
    )
    for batch_keys, run_lengths, slots, capped in counted:
        at = keys.searchsorted(batch_keys)
        targets = ranges(free[at], run_lengths)
        all_slots[targets], all_counts[targets] = slots, capped
        free[at] += run_lengths
    return {
        "keys": keys,
        "offsets": offsets,
        "slots": all_slots,
        "counts": all_counts,
        "lengths": np.concatenate(lengths),
    }
