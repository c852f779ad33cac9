"""Files to save: a document's original, an export, and a backup."""

import tempfile
from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from pathlib import Path
from typing import Annotated, Literal

from fastapi import APIRouter, Depends, Response
from fastapi.responses import FileResponse, RedirectResponse

from docman import Collection
from docman.errors import NotFoundError, QueryError
from docman.web import shown
from docman.web.callers import Caller
from docman.web.pages.rows import rows_by_id
from docman.web.pages.visit import PAGE_LENGTH, Offset, Visiting
from docman.web.rendering import link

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
    confirmed: bool = False,
) -> Response:
    """A download cannot say what it lacks, so a page does that first."""
    path = folder / f"documents.{format}"
    exported = collection.export(path, query=q or None, group=None if format == "mbox" else group)
    if confirmed or not exported.left_out:
        return _download(path)
    key = shown.remember("left out", _mail_first(collection, exported.left_out))
    return RedirectResponse(link("/export/mail", left_out=key, messages=exported.documents, q=q), 303)


def _mail_first(collection: Collection, ids: tuple[str, ...]) -> list[str]:
    """A lost message must not hide among hundreds of scans."""
    with_sender = set()
    with suppress(QueryError):  # no document has that field
        with_sender = {hit.id for hit in collection.search("from:*", None)}
    return sorted(ids, key=lambda id: id not in with_sender)


@router.get("/export/mail")
def left_out_of_mail(
    visit: Visiting, left_out: str, messages: int, q: str = "", offset: Offset = 0
) -> Response:
    ids = shown.recall(left_out).ids
    rows = rows_by_id(visit.collection, ids[offset : offset + PAGE_LENGTH], guesses=False)
    return visit.page(
        "left_out", left_out=left_out, messages=messages, q=q, rows=rows, offset=offset, total=len(ids)
    )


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
