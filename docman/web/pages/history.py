"""Who did what, and the reviewer's name."""

from fastapi import APIRouter, Response

from docman.web.pages.visit import PAGE_LENGTH, Offset, Visiting

router = APIRouter()


@router.get("/history")
def history(visit: Visiting, offset: Offset = 0) -> Response:
    actions = visit.collection.history(PAGE_LENGTH + 1, offset=offset)
    return visit.page(
        "history", actions=actions[:PAGE_LENGTH], offset=offset, more=len(actions) > PAGE_LENGTH
    )


@router.get("/reviewer")
def reviewer(visit: Visiting) -> Response:
    return visit.page("reviewer")


@router.get("/saved")
def saved(visit: Visiting) -> Response:
    """The notice alone, for a note that is saved while its page stays."""
    return visit.page("base")
