"""Where to cut a ranked list, what the cut is worth, and which documents to check next."""

from typing import NamedTuple

import numpy as np

from docman.polar.arrays import Floats, Integers, Mask
from docman.stats.rank_curves import Tally, curves_for

DRAWS = 2000
ANSWER_WEIGHT = 0.65  # no list follows a curve exactly; at full weight the intervals were too narrow
SAMPLING_SPREAD = 0.8  # of the logarithm of a sample's rank, around the cut


class Quality(NamedTuple):
    """Each is an estimate, then the low and the high end of its interval."""

    precision: Floats
    recall: Floats


class Cuts:
    """The cuts through a list of `size` documents, judged by the answers at some ranks, counted from 0.

    `found` members have been read already, and count towards recall.
    """

    def __init__(self, size: int, ranks: Integers, relevant: Mask, found: int) -> None:
        self._size, self._found, self._seed = size, found, len(ranks)
        self._curves = curves = curves_for(max(1, size), found)
        members, others = curves.tally(ranks, relevant)
        chances = curves.chances(Tally(ANSWER_WEIGHT * members, ANSWER_WEIGHT * others))
        self._shares = curves.shares[np.random.default_rng(0).choice(len(chances), DRAWS, p=chances)]
        above = np.pad(np.cumsum(self._shares * curves.widths(0), axis=1), ((0, 0), (1, 0)))
        self._f1 = 2 * (found + above) / (2 * found + curves.edges + above[:, -1:])  # (draws, edges)

    def best(self) -> int:
        """The cut with the best expected F1."""
        return min(self._size, int(self._curves.edges[np.argmax(self._f1.mean(axis=0))]))

    def quality(self, cut: int, confidence: float) -> Quality:
        above, below = self._members(0, cut), self._members(cut, self._size)
        levels, taken = [0.5, (1 - confidence) / 2, (1 + confidence) / 2], self._found + above
        return Quality(
            np.quantile(above / cut if cut else [1.0], levels),
            np.quantile(np.where(below, taken / np.maximum(1, taken + below), 1), levels),
        )

    def ranks_to_check(self, count: int, cut: int | None) -> Integers:
        """Distinct ranks at random around a cut or, without one, around wherever the best cut may be."""
        random = np.random.default_rng(self._seed)
        centres = self._curves.edges[self._f1.argmax(axis=1)] if cut is None else np.array([cut])
        wanted = (1 + random.choice(centres, DRAWS)) * random.lognormal(0, SAMPLING_SPREAD, DRAWS)
        ranks = dict.fromkeys([*wanted[wanted < self._size].astype(int), *range(min(self._size, count))])
        return np.array(list(ranks)[:count], np.intp)

    def _members(self, start: int, end: int) -> Integers:
        """How many lie in a range of ranks, once for each curve drawn."""
        share = self._shares @ self._curves.widths(start, end) / max(1, end - start)
        return np.random.default_rng(start).binomial(end - start, share.clip(0, 1))


def best_level(scores: Floats, members: Mask) -> float:
    """The score that best divides known members from the rest, by F2: a miss costs more than a look."""
    order = np.argsort(-scores, kind="stable")
    last = np.argmax(np.cumsum(members[order]) / (4 * members.sum() + np.arange(1, len(order) + 1)))
    return float(scores[order[last : last + 2]].mean())
