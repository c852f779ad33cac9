"""Actions: the steps that people took, each of which can be undone whole."""

from datetime import datetime
from typing import Any

from sqlalchemy import Connection, Row, exists, insert, select, union_all, update
from sqlalchemy.exc import IntegrityError

from docman.errors import InputError, NotFoundError
from docman.store.documents import ids_of
from docman.store.schema import acceptances, actions, categories, category_changes, labels, offers
from docman.store.sql import now
from docman.types.labels import Action

UNDO = "undo"
_SHOWN_DOCUMENTS = 20
_BEGIN = insert(actions).returning(actions.c.id)

# The condition for rows whose action has not been undone.
stands = actions.c.undone_by.is_(None)
_is_step = (actions.c.kind != UNDO) & actions.c.part_of.is_(None)


def begin(db: Connection, who: str, kind: str, summary: str) -> int:
    """Start an action. Rows that point to it count for as long as it `stands`."""
    id: int = db.execute(_BEGIN, {"kind": kind, "summary": summary, "who": who, "at": now()}).scalar_one()
    return id


def describe(db: Connection, action: int, summary: str) -> None:
    db.execute(update(actions).where(actions.c.id == action).values(summary=summary))


def recent(db: Connection, limit: int | None, offset: int = 0) -> list[Action]:
    query = select(actions).where(_is_step).order_by(actions.c.id.desc())
    return [_action(db, row) for row in db.execute(query.limit(limit).offset(offset)).all()]


def undo_last(db: Connection, who: str) -> Action:
    query = select(actions.c.id).where(actions.c.who == who, _is_step, stands)
    if (action := db.execute(query.order_by(actions.c.id.desc()).limit(1)).scalar()) is None:
        raise NotFoundError(f"There is nothing that {who} could undo. `docman history` shows who did what.")
    return undo(db, who, action)


def undo(db: Connection, who: str, action: int) -> Action:
    undoing = begin(db, who, UNDO, f"undo {action}")
    with_parts = (actions.c.id == action) | (actions.c.part_of == action)
    db.execute(update(actions).where(actions.c.id >= action, with_parts).values(undone_by=undoing))
    changes = select(category_changes).where(category_changes.c.action_id == action)
    for change in db.execute(changes.order_by(category_changes.c.id.desc())).all():
        _revert(db, change)
    return _action(db, db.execute(select(actions).where(actions.c.id == action)).one())


def _revert(db: Connection, change: Row[Any]) -> None:
    category = update(categories).where(categories.c.id == change.category_id)
    try:
        if change.change == "renamed":
            db.execute(category.values(name=change.old_name))
        elif change.change == "retired":
            db.execute(category.values(retired=False, merged_into=None))
        elif not _is_in_use(db, change.category_id):
            db.execute(category.where(~categories.c.pinned).values(retired=True))
    except IntegrityError:
        raise InputError(
            f"This cannot be undone while another category is named {change.old_name!r}. Rename that one first."
        ) from None


def _is_in_use(db: Connection, category: int) -> bool:
    uses = [
        exists().where(table.c.category_id == category, table.c.action_id == actions.c.id, stands)
        for table in (labels, acceptances, category_changes)
    ]
    inherits = exists().where(
        categories.c.merged_into == category,
        category_changes.c.category_id == categories.c.id,
        category_changes.c.action_id == actions.c.id,
        stands,
    )
    return any(db.execute(select(*uses, inherits)).one())


def _action(db: Connection, row: Row[Any]) -> Action:
    touched = union_all(
        select(labels.c.document_key).where(labels.c.action_id == row.id).distinct(),
        select(acceptances.c.document_key).where(acceptances.c.action_id == row.id),
        select(offers.c.document_key).where(offers.c.skipped_by == row.id),
    )
    ids = ids_of(db, db.execute(touched.limit(_SHOWN_DOCUMENTS)).scalars().all())
    at = datetime.fromisoformat(row.at)
    return Action(row.id, row.kind, row.summary, row.who, at, row.undone_by is not None, tuple(ids))
