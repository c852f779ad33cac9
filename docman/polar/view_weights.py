"""Learn from a group's labels how much each view counts.

Ridge regression is a Gaussian process whose kernel is the weighted sum of the views' Gram matrices. The weights
are those under which the labels are most probable (maximum marginal likelihood), with a log-normal prior that
holds them near their usual values while labels are few.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
from scipy.linalg import lapack

from docman.arrays import Floats, Mask


@dataclass(frozen=True)
class ViewParameters:
    usual_weights: Mapping[str, float] = field(
        default_factory=lambda: {
            "words": 1.0,
            "topic": 1.0,
            "meaning": 0.3,
            "opening": 0.25,
            "form": 0.08,
            "proportions": 0.03,
            "sender": 0.2,
            "place": 0.1,
        }
    )
    prior_deviation: float = 0.8  # of a weight's logarithm
    max_examples: int = 400  # that the weights are learned from; the cost grows with the cube
    steps: int = 5


def learn_weights(
    grams: Mapping[str, Floats], members: Mask, noise: float, parameters: ViewParameters
) -> dict[str, float]:
    """A weight for each view, from its (n, n) Gram matrix and the examples' (n, k) classes.

    The weights keep the sum of the usual ones, so that `noise`, the ridge penalty, keeps its meaning.
    """
    usual = np.array([parameters.usual_weights[name] for name in grams])
    members = members[:, members.any(axis=0)]
    if members.shape[1] < 2:
        return dict(zip(grams, usual.tolist(), strict=True))
    likelihood = _MarginalLikelihood(list(grams.values()), members, noise)
    prior_precision = np.eye(len(usual)) / parameters.prior_deviation**2

    # Newton's method on the logarithms of the weights' ratios to the usual ones.
    log_ratios = np.zeros(len(usual))
    for _ in range(parameters.steps):
        gradient, curvature = likelihood.derivatives(usual * np.exp(log_ratios))
        step = np.linalg.solve(curvature + prior_precision, gradient - prior_precision @ log_ratios)
        longest = np.abs(step).max()
        log_ratios += step / max(1, longest)  # the curvature holds only nearby
        if longest < 0.1:
            break
    weights = usual * np.exp(log_ratios)
    return dict(zip(grams, (weights * usual.sum() / weights.sum()).tolist(), strict=True))


class _MarginalLikelihood:
    """Of the classes' centred indicators, as independent draws from one Gaussian process of unknown scale.

    For n examples, k classes, targets Y and C = K + noise, where K is the weighted sum of the views' Gram matrices,
    its logarithm is −½ [(n − 1)(k − 1) log tr(Yᵀ C⁻¹ Y) + (k − 1) log |C|]: misfit, then complexity.
    """

    def __init__(self, grams: list[Floats], members: Mask, noise: float) -> None:
        self._grams = np.array([_centred(gram) for gram in grams], np.float32)
        self._targets = (members - members.mean(axis=0)).astype(np.float32)
        self._noise = noise

    def derivatives(self, weights: Floats) -> tuple[Floats, Floats]:
        """The gradient by the weights' logarithms, and the average information matrix as its curvature."""
        size, classes = self._targets.shape
        freedom = (size - 1) * (classes - 1)
        kernel = np.tensordot(weights.astype(np.float32), self._grams, 1)
        inverse = _inverse(kernel + np.float32(self._noise) * np.eye(size, dtype=np.float32))
        dual = inverse @ self._targets
        misfit = float(np.vdot(dual, self._targets))

        # Each view's part of the fitted values: (views, examples, classes).
        fitted = weights[:, None, None].astype(np.float32) * (self._grams @ dual)
        explained = np.tensordot(fitted, dual, 2) / misfit
        complexity = weights * np.tensordot(self._grams, inverse, 2)
        gradient = (freedom * explained - (classes - 1) * complexity) / 2
        overlaps = np.tensordot(fitted, inverse @ fitted, ((1, 2), (1, 2))) / misfit
        return gradient, freedom * (overlaps - np.outer(explained, explained)) / 2


def _centred(gram: Floats) -> Floats:
    means = gram.mean(axis=0)
    return np.asarray(gram - means - means[:, None] + means.mean())


def _inverse(positive_definite: Floats) -> Floats:
    """By Cholesky's method, which takes a third of the time of `np.linalg.inv`."""
    factor, _ = lapack.spotrf(positive_definite, lower=True)
    lower, _ = lapack.spotri(factor, lower=True)
    return np.asarray(lower + np.tril(lower, -1).T)
