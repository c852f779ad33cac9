"""What the pages share."""

from typing import Annotated

from fastapi import Query
from fastapi.responses import HTMLResponse

from docman import Collection
from docman.web.api.shapes import DEEPEST_OFFSET
from docman.web.rendering import templates

PAGE_LENGTH = 20

Offset = Annotated[int, Query(ge=0, le=DEEPEST_OFFSET)]


def page(collection: Collection, template: str, **values: object) -> HTMLResponse:
    return HTMLResponse(templates.get_template(f"{template}.html").render(who=collection.who, **values))


def no_documents(collection: Collection, section: str) -> HTMLResponse | None:
    """The page that says what to do first, if the collection is empty."""
    return (
        None if collection.count() else page(collection, "empty", section=section, folder=collection.folder)
    )
