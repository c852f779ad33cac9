"""The dates that people gave to documents. For each document, the latest one that is not undone stands."""

import datetime as dt
from collections.abc import Iterable

from sqlalchemy import Column, Connection, Date, ForeignKey, Table, insert, select

from docman.store.history import stands
from docman.store.schema import actions, documents, metadata
from docman.store.sql import as_list, listed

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
_STANDING_OF = _STANDING.where(date_corrections.c.document_key.in_(listed("keys")))


def record(db: Connection, action: int, key: int, date: dt.date | None) -> None:
    db.execute(insert(date_corrections).values(action_id=action, document_key=key, date=date))


def standing(db: Connection, keys: Iterable[int]) -> dict[int, dt.date | None]:
    return {key: date for key, date in db.execute(_STANDING_OF, {"keys": as_list(keys)})}


def standing_by_slot(db: Connection) -> dict[int, dt.date | None]:
    """The corrections of all the documents that are still there."""
    query = _STANDING.join(documents).add_columns(documents.c.slot).where(documents.c.slot.is_not(None))
    return {slot: date for _, date, slot in db.execute(query)}
