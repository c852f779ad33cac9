"""Cut the passage of a text that shows some words best, and mark them."""

import re
from collections.abc import Iterator, Set

from whoosh.analysis import Token
from whoosh.highlight import PinpointFragmenter

from docman.text import spans
from docman.text.words import fold
from docman.types.documents import Passage

SNIPPET_LENGTH = 200
_WINDOW = 4000  # characters; a long text is tokenised only where a quick look finds one of the words
_MANY_WORDS = 200  # with more, the quick look costs more than tokenising
_SPACE = re.compile(r"\s")


def marked(text: str, words: Set[str]) -> Passage:
    """A whole text with these folded words highlighted."""
    highlights: list[tuple[int, int]] = []
    for word, start, end in spans(text):
        if word in words:
            if highlights and start <= highlights[-1][1]:  # character bigrams overlap
                start = highlights.pop()[0]
            highlights.append((start, end))
    return Passage(text, tuple(highlights))


def snippet(text: str, words: Set[str], length: int = SNIPPET_LENGTH) -> Passage:
    """One line of about `length` characters around the words, or else the text's beginning."""
    start = _best_start(text, words, length)
    end = start + 5 * length  # enough to fill the line once runs of white space are collapsed
    line = " ".join(text[start:end].split())
    if len(line) > length or end < len(text):
        last_space = line.rfind(" ", length * 4 // 5, length)
        line = line[: last_space if last_space > 0 else length] + "…"
    return marked("…" + line if start else line, words)


def _best_start(text: str, words: Set[str], length: int) -> int:
    """A word boundary a little before the fragment that holds the most distinct words."""
    matches = _first_matches(text, words)
    if not matches:
        return 0
    fragmenter = PinpointFragmenter(maxchars=length * 3 // 4, surround=0, charlimit=None)
    fragments = fragmenter.fragment_matches(text, matches)
    best = max(fragments, key=lambda part: (len(part.matched_terms), len(part.matches)), default=None)
    first_match = (best or matches[0]).startchar
    start = max(0, min(first_match - length // 5, len(text) - length))
    if start and (space := _SPACE.search(text, start - 1, first_match)):
        return space.end()
    return start


def _first_matches(text: str, words: Set[str]) -> list[Token]:
    """The matches in the first window of the text that has any."""
    for offset, window in _windows(text) if words else ():
        folded = fold(window)
        if len(words) > _MANY_WORDS or any(word in folded for word in words):
            found = [span for span in spans(window) if span[0] in words]
            if found:
                return [Token(text=word, startchar=offset + a, endchar=offset + b) for word, a, b in found]
    return []


def _windows(text: str) -> Iterator[tuple[int, str]]:
    start = 0
    while start < len(text):
        space = _SPACE.search(text, start + _WINDOW, start + 2 * _WINDOW)
        end = space.start() if space else start + 2 * _WINDOW
        yield start, text[start:end]
        start = end
