"""Isolation sessions: the list, the reading, the answers so far, and the border."""

from typing import Annotated

from fastapi import APIRouter, Query, Response

from docman import Question, Session
from docman.web.callers import NamedSession
from docman.web.leases import Leases
from docman.web.lookahead import Later
from docman.web.pages.rows import rows_by_id, rows_of
from docman.web.pages.visit import PAGE_LENGTH, Offset, Visiting

router = APIRouter()

Cut = Annotated[int | None, Query(ge=0)]

_CURVE_POINTS = 300
_ABOVE_BORDER = 4  # documents shown


@router.get("/sessions")
def sessions(visit: Visiting) -> Response:
    collection = visit.collection
    return visit.first_run() or visit.page(
        "sessions", sessions=collection.sessions(), groups=collection.groups()
    )


@router.get("/session")
def reading(
    visit: Visiting,
    leases: Leases,
    later: Later,
    session: NamedSession,
    id: str | None = None,
    cut: Cut = None,
) -> Response:
    """The next document: the best unread or, given a cut, one of a sample around it."""

    def ask(held: set[str]) -> Question | None:
        return session.question(id, sample=cut is not None, cut=cut, avoid=held)

    question = leases.take((session.group, session.name), visit.collection.who, ask)
    if question and question.reason != "sample":  # an answer to a sample leaves the ranking as it is
        later(session.prepare, question.id)
    note = session.notes().get(question.id, "") if question else ""
    return visit.question_page("session", question, cut=cut, note=note, **_naming(session))


@router.get("/session/progress")
def progress(visit: Visiting, session: NamedSession, cut: Cut = None) -> Response:
    """Apart from the next document, which should not wait for it."""
    status = session.status()
    return visit.page(
        "progress",
        status=status,
        cut=cut,
        border=None if cut is None else session.border(_within(session, cut)),
        curve=_thinned(session.curve()),
        keywords=session.keywords() if status.dry else [],
        **_naming(session),
    )


@router.get("/session/answers")
def answers(visit: Visiting, session: NamedSession, offset: Offset = 0) -> Response:
    every = session.answers()
    shown = every[::-1][offset : offset + PAGE_LENGTH]
    rows = rows_by_id(visit.collection, [answer.id for answer in shown], guesses=False)
    return visit.page(
        "answers",
        answers=list(zip(shown, rows, strict=True)),
        offset=offset,
        total=len(every),
        caught=rows_of(visit.collection, session.caught(PAGE_LENGTH), guesses=False),
        **_naming(session),
    )


@router.get("/session/skipped")
def skipped(visit: Visiting, session: NamedSession, offset: Offset = 0) -> Response:
    every = session.skipped()
    rows = rows_of(visit.collection, every[offset : offset + PAGE_LENGTH], guesses=False)
    return visit.page("skipped", rows=rows, offset=offset, total=len(every), **_naming(session))


@router.get("/session/border")
def border(visit: Visiting, session: NamedSession, cut: Cut = None) -> Response:
    drawn = session.border(cut and _within(session, cut))
    first = max(0, drawn.cut - _ABOVE_BORDER)
    rows = rows_of(visit.collection, session.ranked(PAGE_LENGTH // 2, offset=first), guesses=False)
    return visit.page("border", border=drawn, first=first, rows=rows, **_naming(session))


@router.get("/session/report")
def report(session: NamedSession) -> Response:
    headers = {"content-disposition": 'attachment; filename="session-report.html"'}
    return Response(session.report(), media_type="application/octet-stream", headers=headers)


def _naming(session: Session) -> dict[str, object]:
    """How a page names its session: to people, in addresses, and in forms."""
    name, group = session.name, session.group
    return {
        "name": name,
        "group": group,
        "named": {"name": name, "group": group},
        "numbered": {"category": session.number, "group": group},
    }


def _within(session: Session, cut: int) -> int:
    """The ranked list gets shorter with each answer, while the cut stays in the address."""
    return min(cut, session.status().unread)


def _thinned(curve: list[int]) -> list[tuple[int, int]]:
    """Finds against reads, thinned to what a small chart can show."""
    points = list(enumerate(curve))
    return [*points[: -1 : 1 + len(points) // _CURVE_POINTS], points[-1]]
