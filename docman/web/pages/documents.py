"""A whole document, its original file, and exports."""

import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Literal

from fastapi import APIRouter, Depends, Response
from fastapi.responses import FileResponse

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
        predictions=collection.predictions([id], group=group),
        categories=collection.categories(group=group),
        has_original=collection.original(id) is not None,
    )


@router.get("/original")
def original(collection: Caller, id: str) -> Response:
    """A file is named only by its document, so no other can be asked for."""
    if (path := collection.original(id)) is None:
        raise NotFoundError(f"Document {id!r} was not read from a file, or that file has moved or gone.")
    return _download(path)


def _scratch_folder() -> Iterator[Path]:
    """It goes when the response has been sent, or has failed."""
    with tempfile.TemporaryDirectory() as folder:
        yield Path(folder)


@router.get("/export")
def export(
    collection: Caller,
    folder: Annotated[Path, Depends(_scratch_folder)],
    format: Literal["xlsx", "csv", "jsonl", "ris"] = "xlsx",
    q: str = "",
    group: str | None = None,
) -> Response:
    path = folder / f"documents.{format}"
    collection.export(path, query=q or None, group=group)
    return _download(path)


def _download(path: Path) -> Response:
    """A file to be saved. Whatever it holds, no browser runs it as a page of this site."""
    return FileResponse(
        path,
        media_type="application/octet-stream",
        filename=path.name.encode(errors="replace").decode(),
        headers={"content-security-policy": "sandbox; default-src 'none'"},
    )
