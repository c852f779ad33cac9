"""The parts of a space that only some commands need, and that are therefore built on first use."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import tee
from typing import NamedTuple, Protocol

import numpy as np
import scipy.sparse as sp

from docman.arrays import Arrays, Floats, Matrix, row_blocks, stride, unit_rows
from docman.space import form, meaning, metadata, pairs
from docman.space.space import CONTEXT_SMOOTHING, MEANING_SMOOTHING, Smoothing, Space
from docman.space.sparse import pack
from docman.store.beginnings import Beginning, Provenance
from docman.text import Tokens
from docman.threads import in_threads

_HELD_ENTRIES = 15_000_000  # above this many term entries, counting pairs twice bounds the memory
_SAMPLE = 6000  # documents, to which the views of form and metadata are fitted
_BATCH = 1000


class Source(Protocol):
    """Reads the documents in some rows of a space."""

    def tokens(self, rows: slice) -> Iterable[Tokens]:
        """In batches."""

    def beginnings(self, rows: slice) -> Sequence[Beginning]: ...

    def provenances(self, rows: slice) -> Sequence[Provenance]: ...

    def spell(self, word_ids: Sequence[int]) -> Sequence[str]: ...


class Part(NamedTuple):
    # Given a space and the number of rows that the part has already, the pieces to append for all the others.
    build: Callable[[Space, Source, int], Iterator[Arrays]]
    task: str  # for the progress bar
    matrices: tuple[str, ...]  # with a row for each document, which a removal must erase


def _pairs(space: Space, source: Source, first: int) -> Iterator[Arrays]:
    if first:
        yield from (pack("pairs", space.embed_pairs(tokens)) for tokens in source.tokens(slice(first, None)))
        return
    # Pairs are hashed into 2**bits columns: about 16 for each term entry, so that few collide.
    bits = min(25, max(12, (16 * space.terms.nnz).bit_length()))

    def count() -> Iterable[pairs.PairCounts]:
        batches = source.tokens(slice(None))
        return in_threads(lambda tokens: pairs.count_stems_and_pairs(space.features, tokens, bits), batches)

    first_pass, second_pass = tee(count()) if space.terms.nnz < _HELD_ENTRIES else (count(), count())
    fitted = pairs.fit(first_pass, space.features, bits)
    yield fitted
    yield from (pack("pairs", block) for block in in_threads(pairs.PairWeighting(fitted).weigh, second_pass))


def _context(space: Space, source: Source, first: int) -> Iterator[Arrays]:
    yield from _smoothed(space, "context", space.topics[first:].copy(), CONTEXT_SMOOTHING)


def _meaning(space: Space, source: Source, first: int) -> Iterator[Arrays]:
    if first:
        fitted = dict(space.part("meaning"))
    else:
        columns = space.projection.columns
        fitted = meaning.fit(space.terms, columns, source.spell(space.term_words[columns].tolist()))
        yield fitted
    own = meaning.Meaning(fitted).of_terms(space.terms[first:] if first else space.terms)
    yield from _smoothed(space, "meaning", own, MEANING_SMOOTHING)


def _smoothed(space: Space, name: str, vectors: Floats, smoothing: Smoothing) -> Iterator[Arrays]:
    """The last rows' vectors, smoothed over the neighbour graph. `vectors` is overwritten."""
    first = len(space) - len(vectors)
    if first:
        neighbours = space.graph[first:, :first] @ space.part(name)[name]
        yield {name: smoothing.blend(vectors, neighbours)}
        return

    def smooth(band: Floats) -> None:
        band[:] = space.smooth(np.ascontiguousarray(band), *smoothing)

    # Narrow bands of columns fit the processor's cache, and can go to different threads.
    list(in_threads(smooth, np.array_split(vectors, 1 + vectors.shape[1] // 33, axis=1)))
    for rows in _batches(0, len(vectors), 100 * _BATCH):
        yield {name: unit_rows(vectors[rows])}


def _form(space: Space, source: Source, first: int) -> Iterator[Arrays]:
    if first:
        fitted = dict(space.part("form"))
    else:
        counts = form.count(source.beginnings(stride(len(space), _SAMPLE)))
        yield (fitted := form.fit(counts))
        if len(counts.proportions) == len(space):  # the sample was everything
            yield _packed(form.views(counts, fitted))
            return
    batches = map(source.beginnings, _batches(first, len(space), _BATCH))
    yield from in_threads(lambda batch: _packed(form.views(form.count(batch), fitted)), batches)


def _metadata(space: Space, source: Source, first: int) -> Iterator[Arrays]:
    if first:
        fitted = dict(space.part("metadata"))
    else:
        yield (fitted := metadata.fit(metadata.count(source.provenances(stride(len(space), _SAMPLE)))))
    for rows in _batches(first, len(space), 10 * _BATCH):
        yield _packed(metadata.views(metadata.count(source.provenances(rows)), fitted))


def _batches(first: int, end: int, size: int) -> list[slice]:
    """At least one, so that even an empty collection gets its arrays."""
    blocks = row_blocks(end - first, size) or [slice(0, 0)]
    return [slice(first + block.start, first + block.stop) for block in blocks]


def _packed(views: Mapping[str, Matrix]) -> Arrays:
    arrays: Arrays = {}
    for name, matrix in views.items():
        arrays |= pack(name, matrix) if sp.issparse(matrix) else {name: matrix}
    return arrays


PARTS = {
    "pairs": Part(_pairs, "Learning word pairs", ("pairs",)),
    "context": Part(_context, "Learning from neighbours", ("context",)),
    "meaning": Part(_meaning, "Looking up what words mean", ("meaning",)),
    "form": Part(_form, "Learning how documents look", ("opening", "form", "proportions")),
    "metadata": Part(_metadata, "Learning senders and folders", ("sender", "place")),
}
