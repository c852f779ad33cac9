"""Imports files and folders: reads what has changed, and accounts for everything."""

import json
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, closing
from dataclasses import asdict, dataclass, field
from functools import cache
from pathlib import Path

from docman import readers
from docman.errors import InputError
from docman.importing import labels, removal
from docman.importing.batch import Batch, joined_for_commits
from docman.importing.exported import PlacedFiles
from docman.importing.extraction import batches
from docman.importing.file_writer import FileWriter
from docman.importing.identity import folders, joining
from docman.importing.identity.files import Matcher
from docman.importing.walking import FoundFile, is_gone, walk
from docman.readers import scans
from docman.readers.formats import extensions_of
from docman.readers.source import Options, Source
from docman.store import Connection, categories, documents, exclusions, identity_questions, sources
from docman.store.sources import File
from docman.types.files import Cause, Columns, Imported, ImportedLabels, Skipped
from docman.types.labels import DEFAULT_GROUP
from docman.workspace import Workspace, locks
from docman.workspace.arguments import id_list

# A new plugin or a raised limit can cure these although the file is the same, and trying again is quick.
_WORTH_RETRYING = {Cause.UNSUPPORTED, Cause.TOO_LARGE}
_SPREADSHEETS = extensions_of("csv", "xlsx")
_MIN_FILES_FOR_PERCENTAGE = 10
_TASK, _WAITING = "Adding", "Waiting for another import"
_LOCK_WAIT_SECONDS = 60


@dataclass(frozen=True)
class Request:
    """The arguments of `Collection.add_files`."""

    columns: Columns | None = None
    labels: str | None = None
    labels_from_folders: bool = False
    category: str | None = None
    group: str | None = None
    remove_gone: bool = False
    reread: bool = False
    scheduler: str | None = None
    # Files that fail this are still being written, and are left for a later import.
    is_ready: Callable[[FoundFile], bool] = field(default=lambda file: True, kw_only=True)


def add_files(workspace: Workspace, paths: Iterable[str | os.PathLike[str]], request: Request) -> Imported:
    _check(request)
    roots = [Path(path).expanduser().resolve() for path in paths]
    with _one_import_at_a_time(workspace):
        with workspace.database.read() as db:
            for root in roots:
                if not root.exists() and not sources.files_under(db, str(root)):
                    raise InputError(f"There is no file or folder {root}. Check the name.")
        return _import(workspace, request, roots)


def bring_back(workspace: Workspace, ids: Iterable[str]) -> list[str]:
    """End the exclusion of removed documents, read their files, and return the ids of those that are back."""
    ids = id_list(ids)
    with workspace.database.write() as db:
        keys = documents.keys_of(db, ids, removed_too=True)
        exclusions.drop(db, keys)
        file_ids = {stored.file_id for stored in sources.by_keys(db, keys) if not stored.gone}
        paths = [path for path in sources.paths_of(db, file_ids).values() if not is_gone(path)]
    with _one_import_at_a_time(workspace):
        _import(workspace, Request(), [Path(path) for path in paths])
    with workspace.database.read() as db:
        keys = documents.keys_of(db, ids, removed_too=True)
        rows = documents.by_keys(db, keys)
    return [id for id, key in zip(ids, keys, strict=True) if not rows[key].removed]


def _check(request: Request) -> None:
    if request.labels and request.labels_from_folders:
        raise InputError("Labels come either from a column or from folders. Choose one.")
    if request.category and not request.labels:
        raise InputError("A category names what a column of yes and no is about. Give that column too.")
    if request.columns and request.columns.date_order not in (None, "dmy", "mdy"):
        raise InputError(f"The date order is {request.columns.date_order!r}, but must be 'dmy' or 'mdy'.")
    categories.clean_name(request.group or DEFAULT_GROUP)


def _one_import_at_a_time(workspace: Workspace) -> AbstractContextManager[object]:
    """Two imports of one file would both find its records new."""
    if held := locks.take(workspace.folder, "adding", 0):
        return held
    workspace.progress(_WAITING, 0, None)
    while held is None:
        held = locks.take(workspace.folder, "adding", _LOCK_WAIT_SECONDS)
    workspace.progress(_WAITING, 1, 1)
    return held


