"""Documents that a person removed. Their files and hosts do not bring them back unasked."""

from collections.abc import Iterable, Mapping

from sqlalchemy import Column, Connection, ForeignKey, LargeBinary, Table, delete, select
from sqlalchemy.dialects.sqlite import insert

from docman.store.schema import documents, metadata
from docman.store.sql import among

exclusions = Table(
    "exclusions",
    metadata,
    Column("document_key", ForeignKey("documents.key"), primary_key=True),
    Column("sketch", LargeBinary),  # a MinHash of its text, by which an edited version is recognised
)


def add(db: Connection, sketches: Mapping[int, bytes | None]) -> None:
    if sketches:
        rows = [{"document_key": key, "sketch": sketch} for key, sketch in sketches.items()]
        db.execute(insert(exclusions).on_conflict_do_nothing(), rows)


def drop(db: Connection, keys: Iterable[int]) -> None:
    db.execute(delete(exclusions).where(exclusions.c.document_key.in_(among(keys))))


def sketches(db: Connection, keys: Iterable[int] | None = None) -> dict[int, bytes | None]:
    """The sketch of each excluded document, or of each among `keys`."""
    query = select(exclusions).order_by(exclusions.c.document_key)
    query = query if keys is None else query.where(exclusions.c.document_key.in_(among(keys)))
    return {key: sketch for key, sketch in db.execute(query)}


def hashes(db: Connection) -> set[str]:
    """The content hashes of the excluded documents."""
    query = select(documents.c.content_hash).where(documents.c.key.in_(select(exclusions.c.document_key)))
    return set(db.execute(query).scalars())
