"""Hyphens at the ends of lines: a false one only breaks a word, and a real one belongs to the text."""

import re
from collections import Counter
from collections.abc import Container
from functools import cache

from docman.text.languages import detect_language

_LETTERS = r"[^\W\d_]+"
_BROKEN_WORD = re.compile(rf"\b({_LETTERS})[-‐]\n\n?({_LETTERS})")
_WORD_OR_PAIR = re.compile(rf"\b(?=({_LETTERS})(-{_LETTERS})?)")
_WORD_LISTS = {
    "english": "en",
    "french": "fr",
    "spanish": "es",
    "italian": "it",
    "portuguese": "pt",
    "russian": "ru",
}
# "pre- and post-war", "Ein- und Ausgang".
_CONJUNCTIONS = frozenset({"and", "und", "oder", "bzw", "beziehungsweise", "sowie", "och", "eller"})
# These follow a real hyphen even after a term that no word list has.
_SUFFIX_WORDS = frozenset(
    {"associated", "based", "dependent", "free", "induced", "mediated", "related", "resistant", "specific"}
)
# German writes compounds as one word, except for two adjectives of equal rank: "öffentlich-rechtliche".
_GERMAN_ADJECTIVES = re.compile(
    r"(?:\w{4,}(?:isch|lich)|deutsch)-(?:\w{3,}(?:isch|lich|iv)|deutsch)(?:e[mnrs]?)?"
)


def join_broken_words(text: str) -> str:
    """`text` with "consul-/tant" joined, and with "placebo-/controlled" and "INV-/20931" left as they are."""
    text = text.replace("\xad\n", "")  # A soft hyphen is never real.
    if "-\n" not in text and "‐\n" not in text:
        return text
    # How the document spells its words where no line breaks them.
    spellings: Counter[str] = Counter()
    for word, second_half in _WORD_OR_PAIR.findall(_BROKEN_WORD.sub(" ", text).lower()):
        spellings[word] += 1
        if second_half:
            spellings[word + second_half] += 1
    language = detect_language(spellings)

    def mend(match: re.Match[str]) -> str:
        left, right = match.groups()
        return match[0] if _is_real(left, right, spellings, language) else left + right

    return _BROKEN_WORD.sub(mend, text)


def _is_real(left: str, right: str, spellings: Counter[str], language: str) -> bool:
    """Whether the hyphen in `left`-`right` would also stand in the middle of a line."""
    joined, hyphenated = (left + right).lower(), f"{left}-{right}".lower()
    if spellings[joined] != spellings[hyphenated]:
        return spellings[hyphenated] > spellings[joined]
    word = left + right
    if not (word.islower() or word.isupper() or word.istitle()):  # "Rhine-Main", "DNA-based".
        return True
    left, right = left.lower(), right.lower()
    # The languages without a list, such as German, write their compounds as one word.
    known = _word_list(_WORD_LISTS[language]) if language in _WORD_LISTS else ()
    if joined in known or joined.removesuffix("s") in known:
        return False
    if right in _CONJUNCTIONS or right in _SUFFIX_WORDS or _GERMAN_ADJECTIVES.fullmatch(hyphenated):
        return True
    return left in known and right in known


@cache
def _word_list(language_code: str) -> Container[str]:
    from spellchecker import SpellChecker

    return SpellChecker(language=language_code).word_frequency.dictionary
