"""The PO forest beside one set of orthogonal rows and an ordinary forest, all on the same vectors."""

from __future__ import annotations

from statistics import fmean

import numpy as np
from corpora import Corpus
from sklearn.base import clone
from sklearn.ensemble import RandomForestClassifier

from docman import PolarClassifier
from docman.evaluation.scoring import split
from docman.space.building import from_texts

EXAMPLES = 10
METHODS = {
    "textbook": PolarClassifier("textbook"),
    "forest": PolarClassifier("forest", random_state=0),
    "random_forest": RandomForestClassifier(random_state=0),
}


def measure(corpus: Corpus, seeds: int) -> dict[str, float]:
    corpus = corpus.single_labelled()
    classes = np.unique([label for (label,) in corpus.labels], return_inverse=True)[1]
    space = from_texts(corpus.titles, corpus.texts, corpus.language)
    splits = [split(classes, EXAMPLES, np.random.default_rng(seed)) for seed in range(seeds)]
    figures = {
        f"{name}_on_{kind}": fmean(
            clone(method).fit(vectors[train], classes[train]).score(vectors[test], classes[test])
            for train, test in splits
        )
        for kind, vectors in {"terms": space.terms, "context": space.context}.items()
        for name, method in METHODS.items()
    }
    print(corpus.name, *(f"{name}={value:.3f}" for name, value in figures.items()), flush=True)
    return figures
