"""Where the sorting stands: the overview, one category, the history, and the reviewer's name."""

from contextlib import suppress

from fastapi import APIRouter, Response

from docman import Collection
from docman.errors import NotEnoughLabelsError, NotFoundError
from docman.web.api.shapes import Body
from docman.web.callers import Caller, remember_name
from docman.web.pages.common import PAGE_LENGTH, Offset, no_documents, page

router = APIRouter()

_SHOWN = 5  # actions and doubts
_TOPICS_SHOWN = 9


class Reviewer(Body):
    name: str


@router.get("/")
def overview(collection: Caller, group: str | None = None) -> Response:
    return no_documents(collection, "Overview") or page(
        collection,
        "overview",
        group=group,
        groups=collection.groups(),
        status=collection.status(group=group),
        words=collection.defining_words(group=group),
        **_history(collection, _SHOWN, 0),
    )


@router.get("/overview/topics")
def topics_left(collection: Caller, group: str | None = None) -> Response:
    topics = collection.topics(unrelated=True, group=group, examples=0)
    return page(collection, "topics_left", group=group, topics=topics[:_TOPICS_SHOWN], count=len(topics))


@router.get("/overview/doubts")
def doubtful_labels(collection: Caller, group: str | None = None) -> Response:
    return page(collection, "doubtful", group=group, doubts=collection.doubts(_SHOWN, group=group))


@router.get("/category")
def category(collection: Caller, name: str, group: str | None = None) -> Response:
    try:
        suggestions = collection.suggestions(name, group=group)
    except NotEnoughLabelsError:
        suggestions = None
    categories = collection.categories(group=group)
    return page(
        collection, "category", name=name, group=group, suggestions=suggestions, categories=categories
    )


@router.get("/history")
def history(collection: Caller, offset: Offset = 0) -> Response:
    return page(collection, "history", offset=offset, **_history(collection, PAGE_LENGTH, offset))


@router.get("/reviewer")
def reviewer(collection: Caller) -> Response:
    return page(collection, "reviewer")


@router.post("/reviewer")
def rename_reviewer(collection: Caller, response: Response, body: Reviewer) -> Reviewer:
    name = collection.acting_as(body.name).who
    remember_name(response, name)
    return Reviewer(name=name)


def _history(collection: Collection, length: int, offset: int) -> dict[str, object]:
    """A page of actions, the document that each is about, and the action that the caller's undo would revert."""
    latest = collection.history(offset + length + 1)
    shown, about = latest[offset:][:length], {}
    for action in shown:
        if len(action.ids) == 1:
            with suppress(NotFoundError):  # it has been removed since
                about[action.number] = collection.document(action.ids[0])
    undoable = next((one for one in latest if one.who == collection.who and not one.undone), None)
    return {"actions": shown, "about": about, "undoable": undoable, "more": len(latest) > offset + length}
