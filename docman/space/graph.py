"""The neighbour graph: each document links to its nearest by topic and its nearest by words."""

import numpy as np
import scipy.sparse as sp

from docman.arrays import Floats, Integers, row_blocks
from docman.space.sparse import entry_rows, from_entries
from docman.text.encoding import ranges
from docman.threads import in_threads

BY_WORDS, BY_TOPIC = 12, 5  # neighbours of each kind
TOPIC_WEIGHT = 0.15  # similarities by topic run far higher than those by words, and tell less
PRODUCT_BUDGET = 80_000_000  # multiplications for a whole collection; small ones are compared in full
_BLOCK = 2048  # rows; a row's number within its block takes 11 bits of a sort key
_LEVELS = 1 << 20  # to which a similarity is rounded in a sort key

Links = tuple[Integers, Floats]  # each documents × neighbours: their rows, their similarities


def neighbour_count(documents: int, wanted: int) -> int:
    """Fewer in a handful of documents, which would otherwise all link to one another."""
    return min(wanted, max(1, documents // 10))


def nearest_by_words(terms: sp.csr_array, first: int) -> Links:
    """Neighbours of the rows from `first` on, by their weightiest words.

    Topics blur the rare words that copies, replies and letters from one sender share. The search is
    approximate: each word is looked up only in its champion list, the documents in which it weighs most.
    """
    count = neighbour_count(terms.shape[0], BY_WORDS)
    if first == terms.shape[0]:
        return np.zeros((0, count), np.int32), np.zeros((0, count), np.float32)
    products_per_document = max(256, PRODUCT_BUDGET // terms.shape[0])
    query_terms = min(200, round((products_per_document / 1.5) ** 0.5))
    queries = _largest_per_row(terms[first:] if first else terms, query_terms)
    if first:
        used = np.unique(queries.indices)
        queries, terms = queries[:, used], terms[:, used]
    terms_per_query = max(1, queries.nnz // queries.shape[0])  # fewer than allowed, if the texts are short
    champion_lists = _largest_per_row(terms.T.tocsr(), products_per_document // terms_per_query)

    def search(rows: slice) -> sp.csr_array:
        products = queries[rows] @ champion_lists
        products.data[products.indices == entry_rows(products) + first + rows.start] = 0
        return _largest_in_block(products, count)

    found = sp.vstack(list(in_threads(search, row_blocks(queries.shape[0], _BLOCK // 4))), format="csr")
    # Pad each row to `count` neighbours, with similarities of zero.
    filled = np.arange(count) < np.diff(found.indptr)[:, None]
    rows, similarities = np.zeros(filled.shape, np.int32), np.zeros(filled.shape, np.float32)
    rows[filled], similarities[filled] = found.indices, found.data
    return rows, similarities


def _largest_per_row(matrix: sp.csr_array, count: int) -> sp.csr_array:
    blocks = row_blocks(matrix.shape[0], _BLOCK)
    if not blocks:
        return matrix
    return sp.vstack(
        list(in_threads(lambda rows: _largest_in_block(matrix[rows], count), blocks)), format="csr"
    )


def _largest_in_block(block: sp.csr_array, count: int) -> sp.csr_array:
    """Keep each row's largest values, all in [0, 1], by one sort of keys that hold row, value and column."""
    keys = entry_rows(block).astype(np.int64) * _LEVELS
    keys += ((1 - block.data.clip(0, 1)) * (_LEVELS - 1)).astype(np.int32)
    keys <<= 32
    keys |= block.indices
    keys.sort()
    keys = keys[ranges(block.indptr[:-1], np.minimum(np.diff(block.indptr), count))]
    rows, levels = np.divmod(keys >> 32, _LEVELS)
    return from_entries(rows, keys.astype(np.int32), 1 - levels / (_LEVELS - 1), block.shape)


def both_ways(links: Links, size: int) -> sp.csr_array:
    """The symmetric size × size matrix of the links that start at the last rows."""
    targets, similarities = links
    sources = np.repeat(np.arange(size - len(targets), size, dtype=np.int32), targets.shape[1])
    real = similarities.ravel() > 0
    one_way = from_entries(sources[real], targets.ravel()[real], similarities.ravel()[real], (size, size))
    one_way.sum_duplicates()
    return one_way + one_way.T
