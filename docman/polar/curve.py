"""How the share of members falls along a ranked list, learned from the answers at some of its places.

A curve is a plateau that falls off as a power of the rank, plus a floor of members that the
ranking cannot see. Weighing a grid of such curves by the answers gives estimates with their spread.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from docman.polar.arrays import Floats, Integers, Mask

BANDS = 96
MIDDLES = 40  # ranks at which the plateau has halved
STEEPNESS = (1.0, 1.4, 2.0, 2.8, 4.0, 6.0, 10.0)
PLATEAUS = (0.3, 0.6, 0.85, 0.95, 0.995)
UNSEEN = (0.0, 0.01, 0.03, 0.08, 0.2, 0.5, 1.5)  # members on the floor for each one under the curve


class Curves(NamedTuple):
    edges: Integers  # band i holds the ranks from edges[i] up to edges[i + 1]
    shares: Floats  # (curves, bands)
    chances: Floats  # of each curve, summing to one

    def members_before(self, rank: int) -> Floats:
        """The members that each curve expects above a rank."""
        widths = np.diff(self.edges.clip(max=rank)).astype(np.float32)
        return np.asarray(self.shares @ widths)


def fit(size: int, ranks: Integers, relevant: Mask) -> Curves:
    """Curves for a list of `size` documents, given the answers at some ranks, counted from 0."""
    edges, shares, log_hit, log_miss = _grid(max(1, size))
    bands = np.searchsorted(edges[1:-1], ranks, side="right")
    hits, misses = (
        np.bincount(bands[side], minlength=len(edges) - 1).astype(np.float32)
        for side in (relevant, ~relevant)
    )
    likelihood = (log_hit @ hits + log_miss @ misses).astype(np.float64)
    chances = np.exp(likelihood - likelihood.max())
    return Curves(edges, shares, chances / chances.sum())


@lru_cache(maxsize=2)
def _grid(size: int) -> tuple[Integers, Floats, Floats, Floats]:
    edges = np.unique(np.r_[0, np.geomspace(1, size, BANDS).round().astype(int)])
    centres = ((edges[:-1] + edges[1:]) / 2).astype(np.float32)
    middle, steepness, plateau, unseen = (
        np.asarray(axis, np.float32)[..., None]
        for axis in np.ix_(np.geomspace(1, size, MIDDLES), *map(np.array, (STEEPNESS, PLATEAUS, UNSEEN)))
    )
    seen = plateau / (1 + np.minimum(centres / middle, 1e3) ** steepness)
    floor = np.minimum(unseen * (seen @ np.diff(edges).astype(np.float32))[..., None] / size, plateau)
    shares = (seen + floor * (1 - seen / plateau)).reshape(-1, len(centres)).clip(1e-9, 0.999)
    return edges, shares, np.log(shares), np.log1p(-shares)
