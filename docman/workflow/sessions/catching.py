"""A finished session goes on catching members among the documents that are added."""

import numpy as np

from docman.arrays import Floats, Integers
from docman.stats.border import best_level
from docman.store import sessions
from docman.types.sessions import SessionHit
from docman.workflow.sessions import offering, ranking
from docman.workflow.sessions.handle import Handle
from docman.workflow.sessions.state import SessionState, session_state
from docman.workspace.arguments import check_limit

FOLDS = 3


def caught(session: Handle, limit: int | None) -> list[SessionHit]:
    """The documents added since the session ended that score as high as its members do, best first."""
    check_limit(limit)
    state = session_state(session)
    with session.workspace.database.read() as db:
        ended = sessions.ended_at(db, session.category)
    if ended is None:
        return []
    new = np.flatnonzero(state.unread & (state.snapshot.slots >= ended))
    if not len(new) or not state.relevant.any():
        return []
    margins = _margins(state, new)
    order = np.argsort(-margins, kind="stable")
    order = order[margins[order] >= 0][:limit]
    return offering.as_hits(state, [(int(new[at]), float(margins[at]), "ranked") for at in order])


def _margins(state: SessionState, new: Integers) -> Floats:
    """How far new rows score above the threshold that best tells the earlier members from the rest.

    A model scores its own training documents too high, so the threshold is set by cross-validation.
    """
    folds = np.empty(len(state.read), int)
    members_first = np.argsort(~state.relevant, kind="stable")
    folds[members_first] = np.arange(len(state.read)) % FOLDS  # stratified: each fold gets its share
    is_sole_member = state.relevant & (len(state.members) == 1)  # no model can be trained without it

    scores = np.zeros(len(state.snapshot), np.float32)  # the mean over the folds' models
    held_out_scores = np.zeros(len(state.read), np.float32)
    for fold in range(FOLDS):
        held_out = folds == fold
        fold_scores = ranking.scores(state.trained_on(~held_out | is_sole_member))
        scores += fold_scores / FOLDS
        held_out_scores[held_out] = fold_scores[state.read[held_out]]
    scores[state.read] = held_out_scores

    is_earlier = state.unread.copy()
    is_earlier[new] = False
    is_earlier[state.accepted] = is_earlier[state.read] = True
    is_member = np.isin(np.flatnonzero(is_earlier), np.concatenate([state.members, state.accepted]))
    threshold = best_level(scores[is_earlier], is_member)
    return scores[new] - np.float32(threshold)
