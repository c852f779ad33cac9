"""The query fields that depend on labels and predictions. Each gives the slots that have a value."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from docman.errors import NotFoundError
from docman.store import categories, documents
from docman.workflow.workspace import Workspace

Slots = NDArray[np.int64]


def _named(workspace: Workspace, name: str) -> list[tuple[str, int]]:
    """The group and id of each category of that name; letter case counts only if it must."""
    with workspace.database.read() as db:
        catalogues = [categories.catalogue(db, group) for group in categories.all_groups(db)]
    everything = [(known.group.name, id, its) for known in catalogues for id, its in known.names.items()]
    wanted = categories.clean_name(name)
    found = [(group, id) for group, id, its in everything if its == wanted]
    found = found or [(group, id) for group, id, its in everything if its.casefold() == wanted.casefold()]
    if not found:
        close = categories.nearly_same(name, (its for _, _, its in everything))
        hint = f"Did you mean {close!r}?" if close else "`docman categories` lists them."
        raise NotFoundError(f"There is no category {name!r}. {hint}")
    return found


def _labeled(workspace: Workspace, name: str) -> Slots:
    keys = [
        key
        for group, id in _named(workspace, name)
        for key, decision in workspace.ledger(group).decisions.items()
        if id in decision.members
    ]
    with workspace.database.read() as db:
        return np.array(documents.slots_of(db, keys), np.int64)


FILTERS: dict[str, Callable[[Workspace, str], Slots]] = {"label": _labeled}
