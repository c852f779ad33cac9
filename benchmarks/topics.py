"""How well topics agree with the true categories, beside scikit-learn's k-means on tf-idf."""

from __future__ import annotations

import time
from statistics import fmean

import numpy as np
from corpora import Corpus
from peers import Classic
from sklearn.cluster import KMeans
from sklearn.metrics import normalized_mutual_info_score
from subject import Subject

import docman


def measure(corpus: Corpus, seeds: int) -> dict[str, float]:
    """A corpus in which most documents have several labels is kept whole, and judged by the first."""
    single = corpus.single_labelled()
    corpus = single if 2 * len(single) > len(corpus) or not all(corpus.labels) else corpus
    truth, k = [labels[0] for labels in corpus.labels], len(corpus.common_labels())

    def nmi(topics: list[docman.Topic]) -> float:
        clusters = np.zeros(len(corpus), int)
        for number, topic in enumerate(_leaves(topics)):
            clusters[list(map(int, topic.ids))] = number
        return normalized_mutual_info_score(truth, clusters)

    with Subject(corpus).fresh() as collection:
        started = time.perf_counter()
        flat = [collection.topics(k=k, seed=seed) for seed in range(seeds)]
        seconds = (time.perf_counter() - started) / seeds
        found, tree = collection.topics(), collection.topics(k=k, tree=True)
    vectors = Classic(corpus.contents, corpus.language).vectors
    started = time.perf_counter()
    peers = [KMeans(k, n_init=3, random_state=seed).fit_predict(vectors) for seed in range(seeds)]
    figures = {
        "peer_seconds": (time.perf_counter() - started) / seeds,
        "peer_nmi": fmean(normalized_mutual_info_score(truth, clusters) for clusters in peers),
        "seconds": seconds,
        "nmi": fmean(map(nmi, flat)),
        "lowest_nmi": min(map(nmi, flat)),
        "tree_nmi": nmi(tree),
        "found_k": sum(bool(topic.words) for topic in found),
        "found_k_nmi": nmi(found),
    }
    shown = " ".join(f"{name}={value:.3g}" for name, value in figures.items())
    print(f"{corpus.name}: {len(corpus):,} documents, k={k} {shown}", flush=True)
    return figures


def _leaves(topics: list[docman.Topic]) -> list[docman.Topic]:
    return [leaf for topic in topics for leaf in _leaves(list(topic.children)) or [topic]]
