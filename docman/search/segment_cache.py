"""Keep what search derives from the store in `cache/search`, in segments that each cover a run of slots.

A segment has several parts, such as its postings and its dates. Each part is built when a query first needs it.
A change to the documents makes only the segment that it falls in stale.
"""

from collections.abc import Callable
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from docman.arrays import Arrays
from docman.space import array_cache
from docman.space.array_cache import CachedArrays
from docman.store import Connection, blocks, revisions
from docman.store.revisions import Revision
from docman.text import Tokens
from docman.threads import in_threads
from docman.types.documents import Progress

# Tokens in a segment. Old documents lie in large ones, and the latest in small ones.
SEGMENT_SIZES = (1 << 23, 1 << 21, 1 << 19)


class Segment(NamedTuple):
    layout: blocks.Layout
    block_numbers: range

    @property
    def slots(self) -> range:
        return range(self.layout.slots[self.block_numbers.start], self.layout.slots[self.block_numbers.stop])

    def token_batches(self, db: Connection) -> list[Tokens]:
        batches = self.layout.batches(np.array(self.block_numbers))
        return [blocks.read(db, self.layout.slots[numbers].tolist()) for numbers in batches]


class Part(NamedTuple):
    """How one part of a segment is made. `build` gets what `read` returned, in another thread."""

    name: str
    activity: str  # for the progress display
    read: Callable[[Connection, Segment], Any]
    build: Callable[[Any, range], Arrays]  # its second argument is the segment's slots


class SegmentCache:
    """The segments of one revision."""

    def __init__(self, db: Connection, revision: Revision, folder: Path, progress: Progress) -> None:
        self.layout = blocks.layout(db, revision)
        self._folder, self._progress = folder, progress
        self._segments = _plan(db, self.layout)
        self._loaded: dict[str, list[CachedArrays]] = {}

    def load(self, db: Connection, part: Part) -> list[Arrays]:
        """That part of each segment, in order of slot. `db` must see this revision."""
        loaded = self._loaded.get(part.name)
        if loaded is None or not all(map(CachedArrays.intact, loaded)):
            folders = {self._folder / f"{part.name}-{name}": one for name, one in self._segments.items()}
            loaded = [cached for folder in folders if (cached := array_cache.load(folder))]
            if len(loaded) < len(folders):
                loaded = array_cache.exclusively(self._folder, lambda: self._build(db, part, folders))
            self._loaded[part.name] = loaded
        return [cached.arrays for cached in loaded]

    def discard_stale(self) -> None:
        array_cache.exclusively(self._folder, self._discard_stale)

    def _discard_stale(self) -> None:
        folders = self._folder.glob("*")
        array_cache.discard(one for one in folders if one.name.partition("-")[2] not in self._segments)

    def _build(self, db: Connection, part: Part, folders: dict[Path, Segment]) -> list[CachedArrays]:
        self._discard_stale()
        found = {folder: cached for folder in folders if (cached := array_cache.load(folder))}

        def build(job: tuple[Path, Any]) -> CachedArrays:
            folder, material = job
            return array_cache.save(folder, [part.build(material, folders[folder].slots)], {})

        missing = [folder for folder in folders if folder not in found]
        jobs = ((folder, part.read(db, folders[folder])) for folder in missing)
        for done, cached in enumerate(in_threads(build, jobs), 1):
            found[cached.folder] = cached
            if len(missing) > len(SEGMENT_SIZES):
                self._progress(part.activity, done, len(missing))
        return [found[folder] for folder in folders]


def _plan(db: Connection, layout: blocks.Layout) -> dict[str, Segment]:
    """Each segment, under a name made of the blocks that it covers and their last change."""
    # As many of the largest size as fit. Then, as queries take time for each segment, one for each smaller size
    # that holds a multiple of it, and one for the rest.
    total = layout.positions[-1]
    cuts = list(range(0, total + 1, SEGMENT_SIZES[0]))
    cuts += [total - total % size for size in SEGMENT_SIZES[1:]]
    bounds = list(pairwise(np.unique(np.searchsorted(layout.positions, [*cuts, total])).tolist()))
    last_changes = [int(layout.revisions[start:stop].max()) for start, stop in bounds]
    stamps = revisions.stamps(db, last_changes)
    return {
        f"{start}-{stop}-{stamps[change]}": Segment(layout, range(start, stop))
        for (start, stop), change in zip(bounds, last_changes, strict=True)
    }
