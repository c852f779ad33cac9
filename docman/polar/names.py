"""Sort by the categories' names and descriptions, and trust them as far as the labels bear them out.

The names give a first model. Ridge regression then learns only what that model gets wrong: in the terms of
Gaussian processes, the names' scores are the prior mean. A name is never an example, and never evidence.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from docman.arrays import Floats, Integers, Mask, Matrix, dense, unit_rows
from docman.polar.scorers import Columns, Linear, typical_margin
from docman.polar.vectors import Vectors


@dataclass(frozen=True)
class NameParameters:
    # A name scores a document by meaning, which weighs 1, and by these.
    words_weight: float = 0.2  # the document has the name's words
    topic_weight: float = 0.4  # its topic is that of the documents that have them
    # A lone name competes with "none of these", which scores this many standard deviations.
    lone_threshold: float = 1.5
    first_trust: float = 0.6  # the coefficient of described names' scores before any label
    first_trust_worth: float = 2.0  # the precision of that prior, and of each name's around all names' trust
    max_trust: float = 1.5
    max_undescribed_trust: float = 0.4  # more would outweigh what self-training adds


class Names(NamedTuple):
    """A row for each category."""

    columns: Integers  # in the labels
    terms: Matrix
    meaning: Floats
    # Whether someone asked to sort by it. Any other name counts only once the labels bear it out.
    described: Mask

    def only(self, chosen: Mask) -> Names | None:
        return Names._make(column[np.flatnonzero(chosen)] for column in self) if chosen.any() else None


def name_model(
    names: Names,
    classes: Integers,
    documents: Vectors,
    columns: Mapping[str, Columns],
    parameters: NameParameters,
) -> Linear:
    """Scores the `classes` by their names alone. Each name's scores are standardised over the `documents`."""
    terms = dense(columns["words"].of(names.terms))
    has_words = columns["words"].of(documents.terms) @ terms.T
    directions = {
        "meaning": (names.meaning, 1.0),
        "words": (terms, parameters.words_weight),
        "topic": (unit_rows(has_words.T @ documents.context), parameters.topic_weight),
    }
    weights, bias = {}, np.zeros(len(names.columns), np.float32)
    for view, (rows, weight) in directions.items():
        cosines = columns[view].of(documents.views[view]) @ rows.T
        scale = weight / (cosines.std(axis=0) + 1e-3)
        weights[view] = rows.T * scale
        bias -= cosines.mean(axis=0) * scale
    if len(names.columns) == 1:
        bias -= parameters.lone_threshold

    # Each name scores its own class. Then every document's scores are centred on zero.
    to_classes = (names.columns[:, None] == classes).astype(np.float32)
    to_classes -= to_classes.mean(axis=1, keepdims=True)
    model = Linear(columns, {view: own @ to_classes for view, own in weights.items()}, bias @ to_classes)
    return model.times(1 / typical_margin(model.scores(documents)))


def trust(
    names: Names,
    classes: Integers,
    name_scores: Floats,
    name_dual: Floats,
    targets: Floats,
    has_examples: Mask,
    parameters: NameParameters,
) -> Floats:
    """For each class, the coefficient of its name's scores: generalised least squares, shrunk towards all names'.

    The matrices are (examples, classes), and `name_dual` is (K + λ)⁻¹ times `name_scores`.
    """
    agreement = (name_dual * targets).sum(axis=0) * has_examples
    information = (name_dual * name_scores).sum(axis=0) * has_examples
    worth = parameters.first_trust_worth
    first_trust = parameters.first_trust * names.described.mean()
    shared = (agreement.sum() + worth * first_trust) / (information.sum() + worth)
    own = (agreement + worth * max(0, shared)) / (information + worth)
    # A class without a name, such as "none of these", is scored by the others' names.
    is_described = ~np.isin(classes, names.columns[~names.described]) & names.described.any()
    most = np.where(is_described, parameters.max_trust, parameters.max_undescribed_trust)
    return np.asarray(own.clip(0.01, most), np.float32)
