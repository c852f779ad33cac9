"""What docman remembers of a host between syncs: each value on each document, and who put it there."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple


class HostKey(NamedTuple):
    """Identifies a category of the host: its field, and its id there."""

    field: str
    id: str | None
    """None until it has been created there."""


class Mark(StrEnum):
    """How a category came to be on a document, or to be kept off it."""

    PERSON = "person"  # a person set or confirmed it in the host
    UNCHECKED = "unchecked"  # perhaps a person's, and not learned from yet: in the inbox, hidden or ignored
    GUESSED = "guessed"  # the host's own guess about a document in the inbox, which docman may replace
    UNREAD = "unread"  # a program set it, or it was waved through: it stays, and is not learned from
    LABELED = "labeled"  # docman wrote a person's label
    ACCEPTED = "accepted"  # docman wrote a suggestion that a person accepted in bulk
    FILED = "filed"  # docman wrote the model's filing
    SUGGESTED = "suggested"  # docman wrote its best guess on a document in the inbox
    PARENT = "parent"  # came along with a nested tag of ours
    REVIEW = "review"  # a review tag of ours
    REMOVED = "removed"  # a person took it off
    UNSURE = "unsure"  # it is gone or never arrived, and that may or may not be a person's doing

    @property
    def present(self) -> bool:
        """Whether the category is on the document."""
        return self not in (Mark.REMOVED, Mark.UNSURE)

    @property
    def ours(self) -> bool:
        """Whether docman put it there, and so may take it off."""
        return self.present and self not in (Mark.PERSON, Mark.UNCHECKED, Mark.GUESSED, Mark.UNREAD)


@dataclass
class Mirror:
    """One document of the host, as last seen."""

    document: int
    """Its key in the collection."""
    host_id: str
    birth: str
    """Tells apart two documents to which the host gave the same id."""
    revision: str
    editable: bool
    marks: dict[HostKey, Mark] = field(default_factory=dict)
    asked_tag: int | None = None
    """If the document has the review tag of a field of tags: the tag that it asks about."""
    inbox: bool = False
    owner: str | None = None
    note: str = ""
    """The gist of docman's note on the document; empty if there is none."""

    def present(self, field: str) -> set[HostKey]:
        """The document's categories in one field."""
        return {key for key, mark in self.marks.items() if mark.present and key.field == field}


@dataclass(frozen=True)
class Link:
    """Ties a category of the host to one of the collection, or to its job as a review tag."""

    key: HostKey
    name: str
    """The host's name for it when last seen."""
    category: int | None = None
    reviews: str | None = None
    """For a review tag, the field that it asks about."""
    deleted: bool = False
    created: bool = False
    """docman made it."""


@dataclass(frozen=True)
class Write:
    """One category put on one document, or taken off. Recorded before it is sent."""

    document: int
    key: HostKey
    present: bool
    mark: Mark
    """The mark that it gives, or takes away."""
    revision: str
    """The document's revision just before the write."""
    id: int = 0
    run: int = 0
