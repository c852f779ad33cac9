"""The path of every form: read its fields, make the change, and redirect to a page with a notice."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeVar, get_origin, get_type_hints
from urllib.parse import parse_qs

from fastapi import APIRouter, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.exceptions import RequestValidationError
from fastapi.responses import RedirectResponse
from pydantic import BaseModel, ValidationError
from starlette.datastructures import FormData

from docman import Collection
from docman.errors import NotFoundError
from docman.web import notices
from docman.web.callers import Caller, remember_name
from docman.web.notices import Choice, Notice, Step
from docman.web.rendering import link, sentence

router = APIRouter(prefix="/do")

_MOST_FIELDS = 100_000  # each ticked document is one
_LONGEST_TRAIL = 500


class Fields(BaseModel):
    """A form's fields. An empty one counts as not given."""

    back: str = "/"  # the address of the page that holds the form; the script adds it
    group: str | None = None


@dataclass(frozen=True)
class Outcome:
    """What a form has done, beyond the actions that the collection has recorded."""

    text: str = ""  # in place of the actions' summaries
    remarks: tuple[str, ...] = ()
    document: str | None = None  # that has been answered; the page goes on to the next
    path: str | None = None  # where to go instead of back
    query: Mapping[str, object] = field(default_factory=dict)  # parameters to set in that address
    undone: Step | None = None
    redone: Step | None = None
    reviewer: str | None = None  # the browser's new name


class NameInDoubt(Exception):
    """A typed name differs from a category's in case alone. Nothing is saved until the user has chosen."""

    def __init__(self, typed: str, existing: str) -> None:
        self.typed, self.existing = typed, existing


class OutOfDate(NotFoundError):
    """The form names something that has changed since its page was drawn. `step` can no longer be undone."""

    def __init__(self, message: str, step: tuple[int, ...] | None = None) -> None:
        super().__init__(message)
        self.step = step


Handler = TypeVar("Handler", bound=Callable[[Collection, Any], Outcome])


def form(path: str) -> Callable[[Handler], Handler]:
    """Register a function of the collection and of `fields`, whose annotation says which fields there are."""

    def register(handle: Handler) -> Handler:
        model: type[Fields] = get_type_hints(handle)["fields"]

        async def submit(request: Request, collection: Caller) -> Response:
            sent = await request.form(max_files=0, max_fields=_MOST_FIELDS)
            return await run_in_threadpool(_submit, request, collection, handle, sent, _read(model, sent))

        router.add_api_route(path, submit, methods=["POST"])
        return handle

    return register


def _read(model: type[Fields], sent: FormData) -> Fields:
    values: dict[str, object] = {}
    for name, declared in model.model_fields.items():
        if get_origin(declared.annotation) is list:
            values[name] = sent.getlist(name)
        elif value := sent.get(name):
            values[name] = value
    try:
        return model.model_validate(values)
    except ValidationError as error:
        raise RequestValidationError(error.errors()) from None


def _submit(
    request: Request,
    collection: Collection,
    handle: Callable[[Collection, Any], Outcome],
    sent: FormData,
    fields: Fields,
) -> Response:
    """Input that cannot be used raises, and the page stays with what was typed. A stale page is drawn again."""
    path, query = _own_address(fields.back)
    store = notices.store_of(request)
    trail = (store.get(query.pop("notice", [""])[0]) or Notice()).trail
    reviewer = None
    try:
        with collection.recording() as actions:
            outcome = handle(collection, fields)
    except NameInDoubt as doubt:
        text = f"Not saved yet. There is already “{doubt.existing}”."
        notice = Notice(text, trail, is_problem=True, choices=_choices(request.url.path, sent, doubt))
    except NotFoundError as error:
        if isinstance(error, OutOfDate):
            trail = tuple(step for step in trail if step.actions != error.step)
        text = f"Nothing was changed. {error.without_commands}"
        notice = Notice(text, trail, is_problem=True)
    else:
        notice = _notice(collection, outcome, tuple(actions), trail)
        if outcome.path:
            path, query = outcome.path, {}
        if outcome.document:
            query.pop("id", None)
        query |= outcome.query
        reviewer = outcome.reviewer
    response = RedirectResponse(link(path, **query, notice=store.put(notice)), 303)
    if reviewer:
        remember_name(response, reviewer)
    return response


def _own_address(address: str) -> tuple[str, dict[str, Any]]:
    """The path and the parameters of an address on this site. Any other is taken for the overview."""
    path, _, query = address.partition("?")
    return (path, parse_qs(query)) if re.fullmatch(r"(/[a-z]+)+|/", path) else ("/", {})


def _notice(
    collection: Collection, outcome: Outcome, actions: tuple[int, ...], trail: tuple[Step, ...]
) -> Notice:
    if step := outcome.undone:
        rest = tuple(one for one in trail if one.identity != step.identity)
        return Notice(sentence(f"Undone: {step.summary}"), rest, undone=step)
    if step := outcome.redone:
        return Notice(sentence(f"Redone: {step.summary}"), (*trail, step), is_change=True)
    if not actions and not outcome.document:
        return Notice(" ".join([outcome.text or "That was so already.", *outcome.remarks]), trail)
    summary = outcome.text or "; ".join(collection.action(number).summary for number in actions)
    step = Step(actions, summary, outcome.document)
    text = " ".join([sentence(summary), *outcome.remarks])
    return Notice(text, (*trail[-_LONGEST_TRAIL:], step), is_change=True)


def _choices(address: str, sent: FormData, doubt: NameInDoubt) -> tuple[Choice, ...]:
    fields = tuple((key, str(value)) for key, value in sent.multi_items() if key != "back")
    return (
        Choice(f"Use “{doubt.existing}”", address, (*fields, ("spelling", "existing"))),
        Choice(f"Have “{doubt.typed}” too", address, (*fields, ("spelling", "typed"))),
    )
