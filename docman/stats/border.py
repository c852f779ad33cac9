"""Where to cut a ranked list, the precision and recall of a cut, and which documents to check next.

Everything is estimated by Monte Carlo, from curves sampled from the posterior of `rank_curves`.
"""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from docman.arrays import Floats, Integers, Mask
from docman.stats.rank_curves import CurvePrior, curve_grid


@dataclass(frozen=True)
class BorderParameters:
    n_curves: int = 2000
    """How many curves are sampled from the posterior."""
    likelihood_weight: float = 0.65
    """Tempers the likelihood. No list follows a curve exactly, so at full weight the intervals are too narrow."""
    check_spread: float = 0.8
    """The ranks to check are log-normal around the cut, with this standard deviation of their logarithm."""
    prior: CurvePrior = field(default_factory=CurvePrior)


DEFAULTS = BorderParameters()


class Quality(NamedTuple):
    """Each holds the posterior median, then the low and the high end of its credible interval."""

    precision: Floats
    recall: Floats


class Cuts:
    """The cuts through a list of `size` documents. A cut of n takes the first n as members.

    `relevant` holds the answers at `ranks`, counted from 0. `found` members are known outside the list, and
    count towards recall.
    """

    def __init__(
        self, size: int, ranks: Integers, relevant: Mask, found: int, parameters: BorderParameters = DEFAULTS
    ) -> None:
        self._size, self._found, self._parameters = size, found, parameters
        self._n_answers = len(ranks)
        self._grid = grid = curve_grid(max(1, size), found, parameters.prior)
        counts = grid.count_answers(ranks, relevant)
        posterior = grid.posterior(counts.weighted(parameters.likelihood_weight))
        sampled = np.random.default_rng(0).choice(len(posterior), parameters.n_curves, p=posterior)
        self._shares = grid.shares[sampled]

        # The F1 of a cut at each bin edge, under each sampled curve: shape (curves, edges).
        members_per_bin = self._shares * grid.bin_widths(0)
        members_above = np.pad(np.cumsum(members_per_bin, axis=1), ((0, 0), (1, 0)))
        true_positives = found + members_above
        predicted_positives = found + grid.edges
        actual_positives = true_positives[:, -1:]
        self._f1 = 2 * true_positives / (predicted_positives + actual_positives)

    def best(self) -> int:
        """The cut with the best expected F1."""
        best_edge = np.argmax(self._f1.mean(axis=0))
        return min(self._size, int(self._grid.edges[best_edge]))

    def quality(self, cut: int, confidence: float) -> Quality:
        members_above = self._simulate_members(0, cut)
        members_below = self._simulate_members(cut, self._size)
        true_positives = self._found + members_above
        precision = members_above / cut if cut else np.ones(1)
        recall = np.where(members_below, true_positives / np.maximum(1, true_positives + members_below), 1)
        levels = [0.5, (1 - confidence) / 2, (1 + confidence) / 2]
        return Quality(np.quantile(precision, levels), np.quantile(recall, levels))

    def ranks_to_check(self, count: int, cut: int | None) -> Integers:
        """Distinct random ranks around a cut. Without one, around each sampled curve's best (Thompson sampling)."""
        random = np.random.default_rng(self._n_answers)  # the same ranks until another answer is given
        tries = self._parameters.n_curves
        centres = self._grid.edges[self._f1.argmax(axis=1)] if cut is None else np.array([cut])
        ranks = (1 + random.choice(centres, tries)) * random.lognormal(
            0, self._parameters.check_spread, tries
        )
        in_list = ranks[ranks < self._size].astype(int)
        top_of_list = range(min(self._size, count))  # makes up the count if too few are distinct
        distinct = list(dict.fromkeys([*in_list, *top_of_list]))
        return np.array(distinct[:count], np.intp)

    def _simulate_members(self, start: int, end: int) -> Integers:
        """The number of members in a range of ranks: one binomial sample for each sampled curve."""
        mean_share = self._shares @ self._grid.bin_widths(start, end) / max(1, end - start)
        return np.random.default_rng(start).binomial(end - start, mean_share.clip(0, 1))


def best_level(scores: Floats, members: Mask) -> float:
    """The score threshold with the best F2, which weighs recall above precision: a miss costs more than a look."""
    order = np.argsort(-scores, kind="stable")
    true_positives = np.cumsum(members[order])
    predicted_positives = np.arange(1, len(order) + 1)
    f2 = 5 * true_positives / (4 * members.sum() + predicted_positives)
    last_taken = np.argmax(f2)
    return float(scores[order[last_taken : last_taken + 2]].mean())  # halfway to the next score
