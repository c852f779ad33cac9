"""Values that say which documents are the same."""

from dataclasses import dataclass
from typing import Literal

from docman.types.documents import Document

UnsureReason = Literal["replaced", "resembles", "same paper"]

_LEAD_IN, _EXCERPT_LENGTH = 30, 200
_EXPLANATIONS = {
    "replaced": "The new one has taken the old one's place, with a text that may be no edit of it.",
    "resembles": "The old one has left its file, and the new one resembles it.",
    "same paper": "They have the same DOI, or the same title, year and authors, but differ otherwise.",
}


@dataclass(frozen=True)
class UnsurePair:
    """Two documents that may be one. Both are kept, each with its own labels, until a person settles it.

    `old` has no title or text if only a dump knew it.
    """

    old: Document
    new: Document
    reason: UnsureReason

    @property
    def explanation(self) -> str:
        return _EXPLANATIONS[self.reason]

    @property
    def excerpts(self) -> tuple[str, str]:
        """The old and the new text, from just before their first difference."""
        characters = enumerate(zip(self.old.text, self.new.text, strict=False))
        shorter = min(len(self.old.text), len(self.new.text))
        alike = next((position for position, (old, new) in characters if old != new), shorter)
        start = self.old.text.rfind(" ", 0, max(0, alike - _LEAD_IN)) + 1
        return _excerpt(self.old.text, start), _excerpt(self.new.text, start)


def _excerpt(text: str, start: int) -> str:
    end = start + _EXCERPT_LENGTH
    return ("…" if start else "") + " ".join(text[start:end].split()) + ("…" if end < len(text) else "")


@dataclass(frozen=True)
class DocumentSource:
    """Where a document came from, and the id that it was given then. `gone` if that file no longer has it."""

    id: str
    source: str
    gone: bool
