"""Isolation sessions: the list, the reading, the answers so far, and the border."""

from itertools import accumulate
from typing import Annotated

from fastapi import APIRouter, Query, Response

from docman import Answer, Question, Session
from docman.web.callers import Caller, NamedSession
from docman.web.leases import Leases
from docman.web.pages.common import PAGE_LENGTH, Offset, no_documents, page, question_values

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
    collection: Caller, leases: Leases, session: NamedSession, id: str | None = None, cut: Cut = None
) -> Response:
    """The next document: the best unread or, given a cut, one of a sample around it."""

    def ask(held: set[str]) -> Question | None:
        return session.question(id, sample=cut is not None, cut=cut and _within(session, cut), avoid=held)

    question = leases.take((session.group, session.name), collection.who, ask)
    note = session.notes().get(question.id, "") if question else ""
    return page(
        collection, "session", session=session, cut=cut, note=note, **question_values(collection, question)
    )


@router.get("/session/progress")
def progress(collection: Caller, session: NamedSession, cut: Cut = None) -> Response:
    """Apart from the next document, which should not wait for it."""
    status = session.status()
    return page(
        collection,
        "progress",
        status=status,
        border=None if cut is None else session.border(_within(session, cut)),
        curve=_curve(session.answers()),
        skipped=session.skipped() if status.only_skipped_left else [],
        keywords=session.keywords() if status.dry else [],
    )


@router.get("/session/answers")
def answers(collection: Caller, session: NamedSession, offset: Offset = 0) -> Response:
    latest_first = session.answers()[::-1]
    return page(
        collection,
        "answers",
        session=session,
        answers=latest_first[offset : offset + PAGE_LENGTH],
        offset=offset,
        more=len(latest_first) > offset + PAGE_LENGTH,
        caught=session.caught(PAGE_LENGTH),
    )


@router.get("/session/border")
def border(collection: Caller, session: NamedSession, cut: Cut = None) -> Response:
    drawn = session.border(cut and _within(session, cut))
    first = max(0, drawn.cut - _ABOVE_BORDER)
    hits = session.ranked(PAGE_LENGTH // 2, offset=first)
    return page(collection, "border", session=session, border=drawn, first=first, hits=hits)


@router.get("/session/report")
def report(session: NamedSession) -> Response:
    headers = {"content-disposition": 'attachment; filename="session-report.html"'}
    return Response(session.report(), media_type="application/octet-stream", headers=headers)


def _within(session: Session, cut: int) -> int:
    """The ranked list gets shorter with each answer, while the cut stays in the address."""
    return min(cut, session.status().unread)


def _curve(answers: list[Answer]) -> list[tuple[int, int]]:
    """Finds against reads, thinned to what a small chart can show."""
    points = list(enumerate(accumulate((answer.relevant for answer in answers), initial=0)))
    return [*points[: -1 : 1 + len(points) // _CURVE_POINTS], points[-1]]
