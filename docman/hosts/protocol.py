"""What docman asks of a document manager. Everything that takes judgement is in `docman.sync`."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, Protocol

from docman.errors import HostError

FieldKind = Literal["exclusive", "tags"]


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
