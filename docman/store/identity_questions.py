"""Pairs of documents that may be the same, and those that a person has said are not."""

from collections.abc import Iterable
from typing import NamedTuple

from sqlalchemy import (
    Boolean,
    Column,
    ColumnElement,
    Connection,
    ForeignKey,
    Table,
    Text,
    delete,
    select,
    update,
)
from sqlalchemy.dialects.sqlite import insert

from docman.store.exclusions import exclusions
from docman.store.joins import joins
from docman.store.schema import documents, metadata, required
from docman.store.sources import records
from docman.types.identity import UnsureReason

_NEVER_ASKED = ""  # the reason of a pair that a person called different unasked

questions = Table(
    "identity_questions",
    metadata,
    Column("old_key", ForeignKey("documents.key"), primary_key=True),
    Column("new_key", ForeignKey("documents.key"), primary_key=True),
    required("reason", Text),
    required("different", Boolean),  # a person's answer; the answer "the same" is a row of `joins`
)


class Question(NamedTuple):
    old: int
    new: int
    reason: UnsureReason


def ask(db: Connection, pairs: Iterable[tuple[int, int]], reason: UnsureReason) -> None:
    """Add the questions that have not been asked before."""
    rows = [{"old_key": old, "new_key": new, "reason": reason, "different": False} for old, new in pairs]
    if rows:
        db.execute(insert(questions).on_conflict_do_nothing(), rows)


def unanswered(db: Connection) -> list[Question]:
    """The open questions, without those that a removal, a join or a file's return has made pointless."""
    is_present = select(documents.c.key).where(
        documents.c.key == questions.c.new_key, documents.c.slot.is_not(None)
    )
    is_back = select(records.c.document_key).where(
        records.c.document_key == questions.c.old_key, ~records.c.gone
    )
    query = select(*questions.c["old_key", "new_key", "reason"]).where(
        ~questions.c.different,
        is_present.exists(),
        (questions.c.reason == "same paper") | ~is_back.exists(),
        questions.c.old_key.not_in(select(joins.c.document_key)),
        questions.c.old_key.not_in(select(exclusions.c.document_key)),
    )
    return list(map(Question._make, db.execute(query.order_by(questions.c.new_key, questions.c.old_key))))


def set_different(db: Connection, pairs: Iterable[tuple[int, int]], different: bool) -> None:
    """Record or take back that documents are different. A question that was asked is then open again."""
    for one, other in pairs:
        changed = db.execute(update(questions).where(_is_about(one, other)).values(different=different))
        if different and not changed.rowcount:
            db.execute(
                insert(questions).values(old_key=one, new_key=other, reason=_NEVER_ASKED, different=True)
            )
        if not different:
            db.execute(delete(questions).where(_is_about(one, other), questions.c.reason == _NEVER_ASKED))


def are_different(db: Connection, one: int, other: int) -> bool:
    return (
        db.execute(select(questions).where(_is_about(one, other), questions.c.different)).first() is not None
    )


def _is_about(one: int, other: int) -> ColumnElement[bool]:
    return questions.c.old_key.in_([one, other]) & questions.c.new_key.in_([one, other])


def different(db: Connection) -> list[tuple[int, int]]:
    query = select(questions.c.old_key, questions.c.new_key).where(questions.c.different)
    return [(one, other) for one, other in db.execute(query.order_by(*questions.primary_key))]
