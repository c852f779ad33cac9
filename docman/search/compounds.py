"""Find a word inside the compounds of German and its kin: Rechnung in Stromrechnung."""

from collections.abc import Iterator

import numpy as np

from docman.arrays import Integers, Mask
from docman.search.index import Index
from docman.search.spelling import words_containing
from docman.store import Connection, vocabulary
from docman.text import GAP
from docman.text.affixes import COMPOUNDING_LANGUAGES
from docman.text.languages import NO_STEMMING, all_function_words, function_words, stems

_SHORTEST_PART = 3
_LONGEST_ENDING = 3  # what follows a stem is an inflection up to here, and another part beyond
_SHORT_PART = 4  # a part up to this long turns up in other words by chance, as Eis does in Preis
_ENDINGS = ("", "e", "en", "er", "ern", "es", "n", "s")  # also those that link two parts
_SMALL_COLLECTION = 50_000  # words of text; with fewer, a compound's other part may well not occur by itself
_LONG_COMPOUND = 10
_ENGLISH_MARKERS = ("the", "and", "with", "this", "that", "your", "from")


def compounding_documents(db: Connection, index: Index) -> Mask | None:
    """For each slot, whether its language writes compounds as one word; None if no document's does.

    In English, a word inside another is mostly an accident: port, report, support.
    """
    return index.memoize("compounding documents", lambda: _compounding_documents(db, index))


def _compounding_documents(db: Connection, index: Index) -> Mask | None:
    def distinct_words_held(words: list[str]) -> Integers:
        ids = vocabulary.ids_of(db, words)
        slots, counts = index.postings(db).of(ids[ids != GAP], (0, 1))
        return np.bincount(slots[counts > 0], minlength=len(index.alive))

    language = index.revision.language
    if language == NO_STEMMING:
        return None
    is_compounding = language in COMPOUNDING_LANGUAGES
    theirs = frozenset().union(*map(function_words, COMPOUNDING_LANGUAGES))
    others = frozenset().union(
        *map(function_words, ("english", "french", "spanish", "italian", "portuguese"))
    )
    evidence = distinct_words_held([word for word in theirs - others if len(word) > 2])
    if not is_compounding and not (evidence > 1).any():
        return None
    lead = evidence - distinct_words_held(list(_ENGLISH_MARKERS))
    # A text without function words, such as a receipt, is taken to be in the collection's language.
    mask = lead >= (0 if is_compounding else 2)
    return mask if mask.any() else None


def compounds_of(db: Connection, index: Index, word: str) -> dict[int, str]:
    """The collection's compounds that have this word as a part, by id."""
    if len(word) < _SHORTEST_PART or not word.isalpha() or word in all_function_words():
        return {}
    language = index.revision.language
    (stem,) = stems([word], language if language in COMPOUNDING_LANGUAGES else "german")
    parts = {word, stem} if len(stem) >= _SHORT_PART and word.startswith(stem) else {word}

    found: set[str] = set()
    for part in parts:
        candidates = [one for one in words_containing(db, index, part) if _could_be_compound(one, part)]
        found.update(candidates if len(part) > _SHORT_PART else _confirmed(db, index, candidates, part))
    return dict(zip(vocabulary.ids_of(db, list(found)).tolist(), found, strict=True))


def _could_be_compound(word: str, part: str) -> bool:
    before, _, after = word.partition(part)
    has_other_part = len(before) >= _SHORTEST_PART if before else len(after) > _LONGEST_ENDING
    return has_other_part and word.isalpha()


def _confirmed(db: Connection, index: Index, candidates: list[str], part: str) -> Iterator[str]:
    """The candidates whose other parts are words of the collection."""
    splits = []
    for candidate in candidates:
        before, _, after = candidate.partition(part)
        rests = [after.removeprefix(link) for link in _ENDINGS if after.startswith(link)]
        splits.append((candidate, before, [rest for rest in rests if not 0 < len(rest) <= _LONGEST_ENDING]))
    others = list({other for _, before, rests in splits for other in (before, *rests)})
    forms = vocabulary.forms(db, others, index.revision.language)
    known = {"", *(other for other, found in zip(others, forms, strict=True) if found)}

    is_small = index.revision.tokens < _SMALL_COLLECTION
    for candidate, before, rests in splits:
        is_at_edge = candidate.startswith(part) or candidate.endswith(part)
        if (before in known and known.intersection(rests)) or (
            is_small and is_at_edge and len(candidate) >= _LONG_COMPOUND
        ):
            yield candidate
