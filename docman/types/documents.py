"""Documents, and the hits that lists of them are made of."""

import datetime as dt
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal, TypeAlias

Progress: TypeAlias = Callable[[str, int, int | None], None]
"""Told of long work: its name, how much is done, and the total if known. Done equals total at the end."""

Sort: TypeAlias = Literal["relevance", "newest", "oldest"]


@dataclass(frozen=True)
class Document:
    """A document. Within one `source`, the same `id` means the same document.

    `date` is filled in by the collection. To state a date when adding, put it in `metadata["date"]`.
    """

    id: str | None = None
    title: str = ""
    text: str = ""
    metadata: Mapping[str, Any] = field(default_factory=dict)
    source: str = ""
    date: dt.date | None = field(default=None, init=False, compare=False)

    def with_date(self, date: dt.date | None) -> "Document":
        dated = replace(self)
        object.__setattr__(dated, "date", date)
        return dated


@dataclass(frozen=True)
class Added:
    """What became of the documents given to `add`. `ids` are the collection's, in the order given."""

    added: int
    updated: int
    unchanged: int
    ids: tuple[str, ...]


@dataclass(frozen=True)
class Passage:
    """Plain text, and the (start, end) offsets of the words in it that matter."""

    text: str
    highlights: tuple[tuple[int, int], ...] = ()


@dataclass(frozen=True)
class Hit:
    """A document in a ranked list. Its snippet is cut when it is first read."""

    id: str
    title: str
    score: float
    cut: Callable[[], Passage] = field(repr=False, compare=False)

    @cached_property
    def passage(self) -> Passage:
        return self.cut()

    @property
    def snippet(self) -> str:
        return self.passage.text

    @property
    def highlights(self) -> tuple[tuple[int, int], ...]:
        return self.passage.highlights


class Hits(list[Hit]):
    """One page of a search's hits; `total` counts them all.

    `hints` are sentences on how the query was read, and `suggestion` is the query with its misspelt words mended.
    """

    def __init__(
        self, hits: Iterable[Hit], total: int, hints: tuple[str, ...] = (), suggestion: str | None = None
    ) -> None:
        super().__init__(hits)
        self.total, self.hints, self.suggestion = total, hints, suggestion
