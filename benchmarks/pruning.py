"""Cluster pruning: the share of each document's ten nearest that it finds, against its time."""

from __future__ import annotations

import time

import numpy as np
from corpora import Corpus

from docman.clustering import pruning
from docman.space.building import from_texts

SETTINGS = [(1, 1), (1, 4), (2, 2), (3, 4), (3, 8), (5, 8)]
CHECKED = 2000
NEIGHBOURS = 10


def measure(corpus: Corpus, seeds: int) -> dict[str, float]:
    vectors = from_texts(corpus.titles, corpus.texts, corpus.language).topics
    checked = np.flatnonzero(vectors.any(axis=1))[:CHECKED].astype(np.int32)
    everyone = np.zeros((len(vectors), 1), np.int32)  # one leader for all makes the search exact
    started = time.perf_counter()
    _, exact = pruning.nearest(
        vectors[checked], everyone[checked], vectors, everyone, NEIGHBOURS, own_rows=checked
    )
    seconds = (time.perf_counter() - started) * len(vectors) / len(checked)
    print(f"{corpus.name}: {len(vectors):,} documents; exact search would take {seconds:.1f} s")

    figures = {}
    for method in ("k-means", "random"):
        leader_sets = [pruning.choose_leaders(vectors, method=method, seed=seed) for seed in range(seeds)]
        for b1, b2 in SETTINGS:
            started = time.perf_counter()
            found = [
                pruning.neighbours(vectors, leaders, NEIGHBOURS, b1=b1, b2=b2)[2] for leaders in leader_sets
            ]
            seconds = (time.perf_counter() - started) / seeds
            recall = float(np.mean([near[checked] >= exact[:, -1:] - 1e-6 for near in found]))
            print(f"  {method:8} b1={b1} b2={b2}  recall {recall:.3f}  {seconds:.2f} s", flush=True)
            figures[f"recall_{method}_{b1}_{b2}"] = recall
    return figures
