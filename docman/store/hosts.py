"""The connected host: its settings, the mirror of its documents, and the journal of writes to it."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import asdict, fields
from typing import Literal

from sqlalchemy import (
    Boolean,
    Column,
    ColumnElement,
    Connection,
    ForeignKey,
    Index,
    Integer,
    Table,
    Text,
    delete,
    exists,
    false,
    func,
    insert,
    select,
    true,
    update,
)

from docman.store.schema import labels, metadata, required
from docman.store.sql import among, insert_rows
from docman.types.hosts import HostConnection
from docman.types.mirror import HostKey, Link, Mark, Mirror, Write

RunState = Literal["writing", "written", "undoing", "undone"]

# One row at most.
host = Table(
    "host",
    metadata,
    Column("source", Text, primary_key=True),
    required("kind", Text),
    required("address", Text),
    Column("token_file", Text),
    required("groups", Text),
    required("ignored", Text),
    required("learn_from_inbox", Boolean),
    required("write_back", Boolean),
    # The row outlasts a disconnection, so that on reconnecting docman still knows its own writes.
    required("connected", Boolean, server_default=true()),
    # A backup was restored since the last full sync, so the host may show writes that are not on record.
    required("restored", Boolean, server_default=false()),
)

# One `Link` a row.
host_categories = Table(
    "host_categories",
    metadata,
    Column("field", Text, primary_key=True),
    Column("host_id", Text, primary_key=True),
    required("name", Text),
    Column("category_id", ForeignKey("categories.id")),
    Column("reviews", Text),
    required("deleted", Boolean),
    required("created", Boolean, server_default=false()),
)

# One `Mirror` a row. It is kept when the document is removed, since the host may restore it with our writes.
host_documents = Table(
    "host_documents",
    metadata,
    Column("document_key", ForeignKey("documents.key"), primary_key=True),
    required("host_id", Text),
    required("birth", Text),
    required("revision", Text),
    required("editable", Boolean),
    required("marks", Text),  # JSON: [field, id, mark] for each
    Column("asked_tag", ForeignKey("categories.id")),
    required("inbox", Boolean, server_default=false()),
    Column("owner", Text),
    required("note", Text, server_default=""),
    Index(None, "host_id", "birth", unique=True),
)

# Filings in the host that the model doubted at the last sync. The queue asks about them first.
host_doubts = Table(
    "host_doubts",
    metadata,
    Column("group_id", ForeignKey("groups.id"), primary_key=True),
    Column("document_key", ForeignKey("documents.key"), primary_key=True),
    Column("category_id", ForeignKey("categories.id"), primary_key=True),
)

# A run is one sync that wrote, and the unit that `sync --undo` reverts. Its state is a `RunState`.
host_runs = Table("host_runs", metadata, Column("id", Integer, primary_key=True), required("state", Text))

# The write-ahead log of changes sent to the host.
host_writes = Table(
    "host_writes",
    metadata,
    Column("id", Integer, primary_key=True),
    required("run_id", ForeignKey("host_runs.id"), index=True),
    required("document_key", ForeignKey("documents.key")),
    required("field", Text),
    required("host_category", Text),
    required("present", Boolean),
    required("mark", Text),
    required("revision", Text),
    required("pending", Boolean, index=True),  # recorded, and not yet known to have arrived
)


def connection(db: Connection, *, ended_too: bool = False) -> HostConnection | None:
    query = select(*(host.c[field.name] for field in fields(HostConnection)))
    if (row := db.execute(query.where(true() if ended_too else host.c.connected)).mappings().first()) is None:
        return None
    decoded = {"groups": json.loads(row["groups"]), "ignored": tuple(json.loads(row["ignored"]))}
    return HostConnection(**{**row, **decoded})


def save_connection(db: Connection, new: HostConnection) -> None:
    state = {"connected": True, "restored": was_restored(db)}
    db.execute(delete(host))
    encoded = {"groups": json.dumps(new.groups), "ignored": json.dumps(new.ignored)}
    db.execute(insert(host).values(asdict(new) | encoded | state))


def switch_write_back(db: Connection, on: bool) -> None:
    db.execute(update(host).values(write_back=on))


def disconnect(db: Connection) -> None:
    db.execute(update(host).values(connected=False, write_back=False))
    db.execute(delete(host_doubts))


def forget_host(db: Connection) -> None:
    """Drop all that is known of a host, to make room for another."""
    for table in (host_writes, host_runs, host_doubts, host_documents, host_categories, host):
        db.execute(delete(table))


def was_restored(db: Connection) -> bool:
    return bool(db.execute(select(host.c.restored)).scalar())


def set_restored(db: Connection, restored: bool) -> None:
    db.execute(update(host).values(restored=restored))


def ever_labeled(db: Connection, group: int, keys: Iterable[int]) -> set[tuple[int, int | None]]:
    """The document and category of every label on these documents, even one that was undone or cleared."""
    query = select(*labels.c["document_key", "category_id"]).where(
        labels.c.group_id == group, labels.c.document_key.in_(among(keys))
    )
    return {(key, category) for key, category in db.execute(query)}


def links(db: Connection) -> dict[HostKey, Link]:
    rows = db.execute(select(host_categories))
    return {HostKey(field, id): Link(HostKey(field, id), *rest) for field, id, *rest in rows}


def save_links(db: Connection, changed: Sequence[Link]) -> None:
    rows = [
        (*link.key, link.name, link.category, link.reviews, link.deleted, link.created) for link in changed
    ]
    _upsert(db, host_categories, rows)


def forget_link(db: Connection, key: HostKey) -> None:
    db.execute(delete(host_categories).filter_by(field=key.field, host_id=key.id))


def mirrors(db: Connection, host_ids: Iterable[str] | None = None) -> list[Mirror]:
    chosen = [] if host_ids is None else [host_documents.c.host_id.in_(among(host_ids))]
    return [
        Mirror(key, host_id, birth, revision, editable, _marks_from_json(marks), *rest)
        for key, host_id, birth, revision, editable, marks, *rest in db.execute(
            select(host_documents).where(*chosen)
        )
    ]


def save_mirrors(db: Connection, changed: Iterable[Mirror]) -> None:
    rows = [
        (
            one.document,
            one.host_id,
            one.birth,
            one.revision,
            one.editable,
            _marks_to_json(one.marks),
            one.asked_tag,
            one.inbox,
            one.owner,
            one.note,
        )
        for one in changed
    ]
    _upsert(db, host_documents, rows)


def forget_revisions(db: Connection) -> None:
    """Make the next sync fetch every document again."""
    db.execute(update(host_documents).values(revision=""))


def doubts(db: Connection, group: int) -> list[tuple[int, int]]:
    """The document key and category of each doubted filing."""
    query = select(*host_doubts.c["document_key", "category_id"]).where(host_doubts.c.group_id == group)
    return [(key, category) for key, category in db.execute(query.order_by(*host_doubts.c))]


def save_doubts(db: Connection, group: int, doubted: Iterable[tuple[int, int]]) -> None:
    db.execute(delete(host_doubts).where(host_doubts.c.group_id == group))
    _upsert(db, host_doubts, [(group, *filing) for filing in doubted])


def last_run(db: Connection, *states: RunState) -> int | None:
    """The latest run in one of these states that has, or may have, written something."""
    wrote = exists().where(host_writes.c.run_id == host_runs.c.id)
    query = select(func.max(host_runs.c.id)).where(host_runs.c.state.in_(states), wrote)
    id: int | None = db.execute(query).scalar()
    return id


def begin_run(db: Connection) -> int:
    id: int = db.execute(insert(host_runs).values(state="writing").returning(host_runs.c.id)).scalar_one()
    return id


def set_run(db: Connection, run: int, state: RunState) -> None:
    db.execute(update(host_runs).where(host_runs.c.id == run).values(state=state))


def finish_runs(db: Connection) -> None:
    db.execute(update(host_runs).where(host_runs.c.state == "writing").values(state="written"))


def record_pending(db: Connection, run: int, writes: Sequence[Write]) -> list[Write]:
    """Record writes as pending, and return them with their ids."""
    last = db.execute(select(func.max(host_writes.c.id))).scalar() or 0
    rows = [(run, one.document, *one.key, one.present, one.mark, one.revision, True) for one in writes]
    columns = "run_id document_key field host_category present mark revision pending"
    insert_rows(db, host_writes, columns, rows)
    return _writes(db, host_writes.c.id > last)


def confirm(db: Connection, writes: Iterable[Write]) -> None:
    """Record that pending writes have arrived."""
    chosen = host_writes.c.id.in_(among(write.id for write in writes))
    db.execute(update(host_writes).where(chosen).values(pending=False))


def withdraw(db: Connection, writes: Iterable[Write]) -> None:
    """Forget pending writes that did not arrive."""
    db.execute(delete(host_writes).where(host_writes.c.id.in_(among(write.id for write in writes))))


def pending(db: Connection) -> list[Write]:
    return _writes(db, host_writes.c.pending.is_(True))


def pending_host_ids(db: Connection) -> list[str]:
    waiting = select(host_writes.c.document_key).where(host_writes.c.pending.is_(True))
    query = select(host_documents.c.host_id).where(host_documents.c.document_key.in_(waiting))
    return list(db.execute(query).scalars())


def written(db: Connection, run: int) -> list[Write]:
    """The writes of a run that arrived, in order. Those that undo it count as its own."""
    return _writes(db, (host_writes.c.run_id == run) & host_writes.c.pending.is_(False))


def replaced_guesses(db: Connection) -> list[Write]:
    """The writes that took the host's own guesses off."""
    return _writes(db, (host_writes.c.mark == Mark.GUESSED) & host_writes.c.present.is_(False))


def _writes(db: Connection, condition: ColumnElement[bool]) -> list[Write]:
    rows = db.execute(select(host_writes).where(condition).order_by(host_writes.c.id))
    return [
        Write(document, HostKey(field, category), present, Mark(mark), revision, id, run)
        for id, run, document, field, category, present, mark, revision, _ in rows
    ]


def _upsert(db: Connection, table: Table, rows: Sequence[tuple[object, ...]]) -> None:
    if rows:
        named = [dict(zip(table.c.keys(), row, strict=True)) for row in rows]
        db.execute(insert(table).prefix_with("OR REPLACE"), named)


def _marks_from_json(stored: str) -> dict[HostKey, Mark]:
    return {HostKey(field, id): Mark(mark) for field, id, mark in json.loads(stored)}


def _marks_to_json(marks: dict[HostKey, Mark]) -> str:
    return json.dumps([(*key, mark) for key, mark in marks.items()])
