"""Tags: docman's queue beside one SVM for each tag that asks about its smallest margins."""

from __future__ import annotations

from statistics import geometric_mean

import numpy as np
from corpora import Corpus
from numpy.typing import NDArray
from peers import Classic, Rows
from sklearn.metrics import f1_score
from subject import Subject

import docman

TAGS = 10
EXAMPLES = 2  # with the tag, and as many without: the SVM needs both
CHECKPOINTS = (10, 20, 40, 80, 160)  # answers a tag
BATCH = 5
MOST_DOCUMENTS = 20_000

Truth = NDArray[np.bool_]


def examples(members: Truth, seed: int) -> Rows:
    random = np.random.default_rng(seed)
    return np.concatenate(
        [random.choice(np.flatnonzero(side), EXAMPLES, False) for side in (members, ~members)]
    )


def peer_curve(classic: Classic, members: Truth, seed: int) -> list[float]:
    rows, curve = examples(members, seed), []
    for answers in range(0, CHECKPOINTS[-1] + 1, BATCH):
        scores = classic.svm(rows, members[rows].astype(int))[:, 1]
        scores[rows] = np.where(members[rows], np.inf, -np.inf)
        if answers in CHECKPOINTS:
            curve.append(f1_score(members, scores > 0))
        rows = np.concatenate([rows, np.argsort(np.abs(scores), kind="stable")[:BATCH]])
    return curve


def subject_curve(
    collection: docman.Collection, truth: dict[str, Truth], seed: int
) -> list[tuple[float, ...]]:
    """Macro-F1, the share of all tags that is filed rightly, and the precision of the filed."""

    def answer(row: int, tag: str) -> None:
        (collection.label if truth[tag][row] else collection.reject)([str(row)], tag, group=docman.TAGS)

    for tag, members in truth.items():
        for row in examples(members, seed):
            answer(row, tag)
    expected, curve = np.array(list(truth.values())), []
    number = {tag: at for at, tag in enumerate(truth)}
    for answers in range(BATCH, CHECKPOINTS[-1] + 1, BATCH):
        for item in collection.queue(BATCH * len(truth), group=docman.TAGS):
            answer(int(item.id), item.tag or "")
        if answers in CHECKPOINTS:
            guessed, filed = np.zeros((2, *expected.shape), bool)
            for one in collection.predictions(group=docman.TAGS):
                if one.best:
                    guessed[number[one.best], int(one.id)] = True
                    filed[number[one.best], int(one.id)] = one.status == "filed"
            right = (filed & expected).sum()
            quality = f1_score(expected.T, guessed.T, average="macro")
            curve.append((quality, right / expected.sum(), right / filed.sum() if filed.any() else np.nan))
    return curve


def measure(corpus: Corpus, seeds: int) -> dict[str, float]:
    corpus = corpus.select([row for row, labels in enumerate(corpus.labels) if labels][:MOST_DOCUMENTS])
    truth = {tag: corpus.members(tag) for tag in corpus.common_labels(most=TAGS)}
    subject, classic, runs = Subject(corpus), Classic(corpus.contents, corpus.language), []
    for seed in range(seeds):
        with subject.fresh() as collection:
            runs.append(subject_curve(collection, truth, seed))
    quality, filed, precision = np.transpose(runs, (2, 0, 1))
    peer = np.mean(
        [peer_curve(classic, members, seed) for members in truth.values() for seed in range(seeds)], 0
    )
    print(f"{corpus.name}: {len(corpus)} documents, {len(truth)} tags")
    table = {"answers a tag": CHECKPOINTS, "macro-F1": quality.mean(axis=0), "  svm": peer}
    table |= {"share filed": filed.mean(axis=0), "worst precision": np.fmin.reduce(precision, axis=0)}
    for name, values in table.items():
        print(f"  {name:16}", *(f"{value:7.3g}" for value in values))
    return {"f1_vs_svm": geometric_mean(quality.mean(axis=0) / peer), "filed_tags": filed.mean(axis=0)[-1]}
