"""How well each method does on documents whose true categories are known."""

from dataclasses import dataclass

METHODS = (
    "default",
    "textbook",
    "centroids",
    "forest",
    "bayes",
    "neighbours",
    "svm",
    "random-forest",
    "k-means",
    "hac",
)


@dataclass(frozen=True)
class Spread:
    """A figure over several trials, with its standard deviation."""

    mean: float
    deviation: float
    lowest: float
    highest: float

    def __str__(self) -> str:
        return f"{self.mean:.3f} ± {self.deviation:.3f}"


@dataclass(frozen=True)
class CategoryScore:
    """Taken over all trials together. `documents` counts all that are known to be in the category."""

    category: str
    documents: int
    precision: float
    recall: float
    f1: float


@dataclass(frozen=True)
class Confusion:
    """`count` documents a trial were of one category and put in another: that `share` of those tested."""

    category: str
    taken_for: str
    count: float
    share: float


@dataclass(frozen=True)
class ClassifierScore:
    method: str
    accuracy: Spread
    macro_f1: Spread
    categories: tuple[CategoryScore, ...]
    confusions: tuple[Confusion, ...]


@dataclass(frozen=True)
class ClusteringScore:
    """`within` and `between` are the mean cosines of two documents in the same and in different clusters."""

    method: str
    purity: float
    nmi: float
    rand: float
    pairwise_f: float
    within: float
    between: float


@dataclass(frozen=True)
class LearningCurve:
    """One way of asking and learning, scored after each number of `labels` on documents never asked about."""

    method: str
    labels: tuple[int, ...]
    accuracy: tuple[Spread, ...]
    macro_f1: tuple[Spread, ...]


@dataclass(frozen=True)
class EvaluationTable:
    title: str
    headers: tuple[str, ...]
    rows: tuple[tuple[str | int, ...], ...]


@dataclass(frozen=True)
class Evaluation:
    """Each of `trials` trains on `examples` random documents in all, and tests on `tested` others."""

    documents: int
    examples: int
    tested: int
    trials: int
    classifiers: tuple[ClassifierScore, ...]
    clusterings: tuple[ClusteringScore, ...]
    curves: tuple[LearningCurve, ...]
    notes: tuple[str, ...]

    def tables(self) -> list[EvaluationTable]:
        """The figures as people read them. Those by category are for the first method."""
        first = self.classifiers[0]
        tables = [
            EvaluationTable(
                f"Classifiers, trained on {self.examples:,} and tested on {self.tested:,} documents",
                ("Method", "Accuracy ± SD", "Worst", "Best", "Macro-F1 ± SD"),
                tuple(
                    (
                        one.method,
                        str(one.accuracy),
                        *_shown(one.accuracy.lowest, one.accuracy.highest),
                        str(one.macro_f1),
                    )
                    for one in self.classifiers
                ),
            ),
            EvaluationTable(
                f"Categories ({first.method})",
                ("Category", "Documents", "Precision", "Recall", "F1"),
                tuple(
                    (one.category, one.documents, *_shown(one.precision, one.recall, one.f1))
                    for one in first.categories
                ),
            ),
            EvaluationTable(
                f"Commonest confusions ({first.method})",
                ("Category", "Taken for", "Share", "A trial"),
                tuple(
                    (one.category, one.taken_for, *_shown(one.share), f"{one.count:.1f}")
                    for one in first.confusions
                ),
            ),
            EvaluationTable(
                "Clusterings, made without labels",
                ("Method", "Purity", "NMI", "Rand", "Pairwise F", "Cosine within", "Cosine between"),
                tuple(
                    (
                        one.method,
                        *_shown(one.purity, one.nmi, one.rand, one.pairwise_f, one.within, one.between),
                    )
                    for one in self.clusterings
                ),
            ),
            EvaluationTable(
                "Review, replayed: macro-F1",
                ("Labels", *(curve.method for curve in self.curves)),
                tuple(
                    (labels, *(str(curve.macro_f1[at]) for curve in self.curves))
                    for at, labels in enumerate(self.curves[0].labels if self.curves else ())
                ),
            ),
        ]
        return [table for table in tables if table.rows]


def _shown(*figures: float) -> list[str]:
    return [f"{figure:.3f}" for figure in figures]
