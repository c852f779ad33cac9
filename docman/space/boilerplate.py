"""Find the text that many documents repeat word for word: footers, disclaimers, signatures and letterheads.

Such text says who sent a document and not what it is about, so its words count for less. It is found by
shingling: every run of `SHINGLE` words is hashed, and the documents that have each hash are counted.
"""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from docman.arrays import Arrays, Floats, Integers
from docman.text import GAP, Tokens
from docman.text.encoding import document_bounds, field_bounds

SHINGLE = 8  # words; stock phrases are shorter, and footers longer
SUBJECT_TAG_WORDS = 2  # a mailing list's name is among a title's first words, as in "Re: [list] ..."
SAMPLE_TOKENS = 3_000_000
MIN_SAMPLED = 3  # documents of the sample must have a shingle for its frequency to be estimated
# A document that is nearly all repeated text, such as a form letter, is about that text. No word weighs less
# than the repeated share of its document raised to this power: 0.004 at a half, 0.66 at 95%.
FORM_LETTER_POWER = 8

Hashes = NDArray[np.uint64]

_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_DOCUMENT_BITS = np.uint64(22)  # the low bits of a hash, left free for a document's number in the sample
_FILTER_BITS = 20  # a filter of this size fits the processor's cache


def usual_frequency(documents: int) -> float:
    """How many documents may share a passage before it is boilerplate. A few quote it because of its subject."""
    return max(4.0, documents**0.5 / 10)


def fit(batches: Iterable[Tokens]) -> Arrays:
    """The arrays of a `Boilerplate`: the hashes of the repeated shingles, ascending, and their weights."""
    tokens, step, documents = _sample(batches)
    lengths = np.diff(document_bounds(tokens))
    document_of = np.repeat(np.arange(len(lengths), dtype=np.uint64), lengths)
    shingles, tags = _shingle_hashes(tokens), _tag_positions(tokens)
    occurrences = np.concatenate([shingles | document_of, _tag_hashes(tokens[tags]) | document_of[tags]])

    once_per_document = np.unique(occurrences, return_counts=True)[0]  # with counts, NumPy sorts: far faster
    hashes, counts = np.unique(_without_low_bits(once_per_document), return_counts=True)
    frequencies, usual = counts * step, usual_frequency(documents)
    repeated = (frequencies > usual) & (counts >= MIN_SAMPLED) & (hashes != 0)
    weights = (usual / frequencies[repeated]) ** 2
    return {"boilerplate.hashes": hashes[repeated], "boilerplate.weights": weights.astype(np.float32)}


class Boilerplate:
    """Weighs words by the arrays that `fit` made."""

    def __init__(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        self._hashes = arrays["boilerplate.hashes"]
        self._weights = arrays["boilerplate.weights"]
        # Like a Bloom filter, this spares most shingles the binary search.
        self._may_be_repeated = np.zeros(1 << _FILTER_BITS, bool)
        self._may_be_repeated[_filter_cells(self._hashes)] = True

    def token_weights(self, tokens: Tokens) -> Floats:
        """A weight for each token: 1 for a document's own words, and towards 0 for boilerplate."""
        weights = np.ones(len(tokens), np.float32)
        if not len(self._hashes) or not len(tokens):
            return weights
        starts, shingle_weights = self._repeated(_shingle_hashes(tokens))
        for offset in range(SHINGLE):
            weights[starts + offset] = np.minimum(weights[starts + offset], shingle_weights)

        # A common first word of titles is a list's name only in documents that have boilerplate as well.
        bounds = document_bounds(tokens)
        lowest = np.minimum.reduceat(weights, bounds[:-1])
        tags = _tag_positions(tokens)
        common, tag_weights = self._repeated(_tag_hashes(tokens[tags]))
        documents = np.searchsorted(bounds, tags[common], side="right") - 1
        weights[tags[common]] = np.maximum(tag_weights, lowest[documents])

        lengths = np.diff(bounds)
        words = np.maximum(lengths - 2, 1).astype(np.float32)  # each document has two gaps
        repeated_share = np.add.reduceat(1 - weights, bounds[:-1]) / words
        floors: Floats = np.repeat(repeated_share**FORM_LETTER_POWER, lengths)
        return np.maximum(weights, floors)

    def _repeated(self, hashes: Hashes) -> tuple[Integers, Floats]:
        """The positions of the hashes that are boilerplate, and their weights."""
        candidates = np.flatnonzero(self._may_be_repeated.take(_filter_cells(hashes)))
        entries = np.searchsorted(self._hashes, hashes[candidates]).clip(max=len(self._hashes) - 1)
        found = self._hashes[entries] == hashes[candidates]
        return candidates[found], self._weights[entries[found]]


def _sample(batches: Iterable[Tokens]) -> tuple[Tokens, int, int]:
    """Every `step`th document, without exact copies; that step; and the number of all documents."""
    kept: list[bytes] = []
    step, seen, size = 1, 0, 0
    for tokens in batches:
        bounds = document_bounds(tokens).tolist()
        for document in range(-seen % step, len(bounds) - 1, step):
            kept.append(tokens[bounds[document] : bounds[document + 1]].tobytes())
            size += bounds[document + 1] - bounds[document]
        seen += len(bounds) - 1
        while size > SAMPLE_TOKENS and len(kept) > 1:
            kept, step = kept[::2], 2 * step
            size = sum(map(len, kept)) // tokens.itemsize
    return np.frombuffer(b"".join(dict.fromkeys(kept)), np.int32), step, seen


def _shingle_hashes(tokens: Tokens) -> Hashes:
    """The hash of the shingle that starts at each token; 0 where it would run past the end of a title or text."""
    hashes = tokens.astype(np.uint64)
    width = 1
    while width < SHINGLE:  # each round joins two runs into one of twice the width
        mixed = hashes * _MULTIPLIER
        mixed ^= mixed >> np.uint64(29)
        mixed[:-width] += hashes[width:]
        hashes, width = mixed, 2 * width
    hashes = _without_low_bits(hashes * _MULTIPLIER)
    gaps = np.flatnonzero(tokens == GAP)
    hashes[(gaps[:, None] - np.arange(SHINGLE)).clip(min=0)] = 0
    return hashes


def _tag_positions(tokens: Tokens) -> Integers:
    """The positions of the first words of each title."""
    bounds = field_bounds(tokens)
    positions = bounds[:-1:2, None] + np.arange(SUBJECT_TAG_WORDS)
    title_ends = bounds[1::2, None] - 1
    return np.asarray(positions[positions < title_ends])


def _tag_hashes(words: Tokens) -> Hashes:
    return _without_low_bits(words.astype(np.uint64) * _MULTIPLIER)


def _without_low_bits(hashes: Hashes) -> Hashes:
    return hashes >> _DOCUMENT_BITS << _DOCUMENT_BITS


def _filter_cells(hashes: Hashes) -> Integers:
    return (hashes >> np.uint64(64 - _FILTER_BITS)).view(np.int64)
