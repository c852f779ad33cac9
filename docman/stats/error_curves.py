"""A forecast of how often guesses are wrong at each margin. It guides the checks and can veto a proof, but gives none.

An error curve is a logistic fall with the margin, down to a floor that no margin removes. The forecast is the
posterior over a grid of such curves, given all answered questions.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np

from docman.arrays import Floats, Integers, Mask


@dataclass(frozen=True)
class CurveParameters:
    band_width: float = 0.05  # margins are counted in bands
    bands: int = 32
    usual_slope: float = 5.5  # the median of a log-normal prior
    slope_spread: float = 0.2
    lowest_floor: float = 0.001
    highest_floor: float = 0.6
    low_floor_preference: float = 1.25  # the power by which the prior falls from the lowest floor up
    error_budget: float = 0.6  # the share of the allowed errors that a filed pile may be forecast to have
    most_answers: int = 1000  # more would trust the shape of the curves beyond what it deserves


PARAMETERS = CurveParameters()


@cache
def _grid() -> tuple[Floats, Floats]:
    """The (curves, bands) error rates, and the logarithm of each curve's prior."""
    margins = (np.arange(PARAMETERS.bands) + 0.5) * PARAMETERS.band_width
    axes = np.linspace(-1.5, 2, 8), np.geomspace(2.5, 14, 10), np.linspace(0.02, 1, 14)
    intercept, slope, floor_rank = (axis.reshape(-1, 1) for axis in np.meshgrid(*axes))
    floor = PARAMETERS.lowest_floor * (PARAMETERS.highest_floor / PARAMETERS.lowest_floor) ** floor_rank
    rates = floor + (1 - floor) / (1 + np.exp(slope * margins - intercept))
    slope_prior = -0.5 * (np.log(slope / PARAMETERS.usual_slope) / PARAMETERS.slope_spread) ** 2
    floor_prior = -PARAMETERS.low_floor_preference * np.log(floor_rank)
    return rates.astype(np.float32), (slope_prior + floor_prior).ravel()


def _band(margins: Floats) -> Integers:
    return np.asarray(np.minimum(margins / PARAMETERS.band_width, PARAMETERS.bands - 1), np.intp)


def forecast(answered: Floats, right: Mask, weights: Floats, margins: Floats) -> Floats:
    """The posterior median error rate at each of `margins`, from weighted answers with the margins `answered`."""
    rates, log_prior = _grid()
    weights = weights * min(1, PARAMETERS.most_answers / max(1, weights.sum()))
    rights, errors = (
        np.bincount(_band(answered[side]), weights[side], PARAMETERS.bands) for side in (right, ~right)
    )
    log_posterior = log_prior + np.log(rates) @ errors + np.log1p(-rates) @ rights
    posterior = np.exp(log_posterior - log_posterior.max())
    # The mean of the logarithms is near the median, which a few poor curves cannot drag up.
    typical = np.exp(posterior @ np.log(rates) / posterior.sum())
    return np.asarray(typical[_band(margins)])


def lowest_plausible(margins: Floats, error_rates: Floats, promise: float) -> float:
    """The margin under which the forecast speaks against a pile. Checks that go well there are taken for luck."""
    pile_errors = np.cumsum(error_rates[::-1])[::-1] / np.arange(len(margins), 0, -1)
    plausible = pile_errors <= PARAMETERS.error_budget * (1 - promise)
    return float(margins[plausible].min(initial=np.inf))
