"""How the share of members falls along a ranked list, learned from the answers at some of its places.

A curve is a plateau that falls off as a power of the rank, plus a floor of members that the
ranking cannot see. Weighing a grid of such curves by the answers gives estimates with their spread.
"""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from docman.polar.arrays import Floats, Integers, Mask

BANDS = 96
MIDDLES = 36  # ranks at which the plateau has halved
STEEPNESS = np.array([1.0, 1.4, 2.0, 2.8, 4.0, 6.0, 10.0])
PLATEAUS = np.array([0.2, 0.45, 0.75, 0.92, 0.99])
# Members on the floor for each one that is not, and how likely that is before any answer.
UNSEEN = np.array([0, 0.005, 0.01, 0.02, 0.04, 0.07, 0.11, 0.17, 0.27, 0.45, 0.8, 1.6])
UNSEEN_ODDS = np.array([3, 2, 2, 2, 1, 1, 1, 1, 1, 1, 1, 1])


class Tally(NamedTuple):
    """Answers in each band of ranks. They may be fractions."""

    members: Floats
    others: Floats


class Curves(NamedTuple):
    """Every curve of the grid, for one list."""

    edges: Integers  # band i holds the ranks from edges[i] up to edges[i + 1], counted from 0
    shares: Floats  # (curves, bands)
    log_member: Floats
    log_other: Floats

    def tally(self, ranks: Integers, relevant: Mask) -> Tally:
        bands = np.searchsorted(self.edges, np.minimum(ranks, self.edges[-1] - 1), side="right") - 1
        counts = (np.bincount(bands[side], minlength=len(self.edges) - 1) for side in (relevant, ~relevant))
        return Tally(*(count.astype(np.float32) for count in counts))

    def chances(self, tally: Tally) -> Floats:
        """How likely each curve is, given the answers. They sum to one."""
        likelihood = (self.log_member @ tally.members + self.log_other @ tally.others).astype(np.float64)
        chances = (np.exp(likelihood - likelihood.max()).reshape(-1, len(UNSEEN)) * UNSEEN_ODDS).ravel()
        return np.asarray(chances / chances.sum())

    def widths(self, start: int, end: int | None = None) -> Floats:
        """How many ranks of a range lie in each band: `shares @ widths` are the members expected there."""
        return np.diff(self.edges.clip(start, end)).astype(np.float32)


def curves_for(size: int, known: int) -> Curves:
    """The curves for a list of at least one document, beside which `known` members were found."""
    grid = _grid(_rounded_up(size), _rounded_up(known))
    return grid._replace(edges=grid.edges.clip(max=size))


def _rounded_up(number: int) -> int:
    """By at most 5%, so that one grid serves many turns."""
    return number and math.ceil(1.05 ** math.ceil(math.log(number, 1.05)))


@lru_cache(maxsize=2)
def _grid(size: int, known: int) -> Curves:
    edges = np.unique(np.r_[0, np.geomspace(1, size, BANDS).round().astype(int)])
    centres = ((edges[:-1] + edges[1:]) / 2).astype(np.float32)
    middles = np.geomspace(min(2, size / 10), 2 * size, MIDDLES)
    middle, steepness, plateau, unseen = (
        axis.astype(np.float32)[..., None] for axis in np.ix_(middles, STEEPNESS, PLATEAUS, UNSEEN)
    )
    seen = plateau / (1 + np.minimum(centres / middle, 1e3) ** steepness)
    members = known + (seen @ np.diff(edges).astype(np.float32))[..., None]
    floor = np.minimum(unseen * members / size, plateau)
    shares = (seen + floor * (1 - seen / plateau)).reshape(-1, len(centres)).clip(1e-9, None)
    return Curves(edges, shares, np.log(shares), np.log1p(-shares))
