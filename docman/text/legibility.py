"""Tell a line of words from what OCR makes of a logo, a stamp or a page's edge."""

import re

from docman.text.words import fold

_LEAST_SHARE = 0.5  # of a line's characters that must be in plausible words and numbers
_PUNCTUATION = ".,:;!?()[]\"'“”„‘’«»#*…"
_NUMBER = re.compile(r"[\w./:-]*\d\d[\w./:-]*")
_NEITHER = re.compile(r"[-–&|]|([A-Z]{1,2}\.)+")  # counts neither for nor against: a dash, or initials
_VOWEL = re.compile("[aeiouy]")
_UNPRONOUNCEABLE = re.compile(r"([a-z])\1\1|[aeiou]{4}")


def is_noise(line: str) -> bool:
    """Whether a line holds no real word, or is mostly made of something else."""
    pieces = [piece for piece in line.split() if not _NEITHER.fullmatch(piece)]
    words = [
        word
        for piece in pieces
        for word in re.split("[-/'’&.:@]", piece.strip(_PUNCTUATION))
        if _is_word(word)
    ]
    if not any(len(word) > 3 or word.isupper() or word.istitle() or not word.isascii() for word in words):
        return True
    numbers = [piece for piece in pieces if _NUMBER.fullmatch(piece.strip(_PUNCTUATION))]
    return sum(map(len, words + numbers)) < _LEAST_SHARE * sum(map(len, pieces))


def _is_word(word: str) -> bool:
    folded = fold(word)
    if not folded.isascii():  # other scripts have other rules
        return len(word) > 1 and any(map(str.isalpha, word))
    if len(word) < 3 or not folded.isalpha() or _UNPRONOUNCEABLE.search(folded):
        return False
    # A word is in one case, or in capitalised parts such as PayPal. An abbreviation needs no vowel.
    is_regular = word.islower() or word.isupper() or word.istitle() or len(word) > 5
    return is_regular and (word.isupper() or _VOWEL.search(folded) is not None)
