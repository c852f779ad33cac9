"""Start or find a session, and record what the user says in it. None of this needs the vectors."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from docman.errors import InputError, NotFoundError
from docman.labels import asking, labeling, noting
from docman.store import Connection, categories, documents, history, notes, offers, revisions, sessions
from docman.store.categories import Catalogue
from docman.store.offers import Offer
from docman.types.documents import Hits
from docman.types.labels import DEFAULT_GROUP, Labeled, Verdict
from docman.workspace import Workspace
from docman.workspace.arguments import clean_text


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
    within: str | None,
) -> tuple[Handle, Labeled]:
    """Start or resume a session. Nothing is stored unless all that was given can be used."""
    name, description = categories.clean_name(name), clean_text(description or "", "description")
    if query is not None and not _has_hits(workspace, query):
        raise InputError(
            f"No document matches {query!r}. Join its words with OR, or give them as a description."
        )
    if description and not any(map(str.isalnum, description)):
        raise InputError("The description has no words. Say in a sentence what you are looking for.")
    within = None if within is None else clean_text(within, "scope")
    scope_hits, slots = _checked_scope(workspace, name, group, query, within)

    with workspace.database.write() as db:
        before = categories.catalogue(db, categories.ensure_group(db, group or DEFAULT_GROUP))
        category = categories.ensure_pinned(db, before.group, name)
        sessions.ensure(db, category)
        for kind, text in (("within", within), ("query", query), ("description", description)):
            if text:
                sessions.add_query(db, category, kind, text, even_if_same=bool(scope_hits))
        in_scope = (Offer(key, sessions.IN_SCOPE, details={offers.SLOTS: slots}) for key in scope_hits)
        offers.record(db, before.group.id, category, in_scope)
        labeled = labeling.decide(workspace, like, "is", name, group)
    created = category not in before.names
    similar = categories.nearly_same(name, before.names.values()) if created else None
    opening = replace(labeled, category=name, created=created, similar_name=similar)
    return Handle(workspace, before.group.name, category), opening


def _has_hits(workspace: Workspace, query: str) -> bool:
    from docman.workflow.finding import searching  # Whoosh loads only for a query

    return searching.search(workspace, query, 0).total > 0


def _checked_scope(
    workspace: Workspace, name: str, group: str | None, query: str | None, within: str | None
) -> tuple[list[int], int]:
    """The keys to record for a scope that would shift with the answers, and the slots given out so far."""
    if query is None and within is None:
        return [], 0
    from docman.workflow.finding import searching
    from docman.workflow.sessions import scope

    resumed = [one for one in _named(workspace, name) if one.group == (group or DEFAULT_GROUP)]
    with workspace.database.read() as db:
        slots = revisions.latest(db).slots
        earlier = {one.kind: one.text for old in resumed for one in sessions.queries_of(db, old.category)}
    if within is not None and not _has_hits(workspace, within):
        raise InputError(f"No document lies within {within!r}. Try it as a search, and widen it.")
    wanted = scope.query_of(workspace, within or earlier.get("within"), query or earlier.get("query"))
    if wanted is None:
        return [], slots
    if not _has_hits(workspace, wanted):
        raise InputError(
            f"No document lies within {wanted!r}: the scope, and the filters of the starting query. "
            "Widen one of them; the scope * is the whole collection."
        )
    is_shifting = searching.depends_on_labels(workspace, wanted)
    return searching.matching_keys(workspace, wanted) if is_shifting else [], slots


def existing(workspace: Workspace) -> list[Handle]:
    with workspace.database.read() as db:
        return [Handle(workspace, group, category) for group, category in sessions.current(db)]


def find(workspace: Workspace, name: str, group: str | None) -> Handle:
    """Without a group: the default group's session of that name, or else the only one elsewhere."""
    named = _named(workspace, name)
    if exact := [session for session in named if session.group == (group or DEFAULT_GROUP)]:
        return exact[0]
    if group is None and len(named) == 1:
        return named[0]
    if group is None and named:
        groups = ", ".join(session.group for session in named)
        raise InputError(f"Several groups have a session {name!r}. Name one of them: {groups}.")
    with workspace.database.read() as db:
        known = labeling.catalogue_of(db, group)
    known.id_of(name)  # which explains it if there is no such category
    raise NotFoundError(f"The category {name!r} has no session.", in_terminal="`docman isolate` starts one.")


def _named(workspace: Workspace, name: str) -> list[Handle]:
    with workspace.database.read() as db:
        return [one for one in existing(workspace) if one.catalogue(db).find(name) == one.category]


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
    with session.workspace.database.write():
        noting.write(session.workspace, id, text, session.category, name_of(session))


def notes_by_id(session: Handle) -> dict[str, str]:
    with session.workspace.database.read() as db:
        found = notes.standing(db, session.category)
        return dict(zip(documents.ids_of(db, list(found)), found.values(), strict=True))


def search(session: Handle, query: str, limit: int | None, offset: int) -> Hits:
    from docman.workflow.finding import searching  # Whoosh loads only for a query

    hits = searching.search(session.workspace, query, limit, offset)
    with session.workspace.database.write() as db:
        sessions.add_query(db, session.category, "search", clean_text(query, "query"))
    return hits


def finish(session: Handle) -> None:
    with session.workspace.database.write() as db:
        action = history.begin(db, session.workspace.who, "finish", f"session {name_of(session)} finished")
        sessions.end(db, action, session.category, revisions.latest(db).slots)
