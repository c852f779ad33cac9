"""The dates that people gave to documents. For each document, the latest one that is not undone stands."""

import datetime as dt
from collections.abc import Iterable

from sqlalchemy import Column, Connection, Date, ForeignKey, Table, insert, select

from docman.store.history import stands
from docman.store.schema import actions, documents, metadata
from docman.store.sql import among

date_corrections = Table(
    "date_corrections",
    metadata,
    Column("action_id", ForeignKey("actions.id"), primary_key=True),
    Column("document_key", ForeignKey("documents.key"), primary_key=True, index=True),
    Column("date", Date),  # null says that the document has no date
)

_STANDING = (
    select(date_corrections.c.document_key, date_corrections.c.date)
    .join(actions)
    .where(stands)
    .order_by(actions.c.id)
)


def record(db: Connection, action: int, key: int, date: dt.date | None) -> None:
    db.execute(insert(date_corrections).values(action_id=action, document_key=key, date=date))


def standing(db: Connection, keys: Iterable[int]) -> dict[int, dt.date | None]:
    query = _STANDING.where(date_corrections.c.document_key.in_(among(keys)))
    return {key: date for key, date in db.execute(query)}


def standing_by_slot(db: Connection) -> dict[int, dt.date | None]:
    """The corrections of all the documents that are still there."""
    query = _STANDING.join(documents).add_columns(documents.c.slot).where(documents.c.slot.is_not(None))
    return {slot: date for _, date, slot in db.execute(query)}
