"""What a session has read and what it has put into its category, within its scope."""

from datetime import datetime
from itertools import accumulate

import numpy as np

from docman.store import documents, notes, sessions
from docman.store.sessions import FirstAnswer
from docman.types.sessions import Answer, SessionDocument
from docman.workflow.sessions.handle import Handle
from docman.workflow.sessions.state import session_state


def answers(session: Handle, *, copies: bool = True) -> list[Answer]:
    """In the order of their first answers: a changed answer keeps its place."""
    in_order = _in_order(session, copies)
    with session.workspace.database.read() as db:
        stored = documents.by_keys(db, (key for key, _, _ in in_order))
        noted = notes.standing(db, session.category)
    return [
        Answer(
            id=stored[key].id,
            title=stored[key].title,
            relevant=relevant,
            reason=first.reason,
            note=noted.get(key, ""),
            who=first.who,
            at=datetime.fromisoformat(first.at),
        )
        for key, relevant, first in in_order
    ]


def curve(session: Handle) -> list[int]:
    return list(accumulate((relevant for _, relevant, _ in _in_order(session, copies=False)), initial=0))


def _in_order(session: Handle, copies: bool) -> list[tuple[int, bool, FirstAnswer]]:
    """Each read document's key, its present answer, and how it was first answered.

    Without `copies`, the exact copy that was answered last stands for all of them.
    """
    state = session_state(session)
    places = np.arange(len(state.read)) if copies else state.latest_of_copies
    listed = places[state.scope.holds[state.read[places]]]
    keys = state.snapshot.keys[state.read[listed]].tolist()
    relevant = dict(zip(keys, state.relevant[listed].tolist(), strict=True))
    merged = [id for id, survivor in state.catalogue.survivors.items() if survivor == session.category]
    with session.workspace.database.read() as db:
        first = sessions.answered(db, session.category, merged)
    in_order = sorted(relevant.keys() & first.keys(), key=first.__getitem__)  # one may be undone by now
    return [(key, relevant[key], first[key]) for key in in_order]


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
        noted = notes.standing(db, session.category)
    return [
        SessionDocument(stored[key].id, stored[key].title, accepted, noted.get(key, ""))
        for keys, accepted in ((found_keys, False), (accepted_keys, True))
        for key in keys
    ]
