"""Find a word inside the compounds of German and its kin: Rechnung in Stromrechnung."""

import numpy as np

from docman.arrays import Mask
from docman.search.index import Index
from docman.search.spelling import words_containing
from docman.store import Connection, vocabulary
from docman.text import GAP
from docman.text.affixes import COMPOUNDING_LANGUAGES
from docman.text.languages import NO_STEMMING, all_function_words, function_words, stems

_SHORTEST_PART = 3
_LONGEST_ENDING = 3  # what follows a stem is an inflection up to here, and another part beyond
# A short word turns up in others by chance, as Eis does in Preis. It needs a long compound or a known rest.
_SHORT_WORD, _LONG_COMPOUND = 4, 10
_ENGLISH_MARKERS = ("the", "and", "with", "this", "that", "your", "from")


def compounding_documents(db: Connection, index: Index) -> Mask | None:
    """For each slot, whether its language writes compounds as one word; None if no document's does.

    In English, a word inside another is mostly an accident: port, report, support.
    """
    return index.memoize("compounding documents", lambda: _compounding_documents(db, index))


def _compounding_documents(db: Connection, index: Index) -> Mask | None:
    def distinct_words_held(words: list[str]) -> np.ndarray:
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
    part = stem if len(stem) >= _SHORT_WORD and word.startswith(stem) else word

    rests = {}
    for candidate in words_containing(db, index, part):
        before, _, after = candidate.partition(part)
        after = after if len(after) > _LONGEST_ENDING else ""
        if (before or after) and not 0 < len(before) < _SHORTEST_PART and candidate.isalpha():
            rests[candidate] = before or after
    if len(word) <= _SHORT_WORD:
        known = vocabulary.forms(db, list(rests.values()), language)
        rests = {
            candidate: rest
            for (candidate, rest), forms in zip(rests.items(), known, strict=True)
            if forms or len(candidate) >= _LONG_COMPOUND
        }
    return dict(zip(vocabulary.ids_of(db, list(rests)).tolist(), rests, strict=True))
