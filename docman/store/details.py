"""What is known of documents besides their words: their metadata and their files' names."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from sqlalchemy import Connection, select

from docman.store.documents import shown
from docman.store.schema import documents
from docman.store.sql import as_list, listed
from docman.text.legibility import is_noise

HOSTS_FILE_NAME = "original_file_name"
# The sources that hold several rows, references or messages, whose name describes none of them. A few whole
# files may share a source without that, as a file does with the one that it has overwritten.
_CONTAINERS = """
    SELECT value FROM json_each(?)
    WHERE EXISTS (SELECT 1 FROM documents WHERE source = value AND slot IS NOT NULL LIMIT 1 OFFSET 3)
    OR EXISTS (
        SELECT 1 FROM documents JOIN source_records ON document_key = documents.key
        WHERE source = value AND slot IS NOT NULL AND mark IS NOT NULL LIMIT 1 OFFSET 1
    )
"""
_CONTAINING = """
    SELECT d.slot, {field} FROM json_each(?) wanted
    CROSS JOIN documents d ON d.slot = wanted.value CROSS JOIN texts t ON t.key = d.key
    WHERE {field} LIKE '%' || ? || '%'
"""
_ROWS = select(*documents.c["key", "slot", "metadata", "source"])
_BY_KEYS = _ROWS.where(documents.c.key.in_(listed("keys")), documents.c.slot.is_not(None))
_FIELDS = {"title": "d.title", "text": "t.text"}
_EVERYTHING = "d.title || ' ' || t.text || ' ' || d.metadata || ' ' || d.source"
_OPENING = 300  # characters, which hold a title that was taken from the first line
_FILE_NAME = re.compile(r"[^/\\]+$")


class Details(NamedTuple):
    key: int
    slot: int
    metadata: dict[str, Any]
    file_name: str  # empty unless the document has a file to itself


def by_keys(db: Connection, keys: Iterable[int]) -> dict[int, Details]:
    """The details of those of these documents that are still there."""
    found = _details(db, db.execute(_BY_KEYS, {"keys": as_list(keys)}).all())
    return {one.key: one for one in found}


def headings(db: Connection, found: Mapping[int, Details]) -> dict[int, str]:
    """What to call each document: its title, or its file's name where the title is noise from a scan."""
    names = {}
    for key, document in shown(db, "key", list(found), _OPENING).items():
        # A title that somebody gave, such as a mail's subject, stays however odd it is.
        is_first_line = document.title.removesuffix("…") in " ".join(document.text.split())
        is_unfit = is_first_line and is_noise(document.title)
        names[key] = (found[key].file_name if is_unfit else "") or document.title
    return names


def in_slots(db: Connection, slots: range) -> list[Details]:
    """The details of the documents in these slots that have any."""
    has_any = (documents.c.metadata != "{}") | (documents.c.source != "")
    query = _ROWS.where(documents.c.slot.between(slots.start, slots.stop - 1), has_any)
    return _details(db, db.execute(query).all())


def containing(db: Connection, slots: Iterable[int], part: str, field: str) -> Iterator[tuple[int, str]]:
    """The slots whose field holds `part` in any case, each with that field: "title", "text" or else everything."""
    query = _CONTAINING.format(field=_FIELDS.get(field, _EVERYTHING))
    return ((slot, text) for slot, text in db.exec_driver_sql(query, (as_list(slots), part)))


def _details(db: Connection, rows: Sequence[Any]) -> list[Details]:
    containers = set(db.exec_driver_sql(_CONTAINERS, (as_list({row.source for row in rows}),)).scalars())
    all_metadata = json.loads(f"[{','.join(row.metadata for row in rows)}]")  # faster than one by one
    found = []
    for (key, slot, _, source), metadata in zip(rows, all_metadata, strict=True):
        name = None if source in containers or "://" in source else _FILE_NAME.search(source)
        found.append(
            Details(key, slot, metadata, str(metadata.get(HOSTS_FILE_NAME) or (name[0] if name else "")))
        )
    return found
