"""Classification runs: how a group stood each time that somebody looked."""

from datetime import datetime

from sqlalchemy import Column, Connection, Float, ForeignKey, Integer, Table, Text, insert, select

from docman.store.schema import metadata, required
from docman.store.sql import now
from docman.types.review import Precision, Round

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
