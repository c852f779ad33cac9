"""The label history, and the decisions that stand when it is replayed."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from sqlalchemy import Connection, bindparam, exists, func, select

from docman.store import offers
from docman.store.categories import Catalogue, GroupRow, catalogue
from docman.store.history import UNDO, stands
from docman.store.schema import acceptances, actions, labels
from docman.store.sql import among, insert_rows
from docman.types.labels import Verdict

Origin = Literal["person", "import", "host"]
Event = Sequence[Any]  # a `Change`, followed by the last four fields of a `Decision`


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


@dataclass(frozen=True)
class Ledger:
    """A group's categories and standing decisions, by document key. Removed documents are included."""

    catalogue: Catalogue
    decisions: Mapping[int, Decision]
    stamp: str  # changes with every action, in any group
    _replayed: Mapping[int, Decision]  # before merged and deleted categories are resolved
    _last_label: int
    _last_action: int
    _last_at: str | None

    @property
    def group(self) -> GroupRow:
        return self.catalogue.group


_NOTHING: frozenset[int] = frozenset()
_EVENTS = (
    select(*labels.c["document_key", "verdict", "category_id", "id", "action_id", "origin", "offer_id"])
    .join(actions)
    .where(labels.c.group_id == bindparam("group"), labels.c.id > bindparam("after"), stands)
    .order_by(labels.c.id)
)
_last_action = select(actions).order_by(actions.c.id.desc()).limit(1).subquery()
_END_OF_HISTORY = select(
    _last_action.c.id,
    _last_action.c.at,
    select(func.coalesce(func.max(labels.c.id), 0)).scalar_subquery(),
    select(func.count()).where(actions.c.id > bindparam("after"), actions.c.kind == UNDO).scalar_subquery(),
    select(actions.c.at).where(actions.c.id == bindparam("after")).scalar_subquery(),
)
_ACCEPTING = select(actions.c.id).where(stands, exists().where(acceptances.c.action_id == actions.c.id))


def record(
    db: Connection,
    action: int,
    known: Catalogue,
    changes: Sequence[Change],
    *,
    origin: Origin = "person",
    session: int | None = None,
) -> None:
    """Append labels, each pointing to its document's last offer by the queue or by `session`."""
    keys = {change.key for change in changes}
    offered = {} if origin == "import" else offers.latest(db, known.group.id, session, keys)
    rows = [
        (action, known.group.id, origin, offered.get(row.key), *row)
        for change in changes
        for row in _rows_of_change(change, known)
    ]
    insert_rows(db, labels, "action_id group_id origin offer_id document_key verdict category_id", rows)


def _rows_of_change(change: Change, known: Catalogue) -> list[Change]:
    key, verdict, category = change
    if verdict == "none":
        return [change, *(Change(key, "is not", id) for id in known.names)]
    if verdict == "is" or category is None:
        return [change]
    # A label in a category that was merged into this one must not outvote the new decision.
    merged = [id for id, survivor in known.survivors.items() if survivor == category and id != category]
    return [*(Change(key, "cleared", id) for id in merged), change]


def ledger(db: Connection, group: GroupRow, earlier: Ledger | None = None) -> Ledger:
    """The group as it stands. Given an `earlier` ledger, only the labels since are read."""
    known = catalogue(db, group)
    position = db.execute(_END_OF_HISTORY, {"after": earlier._last_action if earlier else 0}).first()
    last_action, at, last_label, undos, earlier_at = position or (0, None, 0, 0, None)
    stamp = f"{last_action} {last_label} {at} {len(known.names)}"
    if (
        earlier is None
        or undos
        or earlier_at != earlier._last_at  # a backup has been restored
        or known.survivors != earlier.catalogue.survivors
    ):
        earlier = Ledger(known, {}, "", {}, 0, 0, None)
    elif stamp == earlier.stamp:
        return earlier
    replayed, decisions = dict(earlier._replayed), dict(earlier.decisions)
    for key in _replay(
        db.execute(_EVENTS, {"group": group.id, "after": earlier._last_label}), group, replayed
    ):
        if decision := _resolved(replayed[key], known):
            decisions[key] = decision
        else:
            decisions.pop(key, None)
    return Ledger(known, decisions, stamp, replayed, last_label, last_action, at)


