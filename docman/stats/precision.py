"""From checked guesses to the share of guesses that is right, and to what may be filed.

Errors grow rarer as the margin grows, down to a floor that no margin removes. Every such curve is
weighed by how well it explains the checks. Hard questions fix its slope; only checks of clear documents
can rule out a high floor, so nothing is filed without them.
"""

from __future__ import annotations

import math
from bisect import bisect_left
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from docman.arrays import Floats, Integers, Mask
from docman.polar.model import AMBIGUOUS_MARGIN

CONFIDENCE = 0.9  # that the filed documents are as precise as promised
LEAST_CHECKS = 24  # among documents as clear as the filed ones
LEAST_FOR_ESTIMATE = 6  # checks; an estimate from fewer is all assumption, and proves too good
_BAND = 0.05
_BANDS = 32
_MOST_WEIGHT = 1500  # in checks; more would trust the shape of the curves beyond what it deserves
# Easy documents may carry doubtful ones only so far: up to these multiples of the permitted error rate,
# and beyond the first only where the bound holds with room to spare.
_USUAL_DOCUMENT, _WORST_DOCUMENT = 1.5, 4
_WITH_ROOM = 0.97
_SMALLEST_PILE = 200  # chance alone moves the precision of fewer documents; that is not held against them
_POOR, _OUTLIER = 0.1, 0.02  # chances of so many errors, below which a category's record is not luck
_FURTHER_CHECKS = (1, 2, 3, 5, 8, 12, 16, 20, 25, 30, 40, 50, 65, 80, 100, 150, 200, 300)


def _error_curves() -> tuple[Floats, Floats]:
    """(curves, bands) error rates, and the logarithm of each curve's weight before any check."""
    margins = (np.arange(_BANDS) + 0.5) * _BAND
    starts, slopes, ranks = np.linspace(-1.5, 2, 8), np.geomspace(1, 24, 18), np.linspace(0.02, 1, 18)
    start, slope, rank = (axis.reshape(-1, 1) for axis in np.meshgrid(starts, slopes, ranks))
    floor = 0.001 * 600**rank
    curves = floor + (1 - floor) / (1 + np.exp(slope * margins - start))
    # Slopes from 2.5 to 10 and low floors are usual. Leaning to the gentle slopes makes filing spread slowly.
    prior = -0.5 * (np.log(slope / 4.5) / 0.6) ** 2 - 0.75 * np.log(rank)
    return curves.astype(np.float32), prior.ravel()


_CURVES, _PRIOR = _error_curves()
_LOG_WRONG, _LOG_RIGHT = np.log(_CURVES), np.log1p(-_CURVES)
_RANKED = np.argsort(_CURVES, axis=0)  # for each band, the curves from the lowest up


class Checks(NamedTuple):
    """Guesses of a category that were made without the answer, and whether they were right."""

    category: Integers
    margin: Floats
    right: Mask

    def joined(self, other: Checks) -> Checks:
        return Checks(*(np.concatenate(pair) for pair in zip(self, other, strict=True)))


class Interval(NamedTuple):
    value: float
    low: float
    high: float


def tally(category: Integers, margin: Floats, categories: int) -> Floats:
    """(categories, bands) counts of guesses."""
    counts = np.bincount(category * _BANDS + _band(margin), minlength=categories * _BANDS)
    return counts.reshape(categories, _BANDS).astype(np.float32)


def _band(margin: Floats) -> Integers:
    return np.asarray(np.minimum(margin / _BAND, _BANDS - 1), np.intp)


def passes(category: Integers, margin: Floats, bars: Integers) -> Mask:
    """Whether guesses are clear enough for the bars that `Evidence.filing_thresholds` set."""
    return np.asarray(_band(margin) >= bars[category])


