"""What people said that categories are. For each category, the latest description that is not undone stands."""

from sqlalchemy import Column, Connection, ForeignKey, Table, Text, insert, select

from docman.store.history import stands
from docman.store.schema import actions, metadata, required

descriptions = Table(
    "descriptions",
    metadata,
    Column("action_id", ForeignKey("actions.id"), primary_key=True),
    Column("category_id", ForeignKey("categories.id"), primary_key=True),
    required("text", Text),  # empty if the name says it all
)

_STANDING = select(*descriptions.c["category_id", "text"]).join(actions).where(stands).order_by(actions.c.id)


def record(db: Connection, action: int, category: int, text: str) -> None:
    db.execute(insert(descriptions).values(action_id=action, category_id=category, text=text))


def standing(db: Connection) -> dict[int, str]:
    """By category id, in every group."""
    return {category: text for category, text in db.execute(_STANDING)}
