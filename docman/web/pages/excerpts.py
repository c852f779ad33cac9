"""The part of a long text that a page shows."""

from dataclasses import dataclass

from docman import Passage, TellingPassage

_OPEN_LENGTH = 2400  # characters shown at once
_FOLDED_LENGTH = 12_000  # characters before and after those, a click away
_LEAD_IN = 300  # how far back to look for the start of a sentence


@dataclass(frozen=True)
class Excerpt:
    """`passage` is the part that matters; `cut` says that there is more even than `before` and `after`."""

    before: Passage
    passage: Passage
    after: Passage
    cut: bool


def excerpt_of(whole: TellingPassage) -> Excerpt:
    text = whole.text
    start, end = _break_before(text, whole.start), len(text)
    if end - start >= _OPEN_LENGTH + _LEAD_IN:
        end = _break_before(text, start + _OPEN_LENGTH)
    first, last = max(0, start - _FOLDED_LENGTH), end + _FOLDED_LENGTH
    return Excerpt(
        before=part_of(whole, first, start),
        passage=part_of(whole, start, end),
        after=part_of(whole, end, last),
        cut=first > 0 or last < len(text),
    )


def _break_before(text: str, at: int) -> int:
    """The start of the paragraph, or else of the sentence or word, that holds a position."""
    for separator in ("\n\n", ". ", ".\n", "。", "\n", " "):
        if (found := text.rfind(separator, max(0, at - _LEAD_IN), at)) >= 0:
            return found + len(separator)
    return at


def part_of(marked: Passage, start: int, end: int) -> Passage:
    inside = ((a - start, b - start) for a, b in marked.highlights if start <= a and b <= end)
    return Passage(marked.text[start:end], tuple(inside))
