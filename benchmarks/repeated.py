"""Five categories isolated in turn, each beside the same session in a collection without labels."""

from __future__ import annotations

from statistics import geometric_mean

import numpy as np
from corpora import Corpus
from isolation import cost, opening, read_with_subject
from subject import Subject

CATEGORIES = 5


def measure(corpus: Corpus, seeds: int) -> dict[str, float]:
    labels = corpus.common_labels()
    subject, ratios = Subject(corpus), []
    # Neighbours in the alphabet are related in 20 Newsgroups; every fourth is not.
    for kind, chosen in (("unrelated", labels[1::4]), ("related", labels[1:])):
        costs = np.zeros((CATEGORIES, 2, 2))
        for seed in range(seeds):
            with subject.fresh() as in_turn:
                for at, label in enumerate(chosen[:CATEGORIES]):
                    members = corpus.members(label)
                    with subject.fresh() as alone:
                        for side, collection in enumerate((in_turn, alone)):
                            rows, _, _ = read_with_subject(
                                collection, members, opening(members, seed), name=label
                            )
                            costs[at, side] += np.array(cost(members, rows)) / seeds
        for label, (after, alone) in zip(chosen, costs, strict=False):
            print(label, "waste and reads:", after.round(), "alone:", alone.round())
        ratios += [
            (f"{name}_{kind}", costs[1:, 0, at] / costs[1:, 1, at])
            for at, name in enumerate(("waste", "reads"))
        ]
    return {name: geometric_mean(values) for name, values in ratios}
