"""Writing and erasing documents, together with their words."""

import json
import re
from base64 import b32encode
from collections import Counter
from collections.abc import Sequence
from hashlib import blake2b
from itertools import count
from typing import Literal, NamedTuple

import numpy as np
from sqlalchemy import Connection, bindparam, delete, func, select, update
from sqlalchemy.dialects.sqlite import insert

from docman.errors import InputError
from docman.store import blocks, revisions, vocabulary
from docman.store.documents import Stored, by_keys
from docman.store.schema import documents, metadata_fields, texts, words
from docman.store.sql import among, insert_rows
from docman.text import Encoded
from docman.text.content import storable
from docman.types.documents import Document
from docman.types.plain import as_json

Outcome = Literal["added", "updated", "unchanged"]

# An id must survive a command line, a line of standard input and a spreadsheet cell.
_USABLE_ID = re.compile(r"(?!-$)[^\s\x00-\x1f\x7f-\x9f](?:[^\x00-\x1f\x7f-\x9f\u2028\u2029]{0,254}(?<!\s))?")
_JSON = json.JSONEncoder(ensure_ascii=False, allow_nan=False, default=as_json)
_COLUMNS = "key id source own_id content_hash title metadata slot"


class Entry(NamedTuple):
    """A document to save. Its `id` is its own id within its source, if it has one."""

    document: Document
    content_hash: str
    key: int | None  # the stored document that it is a version of, even a removed one


class Saved(NamedTuple):
    key: int
    id: str
    outcome: Outcome


def save(db: Connection, entries: Sequence[Entry], encoded: Encoded) -> list[Saved]:
    """Write documents, no two of them to one key. `encoded` holds their words, in the same order."""
    known = by_keys(db, (entry.key for entry in entries if entry.key is not None))
    last = revisions.latest(db)
    keys = count((db.execute(select(func.max(documents.c.key))).scalar() or 0) + 1)
    ids = iter(_free_ids(db, [entry for entry in entries if entry.key is None]))
    saved, added, changed = [], [], []
    reindexed: dict[int, Stored] = {}  # by place in `entries`
    for at, (document, content_hash, key) in enumerate(entries):
        old = None if key is None else known[key]
        same_words = old is not None and not old.removed and old.content_hash == content_hash
        new = Stored(
            old.key if old else next(keys),
            old.id if old else next(ids),
            storable(document.source),
            document.id and storable(document.id),
            content_hash,
            storable(document.title),
            metadata_json(document),
            old.slot if old and same_words else last.slots + len(reindexed),
        )
        if not same_words:
            reindexed[at] = new
        if old is None:
            added.append(new)
        elif new != old:
            changed.append(new)
        outcome: Outcome = "added" if old is None or old.removed else "unchanged" if new == old else "updated"
        saved.append(Saved(new.key, new.id, outcome))
    if not added and not changed:
        return saved

    tokens = vocabulary.learn(
        db, encoded if len(reindexed) == len(entries) else encoded.select(list(reindexed)), last.language
    )
    revision = revisions.advance(db, slots=len(reindexed), tokens=len(tokens))
    blocks.append(db, tokens, revision)
    _erase_content(db, [known[new.key] for new in reindexed.values() if new.key in known], revision)
    insert_rows(db, documents, f"{_COLUMNS} repeated", [(*new, False) for new in added])
    if changed:
        change = update(documents).where(documents.c.key == bindparam("old_key"))
        db.execute(
            change,
            [{"old_key": new.key, **dict(zip(new._fields[2:], new[2:], strict=True))} for new in changed],
        )
    insert_rows(
        db,
        texts,
        "key text",
        [(new.key, storable(entries[at].document.text)) for at, new in reindexed.items()],
    )
    _mark_repeated(db, [new.content_hash for new in reindexed.values()])
    if names := {storable(str(name)) for entry in entries for name in entry.document.metadata}:
        db.execute(insert(metadata_fields).on_conflict_do_nothing(), [{"name": name} for name in names])
    return saved


def remove(db: Connection, keys: Sequence[int]) -> int:
    """Erase documents' content, and every word that no other document has. Labels and identity stay."""
    present = [stored for stored in by_keys(db, keys).values() if not stored.removed]
    if present:
        revision = revisions.advance(db)
        _erase_content(db, present, revision)
        erased = update(documents).where(documents.c.key.in_(among(keys)))
        db.execute(erased.values(title="", metadata="{}", slot=None))
        size = (db.execute(select(func.max(words.c.id))).scalar() or 0) + 1
        counts = blocks.word_counts(db, blocks.layout(db, revision).slots.tolist(), size)
        vocabulary.erase(db, np.flatnonzero(counts == 0).tolist())
    return len(present)


def metadata_json(document: Document) -> str:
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
    other = documents.alias()
    shared = select(other.c.content_hash).where(other.c.content_hash.in_(among(hashes)))
    shared = shared.group_by(other.c.content_hash).having(func.count() > 1)
    db.execute(
        update(documents)
        .where(documents.c.content_hash.in_(shared), ~documents.c.repeated)
        .values(repeated=True)
    )


def _free_ids(db: Connection, entries: Sequence[Entry]) -> list[str]:
    """Each new document's own id where that is free, otherwise a short one derived from its identity."""
    chosen: dict[int, str] = {}
    tries: Counter[str] = Counter()  # shared by identical records, so that each gets a different id at once

    def short_id(entry: Entry) -> str:
        identity = storable(f"{entry.document.source} {entry.document.id or entry.content_hash}")
        tries[identity] += 1
        return (
            b32encode(blake2b(f"{identity} {tries[identity]}".encode(), digest_size=5).digest())
            .decode()
            .lower()
        )

    wanted = {
        at: storable(own) if (own := entry.document.id) and _USABLE_ID.fullmatch(own) else short_id(entry)
        for at, entry in enumerate(entries)
    }
    while wanted:
        taken = set(
            db.execute(select(documents.c.id).where(documents.c.id.in_(among(wanted.values())))).scalars()
        )
        taken.update(chosen.values())
        for at, id in wanted.items():
            if id not in taken:
                chosen[at] = id
                taken.add(id)
        wanted = {at: short_id(entries[at]) for at in wanted if at not in chosen}
    return [chosen[at] for at in range(len(entries))]
