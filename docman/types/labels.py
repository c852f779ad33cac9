"""Groups, categories, labels and the history of actions."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal, TypeAlias

DEFAULT_GROUP = "default"
TAGS = "tags"

GroupKind: TypeAlias = Literal["exclusive", "tags"]
Verdict: TypeAlias = Literal["is", "is not", "none"]


@dataclass(frozen=True)
class Group:
    """A set of categories: `exclusive` ones, of which a document has one, or `tags`."""

    name: str
    kind: GroupKind


@dataclass(frozen=True)
class Category:
    """A category, with how many documents are labelled as in it and as not in it."""

    name: str
    group: str
    labeled: int
    rejected: int


@dataclass(frozen=True)
class Label:
    """A decision that stands. `category` is None for "none of these"."""

    id: str
    group: str
    category: str | None
    verdict: Verdict
    who: str
    at: datetime


@dataclass(frozen=True)
class Labeled:
    """What a call that labels has changed."""

    ids: tuple[str, ...]
    category: str | None
    created: bool
    similar_name: str | None  # an older category spelt nearly like the created one
    replaced: dict[str, str]  # the category that each relabelled document had before


@dataclass(frozen=True)
class Action:
    """One step of the history; `undo` reverts it whole. `ids` are its first few documents."""

    number: int
    kind: str
    summary: str
    who: str
    at: datetime
    undone: bool
    ids: tuple[str, ...]
