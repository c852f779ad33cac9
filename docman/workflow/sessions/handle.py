"""Start or find a session, and record what the user says in it. None of this needs the vectors."""

from collections.abc import Iterable
from typing import NamedTuple

from docman.errors import InputError, NotFoundError
from docman.labels import asking, labeling
from docman.store import Connection, categories, documents, history, revisions, sessions
from docman.store.categories import Catalogue
from docman.types.documents import Hits
from docman.types.labels import DEFAULT_GROUP, Labeled, Verdict
from docman.workspace import Workspace

LONGEST_TEXT = 100_000  # characters of a note or a description


class Handle(NamedTuple):
    """Names a session. It follows its category through a renaming."""

    workspace: Workspace
    group: str
    category: int

    def catalogue(self, db: Connection) -> Catalogue:
        return self.checked(categories.catalogue(db, categories.get_group(db, self.group)))

    def checked(self, known: Catalogue) -> Catalogue:
        if self.category not in known.names:
            raise NotFoundError(
                "This session's category has been deleted or merged into another. "
                "Undo that, or isolate a category by its name."
            )
        return known


def start(
    workspace: Workspace,
    name: str,
    group: str | None,
    query: str | None,
    like: Iterable[str],
    description: str | None,
) -> tuple[Handle, Labeled]:
    """Start or resume a session. Nothing is stored unless all that was given can be used."""
    name, description = categories.clean_name(name), _cleaned(description or "", "description")
    if query is not None:
        from docman.workflow.finding import searching  # Whoosh loads only for a query

        if not searching.search(workspace, query, 0).total:
            raise InputError(
                f"No document matches {query!r}. Join its words with OR, or give them as a description."
            )
    if description:
        from docman.workspace.rows import tokens_of  # and SciPy only for a description

        if not tokens_of(workspace, [""], [description]).any():
            raise InputError("No document has any word of the description. Use the documents' own words.")
    with workspace.database.write() as db:
        before = categories.catalogue(db, categories.ensure_group(db, group or DEFAULT_GROUP))
        category = categories.ensure_pinned(db, before.group, name)
        sessions.ensure(db, category)
        for kind, text in (("query", query), ("description", description)):
            if text:
                sessions.add_query(db, category, kind, text)
        labeled = labeling.decide(workspace, like, "is", name, group)
    created = category not in before.names
    similar = categories.nearly_same(name, before.names.values()) if created else None
    opening = Labeled(labeled.ids, name, created, similar, labeled.replaced)
    return Handle(workspace, before.group.name, category), opening


def existing(workspace: Workspace) -> list[Handle]:
    with workspace.database.read() as db:
        return [Handle(workspace, group, category) for group, category in sessions.current(db)]


def find(workspace: Workspace, name: str, group: str | None) -> Handle:
    with workspace.database.read() as db:
        known = categories.catalogue(db, categories.get_group(db, group or DEFAULT_GROUP))
        handle = Handle(workspace, known.group.name, known.id_of(name))
        if handle not in existing(workspace):
            raise NotFoundError(f"The category {name!r} has no session. `docman isolate` starts one.")
    return handle


def name_of(session: Handle) -> str:
    with session.workspace.database.read() as db:
        return session.catalogue(db).names[session.category]


def mark(session: Handle, ids: Iterable[str], relevant: bool) -> Labeled:
    if relevant not in (True, False):
        raise InputError(f"A mark is True or False, not {relevant!r:.40}. To pass a document over, skip it.")
    with session.workspace.database.write():
        verdict: Verdict = "is" if relevant else "is not"
        return labeling.decide(
            session.workspace, ids, verdict, name_of(session), session.group, in_session=True
        )


def skip(session: Handle, ids: Iterable[str]) -> None:
    with session.workspace.database.write() as db:
        asking.skip(session.workspace, ids, session.catalogue(db).group.name, session.category)


def note(session: Handle, id: str, text: str) -> None:
    text = _cleaned(text, "note")
    with session.workspace.database.write() as db:
        (key,) = documents.keys_of(db, [id])
        summary = f"{id}: note {'added' if text else 'removed'} for {name_of(session)}"
        action = history.begin(db, session.workspace.who, "note", summary)
        sessions.add_note(db, action, session.category, key, text)


def notes(session: Handle) -> dict[str, str]:
    with session.workspace.database.read() as db:
        found = sessions.notes_of(db, session.category)
        return dict(zip(documents.ids_of(db, list(found)), found.values(), strict=True))


def search(session: Handle, query: str, limit: int | None, offset: int) -> Hits:
    from docman.workflow.finding import searching  # Whoosh loads only for a query

    hits = searching.search(session.workspace, query, limit, offset)
    with session.workspace.database.write() as db:
        sessions.add_query(db, session.category, "search", _cleaned(query, "query"))
    return hits


def finish(session: Handle) -> None:
    with session.workspace.database.write() as db:
        action = history.begin(db, session.workspace.who, "finish", f"session {name_of(session)} finished")
        sessions.end(db, action, session.category, revisions.latest(db).slots)


def _cleaned(text: str, what: str) -> str:
    if len(text) > LONGEST_TEXT:
        raise InputError(f"The {what} has {len(text):,} characters. Shorten it to {LONGEST_TEXT:,}.")
    return text.encode(errors="replace").decode().strip()
