"""Exports a query's documents, whole or not at all."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from docman.errors import InputError
from docman.exporting.folders import write_folders
from docman.exporting.outcomes import Outcomes
from docman.exporting.rows import Row, Table
from docman.exporting.tables import WRITERS
from docman.store import Connection, documents, drafts, sources
from docman.store.database import FILE_NAME
from docman.types.files import Exported
from docman.workflow.finding import searching
from docman.workspace import Workspace

_TASK = "Exporting"
_DOCUMENTS_AT_ONCE = 200


def to_file(
    workspace: Workspace,
    path: Path,
    query: str | None,
    group: str | None,
    category: str | None,
    overwrite: bool,
) -> Exported:
    path = _target(workspace, path)
    if (write := WRITERS.get(path.suffix[1:].lower())) is None:
        kinds = ", ".join(f".{extension}" for extension in WRITERS)
        raise InputError(f"{path.name} must end in one of {kinds}. For folders, give --folders.")
    with workspace.database.read() as db:
        if sources.is_source(db, str(path)):
            raise InputError(f"Documents were read from {path}, so it is never changed. Choose another name.")
    if path.exists() and not overwrite:
        raise InputError(f"{path} already exists. Choose another name, or give --overwrite.")
    with _table(workspace, query, group, category) as (table, count, screened), _draft(path) as draft:
        cut = write(draft, table)
    return Exported(str(path), count, cut, screened)


def to_folders(
    workspace: Workspace, path: Path, query: str | None, group: str | None, links: bool
) -> Exported:
    path = _target(workspace, path)
    if path.exists() and (not path.is_dir() or any(path.iterdir())):
        raise InputError(f"{path} already exists. Choose a folder that is new or empty.")
    with _table(workspace, query, group, None) as (table, count, _), _draft(path) as draft:
        write_folders(draft, table, links)
    return Exported(str(path), count, 0, None)


def _target(workspace: Workspace, path: Path) -> Path:
    path = path.expanduser().resolve()
    if path.is_relative_to(workspace.cache.resolve()) or path.name.startswith(FILE_NAME):
        raise InputError(f"{path} belongs to a collection's own files. Choose another place.")
    return path


@contextmanager
def _draft(path: Path) -> Iterator[Path]:
    """A name to write under, which becomes `path` only if all goes well. A replaced file keeps its mode."""
    try:
        with drafts.replacing(path) as draft:
            yield draft
            if path.is_file():
                shutil.copymode(path, draft)
    except OSError as error:
        raise InputError(f"Cannot export to {path}: {error.strerror}. Nothing was written.") from None


@contextmanager
def _table(
    workspace: Workspace, query: str | None, group: str | None, category: str | None
) -> Iterator[tuple[Table, int, str | None]]:
    """The table, its length, and the category that it screens for."""
    matching = None if query is None else searching.matching_keys(workspace, query)
    outcomes = Outcomes(workspace, group, category)
    # One view of the documents, so that a removal meanwhile cannot leave a gap.
    with workspace.database.read() as db:
        present = np.intersect1d(documents.slots_and_keys(db)[1], outcomes.keys, assume_unique=True)
        keys = present if matching is None else np.array(matching, np.int64)[np.isin(matching, present)]
        rows = _rows(workspace, db, keys.tolist(), outcomes)
        fields = sources.field_names_of(db, keys.tolist())
        yield (
            Table(rows, fields, outcomes.screened is not None, outcomes.has_tags),
            len(keys),
            outcomes.screened,
        )


def _rows(workspace: Workspace, db: Connection, keys: list[int], outcomes: Outcomes) -> Iterator[Row]:
    for start in range(0, len(keys), _DOCUMENTS_AT_ONCE):
        workspace.progress(_TASK, start, len(keys))
        some = keys[start : start + _DOCUMENTS_AT_ONCE]
        found, origins = documents.whole(db, some), sources.origins(db, some)
        for key, entries in zip(some, outcomes.of(some), strict=True):
            one, origin = found[key], origins.get(key)
            file = origin if origin and origin.is_whole_file else None
            for outcome in entries:
                yield Row(str(one.id), one.title, one.text, *outcome, one.source, one.metadata, file)
    workspace.progress(_TASK, len(keys), len(keys))
