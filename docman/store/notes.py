"""Notes on documents: one of its own, and one in each session. Of each, the latest that is not undone stands."""

from sqlalchemy import Column, Connection, ForeignKey, Table, Text, bindparam, insert, select

from docman.store.history import stands
from docman.store.schema import actions, metadata, required

notes = Table(
    "session_notes",
    metadata,
    Column("action_id", ForeignKey("actions.id"), primary_key=True, autoincrement=False),
    Column("session", ForeignKey("sessions.category_id")),  # null for the document's own note
    required("document_key", ForeignKey("documents.key")),
    required("text", Text),
)

_STANDING = (
    select(notes.c.document_key, notes.c.text)
    .join(actions)
    .where(notes.c.session.is_not_distinct_from(bindparam("session")), stands)
    .order_by(notes.c.action_id)
)


def record(db: Connection, action: int, session: int | None, key: int, text: str) -> None:
    db.execute(insert(notes).values(action_id=action, session=session, document_key=key, text=text))


def standing(db: Connection, session: int | None) -> dict[int, str]:
    """By document key, the notes in a session or, for None, the documents' own."""
    latest = {key: text for key, text in db.execute(_STANDING, {"session": session})}
    return {key: text for key, text in latest.items() if text}
