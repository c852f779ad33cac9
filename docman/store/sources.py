"""The files that documents came from, and what was skipped in them.

A *record* is one document's place in a file: the whole file, a row of a table or a message of a mailbox.
A *part* names the sheet or archive member that holds it. A record is *gone* once its file no longer has it.
"""

import os
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

from sqlalchemy import (
    Boolean,
    Column,
    ColumnElement,
    Connection,
    ForeignKey,
    Integer,
    LargeBinary,
    Table,
    Text,
    bindparam,
    delete,
    exists,
    func,
    select,
    update,
)

from docman.store.exclusions import exclusions
from docman.store.history import stands
from docman.store.joins import joins
from docman.store.schema import actions, documents, labels, metadata, required, texts
from docman.store.sql import among, as_list, insert_rows, listed
from docman.text.content import storable
from docman.types.files import Cause, Skipped

files = Table(
    "source_files",
    metadata,
    Column("id", Integer, primary_key=True),
    required("path", LargeBinary, unique=True),  # file names need not be valid text
    Column("stamp", Text),  # its size and times when it was read; null until it has been read to the end
    required("columns", Text),  # the user's choices for a table, as JSON
    Column("target", LargeBinary),  # where the path led when it was read, if it went through a link
    required("reader_version", Integer, server_default="0"),  # `readers.VERSION`, once it has been read
)

records = Table(
    "source_records",
    metadata,
    Column("document_key", ForeignKey("documents.key"), primary_key=True),
    required("file_id", ForeignKey("source_files.id"), index=True),
    required("part", Text),
    Column("mark", Text),  # its own id, DOI or Message-ID, if any; null when it is the whole file or part
    required("gone", Boolean),
)

skips = Table(
    "source_skips",
    metadata,
    Column("id", Integer, primary_key=True),
    required("file_id", ForeignKey("source_files.id"), index=True),
    required("part", Text),
    Column("line", Integer),
    required("cause", Text),
    required("detail", Text),
)

_is_whole_file = records.c.mark.is_(None) & (records.c.part == "")
_ORIGINS = (
    select(
        records.c.document_key, files.c.path, files.c.target, _is_whole_file, records.c.part, files.c.stamp
    )
    .join_from(records, files)
    .where(records.c.document_key.in_(listed("keys")), ~records.c.gone)
)


class File(NamedTuple):
    """A row of `files`, with counts of its records."""

    id: int
    stamp: str | None
    columns: str
    target: bytes | None = None
    reader_version: int = 0
    records: int = 0  # that are not gone
    removed: int = 0  # those of `records` whose document was removed
    excluded: int = 0  # those of `removed` that are to stay out
    rows: int = 0  # those of `records` that are not a whole file or part
    gone: int = 0


class StoredRecord(NamedTuple):
    """Where a document was last found, and the content that it had."""

    key: int
    file_id: int
    part: str
    mark: str | None
    gone: bool
    content_hash: str
    source: str
    removed: bool  # it has no slot, as when it is joined or excluded
    joined: bool
    excluded: bool


_removed = documents.c.slot.is_(None)
_joined = records.c.document_key.in_(select(joins.c.document_key))
_excluded = records.c.document_key.in_(select(exclusions.c.document_key))
_RECORDS = select(
    *records.c, documents.c.content_hash, documents.c.source, _removed, _joined, _excluded
).join_from(records, documents)


def _lies_under(root: str) -> ColumnElement[bool]:
    path = os.fsencode(root)
    folder = path.rstrip(os.sep.encode()) + os.sep.encode()
    # The paths with a given prefix are a range, for which SQLite can use the index.
    after_folder = folder[:-1] + bytes([folder[-1] + 1])
    return (files.c.path == path) | ((files.c.path >= folder) & (files.c.path < after_folder))


def files_under(db: Connection, root: str) -> dict[str, File]:
    """The file at `root`, or all that lie below it."""
    in_file = ~records.c.gone
    counts = [
        func.count().filter(in_file),
        func.count().filter(in_file & _removed & ~_joined),
        func.count().filter(in_file & _excluded),
        func.count().filter(in_file & records.c.mark.is_not(None)),
        func.count().filter(records.c.gone),
    ]
    query = (
        select(*files.c, *counts)
        .outerjoin_from(files, records)
        .outerjoin(documents)
        .where(_lies_under(root))
        .group_by(files.c.path)
    )
    return {os.fsdecode(path): File(id, *rest) for id, path, *rest in db.execute(query)}


