"""Polar Orthogonalization as a scikit-learn classifier."""

from __future__ import annotations

from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.preprocessing import normalize
from sklearn.utils import Tags, check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from docman.arrays import Floats, Matrix
from docman.polar.forest import ForestParameters, grow_forest
from docman.polar.ridge import balanced_weights, ridge_weights
from docman.polar.textbook import polar_rows


class PolarClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Classify dense or sparse vectors, such as tf-idf, by their direction: rows are scaled to length one.

    Parameters
    ----------
    method : {"examples", "textbook", "forest"}, default="examples"
        "examples" orthogonalizes the examples and then sums them by class, as docman's default learner
        does first. "textbook" sums and then orthogonalizes. "forest" grows trees whose nodes split by two
        orthogonalized sums.
    n_estimators : int, default=50
        The number of trees in the forest.
    random_state : int, RandomState or None, default=None
        Decides the forest's samples. The other methods draw none.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
    coef_ : ndarray of shape (n_classes, n_features)
        The row that scores each class; orthonormal with "textbook". A forest has `forest_` instead.
    """

    def __init__(
        self,
        method: Literal["examples", "textbook", "forest"] = "examples",
        *,
        n_estimators: int = ForestParameters.trees,
        random_state: int | np.random.RandomState | None = None,
    ) -> None:
        self.method = method
        self.n_estimators = n_estimators
        self.random_state = random_state

    def fit(self, X: Matrix, y: ArrayLike) -> Self:
        """Learn from vectors (n_samples, n_features) and their classes (n_samples,)."""
        if self.method not in ("examples", "textbook", "forest"):
            raise ValueError(f"method is {self.method!r}, but must be 'examples', 'textbook' or 'forest'.")
        if not isinstance(self.n_estimators, int | np.integer) or self.n_estimators < 1:
            raise ValueError(f"n_estimators is {self.n_estimators!r}, but must be a whole number from 1.")
        X, y = validate_data(self, X, y, accept_sparse="csr")
        check_classification_targets(y)
        self.classes_, classes = np.unique(y, return_inverse=True)
        examples, count = normalize(X), len(self.classes_)
        if self.method == "forest":
            seed = check_random_state(self.random_state).randint(2**31 - 1)
            parameters = ForestParameters(trees=self.n_estimators)
            self.forest_ = grow_forest(examples, classes, count, parameters, seed=seed)
        elif self.method == "textbook":
            self.coef_ = polar_rows(examples, classes, count)
        else:
            members = classes[:, None] == np.arange(count)
            sample_weight = np.broadcast_to(balanced_weights(members), members.shape)
            self.coef_ = ridge_weights([examples], members, sample_weight)[0].T
        return self

    def decision_function(self, X: Matrix) -> Floats:
        """Scores (n_samples, n_classes). With two classes, the second's less the first's: (n_samples,)."""
        scores = self._scores(X)
        return scores[:, 1] - scores[:, 0] if len(self.classes_) == 2 else scores

    def predict(self, X: Matrix) -> NDArray[Any]:
        """The class with the highest score, for each vector."""
        best = self._scores(X).argmax(axis=1)
        return np.asarray(self.classes_[best])

    def _scores(self, X: Matrix) -> Floats:
        check_is_fitted(self)
        vectors = normalize(validate_data(self, X, accept_sparse="csr", reset=False))
        return self.forest_.votes(vectors) if self.method == "forest" else np.asarray(vectors @ self.coef_.T)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags
