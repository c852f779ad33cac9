"""Files to save: a document's original, an export, and a backup."""

import tempfile
from collections.abc import Iterator
from datetime import date
from pathlib import Path
from typing import Annotated, Literal

from fastapi import APIRouter, Depends, Response
from fastapi.responses import FileResponse

from docman.errors import NotFoundError
from docman.web.callers import Caller

router = APIRouter()


@router.get("/original")
def original(collection: Caller, id: str) -> Response:
    """A file is named only by its document, so no other can be asked for."""
    if (path := collection.original(id)) is None:
        raise NotFoundError("This document was not read from a file, or that file has moved or gone.")
    return _download(path)


def _scratch_folder() -> Iterator[Path]:
    """It goes when the response has been sent, or has failed."""
    with tempfile.TemporaryDirectory() as folder:
        yield Path(folder)


@router.get("/export")
def export(
    collection: Caller,
    folder: Annotated[Path, Depends(_scratch_folder)],
    format: Literal["xlsx", "csv", "jsonl", "ris", "mbox"] = "xlsx",
    q: str = "",
    group: str | None = None,
) -> Response:
    path = folder / f"documents.{format}"
    collection.export(path, query=q or None, group=None if format == "mbox" else group)
    return _download(path)


@router.get("/backup")
def backup(collection: Caller, folder: Annotated[Path, Depends(_scratch_folder)]) -> Response:
    path = folder / f"docman-{date.today()}.db"
    collection.backup(path)
    return _download(path)


def _download(path: Path) -> Response:
    """A file to be saved. Whatever it holds, no browser runs it as a page of this site."""
    return FileResponse(
        path,
        media_type="application/octet-stream",
        filename=path.name.encode(errors="replace").decode(),
        headers={"content-security-policy": "sandbox; default-src 'none'"},
    )
