"""What a session has read and what it has put into its category, within its scope."""

from datetime import datetime

import numpy as np

from docman.store import documents, sessions
from docman.types.sessions import Answer, SessionDocument
from docman.workflow.sessions.handle import Handle
from docman.workflow.sessions.state import session_state


def answers(session: Handle) -> list[Answer]:
    """In the order of their first answers: a changed answer keeps its place. Exact copies are all listed."""
    state = session_state(session)
    in_scope = state.scope.holds[state.read]
    keys = state.snapshot.keys[state.read[in_scope]].tolist()
    relevant = dict(zip(keys, state.relevant[in_scope].tolist(), strict=True))
    merged = [id for id, survivor in state.catalogue.survivors.items() if survivor == session.category]
    with session.workspace.database.read() as db:
        first = sessions.answered(db, session.category, merged)
        stored, notes = documents.by_keys(db, keys), sessions.notes_of(db, session.category)
    in_order = sorted(relevant.keys() & first.keys(), key=first.__getitem__)  # one may be undone by now
    return [
        Answer(
            id=stored[key].id,
            title=stored[key].title,
            relevant=relevant[key],
            reason=first[key].reason,
            note=notes.get(key, ""),
            who=first[key].who,
            at=datetime.fromisoformat(first[key].at),
        )
        for key in in_order
    ]


def members(session: Handle) -> list[SessionDocument]:
    """The finds in the order of their latest answers, then the accepted. One document stands for its exact copies."""
    state = session_state(session)
    snapshot = state.snapshot
    answered, relevant = state.distinct_answers
    finds = state.members[np.isin(snapshot.original[state.members], answered[relevant])]
    _, firsts = np.unique(snapshot.original[finds], return_index=True)
    found_keys = snapshot.keys[finds[np.sort(firsts)]].tolist()
    accepted_keys = snapshot.keys[state.scope.shown_as[state.accepted]].tolist()
    with session.workspace.database.read() as db:
        stored = documents.by_keys(db, found_keys + accepted_keys)
        notes = sessions.notes_of(db, session.category)
    return [
        SessionDocument(stored[key].id, stored[key].title, accepted, notes.get(key, ""))
        for keys, accepted in ((found_keys, False), (accepted_keys, True))
        for key in keys
    ]
