"""The one rule for which answers count as evidence, in the queue, sessions, imports and sync alike.

An answer is evidence only if the person could not choose whether to give it. So docman draws the documents,
and the draws count in the order drawn. One that is skipped or passed over counts against the claim until
it is answered. Every other label teaches the model and proves nothing.
"""

import numpy as np

from docman.arrays import Mask

_LEAST_STRETCH = 30  # answers; fewer in a row can come about by picking
_GAP_COST = 9  # answers that must make up for each gap


def reached(answered: Mask, skipped: Mask) -> Mask:
    """Which draws count, of some that are in the order drawn: all up to the last that the person dealt with.

    Those among them that are not answered count against the claim. Later ones may never have been seen.
    """
    dealt_with = np.flatnonzero(answered | skipped)
    return np.asarray(np.arange(len(answered)) <= dealt_with.max(initial=-1))


def complete_stretches(answered: Mask) -> Mask:
    """Which documents, of some that are in order of arrival, lie in a stretch that was answered completely.

    Such a stretch, like a labelled archive or week after week of post, left the person no choice, so it is a
    sample of itself. It may have a rare gap, which counts as a draw that was passed over.
    """
    inside = np.zeros(len(answered), bool)
    edges = np.flatnonzero(np.diff(answered, prepend=False, append=False))
    # Maximal-scoring segments: an answer scores one, and a gap costs `_GAP_COST`.
    marked = score = best = last_end = 0
    for start, end in edges.reshape(-1, 2).tolist():
        score -= _GAP_COST * (start - last_end)
        if score <= max(0, best - _LEAST_STRETCH):
            marked, score, best = start, 0, 0  # a new stretch may begin here
        score, last_end = score + end - start, end
        if score > best:
            best = score
            if best >= _LEAST_STRETCH:
                inside[marked:end], marked = True, end
    return inside
