"""Which words of the collection each term of a query stands for."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from docman.search import spelling
from docman.search.details import DetailPositions
from docman.search.index import Index
from docman.search.positions import Ids
from docman.store import Connection, vocabulary
from docman.text import GAP, is_unspaced
from docman.text.affixes import HANGUL, affixed_forms, is_korean, korean_bases
from docman.text.languages import stems

_LONGEST_CODE = 40


class Forms(NamedTuple):
    """The words that a term stands for."""

    term: str  # a folded word, or a pattern
    words: dict[int, str]  # those in the vocabulary, by id

    @property
    def ids(self) -> Ids:
        return np.fromiter(self.words, np.int32, len(self.words))

    def ids_among(self, details: DetailPositions, language: str) -> Ids:
        if _is_pattern(self.term):
            return details.ids_by_pattern(self.term)
        spellings = [self.term, *affixed_forms(self.term), *self.words.values()]
        return details.ids_by_stem(set(stems(spellings, language)))


class Terms:
    """Looks up the terms of one query."""

    def __init__(self, db: Connection, index: Index, expected: Iterable[str]) -> None:
        self._db, self._index, self._language = db, index, index.revision.language
        # One SQL statement for all the terms costs little more than one for each.
        words = list(expected)
        self._inflections = dict(zip(words, vocabulary.forms(db, words, self._language), strict=True))

    def forms(self, term: str, edits: int = 0) -> Forms:
        if edits:
            return Forms(
                term, self._inflected([term, *spelling.words_within(self._db, self._index, term, edits)])
            )
        # A question mark after a word is punctuation if the collection has that word.
        if term.endswith("?") and not _is_pattern(term[:-1]) and (bare := self.forms(term[:-1])).words:
            return bare
        if len(term) == 1 and is_unspaced(term):  # the index holds character bigrams
            term = f"*{term}*"
        if _is_pattern(term):
            return Forms(term, vocabulary.like(self._db, term))
        return Forms(term, self._inflected([term, *affixed_forms(term)]) | self._inside_korean_words(term))

    def pieces(self, code: str) -> dict[int, str]:
        """The words that are a piece of this one, by id."""
        pieces = list({code[start:end] for end in range(len(code) + 1) for start in range(end)})
        ids = vocabulary.ids_of(self._db, pieces).tolist()
        return {id: piece for id, piece in zip(ids, pieces, strict=True) if id != GAP}

    def _inflected(self, words: list[str]) -> dict[int, str]:
        if missing := [word for word in words if word not in self._inflections]:
            self._inflections.update(
                zip(missing, vocabulary.forms(self._db, missing, self._language), strict=True)
            )
        return {id: form for word in words for id, form in self._inflections[word].items()}

    def _inside_korean_words(self, term: str) -> dict[int, str]:
        """Korean joins nouns to each other and to verb endings, and its particles to foreign words."""
        db, index = self._db, self._index
        if is_korean(term):
            bases = korean_bases(term, shortest=3) if len(term) > 1 else set()
            words = list({word for base in bases for word in spelling.words_containing(db, index, base)})
            return dict(zip(vocabulary.ids_of(db, words).tolist(), words, strict=True))
        has_korean = index.memoize(
            "has Korean", lambda: vocabulary.has_word_between(db, HANGUL[0], HANGUL[-1])
        )
        return vocabulary.like(db, f"{term}[{HANGUL}]*") if has_korean else {}


def as_code(terms: Iterable[str]) -> str | None:
    """The terms joined, if they are a number or code that people space in different ways, such as an IBAN."""
    code = "".join(terms)
    if code.isalpha() or not code.isalnum() or not code.isascii() or len(code) > _LONGEST_CODE:
        return None
    # A short number would match amounts and times by chance.
    return code if len(code) >= (8 if code.isdigit() else 6) else None


def _is_pattern(term: str) -> bool:
    return "*" in term or "?" in term
