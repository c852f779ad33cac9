"""List, rename, merge and delete categories."""

from collections import Counter
from dataclasses import replace

from docman.errors import InputError
from docman.labels import copies
from docman.labels.labeling import catalogue_of, in_group
from docman.store import Connection, categories, documents, history, labels
from docman.store.categories import Catalogue
from docman.types.labels import Category, CategoryChange
from docman.workspace import Workspace


def listed(workspace: Workspace, group: str | None) -> list[Category]:
    ledger = workspace.ledger(group)
    with workspace.database.read() as db:
        decisions = copies.present_decisions(db, ledger.decisions).values()
    members = Counter(id for decision in decisions for id in decision.members)
    rejected = Counter(id for decision in decisions for id in decision.rejected)
    return [
        Category(name, ledger.group.name, members[id], rejected[id], id)
        for id, name in ledger.catalogue.names.items()
    ]


def rename(workspace: Workspace, old: str, new: str, group: str | None) -> CategoryChange:
    new = categories.clean_name(new)
    with workspace.database.write() as db:
        known = catalogue_of(db, group)
        id = known.id_of(old)
        if known.find(new) not in (None, id):
            raise InputError(f"There is a category {new!r} already. To join the two, merge them.")
        summary = f"{known.names[id]} renamed to {new}{in_group(known)}"
        action = history.begin(db, workspace.who, "rename", summary)
        categories.rename(db, action, id, new)
        return replace(_touched(db, known, id), action=action)


def merge(
    workspace: Workspace, category: str, into: str, group: str | None, *, dry_run: bool
) -> CategoryChange:
    with workspace.database.read() if dry_run else workspace.database.write() as db:
        known = catalogue_of(db, group)
        id, target = known.id_of(category), known.id_of(into)
        if id == target:
            raise InputError(f"{category!r} cannot be merged into itself. Name two categories.")
        change = _touched(db, known, id, target)
        if dry_run:
            return change
        summary = f"{known.names[id]} merged into {known.names[target]}{in_group(known)}"
        action = history.begin(db, workspace.who, "merge", summary)
        categories.retire(db, action, id, merged_into=target)
        return replace(change, action=action)


def delete(workspace: Workspace, category: str, group: str | None, *, dry_run: bool) -> CategoryChange:
    with workspace.database.read() if dry_run else workspace.database.write() as db:
        known = catalogue_of(db, group)
        id = known.id_of(category)
        change = _touched(db, known, id)
        if dry_run:
            return change
        action = history.begin(db, workspace.who, "delete", f"{known.names[id]} deleted{in_group(known)}")
        categories.retire(db, action, id)
        return replace(change, action=action)


def _touched(db: Connection, known: Catalogue, category: int, into: int | None = None) -> CategoryChange:
    """Count what a change to a category concerns, among the documents that are in the collection."""
    removed = documents.removed_keys(db)
    decisions = copies.present_decisions(db, labels.ledger(db, known.group).decisions).values()
    accepted = {key for one in labels.accepted(db, known) if one.category == category for key in one.keys}
    return CategoryChange(
        action=None,
        labeled=sum(category in one.members for one in decisions),
        # A document that is in neither category stays out of the merged one.
        rejected=sum((category in one.rejected) != (into in one.rejected) for one in decisions),
        accepted=len(accepted - removed),
    )
