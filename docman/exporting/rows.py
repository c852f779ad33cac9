"""The documents that an export holds, read from the store a few at a time."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from docman.exporting.columns import Cells
from docman.store import Connection, documents
from docman.types.documents import Document
from docman.workflow.finding import searching
from docman.workspace import Workspace

TASK = "Exporting"
_DOCUMENTS_AT_ONCE = 500


class Row(NamedTuple):
    document: Document
    decisions: Cells  # in the order of `Table.decision_names`


@dataclass(frozen=True)
class Table:
    """`rows` can be gone through once. `fields` are the names in their metadata."""

    rows: Iterable[Row]
    decision_names: list[str]
    fields: list[str]

    @property
    def is_screening(self) -> bool:
        return "included" in self.decision_names


def chosen_keys(workspace: Workspace, query: str | None) -> list[int]:
    """A query's documents, best first, or all in the order of their adding."""
    if query is not None:
        return searching.matching_keys(workspace, query)
    with workspace.database.read() as db:
        return sorted(documents.slots_and_keys(db)[1].tolist())


def read(workspace: Workspace, db: Connection, keys: list[int]) -> Iterator[tuple[int, Document]]:
    """Each document with its key, in order. One that has been removed meanwhile is left out."""
    for start in range(0, len(keys), _DOCUMENTS_AT_ONCE):
        workspace.progress(TASK, start, len(keys))
        some = keys[start : start + _DOCUMENTS_AT_ONCE]
        found = documents.whole(db, some)
        yield from ((key, found[key]) for key in some if key in found)
    workspace.progress(TASK, len(keys), len(keys))
