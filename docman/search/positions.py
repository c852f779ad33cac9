"""The positional index, for phrases and distances: where each word stands, and which word stands where.

A segment is these arrays:

    tokens     the token sequence, as in `text.encoding`
    bounds     where each title and each text starts in it
    slots      the document of each pair of title and text
    offsets    by word id, where its places start in `places`; and where the last ones end
    places     positions in `tokens`, by word
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from docman.arrays import Arrays, Integers
from docman.search.segment_cache import Part
from docman.text import GAP, Tokens
from docman.text.encoding import field_bounds, ranges

Ids = NDArray[np.int32]

_FEW_WORDS = 8  # up to here, a step for each word is faster than one step for all


def index_positions(tokens: Tokens, slots: Integers) -> Arrays:
    pairs = tokens.astype(np.int64)
    pairs <<= 32
    pairs |= np.arange(len(tokens), dtype=np.int32)
    pairs.sort()  # far faster than an argsort
    return {
        "tokens": tokens,
        "bounds": field_bounds(tokens).astype(np.int32),
        "slots": slots.astype(np.int32),
        "offsets": np.concatenate([[0], np.cumsum(np.bincount(tokens))]).astype(np.int32),
        "places": pairs.astype(np.int32),
    }


POSITIONS = Part(
    "positions",
    "Indexing for phrases",
    read=lambda db, segment: segment.token_batches(db),
    build=lambda batches, slots: index_positions(np.concatenate(batches), np.array(slots)),
)


class Spans(NamedTuple):
    """The first and the last position of each match."""

    starts: Integers
    ends: Integers

    @staticmethod
    def union(parts: Sequence["Spans"]) -> "Spans":
        nothing = np.zeros(0, np.int32)
        return Spans(
            np.concatenate([nothing, *(part.starts for part in parts)]),
            np.concatenate([nothing, *(part.ends for part in parts)]),
        )


class Positions:
    """One segment of a positional index."""

    def __init__(self, arrays: Arrays) -> None:
        self.arrays = arrays
        self._tokens, self._offsets = arrays["tokens"], arrays["offsets"]

    def places(self, words: Ids) -> Integers:
        """Where any of these words stands."""
        starts, ends = self._lists(words)
        places: Integers = self.arrays["places"]
        if 0 < len(words) <= _FEW_WORDS:
            return np.concatenate([places[start:end] for start, end in zip(starts, ends, strict=True)])
        return places[ranges(starts, ends - starts)]

    def phrase(self, terms: Sequence[Ids], slop: int = 1) -> Spans:
        """Where one word of each term stands, each at most `slop` places after the one before."""
        rarest = min(range(len(terms)), key=lambda number: self._count(terms[number]))
        starts = ends = self.places(terms[rarest])
        # Grow the rarest term's matches to the right, and then to the left.
        for words in terms[rarest + 1 :]:
            ends, starts = self._extended(ends, starts, words, 1, slop)
        for words in reversed(terms[:rarest]):
            starts, ends = self._extended(starts, ends, words, -1, slop)
        return Spans(starts, ends)

    def spelling(self, text: str, pieces: dict[int, str]) -> Spans:
        """Where consecutive words, out of `pieces` by id, spell a text when joined."""
        # Dynamic programming: by number of characters, the spans that spell so many of them.
        spelled: dict[int, list[Spans]] = {}
        for id, piece in pieces.items():
            if text.startswith(piece):
                places = self.places(np.array([id], np.int32))
                spelled[len(piece)] = [Spans(places, places)]
        for length in range(1, len(text)):
            starts, ends = Spans.union(spelled.get(length, []))
            following = self._tokens[ends + 1]
            for id, piece in pieces.items() if len(ends) else ():
                if text.startswith(piece, length):
                    fits = following == id
                    spelled.setdefault(length + len(piece), []).append(Spans(starts[fits], ends[fits] + 1))
        return Spans.union(spelled.get(len(text), []))

    def followed_by(self, first: Spans, second: Spans, distance: int) -> list[Spans]:
        """Each first match joined with the next second one, if that is near and in the same title or text."""
        if not len(second.starts):
            return []
        order = np.argsort(second.starts)
        following = order.take(second.starts[order].searchsorted(first.ends, "right"), mode="clip")
        gaps = second.starts[following] - first.ends
        joined = Spans(first.starts, second.ends[following])
        fits = (gaps > 0) & (gaps <= distance) & (self.fields(joined.starts) == self.fields(joined.ends))
        return [Spans(joined.starts[fits], joined.ends[fits])]

    def fields(self, places: Integers) -> Integers:
        """The number of the title or text at each place. Titles are even."""
        return np.asarray(self.arrays["bounds"].searchsorted(places, "right") - 1)

    def words_in(self, spans: Spans) -> list[int]:
        return np.unique(self._tokens[ranges(spans.starts, spans.ends - spans.starts + 1)]).tolist()  # type: ignore[no-any-return]

    def _lists(self, words: Ids) -> tuple[Integers, Integers]:
        # A word that came after this segment was built gets an empty list.
        return self._offsets.take(words, mode="clip"), self._offsets.take(words + 1, mode="clip")

    def _count(self, words: Ids) -> int:
        starts, ends = self._lists(words)
        return int((ends - starts).sum())

    def _extended(
        self, edges: Integers, anchors: Integers, words: Ids, step: int, slop: int
    ) -> tuple[Integers, Integers]:
        """The matches that go on from their `edges` to one of the words: their new edges and other ends."""
        found_edges, found_anchors = [], []
        for remaining in reversed(range(slop)):
            edges = edges + step
            # Position -1 is the last gap, as good as one before the first.
            neighbours = self._tokens.take(edges)
            fits = _is_among(neighbours, words)
            found_edges.append(edges[fits])
            found_anchors.append(anchors[fits])
            if remaining:
                in_field = neighbours != GAP
                edges, anchors = edges[in_field], anchors[in_field]
        if slop == 1:
            return found_edges[0], found_anchors[0]
        # Several ways to one place count once, or their number would multiply with every word.
        edges, first = np.unique(np.concatenate(found_edges), return_index=True)
        return edges, np.concatenate(found_anchors)[first]


def _is_among(tokens: Tokens, words: Ids) -> NDArray[np.bool_]:
    if len(words) > 4 * _FEW_WORDS:
        return np.isin(tokens, words)
    return np.asarray((words[:, None] == tokens).any(axis=0))
