"""How many members are still unread, for a reader who follows a ranking.

A *draw* is a document that was read because the ranking put it first. There are two upper bounds:

- The *proven* bound is a confidence sequence. It assumes only that the ranking is no worse than chance.
- The *fitted* bound is a quantile of the posterior predictive distribution under `rank_curves`. It is tighter,
  and how often it holds is measured rather than proven.

Long before either is small, the finds dry up. `has_dried_up` says when, and promises nothing about a single case.
"""

import math
from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from scipy.special import logsumexp, pdtrc

from docman.arrays import Floats, Integers, Mask
from docman.stats.rank_curves import BinCounts, CurveGrid, CurvePrior, curve_grid

_NEGLIGIBLE_PROBABILITY = 1e-9


@dataclass(frozen=True)
class StoppingParameters:
    min_draws: int = 10
    """With fewer draws no curve is fitted, since it would only repeat the prior."""
    recent_finds: int = 30
    """The latest finds count in full. Earlier ones say little about the tail, and are discounted."""
    recent_finds_per_miss: int = 3
    """Added to `recent_finds` for each member that the target allows to be missed."""
    tail_inflation: float = 1.15
    """The fitted bound allows for a tail this much heavier than the curve's, since no list fits exactly."""
    forecast_step: float = 1.1
    """The ratio between the amounts of further reading that the forecast tries."""
    bets: tuple[float, ...] = (0, 0.2, 0.5)
    """Each bets that finds come at this fraction of the rate that the null hypothesis gives."""
    restart_ratio: float = 1.5
    """A new set of bets starts whenever the number of draws has grown by this factor."""
    dry_window: float = 0.1
    """Drying up is judged on the latest draws: this share of the list, and at least `min_dry_window`."""
    min_dry_window: int = 40
    dry_yield: float = 4.0
    """Finds have dried up if the whole list, at the window's rate, would add at most this times the allowed misses."""
    long_list: int = 5000
    long_list_ratio: float = 5.0
    """A list counts as no longer than `long_list`, or than this many times the draws if that is more."""
    dry_forecast_level: float = 0.1
    """The quantile of curves that forecasts drying up. It is low, as the first lucky dry stretch is enough."""
    prior: CurvePrior = field(default_factory=CurvePrior)


DEFAULTS = StoppingParameters()


def may_miss(found: float, target: float) -> int:
    """How many members may stay unfound at a recall target."""
    return math.floor(found / target - found + 1e-9)


@dataclass(frozen=True, eq=False)
class Outlook:
    """Members among the unread. The estimates are None while there are too few draws.

    Each figure is computed when first read, since the forecasts take several times as long as the bounds.
    """

    relevant: Mask  # the answers, in reading order
    drawn: Mask  # which of them were draws
    unread: int
    target: float
    confidence: float
    ruled_out: int = 0  # picked as no members after the draws; the list that was drawn from held them too
    parameters: StoppingParameters = DEFAULTS

    @cached_property
    def proven_remaining(self) -> int:
        if not self.unread:
            return 0
        return proven_remaining(self.relevant, self.drawn, self.unread, self.confidence, self.parameters)

    @cached_property
    def most_remaining(self) -> int:
        """The tighter of the two bounds."""
        if self._tail is None:
            return self.proven_remaining
        fitted = self._tail.quantile(self.confidence, self.parameters.tail_inflation)
        # While most of the category may be missing, the curve has hardly begun to bend, and can mislead.
        return min(self.proven_remaining, fitted) if fitted <= self._found else self.proven_remaining

    @cached_property
    def remaining(self) -> int | None:
        """The median estimate."""
        if self._tail is None:
            return None if self.unread else 0
        return min(self.most_remaining, self._tail.quantile(0.5))

    @cached_property
    def is_dry(self) -> bool:
        """Whether `most_remaining` meets the target, or the finds have dried up."""
        if self._tail is None:
            return not self.unread
        return (
            self._meets_target
            or _forecast_drying_up(self._tail, self._draws, self._found, self.target, 1) == 0
        )

    @cached_property
    def more_reads(self) -> int | None:
        """Until `most_remaining` meets the target."""
        if self._tail is None:
            return None if self.unread else 0
        if self._meets_target:
            return 0
        return min(self.unread, _forecast_reads(self._tail, self._found, self.target, self.confidence))

    @cached_property
    def more_reads_to_dry(self) -> int | None:
        """Until `is_dry`."""
        if self._tail is None or not self.more_reads:
            return self.more_reads
        return _forecast_drying_up(self._tail, self._draws, self._found, self.target, self.more_reads)

    @property
    def _found(self) -> int:
        return int(self.relevant.sum())

    @property
    def _draws(self) -> Mask:
        return self.relevant[self.drawn]

    @cached_property
    def _meets_target(self) -> bool:
        """Whether `most_remaining` may be missed. One test of each bound tells, without a search for its value."""
        allowed = may_miss(self._found, self.target)
        if self.unread <= allowed:
            return True
        if self._tail is not None:
            risk = self._tail.probability_of_more_than(
                min(allowed, self._found), self.parameters.tail_inflation
            )
            if risk <= 1 - self.confidence:
                return True
        is_rejected = _betting_test(self.relevant, self.drawn, self.unread, self.confidence, self.parameters)
        return is_rejected(allowed + 1)

    @cached_property
    def _tail(self) -> "_TailPosterior | None":
        draws, found, parameters = self._draws, self._found, self.parameters
        if not self.unread or not found or len(draws) < parameters.min_draws:
            return None
        grid = curve_grid(
            len(draws) + self.unread + self.ruled_out, found - int(draws.sum()), parameters.prior
        )
        counts = grid.count_answers(np.arange(len(draws)), draws)
        return _TailPosterior(grid, counts, len(draws), may_miss(found, self.target), parameters)


