"""The label history, and the decisions that stand when it is replayed."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from sqlalchemy import Connection, bindparam, exists, func, select

from docman.store import conflicts, offers, replay
from docman.store.categories import Catalogue, GroupRow, catalogue
from docman.store.history import REPLAYING, stands
from docman.store.replay import Change as Change
from docman.store.replay import Decision as Decision
from docman.store.replay import Origin as Origin
from docman.store.replay import decisions_of as decisions_of
from docman.store.schema import acceptances, actions, labels
from docman.store.sql import among, insert_rows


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


_last_action = select(actions).order_by(actions.c.id.desc()).limit(1).subquery()
_END_OF_HISTORY = select(
    _last_action.c.id,
    _last_action.c.at,
    select(func.coalesce(func.max(labels.c.id), 0)).scalar_subquery(),
    select(func.count())
    .where(actions.c.id > bindparam("after"), actions.c.kind.in_(REPLAYING))
    .scalar_subquery(),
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
    settle: bool = False,
) -> conflicts.Effects:
    """Append labels, each pointing to its document's last offer by the queue or by `session`.

    A person's label that contradicts another person's opens a conflict, unless it is given to `settle` one.
    """
    watch = conflicts.Watch(db, known, action, changes) if origin == "person" else None
    keys = {change.key for change in changes}
    offered = {} if origin == "import" else offers.latest(db, known.group.id, session, keys)
    rows = [
        (action, known.group.id, origin, offered.get(row.key), *row)
        for change in changes
        for row in _rows_of_change(change, known)
    ]
    insert_rows(db, labels, "action_id group_id origin offer_id document_key verdict category_id", rows)
    return watch.written(settle=settle) if watch else conflicts.Effects({}, [])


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
    last_action, at, last_label, revisions, earlier_at = position or (0, None, 0, 0, None)
    stamp = f"{last_action} {last_label} {at} {len(known.names)}"
    if (
        earlier is None
        or revisions
        or earlier_at != earlier._last_at  # a backup has been restored
        or known.survivors != earlier.catalogue.survivors
    ):
        earlier = Ledger(known, {}, "", {}, 0, 0, None)
    elif stamp == earlier.stamp:
        return earlier
    replayed, decisions = dict(earlier._replayed), dict(earlier.decisions)
    new_events = replay.events_after(db, group, earlier._last_label)
    for key in replay.apply(new_events, known, replayed):
        if decision := replay.resolved(replayed[key], known):
            decisions[key] = decision
        else:
            decisions.pop(key, None)
    return Ledger(known, decisions, stamp, replayed, last_label, last_action, at)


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
