"""The parts of a space that only some commands need, and that are therefore built on first use."""

from collections.abc import Callable, Iterable, Iterator
from itertools import tee

import numpy as np

from docman.arrays import Arrays, Floats, unit_rows
from docman.space import pairs
from docman.space.space import Space
from docman.space.sparse import pack
from docman.text import Tokens
from docman.threads import in_threads

CONTEXT_STRENGTH = 0.8  # the neighbours' share in each step of smoothing
CONTEXT_HOPS = 6
_HELD_ENTRIES = 15_000_000  # above this many term entries, counting pairs twice bounds the memory

TokensOf = Callable[[slice], Iterable[Tokens]]  # the documents in some rows, in batches
# Given a space and the number of rows that the part has already, the pieces to append for all the others.
Builder = Callable[[Space, TokensOf, int], Iterator[Arrays]]


def _pairs(space: Space, tokens_of: TokensOf, first: int) -> Iterator[Arrays]:
    if first:
        yield from (pack("pairs", space.embed_pairs(tokens)) for tokens in tokens_of(slice(first, None)))
        return
    # Pairs are hashed into 2**bits columns: about 16 for each term entry, so that few collide.
    bits = min(25, max(12, (16 * space.terms.nnz).bit_length()))

    def count() -> Iterable[pairs.PairCounts]:
        return in_threads(
            lambda tokens: pairs.count_stems_and_pairs(space.features, tokens, bits), tokens_of(slice(None))
        )

    first_pass, second_pass = tee(count()) if space.terms.nnz < _HELD_ENTRIES else (count(), count())
    fitted = pairs.fit(first_pass, space.features, bits)
    yield fitted
    yield from (pack("pairs", block) for block in in_threads(pairs.PairWeighting(fitted).weigh, second_pass))


def _context(space: Space, tokens_of: TokensOf, first: int) -> Iterator[Arrays]:
    """Topic vectors smoothed over the neighbour graph. Later documents take one step from their neighbours."""
    if first:
        around = space.graph[first:, :first] @ space.part("context")["context"]
        blended = (1 - CONTEXT_STRENGTH) * space.topics[first:] + CONTEXT_STRENGTH * around
        yield {"context": unit_rows(blended)}
        return

    def smooth(columns: Floats) -> Floats:
        return space.smooth(np.ascontiguousarray(columns), CONTEXT_STRENGTH, CONTEXT_HOPS)

    # Narrow bands of columns fit the processor's cache, and can go to different threads.
    bands = np.array_split(space.topics, 1 + space.topics.shape[1] // 33, axis=1)
    yield {"context": unit_rows(np.hstack(list(in_threads(smooth, bands))))}


BUILDERS: dict[str, Builder] = {"pairs": _pairs, "context": _context}
TASKS = {"pairs": "Learning word pairs", "context": "Learning from neighbours"}
