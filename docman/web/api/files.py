"""Uploading files, and pictures of their pages."""

from typing import Annotated, Any

from fastapi import APIRouter, Query, Response, UploadFile

import docman
from docman import as_json
from docman.web.api.shapes import shape_of
from docman.web.callers import Caller

router = APIRouter(tags=["documents"])

_PICTURE: dict[str, Any] = {"content": {"image/jpeg": {}}}


@router.post("/files", response_model=shape_of(docman.Imported))
def upload(collection: Caller, files: list[UploadFile]) -> object:
    """Keep files in the collection's `uploads` folder, and add them. A file's name may include folders."""
    return as_json(collection.upload((file.filename or "", file.file) for file in files))


@router.get("/documents/{id:path}/pages/{number:int}", response_class=Response, responses={200: _PICTURE})
def page_picture(
    collection: Caller, id: str, number: int, width: Annotated[int, Query(description="In pixels.")] = 1000
) -> Response:
    """A picture of one page of a PDF file or an image. Pages count from 1."""
    # The browser keeps it for a while, as a list is drawn again after each change.
    headers = {"cache-control": "private, max-age=300"}
    return Response(
        collection.page_picture(id, number, width=width), headers=headers, media_type="image/jpeg"
    )
