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
    """Tempers the likelihood, since no list follows a curve exactly."""
    interval_weight: float = 0.55
    """The same for the ends of intervals, which would else be too narrow. Cuts and medians get worse at this weight."""
    check_spread: float = 0.8
    """The ranks to check are log-normal around the cut, with this standard deviation of their logarithm."""
    prior: CurvePrior = field(default_factory=CurvePrior)


DEFAULTS = BorderParameters()


class Quality(NamedTuple):
    """Each holds the posterior median, then the low and the high end of its credible interval."""

    precision: Floats
    recall: Floats
    missed: Floats  # the number of members below the cut


class Cuts:
    """The cuts through a list of `size` documents. A cut of n takes the first n that are not `accepted` already.

    `relevant` holds the answers at `ranks`, counted from 0. `found` members are known outside the list, and
    count towards recall. The accepted keep their ranks, so that the answers keep theirs.
    """

    def __init__(
        self,
        size: int,
        ranks: Integers,
        relevant: Mask,
        found: int,
        accepted: Mask | None = None,
        parameters: BorderParameters = DEFAULTS,
    ) -> None:
        self._found, self._parameters = found, parameters
        self._n_answers = len(ranks)
        is_accepted = np.zeros(size, bool) if accepted is None else accepted
        self._accepted_ranks, self._open_ranks = np.flatnonzero(is_accepted), np.flatnonzero(~is_accepted)
        self._grid = grid = curve_grid(max(1, size), found, parameters.prior)
        self._counts = grid.count_answers(ranks, relevant)
        self._shares = self._sampled_curves(parameters.likelihood_weight)

        # The F1 of a cut at each bin edge, under each sampled curve: shape (curves, edges).
        self._cuts_at_edges = np.searchsorted(self._open_ranks, grid.edges)
        members_per_bin = self._shares * self._per_bin(self._open_ranks)
        members_above = np.pad(np.cumsum(members_per_bin, axis=1), ((0, 0), (1, 0)))
        members_accepted = self._shares @ self._per_bin(self._accepted_ranks)
        true_positives = found + members_accepted[:, None] + members_above
        predicted_positives = found + len(self._accepted_ranks) + self._cuts_at_edges
        actual_positives = true_positives[:, -1:]
        self._f1 = 2 * true_positives / np.maximum(1e-9, predicted_positives + actual_positives)

    def best(self) -> int:
        """The cut with the best expected F1."""
        return int(self._cuts_at_edges[np.argmax(self._f1.mean(axis=0))])

    def quality(self, cut: int | None, confidence: float) -> Quality:
        """The precision of the documents above a cut or, for None, of the accepted; and the recall with both."""
        cautious = self._sampled_curves(self._parameters.interval_weight)
        medians = np.median(self._simulate_cut(cut, self._shares), axis=1)
        levels = [(1 - confidence) / 2, (1 + confidence) / 2]
        lows, highs = np.quantile(self._simulate_cut(cut, cautious), levels, axis=1)
        return Quality(*np.column_stack([medians, np.minimum(lows, medians), np.maximum(highs, medians)]))

    def _simulate_cut(self, cut: int | None, shares: Floats) -> Floats:
        """(3, curves): a cut's precision, recall and members missed, under each of some curves."""
        above, below = np.split(self._open_ranks, [cut or 0])
        members_above = self._simulate_members(above, shares, seed=0)
        members_accepted = self._simulate_members(self._accepted_ranks, shares, seed=0)
        members_below = self._simulate_members(below, shares, seed=1)
        judged, members = (self._accepted_ranks, members_accepted) if cut is None else (above, members_above)
        precision = members / len(judged) if len(judged) else np.ones(len(shares))
        true_positives = self._found + members_accepted + members_above
        recall = np.where(members_below, true_positives / np.maximum(1, true_positives + members_below), 1)
        return np.array([precision, recall, members_below])

    def ranks_to_check(self, count: int, cut: int | None) -> Integers:
        """Distinct random ranks around a cut. Without one, around each sampled curve's best (Thompson sampling)."""
        random = np.random.default_rng(self._n_answers)  # the same ranks until another answer is given
        tries, size = self._parameters.n_curves, len(self._open_ranks)
        cuts = self._cuts_at_edges[self._f1.argmax(axis=1)] if cut is None else np.array([cut])
        # The spread grows with the depth of the cut in the whole list.
        n_accepted = len(self._accepted_ranks)
        centres = 1 + n_accepted + random.choice(cuts, tries)
        places = centres * random.lognormal(0, self._parameters.check_spread, tries) - n_accepted
        in_list = places[(places >= 0) & (places < size)].astype(int)
        top_of_list = range(min(size, count))  # makes up the count if too few are distinct
        distinct = list(dict.fromkeys([*in_list, *top_of_list]))
        return self._open_ranks[distinct[:count]]

    def _sampled_curves(self, likelihood_weight: float) -> Floats:
        """(curves, bins): the shares of members under curves drawn from the posterior."""
        posterior = self._grid.posterior(self._counts.weighted(likelihood_weight))
        sampled = np.random.default_rng(0).choice(len(posterior), self._parameters.n_curves, p=posterior)
        return self._grid.shares[sampled]

    def _per_bin(self, ranks: Integers) -> Floats:
        """How many of some ascending ranks lie in each bin."""
        return np.diff(np.searchsorted(ranks, self._grid.edges)).astype(np.float32)

    def _simulate_members(self, ranks: Integers, shares: Floats, seed: int) -> Integers:
        """The number of members at some ranks: one binomial sample for each sampled curve."""
        mean_share = shares @ self._per_bin(ranks) / max(1, len(ranks))
        return np.random.default_rng(seed).binomial(len(ranks), mean_share.clip(0, 1))


def best_level(scores: Floats, members: Mask) -> float:
    """The score threshold with the best F2, which weighs recall above precision: a miss costs more than a look."""
    order = np.argsort(-scores, kind="stable")
    true_positives = np.cumsum(members[order])
    predicted_positives = np.arange(1, len(order) + 1)
    f2 = 5 * true_positives / (4 * members.sum() + predicted_positives)
    last_taken = np.argmax(f2)
    return float(scores[order[last_taken : last_taken + 2]].mean())  # halfway to the next score
