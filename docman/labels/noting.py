"""Write and read notes on documents, and keep those of a session whose category goes."""

from docman.store import Connection, documents, history, notes, sessions
from docman.store.categories import Catalogue
from docman.workspace import Workspace
from docman.workspace.arguments import clean_text


def write(workspace: Workspace, id: str, text: str, session: int | None = None, name: str = "") -> None:
    """Replace a document's own note or, given a session and its name, the note in that."""
    text = clean_text(text, "note")
    with workspace.database.write() as db:
        (key,) = documents.keys_of(db, [id])
        summary = f"{id}: note {'added' if text else 'removed'}{name and f' for {name}'}"
        notes.record(db, history.begin(db, workspace.who, "note", summary), session, key, text)


def own_note(workspace: Workspace, id: str) -> str:
    with workspace.database.read() as db:
        (key,) = documents.keys_of(db, [id])
        return notes.standing(db, None).get(key, "")


def hand_on(db: Connection, who: str, step: int, known: Catalogue, category: int, into: int | None) -> None:
    """Add a category's notes to those of the session that it is merged `into`, or else to the documents' own.

    This is part of the `step` that merges or deletes the category, and is undone with it.
    """
    heir = into if into in {one for _, one in sessions.current(db)} else None
    name, present = known.names[category], notes.standing(db, heir)
    for key, text in notes.standing(db, category).items():
        (id,) = documents.ids_of(db, [key])
        action = history.begin(db, who, "note", f"{id}: note for {name} kept", part_of=step)
        moved = f"{name}: {text}" if heir is None else text
        both = dict.fromkeys(filter(None, [present.get(key), moved]))
        notes.record(db, action, heir, key, " / ".join(both))
