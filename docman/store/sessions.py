"""Isolation sessions. A session is known by its category's id; its answers are ordinary labels."""

from datetime import datetime
from enum import IntEnum
from typing import NamedTuple

from sqlalchemy import Boolean, Column, Connection, ForeignKey, Integer, Table, Text, bindparam, func, select
from sqlalchemy.dialects.sqlite import insert

from docman.store.history import stands
from docman.store.schema import (
    acceptances,
    actions,
    categories,
    category_changes,
    groups,
    labels,
    metadata,
    offers,
    required,
)
from docman.store.sql import as_list, listed, now
from docman.types.sessions import OfferReason, SessionQuery

sessions = Table(
    "sessions",
    metadata,
    Column("category_id", ForeignKey("categories.id"), primary_key=True, autoincrement=False),
    required("started_at", Text),
)

queries = Table(
    "session_queries",
    metadata,
    Column("id", Integer, primary_key=True),
    required("session", ForeignKey("sessions.category_id")),
    required("kind", Text),
    required("text", Text),
    required("at", Text),
)

endings = Table(
    "session_endings",
    metadata,
    Column("action_id", ForeignKey("actions.id"), primary_key=True, autoincrement=False),
    required("session", ForeignKey("sessions.category_id")),
    required("slots", Integer),  # documents in later slots were added, or edited, after the end
)


IN_SCOPE = "in scope"  # the reason of an offer row that asks nothing, and records a hit of a shifting scope
WITH_ACCEPTED = "with_accepted"  # in an offer's details: documents accepted elsewhere could be drawn


class OfferKind(IntEnum):
    """The reasons of offers that matter to the evidence, as numbers for arrays."""

    OTHER = 0
    RANKED = 1
    SAMPLE = 2
    EXPLORING = 3
    IN_SCOPE = 4


_KINDS = {
    "ranked": OfferKind.RANKED,
    "sample": OfferKind.SAMPLE,
    "exploring": OfferKind.EXPLORING,
    IN_SCOPE: OfferKind.IN_SCOPE,
}


class FirstAnswer(NamedTuple):
    """A document's first standing answer, and the reason of the offer that it was given to."""

    label: int
    reason: OfferReason
    who: str
    at: str


_QUERIES = (
    select(*queries.c["kind", "text", "at"])
    .where(queries.c.session == bindparam("session"))
    .order_by(queries.c.id)
)
_ANSWERED = (
    select(
        labels.c.document_key,
        func.min(labels.c.id),  # SQLite takes the other columns from this same row
        func.coalesce(func.nullif(offers.c.reason, IN_SCOPE), "picked"),
        *actions.c["who", "at"],
    )
    .join_from(labels, actions)
    .outerjoin(offers, (offers.c.id == labels.c.offer_id) & (offers.c.session == bindparam("session")))
    .where(labels.c.category_id.in_(listed("categories")), labels.c.verdict != "cleared", stands)
    .group_by(labels.c.document_key)
)
_OFFERS = (
    select(
        *offers.c["id", "document_key", "reason", "at"],
        func.coalesce(func.json_extract(offers.c.details, "$.slots"), 0),
        func.coalesce(func.json_extract(offers.c.details, f"$.{WITH_ACCEPTED}"), 0),
    )
    .where(offers.c.session == bindparam("session"), offers.c.id >= bindparam("first"))
    .order_by(offers.c.id)
)
_DECIDING_LABELS = (
    select(*labels.c["id", "document_key"])
    .where(labels.c.group_id == bindparam("group"), labels.c.id >= bindparam("first"))
    .where(
        (labels.c.category_id == bindparam("session"))
        | ((labels.c.verdict == "is") & bindparam("exclusive", type_=Boolean))
    )
    .order_by(labels.c.id)
)
_undoing = actions.alias()
_retired_at = (
    select(func.max(_undoing.c.at))
    .join_from(category_changes, _undoing, category_changes.c.action_id == _undoing.c.id)
    .where(category_changes.c.category_id == labels.c.category_id, category_changes.c.change == "retired")
    .correlate(labels)
    .scalar_subquery()
)
_undone_at = select(_undoing.c.at).where(_undoing.c.id == actions.c.undone_by).scalar_subquery()
_next_at = func.lead(actions.c.at).over(partition_by=labels.c.document_key, order_by=labels.c.id)
_SPELLS = (
    select(labels.c.document_key, actions.c.at, _undone_at, _retired_at, _next_at)
    .join_from(labels, actions)
    .where(labels.c.group_id == bindparam("group"), labels.c.document_key.in_(listed("keys")))
)
_UNDONE_ACCEPTANCES = (
    select(acceptances.c.document_key, actions.c.at, _undoing.c.at)
    .join_from(acceptances, actions, acceptances.c.action_id == actions.c.id)
    .join(_undoing, actions.c.undone_by == _undoing.c.id)
    .where(acceptances.c.category_id == bindparam("session"))
)


