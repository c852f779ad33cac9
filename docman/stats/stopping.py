"""How many members a reader who follows the ranking has still to find.

Two bounds answer that. The proven one assumes only that the ranking is no worse than chance. The
fitted one follows how the finds have thinned out; it is tighter, and is measured rather than proven.
"""

import math
from bisect import bisect_left
from typing import NamedTuple

import numpy as np
from scipy.special import logsumexp, pdtrc

from docman.polar.arrays import Floats, Mask
from docman.stats.rank_curves import Curves, Tally, curves_for

FEWEST_DRAWS = 10  # before these, a fitted curve would be all assumption
LATEST_FINDS = 30  # and three for each that may be missed: earlier ones say little of the tail
MISFIT = 1.15  # a bound allows for a tail this much heavier than its curve, which matters among many members
FORECAST_STEP = 1.1
BETS = np.array([0, 0.2, 0.5])[:, None]  # that finds come at this share of the rate that chance would give
BETTING_STARTS = 1.5  # the bets start anew whenever the reading has grown by this factor
_NEGLIGIBLE = 1e-9


class Outlook(NamedTuple):
    """Members among the unread. The estimates are None while there are too few draws."""

    remaining: int | None
    most_remaining: int
    proven_remaining: int
    more_reads: int | None  # until `most_remaining` is small enough


def may_miss(found: float, target: float) -> int:
    """How many members may stay unfound at a recall target."""
    return math.floor(found / target - found + 1e-9)


def outlook(relevant: Mask, drawn: Mask, unread: int, target: float, confidence: float) -> Outlook:
    """From the answers in reading order, and which of those documents the ranking chose."""
    if not unread:
        return Outlook(0, 0, 0, 0)
    proven, draws = proven_remaining(relevant, drawn, unread, confidence), relevant[drawn]
    if len(draws) < FEWEST_DRAWS or not relevant.any():
        return Outlook(None, proven, proven, None)
    curves, found = curves_for(len(draws) + unread, int(relevant[~drawn].sum())), int(relevant.sum())
    tally = curves.tally(np.arange(len(draws)), draws)
    rest = _Rest(curves, tally, len(draws), may_miss(found, target))
    fitted = rest.quantile(confidence)
    # While most of the category may be missing, the curve has hardly begun to bend, and can mislead.
    most = min(proven, fitted) if fitted <= found else proven
    more = 0 if most <= may_miss(found, target) else _more_reads(rest, found, target, confidence)
    return Outlook(min(most, rest.quantile(0.5, misfit=1)), most, proven, more)


def proven_remaining(relevant: Mask, drawn: Mask, unread: int, confidence: float) -> int:
    """A bound that, at the given confidence, is never exceeded, however often it is looked at.

    Suppose m members are unread. Each draw then was a member with a chance of at least p, the members'
    share of what was unread at the time. A bet that multiplies a stake by b on a find, and else by
    (1 − b p) / (1 − p), cannot gain on average, nor can a stake spread over several b and starting
    points. By Ville's inequality it reaches 1 / (1 − confidence) with at most that risk. The stake
    grows with m, so the bound is the largest m at which it stays lower.
    """
    size = len(relevant) + unread
    unread_then = (size - np.arange(len(relevant)))[drawn]
    found_since = np.cumsum(relevant[::-1])[::-1][drawn]
    starts = np.unique((BETTING_STARTS ** np.arange(1 + math.log(size, BETTING_STARTS))).astype(int)) - 1
    begun, finds = starts[starts < len(unread_then)], relevant[drawn]
    if not len(begun):
        return unread
    needed = math.log(len(BETS) * len(starts) / (1 - confidence))

    def refuted(members: int) -> bool:
        chance = np.where(finds, 0, (members + found_since) / unread_then)
        gains = np.where(finds, np.log(BETS.clip(1e-300)), np.log1p(-BETS * chance) - np.log1p(-chance))
        return bool(logsumexp(np.cumsum(gains[:, ::-1], axis=1)[:, ::-1][:, begun]) >= needed)

    return bisect_left(range(1, unread + 1), True, key=refuted)


class _Rest:
    """The distribution of the members below a rank: Poisson about each curve, weighed by the curve's chance."""

    def __init__(self, curves: Curves, tally: Tally, rank: int, allowed: int) -> None:
        self.curves, self.tally, self.rank = curves, tally, rank
        later_finds = np.cumsum(tally.members[::-1])[::-1] - tally.members
        weights = np.minimum(1, (LATEST_FINDS + 3 * allowed) / (1 + later_finds)) ** 2
        chances = curves.chances(Tally(weights * tally.members, weights * tally.others))
        likely = np.flatnonzero(chances > _NEGLIGIBLE)
        expected = (curves.shares @ curves.widths(rank))[likely]
        order = np.argsort(expected)
        self._curves, self._chances, self._expected = likely[order], chances[likely[order]], expected[order]

    def chance_of_more_than(self, members: int, misfit: float = MISFIT) -> float:
        return float(self._chances @ pdtrc(members, misfit * self._expected))

    def quantile(self, level: float, misfit: float = MISFIT) -> int:
        unread = range(int(self.curves.edges[-1]) - self.rank)
        return bisect_left(
            unread, True, key=lambda members: self.chance_of_more_than(members, misfit) <= 1 - level
        )

    def middle_curve(self) -> Floats:
        return np.asarray(self.curves.shares[self._curves[np.searchsorted(np.cumsum(self._chances), 0.5)]])


def _more_reads(rest: _Rest, found: int, target: float, confidence: float) -> int:
    """How far the reading must go if the finds follow the middle curve."""
    curves, shares = rest.curves, rest.middle_curve()
    unread = int(curves.edges[-1]) - rest.rank
    steps = np.unique(np.geomspace(1, unread, 2 + int(math.log(unread, FORECAST_STEP))).round().astype(int))

    def suffices(reads: int) -> bool:
        widths = curves.widths(rest.rank, rest.rank + reads)
        finds = shares * widths
        tally = Tally(rest.tally.members + finds, rest.tally.others + widths - finds)
        allowed = may_miss(found + float(finds.sum()), target)
        return _Rest(curves, tally, rest.rank + reads, allowed).chance_of_more_than(allowed) <= 1 - confidence

    return int(steps[bisect_left(steps[:-1].tolist(), True, key=suffices)])
