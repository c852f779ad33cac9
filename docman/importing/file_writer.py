"""Writes the records that an import of files has read, one transaction a batch, and counts the outcomes."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

from docman.importing import writing
from docman.importing.batch import Batch
from docman.importing.edits import Version, is_rewritten
from docman.importing.identity import Match, Matcher, mark_of
from docman.importing.labels import LabelColumn
from docman.readers.source import Record
from docman.store import Connection, documents, sources
from docman.store.document_writes import Entry
from docman.store.sources import File, StoredRecord
from docman.text import Encoded, encode
from docman.types.documents import Document
from docman.types.files import Cause, Remark, Skipped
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
        self._unsettled: list[str] = []
        self.counts: Counter[str] = Counter()
        self.skipped: defaultdict[str, list[Skipped]] = defaultdict(list)
        self.remarks: list[Remark] = []

    def _collect_notes(self, notes: Iterable[Skipped | Remark]) -> None:
        for note in notes:
            if isinstance(note, Skipped):
                self.skipped[note.file].append(note)
            else:
                self.remarks.append(note)

    def write_batch(self, batch: Batch) -> None:
        finished = batch.finished
        self._collect_notes(batch.notes)
        with self._workspace.database.write() as db:
            ready = self._matcher.match(db, batch.records, batch.hashes)
            encoded = batch.encoded if len(ready) == len(batch.records) else batch.encoded.select(list(ready))
            self._write(db, list(ready.values()), encoded)
            settled = {path: self._matcher.is_settled(self._files[path]) for path in finished}
            self._mark_files_read(db, [path for path in finished if settled[path]])
        self._unsettled += [path for path in finished if not settled[path]]

    def finish(self) -> None:
        """Write the records that were held, and note which documents their files no longer have."""
        with self._workspace.database.read() as db:
            held = self._matcher.settle(db)
        for start in range(0, len(held), _HELD_BATCH):
            matches = held[start : start + _HELD_BATCH]
            encoded = encode([one.record.title for one in matches], [one.record.text for one in matches])
            with self._workspace.database.write() as db:
                self._write(db, matches, encoded)
        paths = {self._files[path].id: path for path in self._unsettled}
        failed = {id: {one.part for one in self.skipped[path] if one.failed} for id, path in paths.items()}
        with self._workspace.database.write() as db:
            left = self._matcher.unclaimed(db, list(paths))
            sources.mark_gone(db, (known.key for known in left if not _lies_in(known, failed[known.file_id])))
            self._mark_files_read(db, self._unsettled)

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
        self._remark_on_rewritten(db, matches)
        present = sources.present_hashes(db, (match.content_hash for match in matches))
        entries = [
            Entry(_document(record), content, known and known.key) for record, content, known in matches
        ]
        places = []
        for (record, content, known), written in zip(
            matches, writing.write(self._workspace, entries, encoded), strict=True
        ):
            place = (written.key, self._files[record.file].id, record.part, mark_of(record))
            if known is None or known.gone or known[:4] != place:
                places.append(place)
            self.counts[
                "duplicate" if written.outcome == "added" and content in present else written.outcome
            ] += 1
            self.counts["moved"] += (
                written.outcome == "updated" and known is not None and known[1:3] != place[1:3]
            )
            present.add(content)
            if self._column:
                self._column.read(written.key, record)
        sources.place(db, places)

    def _remark_on_rewritten(self, db: Connection, matches: Sequence[Match]) -> None:
        """An edited document keeps its labels, but after such an edit they may no longer be true."""
        edited = {
            known.key: record for record, content, known in matches if known and known.content_hash != content
        }
        for key, old in documents.whole(db, sources.labeled(db, edited)).items():
            new = edited[key]
            if is_rewritten(Version("", old.title, old.text), Version("", new.title, new.text)):
                message = f"{old.id} has quite another text now, but keeps its labels; see `docman show`"
                self.remarks.append(Remark(new.file, new.part, message))


def _document(record: Record) -> Document:
    source = f"{record.file}/{record.part}" if record.part else record.file
    return Document(record.id, record.title, record.text, record.metadata, source)


def _lies_in(known: StoredRecord, parts: set[str]) -> bool:
    """Whether a document may be in one of the parts that could not be read, and so not be gone at all."""
    names = known.part.split("/")
    return any("/".join(names[:length]) in parts for length in range(len(names) + 1))
