"""Active learning: choose the documents that are most worth asking about."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from docman.arrays import Floats, Integers, Mask, largest, stride
from docman.polar.model import Guesses, Model
from docman.polar.scorers import leaders
from docman.polar.vectors import Vectors

Reason: TypeAlias = Literal["between", "near nothing"]


@dataclass(frozen=True)
class QuestionParameters:
    doubtful_share: float = 0.3  # of the pool, by margin, that counts as doubtful at first
    narrows_from: int = 3  # labels a category, after which that share falls: questions move to the borders
    # Self-training is sure of its own mistakes, so this share of a margin is taken from the model before it.
    supervised_share: float = 0.25
    # Small categories matter as much as large ones, so doubt grows with this power of 1 / size.
    small_first: float = 0.6
    size_prior: int = 10  # documents added to each category, so that a tiny one does not take every question
    candidate_spread: float = 1.5  # candidates come from this many times the doubtful share...
    least_candidates: int = 50  # ...and from at least so many documents
    meaning_scale: float = 0.7  # beside the topic's 1, in judging which documents an answer speaks for
    candidates: int = 1000  # doubtful documents that are compared with each other
    planned: int = 20  # questions chosen to complement each other; later ones go by margin alone
    explore_every: int = 4  # questions, of which one is about a document far from every category
    explores_for: int = 40  # answers in a row that bring no new category


DEFAULTS = QuestionParameters()


def questions(
    vectors: Vectors,
    pool: Integers,
    guesses: Guesses,
    model: Model,
    labelled: Integers,
    *,
    turn: int,
    since_new_category: int,
    parameters: QuestionParameters = DEFAULTS,
) -> Iterator[tuple[int, Reason]]:
    """Every position in a pool of rows, once and most useful first. `guesses` are for that pool.

    `turn` counts the answers so far, so that exploring keeps its rhythm whether questions are
    taken one at a time or by the page. `since_new_category` counts the labels since a category got its first.
    """
    classes, none = model.classes, model.none
    size = len(pool)
    if not size:
        return
    far = guesses.far.copy()
    if len(classes) > 1:
        # A far document may be of an unknown category. That is worth a look until there is an example of
        # "none of these", or the looks have long found nothing. Later arrivals have not had their look yet.
        far &= none not in classes
        if since_new_category >= parameters.explores_for:
            far &= pool > labelled.max()
    near_nothing = far | (guesses.far & ~guesses.ambiguous)

    share = 1.0
    if len(classes) > 1:
        narrowing = min(1, parameters.narrows_from * len(classes) / max(1, len(labelled)))
        share = parameters.doubtful_share * narrowing
    margins = _cautious_margins(vectors, pool, guesses, model, parameters)
    # A far document is at least as urgent as the median doubtful one, whatever its margin.
    margins = np.where(far, np.minimum(margins, np.quantile(margins, share / 2)), margins)
    # A border between large categories can wait, as if its margins were wider.
    sizes = np.bincount(guesses.best, minlength=none + 1) + parameters.size_prior
    stakes = 1 / sizes[guesses.best] + 1 / sizes[guesses.runner_up]
    margins += parameters.small_first * np.quantile(margins, share) * np.log(stakes.max() / stakes)
    doubt = np.exp(-margins / (np.quantile(margins, share) + 1e-6))

    order = np.argsort(margins, kind="stable")
    doubtful = order[: max(parameters.least_candidates, int(parameters.candidate_spread * share * size))]
    candidates = doubtful[stride(len(doubtful), parameters.candidates)]

    def located(rows: Integers) -> Floats:
        if "meaning" not in vectors.others:
            return vectors.context[rows]
        return np.hstack([vectors.context[rows], parameters.meaning_scale * vectors.others["meaning"][rows]])

    planner = _VarianceReduction(candidates, located(pool[candidates]), doubt[candidates], located(labelled))
    asked = np.zeros(size, bool)
    by_margin = (at for at in order.tolist() if not asked[at])
    for number in range(size):
        answer_number = turn + number + 1
        at = None
        if number < parameters.planned:
            explores_now = answer_number % parameters.explore_every == 2  # the second answer, and so on
            at = planner.pick(far & ~asked) if explores_now else None
            at = planner.pick(~asked) if at is None else at
        at = next(by_margin) if at is None else at
        asked[at] = True
        yield at, "near nothing" if near_nothing[at] else "between"


def labels_since_new_category(classes: Integers) -> int:
    """Of labels' classes in the order given, how many follow the last that was a class's first. -1 is no class."""
    distinct, first_places = np.unique(classes, return_index=True)
    return len(classes) - 1 - int(first_places[distinct >= 0].max(initial=-1))


def _cautious_margins(
    vectors: Vectors, pool: Integers, guesses: Guesses, model: Model, parameters: QuestionParameters
) -> Floats:
    """The guesses' margins, of which the smaller ones are blended with those of the model before self-training."""
    margins = guesses.margin.copy()
    if model.supervised is not None:
        closest = largest(-margins, 2 * parameters.candidates)
        _, _, supervised = leaders(model.supervised.scores(vectors[pool[closest]]))
        margins[closest] += parameters.supervised_share * (supervised - margins[closest])
    return margins


class _VarianceReduction:
    """Picks the candidate whose answer would most reduce the variance of the doubtful documents' scores.

    This is greedy A-optimal design for Bayesian linear regression on topic and meaning. It favours typical
    documents of a doubtful region over its oddities and, once one is picked, other regions over more of the same.
    """

    def __init__(self, candidates: Integers, features: Floats, doubt: Floats, labelled: Floats) -> None:
        self._candidates, self._features, self._doubt = candidates, features, doubt
        posterior_precision = labelled.T @ labelled + np.eye(features.shape[1], dtype=np.float32)
        # Row i is the posterior covariance of candidate i's score with the weights.
        self._covariance = features @ np.linalg.inv(posterior_precision)
        # The same times the doubtful documents' scatter matrix, which measures a change by its effect on them.
        self._effect = self._covariance @ ((features.T * doubt) @ features)

    def pick(self, eligible: Mask) -> int | None:
        eligible = eligible[self._candidates]
        if not eligible.any():
            return None
        answer_variances = np.einsum("ij,ij->i", self._covariance, self._features) + 1
        reductions = np.einsum("ij,ij->i", self._covariance, self._effect) / answer_variances
        best = int(np.where(eligible, reductions * self._doubt, -np.inf).argmax())

        # Condition on the answer (Sherman–Morrison). Variances do not depend on what it will be.
        gain = (self._features @ self._covariance[best] / answer_variances[best])[:, None]
        self._covariance -= gain * self._covariance[best]
        self._effect -= gain * self._effect[best]
        return int(self._candidates[best])
