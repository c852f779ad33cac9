"""The classifiers to compare. Each learns from some rows and their classes, and classifies other rows."""

from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.ensemble import RandomForestClassifier
from sklearn.naive_bayes import MultinomialNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import LinearSVC

from docman.arrays import Floats, Integers, unit_rows
from docman.clustering.discovery import MOST_TOPICS, KMeansParameters, flat_topics, topic_tree
from docman.clustering.documents import Documents
from docman.evaluation.truth import Truth
from docman.polar import learner
from docman.polar.model import Model
from docman.polar.textbook import category_sums
from docman.polar.vectors import Labels, Vectors
from docman.space.snapshot import Snapshot
from docman.workflow.review.state import sorting_vectors

CLUSTERINGS = ("k-means", "hac")
_DOCMAN_METHODS: dict[str, learner.Method] = {
    "default": "default",
    "textbook": "textbook",
    "forest": "forest",
}
_NEIGHBOURS = 10


class Dataset:
    """The documents with known categories. `train` and `test` are positions among them."""

    def __init__(self, snapshot: Snapshot, truth: Truth, kmeans_parameters: KMeansParameters) -> None:
        self.truth = truth
        self.n_classes = len(truth.names)
        self._snapshot = snapshot
        self._kmeans_parameters = kmeans_parameters
        self._clusters: dict[str, Integers] = {}

    def classify(self, method: str, train: Integers, test: Integers) -> Integers:
        if method in _DOCMAN_METHODS:
            return self.model(train, _DOCMAN_METHODS[method]).guess(self.vectors(test)).best
        if method == "centroids":
            return np.asarray((self.terms[test] @ self._centroids(train).T).argmax(axis=1))
        if method in CLUSTERINGS:
            return self._name_clusters(self.clusters(method), train)[test]
        return np.asarray(self.baseline(method, train).predict(self.terms[test]))

    def model(self, train: Integers, method: learner.Method) -> Model:
        """docman's own learners also see the unlabelled documents, as they do in use."""
        snapshot, rows = self._snapshot, self.truth.rows[train]
        unlabelled = snapshot.alive & (snapshot.original == np.arange(len(snapshot)))
        unlabelled[rows] = False
        labels = Labels.of_classes(rows, self.truth.classes[train], self.n_classes - self.truth.has_none)
        sample = self.all_vectors[learner.sample_rows(np.flatnonzero(unlabelled), seed=len(train))]
        return learner.fit(self.all_vectors, labels, sample, method, tag=self.truth.is_tag)

    def baseline(self, method: str, train: Integers) -> Any:
        """A fitted scikit-learn classifier of term vectors."""
        seed = self._kmeans_parameters.seed % 2**32
        neighbours = min(_NEIGHBOURS, max(1, len(train) // self.n_classes))
        estimator = {
            "bayes": MultinomialNB(alpha=0.1, fit_prior=False),
            "neighbours": KNeighborsClassifier(neighbours, weights="distance", metric="cosine"),
            "svm": LinearSVC(class_weight="balanced", random_state=seed),
            "random-forest": RandomForestClassifier(class_weight="balanced", random_state=seed),
        }[method]
        return estimator.fit(self.terms[train], self.truth.classes[train])

    def clusters(self, method: str) -> Integers:
        """As many clusters as there are categories, found without their labels."""
        if method not in self._clusters:
            k = min(self.n_classes, MOST_TOPICS)
            if method == "hac":
                found = topic_tree(self._documents, k, self._kmeans_parameters)[0]
            else:
                found = flat_topics(self._documents, k, self._kmeans_parameters).argmax(axis=1)
            self._clusters[method] = found.astype(np.int32)
        return self._clusters[method]

    def vectors(self, positions: Integers) -> Vectors:
        return self.all_vectors[self.truth.rows[positions]]

    @cached_property
    def terms(self) -> sparse.csr_array:
        """Term vectors, without the columns that no document here has: they would dilute naive Bayes."""
        terms = self._snapshot.space.terms[self.truth.rows]
        return terms[:, np.flatnonzero(np.bincount(terms.indices))]

    @cached_property
    def all_vectors(self) -> Vectors:
        return sorting_vectors(self._snapshot, "default", with_place=False)

    @cached_property
    def _documents(self) -> Documents:
        space = self._snapshot.space
        return Documents(space.terms, space.topics, space.graph).select(self.truth.rows.astype(np.int32))

    def _centroids(self, train: Integers) -> Floats:
        return unit_rows(category_sums(self.terms[train], self.truth.classes[train], self.n_classes))

    def _name_clusters(self, clusters: Integers, train: Integers) -> Integers:
        """Each cluster takes the category of most of its examples; failing that, the nearest."""
        centres = unit_rows(category_sums(self.terms, clusters, clusters.max() + 1))
        votes = centres @ self._centroids(train).T / 2  # under one vote, so that it only breaks ties
        np.add.at(votes, (clusters[train], self.truth.classes[train]), 1)
        return np.asarray(votes.argmax(axis=1)[clusters])