def _import(
    workspace: Workspace,
    request: Request,
    roots: Sequence[Path],
) -> Imported:
    with workspace.database.read() as db:
        placed = PlacedFiles(db)
    listing = list(placed.without_copies(walk(root for root in roots if root.exists())))
    found = {one.path: one for one in listing if isinstance(one, FoundFile) and request.is_ready(one)}
    unreachable = {one.file: one for one in listing if isinstance(one, Skipped)}
    known = _stored_files(workspace, roots, found)
    with workspace.database.read() as db:
        skipped = sources.skipped(db, (file.id for file in known.values()))
        namesakes = folders.vanished_namesakes(db, [path for path in found if path not in known])
    unlisted = known.keys() - found.keys() - unreachable.keys()
    vanished = {path: known[path] for path in sorted(unlisted) if is_gone(path)}
    given = _given_columns(request)
    changed = [
        path
        for path, one in found.items()
        if request.reread
        or path not in known
        or _must_read(one, known[path], skipped.get(path, []), bool(given))
    ]
    unchanged = {path for path in changed if path in known and _is_unchanged(found[path], known[path], given)}
    with workspace.database.write() as db:
        files = sources.begin_reading(db, known, [*changed, *unreachable], unchanged)
        sources.finish_reading(
            db, [(files[path]._replace(stamp=None), [one]) for path, one in unreachable.items()]
        )
        matcher = Matcher(db, {path: files[path] for path in changed}, unchanged, namesakes)
    # A table is read as it was last time, except for what is given now. A former label column stays no text.
    merged = {old: json.dumps(json.loads(old) | given) for old in {file.columns for file in files.values()}}
    reading = {
        path: files[path]._replace(
            stamp=found[path].stamp,
            target=found[path].target,
            columns=merged[files[path].columns],
            reader_version=readers.VERSION,
        )
        for path in changed
    }
    column = labels.LabelColumn(request.labels, request.category) if request.labels else None
    writer = FileWriter(workspace, matcher, files, reading, column)
    _read(workspace, request, reading, writer)

    files = known | files
    gone, removed = _handle_gone(
        workspace,
        request,
        files.values(),
        [file.id for file in vanished.values()],
        sorted(matcher.left_behind),
    )
    all_skipped = list(unreachable.values())
    for path in found:
        all_skipped += (writer.skipped if path in reading else skipped).get(path, ())
    counts = writer.counts
    for file in (files[path] for path in found if path not in reading):
        counts.update({"unchanged": file.records - file.excluded, "left out": file.excluded})
    with workspace.database.read() as db:
        unsure = len(identity_questions.unanswered(db))
    return Imported(
        added=counts["added"],
        updated=counts["updated"],
        moved=counts["moved"],
        unchanged=counts["unchanged"],
        duplicates=counts["duplicate"],
        skipped=tuple(all_skipped),
        gone=gone,
        removed=removed,
        remarks=tuple(writer.remarks),
        labels=_import_labels(workspace, request, column, found, files),
        joined=counts["joined"],
        left_out=counts["left out"],
        unsure=unsure,
    )


def _stored_files(
    workspace: Workspace, roots: Sequence[Path], found: Mapping[str, FoundFile]
) -> dict[str, File]:
    """The files under `roots` that were read before, including those that have moved there with their folder."""
    with workspace.database.read() as db:
        known = _files_under(db, roots)
        moves = folders.moves(db, [one for path, one in found.items() if path not in known])
    if not moves:
        return known
    with workspace.database.write() as db:
        sources.rename(db, moves)
        return _files_under(db, roots)


def _files_under(db: Connection, roots: Sequence[Path]) -> dict[str, File]:
    return {path: file for root in roots for path, file in sources.files_under(db, str(root)).items()}


