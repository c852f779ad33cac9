"""From a random sample of checked guesses to the share that is right, and to what may be filed.

The bounds are Clopper–Pearson's, which anyone can check: 45 checks without an error show 95% at 90%
confidence, 77 allow one error, and 105 allow two. The checks must be spread over the guesses that they speak
for, so they are post-stratified by margin, and count as their effective sample size (Korn and Graubard).

The confidence is that of one test. `find_proof` tries several thresholds and windows, and is asked again after
every answer, without correcting for either. The error budgets here and the veto of `error_curves` make up for it.
"""

import math
from bisect import bisect_left
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np
from scipy.special import bdtrc, betaincinv

from docman.arrays import Floats, Integers, Mask

NOTHING_FILED = math.inf  # the threshold that no margin reaches


@dataclass(frozen=True)
class PrecisionParameters:
    confidence: float = 0.9  # of each one-sided bound
    least_for_estimate: int = 6  # checks
    strata: tuple[float, ...] = (1 / 6, 1 / 2)  # quantiles of the margins; errors gather at the low end
    chance_imbalance: float = 1.5  # standard deviations by which a stratum may fall short of its share
    thresholds_tried: int = 40
    reach: float = 0.03  # the share of a pile that may be less clear than every check
    # Thousands of checks would let filing go right up to the promise, where chance breaks it in any small part.
    # So the errors that were seen may take only this share of those allowed...
    error_budget: float = 0.6
    lowest_stratum_budget: float = 3.0  # ...and this multiple of them among the least clear
    poor_category_errors: int = 3  # a category is withheld from this many errors on...
    poor_category_chance: float = 0.01  # ...if bad luck explains them no better than this


PARAMETERS = PrecisionParameters()


class Checks(NamedTuple):
    """Guesses made before their answers, as parallel arrays. One that is neither right nor wrong is open."""

    row: Integers  # -1 for a document that has been removed
    category: Integers
    margin: Floats
    right: Mask
    wrong: Mask
    taught: Integers  # the number of labels that the guessing model had learned from

    @classmethod
    def none(cls) -> "Checks":
        integers, mask = np.zeros(0, np.intp), np.zeros(0, bool)
        return cls(integers, integers, np.zeros(0, np.float32), mask, mask, integers)

    @property
    def size(self) -> int:
        return len(self.row)

    def take(self, chosen: Integers | Mask | slice) -> "Checks":
        return Checks._make(column[chosen] for column in self)

    def joined(self, *others: "Checks") -> "Checks":
        return Checks._make(np.concatenate(columns) for columns in zip(self, *others, strict=True))


class Interval(NamedTuple):
    value: float
    low: float
    high: float
    checks: int


class Sample(NamedTuple):
    """Checks as a sample of some guesses."""

    strata: Integers  # of each check
    weights: Floats  # of each check; they sum to one
    size: float  # the effective sample size

    def effective(self, marked: Mask) -> float:
        """How many of the effective sample are marked."""
        return self.size * float(self.weights[marked].sum())


def rank(chosen: Floats, margins: Floats) -> Floats:
    """For each of some margins, the share of the ascending `margins` that is lower."""
    return np.asarray((np.searchsorted(margins, chosen) + 0.5) / max(1, len(margins)))


def at_rank(ranks: Floats, margins: Floats) -> Floats:
    """The inverse of `rank`."""
    if not len(margins):
        return np.zeros(len(ranks), np.float32)
    return np.asarray(margins.take((ranks * len(margins)).astype(int), mode="clip"))


def stratum_edges(margins: Floats) -> Floats:
    """Where the strata of some guesses meet. Their margins are in ascending order."""
    return np.asarray(margins[(np.array(PARAMETERS.strata) * len(margins)).astype(int)])


def stratum_shares(margins: Floats) -> Floats:
    ends = np.searchsorted(margins, stratum_edges(margins))
    return np.asarray(np.diff([0, *ends, len(margins)]) / len(margins))


def stratum_counts(checked: Floats, margins: Floats) -> Integers:
    """How many checks lie in each stratum of the margins."""
    edges = stratum_edges(margins)
    return np.bincount(np.searchsorted(edges, checked, side="right"), minlength=len(edges) + 1)


def as_samples(check_margins: Floats, pile_margins: Floats) -> list[Sample]:
    """The ways in which checks can stand for a pile of guesses, whose margins are ascending.

    They can be weighted by stratum, if each has a check. And they can be taken as they are if the less clear
    strata have their share of them, since that can only overstate the errors.
    """
    strata, shares = (
        np.searchsorted(stratum_edges(pile_margins), check_margins, side="right"),
        stratum_shares(pile_margins),
    )
    counts, size, samples = np.bincount(strata, minlength=len(shares)), len(check_margins), []
    if counts[shares > 0].all():
        weights = (shares / counts.clip(1))[strata]
        samples.append(Sample(strata, weights, 1 / float(weights @ weights)))  # Kish's effective size
    due = np.cumsum(shares).clip(max=1)
    by_chance = PARAMETERS.chance_imbalance * np.sqrt(size * due * (1 - due))
    if size and (np.cumsum(counts) >= size * due - by_chance - 1e-6).all():
        samples.append(Sample(strata, np.full(size, 1 / size), size))
    return samples


