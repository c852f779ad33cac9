"""What a page says about the change that led to it, and which steps its Undo takes back.

A form's reply sends the browser to a page with `notice=KEY` in its address. So a notice belongs to one tab,
and outlasts a reload and Back.
"""

from dataclasses import dataclass

from fastapi import Request

from docman.web.recent import Recent

_NOTICES_KEPT = 5000


@dataclass(frozen=True)
class Step:
    """One change made in a tab. Passing over a doubtful label stores nothing, and so has no `actions`."""

    actions: tuple[int, ...]
    summary: str
    document: str | None = None  # that was asked about; undoing the step shows it again

    @property
    def identity(self) -> tuple[int, ...] | str | None:
        """Steps without actions are told apart by their documents."""
        return self.actions or self.document


@dataclass(frozen=True)
class Choice:
    """A button that sends a form again, with these fields."""

    text: str
    address: str
    fields: tuple[tuple[str, str], ...]


@dataclass(frozen=True)
class Notice:
    text: str = ""
    trail: tuple[Step, ...] = ()  # the tab's steps that stand, oldest first
    is_change: bool = False  # the text is about the last step of the trail
    is_problem: bool = False
    undone: Step | None = None  # the text is about this step, which can be redone
    choices: tuple[Choice, ...] = ()
    was_shown: bool = False  # a change that has just been made need not be looked up again


def new_store() -> Recent[Notice]:
    return Recent(_NOTICES_KEPT)


def store_of(request: Request) -> Recent[Notice]:
    notices: Recent[Notice] = request.app.state.notices
    return notices
