"""Classification runs with their queue, and the queue's offers that people have answered."""

import json
from collections.abc import Iterable
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import Column, Connection, Float, ForeignKey, Integer, Table, Text, delete, insert, select

from docman.store.history import stands
from docman.store.schema import actions, labels, metadata, offers, required
from docman.store.sql import insert_rows, now
from docman.types.review import Precision, QueueReason, Round

runs = Table(
    "runs",
    metadata,
    Column("id", Integer, primary_key=True),
    required("group_id", ForeignKey("groups.id"), index=True),
    required("at", Text),
    required("stamp", Text),  # names the documents, labels and settings that it saw
    required("labeled", Integer),
    required("filed", Integer),
    Column("precision", Float),
    Column("precision_low", Float),
    Column("precision_high", Float),
    required("checks", Integer),
)

# Only a group's latest queue is kept.
queue_items = Table(
    "queue_items",
    metadata,
    Column("run_id", ForeignKey("runs.id"), primary_key=True),
    Column("position", Integer, primary_key=True),
    required("document_key", ForeignKey("documents.key")),
    required("reason", Text),
    Column("best", ForeignKey("categories.id")),
    Column("runner_up", ForeignKey("categories.id")),
    required("margin", Float),
    required("candidates", Text),  # a JSON list of category ids
)


class QueueEntry(NamedTuple):
    """An item of the queue. Categories are ids, and None is "none of these"."""

    key: int
    reason: QueueReason
    best: int | None
    runner_up: int | None
    margin: float
    candidates: list[int]


class Answered(NamedTuple):
    key: int
    reason: str
    best: int | None
    margin: float | None
    details: dict[str, Any]


def record(
    db: Connection, group: int, stamp: str, labeled: int, filed: int, precision: Precision | None
) -> None:
    """Add a run, unless the latest one saw the same state."""
    if current(db, group, stamp):
        return
    new = insert(runs).values(group_id=group, at=now(), stamp=stamp, labeled=labeled, filed=filed, checks=0)
    if precision:
        new = new.values(
            precision=precision.value,
            precision_low=precision.low,
            precision_high=precision.high,
            checks=precision.checks,
        )
    db.execute(new)


def current(db: Connection, group: int, stamp: str) -> int | None:
    """The group's latest run, if it saw this state."""
    query = select(runs.c.id, runs.c.stamp).where(runs.c.group_id == group).order_by(runs.c.id.desc())
    latest = db.execute(query.limit(1)).first()
    return latest.id if latest and latest.stamp == stamp else None


def rounds(db: Connection, group: int) -> list[Round]:
    """Oldest first. Of consecutive runs with the same number of labels, the last stands for all."""
    columns = runs.c["at", "labeled", "filed", "precision", "precision_low", "precision_high", "checks"]
    found: list[Round] = []
    for at, labeled, filed, *precision in db.execute(
        select(*columns).where(runs.c.group_id == group).order_by(runs.c.id)
    ):
        if found and found[-1].labeled == labeled:
            found.pop()
        estimate = None if precision[0] is None else Precision(*precision)
        found.append(Round(datetime.fromisoformat(at), labeled, filed, estimate))
    return found


def save_queue(db: Connection, group: int, stamp: str, questions: Iterable[QueueEntry]) -> None:
    """Give the latest run its queue, unless another process has recorded a newer state meanwhile."""
    if (run := current(db, group, stamp)) is None:
        return
    db.execute(
        delete(queue_items).where(queue_items.c.run_id.in_(select(runs.c.id).filter_by(group_id=group)))
    )
    rows = [(run, at, *question[:-1], str(question.candidates)) for at, question in enumerate(questions)]
    insert_rows(db, queue_items, "run_id position document_key reason best runner_up margin candidates", rows)


def queue(db: Connection, run: int, limit: int) -> list[QueueEntry]:
    columns = queue_items.c["document_key", "reason", "best", "runner_up", "margin", "candidates"]
    query = select(*columns).where(queue_items.c.run_id == run).order_by(queue_items.c.position).limit(limit)
    return [
        QueueEntry(key, reason, best, runner_up, margin, json.loads(candidates))
        for key, reason, best, runner_up, margin, candidates in db.execute(query)
    ]


def answered(db: Connection, group: int) -> list[Answered]:
    """The offers outside sessions to which a standing label points, oldest first."""
    answers = select(labels.c.offer_id).join(actions).where(labels.c.group_id == group, stands)
    columns = offers.c["document_key", "reason", "best", "score", "details"]
    query = select(*columns).where(offers.c.id.in_(answers), offers.c.session.is_(None))
    return [
        Answered(key, reason, best, margin, json.loads(details))
        for key, reason, best, margin, details in db.execute(query.order_by(offers.c.id))
    ]
