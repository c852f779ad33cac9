"""Writes the records that an import of files has read, one transaction a batch, and counts the outcomes."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

from docman.importing import writing
from docman.importing.batch import Batch
from docman.importing.identity import edits, joining, papers
from docman.importing.identity.files import Match, Matcher, mark_of
from docman.importing.identity.rules import Verdict
from docman.importing.labels import LabelColumn
from docman.readers.source import Record
from docman.store import (
    Connection,
    document_writes,
    exclusions,
    identity_questions,
    inheritance,
    joins,
    sources,
)
from docman.store.document_writes import Entry
from docman.store.sources import File, StoredRecord
from docman.text import Encoded, encode
from docman.text.content import storable
from docman.types.documents import Document
from docman.types.files import Cause, Remark, Skipped
from docman.types.identity import UnsureReason
from docman.workspace import Workspace

_HELD_BATCH = 2000


class FileWriter:
    def __init__(
        self,
        workspace: Workspace,
        matcher: Matcher,
        files: Mapping[str, File],
        reading: Mapping[str, File],
        column: LabelColumn | None,
    ) -> None:
        """`files` are as they were before; `reading` are as they will be once they have been read."""
        self._workspace, self._matcher, self._column = workspace, matcher, column
        self._files, self._reading = files, reading
        self._unsettled: list[str] = []  # files that count as read only after `finish`
        self._with_papers: set[str] = set()
        self._new_papers: dict[int, str] = {}  # how each was counted, by key
        self.counts: Counter[str] = Counter()
        self.skipped: defaultdict[str, list[Skipped]] = defaultdict(list)
        self.remarks: list[Remark] = []

    def write_batch(self, batch: Batch) -> None:
        self._collect_notes(batch.notes)
        self._with_papers.update(one.file for one in batch.records if papers.is_paper(one.metadata))
        with self._workspace.database.write() as db:
            ready = self._matcher.match(db, batch.records, batch.hashes)
            self._write(db, list(ready.values()), _selected(batch.encoded, list(ready), len(batch.records)))
            settled = {path: self._is_settled(path) for path in batch.finished}
            self._mark_files_read(db, [path for path in settled if settled[path]])
        self._unsettled += [path for path in settled if not settled[path]]

    def finish(self) -> None:
        """Write the records that were held, note which documents are gone, and join the same papers."""
        with self._workspace.database.read() as db:
            held = self._matcher.match_held(db)
        for start in range(0, len(held), _HELD_BATCH):
            matches = held[start : start + _HELD_BATCH]
            encoded = encode([one.record.title for one in matches], [one.record.text for one in matches])
            with self._workspace.database.write() as db:
                self._write(db, matches, encoded)
        with self._workspace.database.write() as db:
            self._mark_leftovers_gone(db)
            if self._with_papers:
                self._count_joins(joining.join_papers(db))
            self._mark_files_read(db, self._unsettled)

    def _collect_notes(self, notes: Iterable[Skipped | Remark]) -> None:
        for note in notes:
            if isinstance(note, Skipped):
                self.skipped[note.file].append(note)
            else:
                self.remarks.append(note)

    def _is_settled(self, path: str) -> bool:
        return self._matcher.is_settled(self._files[path]) and path not in self._with_papers

    def _mark_leftovers_gone(self, db: Connection) -> None:
        failed_parts = {
            self._files[path].id: {one.part for one in self.skipped[path] if one.failed}
            for path in self._unsettled
        }
        left = self._matcher.unclaimed(db, failed_parts)
        sources.mark_gone(db, (one.key for one in left if not _lies_in(one, failed_parts[one.file_id])))

    def _mark_files_read(self, db: Connection, paths: Sequence[str]) -> None:
        read = []
        for path in paths:
            file, skipped = self._reading[path], self.skipped.get(path, [])
            if any(one.cause is Cause.UNCLEAR and not one.line for one in skipped):
                # The columns that were given do not fit this table, so it keeps its earlier ones.
                file = file._replace(columns=self._files[path].columns)
            read.append((file, skipped))
        sources.finish_reading(db, read)

    def _write(self, db: Connection, matches: Sequence[Match], encoded: Encoded) -> None:
        matches, doubts = _resolve_doubts(db, matches)
        present = sources.present_hashes(db, (match.content_hash for match in matches))
        keys = self._write_hidden(db, matches, exclusions.hashes(db) - present)
        shown = [position for position in range(len(matches)) if position not in keys]
        entries = [_entry(matches[position]) for position in shown]
        written = writing.write(self._workspace, entries, _selected(encoded, shown, len(matches)))
        for position, one in zip(shown, written, strict=True):
            keys[position] = one.key
            self._count(matches[position], one, present)
            present.add(matches[position].content_hash)
        self._store_places(db, matches, keys)
        for position, doubt in doubts.items():
            assert doubt.stored
            reason: UnsureReason = "replaced" if doubt.verdict is Verdict.REPLACED else "resembles"
            identity_questions.ask(db, [(doubt.stored.key, keys[position])], reason)

    def _write_hidden(self, db: Connection, matches: Sequence[Match], excluded: set[str]) -> dict[int, int]:
        """Deal with the records that are joined into another document, or stay out. Their keys, by position."""
        keys, copies = {}, {}
        for position, (record, content, stored, _) in enumerate(matches):
            if stored and stored.joined:
                is_changed = joins.update_content(db, stored.key, _document(record), content)
                self.counts["updated" if is_changed else "unchanged"] += 1
                self._read_label(stored.key, record)
                keys[position] = stored.key
            elif stored and stored.excluded:
                self.counts["left out"] += 1
                keys[position] = stored.key
            elif stored is None and content in excluded:  # a copy of a removed document stays out with it
                self.counts["left out"] += 1
                copies[position] = Entry(_document(record), content, None)
        new_keys = document_writes.add_without_content(db, list(copies.values()))
        sketches = (edits.sketch(entry.document) for entry in copies.values())
        exclusions.add(db, dict(zip(new_keys, sketches, strict=True)))
        return keys | dict(zip(copies, new_keys, strict=True))

    def _count(self, match: Match, written: document_writes.Written, present: set[str]) -> None:
        record, content, stored, _ = match
        outcome = "duplicate" if written.outcome == "added" and content in present else written.outcome
        self.counts[outcome] += 1
        if outcome == "updated" and stored and stored.source != storable(_source(record)):
            self.counts["moved"] += 1
        if written.outcome == "added" and record.file in self._with_papers:
            self._new_papers[written.key] = outcome
        self._read_label(written.key, record)

    def _count_joins(self, targets: Mapping[int, int]) -> None:
        """A paper that was counted as new turned out to be no further document."""
        for key, target in targets.items():
            if outcome := self._new_papers.pop(key, None) or self._new_papers.pop(target, None):
                self.counts[outcome] -= 1
            self.counts["joined"] += 1

    def _read_label(self, key: int, record: Record) -> None:
        if self._column:
            self._column.read(key, record)

    def _store_places(self, db: Connection, matches: Sequence[Match], keys: Mapping[int, int]) -> None:
        changed = []
        for position, (record, _, stored, _) in enumerate(matches):
            place = (keys[position], self._files[record.file].id, record.part, mark_of(record))
            if (
                stored is None
                or stored.gone
                or (stored.key, stored.file_id, stored.part, stored.mark) != place
            ):
                changed.append(place)
        sources.place(db, changed)


def _resolve_doubts(db: Connection, matches: Sequence[Match]) -> tuple[list[Match], dict[int, Match]]:
    """The matches with every doubt decided for now, and the doubts to ask a person about, by position.

    A doubt makes the record a new document, and the stored one is kept as gone. Only where nobody's work is
    at stake does a new text simply replace the one in its position.
    """
    doubtful = {
        position: match.stored
        for position, match in enumerate(matches)
        if match.stored and match.verdict is not Verdict.SAME
    }
    resolved = list(matches)
    doubts: dict[int, Match] = {}
    if not doubtful:
        return resolved, doubts
    keys = [stored.key for stored in doubtful.values()]
    at_stake = inheritance.touched(db, keys) | joins.involved(db, keys)
    sketches = exclusions.sketches(db, keys)
    gone = []
    for position, stored in doubtful.items():
        match = matches[position]
        if stored.excluded:
            sketch = sketches[stored.key]
            is_same = sketch is None or edits.resembles_sketch(_document(match.record), sketch)
        else:
            is_same = match.verdict is Verdict.REPLACED and stored.key not in at_stake
        if not is_same:
            resolved[position] = Match(match.record, match.content_hash)
            gone.append(stored.key)
            if stored.key in at_stake:
                doubts[position] = match
    sources.mark_gone(db, gone)
    return resolved, doubts


def _selected(encoded: Encoded, positions: list[int], total: int) -> Encoded:
    return encoded if len(positions) == total else encoded.select(positions)


def _entry(match: Match) -> Entry:
    return Entry(_document(match.record), match.content_hash, match.stored and match.stored.key)


def _document(record: Record) -> Document:
    return Document(record.id, record.title, record.text, record.metadata, _source(record))


def _source(record: Record) -> str:
    return f"{record.file}/{record.part}" if record.part else record.file


def _lies_in(stored: StoredRecord, parts: set[str]) -> bool:
    """Whether a document may be in one of the parts that could not be read, and so not be gone at all."""
    names = stored.part.split("/")
    return any("/".join(names[:length]) in parts for length in range(len(names) + 1))
