"""Cut the passage of a text that shows some words best, and mark them."""

import re
from functools import lru_cache

from docman.text import spans
from docman.text.languages import DEFAULT_LANGUAGE, stop_words
from docman.types.documents import Passage

SNIPPET_LENGTH = 200
_WINDOW = 4000  # characters; a snippet comes from the first window of a long text that holds one of the words
_MANY_NEEDLES = 100  # with more, tokenising the text is faster than looking for each
_NEEDLE_BYTES = 5  # a space and the first letters of a word
_SPACE = re.compile(r"\s")
# For bytes.translate: lowers letters, keeps digits and "?", and turns the rest into spaces.
_LOWER_OR_SPACE = bytes(
    ord(chr(byte).lower()) if byte < 0x80 and (chr(byte).isalnum() or chr(byte) == "?") else ord(" ")
    for byte in range(256)
)

Match = tuple[int, int, str]  # start, end and folded word


def marked(text: str, words: frozenset[str]) -> Passage:
    """A whole text with these folded words highlighted."""
    return Passage(text, _highlights(text, words))


def _highlights(text: str, words: frozenset[str]) -> tuple[tuple[int, int], ...]:
    highlights: list[tuple[int, int]] = []
    for start, end, _ in _matches(text, words):
        if highlights and start <= highlights[-1][1]:  # character bigrams overlap
            start = highlights.pop()[0]
        highlights.append((start, end))
    return tuple(highlights)


def snippet(text: str, words: frozenset[str], length: int = SNIPPET_LENGTH) -> Passage:
    """One line of about `length` characters around the words, or else the text's beginning."""
    start = _best_start(text, words, length)
    end = start + length + 1
    line = text[start:end]
    if "  " in line or not line.isprintable():
        end = start + 5 * length  # enough to fill the line once runs of white space are collapsed
        line = " ".join(text[start:end].split())
    ending = ""
    if len(line) > length or end < len(text):
        last_space = line.rfind(" ", length * 4 // 5, length)
        line, ending = line[: last_space if last_space > 0 else length], "…"
    # The ellipses are added last, since they would take the line off the fast path for ASCII.
    if start:
        return Passage(f"…{line}{ending}", _highlights(f" {line}", words))
    return Passage(line + ending, _highlights(line, words))


def _best_start(text: str, words: frozenset[str], length: int) -> int:
    """A word boundary a little before the stretch that holds the most distinct words."""
    sought = _without_function_words(words)
    offset = 0
    while words and offset < len(text):
        end = _window_end(text, offset)
        if matches := _matches(text[offset:end], sought):
            first_match = offset + _densest(matches, length * 3 // 4)
            start = max(0, min(first_match - length // 5, len(text) - length))
            space = _SPACE.search(text, start - 1, first_match) if start else None
            return space.end() if space else start
        offset = end
    return 0


@lru_cache(maxsize=32)
def _without_function_words(words: frozenset[str]) -> frozenset[str]:
    """Words such as "of" are everywhere, so they choose the passage only if there are no others."""
    return words - stop_words(DEFAULT_LANGUAGE) or words


def _densest(matches: list[Match], width: int) -> int:
    """The start of the stretch with the most letters in distinct words."""
    best_start, most_letters = 0, 0
    counts: dict[str, int] = {}  # of the words in a sliding window
    letters = first = 0
    for _, end, word in matches:
        counts[word] = counts.get(word, 0) + 1
        if counts[word] == 1:
            letters += len(word)
        while end - matches[first][0] > width and matches[first][1] < end:
            leaving = matches[first][2]
            counts[leaving] -= 1
            if not counts[leaving]:
                letters -= len(leaving)
            first += 1
        if letters > most_letters:
            best_start, most_letters = matches[first][0], letters
    return best_start


def _matches(text: str, words: frozenset[str]) -> list[Match]:
    """Where the tokenizer finds these words, in order. Tokenising the whole text would take many times as long."""
    needles, spellings = _needles(words)
    if len(needles) > _MANY_NEEDLES:
        return _tokenised(text, 0, len(text), words)
    # One byte for each character, with "?" for those outside ASCII. Positions are one higher than in the text.
    plain = f" {text} ".encode("ascii", "replace").translate(_LOWER_OR_SPACE)
    matches = []
    for needle in needles:
        at = plain.find(needle)
        while at >= 0:
            end = plain.find(b" ", at + 1)
            if (word := spellings.get(plain[at:end])) is not None:
                matches.append((at, end - 1, word))
            at = plain.find(needle, end)
    at = plain.find(b"?")
    while at >= 0:
        start, end = plain.rfind(b" ", 0, at), plain.find(b" ", at)
        matches += _tokenised(text, start, end - 1, words)
        at = plain.find(b"?", end)
    matches.sort()
    return matches


@lru_cache(maxsize=32)  # all the hits of a page look for the same words
def _needles(words: frozenset[str]) -> tuple[set[bytes], dict[bytes, str]]:
    """What to look for in `_matches`, and each ASCII word by its bytes. The forms of a word share one needle."""
    spellings = {f" {word}".encode(): word for word in words if word.isascii()}
    return {(spelling + b" ")[:_NEEDLE_BYTES] for spelling in spellings}, spellings


def _tokenised(text: str, start: int, end: int, words: frozenset[str]) -> list[Match]:
    return [(start + a, start + b, word) for word, a, b in spans(text[start:end]) if word in words]


def _window_end(text: str, start: int) -> int:
    """Between words, if there is a space within reach."""
    if len(text) <= start + _WINDOW:
        return len(text)
    space = _SPACE.search(text, start + _WINDOW, start + 2 * _WINDOW)
    return space.start() if space else start + 2 * _WINDOW
