"""Look for damage in a database. Each finding is a sentence for its owner."""

import pkgutil
from collections.abc import Callable, Iterator, Sequence
from importlib import import_module
from itertools import pairwise

import numpy as np
from sqlalchemy import Connection, LargeBinary, MetaData, cast, select

from docman import store
from docman.store import blocks, documents, labels, revisions, sessions, vocabulary
from docman.store.categories import all_groups
from docman.store.schema import documents as document_table
from docman.store.schema import metadata, texts
from docman.text import Tokens, encode
from docman.text.content import content_hash, text_hash
from docman.text.encoding import document_bounds

_SHOWN = 5


def declared() -> MetaData:
    """All tables, which the modules of the store declare as they load."""
    for module in pkgutil.iter_modules(store.__path__):
        import_module(f"{store.__name__}.{module.name}")
    return metadata


def counts(db: Connection) -> tuple[int, int, int, int]:
    """How many documents, labelled documents, categories and sessions there are."""
    ledgers = [labels.ledger(db, group) for group in all_groups(db)]
    return (
        documents.count(db),
        len({key for ledger in ledgers for key in ledger.decisions}),
        sum(len(ledger.catalogue.names) for ledger in ledgers),
        len(sessions.current(db)),
    )


def structure(db: Connection) -> list[str]:
    """What SQLite itself finds wrong: in pages, indexes, constraints and references."""
    found = db.exec_driver_sql(f"PRAGMA integrity_check({_SHOWN})").scalars().all()
    if found != ["ok"]:
        return [f"SQLite reports: {' '.join(finding.split()):.200}" for finding in found]
    tables = set(db.exec_driver_sql("SELECT name FROM sqlite_master").scalars())
    if missing := sorted(declared().tables.keys() - tables):
        return [f"Tables are missing: {', '.join(missing)}."]
    query = 'SELECT "table", parent, count(*) FROM pragma_foreign_key_check GROUP BY 1, 2'
    return [
        f"{count:,} rows of {table} refer to {parent} that are missing."
        for table, parent, count in db.exec_driver_sql(query)
    ]


def content(db: Connection, step: Callable[[int, int], None]) -> list[str]:
    """What SQLite cannot see, since it keeps no checksums: texts and term vectors that have changed."""
    table = document_table
    mismatched = table.c.slot.is_(None) != texts.c.key.is_(None)
    query = select(table.c.id).outerjoin_from(table, texts).where(mismatched)
    findings = {
        "The text is missing, or was not erased": db.execute(query).scalars().all(),
        "The text or its stored words have changed": list(_changed(db, step)),
    }
    return [
        f"{what}, in {len(ids):,} of the documents: {_first_few(ids)}"
        for what, ids in findings.items()
        if ids
    ]


def _first_few(ids: Sequence[str]) -> str:
    return ", ".join(ids[:_SHOWN]) + (", …" if len(ids) > _SHOWN else "")


def _changed(db: Connection, step: Callable[[int, int], None]) -> Iterator[str]:
    """The ids of documents whose text does not match its hash, or does not tokenize to its stored words."""
    table = document_table
    layout = blocks.layout(db, revisions.latest(db))
    outside_blocks = (table.c.slot < int(layout.slots[0])) | (table.c.slot >= int(layout.slots[-1]))
    yield from db.execute(select(table.c.id).where(outside_blocks)).scalars()

    # As bytes, because the driver refuses to read a text that damage has made invalid.
    raw_title = cast(table.c.title, LargeBinary).label("raw_title")
    raw_text = cast(texts.c.text, LargeBinary).label("raw_text")
    query = select(*table.c["slot", "id", "content_hash"], raw_title, raw_text).join_from(table, texts)
    batches = layout.batches(np.arange(len(layout.revisions)))
    for done, block_numbers in enumerate(batches, 1):
        first_slot = int(layout.slots[block_numbers[0]])
        end_slot = int(layout.slots[block_numbers[-1] + 1])
        rows = db.execute(query.where(table.c.slot >= first_slot, table.c.slot < end_slot)).all()
        titles = [row.raw_title.decode(errors="replace") for row in rows]
        bodies = [row.raw_text.decode(errors="replace") for row in rows]
        encoded = encode(titles, bodies)
        expected = _per_document(vocabulary.ids_of(db, encoded.words)[encoded.tokens])
        try:
            stored_tokens = blocks.read(db, layout.slots[block_numbers].tolist())
            stored = dict(enumerate(_per_document(stored_tokens), first_slot))
        except (TypeError, ValueError):  # a damaged block is no array of int32
            stored = {}
        for row, title, body, tokens in zip(rows, titles, bodies, expected, strict=True):
            if content_hash(title, body) != text_hash(row.content_hash) or stored.get(row.slot) != tokens:
                yield row.id
        step(done, len(batches))


def _per_document(tokens: Tokens) -> list[bytes]:
    return [tokens[start:end].tobytes() for start, end in pairwise(document_bounds(tokens).tolist())]
