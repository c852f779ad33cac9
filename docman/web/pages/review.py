"""The review queue, and the second look at doubtful labels."""

from fastapi import APIRouter, Response

from docman import DEFAULT_GROUP, Collection, Group, Question
from docman.web.callers import Caller
from docman.web.leases import Leases
from docman.web.pages.common import Offset, no_documents, page, question_values

router = APIRouter()


@router.get("/review")
def review(collection: Caller, leases: Leases, id: str | None = None, group: str | None = None) -> Response:
    if empty := no_documents(collection, "Review"):
        return empty
    question = leases.take(
        group or DEFAULT_GROUP, collection.who, lambda held: collection.question(id, group=group, avoid=held)
    )
    return _ask(collection, group, question)


@router.get("/doubts")
def doubts(collection: Caller, group: str | None = None, offset: Offset = 0) -> Response:
    """`offset` counts the doubts that the reviewer has skipped."""
    left = collection.doubts(offset + 1, group=group)[offset:]
    question = collection.question(left[0], group=group) if left else None
    return _ask(collection, group, question, doubting=True, offset=offset)


def _ask(
    collection: Collection,
    group: str | None,
    question: Question | None,
    doubting: bool = False,
    offset: int = 0,
) -> Response:
    groups = collection.groups()
    return page(
        collection,
        "review",
        group=group,
        groups=groups,
        categories=collection.categories(group=group),
        of_tags=Group(group or "", "tags") in groups,
        doubting=doubting,
        offset=offset,
        **question_values(collection, question),
    )
