"""The query fields that depend on labels and predictions. Each gives the slots that have a value."""

import re
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from docman.errors import NotFoundError
from docman.store import categories, documents
from docman.workspace import Workspace

Slots = NDArray[np.int64]


def _categories_named(workspace: Workspace, name: str) -> list[tuple[str, int]]:
    """The group and id of each category of that name, or failing that, of that name in another case."""
    with workspace.database.read() as db:
        catalogues = [categories.catalogue(db, group) for group in categories.all_groups(db)]
    names = {(known.group.name, id): stored for known in catalogues for id, stored in known.names.items()}
    wanted = categories.clean_name(name)
    normalisers: tuple[Callable[[str], str], ...] = (str, str.casefold, _unquoted)
    for normalise in normalisers:
        if found := [
            category for category, stored in names.items() if normalise(stored) == normalise(wanted)
        ]:
            return found
    close = categories.nearly_same(name, names.values())
    hint = f"Did you mean {close!r}?" if close else "`docman categories` lists them."
    raise NotFoundError(f"There is no category {name!r}. {hint}")


def _unquoted(name: str) -> str:
    """A query cannot hold a quotation mark inside quotes, so it may leave them out."""
    return " ".join(re.sub('["“”„]', " ", name).casefold().split())


def _labeled(workspace: Workspace, name: str) -> Slots:
    keys = [
        key
        for group, id in _categories_named(workspace, name)
        for key, decision in workspace.ledger(group).decisions.items()
        if id in decision.members
    ]
    with workspace.database.read() as db:
        return np.array(documents.slots_of(db, keys), np.int64)


def _in_category(workspace: Workspace, name: str) -> Slots:
    from docman.workflow.review import predictions  # other queries need no model, nor SciPy

    return np.concatenate(
        [predictions.slots_in(workspace, group, id) for group, id in _categories_named(workspace, name)]
    )


def _with_status(workspace: Workspace, value: str) -> Slots:
    from docman.workflow.review import predictions

    group, _, status = value.rpartition("/")
    return predictions.slots_with(workspace, group or None, status)


FILTERS: dict[str, Callable[[Workspace, str], Slots]] = {
    "label": _labeled,
    "category": _in_category,
    "status": _with_status,
}
