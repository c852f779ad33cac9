"""Tells an edited text from another text that resembles it.

Texts are compared as sets of shingles: pairs of consecutive words. Letterheads and form letters make
different documents look alike, so what a text shares with many of its neighbours proves nothing.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from docman.text import words
from docman.text.encoding import ranges
from docman.types.documents import Document

Hashes = NDArray[np.uint64]

_FIGURE = re.compile(r"\d+(?:[.,]\d+)*")
_BOILERPLATE_SHARE = 0.2  # of the neighbours that must have a shingle for it to be boilerplate
_MAX_CHANGED_SHARE = 0.2
_SHINGLES_OF_ONE_WORD = 2
_MAX_DOCUMENT_FREQUENCY = 20  # a shingle that more texts have does not point to any of them
_CANDIDATES = 3
_MIN_RARE_SHARE = 0.2  # of a text's rare shingles, that a candidate must have

# Multiply-shift hash functions for `sketch`. Sketches are stored, so these must never change.
_MULTIPLIERS = np.array([pow(0x9E3779B97F4A7C15, n, 1 << 64) for n in range(1, 65)], np.uint64)
_SKETCHED_CHARACTERS = 10_000
_SKETCH_VALUES = 16
_MIN_SKETCH_OVERLAP = 0.5  # well above what a shared letterhead gives
_MIN_SKETCH_OVERLAP_ELSEWHERE = 2 / 3  # for a text that does not have the old one's path or id


class Wording:
    """A document's title and text, split into words when first needed."""

    def __init__(self, title: str, text: str) -> None:
        self.title, self.text = title, text

    @cached_property
    def words(self) -> Hashes:
        """A 32-bit hash of each word, in order. A zero stands before the title and before the text."""
        spellings = ["", *words(self.title), "", *words(self.text)]
        return np.fromiter(map(crc32, map(str.encode, spellings)), np.uint64)

    @cached_property
    def shingles(self) -> Hashes:
        """Sorted and distinct. Thanks to the zeros, a text of one word has a shingle too."""
        first, second = self.words[:-1], self.words[1:]
        return np.unique(((first << np.uint64(32)) | second)[second != 0])

    @property
    def figures(self) -> set[str]:
        """Numbers, amounts and dates."""
        return set(_FIGURE.findall(f"{self.title} {self.text}"))


class Boilerplate:
    """What the documents of one table or folder have in common."""

    def __init__(self, neighbours: Mapping[str, Wording]) -> None:
        """`neighbours` is a sample of those documents, by content hash."""
        self._sampled = set(neighbours)
        shingles, frequencies = np.unique(_all_shingles(neighbours.values()), return_counts=True)
        least = max(1, _BOILERPLATE_SHARE * len(neighbours))
        self._for_others, self._for_sampled = (
            shingles[frequencies >= least],
            shingles[frequencies >= least + 1],
        )

    def of(self, content_hash: str) -> Hashes:
        """The shingles that many documents have, not counting the one with this content."""
        return self._for_sampled if content_hash in self._sampled else self._for_others


def is_edit(old: Wording, new: Wording, boilerplate: Hashes, *, same_position: bool) -> bool:
    """Whether `new` is surely an edit of `old`. Less proof is needed if it has the same path, id or title."""
    kept = _common(old.shingles, new.shingles)
    lost, gained = len(old.shingles) - len(kept), len(new.shingles) - len(kept)
    if same_position and len(kept) and (not lost or _has_only_more_words(old, new)):
        return True
    if 2 * len(kept) < max(len(old.shingles), len(new.shingles)):
        return False
    # Two invoices differ in little but their figures.
    if gained and len(old.figures - new.figures) > (1 if same_position else 0):
        return False
    distinctive = len(kept) - len(_common(kept, boilerplate))
    # A passage that was only added or only cut is no doubt. One that was replaced by another is.
    replaced = min(lost, gained)
    changed = replaced if replaced <= _SHINGLES_OF_ONE_WORD else lost + gained
    return distinctive > 0 and changed <= _MAX_CHANGED_SHARE * (distinctive + changed)


