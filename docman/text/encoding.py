"""Turn batches of documents into arrays of word numbers.

A token sequence holds, for each document: its title's words, GAP, its text's words, GAP.
The gaps mark the boundaries, and keep phrases from running across them.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, count

import numpy as np
from numpy.typing import NDArray

from docman.text.chunks import ChunkNumbers
from docman.text.words import LONGEST_WORD, words

GAP = 0
Tokens = NDArray[np.int32]

_GAP_CHUNK = b"\xff"  # UTF-8 never has this byte
_BYTES_AT_ONCE = 1 << 21  # few enough for the arrays to stay in the processor's cache


@dataclass(frozen=True)
class Encoded:
    """A token sequence whose numbers index `words`; `words[GAP]` is empty."""

    words: list[str]
    tokens: Tokens

    def select(self, documents: Sequence[int]) -> "Encoded":
        """The given documents alone, in the given order, without the words of the others."""
        tokens = select_documents(self.tokens, np.asarray(documents, dtype=np.intp))
        used = np.bincount(tokens, minlength=1) > 0
        used[GAP] = True
        numbers = np.cumsum(used, dtype=np.int32) - 1
        return Encoded([self.words[at] for at in np.flatnonzero(used).tolist()], numbers[tokens])


def join(batches: Sequence[Encoded]) -> Encoded:
    """The documents of several batches, in order, as one."""
    numbers = _word_numbers()
    pieces = [np.zeros(0, np.int32)]
    for batch in batches:
        renumbered = np.fromiter(map(numbers.__getitem__, batch.words), np.int32)
        pieces.append(renumbered[batch.tokens])
    return Encoded(list(numbers), np.concatenate(pieces))


def encode(titles: Sequence[str], texts: Sequence[str]) -> Encoded:
    """Tokenise documents exactly as `words` does, but many times faster.

    Bytes are split at ASCII separators, and only each distinct chunk goes through the full rules.
    """
    chunks = ChunkNumbers()
    fields = (field for pair in zip(titles, texts, strict=True) for field in pair)
    chunk_sequences = [chunks.split(data) for data in _utf8_batches(fields)]

    # A chunk can stand for no word or for several. Lay out the word numbers of all distinct chunks end to end.
    words_by_chunk = list(map(_words_of, chunks.numbers))
    numbers = _word_numbers()
    expansions = np.fromiter(map(numbers.__getitem__, chain.from_iterable(words_by_chunk)), np.int32)
    sizes = np.fromiter(map(len, words_by_chunk), np.intp, len(words_by_chunk))
    starts = np.cumsum(sizes) - sizes

    tokens = [expansions.take(ranges(starts.take(found), sizes.take(found))) for found in chunk_sequences]
    return Encoded(list(numbers), np.concatenate(tokens))


def _word_numbers() -> defaultdict[str, int]:
    """A mapping that gives each new word the next number."""
    return defaultdict(count(GAP + 1).__next__, {"": GAP})


def _words_of(chunk: bytes) -> Sequence[str]:
    if chunk.isascii():
        return (chunk[:LONGEST_WORD].decode(),)
    return ("",) if chunk == _GAP_CHUNK else words(chunk.decode())


def _utf8_batches(fields: Iterable[str]) -> Iterator[bytes]:
    """The fields in UTF-8, each followed by a gap, a few at a time."""
    parts: list[bytes] = []
    size = 0
    for field in fields:
        parts += field.encode(errors="replace"), _GAP_CHUNK
        size += len(field)
        if size > _BYTES_AT_ONCE:
            yield b" ".join(parts)
            parts, size = [], 0
    yield b" ".join(parts)


def ranges(starts: NDArray[np.integer], lengths: NDArray[np.integer]) -> NDArray[np.intp]:
    """The concatenation of `arange(start, start + length)` for each pair."""
    ends = np.cumsum(lengths)
    places = np.arange(ends[-1] if len(ends) else 0)
    places += np.repeat(starts - (ends - lengths), lengths)
    return places


def field_bounds(tokens: Tokens) -> NDArray[np.intp]:
    """Where each title and each text starts, and where the last text ends: 2 × documents + 1 offsets."""
    return np.concatenate([[0], np.flatnonzero(tokens == GAP) + 1])


def document_bounds(tokens: Tokens) -> NDArray[np.intp]:
    """Where each document starts, and where the last one ends."""
    return field_bounds(tokens)[::2]


def select_documents(tokens: Tokens, chosen: NDArray[np.integer]) -> Tokens:
    """The token sequence of the chosen documents, which are numbered from 0."""
    bounds = document_bounds(tokens)
    return tokens[ranges(bounds[chosen], bounds[chosen + 1] - bounds[chosen])]
