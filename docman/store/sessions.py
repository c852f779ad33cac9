"""Isolation sessions. A session is known by its category's id; its answers are ordinary labels."""

from datetime import datetime
from typing import NamedTuple

from sqlalchemy import Column, Connection, ForeignKey, Integer, Table, Text, bindparam, func, select
from sqlalchemy.dialects.sqlite import insert

from docman.store.history import stands
from docman.store.schema import actions, categories, groups, labels, metadata, offers, required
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

notes = Table(
    "session_notes",
    metadata,
    Column("action_id", ForeignKey("actions.id"), primary_key=True, autoincrement=False),
    required("session", ForeignKey("sessions.category_id")),
    required("document_key", ForeignKey("documents.key")),
    required("text", Text),
)

endings = Table(
    "session_endings",
    metadata,
    Column("action_id", ForeignKey("actions.id"), primary_key=True, autoincrement=False),
    required("session", ForeignKey("sessions.category_id")),
    required("slots", Integer),  # documents in later slots were added, or edited, after the end
)


class Offered(NamedTuple):
    """The offer that a document's first answer was given to."""

    label: int
    reason: OfferReason
    slots: int  # how many the collection had given out then; 0 for a picked document


_QUERIES = select(*queries.c["kind", "text", "at"]).where(queries.c.session == bindparam("session"))
_ANSWERED = (
    select(
        labels.c.document_key,
        func.min(labels.c.id),  # SQLite takes the other columns from this same row
        func.coalesce(offers.c.reason, "picked"),
        func.coalesce(func.json_extract(offers.c.details, "$.slots"), 0),
    )
    .join_from(labels, actions)
    .outerjoin(offers, (offers.c.id == labels.c.offer_id) & (offers.c.session == bindparam("session")))
    .where(labels.c.category_id.in_(listed("categories")), labels.c.verdict != "cleared", stands)
    .group_by(labels.c.document_key)
)


def ensure(db: Connection, category: int) -> None:
    db.execute(insert(sessions).values(category_id=category, started_at=now()).on_conflict_do_nothing())


def current(db: Connection) -> list[tuple[str, int]]:
    """The group and category of each session whose category still exists, oldest first."""
    query = select(groups.c.name, categories.c.id).select_from(sessions.join(categories).join(groups))
    rows = db.execute(query.where(~categories.c.retired).order_by(sessions.c.started_at))
    return [(group, category) for group, category in rows]


def add_query(db: Connection, session: int, kind: str, text: str) -> None:
    """Record a query as the latest of its kind."""
    values = {"session": session, "kind": kind, "text": text}
    of_kind = [query.text for query in queries_of(db, session) if query.kind == kind]
    if of_kind[-1:] != [text]:
        db.execute(insert(queries).values(at=now(), **values))


def queries_of(db: Connection, session: int) -> list[SessionQuery]:
    rows = db.execute(_QUERIES.order_by(queries.c.id), {"session": session})
    return [SessionQuery(kind, text, datetime.fromisoformat(at)) for kind, text, at in rows]


def add_note(db: Connection, action: int, session: int, key: int, text: str) -> None:
    db.execute(insert(notes).values(action_id=action, session=session, document_key=key, text=text))


def notes_of(db: Connection, session: int) -> dict[int, str]:
    """The latest standing note of each document key."""
    query = select(notes.c.document_key, notes.c.text).join(actions).where(notes.c.session == session, stands)
    latest = {key: text for key, text in db.execute(query.order_by(notes.c.action_id))}
    return {key: text for key, text in latest.items() if text}


def end(db: Connection, action: int, session: int, slots: int) -> None:
    db.execute(insert(endings).values(action_id=action, session=session, slots=slots))


def ended_at(db: Connection, session: int) -> int | None:
    """The first slot that is newer than the session's end; None while it has not ended."""
    query = select(func.max(endings.c.slots)).join(actions).where(endings.c.session == session, stands)
    return db.execute(query).scalar()


def answered(db: Connection, session: int, merged: list[int]) -> dict[int, Offered]:
    """How each document came to be labelled for the session's category, or for one merged into it."""
    rows = db.execute(_ANSWERED, {"session": session, "categories": as_list(merged)})
    return {key: Offered(*rest) for key, *rest in rows}
