"""Cluster pruning: a query is compared only with the followers of its nearest leaders.

Vectors are dense float32 rows of unit length or all zero. The whole state is two arrays: `leaders`
from `choose_leaders`, and each document's leaders from `attach`. New documents append to the second.

As in Manning, Raghavan and Schütze's *Introduction to Information Retrieval*, each document follows its
`b1` nearest leaders, and each query probes its `b2` nearest.
"""

import math
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from docman.arrays import Floats, Integers, sample, unit_rows
from docman.clustering.kmeans import kmeans
from docman.threads import in_place_of_blas_threads

EXACT_UP_TO = 5000
"""Collections of up to this many documents get one leader, which makes the search exact."""

_FOLLOWERS_PER_LEADER = 300
_CROWDED = 2000  # followers of one leader
_HASHED_DIRECTIONS = 4
_SAMPLE_PER_LEADER = 30  # documents, for the k-means that finds the leaders
_LEADER_ITERATIONS = 6
_LEADERS_IN_ONE_LEVEL = 1500  # more than this get leaders of their own
_QUERIES_AT_ONCE = 250_000  # bounds the memory of the candidates
_QUERIES_FOR_THREADS = 2000  # with fewer, threads cost more than they save
_PRODUCTS_IN_CACHE = 200_000  # a block of this many inner products fits the processor's cache
_ROWS_PER_PRODUCT = 128  # a matrix product of fewer rows is slow


