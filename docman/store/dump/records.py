"""The records of a dump. Their fields are a published format: a change needs a new `VERSION`.

`number` names a record within its dump, and other records refer to it by that.
"""

import datetime as dt
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, get_args

from docman.store.labels import Origin
from docman.types.labels import GroupKind, Verdict

VERSION = 2
READABLE_VERSIONS = (1, 2)  # a field that an earlier version lacks has a default


class Group(NamedTuple):
    number: int
    name: str
    kind: GroupKind


class Category(NamedTuple):
    number: int
    group: int
    name: str
    retired: bool
    merged_into: int | None


class Document(NamedTuple):
    number: int
    id: str
    source: str
    own_id: str | None
    content_hash: str
    title_hash: str | None
    slot: int | None


class Pair(NamedTuple):
    """Two documents are one, with the text of `other`, or a person has said that they are not."""

    document: int
    other: int
    same: bool


class Exclusion(NamedTuple):
    document: int


class Action(NamedTuple):
    number: int
    kind: str
    summary: str
    who: str
    at: str


class Session(NamedTuple):
    category: int
    started_at: str


class Offer(NamedTuple):
    number: int
    document: int
    group: int
    session: int | None
    reason: str
    best: int | None
    runner_up: int | None
    score: float | None
    details: dict[str, Any]
    at: str
    skipped_by: int | None


class Label(NamedTuple):
    action: int
    document: int
    group: int
    category: int | None
    verdict: Verdict | Literal["cleared"]
    origin: Origin
    offer: int | None
    yields: bool = False


class Conflict(NamedTuple):
    action: int
    document: int
    group: int
    category: int | None
    is_open: bool


class Acceptance(NamedTuple):
    action: int
    document: int
    category: int


class Query(NamedTuple):
    session: int
    kind: str
    text: str
    at: str


class Note(NamedTuple):
    action: int
    session: int | None  # None for the document's own note
    document: int
    text: str


class Ending(NamedTuple):
    action: int
    session: int
    slots: int


class DateCorrection(NamedTuple):
    action: int
    document: int
    date: dt.date | None


class Description(NamedTuple):
    action: int
    category: int
    text: str


@dataclass(frozen=True)
class Dump:
    """Each list is oldest first, and refers only to itself and to the lists above it."""

    group: list[Group] = field(default_factory=list)
    category: list[Category] = field(default_factory=list)
    document: list[Document] = field(default_factory=list)
    pair: list[Pair] = field(default_factory=list)
    exclusion: list[Exclusion] = field(default_factory=list)
    action: list[Action] = field(default_factory=list)
    session: list[Session] = field(default_factory=list)
    offer: list[Offer] = field(default_factory=list)
    label: list[Label] = field(default_factory=list)
    conflict: list[Conflict] = field(default_factory=list)
    acceptance: list[Acceptance] = field(default_factory=list)
    query: list[Query] = field(default_factory=list)
    date: list[DateCorrection] = field(default_factory=list)
    note: list[Note] = field(default_factory=list)
    ending: list[Ending] = field(default_factory=list)
    description: list[Description] = field(default_factory=list)


KINDS: dict[str, Any] = {name: get_args(kind)[0] for name, kind in Dump.__annotations__.items()}
