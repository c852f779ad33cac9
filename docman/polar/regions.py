"""Find the parts of a collection in which little has been read. Vectors are dense unit rows, or zeros."""

import numpy as np

from docman.polar.arrays import Floats, Integers, largest

NEIGHBOURS = 10
REMOTE_SHARE = 0.25


def remote(candidates: Floats, read: Floats) -> Integers:
    """The places of the candidates that lie farthest from everything read."""
    return largest(_novelty(candidates, read), 1 + int(REMOTE_SHARE * len(candidates)))


def typical(candidates: Floats, read: Floats, count: int) -> Integers:
    """The places of candidates in dense regions, each far from what was read and from the ones before it."""
    likeness = candidates @ candidates.T
    density = np.sort(likeness, axis=1)[:, -NEIGHBOURS:].mean(axis=1).clip(0)
    novelty, chosen = _novelty(candidates, read), np.zeros(min(count, len(candidates)), np.intp)
    for turn in range(len(chosen)):
        merit = density * novelty
        merit[chosen[:turn]] = -np.inf
        chosen[turn] = np.argmax(merit)
        novelty = np.minimum(novelty, 1 - likeness[chosen[turn]])
    return chosen


def _novelty(candidates: Floats, read: Floats) -> Floats:
    """One less the likeness to the nearest read document; zero for a document without words."""
    return np.asarray((1 - (candidates @ read.T).max(axis=1, initial=0)) * candidates.any(axis=1))
