"""Add a dump's history to a collection's own. What is there already is not added again."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterable

from sqlalchemy import Connection, bindparam, func, select, update
from sqlalchemy.dialects.sqlite import insert

from docman.store import categories, documents, labels, offers, schema, sessions
from docman.store.categories import Catalogue
from docman.store.dump import records
from docman.store.dump.placing import Places
from docman.store.history import stands
from docman.store.labels import Decision
from docman.store.sql import insert_rows
from docman.types.backup import Applied, Conflict

# From a number of slots in the dump's collection to the first slot here that was not among those.
Horizon = Callable[[int], int]
Clash = tuple[str, str]  # what stands here, and what was dumped


class Merger:
    """First chooses the records to bring, and then writes them with the actions that they belong to."""

    def __init__(self, db: Connection, dump: records.Dump, places: Places, *, replace: bool) -> None:
        self._db, self._dump, self._places, self._replace = db, dump, places, replace
        self._brought = self._present = 0
        self._conflicts: list[Conflict] = []
        self._missing: set[int] = set()
        self._sessions: dict[int, tuple[Catalogue, int]] = {}

    def merge(self, horizon: Horizon) -> Applied:
        db, keys, category = self._db, self._places.keys, self._places.categories
        new_sessions = self._start_sessions()
        offer_ids, skips = self._write_offers(horizon)
        chosen_labels, accepted, notes = self._labels(), self._acceptances(), self._notes()
        endings = [
            ending
            for ending in self._dump.ending
            if ending.session in self._sessions and sessions.ended_at(db, self._session(ending)) is None
        ]
        needed = {one.action for some in (chosen_labels, accepted, notes, endings) for one in some}
        action = self._places.copy_actions(needed.union(skips.values()))
        groups = self._places.groups
        rows = [
            (
                action[by],
                keys[document],
                groups[group].id,
                category[about],
                verdict,
                origin,
                offer_ids.get(offer),
            )
            for by, document, group, about, verdict, origin, offer in chosen_labels
        ]
        insert_rows(
            db, schema.labels, "action_id document_key group_id category_id verdict origin offer_id", rows
        )
        taken = [(action[one.action], keys[one.document], category[one.category]) for one in accepted]
        insert_rows(db, schema.acceptances, "action_id document_key category_id", taken)
        for note in notes:
            sessions.add_note(db, action[note.action], self._session(note), keys[note.document], note.text)
        for ending in endings:
            sessions.end(db, action[ending.action], self._session(ending), horizon(ending.slots))
        if skips:
            skipping = update(schema.offers).where(schema.offers.c.id == bindparam("offer"))
            db.execute(skipping, [{"offer": id, "skipped_by": action[by]} for id, by in skips.items()])
        return Applied(
            decisions=self._brought,
            present=self._present,
            conflicts=tuple(self._conflicts),
            missing=tuple(one.id for one in self._dump.document if one.number in self._missing),
            categories=self._places.new_categories,
            sessions=new_sessions,
        )

    def _session(self, record: records.Query | records.Note | records.Ending) -> int:
        return self._sessions[record.session][1]

    def _key(self, document: int) -> int | None:
        """The key of a document that has a decision to bring."""
        if document not in self._places.keys:
            self._missing.add(document)
        return self._places.keys.get(document)

    def _settle(
        self, key: int, known: Catalogue, *, present: bool, clash: Clash | None, outranks: bool = False
    ) -> bool:
        """Count one decision, and say whether to bring it."""
        if present:
            self._present += 1
            return False
        wanted = self._replace or outranks or not clash
        if clash:
            (id,) = documents.ids_of(self._db, [key])
            self._conflicts.append(Conflict(id, known.group.name, *clash, replaced=wanted))
        self._brought += wanted
        return wanted

    def _start_sessions(self) -> int:
        retired, started = {one.number for one in self._dump.category if one.retired}, 0
        for session in self._dump.session:
            if session.category not in retired and (living := self._places.living(session.category)):
                known, id = self._sessions[session.category] = living
                categories.ensure_pinned(self._db, known.group, known.names[id])
                new = insert(sessions.sessions).values(category_id=id, started_at=session.started_at)
                started += self._db.execute(new.on_conflict_do_nothing()).rowcount
        there = set(
            map(tuple, self._db.execute(select(*sessions.queries.c["session", "kind", "text", "at"])))
        )
        rows = [(self._session(one), *one[1:]) for one in self._dump.query if one.session in self._sessions]
        insert_rows(
            self._db, sessions.queries, "session kind text at", [row for row in rows if row not in there]
        )
        return started

    def _write_offers(self, horizon: Horizon) -> tuple[dict[int | None, int], dict[int, int]]:
        """The id of each dumped offer, and for those that are yet to be skipped, the dump's action."""
        table, keys, category = schema.offers, self._places.keys, self._places.categories
        query = select(*table.c["id", "document_key", "group_id", "session", "at"])
        there = {tuple(identity): id for id, *identity in self._db.execute(query)}
        skipped = set(self._db.execute(select(table.c.id).join(schema.actions).where(stands)).scalars())
        last = self._db.execute(select(func.max(table.c.id))).scalar() or 0
        ids: dict[int | None, int] = {}
        skips: dict[int, int] = {}
        rows: list[tuple[object, ...]] = []
        for offer in self._dump.offer:
            if offer.document not in keys:
                continue
            identity = (
                keys[offer.document],
                self._places.groups[offer.group].id,
                category[offer.session],
                offer.at,
            )
            ids[offer.number] = id = there.get(identity, last + len(rows) + 1)
            if identity not in there:
                details = dict(offer.details)
                if isinstance(slots := details.get(offers.SLOTS), int):
                    details[offers.SLOTS] = horizon(slots)
                guess = category[offer.best], category[offer.runner_up], offer.score
                rows.append((id, *identity, offer.reason, *guess, json.dumps(details)))
            if offer.skipped_by is not None and id not in skipped:
                skips[id] = offer.skipped_by
        insert_rows(
            self._db, table, "id document_key group_id session at reason best runner_up score details", rows
        )
        return ids, skips

    def _labels(self) -> list[records.Label]:
        """The whole history of each document whose dumped decision adds to what stands here."""
        events = defaultdict(list)
        for label in self._dump.label:
            change = label.document, label.verdict, self._places.categories[label.category]
            events[label.group].append((*change, 0, 0, label.origin, None))
        chosen = set()
        for group, dumped in events.items():
            known, keys = self._places.catalogues[group], self._places.keys
            decisions = labels.outcome(dumped, known)
            own = labels.events_of(self._db, known.group, (keys[one] for one in decisions if one in keys))
            before = labels.outcome(own, known)
            after = labels.outcome(
                [*own, *((keys[one], *rest) for one, *rest in dumped if one in keys)], known
            )
            for document, theirs in decisions.items():
                if (key := self._key(document)) is not None:
                    mine = before.get(key)
                    loses = mine is not None and not _includes(after.get(key), mine)
                    clash = (_told(mine, known), _told(theirs, known)) if mine and loses else None
                    # As when a table is imported again, a person's correction outranks its label column.
                    corrects = mine is not None and mine.origin == "import" != theirs.origin
                    if self._settle(
                        key, known, present=_includes(mine, theirs), clash=clash, outranks=corrects
                    ):
                        chosen.add((group, document))
        return [label for label in self._dump.label if (label.group, label.document) in chosen]

    def _acceptances(self) -> list[records.Acceptance]:
        def question(known: Catalogue, category: int) -> tuple[int, int | None]:
            return known.group.id, None if known.group.exclusive else category

        own = {
            (key, question(known, acceptance.category)): acceptance.category
            for known in self._places.catalogues.values()
            for acceptance in labels.accepted(self._db, known)
            for key in acceptance.keys
        }
        living = {one: self._places.living(one) for one in {one.category for one in self._dump.acceptance}}
        latest = {
            (acceptance.document, question(*place)): (acceptance, *place)
            for acceptance in self._dump.acceptance
            if (place := living[acceptance.category])
        }
        chosen = []
        for (document, asked), (acceptance, known, theirs) in latest.items():
            if (key := self._key(document)) is not None:
                mine = own.get((key, asked))
                clash = (
                    None if mine is None else _quoted("accepted as", known.names[mine], known.names[theirs])
                )
                if self._settle(key, known, present=mine == theirs, clash=clash):
                    chosen.append(acceptance)
        return chosen

    def _notes(self) -> list[records.Note]:
        own = {number: sessions.notes_of(self._db, id) for number, (_, id) in self._sessions.items()}
        latest = {(note.session, note.document): note for note in self._dump.note if note.session in own}
        chosen = []
        for note in latest.values():
            if note.text and (key := self._key(note.document)) is not None:
                mine = own[note.session].get(key)
                clash = None if mine is None else _quoted("note", mine, note.text)
                if self._settle(key, self._sessions[note.session][0], present=mine == note.text, clash=clash):
                    chosen.append(note)
        return chosen


def _includes(whole: Decision | None, part: Decision) -> bool:
    return (
        whole is not None
        and whole.members >= part.members
        and whole.rejected >= part.rejected
        and whole.none >= part.none
    )


def _told(decision: Decision, known: Catalogue) -> str:
    def each(verdict: str, ids: Iterable[int]) -> list[str]:
        return [f"{verdict} {known.names[id]}" for id in sorted(ids)]

    if decision.none:
        return "none of these"
    return ", ".join(each("is", decision.members) + each("is not", decision.rejected))


def _quoted(what: str, mine: str, theirs: str) -> Clash:
    return f"{what} {mine!r}", f"{what} {theirs!r}"
