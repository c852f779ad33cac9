"""Read the beginnings of many documents at once, with what is known about them besides their text."""

from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import Connection, bindparam, func, select

from docman.store.schema import documents, texts
from docman.store.sql import as_list, listed


class Beginning(NamedTuple):
    title: str = ""
    text: str = ""  # its first characters
    length: int = 0  # of the whole text


class Provenance(NamedTuple):
    source: str = ""
    metadata: str = "{}"  # JSON


_IN_SLOTS = documents.c.slot.in_(listed("slots"))
_BEGINNINGS = (
    select(
        documents.c.slot,
        documents.c.title,
        func.substr(texts.c.text, 1, bindparam("characters")),
        func.length(texts.c.text),
    )
    .join_from(documents, texts)
    .where(_IN_SLOTS)
)
_PROVENANCES = select(documents.c.slot, documents.c.source, documents.c.metadata).where(_IN_SLOTS)


def read(db: Connection, slots: Sequence[int], characters: int) -> list[Beginning]:
    """One for each slot, in order. That of a removed document is empty."""
    rows = db.execute(_BEGINNINGS, {"slots": as_list(slots), "characters": characters})
    found = {slot: Beginning(title, text, length) for slot, title, text, length in rows}
    return [found.get(slot, Beginning()) for slot in slots]


def provenances(db: Connection, slots: Sequence[int]) -> list[Provenance]:
    """One for each slot, in order. That of a removed document is empty."""
    rows = db.execute(_PROVENANCES, {"slots": as_list(slots)})
    found = {slot: Provenance(source, metadata) for slot, source, metadata in rows}
    return [found.get(slot, Provenance()) for slot in slots]
