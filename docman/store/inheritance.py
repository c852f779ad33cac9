"""Hands a document's labels, acceptances, date and notes on to the document that takes its place.

The heir gets rows of its own under the same actions. So the authors stay the same, and undoing an action
takes it back from both. An inherited label answered no offer of the heir's, so it is no evidence.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from typing import Any

from sqlalchemy import Column, Connection, ForeignKey, Row, Table, delete, insert, select, tuple_, union

from docman.store import history
from docman.store.date_corrections import date_corrections
from docman.store.notes import notes
from docman.store.schema import (
    acceptances,
    actions,
    conflicts,
    documents,
    groups,
    labels,
    metadata,
    offers,
    required,
)
from docman.store.sql import among

inheritances = Table(
    "inheritances",
    metadata,
    Column("heir_key", ForeignKey("documents.key"), primary_key=True),
    Column("action_id", ForeignKey("actions.id"), primary_key=True),
    required("origin_key", ForeignKey("documents.key")),  # the document that the action was first about
)


def touched(db: Connection, keys: Collection[int]) -> set[int]:
    """Those of these documents that a person has decided on, or has been shown for a decision."""
    tables = labels, acceptances, date_corrections, notes, offers
    queries = (select(table.c.document_key).where(table.c.document_key.in_(among(keys))) for table in tables)
    return set(db.execute(union(*queries)).scalars()) if keys else set()


def standing_labels(db: Connection, keys: Iterable[int]) -> dict[int, set[tuple[Any, ...]]]:
    """The group, category and verdict of each label that these documents were given and that is not undone."""
    query = select(*labels.c["document_key", "group_id", "category_id", "verdict"]).join_from(labels, actions)
    found = defaultdict(set)
    for key, *label in db.execute(query.where(labels.c.document_key.in_(among(keys)), history.stands)):
        found[key].add(tuple(label))
    return dict(found)


def action_times(db: Connection, key: int) -> set[str]:
    """When a document was labelled or accepted, counting what has been undone."""
    queries = (
        select(actions.c.at).join_from(table, actions).where(table.c.document_key == key)
        for table in (labels, acceptances)
    )
    return set(db.execute(union(*queries)).scalars())


def pass_to_copies(db: Connection, leaving: Collection[int]) -> None:
    """Exact copies share their answers. These documents are about to change or go, and leave theirs behind."""
    repeated = select(documents.c.key, documents.c.content_hash).where(documents.c.repeated)
    hashes = {
        key: content for key, content in db.execute(repeated.where(documents.c.key.in_(among(leaving))))
    }
    worked_on = {key: hashes[key] for key in sorted(touched(db, hashes))}
    if not worked_on:
        return
    copies = repeated.where(documents.c.content_hash.in_(among(set(worked_on.values()))))
    staying = copies.where(documents.c.slot.is_not(None), documents.c.key.not_in(among(leaving)))
    # The oldest copy comes last and wins. One heir is enough, since it shares with the others.
    heirs = {content: key for key, content in db.execute(staying.order_by(documents.c.key.desc()))}
    # Copies share only the latest decision in each group. Any one of them has their acceptances.
    givers: dict[object, int] = {content: key for key, content in worked_on.items()}
    decided = select(labels.c.document_key, labels.c.group_id).join_from(labels, actions)
    decided = decided.where(labels.c.document_key.in_(among(worked_on)), history.stands)
    for key, group in db.execute(decided.order_by(labels.c.id)):
        givers[worked_on[key], group] = key
    inherit(db, {key: heirs[worked_on[key]] for key in givers.values() if worked_on[key] in heirs})


def inherit(db: Connection, heirs: Mapping[int, int]) -> None:
    """Give each document's work to its heir. Where the heir has a later label of its own, that stands."""
    # Read at once, since acceptances have no index by document.
    other_rows = defaultdict(list)
    for table in acceptances, date_corrections:
        for row in db.execute(select(table).where(table.c.document_key.in_(among(heirs)))):
            other_rows[row.document_key].append((table, row))
    for key in sorted(touched(db, heirs)):
        heir = heirs[key]
        action_ids = _copy_labels(db, key, heir)
        for table, row in other_rows[key]:
            if db.execute(
                insert(table).prefix_with("OR IGNORE"), row._asdict() | {"document_key": heir}
            ).rowcount:
                action_ids.add(row.action_id)
        # An action has one note, so a note is moved and not copied.
        moved = notes.update().where(notes.c.document_key == key).values(document_key=heir)
        action_ids.update(db.execute(moved.returning(notes.c.action_id)).scalars())
        _record(db, key, heir, action_ids)