def lower_bound(size: float, errors: float) -> float:
    """The Clopper–Pearson bound on the share that is right. The counts may be fractions."""
    if size - errors < 1e-6:
        return 0.0
    return float(betaincinv(size - errors, errors + 1, 1 - PARAMETERS.confidence))


@cache
def checks_needed(errors: float, promise: float) -> int:
    """The fewest checks that keep the promise with so many errors among them."""
    sizes = range(round(200 * (1 + errors) / (1 - promise)))
    for_bound = bisect_left(sizes, True, key=lambda size: lower_bound(size, errors) >= promise)
    return max(for_bound, math.ceil(errors / (PARAMETERS.error_budget * (1 - promise)) - 1e-6))


def interval(checks: Checks, margins: Floats, worth: float = 1.0) -> Interval | None:
    """The share that is right among guesses with these ascending margins; None if the checks cannot tell.

    An open check counts as wrong for the lower bound, and as right for the upper.
    """
    if checks.size < PARAMETERS.least_for_estimate or not len(margins):
        return None
    if not (samples := as_samples(checks.margin, margins)):
        return None
    # The weighted sample is the less biased, unless a stratum is nearly without checks.
    sample = samples[0] if 2 * samples[0].size >= checks.size else samples[-1]
    return _interval(checks, sample, worth)


def _interval(checks: Checks, sample: Sample, worth: float) -> Interval:
    size = worth * sample.size  # errors are not discounted: hand-picking leaves them in the pile
    at_most, at_least = min(size, sample.effective(~checks.right)), worth * sample.effective(checks.wrong)
    low, high = lower_bound(size, at_most), 1 - lower_bound(size, size - at_least)
    jeffreys_mean = 1 - ((at_most + at_least) / 2 + 0.5) / (size + 1)
    return Interval(min(max(jeffreys_mean, low), high), low, high, checks.size)


def windows(checks: Checks) -> list[Checks]:
    """All the checks, and those since each doubling of the labels: a better model gets a fresh test."""
    doublings = np.log2(checks.taught.clip(1)).astype(int)
    return [checks.take(doublings >= first) for first in np.unique(doublings)]


def candidate_thresholds(margins: Floats) -> Floats:
    """Evenly spread over some ascending margins, the lowest first."""
    return np.unique(margins[np.linspace(0, len(margins), PARAMETERS.thresholds_tried, False, dtype=int)])


def reaches(check_margins: Floats, pile_margins: Floats) -> bool:
    """Whether hardly any of a pile is less clear than every check."""
    return bool((pile_margins < check_margins.min(initial=np.inf)).mean() <= PARAMETERS.reach)


class Proof(NamedTuple):
    threshold: float  # the lowest margin that may be filed
    precision: Interval | None
    checks: Checks  # those that show it


def find_proof(
    checks: Checks, margins: Floats, promise: float, worth: float = 1.0, lowest: float = 0.0
) -> Proof:
    """The largest pile of guesses that is shown to keep the promise. `margins` are ascending.

    Each check counts as `worth` of one: less than 1 once hand-picking has thinned out the pile.
    No threshold under `lowest` is tried.
    """
    fewest = checks_needed(0, promise) - 1
    large_enough = [window for window in windows(checks) if window.size * worth >= fewest]
    tried = candidate_thresholds(margins) if large_enough and len(margins) else margins[:0]
    for threshold in tried[tried >= lowest].tolist():
        pile = margins[margins >= threshold]
        for window in large_enough:
            above = window.take(window.margin >= threshold)
            if above.size < fewest or not reaches(above.margin, pile):
                continue
            for sample in as_samples(above.margin, pile):
                if _proves(above, sample, promise, worth):
                    return Proof(threshold, _interval(above, sample, worth), above)
    return Proof(NOTHING_FILED, None, Checks.none())


def _proves(checks: Checks, sample: Sample, promise: float, worth: float) -> bool:
    missed, allowed = ~checks.right, 1 - promise
    errors, lowest = sample.effective(missed), sample.strata == 0
    return bool(
        errors <= PARAMETERS.error_budget * allowed * worth * sample.size
        and missed[lowest].sum() <= PARAMETERS.lowest_stratum_budget * allowed * lowest.sum()
        and lower_bound(worth * sample.size, errors) >= promise
    )


def poor_categories(checks: Checks, promise: float) -> Integers:
    """The categories whose own checks hold more errors than luck explains."""
    counts = np.bincount(checks.category)
    errors = np.bincount(checks.category[~checks.right], minlength=len(counts))
    suspects = np.flatnonzero(errors >= PARAMETERS.poor_category_errors)
    chances = bdtrc(errors[suspects] - 1, counts[suspects], 1 - promise)
    return np.asarray(suspects[chances < PARAMETERS.poor_category_chance])
