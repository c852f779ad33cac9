"""Forms of isolation sessions. They name a session by the number of its category."""

from dataclasses import replace

from docman import Collection, Session
from docman.errors import InputError, QueryError
from docman.web.forms import naming
from docman.web.forms.labels import Answer, outcome_of
from docman.web.forms.naming import CategoryFields
from docman.web.forms.submission import Outcome, form


class Start(CategoryFields):
    ids: list[str]  # examples
    query: str | None = None
    description: str | None = None
    within: str | None = None


class Mark(Answer):
    relevant: bool


class Note(CategoryFields):
    id: str
    text: str = ""


class Cut(CategoryFields):
    cut: int


@form("/isolate")
def isolate(collection: Collection, fields: Start) -> Outcome:
    name = naming.chosen(collection, fields)
    query, description = fields.query, fields.description
    if query and not description and _finds_nothing(collection, query) and _is_plain(query):
        query, description = None, query  # a few words, which no one document has all of
    session = collection.isolate(
        name, query=query, like=fields.ids, description=description, within=fields.within, group=fields.group
    )
    remarks = outcome_of(session.opening, None).remarks if session.opening else ()
    text = "" if fields.ids else f"The session “{session.name}” is open."
    return Outcome(text, remarks, path="/session", query={"name": session.name, "group": session.group})


def _finds_nothing(collection: Collection, query: str) -> bool:
    try:
        return not collection.search(query, 0).total
    except QueryError:
        return False  # starting the session explains the fault


def _is_plain(query: str) -> bool:
    return all(word.strip(",.").isalnum() and word not in ("AND", "OR", "NOT") for word in query.split())


@form("/mark")
def mark(collection: Collection, fields: Mark) -> Outcome:
    session = _session(collection, fields)
    labeled = session.mark(fields.documents, fields.relevant, thread=fields.thread)
    return _staying(session, fields, outcome_of(labeled, fields.asked))


@form("/postpone")
def skip(collection: Collection, fields: Answer) -> Outcome:
    session = _session(collection, fields)
    session.skip(fields.documents)
    return _staying(session, fields, Outcome(document=fields.asked))


@form("/note")
def note(collection: Collection, fields: Note) -> Outcome:
    """Without a category, it is the document's own note. A tab may send one twice, which is one step."""
    text = fields.text.strip()
    if fields.category is None:
        if text != collection.note(fields.id):
            collection.set_note(fields.id, text)
        return Outcome()
    session = _session(collection, fields)
    if text != session.notes().get(fields.id, ""):
        session.note(fields.id, text)
    return _staying(session, fields, Outcome())


@form("/finish")
def finish(collection: Collection, fields: CategoryFields) -> Outcome:
    session = _session(collection, fields)
    session.finish()
    return replace(_to_documents(session), text=f"The session “{session.name}” is finished")


@form("/border")
def accept_above(collection: Collection, fields: Cut) -> Outcome:
    if fields.cut < 1:
        raise InputError("Nothing lies above a border at 0. Type how many documents to accept.")
    session = _session(collection, fields)
    session.accept(fields.cut)
    return _to_documents(session)


def _session(collection: Collection, fields: CategoryFields) -> Session:
    return collection.session(naming.existing(collection, fields).name, group=fields.group)


def _staying(session: Session, fields: CategoryFields, outcome: Outcome) -> Outcome:
    """The page's address names the session, which another tab may have renamed."""
    path = fields.back.partition("?")[0]
    if path.startswith("/session"):
        return replace(outcome, query={"name": session.name})
    return replace(outcome, query={"session": session.name}) if path == "/search" else outcome


def _to_documents(session: Session) -> Outcome:
    return Outcome(
        path="/search", query={"category": session.name, "status": "decided", "group": session.group}
    )
