"""The review queue, and the second look at doubtful labels."""

from dataclasses import dataclass
from typing import Literal

from fastapi import APIRouter, Request, Response

from docman import DEFAULT_GROUP, Collection, Doubt, QueueItem
from docman.web.callers import Caller
from docman.web.pages.cards import card_of
from docman.web.pages.common import Offset, no_documents, page

router = APIRouter()


@dataclass(frozen=True)
class Question:
    """Among tags, the question is whether the document has the first of the candidates."""

    id: str
    kind: Literal["queued", "doubted", "picked"]
    candidates: tuple[str, ...]
    asked: QueueItem | Doubt | None = None


@router.get("/review")
def review(request: Request, collection: Caller, id: str | None = None, group: str | None = None) -> Response:
    if empty := no_documents(collection, "Review"):
        return empty
    item = request.app.state.desks.take(
        group or DEFAULT_GROUP, collection.who, lambda count: collection.queue(count, group=group)
    )
    if id is not None and not (item and item.id == id):
        return _ask(collection, group, _picked(collection, id, group))
    return _ask(collection, group, item and Question(item.id, "queued", item.candidates, item))


@router.get("/doubts")
def doubts(collection: Caller, group: str | None = None, offset: Offset = 0) -> Response:
    """`offset` counts the doubts that the reviewer has skipped."""
    question = None
    for doubt in collection.doubts(offset + 1, group=group)[offset:]:
        question = Question(doubt.id, "doubted", _names(doubt.labeled, doubt.likely), doubt)
    return _ask(collection, group, question, doubting=True, offset=offset)


def _picked(collection: Collection, id: str, group: str | None) -> Question:
    prediction = collection.predictions([id], group=group)[0]
    return Question(id, "picked", _names(prediction.best, prediction.runner_up))


def _names(*names: str | None) -> tuple[str, ...]:
    return tuple(filter(None, names))


def _ask(
    collection: Collection,
    group: str | None,
    question: Question | None,
    doubting: bool = False,
    offset: int = 0,
) -> Response:
    categories, groups = collection.categories(group=group), collection.groups()
    of_tags = any(one.name == group and one.kind == "tags" for one in groups)
    tag = question.candidates[0] if of_tags and question and question.candidates else None
    return page(
        collection,
        "review",
        group=group,
        groups=groups,
        categories=categories,
        question=question,
        of_tags=of_tags,
        tag=tag,
        card=question and card_of(collection, question.id, collection.passage(question.id, tag, group=group)),
        doubting=doubting,
        offset=offset,
    )