def has_dried_up(
    finds: Floats,
    draws: Integers,
    found_elsewhere: int,
    size: int,
    target: float,
    parameters: StoppingParameters,
) -> Mask:
    """Whether the latest stretch of a list had next to no finds, after each of some numbers of `draws`.

    `finds[i]` counts the finds among the first i draws. The rule is a sliding window on the marginal yield, with
    constants fitted to literature screenings.
    """
    found = np.maximum(1, found_elsewhere + finds[draws])
    length = np.minimum(size, np.maximum(parameters.long_list, parameters.long_list_ratio * draws))
    dry_rate = parameters.dry_yield * (1 - target) * found / length  # finds for each draw
    # With few finds, a dry stretch means little until it is long enough to expect half a find at that rate.
    window = np.maximum(parameters.dry_window * length, 0.5 / dry_rate)
    window = np.maximum(window, parameters.min_dry_window).astype(int)
    finds_in_window = finds[draws] - finds[np.maximum(0, draws - window)]
    return np.asarray((draws >= window) & (finds_in_window <= dry_rate * window))


def proven_remaining(
    relevant: Mask, drawn: Mask, unread: int, confidence: float, parameters: StoppingParameters = DEFAULTS
) -> int:
    """An upper bound on the unread members that holds at the given confidence, however often it is looked at.

    It inverts a test by betting. Take the null hypothesis that m members are unread. Each draw then was a
    member with a probability of at least p, the members' share of what was unread at the time. A bet b < 1
    multiplies its wealth by b on a find, and else by (1 − b p) / (1 − p). That is a supermartingale, and so is
    the mean wealth over several bets and starting points. By Ville's inequality, it ever reaches
    1 / (1 − confidence) with a probability of at most 1 − confidence; if it does, m is rejected. The wealth
    grows with m, so the bound is the largest m that is not rejected.
    """
    is_rejected = _betting_test(relevant, drawn, unread, confidence, parameters)
    return bisect_left(range(1, unread + 1), True, key=is_rejected)


def _betting_test(
    relevant: Mask, drawn: Mask, unread: int, confidence: float, parameters: StoppingParameters
) -> Callable[[int], bool]:
    """A function that says whether a number of unread members is rejected."""
    size = len(relevant) + unread
    is_find = relevant[drawn]
    unread_at_draw = (size - np.arange(len(relevant)))[drawn]
    found_from_draw_on = _suffix_sums(relevant)[drawn]

    # The starting points depend on the size alone, as they must be fixed before any answer is seen.
    exponents = np.arange(1 + math.log(size, parameters.restart_ratio))
    starts = np.unique((parameters.restart_ratio**exponents).astype(int)) - 1
    started = starts[starts < len(is_find)]
    if not len(started):
        return lambda members: False
    bets = np.array(parameters.bets)[:, None]
    log_threshold = math.log(len(bets) * len(starts) / (1 - confidence))
    log_gain_on_find = np.log(bets.clip(1e-300))

    def is_rejected(members: int) -> bool:
        share = np.where(is_find, 0, (members + found_from_draw_on) / unread_at_draw)  # unused at finds
        log_gain_otherwise = np.log1p(-bets * share) - np.log1p(-share)
        log_gains = np.where(is_find, log_gain_on_find, log_gain_otherwise)  # (bets, draws)
        log_wealth = _suffix_sums(log_gains)[:, started]
        return bool(logsumexp(log_wealth) >= log_threshold)

    return is_rejected


