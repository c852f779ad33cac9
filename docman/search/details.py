"""The index of the details that a plain query looks at besides the text: sender, authors, file name and so on.

Their words are not in the store's vocabulary, which the learner shares. So each segment is a positional index
over a vocabulary of its own, with every value as one text. It adds two arrays: `words` and `stems`, in UTF-8,
by id, and in the order of the stems.
"""

from collections.abc import Iterable
from fnmatch import filter as matching
from functools import partial
from typing import Any

import numpy as np

from docman.arrays import Arrays
from docman.search.positions import Ids, Positions, index_positions
from docman.search.segment_cache import Part, Segment
from docman.store import Connection, details
from docman.store.details import Details
from docman.text import encode
from docman.text.languages import stems

SEARCHED_FIELDS = frozenset(
    {"from", "sender", "attached_from", "author", "authors", "doi", "keywords", "attachments"}
)
_WORD_BYTES = 48  # longer words are cut here


def details_part(language: str) -> Part:
    return Part(f"details_{language}", "Indexing for search", _read, partial(_build, language=language))


def _read(db: Connection, segment: Segment) -> list[Details]:
    return details.in_slots(db, segment.slots)


def _build(documents: list[Details], slots: range, language: str) -> Arrays:
    values = [(document.slot, value) for document in documents for value in _values(document)]
    if not values:
        return {}
    encoded = encode([""] * len(values), [value for _, value in values])
    stemmed = _as_bytes(stems(encoded.words, language))
    by_stem = np.argsort(stemmed, kind="stable")  # the gap is empty, so it stays first
    new_ids = np.argsort(by_stem).astype(np.int32)
    arrays = index_positions(new_ids[encoded.tokens], np.array([slot for slot, _ in values]))
    return arrays | {"words": _as_bytes(encoded.words)[by_stem], "stems": stemmed[by_stem]}


def _values(document: Details) -> Iterable[str]:
    if document.file_name:
        yield document.file_name
    for name, value in document.metadata.items():
        if value is not None and name.lower() in SEARCHED_FIELDS:
            yield from map(str, value if isinstance(value, list) else [value])


def _as_bytes(words: Iterable[str]) -> Any:
    return np.array([word.encode()[:_WORD_BYTES] for word in words], np.bytes_)


class DetailPositions(Positions):
    def ids_by_stem(self, wanted: Iterable[str]) -> Ids:
        known = self.arrays["stems"]
        ids: list[int] = []
        for stem in wanted:
            key = stem.encode()[:_WORD_BYTES]
            if len(key) <= known.itemsize:  # a longer one would make NumPy widen the whole array
                ids += range(known.searchsorted(key), known.searchsorted(key, "right"))
        return np.array(ids, np.int32)

    def ids_by_pattern(self, pattern: str) -> Ids:
        words = self.arrays["words"]
        longest_piece = max(pattern.replace("?", "*").split("*"), key=len).encode()
        candidates = np.flatnonzero(np.strings.find(words, longest_piece) >= 0).tolist()
        ids = {words[id].decode(errors="ignore"): id for id in candidates if id}
        return np.array([ids[word] for word in matching(ids, pattern)], np.int32)
