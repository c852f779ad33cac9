"""One document as a reviewer sees it."""

import time
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from threading import Lock
from typing import Protocol, TypeVar

from docman import Collection, Document, NearCopy, Passage, TellingPassage

_OPEN_LENGTH = 2400  # characters shown at once
_FOLDED_LENGTH = 12_000  # characters before and after those, a click away
_LEAD_IN = 300
_MOST_COPIES = 50
_HELD_SECONDS = 300


@dataclass(frozen=True)
class Card:
    """`passage` is the part that matters; `cut` says that there is more even than `before` and `after`."""

    document: Document
    before: Passage
    passage: Passage
    after: Passage
    cut: bool
    copies: list[NearCopy]
    has_original: bool


def card_of(collection: Collection, id: str, marked: TellingPassage) -> Card:
    text = marked.text
    start = _break_before(text, marked.start)
    end = (
        len(text)
        if len(text) - start < _OPEN_LENGTH + _LEAD_IN
        else _break_before(text, start + _OPEN_LENGTH)
    )
    first, last = max(0, start - _FOLDED_LENGTH), end + _FOLDED_LENGTH
    return Card(
        collection.document(id),
        _part(marked, first, start),
        _part(marked, start, end),
        _part(marked, end, last),
        first > 0 or last < len(text),
        collection.near_copies(id, _MOST_COPIES),
        collection.original(id) is not None,
    )


def _break_before(text: str, at: int) -> int:
    """The start of the paragraph, or else of the sentence or word, that holds a position."""
    for separator in ("\n\n", ". ", ".\n", "。", "\n", " "):
        if (found := text.rfind(separator, max(0, at - _LEAD_IN), at)) >= 0:
            return found + len(separator)
    return at


def _part(marked: Passage, start: int, end: int) -> Passage:
    inside = ((a - start, b - start) for a, b in marked.highlights if start <= a and b <= end)
    return Passage(marked.text[start:end], tuple(inside))


class _HasId(Protocol):
    @property
    def id(self) -> str: ...


Item = TypeVar("Item", bound=_HasId)


class ReviewLeases:
    """Which document each reviewer has open, so that two are not asked about the same one."""

    def __init__(self) -> None:
        self._open: dict[tuple[Hashable, str], tuple[str, float]] = {}
        self._lock = Lock()

    def take(self, task: Hashable, who: str, best: Callable[[int], Sequence[Item]]) -> Item | None:
        """The first of the `best` that nobody else has open, or else the very first."""
        items = best(len(self._held_by_others(task, who)) + 1)
        with self._lock:
            held = self._held_by_others(task, who)
            item = min(items, key=lambda item: item.id in held, default=None)
            if item:
                self._open[task, who] = item.id, time.monotonic()
        return item

    def _held_by_others(self, task: Hashable, who: str) -> set[str]:
        recent = time.monotonic() - _HELD_SECONDS
        return {
            id
            for (its_task, holder), (id, since) in self._open.copy().items()
            if its_task == task and holder != who and since > recent
        }
