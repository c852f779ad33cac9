"""Isolation sessions. A session is named in the query, since a name may hold any character."""

from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import Field

import docman
from docman import as_json
from docman.web.api.shapes import Body, Count, Id, Ids, Paging, page_of, shape_of
from docman.web.callers import Caller, NamedSession

router = APIRouter(tags=["sessions"])

Cut = Annotated[int | None, Query(ge=0, description="How many of the ranked list; by default, as proposed.")]


class Start(Body):
    name: str
    query: str | None = None
    like: list[Id] = Field([], description="Examples, which are labelled as members.")
    description: str | None = None
    within: str | None = Field(None, description="A query whose hits alone the session is about; * for all.")
    group: str | None = None


class Skipping(Body):
    ids: Ids


class Marking(Body):
    ids: Ids
    relevant: bool
    thread: bool = Field(False, description="Give the answer to every message in these messages' threads.")


class Note(Body):
    id: Id
    text: str


@router.get("/sessions", response_model=page_of(docman.SessionStatus))
def sessions(collection: Caller, window: Paging) -> object:
    return window.of(collection.sessions())


@router.post("/sessions", response_model=shape_of(docman.SessionStatus))
def isolate(collection: Caller, body: Start) -> object:
    """Start or resume the session of a category."""
    session = collection.isolate(
        body.name,
        query=body.query or None,
        like=body.like,
        description=body.description or None,
        within=body.within or None,
        group=body.group,
    )
    return as_json(session.status())


@router.get("/session", response_model=shape_of(docman.SessionStatus))
def session_status(session: NamedSession) -> object:
    """Counts, what remains, and whether to stop."""
    return as_json(session.status())


@router.get("/session/next", response_model=page_of(docman.SessionHit))
def next_documents(session: NamedSession, window: Paging) -> object:
    """The best unread documents, given every mark so far. One that is passed over counts as missing."""
    return window.of(session.next(window.reach), whole=False)


@router.post("/session/mark", response_model=shape_of(docman.Labeled))
def mark(session: NamedSession, body: Marking) -> object:
    """Say whether documents are in the session's category."""
    return as_json(session.mark(body.ids, body.relevant, thread=body.thread))


@router.post("/session/skip")
def skip_in_session(session: NamedSession, body: Skipping) -> Count:
    """Put documents off until the rest are read."""
    session.skip(body.ids)
    return Count(count=len(set(body.ids)))


@router.post("/session/note")
def note(session: NamedSession, body: Note) -> Count:
    """Keep a note on a document. An empty text removes it."""
    session.note(body.id, body.text)
    return Count(count=1)


@router.get("/session/answers", response_model=page_of(docman.Answer))
def answers(session: NamedSession, window: Paging) -> object:
    """What has been read, in order."""
    return window.of(session.answers())


@router.get("/session/documents", response_model=page_of(docman.SessionDocument))
def session_documents(session: NamedSession, window: Paging) -> object:
    """What the session has put into its category: the finds, then those accepted unread."""
    return window.of(session.documents())


@router.get("/session/skipped", response_model=page_of(docman.SessionHit))
def skipped(session: NamedSession, window: Paging) -> object:
    """The documents that were skipped or passed over, and are still unread."""
    return window.of(session.skipped())


@router.post("/session/finish", response_model=shape_of(docman.SessionStatus))
def finish(session: NamedSession) -> object:
    """Record that the reading is done."""
    session.finish()
    return as_json(session.status())


@router.get("/session/ranked", response_model=page_of(docman.SessionHit))
def ranked(session: NamedSession, window: Paging) -> object:
    """The list that the border cuts: all unread documents, best first."""
    return window.page(session.ranked(window.limit + 1, offset=window.offset))


@router.get("/session/sample", response_model=page_of(docman.SessionHit))
def sample(session: NamedSession, window: Paging, cut: Cut = None) -> object:
    """Documents at random around a cut. Marking them informs the border's estimates."""
    return window.of(session.sample(window.reach, cut=cut), whole=False)


@router.get("/session/border", response_model=shape_of(docman.Border))
def border(session: NamedSession, cut: Cut = None) -> object:
    """The precision and recall of accepting everything above a cut."""
    return as_json(session.border(cut))


@router.post("/session/accept", response_model=shape_of(docman.Border))
def accept_above(session: NamedSession, cut: Cut = None) -> object:
    """Accept everything above a cut and finish, as one step that can be undone."""
    return as_json(session.accept(cut))
