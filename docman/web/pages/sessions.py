"""Isolation sessions: the list, the reading, the answers so far, and the border."""

from itertools import accumulate
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from docman import Answer
from docman.web.callers import Caller, NamedSession
from docman.web.pages.cards import card_of
from docman.web.pages.common import PAGE_LENGTH, Offset, no_documents, page

router = APIRouter()

Cut = Annotated[int | None, Query(ge=0)]

_CURVE_POINTS = 300
_ABOVE_BORDER = 4  # documents shown


@router.get("/sessions")
def sessions(collection: Caller) -> Response:
    return no_documents(collection, "Sessions") or page(
        collection, "sessions", sessions=collection.sessions(), groups=collection.groups()
    )


@router.get("/session")
def reading(
    request: Request, collection: Caller, session: NamedSession, id: str | None = None, cut: Cut = None
) -> Response:
    """The next document: the best unread or, given a cut, one of a sample around it."""
    border = None if cut is None else session.border(min(cut, session.status().unread))
    if id is None:
        hit = request.app.state.desks.take(
            (session.group, session.name),
            collection.who,
            lambda count: session.sample(count, cut=border.cut) if border else session.next(count),
        )
        id, reason = (hit.id, hit.reason) if hit else (None, None)
    else:
        reason = "picked"
    status = session.status()
    return page(
        collection,
        "session",
        status=status,
        border=border,
        reason=reason,
        card=id and card_of(collection, id, session.passage(id)),
        note=session.notes().get(id or "", ""),
        curve=_curve(session.answers()),
        keywords=session.keywords() if status.dry else [],
    )


@router.get("/session/answers")
def answers(collection: Caller, session: NamedSession, offset: Offset = 0) -> Response:
    latest_first = session.answers()[::-1]
    return page(
        collection,
        "answers",
        status=session.status(),
        answers=latest_first[offset : offset + PAGE_LENGTH],
        offset=offset,
        more=len(latest_first) > offset + PAGE_LENGTH,
        caught=session.caught(PAGE_LENGTH),
    )


@router.get("/session/border")
def border(collection: Caller, session: NamedSession, cut: Cut = None) -> Response:
    status = session.status()
    drawn = session.border(cut and min(cut, status.unread))
    first = max(0, drawn.cut - _ABOVE_BORDER)
    hits = session.ranked(PAGE_LENGTH // 2, offset=first)
    return page(collection, "border", status=status, border=drawn, first=first, hits=hits)


@router.get("/session/report")
def report(session: NamedSession) -> Response:
    headers = {"content-disposition": 'attachment; filename="session-report.html"'}
    return Response(session.report(), media_type="application/octet-stream", headers=headers)


def _curve(answers: list[Answer]) -> list[tuple[int, int]]:
    """Finds against reads, thinned to what a small chart can show."""
    points = list(enumerate(accumulate((answer.relevant for answer in answers), initial=0)))
    return [*points[: -1 : 1 + len(points) // _CURVE_POINTS], points[-1]]