class _TailPosterior:
    """The posterior predictive number of members from `rank` on: a mixture of one Poisson for each curve."""

    def __init__(
        self, grid: CurveGrid, counts: BinCounts, rank: int, allowed: int, parameters: StoppingParameters
    ) -> None:
        self.grid, self.counts, self.rank, self.parameters = grid, counts, rank, parameters
        # A bin's weight falls with the square of the number of finds that came after it.
        later_finds = _suffix_sums(counts.members) - counts.members
        recent = parameters.recent_finds + parameters.recent_finds_per_miss * allowed
        bin_weights = np.minimum(1, recent / (1 + later_finds)) ** 2
        posterior = grid.posterior(counts.weighted(bin_weights))

        expected_members = grid.shares @ grid.bin_widths(rank)
        plausible = np.flatnonzero(posterior > _NEGLIGIBLE_PROBABILITY)
        self._curves = plausible[np.argsort(expected_members[plausible])]  # lightest tail first
        self._probabilities = posterior[self._curves]
        self._expected_members = expected_members[self._curves]

    @property
    def unread(self) -> int:
        return self.grid.size - self.rank

    def probability_of_more_than(self, members: int, inflation: float) -> float:
        poisson_survival = pdtrc(members, inflation * self._expected_members)
        return float(self._probabilities @ poisson_survival)

    def quantile(self, level: float, inflation: float = 1.0) -> int:
        def is_enough(members: int) -> bool:
            return self.probability_of_more_than(members, inflation) <= 1 - level

        return bisect_left(range(self.unread), True, key=is_enough)

    def curve_at(self, level: float) -> Floats:
        """The shares of the curve at a quantile of the tail's weight: 0.5 is the median curve."""
        place = np.searchsorted(np.cumsum(self._probabilities), level)
        return np.asarray(self.grid.shares[self._curves[place]])


def _forecast_reads(tail: _TailPosterior, found: int, target: float, confidence: float) -> int:
    """The further reads after which the fitted bound would meet the target, if finds follow the median curve."""
    grid, parameters = tail.grid, tail.parameters
    shares = tail.curve_at(0.5)
    n_candidates = 2 + int(math.log(tail.unread, parameters.forecast_step))
    candidates = np.unique(np.geomspace(1, tail.unread, n_candidates).round().astype(int)).tolist()

    def is_enough(reads: int) -> bool:
        widths = grid.bin_widths(tail.rank, tail.rank + reads)
        finds = shares * widths
        counts = BinCounts(tail.counts.members + finds, tail.counts.others + widths - finds)
        allowed = may_miss(found + float(finds.sum()), target)
        later = _TailPosterior(grid, counts, tail.rank + reads, allowed, parameters)
        return later.probability_of_more_than(allowed, parameters.tail_inflation) <= 1 - confidence

    # The last candidate is to read everything, which is always enough.
    return int(candidates[bisect_left(candidates[:-1], True, key=is_enough)])


def _forecast_drying_up(tail: _TailPosterior, draws: Mask, found: int, target: float, most_reads: int) -> int:
    """The further reads until `has_dried_up`, and at most `most_reads`: 0 if it has already."""
    grid, curve = tail.grid, tail.curve_at(tail.parameters.dry_forecast_level)
    future_shares = np.repeat(curve, grid.bin_widths(tail.rank, tail.rank + most_reads).astype(int))
    finds = np.cumsum(np.r_[0, draws, future_shares], dtype=np.float64)
    candidates = np.arange(tail.rank, tail.rank + most_reads)
    is_dry = has_dried_up(finds, candidates, found - int(draws.sum()), grid.size, target, tail.parameters)
    return int(np.argmax(is_dry)) if is_dry.any() else most_reads


def _suffix_sums(values: Floats | Mask) -> Floats:
    """Along the last axis, the sum of each value and all that follow it."""
    return np.flip(np.cumsum(np.flip(values, -1), axis=-1), -1)
