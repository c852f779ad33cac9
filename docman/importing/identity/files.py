"""Applies the rules of identity to the records of an import, as they stream in.

Most records are recognised at once by their content, or are plainly new. Any other is *held* until every
file has been read, since only then is it known which stored documents are left over.
"""

import os
from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Mapping, Sequence
from functools import cache, partial
from typing import NamedTuple

from docman.importing.identity.edits import Wording
from docman.importing.identity.rules import Pairing, Place, Verdict, Version
from docman.importing.walking import is_gone
from docman.readers.source import Record
from docman.store import Connection, documents, exclusions, joins, sources
from docman.store.sources import File, StoredRecord
from docman.text.content import text_hash

_SAMPLED_NEIGHBOURS = 50

# A file's id and a part of it, such as one sheet or one member of an archive.
FilePart = tuple[int, str]


class Match(NamedTuple):
    """A record that was read, and the stored document that it was paired with, if any."""

    record: Record
    content_hash: str
    stored: StoredRecord | None = None
    verdict: Verdict = Verdict.SAME


def mark_of(record: Record) -> str | None:
    """What tells a record from the others in its file: its id, DOI or Message-ID. None for a whole file."""
    return None if record.line is None else record.id or record.key


class Matcher:
    """Matches the records of one import. A stored document is *claimed* by the one record that matches it."""

    def __init__(
        self,
        db: Connection,
        reading: Mapping[str, File],
        unchanged: Collection[str],
        namesakes: Mapping[str, Mapping[str, File]],
    ) -> None:
        """`reading` are the files of this import, of which `unchanged` are read again as they were.

        `namesakes` has, for a new file, the vanished files of its name: it may be one of them, moved and edited.
        """
        self._files = reading
        self._being_read = {file.id for file in reading.values()}
        self._unchanged = {reading[path].id for path in unchanged}
        self._namesakes = {
            reading[path].id: [file.id for file in files.values()] for path, files in namesakes.items()
        }
        self._last_key = sources.last_key(db)  # later keys are this import's own documents
        self._claimed = bytearray(self._last_key + 1)
        self._unclaimed = Counter({file.id: file.records + file.gone for file in reading.values()})
        self._has_vanished = dict.fromkeys(self._being_read, False)
        self._places: defaultdict[Hashable, Place] = defaultdict(Place)
        self._held: list[Match] = []
        self._unsettled: set[int] = set()  # files with held records, or with records taken over
        self.left_behind: set[int] = set()  # vanished files from which records have moved

    def is_settled(self, file: File) -> bool:
        """Whether a file that has been read to its end needs nothing from `match_held`."""
        return file.id not in self._unsettled and self._unclaimed[file.id] <= 0

    def match(self, db: Connection, records: Sequence[Record], hashes: Sequence[str]) -> dict[int, Match]:
        """The records that can be written now, by their position. The others are held."""
        candidates = self._with_same_content(db, hashes)
        found = self._by_content(db, records, hashes, candidates) if candidates else {}
        # Such a document may yet turn out to have left its own file for this one.
        may_move = {
            stored.content_hash
            for stored in candidates
            if stored.file_id in self._being_read and not self._claimed[stored.key]
        }
        ready = {}
        for position, (record, content) in enumerate(zip(records, hashes, strict=True)):
            match = Match(record, content, found.get(position))
            file_id = self._files[record.file].id
            may_be_edit = self._unclaimed[file_id] > 0 or file_id in self._namesakes
            if match.stored is None and (may_be_edit or content in may_move):
                self._held.append(match)
                self._unsettled.add(file_id)
            else:
                ready[position] = match
        return ready

    def _with_same_content(self, db: Connection, hashes: Sequence[str]) -> list[StoredRecord]:
        """The unclaimed stored records with one of these hashes, those that are in use first."""
        if not self._last_key:
            return []
        # A message that was removed under schema 0001 has the hash of its text alone.
        by_text = {text_hash(content): content for content in hashes}
        wanted = {*hashes}
        found = [
            stored
            if stored.content_hash in wanted
            else stored._replace(content_hash=by_text[stored.content_hash])
            for stored in sources.by_hashes(db, wanted | by_text.keys(), self._last_key)
            if not self._claimed[stored.key] and (stored.removed or stored.content_hash in wanted)
        ]
        return sorted(found, key=lambda stored: (stored.gone, stored.removed))

    def _by_content(
        self,
        db: Connection,
        records: Sequence[Record],
        hashes: Sequence[str],
        candidates: Sequence[StoredRecord],
    ) -> dict[int, StoredRecord]:
        unseen = {stored.file_id for stored in candidates} - self._has_vanished.keys()
        self._has_vanished |= {id: is_gone(path) for id, path in sources.paths_of(db, unseen).items()}
        by_key = {stored.key: stored for stored in candidates}
        old = (Version(one.key, (one.file_id, one.part), one.mark, one.content_hash) for one in candidates)
        new = (
            Version(position, self._place_of(record), mark_of(record), content)
            for position, (record, content) in enumerate(zip(records, hashes, strict=True))
        )
        pairing = Pairing(old, new, self._places)
        pairing.by_content_in_place()
        pairing.old = {key: version for key, version in pairing.old.items() if self._has_left(by_key[key])}
        pairing.by_content_anywhere()
        found = {pair.new.number: self._claim(by_key[pair.old.number]) for pair in pairing.pairs}
        moves = {
            (stored.file_id, stored.part): self._place_of(records[position])
            for position, stored in found.items()
            if self._has_vanished[stored.file_id]
        }
        self._take_over(db, moves)
        return found

    def _take_over(self, db: Connection, moves: Mapping[FilePart, FilePart]) -> None:
        """A file that has records of a vanished file takes over the rest: they were edited, or are gone.

        This is stored with the first records that move, so that an import that is killed does not forget it.
        """
        if moves:
            adopting = {file_id for file_id, _ in moves.values()}
            vanished = sorted({file_id for file_id, _ in moves})
            sources.move_records(db, moves)
            sources.forget(db, vanished)
            self.left_behind.update(vanished)
            counts = Counter(stored.file_id for stored in self.unclaimed(db, adopting))
            for file_id in adopting:
                self._unclaimed[file_id] = counts[file_id]

    def _has_left(self, stored: StoredRecord) -> bool:
        return stored.gone or self._has_vanished[stored.file_id]

    def _place_of(self, record: Record) -> FilePart:
        return self._files[record.file].id, record.part

    def _claim(self, stored: StoredRecord) -> StoredRecord:
        self._claimed[stored.key] = True
        self._unclaimed[stored.file_id] -= 1
        return stored

    def unclaimed(self, db: Connection, file_ids: Collection[int]) -> list[StoredRecord]:
        """What these files had before, and no record has matched."""
        before = (stored for stored in sources.by_files(db, file_ids) if stored.key <= self._last_key)
        return [stored for stored in before if not self._claimed[stored.key]]

    def match_held(self, db: Connection) -> list[Match]:
        """The held records, now that it is known which documents are left over."""
        if not self._held:
            return []
        namesakes = {file_id for file_ids in self._namesakes.values() for file_id in file_ids}
        left = {stored.key: stored for stored in self.unclaimed(db, self._being_read | namesakes)}
        new = [self._new_version(position, match) for position, match in enumerate(self._held)]
        self._describe_places(db, {(stored.file_id, stored.part) for stored in left.values()})
        for file_id, part in {self._place_of(match.record) for match in self._held}:
            self._places[file_id, part].origins.update((id, part) for id in self._namesakes.get(file_id, ()))
        matches = list(self._held)
        for pair in Pairing(_old_versions(db, left), new, self._places).by_all_rules():
            stored = self._claim(left[pair.old.number])
            matches[pair.new.number] = matches[pair.new.number]._replace(stored=stored, verdict=pair.verdict)
            if pair.verdict is Verdict.SAME and stored.file_id in namesakes:
                self.left_behind.add(stored.file_id)
        return matches

    def _new_version(self, position: int, match: Match) -> Version:
        record = match.record
        wording = Wording(record.title, record.text)
        # A message that is a whole file is known by that file, so its Message-ID is not stored.
        lasting_id = "" if record.line is None else record.key.lower()
        place = self._place_of(record)
        return Version(
            position, place, mark_of(record), match.content_hash, lasting_id, record.title, wording
        )

    def _describe_places(self, db: Connection, places: Collection[FilePart]) -> None:
        paths = sources.paths_of(db, {file_id for file_id, _ in places})
        in_folder = cache(partial(self._sample, db))

        def neighbours(file_id: int, part: str) -> Mapping[str, Wording]:
            """The other rows of a table or, for a whole file, the files beside it."""
            is_table = self._places[file_id, part].titles.total() > 1
            return in_folder(paths[file_id] if is_table else paths[file_id].rpartition(os.sep)[0])

        for file_id, part in places:
            place = self._places[file_id, part]
            place.titles = Counter(sources.titles(db, file_id, part, self._last_key))
            place.is_unchanged = file_id in self._unchanged
            place.neighbours = partial(neighbours, file_id, part)

    def _sample(self, db: Connection, path: str) -> dict[str, Wording]:
        hashes = sources.first_under(db, path, self._last_key, _SAMPLED_NEIGHBOURS)
        return {hashes[key]: Wording(one.title, one.text) for key, one in documents.whole(db, hashes).items()}


def _old_versions(db: Connection, records: Mapping[int, StoredRecord]) -> list[Version]:
    rows = documents.by_keys(db, records)
    contents = documents.whole(db, records) | joins.contents(db, records)
    sketches = exclusions.sketches(db, records)
    versions = []
    for key, stored in sorted(records.items(), key=lambda item: (item[1].gone, item[1].removed)):
        content = contents.get(key)
        doi = str(content.metadata.get("doi", "")) if content and stored.mark is not None else ""
        # A mark that is not the record's own id is its DOI or Message-ID.
        lasting_id = doi if rows[key].own_id else stored.mark or ""
        version = Version(
            key,
            (stored.file_id, stored.part),
            stored.mark,
            stored.content_hash,
            lasting_id.lower(),
            content.title if content else "",
            Wording(content.title, content.text) if content else None,
            stored.gone,
            sketches.get(key),
        )
        versions.append(version)
    return versions
