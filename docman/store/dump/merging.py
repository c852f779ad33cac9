"""Add a dump's history to a collection's own. What is there already is not added again."""

import json
from collections.abc import Callable

from sqlalchemy import Connection, bindparam, func, select, update
from sqlalchemy.dialects.sqlite import insert

from docman.store import (
    categories,
    conflicts,
    date_corrections,
    descriptions,
    labels,
    notes,
    offers,
    schema,
    sessions,
)
from docman.store.categories import Catalogue
from docman.store.dump import merging_labels, records
from docman.store.dump.placing import Placement
from docman.store.dump.tally import Clash, Tally
from docman.store.history import stands
from docman.store.sql import insert_rows
from docman.types.backup import Applied

# From a count of the first slots in the dump's collection to the count that stands for them here.
SlotTranslation = Callable[[int], int]


class Merger:
    """Chooses the records that the collection lacks, and then writes them with the actions they belong to."""

    def __init__(self, db: Connection, dump: records.Dump, placement: Placement, *, replace: bool) -> None:
        self._db, self._dump, self._placement = db, dump, placement
        self._tally = Tally(db, placement.keys, replace=replace)
        self._replace = replace
        self._sessions: dict[int, tuple[Catalogue, int]] = {}

    def merge(self, translate_slots: SlotTranslation) -> Applied:
        new_sessions = self._start_sessions()
        offer_ids, skips = self._write_offers(translate_slots)
        chosen_labels = merging_labels.choose(self._db, self._dump, self._placement, self._tally)
        accepted = self._choose_acceptances()
        noted = self._choose_notes()
        dates = self._choose_dates()
        endings = self._choose_endings()
        described = self._choose_descriptions()

        chosen = (
            chosen_labels.labels,
            chosen_labels.entries,
            accepted,
            noted,
            dates,
            endings,
            described.values(),
        )
        needed = {one.action for some in chosen for one in some}
        action_ids = self._placement.copy_actions(needed.union(skips.values()))

        self._write_labels(chosen_labels.labels, action_ids, offer_ids)
        self._write_conflicts(chosen_labels, action_ids)
        self._write_acceptances(accepted, action_ids)
        for dated in dates:
            key = self._placement.keys[dated.document]
            date_corrections.record(self._db, action_ids[dated.action], key, dated.date)
        for note in noted:
            key = self._placement.keys[note.document]
            session = self._place_of(note.session)[1]
            notes.record(self._db, action_ids[note.action], session, key, note.text)
        for ending in endings:
            slots = translate_slots(ending.slots)
            sessions.end(self._db, action_ids[ending.action], self._session(ending), slots)
        for category, description in described.items():
            descriptions.record(self._db, action_ids[description.action], category, description.text)
        if skips:
            skip = update(schema.offers).where(schema.offers.c.id == bindparam("offer"))
            self._db.execute(skip, [{"offer": id, "skipped_by": action_ids[by]} for id, by in skips.items()])

        return Applied(
            decisions=self._tally.applied,
            present=self._tally.present,
            conflicts=tuple(self._tally.conflicts),
            missing=tuple(one.id for one in self._dump.document if one.number in self._tally.missing),
            categories=self._placement.new_categories,
            sessions=new_sessions,
            second_opinions=self._tally.second_opinions,
        )

    def _write_labels(
        self, chosen: list[records.Label], action_ids: dict[int, int], offer_ids: dict[int | None, int]
    ) -> None:
        placement = self._placement
        rows = [
            (
                action_ids[label.action],
                placement.keys[label.document],
                placement.groups[label.group].id,
                placement.categories[label.category],
                label.verdict,
                label.origin,
                offer_ids.get(label.offer),
                label.yields,
            )
            for label in chosen
        ]
        columns = "action_id document_key group_id category_id verdict origin offer_id yields"
        insert_rows(self._db, schema.labels, columns, rows)

    def _write_conflicts(self, chosen: merging_labels.ChosenLabels, action_ids: dict[int, int]) -> None:
        placement = self._placement
        for one in chosen.entries:
            about = placement.keys[one.document], placement.categories[one.category]
            entry = conflicts.Entry(action_ids[one.action], *about, one.is_open)
            conflicts.log(self._db, placement.groups[one.group].id, [entry])
        for (group, key, matter), is_open in chosen.conflicts.items():
            conflicts.log(self._db, group, [conflicts.Entry(placement.restore_action, key, matter, is_open)])

    def _write_acceptances(self, chosen: list[records.Acceptance], action_ids: dict[int, int]) -> None:
        keys, category_ids = self._placement.keys, self._placement.categories
        rows = [(action_ids[one.action], keys[one.document], category_ids[one.category]) for one in chosen]
        insert_rows(self._db, schema.acceptances, "action_id document_key category_id", rows)

    def _choose_descriptions(self) -> dict[int, records.Description]:
        """By category id. A description here stays, unless the dump is to replace what differs."""
        own = descriptions.standing(self._db)
        latest = {self._placement.categories[one.category]: one for one in self._dump.description}
        return {
            id: theirs
            for id, theirs in latest.items()
            if id is not None and (id not in own or (self._replace and own[id] != theirs.text))
        }

    def _choose_endings(self) -> list[records.Ending]:
        return [
            ending
            for ending in self._dump.ending
            if ending.session in self._sessions and sessions.ended_at(self._db, self._session(ending)) is None
        ]

    def _session(self, record: records.Query | records.Ending) -> int:
        return self._sessions[record.session][1]

    def _start_sessions(self) -> int:
        retired, started = {one.number for one in self._dump.category if one.retired}, 0
        for session in self._dump.session:
            if session.category not in retired and (
                current := self._placement.current_category(session.category)
            ):
                known, id = self._sessions[session.category] = current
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

    def _write_offers(self, translate_slots: SlotTranslation) -> tuple[dict[int | None, int], dict[int, int]]:
        """Store the offers that are new here.

        Returns the id here of every dumped offer, and the dump's skipping action of each id that is not skipped yet.
        """
        table, keys, category = schema.offers, self._placement.keys, self._placement.categories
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
                self._placement.groups[offer.group].id,
                category[offer.session],
                offer.at,
            )
            ids[offer.number] = id = there.get(identity, last + len(rows) + 1)
            if identity not in there:
                details = dict(offer.details)
                if isinstance(slots := details.get(offers.SLOTS), int):
                    details[offers.SLOTS] = translate_slots(slots)
                guess = category[offer.best], category[offer.runner_up], offer.score
                rows.append((id, *identity, offer.reason, *guess, json.dumps(details)))
            if offer.skipped_by is not None and id not in skipped:
                skips[id] = offer.skipped_by
        insert_rows(
            self._db, table, "id document_key group_id session at reason best runner_up score details", rows
        )
        return ids, skips

    def _choose_acceptances(self) -> list[records.Acceptance]:
        def question(known: Catalogue, category: int) -> tuple[int, int | None]:
            """What an acceptance answers: a whole exclusive group, or one tag."""
            return known.group.id, None if known.group.exclusive else category

        own = {
            (key, question(known, acceptance.category)): acceptance.category
            for known in self._placement.catalogues.values()
            for acceptance in labels.accepted(self._db, known)
            for key in acceptance.keys
        }
        current = {
            one: self._placement.current_category(one)
            for one in {one.category for one in self._dump.acceptance}
        }
        latest = {
            (acceptance.document, question(*place)): (acceptance, *place)
            for acceptance in self._dump.acceptance
            if (place := current[acceptance.category])
        }
        chosen = []
        for (document, asked), (acceptance, known, theirs) in latest.items():
            if (key := self._tally.key_of(document)) is not None:
                mine = own.get((key, asked))
                clash = (
                    None if mine is None else _quoted("accepted as", known.names[mine], known.names[theirs])
                )
                if self._tally.should_apply(key, known, present=mine == theirs, clash=clash):
                    chosen.append(acceptance)
        return chosen

    def _choose_dates(self) -> list[records.DateCorrection]:
        latest = {dated.document: dated for dated in self._dump.date}
        keys = {document: key for document in latest if (key := self._tally.key_of(document)) is not None}
        own = date_corrections.standing(self._db, keys.values())
        chosen = []
        for document, key in keys.items():
            theirs = latest[document].date
            clash = (f"date {own[key] or 'none'}", f"date {theirs or 'none'}") if key in own else None
            if self._tally.should_apply(key, None, present=key in own and own[key] == theirs, clash=clash):
                chosen.append(latest[document])
        return chosen

    def _choose_notes(self) -> list[records.Note]:
        own = {
            number: notes.standing(self._db, self._place_of(number)[1]) for number in (None, *self._sessions)
        }
        latest = {(note.session, note.document): note for note in self._dump.note if note.session in own}
        chosen = []
        for note in latest.values():
            if note.text and (key := self._tally.key_of(note.document)) is not None:
                mine = own[note.session].get(key)
                clash = None if mine is None else _quoted("note", mine, note.text)
                if self._tally.should_apply(
                    key, self._place_of(note.session)[0], present=mine == note.text, clash=clash
                ):
                    chosen.append(note)
        return chosen

    def _place_of(self, session: int | None) -> tuple[Catalogue | None, int | None]:
        """The group and the id here of a note's session. A document's own note has neither."""
        return (None, None) if session is None else self._sessions[session]


def _quoted(what: str, mine: str, theirs: str) -> Clash:
    return f"{what} {mine!r}", f"{what} {theirs!r}"
