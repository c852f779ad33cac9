"""A whole document, its original file, and exports."""

import shutil
import tempfile
from pathlib import Path
from typing import Literal

from fastapi import APIRouter, Response
from fastapi.responses import FileResponse
from starlette.background import BackgroundTask

from docman.errors import NotFoundError
from docman.web.callers import Caller
from docman.web.pages.common import Offset, page

router = APIRouter()

_PAGE_CHARACTERS = 100_000


@router.get("/document")
def document(collection: Caller, id: str, group: str | None = None, offset: Offset = 0) -> Response:
    whole = collection.document(id)
    return page(
        collection,
        "document",
        group=group,
        document=whole,
        text=whole.text[offset : offset + _PAGE_CHARACTERS],
        offset=offset,
        step=_PAGE_CHARACTERS,
        labels=collection.labels([id]),
        categories=collection.categories(group=group),
        has_original=collection.original(id) is not None,
    )


@router.get("/original")
def original(collection: Caller, id: str) -> Response:
    """A file is named only by its document, so no other can be asked for."""
    if (path := collection.original(id)) is None:
        raise NotFoundError(f"Document {id!r} was not read from a file, or that file has moved or gone.")
    return _download(path)


@router.get("/export")
def export(
    collection: Caller,
    format: Literal["xlsx", "csv", "jsonl", "ris"] = "xlsx",
    q: str = "",
    group: str | None = None,
) -> Response:
    folder = Path(tempfile.mkdtemp())
    path = folder / f"documents.{format}"
    try:
        collection.export(path, query=q or None, group=group)
    except BaseException:
        shutil.rmtree(folder)
        raise
    return _download(path, BackgroundTask(shutil.rmtree, folder))


def _download(path: Path, afterwards: BackgroundTask | None = None) -> Response:
    """A file to be saved. Whatever it holds, no browser runs it as a page of this site."""
    return FileResponse(
        path,
        media_type="application/octet-stream",
        filename=path.name.encode(errors="replace").decode(),
        headers={"content-security-policy": "sandbox; default-src 'none'"},
        background=afterwards,
    )
