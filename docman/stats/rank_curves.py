"""A Bayesian model of how the share of members falls along a ranked list.

A *rank curve* gives the probability that the document at each rank is a member. It is a log-logistic decay,
`plateau / (1 + (rank / midpoint) ** steepness)`, on top of a flat floor. The floor stands for *hidden* members:
those that the ranking places no better than chance.

The posterior over curves is a grid approximation: each combination of the parameters is one curve, weighted by
its prior times the Bernoulli likelihood of the answers. Ranks are grouped into bins of geometrically growing width.
"""

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from docman.arrays import Floats, Integers, Mask


@dataclass(frozen=True)
class CurvePrior:
    """The grid of curves. The prior is uniform over every parameter but the hidden members."""

    n_bins: int = 96
    n_midpoints: int = 36
    """The midpoint is the rank at which the plateau has halved. They are spaced geometrically."""
    steepnesses: tuple[float, ...] = (1.0, 1.4, 2.0, 2.8, 4.0, 6.0, 10.0)
    plateaus: tuple[float, ...] = (0.2, 0.45, 0.75, 0.92, 0.99)
    """The share of members at the very top of the list."""
    hidden_ratios: tuple[float, ...] = (0, 0.005, 0.01, 0.02, 0.04, 0.07, 0.11, 0.17, 0.27, 0.45, 0.8, 1.6)
    """Hidden members for each member that is not hidden."""
    hidden_weights: tuple[float, ...] = (3, 2, 2, 2, 1, 1, 1, 1, 1, 1, 1, 1)
    """The prior weight of each of `hidden_ratios`."""


class BinCounts(NamedTuple):
    """How many answers in each bin were members, and how many were not. Weighted counts are fractions."""

    members: Floats
    others: Floats

    def weighted(self, weights: Floats | float) -> "BinCounts":
        return BinCounts(weights * self.members, weights * self.others)


class CurveGrid(NamedTuple):
    """Every curve of the prior, evaluated on the bins of one list."""

    edges: Integers  # bin i holds the ranks from edges[i] up to edges[i + 1], counted from 0
    shares: Floats  # (curves, bins): the probability that a document is a member
    log_shares: Floats
    log_complements: Floats  # log(1 - shares)
    prior_weights: Floats  # (curves,), not normalised

    @property
    def size(self) -> int:
        """The length of the list."""
        return int(self.edges[-1])

    def count_answers(self, ranks: Integers, relevant: Mask) -> BinCounts:
        n_bins = len(self.edges) - 1
        bins = np.searchsorted(self.edges, np.minimum(ranks, self.size - 1), side="right") - 1
        members = np.bincount(bins[relevant], minlength=n_bins)
        others = np.bincount(bins[~relevant], minlength=n_bins)
        return BinCounts(members.astype(np.float32), others.astype(np.float32))

    def posterior(self, counts: BinCounts) -> Floats:
        """The probability of each curve, given the answers."""
        log_likelihood = self.log_shares @ counts.members + self.log_complements @ counts.others
        log_likelihood = log_likelihood.astype(np.float64)
        weights = np.exp(log_likelihood - log_likelihood.max()) * self.prior_weights
        return np.asarray(weights / weights.sum())

    def bin_widths(self, start: int, end: int | None = None) -> Floats:
        """How many ranks of a range lie in each bin: `shares @ bin_widths` are the members expected there."""
        return np.diff(self.edges.clip(start, end)).astype(np.float32)


def curve_grid(size: int, found_elsewhere: int, prior: CurvePrior) -> CurveGrid:
    """The curves for a list of at least one document.

    `found_elsewhere` members are known and not in the list. The more there are, the more may be hidden in it.
    """
    grid = _build_grid(_rounded_up(size), _rounded_up(found_elsewhere), prior)
    return grid._replace(edges=grid.edges.clip(max=size))


def _rounded_up(number: int) -> int:
    """The next power of 1.05. A grid is slow to build, and this lets one serve many answers."""
    return math.ceil(1.05 ** math.ceil(math.log(number, 1.05))) if number else 0


@lru_cache(maxsize=2)
def _build_grid(size: int, found_elsewhere: int, prior: CurvePrior) -> CurveGrid:
    edges = np.unique(np.r_[0, np.geomspace(1, size, prior.n_bins).round().astype(int)])
    bin_centres = ((edges[:-1] + edges[1:]) / 2).astype(np.float32)
    bin_widths = np.diff(edges).astype(np.float32)

    # Each parameter gets an axis of its own, and the bins are the last axis.
    midpoints = np.geomspace(min(2, size / 10), 2 * size, prior.n_midpoints)
    axes = np.ix_(midpoints, *map(np.array, (prior.steepnesses, prior.plateaus, prior.hidden_ratios)))
    midpoint, steepness, plateau, hidden_ratio = (axis.astype(np.float32)[..., None] for axis in axes)

    relative_rank = np.minimum(bin_centres / midpoint, 1e3)  # capped, so that its power cannot overflow
    decay = plateau / (1 + relative_rank**steepness)
    visible_members = found_elsewhere + (decay @ bin_widths)[..., None]
    floor = np.minimum(hidden_ratio * visible_members / size, plateau)
    shares = decay + floor * (1 - decay / plateau)  # falls from the plateau to the floor

    shares = shares.reshape(-1, len(bin_centres)).clip(1e-9, None)
    prior_weights = np.resize(prior.hidden_weights, len(shares))  # the hidden ratio varies fastest
    return CurveGrid(edges, shares, np.log(shares), np.log1p(-shares), prior_weights)
