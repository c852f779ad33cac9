"""What docman asks of a document manager. Everything that takes judgement is in `docman.sync`."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, Protocol, runtime_checkable

from docman.errors import HostError

FieldKind = Literal["exclusive", "tags"]
Author = Literal["person", "docman", "program"]


class HostRefusal(HostError):
    """The host declined one request and changed nothing. Other requests may still succeed."""


@dataclass(frozen=True)
class HostSettings:
    """The one argument of a host's constructor."""

    address: str
    token: str | None = field(repr=False)
    timeout: float
    retries: int


@dataclass(frozen=True)
class HostCategory:
    """One value that a field can take. Its id outlasts a rename."""

    id: str
    name: str
    parent: str | None = None
    owner: str | None = None
    """Tells apart two users' categories of one name."""
    matched: bool = False
    """The host puts it on new documents by guessing."""


@dataclass(frozen=True)
class HostEntry:
    """A document without its text: enough to tell what has changed."""

    id: str
    revision: str
    """Any string that changes when the title, text or metadata does."""
    values: Mapping[str, frozenset[str]]
    """The ids of the document's categories, for every field."""
    inbox: bool = False
    """Nobody has checked the values yet, so they may be the host's own guesses."""
    editable: bool = True
    birth: str = ""
    """Tells apart two documents to which the host gave the same id, one after the other."""
    owner: str | None = None
    edited: bool = True
    """False if nothing has changed since the document arrived, so that no person can have set its values."""


@dataclass(frozen=True)
class HostEdit:
    """One change to one field of a document, from the host's own history."""

    author: Author
    field: str
    added: frozenset[str] = frozenset()
    removed: frozenset[str] = frozenset()
    left_inbox: bool = False
    batch: str | None = None
    """If many documents were edited at a stroke: a string that those edits share."""


@dataclass(frozen=True)
class HostDocument:
    """A document's content. The metadata key `url` is its page in the host."""

    id: str
    title: str
    text: str
    metadata: Mapping[str, str] = field(default_factory=dict)


class Host(Protocol):
    """A document manager. Methods raise `HostError`, with a message that says what to do."""

    address: str
    """Where the host is, in a spelling that does not depend on how the user typed it."""
    fields: Mapping[str, FieldKind]
    """What people sort by. Review tags go into the first field of the kind "tags"."""

    def entries(self, ids: Sequence[str] | None = None) -> Iterable[HostEntry]:
        """Every document, or those among `ids` that exist."""

    def documents(self, ids: Sequence[str]) -> Iterable[HostDocument]:
        """The content of those among `ids` that exist."""

    def categories(self, field: str) -> Iterable[HostCategory]:
        """The values that a field can take."""

    def create_category(self, field: str, name: str) -> str:
        """Add a value to a field, and return its id."""

    def write(self, field: str, category: str, ids: Sequence[str], present: bool) -> None:
        """Put a category on all of these documents or take it off, or else raise `HostRefusal`."""

    def close(self) -> None:
        """Release the connection."""


@runtime_checkable
class HostWithHistory(Protocol):
    """A host that can tell who changed a document."""

    def history(self, entry: HostEntry) -> Sequence[HostEdit] | None:
        """The document's edits, oldest first. None if they cannot be read."""

    def history_advice(self) -> str | None:
        """What the user should set up, if the histories asked for so far could not tell every author."""


@runtime_checkable
class HostWithNotes(Protocol):
    """A host that can show docman's reasons beside a document."""

    def set_note(self, id: str, text: str | None) -> None:
        """Replace docman's note on a document, or with None remove it. People's notes stay."""


@runtime_checkable
class HostWithDeletion(Protocol):
    """A host in which docman can delete the categories that it created."""

    def lists_everything(self) -> bool:
        """Whether no document is hidden from docman, so that a category which looks unused is unused."""

    def delete_category(self, field: str, id: str) -> None:
        """Remove a value from a field, and so from every document."""
