"""A finished session goes on catching members among the documents that are added."""

import math

import numpy as np

from docman.polar.arrays import Floats, Integers
from docman.polar.border import best_level
from docman.store import sessions
from docman.types.sessions import SessionHit
from docman.workflow.arguments import check_limit
from docman.workflow.sessions import offering, ranking
from docman.workflow.sessions.handle import Handle
from docman.workflow.sessions.standing import Standing, standing

FOLDS = 3


def caught(session: Handle, limit: int | None) -> list[SessionHit]:
    """The documents added since the end that score like the members, by a model that had not seen those."""
    check_limit(limit)
    now = standing(session)
    with session.workspace.database.read() as db:
        ended = sessions.ended_at(db, session.category)
    new = np.flatnonzero(now.unread & (now.snapshot.slots >= (math.inf if ended is None else ended)))
    if not len(new) or not now.relevant.any():
        return []
    margins = _margins(now, new)
    order = np.argsort(-margins, kind="stable")[: np.count_nonzero(margins >= 0)][:limit]
    return offering.as_hits(now, [(int(new[at]), float(margins[at]), "ranked") for at in order])


def _margins(now: Standing, new: Integers) -> Floats:
    """How far new rows score above the level that best tells the earlier members from the rest."""
    folds = np.empty(len(now.read), int)
    folds[np.argsort(~now.relevant, kind="stable")] = np.arange(len(now.read)) % FOLDS
    earlier = now.unread.copy()
    earlier[new] = False
    earlier[now.accepted] = True
    unseen, later = np.zeros(len(earlier), np.float32), np.zeros(len(new), np.float32)
    for fold in range(FOLDS):
        training = (folds != fold) | (now.relevant & (len(now.members) == 1))
        scores = ranking.scores(now.trained_on(training))
        unseen[earlier] += scores[earlier] / FOLDS
        unseen[now.read[folds == fold]] = scores[now.read[folds == fold]]
        later += scores[new] / FOLDS
    earlier[now.read] = True
    members = np.isin(np.flatnonzero(earlier), np.concatenate([now.members, now.accepted]))
    return later - np.float32(best_level(unseen[earlier], members))
