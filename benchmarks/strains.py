"""Sorting under strain: tiny, lopsided and partly known collections, many categories, many or wrong labels.

Each case takes a document's first label as its category, and is left out where a corpus is too small for it.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np
from corpora import Corpus
from numpy.typing import NDArray
from peers import Classic, Rows
from sklearn.metrics import f1_score
from subject import Subject

import docman

Figures = Iterator[tuple[str, float]]


class Case:
    def __init__(self, corpus: Corpus) -> None:
        self.corpus = corpus
        self.truth = np.array([labels[0] for labels in corpus.labels])
        self.names = [name for name, _ in Counter(self.truth.tolist()).most_common()]

    @cached_property
    def subject(self) -> Subject:
        return Subject(self.corpus)

    @cached_property
    def classic(self) -> Classic:
        return Classic(self.corpus.contents, self.corpus.language)

    def draw(self, sizes: dict[str, int], random: np.random.Generator) -> Rows:
        """So many rows of each category, or all that it has."""
        return np.concatenate(
            [random.permutation(np.flatnonzero(self.truth == name))[:n] for name, n in sizes.items()]
        )

    def part(self, rows: Rows) -> Case:
        return Case(self.corpus.select(sorted(rows.tolist())))

    def svm_scores(self, rows: Rows) -> tuple[NDArray[np.str_], NDArray[np.floating]]:
        names, classes = np.unique(self.truth[rows], return_inverse=True)
        return names, self.classic.svm(rows, classes)

    def svm(self, rows: Rows) -> NDArray[np.str_]:
        names, scores = self.svm_scores(rows)
        return names[scores.argmax(axis=1)]

    def unseen(self, rows: Rows) -> Rows:
        return np.setdiff1d(np.arange(len(self.truth)), rows)

    def accuracy(self, guesses: NDArray[np.str_], rows: Rows) -> float:
        return float((guesses == self.truth)[self.unseen(rows)].mean())


def label(collection: docman.Collection, rows: Rows, names: NDArray[np.str_]) -> None:
    for name in np.unique(names).tolist():
        collection.label(map(str, rows[names == name]), name)


def predicted(collection: docman.Collection) -> tuple[NDArray[np.str_], NDArray[np.str_]]:
    """Each row's best guess and status."""
    predictions = sorted(collection.predictions(), key=lambda one: int(one.id))
    return np.array([one.best or "" for one in predictions]), np.array([one.status for one in predictions])


def taught(name: str, case: Case, rows: Rows) -> Figures:
    """Accuracy on the rest, and what is filed, from given labels alone."""
    with case.subject.fresh() as collection:
        label(collection, rows, case.truth[rows])
        guesses, statuses = predicted(collection)
    yield f"{name}: accuracy", case.accuracy(guesses, rows)
    yield f"{name}: accuracy of the SVM", case.accuracy(case.svm(rows), rows)
    yield f"{name}: share filed", (statuses == "filed").sum() / len(case.unseen(rows))
    if (statuses == "filed").any():
        yield f"{name}: precision of the filed", (guesses == case.truth)[statuses == "filed"].mean()


def tiny(case: Case, random: np.random.Generator) -> Figures:
    for _ in range(5):
        small = case.part(case.draw(dict.fromkeys(random.choice(case.names[:20], 3, False), 10), random))
        yield from taught("30 documents, 6 labels", small, small.draw(dict.fromkeys(small.names, 2), random))


def lopsided(case: Case, random: np.random.Generator) -> Figures:
    names = case.names[:8]
    sizes = np.geomspace(1000, 10, len(names)).round().astype(int).tolist()
    case = case.part(case.draw(dict(zip(names, sizes, strict=True)), random))
    rows = start = case.draw(dict.fromkeys(names, 2), random)
    with case.subject.fresh() as collection:
        label(collection, start, case.truth[start])
        for _ in range(8):
            asked = np.array([int(item.id) for item in collection.queue(10)])
            label(collection, asked, case.truth[asked])
            margins = np.diff(np.sort(case.svm_scores(rows)[1])[:, -2:])[:, 0]
            margins[rows] = np.inf
            rows = np.concatenate([rows, np.argsort(margins)[:10]])
        guesses = predicted(collection)[0]
    by_svm = case.svm(rows)
    by_svm[rows] = case.truth[rows]
    for whose, found in (("", guesses), (" of the SVM", by_svm)):
        yield (
            f"sizes 100 to 1, 80 answers: macro-F1{whose}",
            f1_score(case.truth, found, labels=names, average="macro"),
        )


def partly_known(case: Case, random: np.random.Generator) -> Figures:
    """A quarter of the categories have examples, and nobody has said "none of these"."""
    known = random.choice(case.names[:20], max(2, len(case.names[:20]) // 4), False)
    for each in (5, 100):
        name, rows = f"a quarter known, {each} labels each", case.draw(dict.fromkeys(known, each), random)
        with case.subject.fresh() as collection:
            label(collection, rows, case.truth[rows])
            statuses, asked = predicted(collection)[1], [int(item.id) for item in collection.queue(10)]
        foreign = ~np.isin(case.truth, known)
        yield f"{name}: unknown ones among 10 questions", foreign[asked].sum()
        yield f"{name}: unknown ones called unrelated", (statuses[foreign] == "unrelated").mean()
        yield f"{name}: unknown ones filed", (statuses[foreign] == "filed").mean()


def imported(case: Case, random: np.random.Generator) -> Figures:
    count = min(20_000, len(case.truth) // 2)
    yield from taught(f"{count:,} random labels", case, random.choice(len(case.truth), count, False))


def many_categories(case: Case, random: np.random.Generator) -> Figures:
    """Pairs of labels serve as categories."""
    pairs = Case(replace(case.corpus, labels=[[" + ".join(labels[:2])] for labels in case.corpus.labels]))
    if len(pairs.names) >= 400:
        case = pairs.part(pairs.draw(dict.fromkeys(pairs.names[:200], 100), random))
        yield from taught(
            "200 categories, 3 labels each", case, case.draw(dict.fromkeys(case.names, 3), random)
        )


def wrong_labels(case: Case, random: np.random.Generator) -> Figures:
    rows = random.choice(len(case.truth), 400, False)
    names = case.truth[rows]
    names[:20] = [
        random.choice([other for other in np.unique(names) if other != name]) for name in names[:20]
    ]
    with case.subject.fresh() as collection:
        label(collection, rows, names)
        doubted = [int(doubt.id) for doubt in collection.doubts(20)]
    yield "20 of 400 labels flipped: share among the 20 most doubted", np.isin(rows[:20], doubted).mean()


def measure(corpus: Corpus, seeds: int) -> dict[str, float]:
    case = Case(corpus.select([row for row, labels in enumerate(corpus.labels) if labels]))
    print(f"{corpus.name}: {len(case.truth)} documents, {len(case.names)} categories")
    for strain in (tiny, lopsided, partly_known, imported, many_categories, wrong_labels):
        figures: dict[str, list[float]] = {}
        for seed in range(seeds):
            for name, value in strain(case, np.random.default_rng(seed)):
                figures.setdefault(name, []).append(value)
        for name, values in figures.items():
            print(f"  {name:76} {np.mean(values):6.3f}  ({min(values):.3g} to {max(values):.3g})", flush=True)
    return {}
