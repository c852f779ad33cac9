"""Tells whether the text that a PDF page holds is language, or junk from a broken font or from bad OCR."""

import re
import unicodedata
from functools import cache, lru_cache

from docman.text.languages import all_function_words
from docman.text.words import words

_SAMPLE_CHARACTERS = 2000
# With less to go by, a page of codes or formulas would be taken for junk.
_MIN_CHARACTERS = 20
_MIN_PLAUSIBLE_SHARE = 0.5
_MIN_FUNCTION_WORD_SHARE = 0.06
# A run of letters and digits, or one character that is no ordinary punctuation.
_TOKEN = re.compile(r"[^\W_]+|[^\s.,:;()/_•·…–—|'’-]")
_VOWEL = re.compile("[aeiouy]")
_UNPRONOUNCEABLE = re.compile("[^aeiouylr]{5}|q[^ua]|[^aeiou]j[^aeiou]|[^aeioulnr]x")
_FIRST_NON_LATIN = "\u0370"


def has_function_words(text: str) -> bool:
    """Whether words such as "the" and "und" are as common as in prose, which junk never manages."""
    found = words(text[:_SAMPLE_CHARACTERS])
    count = sum(word in _function_words() for word in found)
    return count > max(1, _MIN_FUNCTION_WORD_SHARE * len(found))


@cache
def _function_words() -> frozenset[str]:
    return frozenset(word for word in all_function_words() if len(word) > 2)  # Shorter ones arise by chance.


def looks_like_junk(text: str) -> bool:
    """Whether most characters are in neither numbers nor words that could be pronounced."""
    tokens = [token for token in _TOKEN.findall(text[:_SAMPLE_CHARACTERS]) if not _is_neutral(token)]
    total = sum(map(len, tokens))
    plausible = sum(len(token) for token in tokens if _is_plausible(token))
    return total >= _MIN_CHARACTERS and plausible < _MIN_PLAUSIBLE_SHARE * total


def _is_neutral(token: str) -> bool:
    """Vowel marks, and the punctuation and symbols of other scripts and of mathematics."""
    return token >= "\u0300" and token != "\ufffd" and unicodedata.category(token[0])[0] in "MPS"


@lru_cache(maxsize=20_000)  # most words come again and again
def _is_plausible(token: str) -> bool:
    if not token.isalnum():
        return False
    if token.isdigit() or max(token) >= _FIRST_NON_LATIN:
        return True
    has_usual_case = token.islower() or token.isupper() or token.istitle()
    # Another alphabet that was mapped to the wrong code page comes out as accented letters alone.
    has_plain_letter = min(token).isascii()
    if not (token.isalpha() and has_usual_case and has_plain_letter):
        return False
    unaccented = unicodedata.normalize("NFKD", token.lower()).encode("ascii", "ignore").decode()
    return len(token) < 3 or (bool(_VOWEL.search(unaccented)) and not _UNPRONOUNCEABLE.search(unaccented))


def agrees_with(layer: str, recognized: str) -> bool:
    """Whether a page's text layer holds a good part of the words that OCR reads on it."""
    seen = {word for word in words(recognized) if len(word) > 2}
    return 3 * len(seen.intersection(words(layer))) >= len(seen)
