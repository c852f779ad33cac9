"""What an export holds for each document."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from docman.store.sources import Origin


@dataclass(frozen=True, slots=True)
class Row:
    id: str
    title: str
    text: str
    category: str | None
    status: str
    decided_by: str
    tags: list[str]
    # A person's decision for or against the category that is screened for.
    included: bool | None
    source: str
    metadata: Mapping[str, Any]
    # The file that is this document and no other.
    origin: Origin | None


@dataclass(frozen=True)
class Table:
    """`rows` can be gone through once. `fields` are the names in their metadata."""

    rows: Iterable[Row]
    fields: list[str]
    is_screening: bool
    has_tags: bool
