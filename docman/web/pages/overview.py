"""Where the sorting stands: the overview, and one category."""

from fastapi import APIRouter, Response

from docman.errors import NotFoundError
from docman.web.pages import start
from docman.web.pages.next_step import next_step
from docman.web.pages.rows import listed_topics
from docman.web.pages.visit import Visiting

router = APIRouter()

_SHOWN = 5  # actions and doubts
_TOPICS_SHOWN = 9


@router.get("/")
def overview(visit: Visiting, group: str | None = None) -> Response:
    collection = visit.collection
    if not collection.count():
        return start.add_files(visit)
    status = collection.status(group=group)
    return visit.page(
        "overview",
        group=group,
        groups=collection.groups(),
        status=status,
        next_step=next_step(collection, status),
        words=collection.defining_words(group=group),
        actions=collection.history(_SHOWN),
    )


@router.get("/overview/topics")
def topics_left(visit: Visiting, group: str | None = None) -> Response:
    found = visit.collection.topics(unrelated=True, group=group, examples=0)
    listed = listed_topics(visit.collection, found[:_TOPICS_SHOWN])
    return visit.page("topics_left", group=group, topics=listed, count=len(found))


@router.get("/overview/doubts")
def doubtful_labels(visit: Visiting, group: str | None = None) -> Response:
    doubts = visit.collection.doubts(_SHOWN, group=group)
    captions = visit.collection.captions([doubt.id for doubt in doubts], guesses=False)
    return visit.page("doubtful", group=group, doubts=list(zip(doubts, captions, strict=True)))


@router.get("/category")
def category(visit: Visiting, name: str, group: str | None = None) -> Response:
    collection = visit.collection
    categories = collection.categories(group=group)
    if (own := next((one for one in categories if one.name == name), None)) is None:
        raise NotFoundError(f"There is no category “{name}”. It may have been renamed, merged or deleted.")
    status = next(one for one in collection.status(group=group).categories if one.name == name)
    return visit.page(
        "category",
        category=own,
        group=group,
        status=status,
        touched=collection.delete_category(name, group=group, dry_run=True),
        others=[one for one in categories if one is not own],
    )
