"""Labels, categories and the history."""

from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import Field

import docman
from docman import as_json
from docman.web.api.shapes import Body, Count, Ids, Paging, page_of, shape_of
from docman.web.callers import Caller

router = APIRouter(tags=["labels"])


class About(Body):
    ids: Ids
    group: str | None = None


class Labeling(About):
    category: str | None = Field(description="Created on first use. null means none of these.")


class Rejecting(About):
    category: str


class Unlabeling(About):
    category: str | None = Field(None, description="Without it, all labels in the group are taken back.")


class OneCategory(Body):
    category: str
    group: str | None = None


class Renaming(OneCategory):
    name: str


class Merging(OneCategory):
    into: str


@router.post("/label", response_model=shape_of(docman.Labeled))
def label(collection: Caller, body: Labeling) -> object:
    """Put documents in a category."""
    return as_json(collection.label(body.ids, body.category, group=body.group))


@router.post("/reject", response_model=shape_of(docman.Labeled))
def reject(collection: Caller, body: Rejecting) -> object:
    """Say that documents are not in a category."""
    return as_json(collection.reject(body.ids, body.category, group=body.group))


@router.post("/unlabel")
def unlabel(collection: Caller, body: Unlabeling) -> Count:
    """Take labels back, and count the documents that had any."""
    return Count(count=collection.unlabel(body.ids, body.category, group=body.group))


@router.post("/undo", response_model=shape_of(docman.Action))
def undo(collection: Caller) -> object:
    """Revert the caller's own last action, whole."""
    return as_json(collection.undo())


@router.get("/labels", response_model=page_of(docman.Label))
def labels(
    collection: Caller,
    window: Paging,
    id: Annotated[list[str] | None, Query()] = None,
    group: str | None = None,
) -> object:
    """The labels that stand, with who gave them."""
    return window.of(collection.labels(id, group=group))


@router.get("/history", response_model=page_of(docman.Action))
def history(collection: Caller, window: Paging) -> object:
    """Everyone's actions, latest first."""
    return window.page(collection.history(window.limit + 1, offset=window.offset))


@router.get("/categories", response_model=page_of(docman.Category))
def categories(collection: Caller, window: Paging, group: str | None = None) -> object:
    return window.of(collection.categories(group=group))


@router.get("/groups", response_model=page_of(docman.Group))
def groups(collection: Caller, window: Paging) -> object:
    return window.of(collection.groups())


@router.post("/categories/rename")
def rename_category(collection: Caller, body: Renaming) -> Renaming:
    collection.rename_category(body.category, body.name, group=body.group)
    return body


@router.post("/categories/merge")
def merge_category(collection: Caller, body: Merging) -> Merging:
    """Move a category's members to another, and drop it."""
    collection.merge_category(body.category, body.into, group=body.group)
    return body


@router.post("/categories/delete")
def delete_category(collection: Caller, body: OneCategory) -> OneCategory:
    """Drop a category and its labels. Undo brings both back."""
    collection.delete_category(body.category, group=body.group)
    return body
