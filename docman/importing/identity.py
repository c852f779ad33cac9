"""Decides which stored document each record is, so that labels stay with the right one.

Content comes first: a record is the document with the same title and text that was in its file, or in a
file that no longer has it. A record without such a match is new, unless some document may turn out to be
an earlier version of it. Then it is held until every file has been read.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import PurePath
from typing import NamedTuple

from docman.importing.edits import KeyEvidence, Version, pair_edits, resemblance
from docman.importing.walking import is_gone
from docman.readers.source import Record
from docman.store import Connection, documents, sources
from docman.store.sources import File, StoredRecord

# A file's id and a part of it, such as one sheet or one member of an archive.
Place = tuple[int, str]


class Match(NamedTuple):
    """A record that was read, and the stored document that it is; None if it is new."""

    record: Record
    content_hash: str
    known: StoredRecord | None


def mark_of(record: Record) -> str | None:
    """What tells a record from the others in its file: its id, DOI or Message-ID. None for a whole file."""
    return None if record.line is None else record.id or record.key


class Matcher:
    """Matches the records of one import. A stored document is *claimed* by the one record that matches it."""

    def __init__(self, db: Connection, reading: Mapping[str, File], vanished: Mapping[str, File]) -> None:
        """`reading` are the files of this import; `vanished` were beside them, and are no longer there."""
        self._files = reading
        self._last_key = sources.last_key(db)
        self._claimed = bytearray(self._last_key + 1)
        self._unclaimed = Counter({file.id: file.records + file.gone for file in reading.values()})
        self._being_read = {file.id for file in reading.values()}
        self._is_vanished = dict.fromkeys(self._being_read, False)
        self._by_name = defaultdict(list)
        for path, file in vanished.items():
            if file.records:
                self._by_name[PurePath(path).name].append(file.id)
        self._came_from: defaultdict[Place, set[Place]] = defaultdict(set)
        self._evidence: defaultdict[Place, KeyEvidence] = defaultdict(KeyEvidence)
        self._held: defaultdict[Place, list[Match]] = defaultdict(list)
        self._holding: set[int] = set()

    @property
    def left_behind(self) -> list[int]:
        """The files, now gone, from which records have moved."""
        moved_from = {file_id for places in self._came_from.values() for file_id, _ in places}
        return sorted(file_id for file_id in moved_from if self._is_vanished.get(file_id))

    def is_settled(self, file: File) -> bool:
        return file.id not in self._holding and self._unclaimed[file.id] <= 0

    def match(self, db: Connection, records: Sequence[Record], hashes: Sequence[str]) -> dict[int, Match]:
        """The records that can be written now, by their position. The others are held."""
        candidates = sources.by_hashes(db, hashes, self._last_key) if self._last_key else []
        places = [(self._files[record.file].id, record.part) for record in records]
        found = self._by_content(db, records, hashes, places, candidates)
        may_move = {
            known.content_hash
            for known in candidates
            if known.file_id in self._being_read and not self._claimed[known.key]
        }
        ready = {}
        for at, (record, content, place) in enumerate(zip(records, hashes, places, strict=True)):
            match = Match(record, content, found.get(at))
            if match.known is None and (content in may_move or self._may_be_edit(record, place)):
                self._held[place].append(match)
                self._holding.add(place[0])
            else:
                ready[at] = match
        return ready

    def _by_content(
        self,
        db: Connection,
        records: Sequence[Record],
        hashes: Sequence[str],
        places: Sequence[Place],
        candidates: Sequence[StoredRecord],
    ) -> dict[int, StoredRecord]:
        unseen = {known.file_id for known in candidates} - self._is_vanished.keys()
        self._is_vanished |= {id: is_gone(path) for id, path in sources.paths_of(db, unseen).items()}
        found: dict[int, StoredRecord] = {}
        # Among exact copies, those that are where they were, and then those that kept their id, go first.
        for same_place, same_mark in ((True, True), (True, False), (False, True), (False, False)):
            waiting = defaultdict(list)
            for known in reversed(candidates):
                is_free = same_place or known.gone or self._is_vanished[known.file_id]
                if is_free and not self._claimed[known.key]:
                    place = same_place and (known.file_id, known.part)
                    waiting[known.content_hash, place, same_mark and known.mark].append(known)
            for at, record in enumerate(records if waiting else ()):
                wanted = hashes[at], same_place and places[at], same_mark and mark_of(record)
                if at not in found and waiting.get(wanted):
                    found[at] = known = self._claim(waiting[wanted].pop())
                    self._evidence[places[at]].note(known.mark or "", mark_of(record) or "")
                    if not same_place and self._is_vanished[known.file_id]:
                        self._came_from[places[at]].add((known.file_id, known.part))
        return found

    def _claim(self, known: StoredRecord) -> StoredRecord:
        self._claimed[known.key] = True
        self._unclaimed[known.file_id] -= 1
        return known

    def _may_be_edit(self, record: Record, place: Place) -> bool:
        has_namesake = bool(self._by_name) and PurePath(record.file).name in self._by_name
        return self._unclaimed[place[0]] > 0 or place in self._came_from or has_namesake

    def unclaimed(self, db: Connection, file_ids: Sequence[int]) -> list[StoredRecord]:
        """What these files had before, and no record has matched."""
        before = (known for known in sources.by_files(db, file_ids) if known.key <= self._last_key)
        return [known for known in before if not self._claimed[known.key]]

    def settle(self, db: Connection) -> list[Match]:
        """The held records, now that it is known which documents are left over."""
        if not self._held:
            return []
        for place, held in self._held.items():
            if len(namesakes := self._by_name.get(PurePath(held[0].record.file).name, [])) == 1:
                self._came_from[place].add((namesakes[0], place[1]))
        earlier = {file_id for places in self._came_from.values() for file_id, _ in places}
        by_place, by_content = defaultdict(list), defaultdict(list)
        for known in self.unclaimed(db, [*self._being_read, *earlier]):
            by_place[known.file_id, known.part].append(known)
            by_content[known.content_hash].append(known)

        def left_at(*places: Place) -> list[StoredRecord]:
            return [known for place in places for known in by_place[place] if not self._claimed[known.key]]

        # Edits come before moves, so that a backup copy does not take the labels from its edited original.
        for place, held in self._held.items():
            places = [place, *sorted(self._came_from.get(place, set()) - {place})]
            changed = [at for at, match in enumerate(held) if match.content_hash not in by_content]
            for at, known in self._edits(db, places, left_at(*places), [held[at].record for at in changed]):
                held[changed[at]] = held[changed[at]]._replace(known=self._claim(known))
        for held, at in self._open():
            same = by_content.get(held[at].content_hash, [])
            while same and held[at].known is None:
                if not self._claimed[(known := same.pop()).key]:
                    held[at] = held[at]._replace(known=self._claim(known))
        # A file that was rewritten altogether is still that file, unless it was seen to be gone in between.
        for held, at in self._open():
            record = held[at].record
            for known in left_at((self._files[record.file].id, record.part)) if record.line is None else ():
                if known.mark is None and not known.gone and held[at].known is None:
                    held[at] = held[at]._replace(known=self._claim(known))
        return [match for held in self._held.values() for match in held]

    def _open(self) -> Iterator[tuple[list[Match], int]]:
        return ((held, at) for held in self._held.values() for at in range(len(held)) if not held[at].known)

    def _edits(
        self, db: Connection, places: list[Place], left: list[StoredRecord], records: list[Record]
    ) -> list[tuple[int, StoredRecord]]:
        if not left or not records:
            return []
        stored = documents.whole(db, (known.key for known in left))
        old = [
            Version(
                known.mark or "", *((was.title, was.text) if (was := stored.get(known.key)) else ("", ""))
            )
            for known in left
        ]
        new = [Version(mark_of(record) or "", record.title, record.text) for record in records]
        if records[0].line is None:
            score, at = max((resemblance(version, new[0]), at) for at, version in enumerate(old))
            return [(0, left[at])] if score else []
        # The number of a row that was deleted earlier may have been given to another since.
        old = [
            replace(was, key="") if known.gone and not was.has_lasting_key else was
            for was, known in zip(old, left, strict=True)
        ]
        titles = [title for place in places for title in sources.titles(db, *place, self._last_key)]
        return [
            (now, left[was]) for now, was in pair_edits(old, new, self._evidence[places[0]], titles).items()
        ]
