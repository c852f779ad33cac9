"""Queries that read documents. `document_writes` changes them.

A document has three numbers or names: its *id* is what people type, its *key* is what other tables
refer to, and its *slot* is the position of its current text in `blocks`. Only the slot ever changes.
"""

import json
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import ColumnElement, Connection, func, select, text

from docman.errors import NotFoundError
from docman.store.joins import joins
from docman.store.schema import documents, metadata_fields, texts
from docman.store.sql import among, as_list, fetch, listed
from docman.types.documents import Document


class Stored(NamedTuple):
    """A document's row, without its text."""

    key: int
    id: str
    source: str
    own_id: str | None  # the id that its source gave it, which two sources may share
    content_hash: str
    title: str
    metadata: str  # JSON
    slot: int | None  # None once the document is removed

    @property
    def removed(self) -> bool:
        return self.slot is None


class Shown(NamedTuple):
    """What a list of hits shows of a document: `text` is only its beginning."""

    id: str
    title: str
    text: str


_is_present = documents.c.slot.is_not(None)
_STORED = select(*(documents.c[name] for name in Stored._fields))
_BY_KEYS = _STORED.where(documents.c.key.in_(listed("keys")))
_WHOLE = (
    select(
        documents.c.key,
        documents.c.id,
        documents.c.title,
        texts.c.text,
        documents.c.metadata,
        documents.c.source,
    )
    .join_from(documents, texts)
    .where(documents.c.key.in_(listed("keys")))
)
_SLOTS = select(documents.c.slot).where(documents.c.key.in_(listed("keys")), _is_present)
_named = documents.alias()
_KEYS = (
    select(_named.c.id, documents.c.key, documents.c.slot)
    .select_from(_named)
    .outerjoin(joins, joins.c.document_key == _named.c.key)
    .join(documents, documents.c.key == func.coalesce(joins.c.target_key, _named.c.key))
    .where(_named.c.id.in_(listed("ids")))
)
# Both conditions are spelt so that SQLite uses the small partial index on `repeated`, not that on `slot`.
_COPIES = (
    select(func.json_group_array(documents.c.key))
    .where(text("repeated = 1"), func.typeof(documents.c.slot) != "null")
    .group_by(documents.c.content_hash)
    .having(func.count() > 1)
)
_COPIES_OF = _COPIES.where(
    documents.c.content_hash.in_(select(_named.c.content_hash).where(_named.c.key.in_(listed("keys"))))
)
_SHOWN = """
    SELECT d.{column}, d.id, d.title, substr(t.text, 1, ?) FROM json_each(?) wanted
    CROSS JOIN documents d ON d.{column} = wanted.value CROSS JOIN texts t ON t.key = d.key
"""


def _stored(db: Connection, *conditions: ColumnElement[bool]) -> list[Stored]:
    return [Stored(*row) for row in db.execute(_STORED.where(*conditions))]


def by_keys(db: Connection, keys: Iterable[int]) -> dict[int, Stored]:
    """The rows of these documents. Like every query that returns `Stored`, it includes removed ones."""
    return {row[0]: Stored(*row) for row in db.execute(_BY_KEYS, {"keys": as_list(keys)})}


def by_source(db: Connection, source: str, own_ids: Iterable[str] | None = None) -> list[Stored]:
    conditions = [documents.c.source == source]
    if own_ids is not None:
        conditions.append(documents.c.own_id.in_(among(own_ids)))
    return _stored(db, *conditions)


def by_hashes(db: Connection, hashes: Iterable[str]) -> list[Stored]:
    return _stored(db, documents.c.content_hash.in_(among(hashes)))


def keys_of(db: Connection, ids: Sequence[str], *, removed_too: bool = False) -> list[int]:
    """The key of each id, in order. The id of a joined document stands for the one it is joined into."""
    rows = {row.id: row for row in db.execute(_KEYS, {"ids": as_list(ids)})}
    for id in ids:
        if id not in rows:
            raise NotFoundError(f"There is no document {id!r}. Search for it to see its id.")
        if rows[id].slot is None and not removed_too:
            raise NotFoundError(
                f"Document {id!r} was removed. Its labels come back with it.",
                in_terminal="See `docman removed`.",
            )
    return [rows[id].key for id in ids]


