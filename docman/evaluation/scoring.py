"""Split documents into training and test sets, and score the predictions."""

from collections.abc import Sequence
from dataclasses import asdict

import numpy as np
from scipy import sparse
from sklearn.metrics import accuracy_score, confusion_matrix, f1_score, precision_recall_fscore_support

from docman.arrays import Integers
from docman.clustering.measures import agreement, pair_similarities
from docman.evaluation.truth import Truth
from docman.types.evaluation import CategoryScore, ClassifierScore, ClusteringScore, Confusion, Spread

MOST_TESTED = 5000
_CONFUSIONS = 10  # the commonest are reported

Outcome = tuple[Integers, Integers]  # the true classes of a trial's test documents, and the predicted


def split(classes: Integers, examples: int, random: np.random.Generator) -> tuple[Integers, Integers]:
    """A stratified split. Train on up to `examples` of each class, and at most half; test on a sample of the rest."""
    members = [random.permutation(np.flatnonzero(classes == one)) for one in range(classes.max() + 1)]
    parts = [np.split(rows, [min(examples, len(rows) // 2)]) for rows in members]
    share = min(1, MOST_TESTED / sum(len(rest) for _, rest in parts))
    tested = [rest[: max(1, round(share * len(rest)))] for _, rest in parts]
    return np.concatenate([train for train, _ in parts]), np.concatenate(tested)


def accuracy(outcomes: Sequence[Outcome]) -> Spread:
    return _spread([accuracy_score(*outcome) for outcome in outcomes])


def macro_f1(outcomes: Sequence[Outcome]) -> Spread:
    return _spread(
        [f1_score(true, found, labels=np.unique(true), average="macro") for true, found in outcomes]
    )


def classifier_score(method: str, outcomes: Sequence[Outcome], truth: Truth) -> ClassifierScore:
    true, predicted = np.concatenate(outcomes, axis=1)
    precision, recall, f1, _ = precision_recall_fscore_support(
        true, predicted, labels=np.arange(len(truth.names)), average=None, zero_division=0
    )
    sizes = np.bincount(truth.classes).tolist()
    categories = map(CategoryScore, truth.names, sizes, precision.tolist(), recall.tolist(), f1.tolist())
    confusions = _commonest_confusions(true, predicted, truth.names, trials=len(outcomes))
    return ClassifierScore(method, accuracy(outcomes), macro_f1(outcomes), tuple(categories), confusions)


def _commonest_confusions(
    true: Integers, predicted: Integers, names: list[str], trials: int
) -> tuple[Confusion, ...]:
    counts = confusion_matrix(true, predicted, labels=np.arange(len(names)))
    tested = counts.sum(axis=1)
    np.fill_diagonal(counts, 0)
    commonest = np.argsort(-counts, axis=None, kind="stable")[: min(_CONFUSIONS, np.count_nonzero(counts))]
    confusions = []
    for actual, taken_for in zip(*np.unravel_index(commonest, counts.shape), strict=True):
        mistakes = int(counts[actual, taken_for])
        share = float(mistakes / tested[actual])
        confusions.append(Confusion(names[actual], names[taken_for], mistakes / trials, share))
    return tuple(confusions)


def clustering_score(
    method: str, clusters: Integers, truth: Truth, terms: sparse.csr_array
) -> ClusteringScore:
    within, between = pair_similarities(terms, clusters.astype(np.int32))
    return ClusteringScore(
        method, **asdict(agreement(truth.classes, clusters)), within=within, between=between
    )


def _spread(values: Sequence[float]) -> Spread:
    deviation = np.std(values, ddof=1) if len(values) > 1 else 0
    return Spread(float(np.mean(values)), float(deviation), float(min(values)), float(max(values)))
