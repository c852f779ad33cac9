"""The review queue, predictions, and what can be said of their precision."""

from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import Field

import docman
from docman import as_json
from docman.web.api.labels import About
from docman.web.api.shapes import Body, Count, Id, Paging, page_of, shape_of
from docman.web.callers import Caller

router = APIRouter(tags=["sorting"])


class Text(Body):
    text: str
    title: str = ""
    group: str | None = None


class Accepting(Body):
    category: str
    ids: list[Id] | None = Field(None, description="Without them, all of the category's suggestions.")
    group: str | None = None


class CheckAnswers(Body):
    labels: dict[str, str | None] = Field({}, description="By id, what each is; null is none of these.")
    rejections: dict[str, str] = Field({}, description="By id, what each is not.")
    group: str | None = None


@router.get("/checks", response_model=shape_of(docman.Sheet))
def checks(
    collection: Caller,
    limit: Annotated[int | None, Query(ge=0)] = None,
    category: str | None = None,
    group: str | None = None,
) -> object:
    """The pending spot checks as one sheet. With a category, checks of its suggestions alone."""
    return as_json(collection.checks(limit, category=category, group=group))


@router.post("/checks")
def answer_checks(collection: Caller, body: CheckAnswers) -> Count:
    """Store a sheet's answers as one action."""
    collection.answer_checks(body.labels, body.rejections, group=body.group)
    return Count(count=len(body.labels.keys() | body.rejections.keys()))


@router.get("/queue", response_model=page_of(docman.QueueItem))
def queue(collection: Caller, window: Paging, group: str | None = None) -> object:
    """The questions most worth answering next, given every label so far."""
    return window.of(collection.queue(window.reach, group=group), whole=False)


@router.post("/skip")
def skip(collection: Caller, body: About) -> Count:
    """Send documents to the end of the queue."""
    collection.skip(body.ids, group=body.group)
    return Count(count=len(set(body.ids)))


@router.get("/predictions", response_model=page_of(docman.Prediction))
def predictions(
    collection: Caller,
    window: Paging,
    id: Annotated[list[str] | None, Query()] = None,
    category: str | None = None,
    status: docman.Status | None = None,
    group: str | None = None,
) -> object:
    """Each document's category and status, up to date."""
    found = collection.predictions(
        id, group=group, category=category, status=status, limit=window.limit, offset=window.offset
    )
    return window.page(found, found.total)


@router.post("/classify", response_model=page_of(docman.Prediction))
def classify(collection: Caller, window: Paging, body: Text) -> object:
    """Classify a text without storing it. In a group of tags, there is a prediction for each of its tags."""
    return window.of(collection.predict(body.text, title=body.title, group=body.group))


@router.get("/status", response_model=shape_of(docman.GroupStatus))
def status(collection: Caller, group: str | None = None) -> object:
    """Counts by category, and the precision that the evidence shows."""
    return as_json(collection.status(group=group))


@router.post("/accept")
def accept(collection: Caller, body: Accepting) -> Count:
    """Take suggestions unread, as one action that is no training data."""
    return Count(count=collection.accept(body.category, body.ids, group=body.group))


@router.get("/explain", response_model=shape_of(docman.Explanation))
def explain(
    collection: Caller,
    id: str,
    category: str | None = None,
    against: str | None = None,
    group: str | None = None,
) -> object:
    """Why a document is in one category and not in another."""
    return as_json(collection.explain(id, category, against, group=group))


@router.get("/doubts", response_model=page_of(docman.Doubt))
def doubts(collection: Caller, window: Paging, group: str | None = None) -> object:
    """The labels that the others contradict most."""
    return window.of(collection.doubts(window.reach, group=group), whole=False)
