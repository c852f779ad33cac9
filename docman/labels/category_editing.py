"""List, describe, rename, merge and delete categories."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace

from docman.errors import InputError
from docman.labels import copies, noting
from docman.labels.labeling import catalogue_of, in_group, with_category
from docman.store import Connection, categories, descriptions, documents, history, labels
from docman.store.categories import Catalogue
from docman.text.content import storable
from docman.types.labels import DEFAULT_GROUP, Category, CategoryChange, Described
from docman.workspace import Workspace

LONGEST_DESCRIPTION = 2000
_NAMED_IN_SUMMARY = 5


def listed(workspace: Workspace, group: str | None) -> list[Category]:
    ledger = workspace.ledger(group)
    with workspace.database.read() as db:
        decisions = copies.present_decisions(db, ledger.decisions).values()
        described = descriptions.standing(db)
    members = Counter(id for decision in decisions for id in decision.members)
    rejected = Counter(id for decision in decisions for id in decision.rejected)
    return [
        Category(name, ledger.group.name, members[id], rejected[id], id, described.get(id))
        for id, name in ledger.catalogue.names.items()
    ]


def describe(workspace: Workspace, described: Mapping[str, str], group: str | None) -> Described:
    """Give categories their descriptions, creating them if need be, as one action."""
    if not isinstance(described, Mapping) or not described:
        raise InputError(
            'Give categories with their descriptions, such as {"invoices": "", "tax": "returns"}.'
        )
    wanted = {categories.clean_name(name): _clean_description(text) for name, text in described.items()}
    with workspace.database.write() as db:
        known = categories.catalogue(db, categories.ensure_group(db, group or DEFAULT_GROUP))
        standing = descriptions.standing(db)
        before = {name: standing.get(id) for id, name in known.names.items()}
        changed = [name for name, text in wanted.items() if before.get(name) != text]
        if not changed:
            return Described(tuple(wanted), (), None)
        subject = ", ".join(changed) if len(changed) <= _NAMED_IN_SUMMARY else f"{len(changed):,} categories"
        action = history.begin(db, workspace.who, "describe", f"{subject} described{in_group(known)}")
        for name in changed:
            known, id = with_category(db, action, known, name)
            descriptions.record(db, action, id, wanted[name])
    return Described(tuple(wanted), tuple(name for name in changed if name not in before), action)


def _clean_description(text: str) -> str:
    if not isinstance(text, str) or len(text) > LONGEST_DESCRIPTION:
        raise InputError(
            f"A description is text of at most {LONGEST_DESCRIPTION:,} characters. "
            "A few telling words do best; to teach by a whole document, label it."
        )
    return " ".join(storable(text).split())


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
        retire(db, workspace.who, action, known, id, into=target)
        return replace(change, action=action)


def delete(workspace: Workspace, category: str, group: str | None, *, dry_run: bool) -> CategoryChange:
    with workspace.database.read() if dry_run else workspace.database.write() as db:
        known = catalogue_of(db, group)
        id = known.id_of(category)
        change = _touched(db, known, id)
        if dry_run:
            return change
        action = history.begin(db, workspace.who, "delete", f"{known.names[id]} deleted{in_group(known)}")
        retire(db, workspace.who, action, known, id)
        return replace(change, action=action)


def retire(
    db: Connection, who: str, action: int, known: Catalogue, category: int, *, into: int | None = None
) -> None:
    """Delete a category or merge it `into` another, and keep its session's notes."""
    categories.retire(db, action, category, merged_into=into)
    noting.hand_on(db, who, action, known, category, into)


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
