"""Imports files and folders: reads what has changed, and accounts for everything."""

import json
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, closing
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path

from docman.errors import InputError
from docman.importing import labels, removal
from docman.importing.batch import Batch, joined_for_commits
from docman.importing.extraction import batches
from docman.importing.file_writer import FileWriter
from docman.importing.identity import Matcher
from docman.importing.walking import FoundFile, is_gone, walk
from docman.readers import scans
from docman.readers.source import Options, Source
from docman.store import categories, document_writes, documents, sources
from docman.store.sources import File
from docman.types.files import Cause, Columns, Imported, ImportedLabels, Skipped
from docman.types.labels import DEFAULT_GROUP
from docman.workspace import Workspace, locks

# A new plugin or a raised limit can cure these although the file is the same, and trying again is quick.
_WORTH_RETRYING = {Cause.UNSUPPORTED, Cause.TOO_LARGE}
_MIN_FILES_FOR_PERCENTAGE = 10
_TASK, _WAITING = "Adding", "Waiting for another import"
_LOCK_WAIT_SECONDS = 60


@dataclass(frozen=True)
class Request:
    """The arguments of `Collection.add_files`."""

    columns: Columns | None
    labels: str | None
    labels_from_folders: bool
    category: str | None
    group: str | None
    remove_gone: bool
    reread: bool
    scheduler: str | None


def add_files(workspace: Workspace, paths: Iterable[str | os.PathLike[str]], request: Request) -> Imported:
    _check(request)
    roots = [Path(path).expanduser().resolve() for path in paths]
    with _one_import_at_a_time(workspace):
        with workspace.database.read() as db:
            known_under = {root: sources.files_under(db, str(root)) for root in roots}
            known = {path: file for files in known_under.values() for path, file in files.items()}
            skipped = sources.skipped(db, (file.id for file in known.values()))
        for root, files in known_under.items():
            if not files and not root.exists():
                raise InputError(f"There is no file or folder {root}. Check the name.")
        return _import(workspace, request, roots, known, skipped)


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
    known: dict[str, File],
    skipped: dict[str, list[Skipped]],
) -> Imported:
    listing = list(walk(root for root in roots if root.exists()))
    found = {one.path: one for one in listing if isinstance(one, FoundFile)}
    unreachable = {one.file: one for one in listing if isinstance(one, Skipped)}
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
    with workspace.database.write() as db:
        files = sources.begin_reading(db, known, [*changed, *unreachable])
        sources.finish_reading(
            db, [(files[path]._replace(stamp=None), [one]) for path, one in unreachable.items()]
        )
        matcher = Matcher(db, {path: files[path] for path in changed}, vanished)
    # A table is read as it was last time, except for what is given now. A former label column stays no text.
    merged = {old: json.dumps(json.loads(old) | given) for old in {file.columns for file in files.values()}}
    reading = {
        path: files[path]._replace(
            stamp=found[path].stamp, target=found[path].target, columns=merged[files[path].columns]
        )
        for path in changed
    }
    column = labels.LabelColumn(request.labels, request.category) if request.labels else None
    writer = FileWriter(workspace, matcher, files, reading, column)
    _read(workspace, request, reading, writer)

    files = known | files
    gone, removed = _handle_gone(
        workspace, request, files.values(), [file.id for file in vanished.values()], matcher.left_behind
    )
    all_skipped = list(unreachable.values())
    for path in found:
        all_skipped += (writer.skipped if path in reading else skipped).get(path, ())
    counts = writer.counts
    return Imported(
        added=counts["added"],
        updated=counts["updated"],
        moved=counts["moved"],
        unchanged=counts["unchanged"] + sum(files[path].records for path in found if path not in reading),
        duplicates=counts["duplicate"],
        skipped=tuple(all_skipped),
        gone=gone,
        removed=removed,
        remarks=tuple(writer.remarks),
        labels=_import_labels(workspace, request, column, found, files),
    )


def _given_columns(request: Request) -> dict[str, object]:
    """The choices for tables that this request makes, in the form in which each file remembers them."""
    choices = asdict(request.columns or Columns()) | {"labels": request.labels}
    return {name: value for name, value in choices.items() if value}


def _must_read(found: FoundFile, file: File, skipped: list[Skipped], columns_given: bool) -> bool:
    """Whether a known file has changed, or reading it again may have another outcome."""
    causes = {one.cause for one in skipped}
    is_table = file.rows > 0 or any(one.line for one in skipped)
    return (
        (file.stamp, file.target) != (found.stamp, found.target)
        or file.removed > 0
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
        keys = sources.gone_keys(db, [*(file.id for file in files), *moved])
        ids = tuple(documents.ids_of(db, keys))
        removed = document_writes.remove(db, keys) if request.remove_gone else 0
    if removed:
        removal.erase_traces(workspace)
    return ids, removed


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
            proposed = labels.from_folders(
                db, {files[path].id: name for path, name in labels.folder_names(found.values()).items()}
            )
        origin = f"the column {request.labels}" if column else "folder names"
        return labels.apply(workspace, proposed, group.name, origin)
