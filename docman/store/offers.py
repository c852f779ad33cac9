"""Offers: the record that a document was put to a person, why, and what the model then thought."""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, bindparam, func, select, update

from docman.store.history import stands
from docman.store.schema import actions, labels, offers
from docman.store.sql import among, as_list, insert_rows, listed, now

SLOTS = "slots"  # in `details`: how many the collection had given out, which a dump must translate
METHOD, TAUGHT, FILED = "method", "taught", "filed"  # also in `details`; `Guess` says what they hold

# The reasons of the offers that evidence for filing rests on. The score of a draw is its `rank` among the guesses
# that it was drawn from, which stays true when retraining moves the scale of the margins.
DRAWN = "drawn"  # at random from a group's clear guesses
DRAWN_IN_CATEGORY = "drawn in category"  # at random from one category's suggestions
ARRIVED = "arrived"  # no question, but the first guess about a new document


class Offer(NamedTuple):
    key: int
    reason: str
    best: int | None = None
    runner_up: int | None = None
    score: float | None = None
    details: Mapping[str, Any] | None = None


class Guess(NamedTuple):
    key: int
    category: int | None
    margin: float
    taught: int  # how many labels the model had learned from
    slots: int = 0
    filed: bool = False


class Answered(NamedTuple):
    key: int
    reason: str
    best: int | None
    margin: float | None
    method: str | None  # of learning; the margins of two methods cannot be compared
    taught: int


# `session` is the id of the category being isolated, or None for the group's queue.
_same_asker = (offers.c.group_id == bindparam("group")) & offers.c.session.is_not_distinct_from(
    bindparam("asker")
)
_LATEST = select(offers.c.document_key, func.max(offers.c.id))
_LATEST = _LATEST.where(
    offers.c.document_key.in_(listed("keys")), _same_asker, offers.c.reason != ARRIVED
).group_by(offers.c.document_key)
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


def _detail(name: str, default: int | None = None) -> ColumnElement[Any]:
    return func.coalesce(func.json_extract(offers.c.details, f"$.{name}"), default)


_in_queue = (offers.c.group_id == bindparam("group")) & offers.c.session.is_(None)
_GUESSES = (
    select(
        *offers.c["document_key", "best", "score"], _detail(TAUGHT, 0), _detail(SLOTS, 0), _detail(FILED, 0)
    )
    .where(_in_queue, offers.c.reason == bindparam("reason"), _detail(METHOD) == bindparam("method"))
    .order_by(offers.c.at.desc(), offers.c.id.desc())
    .limit(bindparam("limit"))
)
_answers = select(labels.c.offer_id).join(actions).where(labels.c.group_id == bindparam("group"), stands)
_ANSWERED = (
    select(*offers.c["document_key", "reason", "best", "score"], _detail(METHOD), _detail(TAUGHT, 0))
    .where(offers.c.id.in_(_answers), offers.c.session.is_(None))
    .order_by(offers.c.id)
)


def guesses(db: Connection, group: int, reason: str, method: str, latest: int = -1) -> list[Guess]:
    """The guesses that a group's queue recorded for one reason, oldest first: all, or the `latest` few."""
    rows = db.execute(_GUESSES, {"group": group, "reason": reason, "method": method, "limit": latest}).all()
    return list(map(Guess._make, reversed(rows)))


def answered(db: Connection, group: int) -> list[Answered]:
    """The offers outside sessions to which a standing label points, oldest first."""
    return list(map(Answered._make, db.execute(_ANSWERED, {"group": group})))
