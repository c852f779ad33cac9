"""Search the vocabulary by spelling: for words that hold a piece, and for words that are nearly the same."""

import re
from collections.abc import Iterable

from docman.search.index import Index
from docman.store import Connection, vocabulary
from docman.text import spans

_SHORTEST_RESPELT = 4
_LONG_WORD = 7  # from here on, a suggestion may differ by two letters
_MOST_RESPELT = 5  # words of one query; with more, it is no slip of the finger


def words_containing(db: Connection, index: Index, piece: str) -> set[str]:
    lines = _word_lines(db, index)
    return {
        lines[lines.rfind("\n", 0, match.start()) + 1 : lines.find("\n", match.end())]
        for match in re.finditer(re.escape(piece), lines)
    }


def words_within(db: Connection, index: Index, word: str, edits: int) -> dict[str, int]:
    """The words that are at most so many edits away, each with its distance. Swapping two letters is one."""
    from rapidfuzz import process
    from rapidfuzz.distance import OSA

    words = index.memoize("words", lambda: _word_lines(db, index).split())
    found = process.extract(word, words, scorer=OSA.distance, score_cutoff=edits, limit=None)
    return {near: int(distance) for near, distance, _ in found}


def respelt(db: Connection, index: Index, query: str, unknown: Iterable[str]) -> str | None:
    """The query with each unknown word replaced by the likeliest one of the collection; None if none is."""
    misspelt = [word for word in unknown if len(word) >= _SHORTEST_RESPELT and word.isalpha()]
    likeliest = {word: _likeliest(db, index, word) for word in misspelt[:_MOST_RESPELT]}
    suggestion = query
    for word, start, end in reversed(list(spans(query)) if likeliest else []):
        if replacement := likeliest.get(word):
            suggestion = suggestion[:start] + replacement + suggestion[end:]
    return suggestion if suggestion != query else None


def _likeliest(db: Connection, index: Index, word: str) -> str | None:
    """The nearest word, and among equally near ones the commonest."""
    distances = words_within(db, index, word, 2 if len(word) >= _LONG_WORD else 1)
    counts = index.postings(db).document_frequencies(vocabulary.ids_of(db, list(distances)))
    ranked = [(distances[near], -count, near) for near, count in zip(distances, counts, strict=True) if count]
    return min(ranked)[2] if ranked else None


def _word_lines(db: Connection, index: Index) -> str:
    return index.memoize("word lines", lambda: vocabulary.as_lines(db))