def files_named(db: Connection, names: Collection[str]) -> dict[str, File]:
    """The files, in any folder, that have one of these names. Their records are not counted."""
    wanted, separator = set(map(os.fsencode, names)), os.sep.encode()
    rows = db.execute(select(files)) if wanted else ()
    return {
        os.fsdecode(path): File(id, *rest)
        for id, path, *rest in rows
        if path.rpartition(separator)[2] in wanted
    }


def rename(db: Connection, by_new_path: Mapping[str, File]) -> None:
    """Give files their new paths, unless another has that path, and see that they are read again."""
    changes = [
        {"file": file.id, "path": os.fsencode(path), "stamp": None} for path, file in by_new_path.items()
    ]
    db.execute(update(files).prefix_with("OR IGNORE").where(files.c.id == bindparam("file")), changes)


def move_records(db: Connection, moves: Mapping[tuple[int, str], tuple[int, str]]) -> None:
    """Put the records of a file and part in another. If the part has kept its name, its siblings go too."""
    whole_files = [
        {"old": old, "file_id": new} for (old, part), (new, new_part) in moves.items() if part == new_part
    ]
    parts = [
        {"old": old, "old_part": part, "file_id": new, "part": new_part}
        for (old, part), (new, new_part) in moves.items()
        if part != new_part
    ]
    from_file = update(records).where(records.c.file_id == bindparam("old"))
    if parts:
        db.execute(from_file.where(records.c.part == bindparam("old_part")), parts)
    if whole_files:
        db.execute(from_file, whole_files)


def paths_of(db: Connection, ids: Iterable[int]) -> dict[int, str]:
    rows = db.execute(select(files.c.id, files.c.path).where(files.c.id.in_(among(ids))))
    return {id: os.fsdecode(path) for id, path in rows}


def is_source(db: Connection, path: str) -> bool:
    """Whether any document came from this file."""
    query = exists().where(files.c.path == os.fsencode(path), records.c.file_id == files.c.id)
    return bool(db.execute(select(query)).scalar())


def begin_reading(
    db: Connection, known: Mapping[str, File], paths: Sequence[str], unchanged: Collection[str]
) -> dict[str, File]:
    """Give new files a row and mark known ones as unread, so that an interrupted import reads them again.

    The `unchanged` keep their stamps, which show that a different text is still the same document.
    """
    ids = count((db.execute(select(func.max(files.c.id))).scalar() or 0) + 1)
    new = {path: File(next(ids), None, "{}") for path in paths if path not in known}
    rows = [(file.id, os.fsencode(path), file.columns) for path, file in new.items()]
    insert_rows(db, files, "id path columns", rows)
    again = (known[path].id for path in unchanged)
    db.execute(update(files).where(files.c.id.in_(among(again))).values(reader_version=0))
    stale = (known[path].id for path in paths if path in known and path not in unchanged)
    db.execute(update(files).where(files.c.id.in_(among(stale))).values(stamp=None))
    return {path: known.get(path) or new[path] for path in paths}


def finish_reading(db: Connection, read: Sequence[tuple[File, Sequence[Skipped]]]) -> None:
    """Store each file's stamp and columns, and what was skipped in it."""
    changes = [
        {
            "file": file.id,
            "stamp": file.stamp,
            "columns": file.columns,
            "target": file.target,
            "reader_version": file.reader_version,
        }
        for file, _ in read
    ]
    if changes:
        db.execute(update(files).where(files.c.id == bindparam("file")), changes)
    db.execute(delete(skips).where(skips.c.file_id.in_(among(file.id for file, _ in read))))
    rows = [
        (file.id, storable(one.part), one.line, str(one.cause), storable(one.detail))
        for file, skipped_in_file in read
        for one in skipped_in_file
    ]
    insert_rows(db, skips, "file_id part line cause detail", rows)