def _has_only_more_words(old: Wording, new: Wording) -> bool:
    """Whether the old words are all there, in their order, and make up at least half of the new text."""
    remaining = iter(new.words.tolist())
    return len(new.words) <= 2 * len(old.words) and all(word in remaining for word in old.words.tolist())


def overlap(old: Wording, new: Wording, boilerplate: Hashes) -> float:
    """The Jaccard similarity of two texts, without their boilerplate."""
    shared, either = _common(old.shingles, new.shingles), np.union1d(old.shingles, new.shingles)
    own_shared, own_either = (len(some) - len(_common(some, boilerplate)) for some in (shared, either))
    return own_shared / max(own_either, 1)


def candidates(old: Sequence[Wording], new: Sequence[Wording]) -> Iterator[tuple[int, int]]:
    """For each new text, the few old ones that have many of its rare shingles. The cost is linear."""
    # An inverted index: the old texts' shingles in order, each with the position of its text.
    shingles = _all_shingles(old)
    holders = np.repeat(np.arange(len(old)), [len(wording.shingles) for wording in old])
    order = np.argsort(shingles)
    shingles, holders = shingles[order], holders[order]
    for position, wording in enumerate(new):
        starts = shingles.searchsorted(wording.shingles)
        frequencies = shingles.searchsorted(wording.shingles, "right") - starts
        is_rare = frequencies <= _MAX_DOCUMENT_FREQUENCY
        others, shared = np.unique(holders[ranges(starts[is_rare], frequencies[is_rare])], return_counts=True)
        closest = np.argsort(-shared, kind="stable")[:_CANDIDATES]
        closest = closest[shared[closest] >= _MIN_RARE_SHARE * is_rare.sum()]
        yield from ((other, position) for other in others[closest].tolist())


def _all_shingles(wordings: Iterable[Wording]) -> Hashes:
    return np.concatenate([np.zeros(0, np.uint64), *(wording.shingles for wording in wordings)])


def _common(one: Hashes, other: Hashes) -> Hashes:
    return np.intersect1d(one, other, assume_unique=True)


def sketch(document: Document | Wording) -> bytes:
    """A 4-bit MinHash of a text. It recognises the text after an edit, but holds none of its words."""
    shingles = Wording(document.title, document.text[:_SKETCHED_CHARACTERS]).shingles
    least = np.outer(shingles, _MULTIPLIERS).min(axis=0, initial=np.iinfo(np.uint64).max)
    # A shingle's lower half is its second word, so only the bits above that depend on both words.
    return bytes(((least >> np.uint64(36)) % np.uint64(_SKETCH_VALUES)).tolist())


def resembles_sketch(document: Document, stored: bytes) -> bool:
    return bool(_sketch_overlaps(_as_matrix([stored]), sketch(document))[0] >= _MIN_SKETCH_OVERLAP)


def sketched_edits(old: Sequence[bytes], new: Sequence[Wording]) -> list[tuple[int, int]]:
    """Pairs of a sketch and a text that is likely to be an edit of its text, the likeliest first."""
    stored, scored = _as_matrix(old), []
    for position, wording in enumerate(new):
        overlaps = _sketch_overlaps(stored, sketch(wording))
        if overlaps.max() >= _MIN_SKETCH_OVERLAP_ELSEWHERE:
            scored.append((-overlaps.max(), int(overlaps.argmax()), position))
    return [(old_position, new_position) for _, old_position, new_position in sorted(scored)]


def _as_matrix(sketches: Sequence[bytes]) -> NDArray[np.uint8]:
    return np.frombuffer(b"".join(sketches), np.uint8).reshape(len(sketches), -1)


def _sketch_overlaps(stored: NDArray[np.uint8], other: bytes) -> NDArray[np.float64]:
    """Estimates of the Jaccard similarity of one text to each of the stored ones."""
    agreement: NDArray[np.float64] = (stored == np.frombuffer(other, np.uint8)).mean(axis=1)
    by_chance = 1 / _SKETCH_VALUES
    return (agreement - by_chance) / (1 - by_chance)