def decisions_of(db: Connection, known: Catalogue, keys: Iterable[int]) -> dict[int, Decision]:
    """The standing decisions of a few documents, without replaying the whole group."""
    return outcome(events_of(db, known.group, keys), known)


def events_of(db: Connection, group: GroupRow, keys: Iterable[int]) -> list[Event]:
    """The standing history of some documents, in order."""
    events = _EVENTS.where(labels.c.document_key.in_(among(keys))).order_by(None)
    rows = db.execute(events, {"group": group.id, "after": 0}).all()
    return [tuple(row) for row in sorted(rows, key=lambda row: row.id)]


def outcome(events: Iterable[Event], known: Catalogue) -> dict[int, Decision]:
    """The decisions that stand after these events."""
    replayed: dict[int, Decision] = {}
    _replay(events, known.group, replayed)
    return {key: decision for key, raw in replayed.items() if (decision := _resolved(raw, known))}


def _replay(events: Iterable[Event], group: GroupRow, replayed: dict[int, Decision]) -> dict[int, None]:
    """Apply events to `replayed`, and return the keys that they touched."""
    touched: dict[int, None] = {}
    for key, verdict, category, *latest in events:
        members, rejected, none = replayed[key][:3] if key in replayed else (_NOTHING, _NOTHING, False)
        one = frozenset((category,))
        if verdict == "is":
            members, rejected, none = one if group.exclusive else members | one, rejected - one, False
        elif verdict == "is not":
            members, rejected = members - one, rejected | one
        elif category is not None:
            members, rejected, none = members - one, rejected - one, none and category not in rejected
        else:
            members, rejected, none = _NOTHING, _NOTHING, verdict == "none"
        replayed[key] = Decision(members, rejected, none, *latest)
        touched[key] = None
    return touched


def _resolved(raw: Decision, known: Catalogue) -> Decision | None:
    if not (known.names.keys() >= raw.members and known.names.keys() >= raw.rejected):
        members = frozenset(known.survivors[id] for id in raw.members if id in known.survivors)
        # "Is not A" says nothing of the category that A was merged into.
        rejected = frozenset(id for id in raw.rejected if id in known.names) - members
        raw = raw._replace(members=members, rejected=rejected)
    return raw if raw.members or raw.rejected or raw.none else None


def accept(db: Connection, action: int, category: int, keys: Iterable[int]) -> None:
    """Record that a person took these documents for a category unread. That is no label."""
    insert_rows(
        db, acceptances, "action_id document_key category_id", [(action, key, category) for key in keys]
    )


class Acceptance(NamedTuple):
    action: int
    category: int
    keys: list[int]


def accepted(db: Connection, known: Catalogue) -> list[Acceptance]:
    """The standing bulk acceptances, oldest first. Labels override them, and so do later ones if exclusive."""
    query = (
        select(
            acceptances.c.action_id, acceptances.c.category_id, func.group_concat(acceptances.c.document_key)
        )
        .join(actions)
        .where(acceptances.c.category_id.in_(among(known.survivors)), stands)
        .group_by(acceptances.c.action_id, acceptances.c.category_id)
        .order_by(acceptances.c.action_id)
    )
    return [
        Acceptance(action, known.survivors[category], list(map(int, keys.split(","))))
        for action, category, keys in db.execute(query)
    ]


def accepting_actions(db: Connection) -> tuple[int, ...]:
    """The standing bulk acceptances: far quicker to read than their documents."""
    return tuple(db.execute(_ACCEPTING).scalars())


def authors(db: Connection, action_ids: Iterable[int]) -> dict[int, tuple[str, str]]:
    """Who took each action, and when."""
    query = select(*actions.c["id", "who", "at"]).where(actions.c.id.in_(among(set(action_ids))))
    return {id: (who, at) for id, who, at in db.execute(query)}