def ids_of(db: Connection, keys: Sequence[int]) -> list[str]:
    """The id of each key, in order."""
    # CROSS JOIN makes SQLite walk the keys in the order given.
    query = "SELECT json_group_array(d.id) FROM json_each(?) j CROSS JOIN documents d ON d.key = j.value"
    ids: list[str] = json.loads(db.exec_driver_sql(query, (as_list(keys),)).scalar_one())
    return ids


def count(db: Connection) -> int:
    return db.execute(select(func.count()).where(_is_present)).scalar_one()


def whole(db: Connection, keys: Iterable[int]) -> dict[int, Document]:
    """These documents with their full texts, by key. Removed ones are left out."""
    rows = db.execute(_WHOLE, {"keys": as_list(keys)})
    return {
        key: Document(id, title, body, json.loads(data), source)
        for key, id, title, body, data, source in rows
    }


def shown(db: Connection, column: str, numbers: Iterable[int], length: int) -> dict[int, Shown]:
    """Documents with the first `length` characters of their texts. `column` is "key" or "slot"."""
    rows = fetch(db, _SHOWN.format(column=column), length, as_list(numbers))
    return {number: Shown(id, title, body) for number, id, title, body in rows}


def slots_and_keys(db: Connection, first_slot: int = 0) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """The slot and the key of each document from `first_slot` on, in order of slot."""
    # One string for all rows is many times faster than a row each.
    query = select(func.group_concat(documents.c.slot), func.group_concat(documents.c.key))
    joined = db.execute(query.where(documents.c.slot >= first_slot)).one()
    slots, keys = (np.fromstring(numbers or "", np.int64, sep=",") for numbers in joined)
    order = np.argsort(slots, kind="stable")
    return slots[order], keys[order]


def slots_of(db: Connection, keys: Iterable[int]) -> list[int]:
    """The slots of these documents, in no particular order. Removed ones are left out."""
    return list(db.execute(_SLOTS, {"keys": as_list(keys)}).scalars())


def exact_copies(db: Connection, keys: Iterable[int] | None = None) -> list[list[int]]:
    """The keys of each set of exact copies, oldest first: all sets, or those that any of `keys` is in."""
    found = db.execute(_COPIES) if keys is None else db.execute(_COPIES_OF, {"keys": as_list(keys)})
    return [sorted(json.loads(copies)) for copies in found.scalars()]


def field_names(db: Connection) -> list[str]:
    """Every name that a document's metadata has had."""
    return list(db.execute(select(metadata_fields.c.name)).scalars())


def column_values(db: Connection, column: str) -> list[tuple[Any, list[int]]]:
    """Each distinct "id" or "source", with the slots that have it."""
    value = func.json_quote(documents.c[column])
    query = select(value, func.json_group_array(documents.c.slot)).where(_is_present).group_by(value)
    # A document also has the ids and sources of those that are joined into it.
    joined = select(func.json_quote(_named.c[column]), func.json_array(documents.c.slot)).where(
        _named.c.key == joins.c.document_key, documents.c.key == joins.c.target_key
    )
    return _decode_json_pairs([*db.execute(query), *db.execute(joined)])


def field_values(db: Connection, name: str) -> list[tuple[Any, list[int]]]:
    """Each distinct value of a metadata field, with the slots that have it."""
    query = """
        SELECT CASE WHEN j.type IN ('true', 'false') THEN j.type ELSE json_quote(j.value) END, json_group_array(slot)
        FROM documents, json_each(metadata) j WHERE j.key = ? GROUP BY 1
    """
    return _decode_json_pairs(db.exec_driver_sql(query, (name,)))


def _decode_json_pairs(rows: Iterable[Sequence[str]]) -> list[tuple[Any, list[int]]]:
    """Decode rows of two JSON cells. One call of the parser for all rows is much faster than one a cell."""
    pairs = json.loads("[" + ",".join(f"[{value},{slots}]" for value, slots in rows) + "]")
    return [(value, slots) for value, slots in pairs]


def removed_keys(db: Connection) -> set[int]:
    return set(db.execute(select(documents.c.key).where(~_is_present)).scalars())
