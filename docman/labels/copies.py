"""Exact copies share their answers. Queries, counts, pages, exports and the queue all go by this one rule."""

from collections.abc import Iterable, Mapping, Sequence

from docman.store import Connection, documents, inheritance, labels
from docman.store.categories import Catalogue
from docman.store.conflicts import Effects
from docman.store.labels import Change, Decision, Origin


def givers(decisions: Mapping[int, Decision], copy_sets: Iterable[Sequence[int]]) -> dict[int, int]:
    """For each copy without a decision of its own, the copy whose decision it shares: the latest decided."""
    found: dict[int, int] = {}
    for copies in copy_sets:
        if decided := [key for key in copies if key in decisions]:
            giver = max(decided, key=lambda key: decisions[key].label_id)
            found.update((key, giver) for key in copies if key not in decisions)
    return found


def givers_of(db: Connection, known: Catalogue, keys: Iterable[int]) -> dict[int, int]:
    """The same for a few documents, without replaying the whole group."""
    wanted = set(keys)
    copy_sets = documents.exact_copies(db, wanted)
    decisions = labels.decisions_of(db, known, (key for copies in copy_sets for key in copies))
    return {key: giver for key, giver in givers(decisions, copy_sets).items() if key in wanted}


def replaces_decision(verdict: str, known: Catalogue) -> bool:
    """Whether a label takes the place of a document's others in its group, rather than adding to them."""
    return verdict == "none" or (verdict == "is" and known.group.exclusive)


def record(
    db: Connection,
    action: int,
    known: Catalogue,
    changes: Sequence[Change],
    *,
    origin: Origin = "person",
    session: int | None = None,
    settle: bool = False,
) -> Effects:
    """Record labels. A copy's first own label would hide those that it shares, so it adopts them first."""
    keys = (change.key for change in changes if not replaces_decision(change.verdict, known))
    inheritance.adopt_labels(db, givers_of(db, known, keys), known.group.id)
    return labels.record(db, action, known, changes, origin=origin, session=session, settle=settle)


def needing_own_label(db: Connection, known: Catalogue, keys: Sequence[int]) -> list[int]:
    """Of documents that all get one further label, those that will not share it with another of them."""
    sharing, labeled = givers_of(db, known, keys), set(keys)
    return [key for key in keys if sharing.get(key) not in labeled]


def present_decisions(db: Connection, decisions: Mapping[int, Decision]) -> dict[int, Decision]:
    """A ledger's decisions as they hold for the documents in the collection, shared ones included."""
    removed = documents.removed_keys(db)
    own = {key: decision for key, decision in decisions.items() if key not in removed}
    return own | {key: own[giver] for key, giver in givers(own, documents.exact_copies(db)).items()}
