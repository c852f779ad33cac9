"""Where to cut a ranked list, what the cut is worth, and which documents to check next."""

from typing import NamedTuple

import numpy as np

from docman.polar.arrays import Floats, Integers, Mask
from docman.polar.curve import Curves

DRAWS = 2000
SAMPLING_SPREAD = 0.8  # of the logarithm of a sample's rank, around the cut


class Quality(NamedTuple):
    """Each is an estimate, then the low and the high end of its interval."""

    precision: Floats
    recall: Floats


def best_cut(curves: Curves, found: int) -> int:
    """The cut with the best expected F1, counting the `found` members that were read already."""
    cuts = _best_cuts(curves, found)
    return int(curves.edges[np.argmax(cuts.mean(axis=0))])


def quality(curves: Curves, cut: int, found: int, confidence: float) -> Quality:
    random, size = np.random.default_rng(0), int(curves.edges[-1])
    drawn = _drawn(curves)
    expected = drawn.members_before(cut)
    rest = drawn.members_before(size) - expected
    above = random.binomial(cut, (expected / max(1, cut)).clip(0, 1))
    below = random.binomial(size - cut, (rest / max(1, size - cut)).clip(0, 1))
    levels = [0.5, (1 - confidence) / 2, (1 + confidence) / 2]
    return Quality(
        np.quantile(above / cut if cut else [1.0], levels),
        np.quantile((found + above) / np.maximum(1, found + above + below), levels),
    )


def ranks_to_check(curves: Curves, found: int, cut: int | None, count: int, seed: int) -> Integers:
    """Distinct ranks at random around a cut or, without one, around the places where the best cut may be."""
    random, size = np.random.default_rng(seed), int(curves.edges[-1])
    centres = curves.edges[_best_cuts(curves, found).argmax(axis=1)] if cut is None else np.array([cut])
    wanted = (1 + random.choice(centres, DRAWS)) * random.lognormal(0, SAMPLING_SPREAD, DRAWS)
    ranks = list(dict.fromkeys(wanted[wanted < size].astype(int).tolist()))[:count]
    spare = np.setdiff1d(np.arange(min(size, 2 * count)), ranks)
    return np.concatenate([ranks, spare])[:count].astype(np.intp)


def best_level(scores: Floats, members: Mask) -> float:
    """The score that best divides known members from the rest, by F2: a miss costs more than a look."""
    order = np.argsort(-scores, kind="stable")
    last = np.argmax(np.cumsum(members[order]) / (4 * members.sum() + np.arange(1, len(order) + 1)))
    return float(scores[order[last : last + 2]].mean())


def _drawn(curves: Curves) -> Curves:
    chosen = np.random.default_rng(0).choice(len(curves.chances), DRAWS, p=curves.chances)
    return Curves(curves.edges, curves.shares[chosen], np.full(DRAWS, 1 / DRAWS))


def _best_cuts(curves: Curves, found: int) -> Floats:
    """(draws, edges): the F1 of a cut at each edge, for curves drawn by their chances."""
    members = np.pad(np.cumsum(_drawn(curves).shares * np.diff(curves.edges), axis=1), ((0, 0), (1, 0)))
    return np.asarray(2 * (found + members) / (2 * found + curves.edges + members[:, -1:]))
