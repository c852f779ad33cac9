"""Makes one document of two, and two of it again.

A document that is *joined into* another is hidden like a removed one, but keeps its content in `joins`
and its place in its file. Its id stands for the other document, which inherits its labels.
"""

from collections.abc import Mapping, Sequence

from docman.importing import writing
from docman.importing.identity import papers
from docman.store import (
    Connection,
    document_writes,
    documents,
    identity_questions,
    inheritance,
    joins,
    sources,
)
from docman.store.document_writes import Entry
from docman.text import encode
from docman.types.identity import DocumentSource
from docman.workspace import Workspace


def join(db: Connection, targets: Mapping[int, int]) -> None:
    """Join each document, and whatever was joined into it, into its target."""
    if targets:
        inheritance.inherit(db, targets)
        joins.add(db, targets, documents.whole(db, targets))
        document_writes.hide(db, list(targets))


def join_papers(db: Connection) -> dict[int, int]:
    """Join the papers that are surely the same, ask about those that may be, and return what was joined."""
    found = papers.duplicates(db)
    join(db, found.same)
    identity_questions.ask(db, found.unsure, "same paper")
    return found.same


def show_remaining_sources(workspace: Workspace, db: Connection) -> None:
    """A document whose file is gone gives way to one that was joined into it and still has a file."""
    successors = sources.successors(db)
    _unhide(workspace, db, list(successors.values()))
    join(db, successors)


def separate(workspace: Workspace, db: Connection, target: int, leaving: Sequence[int]) -> None:
    """Make documents that were joined into `target` documents of their own, with their own labels."""
    everyone = [target, *joins.members(db, [target])]
    inheritance.take_back(db, workspace.who, leaving, everyone)
    _unhide(workspace, db, leaving)


def keep_apart(workspace: Workspace, db: Connection, pairs: Sequence[tuple[int, int]]) -> None:
    """Take over another collection's answers that documents are different, splitting them if need be."""
    for one, other in pairs:
        targets = joins.targets(db, [one, other])
        if (target := targets.get(one, one)) == targets.get(other, other):
            separate(workspace, db, target, list(targets)[:1])
    identity_questions.set_different(db, pairs, True)


def join_unless_apart(db: Connection, pairs: Sequence[tuple[int, int]]) -> None:
    """Take over another collection's joins, except where a person here has said otherwise."""
    apart = set(map(frozenset, identity_questions.different(db)))
    joined = joins.targets(db)
    rows = documents.by_keys(db, (other for _, other in pairs))
    targets = {
        key: target
        for key, target in pairs
        if key not in joined and not rows[target].removed and frozenset((key, target)) not in apart
    }
    join(db, {key: target for key, target in targets.items() if target not in targets})


def _unhide(workspace: Workspace, db: Connection, keys: Sequence[int]) -> None:
    """Put joined documents' content back. One that has none stays removed."""
    contents, rows = joins.contents(db, keys), documents.by_keys(db, keys)
    joins.drop(db, keys)
    if contents:
        entries = [Entry(content, rows[key].content_hash, key) for key, content in contents.items()]
        titles, texts = [one.title for one in contents.values()], [one.text for one in contents.values()]
        writing.write(workspace, entries, encode(titles, texts))


def sources_of(workspace: Workspace, id: str) -> list[DocumentSource]:
    with workspace.database.read() as db:
        (key,) = documents.keys_of(db, [id])
        keys = [key, *joins.members(db, [key])]
        rows, gone = documents.by_keys(db, keys), sources.gone_among(db, keys)
    return [DocumentSource(rows[key].id, rows[key].source, key in gone) for key in keys]
