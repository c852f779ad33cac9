"""The inverted index: for each word, the slots that hold it.

A posting list's key is 2 × word id + field. A segment is these arrays:

    keys      the keys that occur, ascending
    offsets   where each key's postings start in `slots` and `counts`, and where the last ones end
    slots     the document of each posting
    counts    its term frequency
    lengths   the number of words in each document
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from docman.arrays import Arrays, Floats, count_pairs, run_starts
from docman.search.segment_cache import Part
from docman.text import GAP, Tokens
from docman.text.encoding import field_bounds, ranges

TITLE, TEXT = 0, 1
_HIGHEST_COUNT = 255  # fits a byte; BM25 has saturated long before


class Postings:
    def __init__(self, segments: list[Arrays]) -> None:
        self._segments = segments

    def document_lengths(self) -> NDArray[np.int32]:
        return np.concatenate([np.zeros(0, np.int32), *(arrays["lengths"] for arrays in self._segments)])

    def of(
        self, words: NDArray[np.int32], weights: tuple[int, int] = (1, 1)
    ) -> tuple[NDArray[np.int32], Floats]:
        """The slots that hold these words, and the term frequency in each, times its field's weight.

        `weights` are the title's and the text's. A slot occurs once for each word and field that it matches.
        """
        slots, counts = [np.zeros(0, np.int32)], [np.zeros(0, np.uint8)]
        list_lengths: list[int] = []  # of each word's postings in titles, then in texts
        for arrays, bounds in self._bounds(words):
            for start, middle, end in bounds.tolist():
                if start < end:
                    slots.append(arrays["slots"][start:end])
                    counts.append(arrays["counts"][start:end])
                    list_lengths += middle - start, end - middle
        frequencies = np.array(weights * (len(list_lengths) // 2), np.float32).repeat(list_lengths)
        frequencies *= np.concatenate(counts)
        return np.concatenate(slots), frequencies

    def document_frequencies(self, words: NDArray[np.int32]) -> NDArray[np.int64]:
        """How many titles and texts hold each word."""
        return sum(
            (bounds[:, 2] - bounds[:, 0] for _, bounds in self._bounds(words)), np.zeros(len(words), int)
        )

    def _bounds(self, words: NDArray[np.int32]) -> Iterator[tuple[Arrays, NDArray[np.int64]]]:
        """For each segment and word, where the postings of titles start, where those of texts do, and their end."""
        keys = 2 * words[:, None] + np.array([TITLE, TEXT, TEXT + 1], np.int32)
        for arrays in self._segments:
            yield arrays, arrays["offsets"][arrays["keys"].searchsorted(keys)]


class _Batch(NamedTuple):
    """The posting lists of one batch of documents."""

    keys: NDArray[np.int32]
    list_lengths: NDArray[np.intp]
    slots: NDArray[np.int32]
    counts: NDArray[np.uint8]
    document_lengths: NDArray[np.int32]


def _invert(batches: list[Tokens], slots: range) -> Arrays:
    parts, first_slot = [], slots.start
    for tokens in batches:
        parts.append(_invert_batch(tokens, first_slot))
        first_slot += len(parts[-1].document_lengths)
    return _merge(parts)


POSTINGS = Part("postings", "Indexing for search", lambda db, segment: segment.token_batches(db), _invert)


def _invert_batch(tokens: Tokens, first_slot: int) -> _Batch:
    field_sizes = np.diff(field_bounds(tokens))
    field_numbers = np.repeat(np.arange(len(field_sizes), dtype=np.int32), field_sizes)
    token_keys = 2 * tokens + (field_numbers & 1)
    token_slots = first_slot + (field_numbers >> 1)
    keys, slots, counts = count_pairs(token_keys, token_slots)

    words = slice(keys.searchsorted(np.int32(2 * GAP + TEXT), "right"), None)  # the gaps sort first
    keys, slots, counts = keys[words], slots[words], counts[words]
    starts = run_starts(keys)
    return _Batch(
        keys=keys[starts],
        list_lengths=np.diff(starts, append=len(keys)),
        slots=slots,
        counts=np.minimum(counts, _HIGHEST_COUNT).astype(np.uint8),
        document_lengths=(field_sizes[::2] + field_sizes[1::2] - 2).astype(np.int32),  # without the two gaps
    )


def _merge(parts: list[_Batch]) -> Arrays:
    """Each part is sorted already, so its lists are copied to their places, as in a counting sort."""
    keys, key_numbers = np.unique(np.concatenate([part.keys for part in parts]), return_inverse=True)
    list_lengths = np.bincount(key_numbers, np.concatenate([part.list_lengths for part in parts]))
    offsets = np.concatenate([[0], np.cumsum(list_lengths.astype(np.int64))])

    slots = np.empty(offsets[-1], np.int32)
    counts = np.empty(offsets[-1], np.uint8)
    next_free = offsets.copy()
    for part in parts:
        lists = keys.searchsorted(part.keys)
        targets = ranges(next_free[lists], part.list_lengths)
        slots[targets] = part.slots
        counts[targets] = part.counts
        next_free[lists] += part.list_lengths
    lengths = np.concatenate([part.document_lengths for part in parts])
    return {"keys": keys, "offsets": offsets, "slots": slots, "counts": counts, "lengths": lengths}
