"""Choose the documents that are most worth asking about."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import Literal, TypeAlias

import numpy as np

from docman.polar.arrays import Floats, Integers, Mask, largest, stride
from docman.polar.model import Guesses, Model

Reason: TypeAlias = Literal["between", "near nothing", "spot check"]

_UNSURE_SHARE = 0.3
_FALLS_FROM = 3  # labels a category, after which questions move closer to the borders
_CANDIDATES = 1000
_PLANNED = 20  # questions chosen to complement each other; later ones go by margin alone
_EXPLORE_EVERY = 4
_FIRST_CHECK_AFTER, _FULL_CHECKS_AFTER = 20, 100  # answers
_SPOT_CHECKED_SHARE = 0.55


def questions(
    context: Floats,
    pool: Integers,
    view: Guesses,
    model: Model,
    labelled: Integers,
    *,
    turn: int,
    spot_check_every: int,
) -> Iterator[tuple[int, Reason]]:
    """Every position in a pool of rows, once and most useful first. `view` is the model's of that pool.

    `turn` counts the answers so far, so that spot checks keep their rhythm whether questions are
    taken one at a time or by the page.
    """
    classes, none = model.classes, model.none
    size = len(pool)
    if not size:
        return
    exploring = none not in classes or len(classes) < 2
    far = view.far & exploring
    near_nothing = far | (view.far & ~view.ambiguous)
    share = (
        _UNSURE_SHARE * min(1, _FALLS_FROM * len(classes) / max(1, len(labelled))) if len(classes) > 1 else 1
    )
    margins = np.where(far, np.minimum(view.margin, np.quantile(view.margin, share / 2)), view.margin)
    order = np.argsort(margins, kind="stable")
    doubt = np.exp(-margins / (np.quantile(margins, share) + 1e-6))
    unsure = order[: max(50, int(1.5 * share * size))]
    candidates = unsure[stride(len(unsure), _CANDIDATES)]
    planner = _Planner(candidates, context[pool[candidates]], doubt[candidates], context[labelled])
    asked = np.zeros(size, bool)
    spot_checks = (at for at in _spot_checks(view, none, turn) if not asked[at])
    by_margin = (at for at in order.tolist() if not asked[at])
    for number in range(size):
        beat = turn + number + 1
        if _checks_now(beat, spot_check_every) and (at := next(spot_checks, None)) is not None:
            reason: Reason = "spot check"
        else:
            at = None
            if number < _PLANNED:
                at = planner.pick(far & ~asked) if beat % _EXPLORE_EVERY == 2 else None
                at = planner.pick(~asked) if at is None else at
            at = next(by_margin) if at is None else at
            reason = "near nothing" if near_nothing[at] else "between"
        asked[at] = True
        yield at, reason


def _checks_now(beat: int, every: int) -> bool:
    """Early answers teach the most, and would check a model that is soon replaced."""
    return beat > _FIRST_CHECK_AFTER and beat % (every if beat > _FULL_CHECKS_AFTER else 2 * every) == 0


def spot_checked(margins: Floats) -> Integers:
    """The positions of the clearer suggestions, which are those that filing would take."""
    return largest(margins, math.ceil(_SPOT_CHECKED_SHARE * len(margins)))


def _spot_checks(view: Guesses, none: int, seed: int) -> Iterator[int]:
    suggested = np.flatnonzero(view.clear(none))
    yield from (
        np.random.default_rng(seed).permutation(suggested[spot_checked(view.margin[suggested])]).tolist()
    )


class _Planner:
    """Picks the candidate whose answer would most reduce the variance of the doubtful documents' scores.

    That favours typical documents of a doubtful region over its oddities, and, once one is picked,
    other regions over more of the same.
    """

    def __init__(self, candidates: Integers, context: Floats, doubt: Floats, labelled: Floats) -> None:
        self._candidates, self._context, self._doubt = candidates, context, doubt
        precision = labelled.T @ labelled + np.eye(context.shape[1], dtype=np.float32)
        self._pull = self._context @ np.linalg.inv(precision)  # how an answer would move the weights
        self._felt = self._pull @ ((self._context.T * self._doubt) @ self._context)

    def pick(self, eligible: Mask) -> int | None:
        eligible = eligible[self._candidates]
        if not eligible.any():
            return None
        variances = np.einsum("ij,ij->i", self._pull, self._context) + 1
        gains = np.einsum("ij,ij->i", self._pull, self._felt) / variances * self._doubt
        best = int(np.where(eligible, gains, -np.inf).argmax())
        shared = (self._context @ self._pull[best] / variances[best])[:, None]
        self._pull -= shared * self._pull[best]
        self._felt -= shared * self._felt[best]
        return int(self._candidates[best])
