"""What every page is drawn from: the reviewer's view of the collection, and the notice that the address names."""

from dataclasses import dataclass, replace
from typing import Annotated

from fastapi import Depends, Query, Request
from fastapi.responses import HTMLResponse, RedirectResponse

from docman import Collection, Question
from docman.web import notices
from docman.web.api.shapes import DEEPEST_OFFSET
from docman.web.callers import Caller
from docman.web.notices import Notice, Step
from docman.web.pages.excerpts import excerpt_of
from docman.web.rendering import templates

PAGE_LENGTH = 20

_COPIES_SHOWN = 50

Offset = Annotated[int, Query(ge=0, le=DEEPEST_OFFSET)]


@dataclass(frozen=True)
class Visit:
    collection: Collection
    notice: Notice

    @property
    def last_step(self) -> Step | None:
        """What this tab did last."""
        return next(reversed(self.notice.trail), None)

    def page(self, template: str, **values: object) -> HTMLResponse:
        page = templates.get_template(f"{template}.html")
        return HTMLResponse(page.render(who=self.collection.who, notice=self.notice, **values))

    def question_page(self, template: str, question: Question | None, **values: object) -> HTMLResponse:
        """A page that asks about one document, or says that none is left."""
        if question:
            copies = question.copies[:_COPIES_SHOWN]
            captions = self.collection.captions([copy.id for copy in copies], guesses=False) if copies else []
            values |= {
                "document": self.collection.document(question.id),
                "copies": list(zip(copies, captions, strict=True)),
                "excerpt": excerpt_of(question.passage),
                "has_original": self.collection.original(question.id) is not None,
                "has_picture": bool(self.collection.pictured([question.id])),
            }
        return self.page(template, question=question, **values)

    def first_run(self) -> RedirectResponse | None:
        """While the collection is empty, every page leads to the one that takes files."""
        return None if self.collection.count() else RedirectResponse("/add", 303)


def _visit(request: Request, collection: Caller, notice: str = "") -> Visit:
    store = notices.store_of(request)
    if (stored := store.get(notice)) is None:
        return Visit(collection, Notice())
    if stored.was_shown or not stored.is_change:
        return Visit(collection, _up_to_date(collection, stored))
    store.put(replace(stored, was_shown=True), notice)
    return Visit(collection, stored)


def _up_to_date(collection: Collection, notice: Notice) -> Notice:
    """A notice must not offer to undo or redo what has been undone or redone elsewhere."""

    def is_undone(step: Step) -> bool:
        return any(collection.action(number).undone for number in step.actions[:1])

    while notice.trail and is_undone(notice.trail[-1]):
        rest = notice.trail[:-1]
        notice = Notice(trail=rest) if notice.is_change else replace(notice, trail=rest)
    if notice.undone and notice.undone.actions and not is_undone(notice.undone):
        return Notice(trail=notice.trail)
    return notice


Visiting = Annotated[Visit, Depends(_visit)]
