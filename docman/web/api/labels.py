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


class Deciding(About):
    settle: bool = Field(False, description="Overrule other people's labels, and leave no conflict.")
    thread: bool = Field(False, description="Give the answer to every message in these messages' threads.")


class Labeling(Deciding):
    category: str | None = Field(description="Created on first use. null means none of these.")


class Rejecting(Deciding):
    category: str


class Unlabeling(About):
    category: str | None = Field(None, description="Without it, all labels in the group are taken back.")


class OneCategory(Body):
    category: str
    group: str | None = None


class Describing(OneCategory):
    description: str = Field("", description="A few words on what belongs in it. The name alone guides too.")


class Renaming(OneCategory):
    name: str


class Deleting(OneCategory):
    dry_run: bool = Field(False, description="Only count the labels concerned.")


class Merging(Deleting):
    into: str


class Touched(Body):
    """The fields of `CategoryChange`, which the answers add to what was asked."""

    action: int | None
    labeled: int
    rejected: int
    accepted: int


class Renamed(Renaming, Touched):
    pass


class Merged(Merging, Touched):
    pass


class Deleted(Deleting, Touched):
    pass


class Step(Body):
    action: int | None = Field(
        None, strict=True, description="The step's number. Default: the caller's last."
    )


class NewName(Body):
    name: str
    join: bool = Field(False, description="Needed if there are steps under that name already.")


@router.post("/label", response_model=shape_of(docman.Labeled))
def label(collection: Caller, body: Labeling) -> object:
    """Put documents in a category."""
    return as_json(
        collection.label(body.ids, body.category, group=body.group, settle=body.settle, thread=body.thread)
    )


@router.post("/reject", response_model=shape_of(docman.Labeled))
def reject(collection: Caller, body: Rejecting) -> object:
    """Say that documents are not in a category."""
    return as_json(
        collection.reject(body.ids, body.category, group=body.group, settle=body.settle, thread=body.thread)
    )


@router.post("/unlabel")
def unlabel(collection: Caller, body: Unlabeling) -> Count:
    """Take labels back, and count the documents that had any."""
    return Count(count=collection.unlabel(body.ids, body.category, group=body.group))


@router.post("/undo", response_model=shape_of(docman.Action))
def undo(collection: Caller, body: Step | None = None) -> object:
    """Take back one step, whole. Later steps stand."""
    return as_json(collection.undo(body.action if body else None))


@router.post("/redo", response_model=shape_of(docman.Action))
def redo(collection: Caller, body: Step | None = None) -> object:
    """Restore an undone step."""
    return as_json(collection.redo(body.action if body else None))


@router.post("/reviewer/rename", name="rename_caller")
def rename_reviewer(collection: Caller, body: NewName) -> NewName:
    """Put the caller's steps under another name."""
    return NewName(name=collection.rename_reviewer(body.name, join=body.join).who, join=body.join)


@router.get("/labels", response_model=page_of(docman.Label))
def labels(
    collection: Caller,
    window: Paging,
    id: Annotated[list[str] | None, Query()] = None,
    group: str | None = None,
) -> object:
    """The labels that stand, with who gave them."""
    return window.of(collection.labels(id, group=group))


@router.get("/opinions", response_model=page_of(docman.Opinion))
def opinions(
    collection: Caller,
    window: Paging,
    id: Annotated[list[str] | None, Query()] = None,
    group: str | None = None,
) -> object:
    """What each person said, whether or not it stands."""
    return window.of(collection.opinions(id, group=group))


@router.get("/conflicts", response_model=page_of(docman.Disagreement))
def conflicts(collection: Caller, window: Paging, group: str | None = None) -> object:
    """The documents on which people disagree."""
    return window.of(collection.conflicts(group=group))


@router.get("/agreement", response_model=page_of(docman.Agreement))
def agreement(
    collection: Caller, window: Paging, category: str | None = None, group: str | None = None
) -> object:
    """How often each pair of people agreed."""
    return window.of(collection.agreement(category, group=group))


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


@router.post("/categories/describe", response_model=shape_of(docman.Described))
def describe_category(collection: Caller, body: Describing) -> object:
    """Create a category if need be, and sort by its name and description until labels outweigh them."""
    return as_json(collection.describe(body.category, body.description, group=body.group))


@router.post("/categories/rename")
def rename_category(collection: Caller, body: Renaming) -> Renamed:
    change = collection.rename_category(body.category, body.name, group=body.group)
    return Renamed(**body.model_dump(), **as_json(change))


@router.post("/categories/merge")
def merge_category(collection: Caller, body: Merging) -> Merged:
    """Move a category's members to another, and drop it."""
    change = collection.merge_category(body.category, body.into, group=body.group, dry_run=body.dry_run)
    return Merged(**body.model_dump(), **as_json(change))


@router.post("/categories/delete")
def delete_category(collection: Caller, body: Deleting) -> Deleted:
    """Drop a category and its labels. Undo brings both back."""
    change = collection.delete_category(body.category, group=body.group, dry_run=body.dry_run)
    return Deleted(**body.model_dump(), **as_json(change))