def forget(db: Connection, ids: Sequence[int]) -> None:
    """Drop what is known of files that are no longer there. Their records stay, should they come back."""
    db.execute(update(files).where(files.c.id.in_(among(ids))).values(stamp=None))
    db.execute(delete(skips).where(skips.c.file_id.in_(among(ids))))
    db.execute(update(records).where(records.c.file_id.in_(among(ids))).values(gone=True))
    has_records = exists().where(records.c.file_id == files.c.id)
    db.execute(delete(files).where(files.c.id.in_(among(ids)), ~has_records))


def skipped(db: Connection, ids: Iterable[int] | None = None) -> dict[str, list[Skipped]]:
    """What was skipped when each file was last read, by path."""
    query = select(files.c.path, *skips.c["part", "line", "cause", "detail"]).join_from(skips, files)
    query = query if ids is None else query.where(skips.c.file_id.in_(among(ids)))
    found = defaultdict(list)
    for path, part, line, cause, detail in db.execute(query.order_by(files.c.path, skips.c.id)):
        found[os.fsdecode(path)].append(Skipped(os.fsdecode(path), part, line, Cause(cause), detail))
    return dict(found)


def last_key(db: Connection) -> int:
    """The highest key of a document that came from a file."""
    return db.execute(select(func.max(records.c.document_key))).scalar() or 0


def _stored_records(db: Connection, condition: ColumnElement[bool]) -> list[StoredRecord]:
    return sorted(map(StoredRecord._make, db.execute(_RECORDS.where(condition))))


def by_hashes(db: Connection, hashes: Iterable[str], up_to_key: int) -> list[StoredRecord]:
    # Adding 0 keeps SQLite from scanning by key instead of looking up the hashes.
    return _stored_records(
        db, documents.c.content_hash.in_(among(hashes)) & (documents.c.key + 0 <= up_to_key)
    )


def by_files(db: Connection, ids: Iterable[int]) -> list[StoredRecord]:
    return _stored_records(db, records.c.file_id.in_(among(ids)))


def gone_keys(db: Connection, ids: Iterable[int]) -> list[int]:
    """The documents that these files no longer have, and that are in the collection through no other file."""
    member = records.alias()
    with_file = select(joins.c.target_key).where(
        joins.c.document_key == member.c.document_key, ~member.c.gone
    )
    is_gone = records.c.gone & ~_removed & records.c.document_key.not_in(with_file)
    return [stored.key for stored in _stored_records(db, records.c.file_id.in_(among(ids)) & is_gone)]


def gone_and_joined(db: Connection, ids: Iterable[int]) -> list[int]:
    """The documents that these files no longer have, and that are joined into another."""
    chosen = records.c.file_id.in_(among(ids)) & records.c.gone & _joined
    return list(db.execute(select(records.c.document_key).where(chosen)).scalars())


def by_keys(db: Connection, keys: Iterable[int]) -> list[StoredRecord]:
    return _stored_records(db, records.c.document_key.in_(among(keys)))


def gone_among(db: Connection, keys: Iterable[int]) -> set[int]:
    return {stored.key for stored in by_keys(db, keys) if stored.gone}


def successors(db: Connection) -> dict[int, int]:
    """For each gone document, one that is joined into it, is still in its file, and has a text if it has."""
    target, member = records.alias(), records.alias()
    query = select(joins.c.target_key, func.min(joins.c.document_key)).where(
        target.c.document_key == joins.c.target_key,
        target.c.gone,
        member.c.document_key == joins.c.document_key,
        ~member.c.gone,
        texts.c.key == joins.c.target_key,
        joins.c.content.is_not(None),
        (func.json_extract(joins.c.content, "$[1]") != "") | (texts.c.text == ""),
    )
    return {key: successor for key, successor in db.execute(query.group_by(joins.c.target_key))}


class Reference(NamedTuple):
    """What identifies a paper, as its record has it."""

    key: int
    file_id: int
    title: str
    doi: Any
    year: Any
    authors: Any
    volume: Any


