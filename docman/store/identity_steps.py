"""What a person's joins, splits and answers of "different" changed, so that they can be undone and redone."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from sqlalchemy import Column, Connection, ForeignKey, Table, Text, select

from docman.store.schema import metadata, required
from docman.store.sql import insert_rows

KIND = "identity"  # of their actions

Relation = Literal["joined", "different", "open"]

changes = Table(
    "identity_changes",
    metadata,
    Column("action_id", ForeignKey("actions.id"), primary_key=True),
    Column("document_key", ForeignKey("documents.key"), primary_key=True),
    required("target_key", ForeignKey("documents.key")),
    required("before", Text),
    required("after", Text),
)


class Change(NamedTuple):
    """How a document's relation to another changes."""

    key: int
    target: int
    before: Relation
    after: Relation

    def reversed(self) -> "Change":
        return self._replace(before=self.after, after=self.before)


def record(db: Connection, action: int, made: Iterable[Change]) -> None:
    insert_rows(
        db, changes, "action_id document_key target_key before after", [(action, *one) for one in made]
    )


def of_action(db: Connection, action: int) -> list[Change]:
    return [Change(*row[1:]) for row in db.execute(select(changes).where(changes.c.action_id == action))]
