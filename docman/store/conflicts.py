"""Conflicts: a label has contradicted another person's, and nobody has settled it yet.

The table is a log of openings and closings, each of which is undone with its action. A conflict is open while
its last entry says so and the people still disagree, so one also ends when either side's label is undone.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from sqlalchemy import Connection, bindparam, select

from docman.store import opinions, replay
from docman.store.categories import Catalogue
from docman.store.history import stands
from docman.store.opinions import Matter, Said, Voices
from docman.store.replay import Change, Decision
from docman.store.schema import actions, conflicts, offers
from docman.store.sql import among, as_list, insert_rows, listed

REASON = "conflict"  # of the offer that puts one to a person

_WHO = select(actions.c.who).where(actions.c.id == bindparam("action"))
_LOG = (
    select(conflicts, *actions.c["kind", "who", "at"])
    .join(actions)
    .where(conflicts.c.group_id == bindparam("group"), stands)
    .order_by(conflicts.c.id)
)
_LOG_OF = _LOG.where(conflicts.c.document_key.in_(listed("keys")))


class Entry(NamedTuple):
    action: int
    key: int
    matter: Matter
    is_open: bool


class Opening(NamedTuple):
    action: int
    at: str
    labeler: str | None  # whose label opened it; None if applying a dump did


class Conflict(NamedTuple):
    key: int
    matter: Matter
    opening: Opening
    standing: Decision
    dissent: list[Said]  # the opinions that contradict the standing decision
    voices: Voices


class Effects(NamedTuple):
    """What new labels did, by document key."""

    opened: dict[int, list[Said]]  # with the opinions that they contradict
    settled: list[int]


def log(db: Connection, group: int, entries: Iterable[Entry]) -> None:
    rows = [(group, *entry) for entry in entries]
    insert_rows(db, conflicts, "group_id action_id document_key category_id is_open", rows)


def current(db: Connection, known: Catalogue, keys: Iterable[int] | None = None) -> list[Conflict]:
    """The open conflicts of some documents, or of all, oldest first. Removed documents are included."""
    openings = _openings(db, known, keys)
    if not openings:
        return []
    disputed = {key for key, _ in openings}
    decisions = replay.decisions_of(db, known, disputed)
    voices = opinions.voices(db, known, disputed)
    found = []
    for (key, matter), opening in openings.items():
        dissent = opinions.dissent(voices.get(key), decisions.get(key), exclusive=known.group.exclusive)
        if matter in dissent:
            found.append(Conflict(key, matter, opening, decisions[key], dissent[matter], voices[key]))
    return found


def _openings(
    db: Connection, known: Catalogue, keys: Iterable[int] | None
) -> dict[tuple[int, Matter], Opening]:
    query = _LOG if keys is None else _LOG_OF
    found: dict[tuple[int, Matter], Opening] = {}
    for row in db.execute(query, {"group": known.group.id, "keys": as_list(keys or ())}):
        about = row.document_key, known.survivors.get(row.category_id, row.category_id)
        found.pop(about, None)
        if row.is_open:
            found[about] = Opening(row.action_id, row.at, None if row.kind == "restore" else row.who)
    return found


def skipped(db: Connection, group: int, found: Sequence[Conflict]) -> set[int]:
    """The keys of those conflicts that someone has skipped in the queue since they opened."""
    opened_by = {conflict.key: conflict.opening.action for conflict in found}
    query = select(offers.c.document_key, offers.c.skipped_by).join(actions)
    query = query.where(offers.c.document_key.in_(among(opened_by)), offers.c.group_id == group)
    skips = db.execute(query.where(offers.c.session.is_(None), stands))
    return {key for key, action in skips if action > opened_by[key]}


class Watch:
    """Made before a person's labels are written, and told afterwards, so as to open and settle conflicts."""

    def __init__(self, db: Connection, known: Catalogue, action: int, changes: Sequence[Change]) -> None:
        self._db, self._known, self._action = db, known, action
        self._who: str = db.execute(_WHO, {"action": action}).scalar_one()
        keys = (change.key for change in changes if change.verdict != "cleared")
        self._changes: dict[int, list[Change]] = {
            key: [] for key in opinions.keys_labeled_by_others(db, known.group.id, keys, self._who)
        }
        for change in changes:
            if change.key in self._changes:
                self._changes[change.key].append(change)
        self._dissent_before = self._dissent()
        self._open = current(db, known, self._changes) if self._changes else []

    def written(self, *, settle: bool) -> Effects:
        """With `settle`, the labels overrule other people's for good."""
        effects, entries = Effects({}, []), []
        dissent = self._dissent()
        for conflict in self._open:
            is_agreed = conflict.matter not in dissent[conflict.key]
            if is_agreed or (self._answers(conflict) and (settle or self._may_settle(conflict))):
                entries.append(Entry(self._action, conflict.key, conflict.matter, is_open=False))
                effects.settled.append(conflict.key)

        was_open = {(conflict.key, conflict.matter) for conflict in self._open}
        for key, by_matter in dissent.items():
            for matter, dissenting in by_matter.items():
                overruled_before = {said.who for said in self._dissent_before[key].get(matter, ())}
                newly = [said for said in dissenting if said.who not in (*overruled_before, self._who)]
                if newly and (key, matter) not in was_open:
                    entries.append(Entry(self._action, key, matter, is_open=not settle))
                    if not settle:
                        effects.opened.setdefault(key, []).extend(newly)
        log(self._db, self._known.group.id, entries)
        return effects

    def _dissent(self) -> Mapping[int, Mapping[Matter, list[Said]]]:
        if not self._changes:
            return {}
        decisions = replay.decisions_of(self._db, self._known, self._changes)
        voices = opinions.voices(self._db, self._known, self._changes)
        exclusive = self._known.group.exclusive
        return {
            key: opinions.dissent(voices.get(key), decisions.get(key), exclusive=exclusive)
            for key in self._changes
        }

    def _answers(self, conflict: Conflict) -> bool:
        """Whether the new labels are about what is in dispute. "Is not C" says nothing about A against B."""
        claimed = {id for said in conflict.voices.latest for id in said.decision.members}
        for _, verdict, category in self._changes[conflict.key]:
            if verdict == "none" or category == conflict.matter:
                return True
            if conflict.matter is None and (verdict == "is" or category in claimed):
                return True
        return False

    def _may_settle(self, conflict: Conflict) -> bool:
        """Anyone may, but whoever opened it only once the queue has asked: a second click settles nothing."""
        if conflict.opening.labeler != self._who:
            return True
        asked = select(offers.c.id).where(
            offers.c.document_key == conflict.key,
            offers.c.group_id == self._known.group.id,
            offers.c.reason == REASON,
            offers.c.at > conflict.opening.at,
        )
        return self._db.execute(asked.limit(1)).first() is not None
