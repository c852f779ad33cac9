"""Actions: the steps that people took. Every other row of the history belongs to one, and counts while it stands."""

from sqlalchemy import Connection, exists, insert, select, update

from docman.store.database import NEW_ACTIONS
from docman.store.schema import actions
from docman.store.sql import now

# Kinds of action that change how earlier ones count. They are no steps themselves.
UNDO, REDO, NEW_NAME = REVISING = ("undo", "redo", "new name")
# Kinds of action after which labels must be replayed from the start, rather than from where a replay left off.
REPLAYING = (*REVISING, "restore")

_BEGIN = insert(actions).returning(actions.c.id)

stands = actions.c.undone_by.is_(None)
is_step = actions.c.kind.not_in(REVISING) & actions.c.part_of.is_(None)


def begin(db: Connection, who: str, kind: str, summary: str, *, part_of: int | None = None) -> int:
    """Start an action, and return its number. One that is `part_of` a step is undone with it, and not listed.

    A summary names documents by id, as `labeling.mention` does. Titles are put in when it is read,
    so that removing a document leaves none behind.
    """
    row = {"kind": kind, "summary": summary, "who": who, "at": now(), "part_of": part_of}
    id: int = db.execute(_BEGIN, row).scalar_one()
    if kind not in REVISING and part_of is None:
        db.info[NEW_ACTIONS].append(id)
    return id


def describe(db: Connection, action: int, summary: str) -> None:
    db.execute(update(actions).where(actions.c.id == action).values(summary=summary))


def has_steps(db: Connection, who: str) -> bool:
    return bool(db.execute(select(exists().where(actions.c.who == who, actions.c.kind != NEW_NAME))).scalar())


def rename_reviewer(db: Connection, old: str, new: str) -> None:
    """Put all of a person's actions under another name."""
    if db.execute(update(actions).where(actions.c.who == old).values(who=new)).rowcount:
        begin(db, new, NEW_NAME, f"{old} is now {new}")
