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
    # The slope has a log-normal prior. Errors fall more steeply where few guesses are close calls, so its
    # median goes from the first slope to the second as their share goes from the first share to the second.
    usual_slopes: tuple[float, float] = (6.2, 5.2)
    close_call_shares: tuple[float, float] = (0.12, 0.33)
    close_call_margin: float = 0.45
    slope_spread: float = 0.2
    lowest_floor: float = 0.001
    highest_floor: float = 0.6
    low_floor_preference: float = 1.25  # the power by which the prior falls from the lowest floor up
    # Where many guesses are wrong, some of the clearest are too, which a few answers seldom show.
    least_share: float = 0.18  # of the mean error rate, under which no forecast falls
    error_budget: float = 0.6  # the share of the allowed errors that a filed pile may be forecast to have
    most_answers: int = 1000  # more would trust the shape of the curves beyond what it deserves


PARAMETERS = CurveParameters()


@cache
def _grid() -> tuple[Floats, Floats, Floats]:
    """The (curves, bands) error rates, each curve's slope, and the logarithm of its floor's prior."""
    margins = (np.arange(PARAMETERS.bands) + 0.5) * PARAMETERS.band_width
    axes = np.linspace(-1.5, 2, 8), np.geomspace(2.5, 14, 10), np.linspace(0.02, 1, 14)
    intercept, slope, floor_rank = (axis.reshape(-1, 1) for axis in np.meshgrid(*axes))
    floor = PARAMETERS.lowest_floor * (PARAMETERS.highest_floor / PARAMETERS.lowest_floor) ** floor_rank
    rates = floor + (1 - floor) / (1 + np.exp(slope * margins - intercept))
    floor_prior = -PARAMETERS.low_floor_preference * np.log(floor_rank)
    return rates.astype(np.float32), slope.ravel(), floor_prior.ravel()


def _band(margins: Floats) -> Integers:
    return np.asarray(np.minimum(margins / PARAMETERS.band_width, PARAMETERS.bands - 1), np.intp)


def forecast(answered: Floats, right: Mask, weights: Floats, margins: Floats) -> Floats:
    """The posterior's geometric mean error rate at each of `margins`, from weighted answers at `answered`."""
    rates, slopes, floor_prior = _grid()
    close_calls = np.count_nonzero(margins < PARAMETERS.close_call_margin) / max(1, len(margins))
    usual_slope = np.interp(close_calls, PARAMETERS.close_call_shares, PARAMETERS.usual_slopes)
    log_prior = floor_prior - 0.5 * (np.log(slopes / usual_slope) / PARAMETERS.slope_spread) ** 2
    weights = weights * min(1, PARAMETERS.most_answers / max(1, weights.sum()))
    rights, errors = (
        np.bincount(_band(answered[side]), weights[side], PARAMETERS.bands) for side in (right, ~right)
    )
    log_posterior = log_prior + np.log(rates) @ errors + np.log1p(-rates) @ rights
    posterior = np.exp(log_posterior - log_posterior.max())
    # Unlike the plain mean, it is not dragged up by a few poor curves.
    typical = np.exp(posterior @ np.log(rates) / posterior.sum())[_band(margins)]
    return np.asarray(typical.clip(PARAMETERS.least_share * typical.sum() / max(1, len(typical))))


def lowest_plausible(margins: Floats, error_rates: Floats, promise: float) -> float:
    """The margin under which the forecast speaks against a pile. Checks that go well there are taken for luck."""
    pile_errors = np.cumsum(error_rates[::-1])[::-1] / np.arange(len(margins), 0, -1)
    plausible = pile_errors <= PARAMETERS.error_budget * (1 - promise)
    return float(margins[plausible].min(initial=np.inf))
