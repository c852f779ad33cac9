"""Documents that are joined into another, such as the same paper from a second database.

A joined document has no slot, so everything else takes it for removed. Its content waits here for a split.
"""

import json
from collections.abc import Collection, Iterable, Mapping

from sqlalchemy import Column, Connection, ForeignKey, Table, Text, bindparam, delete, select, update

from docman.store.schema import documents, metadata
from docman.store.sql import among, insert_rows
from docman.text.content import storable
from docman.types.documents import Document
from docman.types.plain import as_json

joins = Table(
    "joins",
    metadata,
    Column("document_key", ForeignKey("documents.key"), primary_key=True),
    Column("target_key", ForeignKey("documents.key"), nullable=False, index=True),  # never joined itself
    Column("content", Text),  # its title, text and metadata as JSON; null once erased
)


def add(db: Connection, targets: Mapping[int, int], contents: Mapping[int, Document]) -> None:
    """Join each document into its target. Whatever was joined into it follows."""
    follow = update(joins).where(joins.c.target_key == bindparam("old_target"))
    db.execute(follow, [{"old_target": key, "target_key": target} for key, target in targets.items()])
    rows = [
        (key, target, _packed(contents[key]) if key in contents else None) for key, target in targets.items()
    ]
    insert_rows(db, joins, "document_key target_key content", rows)


def update_content(db: Connection, key: int, document: Document, content_hash: str) -> bool:
    """Store a joined document as its file has it now. True if that is a change."""
    row = {
        "source": storable(document.source),
        "own_id": document.id and storable(document.id),
        "content_hash": content_hash,
    }
    content = _packed(document)
    stored = select(*documents.c[tuple(row)], joins.c.content).where(joins.c.document_key == documents.c.key)
    if tuple(db.execute(stored.where(documents.c.key == key)).one()) == (*row.values(), content):
        return False
    db.execute(update(documents).where(documents.c.key == key).values(row))
    db.execute(update(joins).where(joins.c.document_key == key).values(content=content))
    return True


def _packed(document: Document) -> str:
    content = [document.title, document.text, document.metadata]
    return storable(json.dumps(content, ensure_ascii=False, default=as_json))


def contents(db: Connection, keys: Iterable[int]) -> dict[int, Document]:
    """Those of these documents that are joined and have content, each with the id that its source gave it."""
    query = select(documents.c.key, documents.c.own_id, joins.c.content, documents.c.source).where(
        joins.c.document_key == documents.c.key,
        joins.c.document_key.in_(among(keys)),
        joins.c.content.is_not(None),
    )
    found = {}
    for key, own_id, content, source in db.execute(query):
        title, text, fields = json.loads(content)
        found[key] = Document(own_id, title, text, fields, source)
    return found


def targets(db: Connection, keys: Iterable[int] | None = None) -> dict[int, int]:
    """For each joined document, or each among `keys`, the document that it is joined into."""
    query = select(joins.c.document_key, joins.c.target_key)
    query = query if keys is None else query.where(joins.c.document_key.in_(among(keys)))
    return {key: target for key, target in db.execute(query)}


def members(db: Connection, target_keys: Iterable[int]) -> list[int]:
    """The documents that are joined into these."""
    query = select(joins.c.document_key).where(joins.c.target_key.in_(among(target_keys)))
    return sorted(db.execute(query).scalars())


def involved(db: Connection, keys: Collection[int]) -> set[int]:
    """Those of these documents that are joined into another, or that others are joined into."""
    as_target = select(joins.c.target_key).where(joins.c.target_key.in_(among(keys)))
    return {*targets(db, keys), *db.execute(as_target).scalars()}


def erase_contents(db: Connection, keys: Iterable[int]) -> int:
    """Erase what joined documents would be after a split. Their ids still stand for their targets."""
    has_content = joins.c.document_key.in_(among(keys)) & joins.c.content.is_not(None)
    return db.execute(update(joins).where(has_content).values(content=None)).rowcount


def drop(db: Connection, keys: Iterable[int]) -> None:
    db.execute(delete(joins).where(joins.c.document_key.in_(among(keys))))
