"""Read a collection's standing history as the records of a dump."""

import json

from sqlalchemy import Connection, select

from docman.store import exclusions, identity_questions, joins, replay, sessions
from docman.store.categories import all_groups, catalogue
from docman.store.date_corrections import date_corrections
from docman.store.descriptions import descriptions
from docman.store.dump import records
from docman.store.history import REVISING, stands
from docman.store.notes import notes
from docman.store.schema import acceptances, actions, categories, conflicts, documents, groups, labels, offers
from docman.text.content import content_hash


def identities(db: Connection) -> list[records.Document]:
    """Every document, labelled or not: its neighbours tell a renumbered row from an edited one."""
    query = select(*documents.c["key", "id", "source", "own_id", "content_hash", "title", "slot"])
    return [
        records.Document(key, id, source, own_id, content, content_hash(title, "") if title else None, slot)
        for key, id, source, own_id, content, title, slot in db.execute(query.order_by(documents.c.key))
    ]


def collect(db: Connection) -> records.Dump:
    standing = select(actions.c.id).where(stands)
    queries = {
        "group": select(groups).order_by(groups.c.id),
        "action": select(*actions.c["id", "kind", "summary", "who", "at"])
        .where(stands, actions.c.kind.not_in(REVISING))
        .order_by("id"),
        "session": select(*sessions.sessions.c["category_id", "started_at"]).order_by("started_at"),
        "label": select(
            *labels.c[
                "action_id", "document_key", "group_id", "category_id", "verdict", "origin", "offer_id"
            ],
            labels.c.yields,
        )
        .where(labels.c.action_id.in_(standing))
        .order_by(labels.c.id),
        "conflict": select(*conflicts.c["action_id", "document_key", "group_id", "category_id", "is_open"])
        .where(conflicts.c.action_id.in_(standing))
        .order_by(conflicts.c.id),
        "acceptance": select(*acceptances.c["action_id", "document_key", "category_id"])
        .where(acceptances.c.action_id.in_(standing))
        .order_by("action_id"),
        "query": select(*sessions.queries.c["session", "kind", "text", "at"]).order_by(sessions.queries.c.id),
        "date": select(date_corrections)
        .where(date_corrections.c.action_id.in_(standing))
        .order_by("action_id"),
        "note": select(*notes.c["action_id", "session", "document_key", "text"])
        .where(notes.c.action_id.in_(standing))
        .order_by("action_id"),
        "description": select(descriptions)
        .where(descriptions.c.action_id.in_(standing))
        .order_by("action_id"),
        "ending": select(*sessions.endings.c["action_id", "session", "slots"])
        .where(sessions.endings.c.action_id.in_(standing))
        .order_by("action_id"),
    }
    dump = records.Dump(category=_categories(db), document=identities(db), offer=_offers(db))
    for name, query in queries.items():
        getattr(dump, name).extend(map(records.KINDS[name]._make, db.execute(query)))
    dump.pair.extend(records.Pair(*pair, same=True) for pair in joins.targets(db).items())
    dump.pair.extend(records.Pair(*pair, same=False) for pair in identity_questions.different(db))
    dump.exclusion.extend(map(records.Exclusion, exclusions.sketches(db)))
    void = _rejections_ended_by_merges(db)
    for at, label in enumerate(dump.label):
        if label.verdict == "is not" and (label.action, label.document, label.category) in void:
            dump.label[at] = label._replace(verdict="cleared")
    return dump


def _rejections_ended_by_merges(db: Connection) -> set[tuple[int, int, int | None]]:
    """By action, document and category. A dump does not say when its merges were made, so it spells these out."""
    void: set[tuple[int, int, int | None]] = set()
    for group in all_groups(db):
        known = catalogue(db, group)
        if not known.merges:
            continue
        targets = {merge.into for merge in known.merges}
        rejecting = select(labels.c.document_key).where(
            labels.c.category_id.in_(targets), labels.c.verdict == "is not"
        )
        events = replay.events_of(db, group, db.execute(rejecting.distinct()).scalars().all())
        standing = replay.outcome(events, known)
        for key, verdict, category, _, action, *_ in events:
            is_before_merge = any(merge.into == category and action < merge.action for merge in known.merges)
            holds = key in standing and category in standing[key].rejected
            if verdict == "is not" and is_before_merge and not holds:
                void.add((action, key, category))
    return void


def _categories(db: Connection) -> list[records.Category]:
    """A merged category names the one that it now is, however many merges ago."""
    survivors: dict[int, int] = {}
    for group in all_groups(db):
        survivors |= catalogue(db, group).survivors
    query = select(*categories.c["id", "group_id", "name", "retired"]).order_by(categories.c.id)
    return [
        records.Category(id, group, name, retired, survivors.get(id) if retired else None)
        for id, group, name, retired in db.execute(query)
    ]


def _offers(db: Connection) -> list[records.Offer]:
    columns = offers.c["id", "document_key", "group_id", "session", "reason", "best", "runner_up", "score"]
    query = select(*columns, offers.c.details, offers.c.at, actions.c.id)
    query = query.outerjoin_from(offers, actions, (offers.c.skipped_by == actions.c.id) & stands)
    return [
        records.Offer._make((*first, json.loads(details), at, skip))
        for *first, details, at, skip in db.execute(query.order_by(offers.c.id))
    ]
