"""Statements that write and erase documents, together with their words in `blocks` and `vocabulary`."""

import json
import re
from base64 import b32encode
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from hashlib import blake2b
from itertools import count, islice
from typing import Literal, NamedTuple

import numpy as np
from sqlalchemy import Connection, bindparam, delete, func, select, update
from sqlalchemy.dialects.sqlite import insert

from docman.errors import InputError
from docman.store import blocks, exclusions, inheritance, joins, mail_threads, revisions, vocabulary
from docman.store.documents import Stored, by_keys
from docman.store.schema import documents, metadata_fields, texts, words
from docman.store.sql import among, insert_rows
from docman.text import Encoded
from docman.text.content import storable
from docman.types.documents import Document
from docman.types.plain import as_json

Outcome = Literal["added", "updated", "unchanged"]

# An id must survive a command line, a line of standard input and a spreadsheet cell. So it is not "-",
# has at most 256 characters, holds no control character or line break, and has no space at either end.
_USABLE_ID = re.compile(r"(?!-$)[^\s\x00-\x1f\x7f-\x9f](?:[^\x00-\x1f\x7f-\x9f\u2028\u2029]{0,254}(?<!\s))?")
_JSON = json.JSONEncoder(ensure_ascii=False, allow_nan=False, default=as_json)
_COLUMNS = "key id source own_id content_hash title metadata slot"


class Entry(NamedTuple):
    """A document to write. `document.id` is its own id within its source, if it has one."""

    document: Document
    content_hash: str
    key: int | None  # the stored document that it replaces, even a removed one; None if it is new


class Written(NamedTuple):
    key: int
    id: str
    outcome: Outcome


def write(db: Connection, entries: Sequence[Entry], encoded: Encoded) -> list[Written]:
    """Insert or update documents. `encoded` holds their words, in the same order. No key may occur twice."""
    old_rows = by_keys(db, (entry.key for entry in entries if entry.key is not None))
    rows = _new_rows(db, entries, old_rows)
    written = [Written(row.key, row.id, _outcome(old_rows.get(row.key), row)) for row in rows]
    if all(one.outcome == "unchanged" for one in written):
        return written

    # A document is given a new slot exactly when its words must be stored.
    positions = [
        position
        for position, row in enumerate(rows)
        if row.key not in old_rows or row.slot != old_rows[row.key].slot
    ]
    reindexed = [rows[position] for position in positions]
    new_words = encoded if len(positions) == len(entries) else encoded.select(positions)
    tokens = vocabulary.learn(db, new_words, revisions.latest(db).language)
    revision = revisions.advance(db, slots=len(reindexed), tokens=len(tokens))
    blocks.append(db, tokens, revision)
    replaced = [old_rows[row.key] for row in reindexed if row.key in old_rows]
    if returning := [old.key for old in replaced if old.removed]:
        exclusions.drop(db, returning)
        joins.drop(db, returning)
    if edited := [old.key for old in replaced if not old.removed]:
        inheritance.pass_to_copies(db, edited)
    _erase_content(db, replaced, revision)

    inserted = [(*row, False) for row in rows if row.key not in old_rows]
    insert_rows(db, documents, f"{_COLUMNS} repeated", inserted)
    updated = [row for row in rows if row != old_rows.get(row.key, row)]
    _update_rows(db, updated)
    mail_threads.erase(db, (row.key for row in updated))
    changed = zip(written, entries, strict=True)
    mail_threads.record(
        db, {one.key: entry.document.metadata for one, entry in changed if one.outcome != "unchanged"}
    )
    new_texts = [(rows[position].key, storable(entries[position].document.text)) for position in positions]
    insert_rows(db, texts, "key text", new_texts)
    _mark_repeated(db, [row.content_hash for row in reindexed])
    _record_field_names(db, entries)
    return written


def _new_rows(db: Connection, entries: Sequence[Entry], old_rows: Mapping[int, Stored]) -> list[Stored]:
    """The row for each entry. A known document keeps its key and id, and its slot if its text is the same."""
    free_keys = _free_keys(db)
    free_slots = count(revisions.latest(db).slots)
    free_ids = iter(_free_ids(db, [entry for entry in entries if entry.key is None]))
    rows = []
    for document, content_hash, key in entries:
        old = None if key is None else old_rows[key]
        keeps_words = old is not None and not old.removed and old.content_hash == content_hash
        row = Stored(
            old.key if old else next(free_keys),
            old.id if old else next(free_ids),
            storable(document.source),
            document.id and storable(document.id),
            content_hash,
            storable(document.title),
            metadata_json(document),
            old.slot if old and keeps_words else next(free_slots),
        )
        rows.append(row)
    return rows


def _free_keys(db: Connection) -> Iterator[int]:
    last_key = db.execute(select(func.max(documents.c.key))).scalar() or 0
    return count(last_key + 1)


def _outcome(old: Stored | None, new: Stored) -> Outcome:
    if old is None or old.removed:
        return "added"
    return "unchanged" if new == old else "updated"


