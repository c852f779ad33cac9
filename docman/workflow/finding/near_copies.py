"""Near-copies: documents that have nearly all their distinct words in common.

Two ways lead to candidates: the search index for one document, and MinHash for the whole collection.
Either way, the overlap is then counted exactly. Nothing here labels or merges.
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

_FEW_CANDIDATES = 4
_MORE_WORDS = 8
_ROUNDS = 4
# At an overlap of 0.8, a pair agrees in one of the bands 98.5 times in 100.
_BANDS, _BAND_WIDTH = 8, 4
# How far below the overlap the share of agreeing hashes may fall by chance.
_CHANCE = 0.25


def of_document(workspace: Workspace, id: str, limit: int | None) -> list[NearCopy]:
    check_limit(limit)
    least = workspace.config.near_copies.min_overlap
    with workspace.database.read() as db:
        index = workspace.indexes.index(db)
        (slot,) = documents.slots_of(db, documents.keys_of(db, [str(id)]))
        ((_, words),) = _word_sets(db, index, np.array([slot]))
        candidates = _sharing_rare_words(index, words, least)
        others = _word_sets(db, index, candidates[candidates != slot])
        overlaps = {other: share for other, its in others if (share := _overlap(words, its)) >= least}
        return _shown(db, dict(sorted(overlaps.items(), key=lambda pair: -pair[1])[:limit]))


def groups(workspace: Workspace, limit: int | None) -> list[list[NearCopy]]:
    """The largest groups first. Each starts with its oldest member, and every other is near that one."""
    check_limit(limit)
    least = workspace.config.near_copies.min_overlap
    with workspace.database.read() as db:
        index = workspace.indexes.index(db)
        pairs = _alike_pairs(_signatures(db, index), least)
        words = dict(_word_sets(db, index, np.unique(pairs)))
        found: dict[int, dict[int, float]] = {}
        leaders: dict[int, int] = {}
        for later, earlier in pairs.tolist():
            leader = leaders.get(earlier, earlier)
            if later not in leaders and (share := _overlap(words[leader], words[later])) >= least:
                leaders[later] = leader
                found.setdefault(leader, {leader: 1.0})[later] = share
        return [_shown(db, group) for group in sorted(found.values(), key=len, reverse=True)[:limit]]


def _shown(db: Connection, overlaps: dict[int, float]) -> list[NearCopy]:
    shown = documents.shown(db, "slot", overlaps, 0)
    return [NearCopy(shown[slot].id, shown[slot].title, share) for slot, share in overlaps.items()]


def _overlap(one: Tokens, other: Tokens) -> float:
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
            yield slot, np.unique(tokens[bounds[slot - first] : bounds[slot - first + 1]])[1:]  # without GAP


def _sharing_rare_words(index: Index, words: Tokens, least: float) -> Slots:
    """Every near-copy and few others: a near-copy lacks at most `spare` of the words, whichever are tried."""
    spare = math.floor((1 - least) * len(words) + 1e-9)
    rarest_first = words[np.argsort(index.holders(words), kind="stable")]
    found, tried, candidates = np.zeros(0, np.intp), 0, np.zeros(0, np.intp)
    for _ in range(_ROUNDS):
        chosen = rarest_first[tried : max(tried, spare) + max(_MORE_WORDS, spare // 4)]
        found = np.concatenate([found, index.postings(chosen)[0]])
        tried += len(chosen)
        slots, hits = np.unique(found, return_counts=True)
        candidates = slots[(hits >= tried - spare) & index.alive[slots]]
        if len(candidates) <= _FEW_CANDIDATES:
            break
    return candidates


def _signatures(db: Connection, index: Index) -> NDArray[np.uint32]:
    """For each slot, the greatest of its words under each of several hashes; zeros if it has no words."""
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


def _alike_pairs(signatures: NDArray[np.uint32], least: float) -> NDArray[np.intp]:
    """Sorted (later, earlier) slots. Sorting by a band brings alike ones together, so a few pairs a slot do."""
    slots = np.flatnonzero(signatures.any(axis=1))
    mixers = np.random.default_rng(1).integers(1 << 63, size=_BAND_WIDTH, dtype=np.uint64)
    keys = [
        signatures[slots, band * _BAND_WIDTH : (band + 1) * _BAND_WIDTH] @ mixers for band in range(_BANDS)
    ]
    pairs = [np.zeros((0, 2), np.intp)]
    for band, key in enumerate(keys):
        order = np.lexsort((keys[band - 1], key))
        at = np.flatnonzero(key[order[1:]] == key[order[:-1]])
        later, earlier = slots[order[at + 1]], slots[order[at]]
        alike = (signatures[later] == signatures[earlier]).mean(axis=1) >= least - _CHANCE
        pairs.append(np.sort(np.column_stack([later, earlier])[alike])[:, ::-1])
    return np.unique(np.concatenate(pairs), axis=0)
