"""The sheet of checks, and accepting a category's suggestions after one."""

from fastapi import APIRouter, Response

from docman import Sheet
from docman.errors import NotEnoughLabelsError
from docman.web import shown
from docman.web.pages.rows import rows_by_id, rows_of
from docman.web.pages.visit import PAGE_LENGTH, Offset, Visiting

router = APIRouter()


@router.get("/checks")
def checks(visit: Visiting, category: str | None = None, group: str | None = None) -> Response:
    """With a category, the checks are drawn from its suggestions, which can be accepted afterwards."""
    collection = visit.collection
    try:
        sheet = collection.checks(category=category, group=group)
        suggested = collection.suggestions(category, group=group, sample=0).ids if category else ()
    except NotEnoughLabelsError:  # the page of an empty sheet says what to do first
        sheet, suggested = Sheet((), would_file=0), ()
    return visit.page(
        "checks",
        group=group,
        category=category,
        categories=collection.categories(group=group),
        sheet=sheet,
        rows=rows_of(collection, sheet.checks, guesses=False),
        suggested=len(suggested),
        drawn_from=shown.remember(category, suggested) if category else None,
    )


@router.get("/accept")
def accept(
    visit: Visiting, category: str, checked: str, group: str | None = None, offset: Offset = 0
) -> Response:
    """The checks may have changed the suggestions. Only those that they were drawn from, `checked`, are offered."""
    collection = visit.collection
    suggestions = collection.suggestions(category, group=group, sample=0)
    covered = set(shown.recall(checked).ids)
    ids = [id for id in suggestions.ids if id in covered]
    return visit.page(
        "accept",
        group=group,
        here={"category": category, "checked": checked, "group": group},
        category=next(one for one in collection.categories(group=group) if one.name == suggestions.category),
        precision=suggestions.precision,
        offered=shown.remember(category, ids),
        rows=rows_by_id(collection, ids[offset : offset + PAGE_LENGTH], guesses=False),
        offset=offset,
        total=len(ids),
    )
