"""Offers: the record that a document was put to a person, why, and what the model then thought."""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from sqlalchemy import Connection, bindparam, func, select, update

from docman.store.history import stands
from docman.store.schema import actions, offers
from docman.store.sql import among, as_list, insert_rows, listed, now

SLOTS = "slots"  # in `details`: how many the collection had given out, which a dump must translate


class Offer(NamedTuple):
    key: int
    reason: str
    best: int | None = None
    runner_up: int | None = None
    score: float | None = None
    details: Mapping[str, Any] | None = None


# `session` is the id of the category being isolated, or None for the group's queue.
_same_asker = (offers.c.group_id == bindparam("group")) & offers.c.session.is_not_distinct_from(
    bindparam("asker")
)
_LATEST = select(offers.c.document_key, func.max(offers.c.id))
_LATEST = _LATEST.where(offers.c.document_key.in_(listed("keys")), _same_asker).group_by(
    offers.c.document_key
)
_SKIPPED = select(offers.c.document_key).join(actions, offers.c.skipped_by == actions.c.id)
_SKIPPED = _SKIPPED.where(offers.c.skipped_by > 0, stands, _same_asker).order_by(offers.c.skipped_by)


def record(db: Connection, group: int, session: int | None, made: Iterable[Offer]) -> None:
    at = now()
    rows = [(group, session, at, *offer[:-1], json.dumps(offer.details or {})) for offer in made]
    insert_rows(db, offers, "group_id session at document_key reason best runner_up score details", rows)


def latest(db: Connection, group: int, session: int | None, keys: Iterable[int]) -> dict[int, int]:
    """The id of the last offer of each of these documents that has one."""
    return {
        key: id for key, id in db.execute(_LATEST, {"group": group, "asker": session, "keys": as_list(keys)})
    }


def skip(db: Connection, action: int, group: int, session: int | None, keys: Sequence[int]) -> None:
    """Mark documents as skipped, whether or not they were offered."""
    unskipped = select(offers.c.document_key).where(
        offers.c.id.in_(among(latest(db, group, session, keys).values())), offers.c.skipped_by.is_(None)
    )
    offered = set(db.execute(unskipped).scalars())
    record(db, group, session, (Offer(key, "picked") for key in keys if key not in offered))
    skipped_now = offers.c.id.in_(among(latest(db, group, session, keys).values()))
    db.execute(update(offers).where(skipped_now).values(skipped_by=action))


def skipped(db: Connection, group: int, session: int | None) -> list[int]:
    """The keys of the skipped documents, in the order of their last skips."""
    keys = db.execute(_SKIPPED, {"group": group, "asker": session}).scalars().all()
    return list(dict.fromkeys(reversed(keys)))[::-1]