def _is_unchanged(found: FoundFile, file: File, given: Mapping[str, object]) -> bool:
    """Whether a file is as it was when last read, and its rows go by the same ids."""
    id_column = json.loads(file.columns).get("id")
    return (file.stamp, file.target) == (found.stamp, found.target) and given.get(
        "id", id_column
    ) == id_column


def _given_columns(request: Request) -> dict[str, object]:
    """The choices for tables that this request makes, in the form in which each file remembers them."""
    choices = asdict(request.columns or Columns()) | {"labels": request.labels}
    return {name: value for name, value in choices.items() if value}


def _must_read(found: FoundFile, file: File, skipped: list[Skipped], columns_given: bool) -> bool:
    """Whether a known file has changed, or reading it again may have another outcome."""
    causes = {one.cause for one in skipped}
    # A spreadsheet that was read as one document has no rows until its text column is named.
    is_spreadsheet = found.path.rpartition(".")[2].lower() in _SPREADSHEETS
    is_table = is_spreadsheet or file.rows > 0 or any(one.line for one in skipped)
    return (
        (file.stamp, file.target) != (found.stamp, found.target)
        or file.reader_version < readers.VERSION
        or file.removed > file.excluded
        or (is_table and columns_given)
        or any(one.cause is Cause.UNCLEAR and not one.line for one in skipped)
        or (not file.records and bool(causes & _WORTH_RETRYING))
        or Cause.UNREADABLE in causes
        or (Cause.NEEDS_OCR in causes and scans.can_recognize())
    )


def _read(workspace: Workspace, request: Request, changed: Mapping[str, File], writer: FileWriter) -> None:
    limits = asdict(workspace.config.add)
    workers = limits.pop("workers")

    @cache
    def options(remembered: str) -> Options:
        columns = json.loads(remembered)
        return Options(**limits, label_column=columns.pop("labels", None), columns=Columns(**columns))

    inputs = (
        Source(path, Path(path), options(file.columns), path.rpartition(os.sep)[2])
        for path, file in changed.items()
    )
    with closing(batches(inputs, workers, request.scheduler, limits["timeout_seconds"])) as stream:
        for batch in joined_for_commits(_with_progress(workspace, stream, len(changed))):
            writer.write_batch(batch)
    writer.finish()
    workspace.progress(_TASK, len(changed), len(changed))


def _with_progress(workspace: Workspace, stream: Iterable[Batch], files: int) -> Iterator[Batch]:
    """Many files are counted towards their total. Of a few, which may be large, the records are counted."""
    done, total = 0, files if files >= _MIN_FILES_FOR_PERCENTAGE else None
    workspace.progress(_TASK, done, total)
    for batch in stream:
        done += len(batch.finished if total else batch.records)
        workspace.progress(_TASK, min(done, total - 1) if total else done, total)
        yield batch


def _handle_gone(
    workspace: Workspace, request: Request, files: Iterable[File], vanished: list[int], moved: list[int]
) -> tuple[tuple[str, ...], int]:
    """The ids of the documents that are gone from their files, and how many of them were removed."""
    with workspace.database.write() as db:
        sources.forget(db, [*vanished, *moved])
        joining.show_remaining_sources(workspace, db)
        file_ids = [*(file.id for file in files), *moved]
        ids = tuple(documents.ids_of(db, sources.gone_keys(db, file_ids)))
    return ids, removal.remove_gone(workspace, file_ids) if request.remove_gone else 0


def _import_labels(
    workspace: Workspace,
    request: Request,
    column: labels.LabelColumn | None,
    found: Mapping[str, FoundFile],
    files: Mapping[str, File],
) -> ImportedLabels | None:
    if not column and not request.labels_from_folders:
        return None
    with workspace.database.write() as db:
        group = categories.ensure_group(db, request.group or DEFAULT_GROUP)
        if column:
            proposed = column.proposed(are_tags=not group.exclusive)
        else:
            proposed = labels.from_folders(db, found.values(), {path: files[path].id for path in found})
        origin = f"the column {request.labels}" if column else "folder names"
        return labels.apply(workspace, proposed, group.name, origin)
