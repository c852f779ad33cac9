"""Undo and redo. Their forms name the step, so a second click or a forgotten tab cannot reach another."""

from collections.abc import Callable, Iterable

from docman import Action, Collection
from docman.errors import InputError
from docman.web.forms.submission import Fields, Outcome, OutOfDate, form
from docman.web.notices import Step


class StepFields(Fields):
    actions: list[int]
    summary: str = ""
    document: str | None = None
    asks: bool = False  # the page puts documents to the reviewer one by one

    @property
    def step(self) -> Step:
        return Step(tuple(self.actions), self.summary, self.document)


@form("/undo")
def undo(collection: Collection, fields: StepFields) -> Outcome:
    _apply(collection.undo, reversed(fields.actions), fields.step)
    return Outcome(undone=fields.step, query={"id": fields.document} if fields.asks else {})


@form("/redo")
def redo(collection: Collection, fields: StepFields) -> Outcome:
    _apply(collection.redo, fields.actions, fields.step)
    return Outcome(redone=fields.step, query={"id": None} if fields.asks else {})


def _apply(change: Callable[[int], Action], actions: Iterable[int], step: Step) -> None:
    try:
        for number in actions:
            change(number)
    except InputError as error:  # as when another tab has done it already
        raise OutOfDate(error.without_commands, step.actions) from None
