"""Near-copies: documents that have nearly all their distinct words in common.

Overlap is the Jaccard index of two sets of words. Candidates come from the search index for one document
(prefix filtering), and from MinHash with locality-sensitive hashing for the whole collection.
Either way, their overlap is then counted exactly. Nothing here labels or merges.
"""

import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from docman.search.index import Index
from docman.store import Connection, blocks, documents
from docman.text import Tokens
from docman.text.encoding import document_bounds
from docman.types.files import NearCopy
from docman.workspace import Workspace
from docman.workspace.arguments import check_limit

Slots = NDArray[np.intp]

# Prefix filtering looks up more words in each round, until few candidates are left.
_FEW_CANDIDATES = 4
_WORDS_PER_ROUND = 8
_ROUNDS = 4
# At an overlap of 0.8, a pair agrees in one of the bands 98.5 times in 100.
_BANDS, _BAND_WIDTH = 8, 4
# How far below the overlap the share of agreeing hashes may fall by chance.
_SAMPLING_ERROR = 0.25


def of_document(workspace: Workspace, id: str, limit: int | None) -> list[NearCopy]:
    check_limit(limit)
    min_overlap = workspace.config.near_copies.min_overlap
    with workspace.database.read() as db:
        index = workspace.indexes.index(db)
        (slot,) = documents.slots_of(db, documents.keys_of(db, [str(id)]))
        ((_, words),) = _word_sets(db, index, np.array([slot]))
        candidates = _sharing_rare_words(db, index, words, min_overlap)
        others = _word_sets(db, index, candidates[candidates != slot])
        overlaps = {other: _jaccard(words, its_words) for other, its_words in others}
        near = [other for other, overlap in overlaps.items() if overlap >= min_overlap]
        closest_first = sorted(near, key=overlaps.__getitem__, reverse=True)
        return _as_near_copies(db, {other: overlaps[other] for other in closest_first[:limit]})


def groups(workspace: Workspace, limit: int | None) -> list[list[NearCopy]]:
    """The largest groups first. Each starts with its oldest member, and every other is near that one."""
    check_limit(limit)
    min_overlap = workspace.config.near_copies.min_overlap
    with workspace.database.read() as db:
        index = workspace.indexes.index(db)
        pairs = _candidate_pairs(_signatures(db, index), min_overlap)
        words = dict(_word_sets(db, index, np.unique(pairs)))
        overlaps_by_oldest: dict[int, dict[int, float]] = {}
        oldest_of: dict[int, int] = {}
        for later, earlier in pairs.tolist():
            if later in oldest_of:
                continue
            oldest = oldest_of.get(earlier, earlier)
            overlap = _jaccard(words[oldest], words[later])
            if overlap >= min_overlap:
                oldest_of[later] = oldest
                overlaps_by_oldest.setdefault(oldest, {oldest: 1.0})[later] = overlap
        largest_first = sorted(overlaps_by_oldest.values(), key=len, reverse=True)
        return [_as_near_copies(db, group) for group in largest_first[:limit]]


def _as_near_copies(db: Connection, overlaps: dict[int, float]) -> list[NearCopy]:
    shown = documents.shown(db, "slot", overlaps, 0)
    return [NearCopy(shown[slot].id, shown[slot].title, share) for slot, share in overlaps.items()]


def _jaccard(one: Tokens, other: Tokens) -> float:
    shared = len(np.intersect1d(one, other, assume_unique=True))
    return shared / max(len(one) + len(other) - shared, 1)


def _word_sets(db: Connection, index: Index, slots: Slots) -> Iterator[tuple[int, Tokens]]:
    """The distinct words of each of these slots, which are in order."""
    layout = index.layout
    numbers, starts = np.unique(layout.holding(slots), return_index=True)
    for first, wanted in zip(layout.slots[numbers].tolist(), np.split(slots, starts)[1:], strict=True):
        tokens = blocks.read(db, [first])
        bounds = document_bounds(tokens)
        for slot in wanted.tolist():
            start, end = bounds[slot - first : slot - first + 2]
            yield slot, np.unique(tokens[start:end])[1:]  # the lowest token is GAP, which is no word


def _sharing_rare_words(db: Connection, index: Index, words: Tokens, min_overlap: float) -> Slots:
    """The slots of every near-copy, and of few other documents.

    A near-copy lacks at most `may_lack` of the words, so it has all but that many of any that are tried.
    """
    may_lack = math.floor((1 - min_overlap) * len(words) + 1e-9)
    postings = index.postings(db)
    rarest_first = words[np.argsort(postings.document_frequencies(words), kind="stable")]
    found = candidates = np.zeros(0, np.intp)
    tried = 0
    for _ in range(_ROUNDS):
        end = max(tried, may_lack) + max(_WORDS_PER_ROUND, may_lack // 4)
        chosen = rarest_first[tried:end]
        found = np.concatenate([found, postings.of(chosen)[0]])
        tried += len(chosen)
        slots, hits = np.unique(found, return_counts=True)
        candidates = slots[(hits >= tried - may_lack) & index.alive[slots]]
        if len(candidates) <= _FEW_CANDIDATES:
            break
    return candidates


def _signatures(db: Connection, index: Index) -> NDArray[np.uint32]:
    """MinHash signatures, a row for each slot: its words' greatest value under each hash, or 0 without words."""
    layout = index.layout
    factors = np.random.default_rng(0).integers(1 << 31, size=_BANDS * _BAND_WIDTH, dtype=np.uint32) * 2 + 1
    signatures = np.zeros((len(index.alive), len(factors)), np.uint32)
    for numbers in layout.batches(np.arange(len(layout.revisions)), tokens=100_000):
        tokens = blocks.read(db, layout.slots[numbers].tolist())
        starts, slots = document_bounds(tokens)[:-1], layout.slots_in(numbers)
        mixed = tokens.astype(np.uint32) * factors[0]
        mixed ^= mixed >> 15
        for column, factor in enumerate(factors):
            # The gaps between fields hash to 0, and so never count.
            signatures[slots, column] = np.maximum.reduceat(mixed * factor, starts)
    return signatures


def _candidate_pairs(signatures: NDArray[np.uint32], min_overlap: float) -> NDArray[np.intp]:
    """Pairs of slots (later, earlier) whose signatures agree in a band, sorted.

    Only slots that are adjacent once sorted by the band are paired, so the cost stays linear in a large group.
    """
    slots = np.flatnonzero(signatures.any(axis=1))
    mixers = np.random.default_rng(1).integers(1 << 63, size=_BAND_WIDTH, dtype=np.uint64)
    keys = [
        signatures[slots, band * _BAND_WIDTH : (band + 1) * _BAND_WIDTH] @ mixers for band in range(_BANDS)
    ]
    pairs = [np.zeros((0, 2), np.intp)]
    for band, key in enumerate(keys):
        order = np.lexsort((keys[band - 1], key))  # a second band breaks ties, to put the most alike together
        at = np.flatnonzero(key[order[1:]] == key[order[:-1]])
        later, earlier = slots[order[at + 1]], slots[order[at]]
        alike = (signatures[later] == signatures[earlier]).mean(axis=1) >= min_overlap - _SAMPLING_ERROR
        earlier_first = np.sort(np.column_stack([later, earlier])[alike])
        pairs.append(earlier_first[:, ::-1])
    return np.unique(np.concatenate(pairs), axis=0)
