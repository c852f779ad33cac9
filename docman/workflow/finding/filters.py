"""The query fields that depend on labels and predictions: `label:`, `category:`, `status:` and groups' names."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable

import numpy as np
from numpy.typing import NDArray

from docman.errors import InputError, NotFoundError
from docman.labels import copies
from docman.search import fields
from docman.search.tree import Filter
from docman.store import categories, documents
from docman.workspace import Workspace

Slots = NDArray[np.int64]
Categories = dict[tuple[str, int], str]  # names, by group and id


def filter_slots(workspace: Workspace, wanted: Filter, known: fields.Fields) -> Slots:
    """The slots that pass a filter by their labels or predictions. This may train a model."""
    if not isinstance(wanted.value, str):
        if wanted.field in known.metadata:
            return np.zeros(0, np.int64)
        raise InputError(f"{wanted.field}: takes a name, and no range. Put the name in quotes.")
    if wanted.field == "status":
        return _with_status(workspace, wanted.value)
    everything, name = _categories(workspace, known.groups.get(wanted.field)), wanted.value
    if wanted.field in fields.LABEL_FIELDS and name not in everything.values():
        everything, name = _within_named_group(workspace, name) or (everything, name)
    chosen = _named(everything, name) or _with_words(everything, wanted)
    # A group can share its name with a metadata field, such as a mail's sender, which may have the value.
    if not chosen and wanted.field not in known.metadata and wanted.value != "*":
        cause = f"There is no category {name!r}."
        if close := categories.nearly_same(name, everything.values()):
            raise NotFoundError(f"{cause} Did you mean {close!r}?")
        raise NotFoundError(cause, in_terminal="`docman categories` lists them.")
    return _labeled(workspace, chosen) if wanted.field == "label" else _predicted(workspace, chosen)


def _within_named_group(workspace: Workspace, value: str) -> tuple[Categories, str] | None:
    """For a value such as "tags/urgent", the categories of that group and the rest of the name."""
    with workspace.database.read() as db:
        groups = [group.name for group in categories.all_groups(db) if value.startswith(f"{group.name}/")]
    if not groups:
        return None
    group = max(groups, key=len)
    return _categories(workspace, [group]), value.removeprefix(f"{group}/")


def _categories(workspace: Workspace, groups: list[str] | None) -> Categories:
    """Those of some groups, or of all."""
    with workspace.database.read() as db:
        chosen = [group for group in categories.all_groups(db) if groups is None or group.name in groups]
        catalogues = [categories.catalogue(db, group) for group in chosen]
    return {(known.group.name, id): name for known in catalogues for id, name in known.names.items()}


def _named(everything: Categories, name: str) -> Categories:
    """The categories of that name, or failing that, of that name in another case."""
    wanted = categories.clean_name(name)
    normalisers: tuple[Callable[[str], str], ...] = (str, str.casefold, _unquoted)
    for normalise in normalisers:
        if found := {
            one: stored for one, stored in everything.items() if normalise(stored) == normalise(wanted)
        }:
            return found
    return {}


def _with_words(everything: Categories, wanted: Filter) -> Categories:
    """`sender:gardenia` finds "Gardenia Bakeries". `label:` and `category:` need a wildcard for that."""
    if wanted.field in fields.LABEL_FIELDS and not wanted.is_pattern:
        return {}
    fits = fields.test_of(wanted)
    return {category: name for category, name in everything.items() if fits(name)}


def _unquoted(name: str) -> str:
    """A query cannot hold a quotation mark inside quotes, so it may leave them out."""
    return " ".join(re.sub('["“”„]', " ", name).casefold().split())


def _labeled(workspace: Workspace, chosen: Iterable[tuple[str, int]]) -> Slots:
    ids_by_group: dict[str, set[int]] = defaultdict(set)
    for group, id in chosen:
        ids_by_group[group].add(id)
    with workspace.database.read() as db:
        keys = []
        for group, ids in ids_by_group.items():
            decisions = copies.present_decisions(db, workspace.ledger(group).decisions)
            keys += [key for key, decision in decisions.items() if ids & decision.members]
        return np.array(documents.slots_of(db, keys), np.int64)


def _predicted(workspace: Workspace, chosen: Iterable[tuple[str, int]]) -> Slots:
    from docman.workflow.review import predictions  # other queries need no model, nor SciPy

    found = [predictions.slots_in(workspace, group, id) for group, id in chosen]
    return np.concatenate([np.zeros(0, np.int64), *found])


def _with_status(workspace: Workspace, value: str) -> Slots:
    from docman.workflow.review import predictions

    group, _, status = value.rpartition("/")
    return predictions.slots_with(workspace, group or None, status)
