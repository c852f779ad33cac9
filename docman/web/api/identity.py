"""Which documents are the same, and those that were removed."""

from fastapi import APIRouter
from pydantic import BaseModel

import docman
from docman.web.api.shapes import Body, Id, Ids, Paging, page_of
from docman.web.callers import Caller

router = APIRouter(tags=["identity"])


class Settling(Body):
    old: Id
    new: Id
    same: bool


class Splitting(Body):
    id: Id


class Returning(Body):
    ids: Ids


class IdList(BaseModel):
    ids: list[str]


@router.get("/unsure-pairs", response_model=page_of(docman.UnsurePair))
def unsure_pairs(collection: Caller, window: Paging) -> object:
    """The pairs of documents that may be one."""
    return window.of(collection.unsure_pairs())


@router.post("/settle", status_code=204)
def settle(collection: Caller, body: Settling) -> None:
    """Say whether two documents are one. If they are, `new` gets the labels, and both ids name it."""
    collection.settle(body.old, body.new, same=body.same)


@router.get("/sources", response_model=page_of(docman.DocumentSource))
def sources(collection: Caller, window: Paging, id: str) -> object:
    """Where a document came from."""
    return window.of(collection.sources(id))


@router.post("/split")
def split(collection: Caller, body: Splitting) -> IdList:
    """Make a document of each of a document's sources."""
    return IdList(ids=collection.split(body.id))


@router.get("/removed", response_model=page_of(docman.DocumentSource))
def removed(collection: Caller, window: Paging) -> object:
    """The removed documents, which their files and hosts do not bring back."""
    return window.of(collection.removed())


@router.post("/bring-back")
def bring_back(collection: Caller, body: Returning) -> IdList:
    """Let removed documents in again. The result lists those that are back already."""
    return IdList(ids=collection.bring_back(body.ids))
