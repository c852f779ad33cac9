"""The log of changes to the documents. Cached data names the revision that it was built from."""

import secrets
from typing import NamedTuple

from sqlalchemy import Connection, insert, select

from docman.store.schema import revisions
from docman.store.sql import among, fetch
from docman.text.languages import DEFAULT_LANGUAGE


class Revision(NamedTuple):
    number: int
    stamp: str  # random, so that two copies of a database that went separate ways never agree
    language: str  # of the stems in the vocabulary
    slots: int  # slots given out so far
    tokens: int  # tokens stored so far


EMPTY = Revision(0, "", DEFAULT_LANGUAGE, 0, 0)
_LATEST = f"SELECT {', '.join(Revision._fields)} FROM revisions ORDER BY number DESC LIMIT 1"


def latest(db: Connection) -> Revision:
    rows = fetch(db, _LATEST)
    return Revision(*rows[0]) if rows else EMPTY


def advance(db: Connection, *, slots: int = 0, tokens: int = 0, language: str | None = None) -> Revision:
    """Record a change that adds so many slots and tokens."""
    last = latest(db)
    revision = Revision(
        last.number + 1,
        secrets.token_hex(8),
        language or last.language,
        last.slots + slots,
        last.tokens + tokens,
    )
    db.execute(insert(revisions), revision._asdict())
    return revision


def stamps(db: Connection, numbers: list[int]) -> dict[int, str]:
    """The stamp of each of these revisions that exists."""
    query = select(revisions.c.number, revisions.c.stamp).where(revisions.c.number.in_(among(numbers)))
    return {number: stamp for number, stamp in db.execute(query)}


def slot_counts(db: Connection) -> list[int]:
    """How many slots had been given out after each change."""
    return list(db.execute(select(revisions.c.slots).distinct()).scalars())
