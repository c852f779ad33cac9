"""Find the parts of a collection in which little has been read. Vectors are dense unit rows, or zeros."""

import numpy as np

from docman.arrays import Floats, Integers, largest

DENSITY_NEIGHBOURS = 10  # a document's density is its mean cosine to this many of the nearest
REMOTE_SHARE = 0.25  # of the candidates


def remote(candidates: Floats, read: Floats) -> Integers:
    """The positions of the candidates that lie farthest from everything read."""
    return largest(_distance_from(read, candidates), 1 + int(REMOTE_SHARE * len(candidates)))


def typical(candidates: Floats, read: Floats, count: int) -> Integers:
    """The positions of candidates in dense regions, far from what was read and from one another.

    This is farthest-first traversal, weighted by density so that it passes over outliers.
    """
    cosines = candidates @ candidates.T
    density = np.sort(cosines, axis=1)[:, -DENSITY_NEIGHBOURS:].mean(axis=1).clip(0)
    distance = _distance_from(read, candidates)
    chosen = np.zeros(min(count, len(candidates)), np.intp)
    for turn in range(len(chosen)):
        priority = density * distance
        priority[chosen[:turn]] = -np.inf
        chosen[turn] = np.argmax(priority)
        distance = np.minimum(distance, 1 - cosines[chosen[turn]])
    return chosen


def _distance_from(read: Floats, candidates: Floats) -> Floats:
    """Each candidate's cosine distance to the nearest read document; zero for one without words."""
    nearest = (candidates @ read.T).max(axis=1, initial=0)
    has_words = candidates.any(axis=1)
    return np.asarray((1 - nearest) * has_words)
