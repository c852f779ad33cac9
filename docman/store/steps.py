"""Read the history as people see it: one `Action` for each step, with its documents named by title."""

from collections.abc import Sequence
from datetime import datetime
from itertools import permutations
from typing import Any

from sqlalchemy import Connection, Row, bindparam, select, union_all

from docman.errors import NotFoundError
from docman.store import details, documents, identity_steps, joins
from docman.store.date_corrections import date_corrections
from docman.store.documents import Stored
from docman.store.history import REVISING, is_step
from docman.store.inheritance import inheritances
from docman.store.notes import notes
from docman.store.schema import acceptances, actions, labels, offers
from docman.store.sql import as_list, listed
from docman.types.labels import Action

NAMED_DOCUMENTS = 3  # a summary counts more than this many, instead of naming them
_LISTED_DOCUMENTS = 20
_LONGEST_TITLE = 60
_LARGEST_NUMBER = 2**63 - 1

_undoing = actions.alias()
_ACTIONS = select(actions, _undoing.c.who.label("undoer")).outerjoin_from(
    actions, _undoing, actions.c.undone_by == _undoing.c.id
)
_NUMBERED = _ACTIONS.where(actions.c.id == bindparam("number"))
_INHERITED = select(*inheritances.c["heir_key", "origin_key"]).where(
    inheritances.c.action_id == bindparam("action"), inheritances.c.heir_key.in_(listed("keys"))
)
_TOUCHED = union_all(
    select(labels.c.document_key).where(labels.c.action_id == bindparam("action")).distinct(),
    select(acceptances.c.document_key).where(acceptances.c.action_id == bindparam("action")),
    select(offers.c.document_key).where(offers.c.skipped_by == bindparam("action")),
    select(date_corrections.c.document_key).where(date_corrections.c.action_id == bindparam("action")),
    select(notes.c.document_key).where(notes.c.action_id == bindparam("action")),
    select(identity_steps.changes.c.document_key).where(
        identity_steps.changes.c.action_id == bindparam("action")
    ),
).limit(_LISTED_DOCUMENTS)


def recent(db: Connection, limit: int | None, offset: int = 0, who: str | None = None) -> list[Action]:
    query = _ACTIONS.where(is_step).order_by(actions.c.id.desc()).limit(limit).offset(offset)
    if who is not None:
        query = query.where(actions.c.who == who)
    return [_action(db, row) for row in db.execute(query).all()]


def get(db: Connection, number: int) -> Action:
    """The step with this number."""
    is_number = type(number) is int and 0 < number <= _LARGEST_NUMBER
    row = db.execute(_NUMBERED, {"number": number}).first() if is_number else None
    if row is None or row.kind in REVISING or row.part_of is not None:
        raise NotFoundError(
            f"There is no step {number!r:.40}. The history lists the steps with their numbers."
        )
    return _action(db, row)


def last_action(db: Connection) -> tuple[int, str] | None:
    """The number and time of the latest action of any kind, undoing included."""
    row = db.execute(select(actions.c.id, actions.c.at).order_by(actions.c.id.desc()).limit(1)).first()
    return (row.id, row.at) if row else None


def _action(db: Connection, row: Row[Any]) -> Action:
    touched = _documents(db, row.id)
    return Action(
        number=row.id,
        kind=row.kind,
        summary=_with_titles(db, row.summary, touched),
        who=row.who,
        at=datetime.fromisoformat(row.at),
        undone=row.undone_by is not None,
        ids=tuple(document.id for document in touched),
        undone_by=row.undoer,
    )


def _documents(db: Connection, action: int) -> list[Stored]:
    """The first few documents that an action is about."""
    touched = db.execute(_TOUCHED, {"action": action}).scalars().all()
    # A document that inherited the step later stands for the one that the step was about.
    inherited = db.execute(_INHERITED, {"action": action, "keys": as_list(touched)})
    origins = {heir: origin for heir, origin in inherited}
    keys = dict.fromkeys(origins.get(key, key) for key in touched)
    found = documents.by_keys(db, keys)
    for key, content in joins.contents(db, keys).items():
        found[key] = found[key]._replace(title=content.title)
    return [found[key] for key in keys]


def _with_titles(db: Connection, summary: str, touched: Sequence[Stored]) -> str:
    """Replace the ids that a summary starts with."""
    if 0 < len(touched) <= NAMED_DOCUMENTS:
        for order in permutations(touched):
            ids = ", ".join(document.id for document in order)
            if summary.startswith(f"{ids}: "):
                headings = details.headings(db, details.by_keys(db, [document.key for document in order]))
                # A document that was joined into another has no heading, but has kept its title.
                names = (_name(one.id, headings.get(one.key) or one.title) for one in order)
                return ", ".join(names) + summary.removeprefix(ids)
    return summary


def _name(id: str, heading: str) -> str:
    title = " ".join(heading.split())
    if len(title) > _LONGEST_TITLE:
        title = title[: _LONGEST_TITLE - 1].rstrip() + "…"
    return f"“{title}”" if title else id