def ensure(db: Connection, category: int) -> None:
    db.execute(insert(sessions).values(category_id=category, started_at=now()).on_conflict_do_nothing())


def current(db: Connection) -> list[tuple[str, int]]:
    """The group and category of each session whose category still exists, oldest first."""
    query = select(groups.c.name, categories.c.id).select_from(sessions.join(categories).join(groups))
    rows = db.execute(query.where(~categories.c.retired).order_by(sessions.c.started_at))
    return [(group, category) for group, category in rows]


def add_query(db: Connection, session: int, kind: str, text: str, *, even_if_same: bool = False) -> None:
    """Record a query as the latest of its kind."""
    values = {"session": session, "kind": kind, "text": text}
    of_kind = [query.text for query in queries_of(db, session) if query.kind == kind]
    if even_if_same or of_kind[-1:] != [text]:
        db.execute(insert(queries).values(at=now(), **values))


def queries_of(db: Connection, session: int) -> list[SessionQuery]:
    rows = db.execute(_QUERIES, {"session": session})
    return [SessionQuery(kind, text, datetime.fromisoformat(at)) for kind, text, at in rows]


def period(db: Connection, session: int) -> tuple[datetime, datetime | None]:
    """When the session was started, and when it was last finished."""
    started = db.execute(select(sessions.c.started_at).where(sessions.c.category_id == session)).scalar_one()
    ending = select(func.max(actions.c.at)).join_from(endings, actions)
    ended = db.execute(ending.where(endings.c.session == session, stands)).scalar()
    return datetime.fromisoformat(started), ended and datetime.fromisoformat(ended)


def end(db: Connection, action: int, session: int, slots: int) -> None:
    db.execute(insert(endings).values(action_id=action, session=session, slots=slots))


def ended_at(db: Connection, session: int) -> int | None:
    """The first slot that is newer than the session's end; None while it has not ended."""
    query = select(func.max(endings.c.slots)).join(actions).where(endings.c.session == session, stands)
    return db.execute(query).scalar()


def answered(db: Connection, session: int, merged: list[int]) -> dict[int, FirstAnswer]:
    """How each document came to be labelled for the session's category, or for one merged into it."""
    rows = db.execute(_ANSWERED, {"session": session, "categories": as_list(merged)})
    return {key: FirstAnswer(label, reason, who, at) for key, label, reason, who, at in rows}


def offers_from(db: Connection, session: int, first: int) -> list[tuple[float, ...]]:
    """The session's offers from an id on: id, document key, kind, time, slots, and `WITH_ACCEPTED`."""
    rows = db.execute(_OFFERS, {"session": session, "first": first})
    return [
        (id, key, _KINDS.get(reason, OfferKind.OTHER), _seconds(at), slots, with_accepted)
        for id, key, reason, at, slots, with_accepted in map(list, rows)
    ]


def deciding_labels_from(
    db: Connection, group: int, session: int, exclusive: bool, first: int
) -> list[tuple[float, ...]]:
    """The id and document key of each label from an id on, undone or not, that settles the session's question."""
    given = {"group": group, "session": session, "exclusive": exclusive, "first": first}
    return [(id, key) for id, key in db.execute(_DECIDING_LABELS, given)]


def labelled_spells(db: Connection, group: int, keys: list[int]) -> list[tuple[int, float, float]]:
    """For each of these documents' labels that has ceased to stand: the key, and when it began and ended.

    A label ends when it is undone, when a later one follows it, or when its category is deleted or merged.
    """
    spells = []
    for key, began, *possible_ends in map(list, db.execute(_SPELLS, {"group": group, "keys": as_list(keys)})):
        if ends := [at for at in possible_ends if at]:
            spells.append((key, _seconds(began), _seconds(min(ends))))
    return spells


def undone_acceptances(db: Connection, session: int) -> list[tuple[int, float, float]]:
    """Each document that was accepted into the category for a while: its key, and from when until when."""
    rows = db.execute(_UNDONE_ACCEPTANCES, {"session": session})
    return [(key, _seconds(began), _seconds(ended)) for key, began, ended in rows]


def skipped_again(db: Connection, session: int) -> set[int]:
    """The keys of the documents that came back after a skip, and were skipped once more."""
    query = select(offers.c.document_key).join_from(offers, actions, offers.c.skipped_by == actions.c.id)
    query = query.where(offers.c.skipped_by > 0, offers.c.session == session, offers.c.reason == "skipped")
    return set(db.execute(query.where(stands)).scalars())


def last_accepted_at(db: Connection, session: int) -> float:
    """When documents were last accepted into the category; 0 if only into one that was merged into it."""
    query = select(func.max(actions.c.at)).join_from(acceptances, actions)
    at = db.execute(query.where(acceptances.c.category_id == session, stands)).scalar()
    return _seconds(at) if at else 0.0


def _seconds(stored: str) -> float:
    return datetime.fromisoformat(stored).timestamp()
