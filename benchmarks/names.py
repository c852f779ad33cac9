"""Sorting from the categories' names alone, and after the first twenty answers."""

from __future__ import annotations

import json
from collections.abc import Mapping
from pathlib import Path
from statistics import fmean

from corpora import Corpus
from sklearn.metrics import f1_score
from subject import Subject

import docman

COLLECTION_SIZES = (300, 2000)
ANSWERS = 20
SMALLEST_CATEGORY = 8


def read_names(folder: Path) -> dict[str, str]:
    """What a person would call the labels that are codes, if the folder has a `names.json` that says so."""
    path = folder / "names.json"
    return json.loads(path.read_text(encoding="utf-8")) if path.exists() else {}


def macro_f1(collection: docman.Collection, truth: Mapping[str, str]) -> float:
    guessed = [one.best or "" for one in collection.predictions(list(truth))]
    return float(f1_score(list(truth.values()), guessed, average="macro", labels=sorted(set(truth.values()))))


def before_and_after(corpus: Corpus, names: Mapping[str, str]) -> tuple[float, float]:
    truth = {str(row): names.get(label, label) for row, (label,) in enumerate(corpus.labels)}
    with Subject(corpus).fresh() as collection:
        collection.describe_all(dict.fromkeys(sorted(set(truth.values())), ""))
        before = macro_f1(collection, truth)
        for _ in range(ANSWERS):
            (question,) = collection.queue(limit=1)
            collection.label([question.id], truth[question.id])
        return before, macro_f1(collection, truth)


def measure(corpus: Corpus, seeds: int) -> dict[str, float]:
    """Nothing here is left to chance, so one run stands for all seeds."""
    names, single, results = read_names(corpus.folder), corpus.single_labelled(), []
    for size in COLLECTION_SIZES:
        first = single.select(list(range(len(single)))[:size])
        kept = first.common_labels(least=SMALLEST_CATEGORY)
        part = first.select([row for row, (label,) in enumerate(first.labels) if label in kept])
        before, after = before_and_after(part, names)
        print(
            f"{corpus.name}, {len(part)} documents: {before:.2f} from names, {after:.2f} after {ANSWERS} answers"
        )
        results.append((before, after))
    from_names, answered = zip(*results, strict=True)
    return {"macro_f1_from_names": fmean(from_names), "macro_f1_answered": fmean(answered)}
