"""Turn labels, some of which only rule classes out, into examples to learn from."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from docman.arrays import Floats, Integers, Mask, stride
from docman.polar.novelty import CentroidNovelty
from docman.polar.parameters import SortingParameters
from docman.polar.vectors import Labels, Vectors


class TrainingSet(NamedTuple):
    examples: Vectors
    members: Mask  # (examples, classes): whether the example is in the class
    known: Mask  # (examples, classes): False where nobody has said
    weights: Floats  # of each example; under 1 for a tag's background

    @property
    def classes(self) -> Integers:
        """Each example's class, or -1."""
        return np.where(self.members.any(axis=1), self.members.argmax(axis=1), -1)


def training_set(
    examples: Vectors, labels: Labels, near: CentroidNovelty, centre_columns: Integers
) -> TrainingSet:
    """A document of which we know only "is not A" is "none of these", unless it is near a possible category.

    `centre_columns` holds the category of each of the centres of `near`.
    """
    members = labels.allowed & (labels.classes >= 0)[:, None]
    undecided = np.flatnonzero(labels.classes < 0)
    is_near = examples.context[undecided] @ near.centres.T >= near.threshold
    still_possible = labels.allowed[undecided][:, centre_columns]
    members[undecided, -1] = ~(is_near & still_possible).any(axis=1)
    return TrainingSet(examples, members, members | ~labels.allowed, np.ones(len(labels), np.float32))


def with_background(training: TrainingSet, sample: Vectors, parameters: SortingParameters) -> TrainingSet:
    """Add random documents as weak counter-examples of a tag. They fade as real ones come."""
    positives, negatives = training.members.sum(axis=0).tolist()
    background = sample[stride(len(sample), parameters.background_size + positives)]
    weight = parameters.background_weight / (1 + negatives / parameters.background_half_at)
    members = np.vstack([training.members, np.tile([False, True], (len(background), 1))])
    weights = np.concatenate([training.weights, np.full(len(background), weight, np.float32)])
    return TrainingSet(training.examples.joined(background), members, np.ones_like(members), weights)
