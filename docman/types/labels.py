"""Groups, categories, labels and the history of actions."""

from collections.abc import Iterable
from dataclasses import dataclass, field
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


def is_group_of_tags(name: str | None, groups: Iterable[Group]) -> bool:
    """Whether the group of this name, among a collection's `groups`, holds tags. None is the default group."""
    return any(group.name == name and group.kind == "tags" for group in groups)


@dataclass(frozen=True)
class Category:
    """A category, with how many documents are labelled as in it and as not in it."""

    name: str
    group: str
    labeled: int
    rejected: int
    number: int = field(default=0, compare=False)  # it survives a renaming
    # None unless the category was described; empty if its name alone guides sorting.
    description: str | None = None


@dataclass(frozen=True)
class Described:
    """The outcome of describing categories. `action` is None if they were all described so already."""

    categories: tuple[str, ...]
    created: tuple[str, ...]
    action: int | None


@dataclass(frozen=True)
class Label:
    """A decision that stands. `category` is None for "none of these".

    While people disagree about a document, the labels of both sides stand, and are `disputed`.
    """

    id: str
    group: str
    category: str | None
    verdict: Verdict
    who: str
    at: datetime
    disputed: bool = False
    shared_from: str | None = None  # the exact copy that the label was given to, if not this document


@dataclass(frozen=True)
class Labeled:
    """What a call that labels has changed."""

    ids: tuple[str, ...]
    category: str | None
    created: bool
    similar_name: str | None  # an older category spelt nearly like the created one
    replaced: dict[str, str]  # the category that each relabelled document had before
    action: int | None = None  # the number of the step, for `undo`; None if nothing was labelled
    disputed: dict[str, str] = field(default_factory=dict)  # what others said, where that is now a conflict
    settled: tuple[str, ...] = ()  # the documents whose conflicts this has settled


@dataclass(frozen=True)
class CategoryChange:
    """How many documents the renaming, merging or deleting of a category touches."""

    action: int | None  # the number of the step, for `undo`; None in a dry run
    labeled: int  # as in the category
    rejected: int  # as not in it; for a merge, those that lose an "is not" label
    accepted: int


@dataclass(frozen=True)
class Action:
    """One step of the history; `undo(number)` reverts it whole. `ids` are its first few documents."""

    number: int
    kind: str
    summary: str
    who: str
    at: datetime
    undone: bool
    ids: tuple[str, ...]
    undone_by: str | None = None
