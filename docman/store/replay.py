"""Replay rows of the label history into the decisions that stand."""

from collections.abc import Iterable, Sequence
from math import inf
from typing import Any, Literal, NamedTuple

from sqlalchemy import Connection, bindparam, select

from docman.store.categories import Catalogue, GroupRow
from docman.store.history import stands
from docman.store.schema import actions, labels
from docman.store.sql import as_list, listed
from docman.types.labels import Verdict

Origin = Literal["person", "import", "host"]

# A `Change`, followed by the last four fields of a `Decision`.
Event = Sequence[Any]

_NOTHING: frozenset[int] = frozenset()
_EVENTS = (
    select(*labels.c["document_key", "verdict", "category_id", "id", "action_id", "origin", "offer_id"])
    .join(actions)
    .where(labels.c.group_id == bindparam("group"), stands)
    .order_by(labels.c.yields.desc(), labels.c.id)
)
_EVENTS_AFTER = _EVENTS.where(labels.c.id > bindparam("after"))
_EVENTS_OF = _EVENTS.where(labels.c.document_key.in_(listed("keys")))


class Change(NamedTuple):
    """One row of the history. "cleared" takes back a category's label or, without one, all of the group's."""

    key: int
    verdict: Verdict | Literal["cleared"]
    category: int | None = None


class Decision(NamedTuple):
    """What stands for one document in one group. The last four fields describe its latest label."""

    members: frozenset[int]  # the categories that it is in
    rejected: frozenset[int]  # those that it is not in
    none: bool  # "none of these"; `rejected` holds the categories that existed then
    label_id: int
    action: int
    origin: Origin
    offer: int | None


def events_after(db: Connection, group: GroupRow, label_id: int) -> Iterable[Event]:
    """A group's standing history from some row on, in the order of replay."""
    return db.execute(_EVENTS_AFTER, {"group": group.id, "after": label_id})


def events_of(db: Connection, group: GroupRow, keys: Iterable[int]) -> Sequence[Event]:
    """The standing history of some documents, in the order of replay."""
    return db.execute(_EVENTS_OF, {"group": group.id, "keys": as_list(keys)}).all()


def decisions_of(db: Connection, known: Catalogue, keys: Iterable[int]) -> dict[int, Decision]:
    """The standing decisions of a few documents, without replaying the whole group."""
    return outcome(events_of(db, known.group, keys), known)


def outcome(events: Iterable[Event], known: Catalogue) -> dict[int, Decision]:
    """The decisions that stand after these events, by document key."""
    unresolved: dict[int, Decision] = {}
    apply(events, known, unresolved)
    return {key: decision for key, raw in unresolved.items() if (decision := resolved(raw, known))}


def apply(events: Iterable[Event], known: Catalogue, unresolved: dict[int, Decision]) -> list[int]:
    """Apply events to decisions that may still name merged and deleted categories. Returns the keys touched."""
    touched: dict[int, None] = {}
    exclusive = known.group.exclusive
    for key, verdict, category, label_id, action, origin, offer in events:
        members, rejected, none = _NOTHING, _NOTHING, False
        if before := unresolved.get(key):
            members, none = before.members, before.none
            rejected = _rejected_after_merges(before, known, until=action)
        this = frozenset((category,))
        if verdict == "is":
            members = this if exclusive else members | this
            rejected, none = rejected - this, False
        elif verdict == "is not":
            members, rejected = members - this, rejected | this
        elif category is not None:  # its label on one category is cleared
            none = none and category not in rejected
            members, rejected = members - this, rejected - this
        else:  # all its labels are cleared, or give way to "none of these"
            members, rejected, none = _NOTHING, _NOTHING, verdict == "none"
        unresolved[key] = Decision(members, rejected, none, label_id, action, origin, offer)
        touched[key] = None
    return list(touched)


def resolved(raw: Decision, known: Catalogue) -> Decision | None:
    """A decision in terms of the categories that exist now; None if nothing is left of it."""
    rejected = _rejected_after_merges(raw, known, until=inf)
    current = known.names.keys()
    if rejected is not raw.rejected or not (current >= raw.members and current >= rejected):
        members = frozenset(known.survivors[id] for id in raw.members if id in known.survivors)
        raw = raw._replace(members=members, rejected=frozenset(rejected & current) - members)
    return raw if raw.members or raw.rejected or raw.none else None


def _rejected_after_merges(decision: Decision, known: Catalogue, until: float) -> frozenset[int]:
    """Once A is merged into B, an earlier "is not B" holds only for a document that is not A either."""
    rejected = decision.rejected
    for merge in known.merges:
        is_between = decision.action < merge.action < until
        if is_between and merge.into in rejected and merge.category not in rejected:
            rejected -= {merge.into}
    return rejected


def in_words(decision: Decision, known: Catalogue) -> str:
    if decision.none:
        return "none of these"
    members = [f"is {known.names[id]}" for id in sorted(decision.members)]
    return ", ".join(members + [f"is not {known.names[id]}" for id in sorted(decision.rejected)])