@dataclass(frozen=True)
class Evidence:
    """Tallies of the checks and of the wrong ones, and what follows from them."""

    checked: Floats
    wrong: Floats
    belief: Floats  # the probability of each curve
    excess: Floats  # for each category, how many times more often than the curves say it errs

    @classmethod
    def of(cls, checks: Checks, categories: int) -> Evidence:
        missed = ~checks.right
        checked = tally(checks.category, checks.margin, categories)
        return cls._weighed(checked, tally(checks.category[missed], checks.margin[missed], categories))

    @classmethod
    def _weighed(cls, checked: Floats, wrong: Floats) -> Evidence:
        clear = slice(round(AMBIGUOUS_MARGIN / _BAND), None)
        errors = wrong[:, clear].sum(axis=1)
        expected = checked[:, clear] @ (_belief(checked, wrong) @ _CURVES)[clear]
        # One hopeless category must not keep the others from being filed.
        usual = np.array([_chance_of(*pair) >= _OUTLIER for pair in zip(errors, expected, strict=True)], bool)
        belief = _belief(checked[usual], wrong[usual])
        expected = checked[:, clear] @ (belief @ _CURVES)[clear]
        return cls(checked, wrong, belief, np.maximum(1, (errors + 2) / (expected + 2)))

    @property
    def count(self) -> int:
        return round(float(self.checked.sum()))

    def precision(self, guesses: Floats) -> Interval | None:
        """The share of some tallied guesses that is right, between one-sided bounds at `CONFIDENCE`."""
        if self.count < LEAST_FOR_ESTIMATE or not guesses.any():
            return None
        shares = 1 - (_CURVES @ (self.excess @ guesses) / guesses.sum()).clip(max=1)
        order = np.argsort(shares)
        ends = np.searchsorted(np.cumsum(self.belief[order]), [1 - CONFIDENCE, CONFIDENCE])
        value, (low, high) = float(self.belief @ shares), shares[order][ends].tolist()
        return Interval(value, min(low, value), max(high, value))

    def filing_thresholds(self, guesses: Floats, precision: float) -> Integers:
        """For each category, the first band that may be filed; past the last band if none may."""
        allowed = 1 - precision
        bands, upper = (
            np.arange(_BANDS),
            (np.cumsum(self.belief[_RANKED], axis=0) >= CONFIDENCE).argmax(axis=0),
        )
        rates = self.excess[:, None] * _CURVES[_RANKED[upper, bands], bands]
        eligible = rates <= _WORST_DOCUMENT * allowed
        eligible &= (self.checked > self.wrong).any(axis=1, keepdims=True)
        eligible[:, : round(AMBIGUOUS_MARGIN / _BAND)] = False
        eligible = _from_top(~eligible) == 0
        eligible &= ~self._poor(eligible, allowed)

        # File the surest cells first, for as long as the bound holds.
        category, band = np.nonzero(eligible)
        order = np.lexsort((-band, rates[category, band]))
        category, band = category[order], band[order]
        sizes, checks, errors = (
            np.cumsum(part[category, band]) for part in (guesses, self.checked, self.wrong)
        )
        likely = self.belief > 1e-6
        expected = np.cumsum(
            _CURVES[likely][:, band] * (guesses[category, band] * self.excess[category]), axis=1
        )
        expected /= sizes.clip(1)
        luck = np.sqrt(expected.clip(1e-6) / sizes.clip(_SMALLEST_PILE))
        kept = self.belief[likely] @ (0.5 + 0.5 * np.tanh(0.85 * (allowed - expected) / luck))  # ≈ normal CDF
        needed = np.where(rates[category, band] <= _USUAL_DOCUMENT * allowed, CONFIDENCE, _WITH_ROOM)
        earned = (kept >= needed) & (checks >= LEAST_CHECKS) & (errors <= allowed * checks) & (sizes > 0)
        bars = np.full(len(guesses), _BANDS)
        taken = np.flatnonzero(earned).max(initial=-1) + 1
        np.minimum.at(bars, category[:taken], band[:taken])
        return bars

    def _poor(self, eligible: Mask, allowed: float) -> Mask:
        """The cells of a category whose own checks fail the promise, except where they alone keep it."""
        errors, checks = ((part * eligible).sum(axis=1) for part in (self.wrong, self.checked))
        failing = np.array([_chance_of(*pair) < _POOR for pair in zip(errors, allowed * checks, strict=True)])
        above = _from_top(self.checked)
        proven = (above >= LEAST_CHECKS) & (_from_top(self.wrong) + 1 <= allowed * above)
        return np.asarray(failing[:, None] & (np.cumsum(proven, axis=1) == 0))

    def checks_needed(self, guesses: Floats, spot_checked: Floats, precision: float) -> int | None:
        """How many more checks, drawn from a tally, would start filing if they went as well as they may.

        None if the checks so far leave little hope of that.
        """
        if not spot_checked.any():
            return None
        errors = _CURVES @ spot_checked.sum(axis=0)
        order = np.argsort(errors)
        hopeful = _CURVES[order[np.searchsorted(np.cumsum(self.belief[order]), 0.25)]]
        one = spot_checked / spot_checked.sum()

        def enough(more: int) -> bool:
            later = self._weighed(self.checked + more * one, self.wrong + more * one * hopeful)
            return bool((later.filing_thresholds(guesses, precision) < _BANDS).any())

        first = bisect_left(_FURTHER_CHECKS, True, key=enough)
        return _FURTHER_CHECKS[first] if first < len(_FURTHER_CHECKS) else None


def _belief(checked: Floats, wrong: Floats) -> Floats:
    errors, rights = wrong.sum(axis=0), (checked - wrong).sum(axis=0)
    fit = _PRIOR + (_LOG_WRONG @ errors + _LOG_RIGHT @ rights) * min(1, _MOST_WEIGHT / max(1, checked.sum()))
    weights = np.exp(fit - fit.max())
    return np.asarray(weights / weights.sum())


def _from_top(cells: Floats | Mask) -> Floats:
    """For each band, the sum over it and the clearer ones."""
    return np.cumsum(cells[:, ::-1], axis=1, dtype=np.float32)[:, ::-1]


def _chance_of(errors: float, expected: float) -> float:
    """The Poisson probability of at least so many errors."""
    if errors <= expected:
        return 1.0
    logs = (count * math.log(expected) - expected - math.lgamma(count + 1) for count in range(round(errors)))
    return 1 - sum(map(math.exp, logs))