def adopt_labels(db: Connection, givers: Mapping[int, int], group: int) -> None:
    """Give each document the labels of its giver in one group, as its own."""
    for key, giver in givers.items():
        _record(db, giver, key, _copy_labels(db, giver, key, group))


def _copy_labels(db: Connection, key: int, heir: int, group: int | None = None) -> set[int]:
    """Copy a document's labels, with the conflicts that they opened or settled, and return their actions."""
    own = _labels_of(db, heir)
    own_actions = {row.action_id for row in own}
    standing = [row for row in own if row.stands]
    action_ids = set()
    for row in _labels_of(db, key):
        is_overruled = any(_overrules(one, row) for one in standing)
        if group in (None, row.group_id) and row.action_id not in own_actions and not is_overruled:
            copy = {column.name: getattr(row, column.name) for column in labels.c}
            db.execute(insert(labels), copy | {"id": None, "document_key": heir, "offer_id": None})
            action_ids.add(row.action_id)
    disputes = select(conflicts).where(conflicts.c.document_key == key).order_by(conflicts.c.id)
    for row in db.execute(disputes).all():
        if row.action_id in action_ids:
            db.execute(insert(conflicts), row._asdict() | {"id": None, "document_key": heir})
    return action_ids


def _labels_of(db: Connection, key: int) -> list[Row[Any]]:
    is_exclusive = (groups.c.kind == "exclusive").label("is_exclusive")
    query = (
        select(labels, history.stands.label("stands"), is_exclusive).join_from(labels, actions).join(groups)
    )
    return list(db.execute(query.where(labels.c.document_key == key).order_by(labels.c.id)))


def _overrules(own: Row[Any], inherited: Row[Any]) -> bool:
    if own.group_id != inherited.group_id or own.action_id < inherited.action_id:
        return False
    is_about_all = own.category_id is None or inherited.category_id is None
    are_rivals = own.is_exclusive and own.verdict == inherited.verdict == "is"
    return bool(is_about_all or are_rivals or own.category_id == inherited.category_id)


def _record(db: Connection, giver: int, heir: int, action_ids: Collection[int]) -> None:
    query = select(inheritances.c.action_id, inheritances.c.origin_key).where(
        inheritances.c.heir_key == giver
    )
    origins = {action: origin for action, origin in db.execute(query)}
    rows = [{"heir_key": heir, "action_id": id, "origin_key": origins.get(id, giver)} for id in action_ids]
    if rows:
        db.execute(insert(inheritances).prefix_with("OR IGNORE"), rows)


def take_back(db: Connection, who: str, leaving: Collection[int], joined: Collection[int]) -> None:
    """`leaving` are split off from the documents `joined`. What they gave or got goes back to its origin."""
    heir, action, origin = inheritances.c
    between = [heir.in_(among(joined)), origin.in_(among(joined))]
    ending = [*between, heir.in_(among(leaving)) | origin.in_(among(leaving))]
    rows = db.execute(select(inheritances).where(*ending)).all()
    for row in rows:
        note = (notes.c.action_id == row.action_id) & (notes.c.document_key == row.heir_key)
        db.execute(notes.update().where(note).values(document_key=row.origin_key))
    inherited = select(heir, action).where(*ending, heir != origin)
    for table in labels, conflicts, acceptances, date_corrections:
        db.execute(delete(table).where(tuple_(table.c.document_key, table.c.action_id).in_(inherited)))
    db.execute(delete(inheritances).where(*ending))
    if rows:
        # Not a step that people see: it tells every cached ledger to replay the history.
        history.begin(db, who, history.UNDO, "inherited labels taken back")
