"""What each view and each step of the sorting learner adds: macro-F1 without it, on the same random labels."""

from __future__ import annotations

from dataclasses import replace
from statistics import fmean

import numpy as np
from corpora import Corpus
from sorting import Task

from docman.polar import learner
from docman.polar.learner import Method
from docman.polar.parameters import DEFAULTS, SortingParameters
from docman.polar.vectors import Labels, Vectors
from docman.space.building import from_texts

MORE_LABELS = (20, 320)  # after two examples of each category
MOST_DOCUMENTS = 4000
VIEWS = ("topic", "meaning", "opening", "form", "proportions")  # the corpora have no metadata


def without(*views: str) -> SortingParameters:
    weights = {view: weight for view, weight in DEFAULTS.views.usual_weights.items() if view not in views}
    return replace(DEFAULTS, views=replace(DEFAULTS.views, usual_weights=weights))


def variants() -> dict[str, tuple[Method, SortingParameters]]:
    no_self_training = replace(DEFAULTS, self_training=replace(DEFAULTS.self_training, rounds=0))
    not_orthogonal = replace(DEFAULTS, self_training=replace(DEFAULTS.self_training, overlap_ridge=1e3))
    return {
        "everything": ("default", DEFAULTS),
        **{f"without {view}": ("default", without(view)) for view in VIEWS},
        "fixed weights": ("default", replace(DEFAULTS, views=replace(DEFAULTS.views, steps=0))),
        # Under a huge ridge, the inverse root is a multiple of the identity, and orthogonalizes nothing.
        "examples not orthogonalized": (
            "default",
            replace(DEFAULTS, ridge=replace(DEFAULTS.ridge, penalty=1e3)),
        ),
        "sums not orthogonalized": ("default", not_orthogonal),
        "no self-training": ("default", no_self_training),
        "textbook": ("textbook", DEFAULTS),
    }


def quality(
    vectors: Vectors, task: Task, seed: int, more: int, method: Method, parameters: SortingParameters
) -> float:
    examples = task.examples(seed)
    others = np.random.default_rng(seed).permutation(np.setdiff1d(np.arange(len(vectors)), examples))
    labelled = np.concatenate([examples, others[:more]])
    labels = Labels.of_classes(labelled, task.truth[labelled], len(task.known))
    model = learner.fit(vectors, labels, vectors[others[more:]], method, parameters=parameters)
    return task.quality(model.guess(vectors).best, labelled)


def measure(corpus: Corpus, seeds: int) -> dict[str, float]:
    corpus = corpus.single_labelled()
    corpus = corpus.select(list(range(len(corpus)))[:MOST_DOCUMENTS]).single_labelled()
    task = Task(corpus, open_world=False)
    vectors = Vectors.of_views(from_texts(corpus.titles, corpus.texts, corpus.language).views)
    print(f"{corpus.name}: {len(corpus)} documents, with {MORE_LABELS} more labels")
    figures = {}
    for name, variant in variants().items():
        scores = [
            fmean(quality(vectors, task, seed, more, *variant) for seed in range(seeds))
            for more in MORE_LABELS
        ]
        print(f"  {name:28}", *(f"{score:.3f}" for score in scores))
        figures[f"macro_f1 {name}"] = fmean(scores)
    return figures
