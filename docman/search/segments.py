"""Invert token sequences into one segment of the index.

A posting list's key is 2 × word id + field. A segment is these arrays:

    keys      the keys that occur, ascending
    offsets   where each key's postings start in `slots` and `counts`, and where the last ones end
    slots     the document of each posting
    counts    its term frequency
    lengths   the number of words in each document
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from docman.arrays import Arrays, count_pairs, run_starts
from docman.text import GAP, Tokens
from docman.text.encoding import field_bounds, ranges

TITLE, TEXT = 0, 1
_HIGHEST_COUNT = 255  # fits a byte; BM25 has saturated long before


class _Postings(NamedTuple):
    """The posting lists of one batch of documents."""

    keys: NDArray[np.int32]
    list_lengths: NDArray[np.intp]
    slots: NDArray[np.int32]
    counts: NDArray[np.uint8]
    document_lengths: NDArray[np.int32]


def invert(batches: list[Tokens], first_slot: int) -> Arrays:
    """The segment for consecutive documents, the first of them in `first_slot`."""
    parts = []
    for tokens in batches:
        parts.append(_invert_batch(tokens, first_slot))
        first_slot += len(parts[-1].document_lengths)
    return _merge(parts)


def _invert_batch(tokens: Tokens, first_slot: int) -> _Postings:
    field_sizes = np.diff(field_bounds(tokens))
    field_numbers = np.repeat(np.arange(len(field_sizes), dtype=np.int32), field_sizes)
    token_keys = 2 * tokens + (field_numbers & 1)
    token_slots = first_slot + (field_numbers >> 1)
    keys, slots, counts = count_pairs(token_keys, token_slots)

    words = slice(keys.searchsorted(np.int32(2 * GAP + TEXT), "right"), None)  # the gaps sort first
    keys, slots, counts = keys[words], slots[words], counts[words]
    starts = run_starts(keys)
    return _Postings(
        keys=keys[starts],
        list_lengths=np.diff(starts, append=len(keys)),
        slots=slots,
        counts=np.minimum(counts, _HIGHEST_COUNT).astype(np.uint8),
        document_lengths=(field_sizes[::2] + field_sizes[1::2] - 2).astype(np.int32),  # without the two gaps
    )


def _merge(parts: list[_Postings]) -> Arrays:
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
