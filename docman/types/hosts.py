"""A connected document manager, and what a sync with it has done."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

HostChangeReason: TypeAlias = Literal[
    "labeled", "accepted", "filed", "suggested", "guessed", "parent", "review"
]


@dataclass(frozen=True)
class HostConnection:
    """The collection's document manager, and what is synced with it. The token is no part of it."""

    kind: str
    address: str
    source: str  # of its documents: the first address, whether or not the host has moved since
    token_file: str | None
    groups: dict[str, str]  # each synced field of the host, and its group in the collection
    ignored: tuple[str, ...]
    learn_from_inbox: bool
    write_back: bool


@dataclass(frozen=True)
class HostChange:
    """One category put on a document in the host, or taken off. `reason` is why docman had it there.

    "guessed" is a guess of the host's own, which docman replaces in the inbox.
    """

    id: str
    title: str
    field: str
    category: str
    added: bool
    reason: HostChangeReason


@dataclass(frozen=True)
class HostConflict:
    """A decision made in docman that is not written, since it would undo what may be a person's work."""

    id: str
    title: str
    field: str
    problem: str


@dataclass(frozen=True)
class Synced:
    """What a sync read, and what it wrote or, unless `written`, would have written."""

    added: int
    updated: int
    removed: int
    labels: int  # learned from people's work in the host
    changes: tuple[HostChange, ...]
    written: bool
    conflicts: tuple[HostConflict, ...]
    notes: tuple[str, ...]

    @property
    def idle(self) -> bool:
        """Nothing changed on either side."""
        wrote = self.written and self.changes
        return not (self.added or self.updated or self.removed or self.labels or wrote)