def _update_rows(db: Connection, rows: Sequence[Stored]) -> None:
    # The search index holds file names and metadata too.
    blocks.touch(db, [row.slot for row in rows if row.slot is not None], revisions.latest(db))
    changeable = [name for name in Stored._fields if name not in ("key", "id")]
    changes = [{"old_key": row.key} | {name: getattr(row, name) for name in changeable} for row in rows]
    if changes:
        db.execute(update(documents).where(documents.c.key == bindparam("old_key")), changes)


def _record_field_names(db: Connection, entries: Sequence[Entry]) -> None:
    names = {storable(str(name)) for entry in entries for name in entry.document.metadata}
    if names:
        db.execute(insert(metadata_fields).on_conflict_do_nothing(), [{"name": name} for name in names])


def add_without_content(db: Connection, entries: Sequence[Entry]) -> list[int]:
    """Add documents as if they had been removed at once, and return their keys."""
    if not entries:
        return []
    keys = list(islice(_free_keys(db), len(entries)))
    rows = [
        (
            key,
            id,
            storable(document.source),
            document.id and storable(document.id),
            content,
            "",
            "{}",
            None,
            False,
        )
        for key, id, (document, content, _) in zip(keys, _free_ids(db, entries), entries, strict=True)
    ]
    insert_rows(db, documents, f"{_COLUMNS} repeated", rows)
    return keys


def remove(db: Connection, keys: Sequence[int]) -> int:
    """Erase documents' content, and return how many had any. Their rows stay, and so do their labels."""
    inheritance.pass_to_copies(db, keys)
    if members := joins.members(db, keys):
        joins.drop(db, members)
    erased_joined = joins.erase_contents(db, keys)
    removed = hide(db, keys)
    if removed or erased_joined:
        _erase_unused_words(db, revisions.latest(db))
    return removed


def hide(db: Connection, keys: Sequence[int]) -> int:
    """Take documents out of the collection, and return how many were in it. The vocabulary keeps their words."""
    present = [stored for stored in by_keys(db, keys).values() if not stored.removed]
    if present:
        _erase_content(db, present, revisions.advance(db))
        chosen = update(documents).where(documents.c.key.in_(among(keys)))
        db.execute(chosen.values(title="", metadata="{}", slot=None))
        mail_threads.erase(db, keys)
    return len(present)


def _erase_unused_words(db: Connection, revision: revisions.Revision) -> None:
    """A word that only a removed document had, such as a name, would give part of its text away."""
    last_id = db.execute(select(func.max(words.c.id))).scalar() or 0
    every_block = blocks.layout(db, revision).slots.tolist()
    counts = blocks.word_counts(db, every_block, last_id + 1)
    vocabulary.erase(db, np.flatnonzero(counts == 0).tolist())


def metadata_json(document: Document) -> str:
    """The metadata as it is stored, or an error that says why it cannot be."""
    if not document.metadata:
        return "{}"
    try:
        return storable(_JSON.encode(document.metadata))
    except (TypeError, ValueError) as error:
        raise InputError(
            f"The metadata of document {document.id or document.title!r} cannot be stored ({error}). "
            "Use text, numbers, dates and lists of them."
        ) from None


def _erase_content(db: Connection, old: Sequence[Stored], revision: revisions.Revision) -> None:
    if old:
        blocks.retire(db, [stored.slot for stored in old if stored.slot is not None], revision)
        db.execute(delete(texts).where(texts.c.key.in_(among(stored.key for stored in old))))


def _mark_repeated(db: Connection, hashes: Sequence[str]) -> None:
    """Flag the documents that share one of these hashes, so that exact copies are found without a scan."""
    other = documents.alias()
    shared = select(other.c.content_hash).where(other.c.content_hash.in_(among(hashes)))
    shared = shared.group_by(other.c.content_hash).having(func.count() > 1)
    db.execute(
        update(documents)
        .where(documents.c.content_hash.in_(shared), ~documents.c.repeated)
        .values(repeated=True)
    )


def _free_ids(db: Connection, entries: Sequence[Entry]) -> list[str]:
    """An id for each new document: its own where that is usable and free, otherwise a generated one."""
    # Shared by identical records, so that each gets a different id at once.
    attempts: Counter[str] = Counter()

    def generated_id(entry: Entry) -> str:
        seed = storable(f"{entry.document.source} {entry.document.id or entry.content_hash}")
        attempts[seed] += 1
        digest = blake2b(f"{seed} {attempts[seed]}".encode(), digest_size=5).digest()
        return b32encode(digest).decode().lower()

    def preferred_id(entry: Entry) -> str:
        own_id = entry.document.id
        return storable(own_id) if own_id and _USABLE_ID.fullmatch(own_id) else generated_id(entry)

    chosen: dict[int, str] = {}  # by position in `entries`
    proposed = {position: preferred_id(entry) for position, entry in enumerate(entries)}
    while proposed:
        in_use = select(documents.c.id).where(documents.c.id.in_(among(proposed.values())))
        taken = {*db.execute(in_use).scalars(), *chosen.values()}
        for position, id in proposed.items():
            if id not in taken:
                chosen[position] = id
                taken.add(id)
        proposed = {
            position: generated_id(entries[position]) for position in proposed if position not in chosen
        }
    return [chosen[position] for position in range(len(entries))]
