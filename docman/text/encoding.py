"""Turn batches of documents into arrays of word numbers.

A token sequence holds, for each document: its title's words, GAP, its text's words, GAP.
The gaps mark the boundaries, and keep phrases from running across them.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count

import numpy as np
from numpy.typing import NDArray

from docman.text.words import LONGEST_WORD, words

GAP = 0
Tokens = NDArray[np.int32]

_LOWER_OR_SPACE = bytes(
    byte if byte >= 0x80 else ord(chr(byte).lower() if chr(byte).isalnum() else " ") for byte in range(256)
)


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


def encode(titles: Sequence[str], texts: Sequence[str]) -> Encoded:
    """Tokenise documents exactly as `words` does, but many times faster.

    Bytes are split at ASCII separators, and only each distinct chunk goes through the full rules.
    """
    chunk_numbers: defaultdict[bytes, int] = defaultdict(count(GAP + 1).__next__)
    chunks: list[int] = []
    for fields in zip(titles, texts, strict=True):
        for field in fields:
            pieces = field.encode(errors="replace").translate(_LOWER_OR_SPACE).split()
            chunks += map(chunk_numbers.__getitem__, pieces)
            chunks.append(GAP)

    word_numbers: defaultdict[str, int] = defaultdict(count(GAP + 1).__next__, {"": GAP})
    spelled, sizes = [GAP], [1]
    for chunk in chunk_numbers:
        found = [chunk[:LONGEST_WORD].decode()] if chunk.isascii() else words(chunk.decode())
        spelled += map(word_numbers.__getitem__, found)
        sizes.append(len(found))

    sequence = np.fromiter(chunks, np.int32, len(chunks))
    lengths = np.array(sizes)
    starts = np.cumsum(lengths) - lengths
    return Encoded(
        list(word_numbers), np.array(spelled, np.int32)[ranges(starts[sequence], lengths[sequence])]
    )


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
    bounds = document_bounds(tokens)
    return tokens[ranges(bounds[chosen], bounds[chosen + 1] - bounds[chosen])]
