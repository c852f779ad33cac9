"""Tells an edited text from another text that resembles it.

Texts are compared as sets of shingles: pairs of consecutive words. Letterheads and form letters make
different documents look alike, so what a text shares with many of its neighbours proves nothing.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import pairwise
from zlib import crc32

import numpy as np

from docman.text import words
from docman.types.documents import Document

Shingle = tuple[str, str]

_BOILERPLATE_SHARE = 0.2  # of the neighbours that must have a shingle for it to be boilerplate
_MAX_CHANGED_SHARE = 0.2
_SHINGLES_OF_ONE_WORD = 2
_MAX_DOCUMENT_FREQUENCY = 20  # a shingle that more texts have does not point to any of them
_CANDIDATES = 3

# Multiply-shift hash functions for `sketch`. Sketches are stored, so these must never change.
_MULTIPLIERS = np.array([pow(0x9E3779B97F4A7C15, n, 1 << 64) for n in range(1, 65)], np.uint64)
_SKETCHED_CHARACTERS = 10_000
_SKETCH_VALUES = 16
_MIN_SKETCH_OVERLAP = 0.25


class Wording:
    """A document's title and text, split into words when first needed."""

    def __init__(self, title: str, text: str) -> None:
        self.title, self.text = title, text

    @cached_property
    def shingles(self) -> frozenset[Shingle]:
        # The empty word gives a text of one word a shingle too.
        return frozenset([*pairwise(["", *words(self.title)]), *pairwise(["", *words(self.text)])])

    @cached_property
    def figures(self) -> frozenset[str]:
        """The words that hold a digit: numbers, amounts and dates."""
        return frozenset(word for _, word in self.shingles if any(map(str.isdigit, word)))


class Boilerplate:
    """What the documents of one table or folder have in common."""

    def __init__(self, neighbours: Mapping[str, Wording]) -> None:
        """`neighbours` is a sample of those documents, by content hash."""
        self._hashes = set(neighbours)
        self._frequencies = Counter(shingle for one in neighbours.values() for shingle in one.shingles)

    def of(self, wording: Wording, content_hash: str) -> frozenset[Shingle]:
        """The shingles of a text that many of the other documents have too."""
        itself = int(content_hash in self._hashes)
        least = itself + max(1, _BOILERPLATE_SHARE * (len(self._hashes) - itself))
        return frozenset(shingle for shingle in wording.shingles if self._frequencies[shingle] >= least)


def is_edit(old: Wording, new: Wording, boilerplate: frozenset[Shingle], *, same_position: bool) -> bool:
    """Whether `new` is surely an edit of `old`. Less proof is needed if it has the same path, id or title."""
    kept = old.shingles & new.shingles
    lost, gained = len(old.shingles) - len(kept), len(new.shingles) - len(kept)
    if same_position and kept and not lost:  # all of the old text is still there
        return True
    if 2 * len(kept) < max(len(old.shingles), len(new.shingles)):
        return False
    if gained and _has_other_figures(old, new, corrections=int(same_position)):
        return False
    distinctive = len(kept - boilerplate)
    # A passage that was only added or only cut is no doubt. One that was replaced by another is.
    replaced = min(lost, gained)
    changed = replaced if replaced <= _SHINGLES_OF_ONE_WORD else lost + gained
    return distinctive > 0 and changed <= _MAX_CHANGED_SHARE * (distinctive + changed)


def _has_other_figures(old: Wording, new: Wording, corrections: int) -> bool:
    """Two invoices differ in little but their figures."""
    return len(old.figures - new.figures) > corrections


def overlap(old: Wording, new: Wording, boilerplate: frozenset[Shingle] = frozenset()) -> float:
    """The Jaccard similarity of two texts, without their boilerplate."""
    shared, either = old.shingles & new.shingles, old.shingles | new.shingles
    return len(shared - boilerplate) / max(len(either - boilerplate), 1)


def candidates(old: Sequence[Wording], new: Sequence[Wording]) -> Iterator[tuple[int, int]]:
    """For each new text, the few old ones that share most rare shingles with it. The cost is linear."""
    postings = defaultdict(list)
    for position, wording in enumerate(old):
        for shingle in wording.shingles:
            postings[shingle].append(position)
    for position, wording in enumerate(new):
        shared: Counter[int] = Counter()
        for shingle in wording.shingles:
            if len(holders := postings.get(shingle, ())) <= _MAX_DOCUMENT_FREQUENCY:
                shared.update(holders)
        closest = sorted(shared, key=lambda other: (-shared[other], other))[:_CANDIDATES]
        yield from ((other, position) for other in closest)


def sketch(document: Document) -> bytes:
    """A 4-bit MinHash of a text. It recognises the text after an edit, but holds none of its words."""
    shingles = Wording(document.title, document.text[:_SKETCHED_CHARACTERS]).shingles
    hashes = np.array([crc32(" ".join(shingle).encode()) for shingle in shingles] or [0], np.uint64)
    least = np.outer(hashes, _MULTIPLIERS).min(axis=0)
    return bytes(((least >> np.uint64(32)) % np.uint64(_SKETCH_VALUES)).tolist())


def resembles_sketch(document: Document, stored: bytes) -> bool:
    agreement = sum(ours == theirs for ours, theirs in zip(sketch(document), stored, strict=True)) / len(
        stored
    )
    by_chance = 1 / _SKETCH_VALUES
    return (agreement - by_chance) / (1 - by_chance) >= _MIN_SKETCH_OVERLAP
