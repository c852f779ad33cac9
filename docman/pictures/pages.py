"""Finds the file behind a document, and has its pages drawn."""

import pickle
import weakref
from collections.abc import Iterable
from pathlib import Path
from threading import Semaphore
from typing import NamedTuple

from docman.errors import InputError, NotFoundError
from docman.importing.worker import WorkerCrash, WorkerPool
from docman.pictures.jobs import Drawn, Job
from docman.readers.formats import HEAD_BYTES, IMAGE_SIGNATURE
from docman.store import sources
from docman.workspace import Workspace
from docman.workspace.arguments import id_list

WIDEST = 2400  # pixels

_PROCESSES = 2
_LONGEST_WAIT = 10.0  # seconds for one page, which somebody is waiting to see


class _File(NamedTuple):
    path: Path
    is_pdf: bool
    changed_at: int


class _Workers:
    """The processes that draw. They end with this object, which lives as long as the collection is open."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._pool = WorkerPool("docman.pictures.drawing")
        self._free = Semaphore(_PROCESSES)
        self._failed: set[tuple[_File, int]] = set()  # so that a page that hangs is waited for only once
        weakref.finalize(self, self._pool.close)

    def draw(self, file: _File, number: int, width: int) -> Drawn | None:
        with self._free:
            if (file, number) in self._failed:
                return None
            reply = self._pool.run(
                pickle.dumps(Job(str(file.path), file.is_pdf, number, width, self._seconds))
            )
        if isinstance(reply, WorkerCrash):
            self._failed.add((file, number))
            return None
        drawn: Drawn = pickle.loads(reply)
        return drawn


def pictured(workspace: Workspace, ids: Iterable[str]) -> set[str]:
    return set(_files(workspace, id_list(ids)))


def count(workspace: Workspace, id: str) -> int:
    file = _files(workspace, [id]).get(id)
    drawn = file and _workers(workspace).draw(file, 0, 0)
    return drawn.pages if drawn else 0


def picture(workspace: Workspace, id: str, number: int, width: int) -> bytes:
    if not 1 <= width <= WIDEST:
        raise InputError(f"A picture is from 1 to {WIDEST:,} pixels wide, not {width:,}.")
    if (file := _files(workspace, [id]).get(id)) is None:
        raise NotFoundError(
            "This document has no pictures. It is no PDF or image file of its own, or that file has changed or gone."
        )
    if (drawn := _workers(workspace).draw(file, number, width)) is None:
        raise NotFoundError(
            f"Page {number} of {file.path.name} cannot be drawn. Open the original file instead."
        )
    if not drawn.jpeg:
        raise NotFoundError(f"There is no page {number}. The pages run from 1 to {drawn.pages}.")
    return drawn.jpeg


def _workers(workspace: Workspace) -> _Workers:
    seconds = min(_LONGEST_WAIT, workspace.config.add.timeout_seconds)
    return workspace.memoize("page drawing", None, lambda: _Workers(seconds))


def _files(workspace: Workspace, ids: list[str]) -> dict[str, _File]:
    """By document id, the PDF and image files that still are what the documents were read from."""
    keys = workspace.keys(ids)
    with workspace.database.read() as db:
        origins = sources.origins(db, keys)
    files = {}
    for id, key in zip(ids, keys, strict=True):
        if key in origins and origins[key].is_whole_file and (file := _drawable(origins[key])):
            files[id] = file
    return files


def _drawable(origin: sources.Origin) -> _File | None:
    if (path := origin.file()) is None:
        return None
    try:
        status = path.stat()
        with path.open("rb") as file:
            head = file.read(HEAD_BYTES)
    except OSError:
        return None
    # A file that was overwritten would show another document. Times say nothing, since copying changes them.
    if status.st_size != origin.size:
        return None
    is_pdf = b"%PDF-" in head[:1024]
    return _File(path, is_pdf, status.st_mtime_ns) if is_pdf or IMAGE_SIGNATURE.match(head) else None