def references(db: Connection) -> list[Reference]:
    """The rows of tables and lists of references that have a DOI, or a year and authors. Oldest first."""
    doi, year, authors, volume = (
        func.json_extract(documents.c.metadata, f"$.{name}") for name in ("doi", "year", "authors", "volume")
    )
    query = select(documents.c.key, records.c.file_id, documents.c.title, doi, year, authors, volume)
    is_paper = doi.is_not(None) | (year.is_not(None) & authors.is_not(None))
    query = query.join_from(records, documents).where(records.c.mark.is_not(None), is_paper)
    return sorted(map(Reference._make, db.execute(query)), key=lambda reference: reference.key)


def first_under(db: Connection, root: str, up_to_key: int, limit: int) -> dict[int, str]:
    """The content hashes, by key, of a few documents in a file or folder."""
    query = select(documents.c.key, documents.c.content_hash).select_from(files.join(records).join(documents))
    query = query.where(_lies_under(root), ~_removed, documents.c.key + 0 <= up_to_key)
    return {key: content for key, content in db.execute(query.limit(limit))}


def titles(db: Connection, file_id: int, part: str, up_to_key: int) -> list[str]:
    query = select(documents.c.title).join_from(records, documents)
    chosen = records.c.file_id == file_id, records.c.part == part, records.c.document_key <= up_to_key
    return list(db.execute(query.where(*chosen)).scalars())


class Origin(NamedTuple):
    """The file that a document was read from."""

    path: str
    target: str  # the real path at that time, with links resolved
    is_whole_file: bool
    part: str
    size: int | None  # in bytes at that time; None if it was not read to the end
    modified_ns: int | None

    def file(self) -> Path | None:
        """The file, unless it is gone or a link has since been put in its way that leads to another."""
        is_same = os.path.realpath(self.path) == self.target and Path(self.target).is_file()
        return Path(self.path) if is_same else None

    def is_unchanged(self) -> bool:
        """Whether the file is there, and still holds what was read."""
        status = file.stat() if (file := self.file()) else None
        return status is not None and (status.st_size, status.st_mtime_ns) == (self.size, self.modified_ns)


def origins(db: Connection, keys: Iterable[int]) -> dict[int, Origin]:
    """The file of each of these documents that has one."""
    found = {}
    for key, path, target, whole, part, stamp in db.execute(_ORIGINS, {"keys": as_list(keys)}):
        size, modified_ns = map(int, stamp.split()[:2]) if stamp else (None, None)
        found[key] = Origin(os.fsdecode(path), os.fsdecode(target or path), whole, part, size, modified_ns)
    return found


def present_hashes(db: Connection, hashes: Iterable[str]) -> set[str]:
    query = select(documents.c.content_hash).where(documents.c.content_hash.in_(among(hashes)), ~_removed)
    return set(db.execute(query.distinct()).scalars())


def place(db: Connection, places: Sequence[tuple[int, int, str, str | None]]) -> None:
    """Record where documents are now: key, file, part and mark."""
    db.execute(delete(records).where(records.c.document_key.in_(among(row[0] for row in places))))
    insert_rows(db, records, "document_key file_id part mark gone", [(*row, False) for row in places])


def mark_gone(db: Connection, keys: Iterable[int]) -> None:
    db.execute(update(records).where(records.c.document_key.in_(among(keys))).values(gone=True))


def labeled_by_people(db: Connection, group: int, keys: Iterable[int]) -> dict[int, set[int | None]]:
    """The categories for which each document has had a label set or taken off other than by an import."""
    query = select(labels.c.document_key, labels.c.category_id).join(actions)
    chosen = labels.c.document_key.in_(among(keys)), labels.c.group_id == group, labels.c.origin != "import"
    found = defaultdict(set)
    for key, category in db.execute(query.where(*chosen, stands)):
        found[key].add(category)
    return dict(found)


def field_names_of(db: Connection, keys: Iterable[int]) -> list[str]:
    """The names in these documents' metadata, in the order of the columns that they came from."""
    fields = func.json_each(documents.c.metadata).table_valued("key", "id", joins_implicitly=True)
    query = select(fields.c.key).select_from(documents).where(documents.c.key.in_(among(keys)))
    return list(
        db.execute(query.group_by(fields.c.key).order_by(func.min(fields.c.id), fields.c.key)).scalars()
    )
