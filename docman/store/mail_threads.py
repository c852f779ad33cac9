"""Which Message-IDs each message names. Messages that name the same one are in one thread."""

from collections.abc import Iterable, Mapping
from typing import Any

from sqlalchemy import Column, Connection, ForeignKey, Table, Text, delete, select

from docman.store.schema import metadata
from docman.store.sql import among, as_list, insert_rows, listed
from docman.text.content import storable

# A message's own id, and those of the messages that it answers. Derived from its metadata.
links = Table(
    "message_links",
    metadata,
    Column("document_key", ForeignKey("documents.key"), primary_key=True),
    Column("message_id", Text, primary_key=True, index=True),
    sqlite_with_rowid=False,
)
_NAMED = select(links.c.message_id).where(links.c.document_key.in_(listed("keys"))).correlate(None)
_LINKED = select(links.c.document_key).where(links.c.message_id.in_(_NAMED))


def record(db: Connection, metadata_by_key: Mapping[int, Mapping[str, Any]]) -> None:
    rows = [(key, id) for key, fields in metadata_by_key.items() if fields for id in _named_ids(fields)]
    insert_rows(db, links, "document_key message_id", rows)


def _named_ids(fields: Mapping[str, Any]) -> set[str]:
    references = fields.get("references")
    ids = [fields.get("message_id"), fields.get("in_reply_to")]
    ids += references if isinstance(references, list | tuple) else []
    # Tables and papers have fields of these names too, which hold row numbers or cited works.
    return {storable(id) for id in ids if isinstance(id, str) and id.startswith("<") and id.endswith(">")}


def erase(db: Connection, keys: Iterable[int]) -> None:
    db.execute(delete(links).where(links.c.document_key.in_(among(keys))))


def members(db: Connection, keys: Iterable[int]) -> set[int]:
    """These documents and all that replies connect with them, even through a message that is not here."""
    found = set(keys)
    reached = set(found)
    while reached:
        reached = set(db.execute(_LINKED, {"keys": as_list(reached)}).scalars()) - found
        found |= reached
    return found
