"""What the pages share."""

from typing import Annotated

from fastapi import Query
from fastapi.responses import HTMLResponse

from docman import Collection, Question
from docman.web.api.shapes import DEEPEST_OFFSET
from docman.web.pages.excerpts import excerpt_of
from docman.web.rendering import templates

PAGE_LENGTH = 20

Offset = Annotated[int, Query(ge=0, le=DEEPEST_OFFSET)]


def page(collection: Collection, template: str, **values: object) -> HTMLResponse:
    return HTMLResponse(templates.get_template(f"{template}.html").render(who=collection.who, **values))


def question_values(collection: Collection, question: Question | None) -> dict[str, object]:
    """What a template needs to show a question."""
    if question is None:
        return {"question": None}
    return {
        "question": question,
        "document": collection.document(question.id),
        "excerpt": excerpt_of(question.passage),
        "has_original": collection.original(question.id) is not None,
    }


def no_documents(collection: Collection, section: str) -> HTMLResponse | None:
    """The page that says what to do first, if the collection is empty."""
    return (
        None if collection.count() else page(collection, "empty", section=section, folder=collection.folder)
    )
