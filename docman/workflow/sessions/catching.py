"""A finished session goes on catching members among the documents that are added."""

import math

import numpy as np

from docman.polar.arrays import Floats, Integers
from docman.stats.border import best_level
from docman.store import sessions
from docman.types.sessions import SessionHit
from docman.workflow.sessions import offering, ranking
from docman.workflow.sessions.handle import Handle
from docman.workflow.sessions.state import SessionState, session_state
from docman.workspace.arguments import check_limit

FOLDS = 3


def caught(session: Handle, limit: int | None) -> list[SessionHit]:
    """The documents added since the end that score like the members, by a model that had not seen those."""
    check_limit(limit)
    state = session_state(session)
    with session.workspace.database.read() as db:
        ended = sessions.ended_at(db, session.category)
    new = np.flatnonzero(state.unread & (state.snapshot.slots >= (math.inf if ended is None else ended)))
    if not len(new) or not state.relevant.any():
        return []
    margins = _margins(state, new)
    order = np.argsort(-margins, kind="stable")[: np.count_nonzero(margins >= 0)][:limit]
    return offering.as_hits(state, [(int(new[at]), float(margins[at]), "ranked") for at in order])


def _margins(state: SessionState, new: Integers) -> Floats:
    """How far new rows score above the level that best tells the earlier members from the rest."""
    folds = np.empty(len(state.read), int)
    folds[np.argsort(~state.relevant, kind="stable")] = np.arange(len(state.read)) % FOLDS
    earlier = state.unread.copy()
    earlier[new] = False
    earlier[state.accepted] = True
    unseen, later = np.zeros(len(earlier), np.float32), np.zeros(len(new), np.float32)
    for fold in range(FOLDS):
        training = (folds != fold) | (state.relevant & (len(state.members) == 1))
        scores = ranking.scores(state.trained_on(training))
        unseen[earlier] += scores[earlier] / FOLDS
        unseen[state.read[folds == fold]] = scores[state.read[folds == fold]]
        later += scores[new] / FOLDS
    earlier[state.read] = True
    members = np.isin(np.flatnonzero(earlier), np.concatenate([state.members, state.accepted]))
    return later - np.float32(best_level(unseen[earlier], members))
