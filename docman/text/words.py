"""Split text in any script into words, with case and accents folded."""

import re
import unicodedata
from collections.abc import Callable, Iterator

LONGEST_WORD = 64  # longer runs are encoded data, and are cut here

# Scripts written without spaces: Thai, Lao, Burmese, Khmer, kana and Chinese characters.
_UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff"
    "\uff66-\uff9f\U00020000-\U000323af"
)
_UNSPACED_START = re.compile(f"[{_UNSPACED}]")
_SCRIPT_RUN = re.compile(f"[{_UNSPACED}]+|[^ {_UNSPACED}]+")

# Accents and optional vowel points. Other marks, as in Hindi, are letters; so is the breve of й.
_ACCENT = re.compile(
    "(?!(?<=и)\u0306)[\u0300-\u036f\u0591-\u05bd\u05bf\u05c1\u05c2\u05c7\u0640\u064b-\u065f\u0670\ufe00-\ufe0f]"
)
# The soft hyphen and the zero-width joiners: invisible, and found inside words.
_JOINERS = "\u00ad\u200c\u200d\u2060"
# Letters that Unicode does not decompose into a base letter and an accent.
_BASE_LETTERS = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"} | dict.fromkeys(_JOINERS, "")
)


class _CharacterTable(dict[int, str]):
    """A table for str.translate that fills as characters turn up."""

    def __init__(self, translate: Callable[[str], str]) -> None:
        self._translate = translate

    def __missing__(self, code: int) -> str:
        self[code] = self._translate(chr(code))
        return self[code]


def _space_unless_in_word(character: str) -> str:
    in_word = unicodedata.category(character)[0] in "LMN" or character in _JOINERS
    return character if in_word else " "


_SEPARATORS = _CharacterTable(_space_unless_in_word)
_SEPARATORS_BUT_WILDCARDS = _CharacterTable(lambda c: c if c in "*?" else _space_unless_in_word(c))


def fold(text: str) -> str:
    """Lower the case and drop accents, so that "Résumé" equals "resume"."""
    if text.isascii():
        return text.lower()
    # Unicode's compatibility caseless match: case folding can undo the decomposition, so it is done twice.
    decomposed = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", text).casefold())
    return unicodedata.normalize("NFC", _ACCENT.sub("", decomposed)).translate(_BASE_LETTERS)


def is_unspaced(word: str) -> bool:
    """Whether a word is in a script that is written without spaces, and so indexed as character bigrams."""
    return _UNSPACED_START.match(word) is not None


def spans(text: str) -> Iterator[tuple[str, int, int]]:
    """Yield each folded word with its start and end in the text."""
    return _spans(text, _SEPARATORS)


def words(text: str) -> list[str]:
    """The folded words of a text, in order."""
    found = []
    for run in text.translate(_SEPARATORS).split():
        if run.isascii():  # most are, and this is several times as fast as `spans`
            found.append(run[:LONGEST_WORD].lower())
        else:
            found += (word for word, _, _ in spans(run))
    return found


def patterns(text: str) -> list[str]:
    """Like `words`, but the wildcards `*` and `?` count as letters."""
    return [word for word, _, _ in _spans(text, _SEPARATORS_BUT_WILDCARDS)]


def _spans(text: str, separators: _CharacterTable) -> Iterator[tuple[str, int, int]]:
    for run in _SCRIPT_RUN.finditer(text.translate(separators)):
        start, end = run.span()
        if run[0].isascii():
            yield run[0][:LONGEST_WORD].lower(), start, end
            continue
        for word in fold(run[0]).translate(separators).split():  # folding can split: ½ is 1⁄2
            if is_unspaced(word):
                for at in range(max(1, len(word) - 1)):
                    yield word[at : at + 2], min(start + at, end - 1), min(start + at + 2, end)
            else:
                yield word[:LONGEST_WORD], start, end
