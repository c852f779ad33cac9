"""Record people's decisions, and manage the categories that they are about."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime

from docman.errors import InputError
from docman.store import Connection, categories, documents, history, labels
from docman.store.categories import Catalogue
from docman.store.labels import Change, Origin
from docman.types.labels import DEFAULT_GROUP, Category, Label, Labeled, Verdict
from docman.workspace import Workspace
from docman.workspace.arguments import id_list


def decide(
    workspace: Workspace,
    ids: Iterable[str],
    verdict: Verdict,
    category: str | None,
    group: str | None,
    *,
    origin: Origin = "person",
    in_session: bool = False,
) -> Labeled:
    """Give documents one label, as one action. Joins the caller's transaction if there is one."""
    ids = id_list(ids)
    name = None if verdict == "none" else categories.clean_name(category or "")
    if not ids:
        return Labeled((), name, False, None, {})
    with workspace.database.write() as db:
        keys = documents.keys_of(db, ids)
        before = categories.catalogue(db, categories.ensure_group(db, group or DEFAULT_GROUP))
        decision = "none of these" if name is None else f"{verdict} {name}"
        action = history.begin(db, workspace.who, "label", f"{mention(ids)}: {decision}{in_group(before)}")
        known, target = (before, None) if name is None else with_category(db, action, before, name)
        replaces = verdict == "none" or (verdict == "is" and known.group.exclusive)
        replaced = _other_categories(db, known, dict(zip(keys, ids, strict=True)), target) if replaces else {}
        changes = [Change(key, verdict, target) for key in keys]
        labels.record(db, action, known, changes, origin=origin, session=target if in_session else None)
    created = known is not before
    similar = categories.nearly_same(name, before.names.values()) if name and created else None
    return Labeled(tuple(ids), name, created, similar, replaced)


def _other_categories(
    db: Connection, known: Catalogue, id_by_key: Mapping[int, str], category: int | None
) -> dict[str, str]:
    """For each document that is labelled as in other categories than this one, their names."""
    decisions = labels.decisions_of(db, known, id_by_key)
    found = {}
    for key, id in id_by_key.items():
        if key in decisions and (others := decisions[key].members - {category}):
            found[id] = ", ".join(sorted(known.names[other] for other in others))
    return found


def with_category(db: Connection, action: int, known: Catalogue, name: str) -> tuple[Catalogue, int]:
    """A category's id, creating it as part of an action if need be, and the catalogue that has it."""
    if (id := known.find(name)) is not None:
        return known, id
    id = categories.create(db, known.group, name, action)
    return categories.catalogue(db, known.group), id


def unlabel(workspace: Workspace, ids: Iterable[str], category: str | None, group: str | None) -> int:
    ids = id_list(ids)
    with workspace.database.write() as db:
        keys, known = documents.keys_of(db, ids, removed_too=True), _catalogue(db, group)
        target = None if category is None else known.id_of(category)
        labeled = [
            key
            for key, decision in labels.decisions_of(db, known, keys).items()
            if target is None or target in decision.members | decision.rejected
        ]
        if labeled:
            what = "labels" if target is None else f"label {known.names[target]}"
            summary = f"{mention(documents.ids_of(db, labeled))}: {what} taken off{in_group(known)}"
            action = history.begin(db, workspace.who, "unlabel", summary)
            labels.record(db, action, known, [Change(key, "cleared", target) for key in labeled])
    return len(labeled)


def standing(workspace: Workspace, ids: Iterable[str] | None, group: str | None) -> list[Label]:
    found = []
    with workspace.database.read() as db:
        keys = None if ids is None else documents.keys_of(db, id_list(ids), removed_too=True)
        for row in [categories.get_group(db, group)] if group else categories.all_groups(db):
            known = categories.catalogue(db, row)
            decisions = (
                labels.ledger(db, row).decisions if keys is None else labels.decisions_of(db, known, keys)
            )
            authors = labels.authors(db, (decision.action for decision in decisions.values()))
            for id, decision in zip(documents.ids_of(db, list(decisions)), decisions.values(), strict=True):
                verdicts: list[tuple[str | None, Verdict]] = [(None, "none")] if decision.none else []
                verdicts += [(known.names[one], "is") for one in sorted(decision.members)]
                verdicts += [(known.names[one], "is not") for one in sorted(decision.rejected)]
                who, at = authors[decision.action]
                found += [
                    Label(id, row.name, *verdict, who, datetime.fromisoformat(at)) for verdict in verdicts
                ]
    return found


def list_categories(workspace: Workspace, group: str | None) -> list[Category]:
    ledger = workspace.ledger(group)
    with workspace.database.read() as db:
        removed = documents.removed_keys(db)
    decisions = [decision for key, decision in ledger.decisions.items() if key not in removed]
    members = Counter(id for decision in decisions for id in decision.members)
    rejected = Counter(id for decision in decisions for id in decision.rejected)
    return [
        Category(name, ledger.group.name, members[id], rejected[id])
        for id, name in ledger.catalogue.names.items()
    ]


def rename(workspace: Workspace, old: str, new: str, group: str | None) -> None:
    with workspace.database.write() as db:
        known, new = _catalogue(db, group), categories.clean_name(new)
        id = known.id_of(old)
        if known.find(new) not in (None, id):
            raise InputError(f"There is a category {new!r} already. To join the two, merge them.")
        action = history.begin(
            db, workspace.who, "rename", f"{known.names[id]} renamed to {new}{in_group(known)}"
        )
        categories.rename(db, action, id, new)


def merge(workspace: Workspace, category: str, into: str, group: str | None) -> None:
    with workspace.database.write() as db:
        known = _catalogue(db, group)
        id, target = known.id_of(category), known.id_of(into)
        if id == target:
            raise InputError(f"{category!r} cannot be merged into itself. Name two categories.")
        summary = f"{known.names[id]} merged into {known.names[target]}{in_group(known)}"
        categories.retire(db, history.begin(db, workspace.who, "merge", summary), id, merged_into=target)


def delete(workspace: Workspace, category: str, group: str | None) -> None:
    with workspace.database.write() as db:
        known = _catalogue(db, group)
        id = known.id_of(category)
        action = history.begin(db, workspace.who, "delete", f"{known.names[id]} deleted{in_group(known)}")
        categories.retire(db, action, id)


def mention(ids: Sequence[str]) -> str:
    """Documents as the history names them."""
    return ", ".join(ids) if len(ids) <= 3 else f"{len(ids):,} documents"


def _catalogue(db: Connection, group: str | None) -> Catalogue:
    return categories.catalogue(db, categories.get_group(db, group or DEFAULT_GROUP))


def in_group(known: Catalogue) -> str:
    return "" if known.group.name == DEFAULT_GROUP else f" (in {known.group.name})"