def choose_leaders(
    vectors: Floats, *, method: Literal["k-means", "random"] = "k-means", seed: int = 0
) -> Floats:
    """Unit leaders (count, dimensions): √N of them, and past 90,000 documents one for every 300."""
    if len(vectors) <= EXACT_UP_TO:
        return np.zeros((1, vectors.shape[1]), np.float32)
    count = max(math.isqrt(len(vectors)), len(vectors) // _FOLLOWERS_PER_LEADER)
    return _leaders(vectors, count, method, seed)


def attach(vectors: Floats, leaders: Floats, count: int = 3) -> Integers:
    """Each vector's `count` nearest leaders (rows, count), nearest first; -1 for none, as for a zero vector.

    Many leaders are themselves searched by cluster pruning, through a second level of leaders.
    """
    if len(leaders) > _LEADERS_IN_ONE_LEVEL and len(vectors) > 10 * len(leaders):
        upper_leaders = _leaders(leaders, math.isqrt(len(leaders)), "k-means", seed=0)
        probes = attach(vectors, upper_leaders, 4)
        chosen, similarities = _search(vectors, probes, leaders, attach(leaders, upper_leaders), count)
    else:
        chosen, similarities = _best_products(vectors, leaders, count)
    chosen[np.isinf(similarities)] = -1
    chosen[~vectors.any(axis=1)] = -1
    return chosen


def nearest(
    queries: Floats,
    probes: Integers,
    vectors: Floats,
    attached: Integers,
    count: int = 10,
    *,
    own_rows: Integers | None = None,
) -> tuple[Integers, Floats]:
    """Each query's `count` nearest documents and their similarities, both (queries, count), nearest first.

    `attached` is `attach(vectors, leaders, b1)` and `probes` is `attach(queries, leaders, b2)`.
    `own_rows` gives the row of each query that is itself a document, so that it does not find itself.
    Places with no document of positive similarity hold row 0 and similarity 0.
    """
    rows, similarities = _search(queries, probes, vectors, attached, count, own_rows)
    missing = similarities <= 0
    rows[missing], similarities[missing] = 0, 0
    return rows, similarities


def neighbours(
    vectors: Floats, leaders: Floats, count: int = 10, *, b1: int = 3, b2: int = 4
) -> tuple[Integers, Integers, Floats]:
    """Attach all documents and find their neighbours: `attached` (N, b1), then what `nearest` gives."""
    closest = attach(vectors, leaders, max(b1, b2))
    attached = np.ascontiguousarray(closest[:, :b1])
    everyone = np.arange(len(vectors), dtype=np.int32)
    return attached, *nearest(vectors, closest[:, :b2], vectors, attached, count, own_rows=everyone)


def _leaders(vectors: Floats, count: int, method: str, seed: int) -> Floats:
    random = np.random.default_rng(seed)
    sampled = vectors[sample(len(vectors), _SAMPLE_PER_LEADER * count, random)]
    sampled = sampled[sampled.any(axis=1)]
    if len(sampled) == 0:
        return np.zeros((1, vectors.shape[1]), np.float32)
    if method == "random":
        return sampled[sample(len(sampled), count, random)]
    found = kmeans(sampled, count, seeding="random", restarts=1, iterations=_LEADER_ITERATIONS, seed=seed)
    return unit_rows(found.centres)


def _search(
    queries: Floats,
    probes: Integers,
    vectors: Floats,
    attached: Integers,
    count: int,
    own_rows: Integers | None = None,
) -> tuple[Integers, Floats]:
    """Like `nearest`, but with a similarity of -inf where no document was found."""
    rows = np.empty((len(queries), count), np.int32)
    similarities = np.empty((len(queries), count), np.float32)
    cells = _cells_by_leader(attached, among=np.unique(probes))
    followers = {
        leader: _thinned(its_cells // attached.shape[1], vectors, count + 1)
        for leader, its_cells in cells.items()
    }
    for start in range(0, len(queries), _QUERIES_AT_ONCE):
        part = slice(start, start + _QUERIES_AT_ONCE)
        own = None if own_rows is None else own_rows[part]
        found = _candidates(queries[part], probes[part], vectors, followers, count, own)
        rows[part], similarities[part] = _best_distinct(*found, count)
    return rows, similarities


def _thinned(followers: NDArray[np.intp], vectors: Floats, keep: int) -> NDArray[np.intp]:
    """A crowded leader's followers, with only the first `keep` of those that have all but the same vector.

    No choice of leaders divides copies, so they would all be compared with each other. They are found by
    locality-sensitive hashing: their rounded projections on a few random directions are equal.
    """
    if len(followers) <= _CROWDED:
        return followers
    directions = np.random.default_rng(0).standard_normal((vectors.shape[1], _HASHED_DIRECTIONS), np.float32)
    hashes = np.round(vectors[followers] @ directions, 2)
    order = np.lexsort(hashes.T)
    hashes = hashes[order]
    is_surplus = (hashes[keep:] == hashes[:-keep]).all(axis=1)
    return np.delete(followers, order[keep:][is_surplus])


def _cells_by_leader(table: Integers, among: Integers) -> dict[int, NDArray[np.intp]]:
    """For each of the leaders `among`, the cells that hold it, as ascending indices of the flattened table."""
    cells = np.flatnonzero(np.isin(table, among[among >= 0], kind="table"))
    cells = cells[np.argsort(table.flat[cells], kind="stable")]
    leaders, starts = np.unique(table.flat[cells], return_index=True)
    return dict(zip(leaders.tolist(), np.split(cells, starts)[1:], strict=True))


def _candidates(
    queries: Floats,
    probes: Integers,
    vectors: Floats,
    followers: dict[int, NDArray[np.intp]],
    count: int,
    own_rows: Integers | None,
) -> tuple[Integers, Floats]:
    """The best `count` followers of each probed leader, side by side: (queries, b2 * count)."""
    rows = np.zeros((probes.size, count), np.int32)
    similarities = np.full((probes.size, count), -np.inf, np.float32)
    probe_cells = _cells_by_leader(probes, among=np.fromiter(followers, np.int32))

    def search_followers(leader: int) -> None:
        cells, members = probe_cells[leader], followers[leader]
        asking = cells // probes.shape[1]  # the queries that probe this leader
        excluded = None
        if own_rows is not None:
            own_column = np.searchsorted(members, own_rows[asking]).clip(max=len(members) - 1)
            excluded = np.where(members[own_column] == own_rows[asking], own_column, -1)
        columns, similarities[cells] = _best_products(queries[asking], vectors[members], count, excluded)
        rows[cells] = members[columns]

    if len(queries) >= _QUERIES_FOR_THREADS and len(probe_cells) > 1:
        in_place_of_blas_threads(search_followers, list(probe_cells))
    else:
        for leader in probe_cells:
            search_followers(leader)
    return rows.reshape(len(queries), -1), similarities.reshape(len(queries), -1)


def _best_distinct(rows: Integers, similarities: Floats, count: int) -> tuple[Integers, Floats]:
    """The best candidates of each query, counting once a document that follows several of its leaders."""
    best_rows = np.empty((len(rows), count), np.int32)
    best = np.empty((len(rows), count), np.float32)
    step = max(1, _PRODUCTS_IN_CACHE // rows.shape[1])
    for start in range(0, len(rows), step):
        part = slice(start, start + step)
        block_rows, block = rows[part], similarities[part]
        lines = np.arange(len(block))
        for rank in range(count):
            columns = block.argmax(axis=1)
            best_rows[part, rank], best[part, rank] = block_rows[lines, columns], block[lines, columns]
            np.putmask(block, block_rows == best_rows[part, rank, None], -np.inf)
    return best_rows, best


def _best_products(
    queries: Floats, vectors: Floats, count: int, excluded: NDArray[np.intp] | None = None
) -> tuple[Integers, Floats]:
    """The columns and values of each query's largest inner products, padded with -inf.

    `excluded` gives a column for each query to pass over, or -1.
    """
    columns = np.zeros((len(queries), count), np.int32)
    values = np.full((len(queries), count), -np.inf, np.float32)
    step = max(_ROWS_PER_PRODUCT, _PRODUCTS_IN_CACHE // len(vectors))
    for start in range(0, len(queries), step):
        part = slice(start, start + step)
        products = queries[part] @ vectors.T
        lines = np.arange(len(products))
        if excluded is not None:
            has_own = excluded[part] >= 0
            products[lines[has_own], excluded[part][has_own]] = -np.inf
        # For the few best, repeated argmax over a block in cache is much faster than argpartition.
        for rank in range(min(count, len(vectors))):
            best = products.argmax(axis=1)
            columns[part, rank], values[part, rank] = best, products[lines, best]
            products[lines, best] = -np.inf
    return columns, values
