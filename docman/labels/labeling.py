"""Record people's decisions, and list those that stand."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import datetime

from docman.labels import copies
from docman.store import Connection, categories, conflicts, documents, history, labels
from docman.store.categories import Catalogue
from docman.store.labels import Change, Origin
from docman.store.replay import Decision, in_words
from docman.store.steps import NAMED_DOCUMENTS
from docman.types.labels import DEFAULT_GROUP, Label, Labeled, Verdict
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
    settle: bool = False,
) -> Labeled:
    """Give documents one label, as one action. Joins the caller's transaction if there is one."""
    ids = id_list(ids)
    name = None if verdict == "none" else categories.clean_name(category or "")
    if not ids:
        return Labeled((), name, False, None, {}, None)
    with workspace.database.write() as db:
        keys = documents.keys_of(db, ids)
        before = categories.catalogue(db, categories.ensure_group(db, group or DEFAULT_GROUP))
        decision = "none of these" if name is None else f"{verdict} {name}"
        action = history.begin(db, workspace.who, "label", f"{mention(ids)}: {decision}{in_group(before)}")
        known, target = (before, None) if name is None else with_category(db, action, before, name)
        replaces = copies.replaces_decision(verdict, known)
        id_by_key = dict(zip(keys, ids, strict=True))
        if not replaces:
            keys = copies.needing_own_label(db, known, keys)
        replaced = _other_categories(db, known, id_by_key, target) if replaces else {}
        changes = [Change(key, verdict, target) for key in keys]
        session = target if in_session else None
        effects = copies.record(db, action, known, changes, origin=origin, session=session, settle=settle)
    disputed = {
        id_by_key[key]: "; ".join(f"{said.who}: {in_words(said.decision, known)}" for said in others)
        for key, others in effects.opened.items()
    }
    settled = tuple(id_by_key[key] for key in dict.fromkeys(effects.settled))
    replaced = {id: old for id, old in replaced.items() if id not in disputed and id not in settled}
    created = known is not before
    similar = categories.nearly_same(name, before.names.values()) if name and created else None
    return Labeled(tuple(ids), name, created, similar, replaced, action, disputed, settled)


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
        keys, known = documents.keys_of(db, ids, removed_too=True), catalogue_of(db, group)
        givers = copies.givers_of(db, known, keys)  # a shared label is taken off where it was given
        keys = [givers.get(key, key) for key in keys]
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
            copies.record(db, action, known, [Change(key, "cleared", target) for key in labeled])
    return len(labeled)


def standing(workspace: Workspace, ids: Iterable[str] | None, group: str | None) -> list[Label]:
    with workspace.database.read() as db:
        keys = None if ids is None else documents.keys_of(db, id_list(ids), removed_too=True)
        groups = [categories.get_group(db, group)] if group else categories.all_groups(db)
        return [label for row in groups for label in _standing_in(db, categories.catalogue(db, row), keys)]


def _standing_in(db: Connection, known: Catalogue, keys: list[int] | None) -> list[Label]:
    """The documents' own labels, and then those that exact copies share."""
    own = list(_own_labels(db, known, keys))
    sharing = [key for one_set in documents.exact_copies(db) for key in one_set] if keys is None else keys
    givers = copies.givers_of(db, known, sharing)
    given = defaultdict(list)
    for label in _own_labels(db, known, list(set(givers.values()))) if givers else ():
        given[label.id].append(label)
    pairs = zip(documents.ids_of(db, list(givers)), documents.ids_of(db, list(givers.values())), strict=True)
    return own + [replace(label, id=id, shared_from=giver) for id, giver in pairs for label in given[giver]]


def _own_labels(db: Connection, known: Catalogue, keys: list[int] | None) -> Iterator[Label]:
    """Each document's labels. In a conflict the other side's come first, and last those that docman goes by."""
    decisions = (
        labels.ledger(db, known.group).decisions if keys is None else labels.decisions_of(db, known, keys)
    )
    authors = labels.authors(db, (decision.action for decision in decisions.values()))
    disputes = defaultdict(list)
    for conflict in conflicts.current(db, known, keys):
        disputes[conflict.key].append(conflict)

    for id, (key, decision) in zip(documents.ids_of(db, list(decisions)), decisions.items(), strict=True):
        sides = [(said, conflict.matter) for conflict in disputes.get(key, ()) for said in conflict.dissent]
        for said, matter in sides:
            for category, verdict in _verdicts(said.decision):
                if matter in (None, category):
                    yield _label(id, known, category, verdict, said.who, said.at, disputed=True)
        matters = {matter for _, matter in sides}
        for category, verdict in _verdicts(decision):
            is_disputed = None in matters or category in matters
            yield _label(id, known, category, verdict, *authors[decision.action], disputed=is_disputed)


def _verdicts(decision: Decision) -> Iterator[tuple[int | None, Verdict]]:
    if decision.none:
        yield None, "none"
    yield from ((category, "is") for category in sorted(decision.members))
    yield from ((category, "is not") for category in sorted(decision.rejected))


def _label(
    id: str, known: Catalogue, category: int | None, verdict: Verdict, who: str, at: str, *, disputed: bool
) -> Label:
    name = None if category is None else known.names[category]
    return Label(id, known.group.name, name, verdict, who, datetime.fromisoformat(at), disputed)


def mention(ids: Sequence[str]) -> str:
    """Documents as a stored summary names them. Their titles take the place of the ids when it is read."""
    return ", ".join(ids) if len(ids) <= NAMED_DOCUMENTS else f"{len(ids):,} documents"


def catalogue_of(db: Connection, group: str | None) -> Catalogue:
    return categories.catalogue(db, categories.get_group(db, group or DEFAULT_GROUP))


def in_group(known: Catalogue) -> str:
    return "" if known.group.name == DEFAULT_GROUP else f" (in {known.group.name})"
